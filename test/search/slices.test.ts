// The first runs of the soak.

import { expect, test } from "vitest";
import { PROBES, parseScenario } from "../../cli/core.ts";
import { generatedSpace } from "../../search/arbitraries.ts";
import { scenarioText } from "../../search/finding.ts";
import { everyFixSince, openFlawsIn } from "../support/open-flaws.mjs";
import { conduct } from "./support.ts";

test("with every fix on, seeded slices on ZooKeeper and on KRaft reach every probe, and break no new promise", () => {
  const slices = ["2.8", "4.1"].map((release) =>
    conduct({ space: generatedSpace({ release, switches: everyFixSince(release) }), runs: 3000 }, 1),
  );
  const outcomes = slices.flatMap((slice) => slice.outcomes);
  expect(outcomes.filter((outcome) => "reason" in outcome)).toEqual([]);
  expect(Object.keys(PROBES).filter((probe) => slices.every(({ effort }) => effort.probes[probe] === 0))).toEqual([]);
  const files = outcomes.map(({ scenario, kind }) => ({ kind, text: scenarioText(scenario) }));
  expect(files.filter(({ text, kind }) => openFlawsIn(parseScenario(text), kind).length === 0)).toEqual([]);
}, 900_000);
