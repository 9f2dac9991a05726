// Files saved in a released format must open in every later version. Never regenerate these fixtures.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseScenario, parseTrace, runScenario } from "../../cli/core.ts";

const fixture = (name) => readFileSync(new URL(`../fixtures/format-1/${name}`, import.meta.url), "utf8");

test.each(["scenario.yaml", "applications.yaml"])("the format 1 file %s opens and runs", (name) => {
  const { records, unfiredFaults } = runScenario(parseScenario(fixture(name)));
  expect(records.acked).toBeGreaterThan(0);
  expect(unfiredFaults).toEqual([]);
});

test("a format 1 trace opens whole", () => {
  const text = fixture("trace.json");
  const { entries, result, scenario } = parseTrace(text);
  expect(entries).toEqual(JSON.parse(text).entries);
  expect(runScenario(scenario).records).toEqual(result.records);
});

test("a trace in an unknown format is refused", () => {
  expect(() => parseTrace(fixture("trace.json").replace('"format":1', '"format":99'))).toThrow(
    "not a highwater trace in format",
  );
});
