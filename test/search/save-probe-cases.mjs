// Searches until each probe that the slices seldom reach has a saved case, and deletes the cases that are no longer needed.
// Usage: node save-probe-cases.mjs [seed] [runs for each release]
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scenarioText } from "../../dist/search/finding.js";
import { PROBE_NAMES } from "../../dist/search/probes.js";
import { generatedSpace } from "../../dist/search/space.js";
import { explorationsOf, unexplainedIn } from "../support/explorations.mjs";
import { FOLDER, probesReached, savedCases, slices } from "./probe-cases.mjs";

/** A probe that fewer of the slices' runs reach would be lost to the next change in the generator. */
const ENOUGH_RUNS = 5;
const RELEASES = ["2.3", "0.10.2", "2.8", "3.9", "4.4"];

const [seed = 1, runs = 2000] = process.argv.slice(2).map(Number);
const wanted = new Map(PROBE_NAMES.map((probe) => [probe, ENOUGH_RUNS]));
for (const { probeCounts, summary } of slices()) {
  for (const what of unexplainedIn(summary)) console.log(`In the slices: ${what}`);
  for (const probe of probesReached(probeCounts).filter((each) => wanted.has(each)))
    if (wanted.set(probe, wanted.get(probe) - 1).get(probe) === 0) wanted.delete(probe);
}

mkdirSync(FOLDER, { recursive: true });
for (const { file, probes } of savedCases())
  if (probes.filter((probe) => wanted.delete(probe)).length === 0) rmSync(file);

for (const release of RELEASES)
  for (const { scenario, probeCounts } of explorationsOf({ space: generatedSpace({ release }), seed, runs })) {
    if (wanted.size === 0) break;
    const [first] = probesReached(probeCounts).filter((probe) => wanted.delete(probe));
    if (first !== undefined) writeFileSync(join(FOLDER, `${first}-${scenario.seed}.yaml`), scenarioText(scenario));
  }

for (const [probe, left] of wanted)
  console.log(`No case for ${probe}, which ${ENOUGH_RUNS - left} of the slices' runs reach`);
process.exitCode = [...wanted.values()].includes(ENOUGH_RUNS) ? 1 : 0;
