// Blind rediscovery. For each bug in the catalogue that has a fix, turns that off and runs the ordinary
// search, until it reports the bug's anomaly in a scenario that the fix cures.
// Usage: node rediscover.mjs <id> <seed>   ->   {"run":N,"wallMs":N,"faults":N} or null if it was missed
import { loadScenario, RELEASES, runScenario, search } from "../../dist/cli/library.js";

const TIME = "60s";
const WORKERS = 2;

/** The last release with the mechanism, where a later one has replaced it. */
const LAST_RELEASE = {
  // From 2.7 a leader does not write the ISR to ZooKeeper itself.
  "kafka-2729-stale-zkversion": "2.3",
  // From 2.8 a follower learns of divergence in each fetch, and no longer asks about its epoch once.
  "kafka-7415-unknown-epoch-truncation": "2.3",
  "kip-320-zombie-follower": "2.3",
  // These are bugs of the controller on ZooKeeper.
  "kafka-6082-deposed-controller-elects": "2.8",
  "kip-380-missed-bounce": "2.8",
};

const [id, seed] = process.argv.slice(2);
const { fixedBy, maskedBy = [], expect } = loadScenario(id);
const release = LAST_RELEASE[id] ?? RELEASES.at(-1);
const switches = Object.fromEntries([fixedBy, ...maskedBy].map((name) => [name, false]));
const isBroken = ({ kind, promised }) => kind === expect[0] && promised;
const done = new AbortController();
const startMs = performance.now();
let found = null;
await search({
  release,
  switches,
  seed: Number(seed),
  time: TIME,
  workers: WORKERS,
  signal: done.signal,
  onFinding: (finding) => {
    if (!isBroken(finding) || runScenario(finding.scenario, { switches: { [fixedBy]: true } }).anomalies.some(isBroken))
      return;
    found = { release, run: finding.run, wallMs: performance.now() - startMs, faults: finding.faults };
    done.abort();
  },
});
console.log(JSON.stringify(found));
