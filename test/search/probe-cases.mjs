// What shows that the search can reach each probe: plain slices for most, and for the rare ones, runs saved from steered searches.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseScenario } from "../../dist/cli/core.js";
import { Coverage } from "../../dist/search/coverage.js";
import { PROBE_NAMES } from "../../dist/search/probes.js";
import { summarizeRun } from "../../dist/search/run-summary.js";
import { generatedSpace } from "../../dist/search/space.js";
import { explorationsOf } from "../support/explorations.mjs";
import { everyFix } from "../support/fixes.mjs";

export const FOLDER = fileURLToPath(new URL("../fixtures/probes", import.meta.url));

export function* slices() {
  for (const release of ["2.8", "4.4"])
    yield* explorationsOf({
      space: generatedSpace({ release, switches: everyFix(release) }),
      runs: 2000,
      isSteered: false,
    });
}

export function probesReached(probeCounts) {
  return PROBE_NAMES.filter((_, index) => probeCounts[index] > 0);
}

export function savedCases() {
  return readdirSync(FOLDER).map((name) => {
    const file = join(FOLDER, name);
    const coverage = new Coverage(0);
    summarizeRun(parseScenario(readFileSync(file, "utf8")), coverage);
    return { file, probes: probesReached(coverage.probeCounts) };
  });
}
