// Scenarios in which a search once blamed Kafka for a mistake of the model, a checker or the runner.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadScenario } from "../../cli/library.ts";
import "../../cli/vitest.ts";
import { ROOT } from "../support/command.ts";

const FOLDER = join(ROOT, "test/fixtures/found");

test.each(readdirSync(FOLDER).map((name) => loadScenario(join(FOLDER, name))))("$title", (scenario) => {
  expect(scenario).toHaveNoAnomaly({ promisedOnly: true });
});
