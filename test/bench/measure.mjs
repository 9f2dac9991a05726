// Runs one scenario on the built code, in a process of its own, and prints its figures as JSON.
// Usage: node measure.mjs <file> <release> <duration> <warm-up runs> <timed runs>
import { loadScenario, runScenario } from "../../dist/cli/library.js";

const [file, release, duration, warmUpRuns, timedRuns] = process.argv.slice(2);
const scenario = { ...loadScenario(file, { release }), duration };

for (let run = 0; run < Number(warmUpRuns); run++) runScenario(scenario, { seed: run });

let simulatedMs = 0;
const startMs = performance.now();
for (let run = 1; run <= Number(timedRuns); run++) {
  const result = runScenario(scenario, { seed: run });
  if (result.unexpected.length > 0) throw new Error(`seed ${run} shows ${result.unexpected}`);
  simulatedMs += result.simulatedMs;
}
const wallMs = performance.now() - startMs;

const perRun = (total) => total / Number(timedRuns);
console.log(JSON.stringify({ wallMs: perRun(wallMs), simulatedMs: perRun(simulatedMs) }));
