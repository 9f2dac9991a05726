// The test of the model: the search's own runs on a release with every later fix on, with each broken promise accounted for.
// It fails on a run with no verdict, and on any instance of a broken promise that matches no known flaw.
// Usage: node soak.mjs [release, such as 4.4 or 3.9-zookeeper] [runs] [seed] [threads]
import { availableParallelism } from "node:os";
import { FindingsFolder } from "../../dist/cli/files/findings-folder.js";
import { startThreads } from "../../dist/cli/workers/threads.js";
import { NEWEST_RELEASE } from "../../dist/model/config/releases.js";
import { generatedSpace } from "../../dist/search/arbitraries.js";
import { Campaign } from "../../dist/search/campaign.js";
import { everyFix } from "../support/fixes.mjs";

const [release, mode] = (process.argv[2] ?? NEWEST_RELEASE).split("-");
const [runs = 100_000, seed = 1, threadCount = availableParallelism()] = process.argv.slice(3).map(Number);
const campaign = new Campaign({
  space: generatedSpace({ release, mode, switches: everyFix(release, mode) }),
  seed,
  shard: "1/1",
  runs,
});
const threads = startThreads(threadCount);
const folder = new FindingsFolder("highwater-findings");
const flawRuns = {};
const doubtRuns = {};
const runCounts = { undecided: 0, unattributed: 0, noVerdict: 0 };
const peaksMb = [];

function account({ scenario, summary: { signatures, knownFlaws, unattributed } }) {
  const doubts = new Set(signatures.flatMap(({ doubt }) => doubt ?? []));
  for (const flaw of knownFlaws) flawRuns[flaw] = (flawRuns[flaw] ?? 0) + 1;
  for (const doubt of doubts) doubtRuns[doubt] = (doubtRuns[doubt] ?? 0) + 1;
  if (doubts.size > 0) runCounts.undecided++;
  const hasVerdict = signatures.every(({ kind }) => kind !== "no-verdict");
  if (hasVerdict && unattributed.length === 0) return;
  runCounts[hasVerdict ? "unattributed" : "noVerdict"]++;
  console.log(`New: ${folder.save(unattributed[0] ?? "no-verdict", scenario)}`);
  process.exitCode = 1;
}

await new Promise((resolve, reject) => {
  let out = 0;
  const pump = () => {
    while (out < threads.slots) {
      const next = campaign.next();
      if (next === undefined) break;
      const { job, complete } = next;
      // Nothing is shrunk here, since every run is looked at.
      if (job.type === "triage") {
        complete({ dismissed: job.counterexamples.length });
        continue;
      }
      out++;
      threads
        .run(job)
        .then((explorations) => {
          out--;
          explorations.forEach(account);
          complete(explorations);
          const tenth = Math.min(9, Math.floor((10 * campaign.runs) / runs));
          peaksMb[tenth] = Math.max(peaksMb[tenth] ?? 0, Math.round(process.memoryUsage.rss() / 1e6));
          pump();
        })
        .catch(reject);
    }
    if (campaign.isDone) resolve();
  };
  pump();
}).finally(() => threads.close());

const { simulatedMs, probes, digest } = campaign.effort;
console.log(
  `${runs} runs, ${Math.round(simulatedMs / 3_600_000)} hours simulated, in ${Math.round(process.uptime())} s (digest ${digest})`,
);
console.log(`Peak memory in each tenth of the runs, MB: ${peaksMb.join(", ")}`);
console.log("Probes:", probes);
console.log("Runs with a known flaw:", flawRuns);
console.log(`Runs with an undecided instance: ${runCounts.undecided}`, doubtRuns);
console.log(`Runs with a broken promise that matches no known flaw: ${runCounts.unattributed}`);
console.log(`Runs with no verdict: ${runCounts.noVerdict}`);
