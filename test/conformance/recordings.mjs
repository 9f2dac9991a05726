// Real runs, made or kept. Each is stored with its journal, so that it can be compared again without running Kafka.
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { MOST_STALL_US, runOnKafka } from "../../dist/real/real-run.js";
import { MS } from "../../dist/sim/time.js";

export const MOST_STALL_MS = MOST_STALL_US / MS;
const ATTEMPTS = 2;

export const RUNS_FOLDER = fileURLToPath(new URL("../../node_modules/.cache/conformance/runs", import.meta.url));

export const longestStallMs = ({ stalls }) => Math.round(Math.max(0, ...stalls.map(({ stallUs }) => stallUs)) / MS);

/** Undefined unless this very scenario has been run. */
export function storedRun({ id, scenario }) {
  const file = join(RUNS_FOLDER, `${id}.json`);
  const run = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
  return JSON.stringify(run?.scenario) === JSON.stringify(scenario) ? run : undefined;
}

/** A run is repeated only if it was starved, which is known before it is compared. */
export async function newRun({ id, scenario }) {
  mkdirSync(RUNS_FOLDER, { recursive: true });
  let run;
  for (let attempt = 0; attempt < ATTEMPTS && (run === undefined || longestStallMs(run) > MOST_STALL_MS); attempt++) {
    const { entries, startUps, stalls } = await runOnKafka(scenario, {
      onJournal: (file) => copyFileSync(file, join(RUNS_FOLDER, `${id}.log`)),
    });
    run = { scenario, entries, startUps, stalls };
  }
  writeFileSync(join(RUNS_FOLDER, `${id}.json`), JSON.stringify(run));
  return run;
}
