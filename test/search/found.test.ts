// Scenarios in which a search once blamed Kafka for a mistake of the model, a checker or the runner.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadScenario, runScenario } from "../../cli/library.ts";
import { ROOT } from "../support/command.ts";

const FOLDER = join(ROOT, "test/fixtures/found");

test.each(readdirSync(FOLDER).map((name) => loadScenario(join(FOLDER, name))))("$title", (scenario) => {
  const { anomalies } = runScenario(scenario);
  expect(anomalies.filter(({ promised, undecidedCount }) => promised || undecidedCount > 0)).toEqual([]);
});
