// Blind rediscovery. For each bug in the catalogue that has a fix, turns that off and runs the ordinary
// search, with the command's settings, until it reports one of the bug's anomalies as a broken promise, in a scenario that the fix cures.
// Usage: node rediscover.mjs <id> <seed>   ->   {"kind":"...","run":N,"wallMs":N,"faults":N} or null if it was missed
import { loadScenario, RELEASES, runScenario, search } from "../../dist/cli/library.js";
import { tuneForGeneratedRuns, tuneForRuns } from "../../dist/cli/workers/engine-flags.js";

const TIME = "60s";
const WORKERS = 2;

/** The last release with the mechanism, where a later one has replaced it. */
const LAST_RELEASE = {
  // From 2.7 a leader does not write the ISR to ZooKeeper itself.
  "kafka-2729-stale-zkversion": "2.3",
  // From 2.8 a follower learns of divergence in each fetch, and no longer asks about its epoch once.
  "kafka-7415-unknown-epoch-truncation": "2.3",
  "kip-320-zombie-follower": "2.3",
  // These are bugs of the controller on ZooKeeper, and of how topics were created there.
  "kip-115-offsets-topic-single-replica": "2.8",
  "kafka-6082-deposed-controller-elects": "2.8",
  "kip-380-missed-bounce": "2.8",
  "late-isr-change-hits-recreated-topic": "2.8",
};

/** Two faces of one failure. Which of them shows depends on who leads next, or on how long the run goes on. */
const TWINS = [
  ["lost-write", "diverged-replicas"],
  ["aborted-read", "torn-transaction"],
  ["outage", "no-progress"],
];

const [id, seed] = process.argv.slice(2);
const { fixedBy, maskedBy = [], expect } = loadScenario(id);
const kinds = TWINS.find((twins) => twins.includes(expect[0])) ?? [expect[0]];
const release = LAST_RELEASE[id] ?? RELEASES.at(-1);
const switches = Object.fromEntries([fixedBy, ...maskedBy].map((name) => [name, false]));

/** A fix can dodge a race by luck, so it must also cure those of the next seeds that show the anomaly. */
function isCured({ kind, scenario }) {
  const shows = (seed, switches) =>
    runScenario(scenario, { seed, switches }).anomalies.some((each) => each.kind === kind && each.promised);
  const seeds = [0, 1, 2, 3].map((offset) => (scenario.seed ?? 1) + offset).filter((seed) => shows(seed));
  return seeds.length > 0 && !seeds.some((seed) => shows(seed, { [fixedBy]: true }));
}

tuneForRuns();
tuneForGeneratedRuns();
const done = new AbortController();
const startMs = performance.now();
let found = null;

function consider(finding) {
  if (found !== null || !kinds.includes(finding.kind) || !isCured(finding)) return;
  const { kind, run, faults, isShrunk } = finding;
  found = { release, kind, run, wallMs: performance.now() - startMs, faults, isShrunk };
  done.abort();
}

const options = { release, switches, seed: Number(seed), time: TIME, workers: WORKERS };
const { findings } = await search({ ...options, signal: done.signal, onFinding: consider });
// The report also has those that the end of the minute found half shrunk.
for (const finding of findings.filter(({ isShrunk }) => !isShrunk)) consider(finding);
console.log(JSON.stringify(found));
