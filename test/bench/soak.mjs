// The test of the model: the search's own runs on a release with every later fix on, with each broken promise accounted for.
// It fails on a run with no verdict, and on a broken promise that bears the marks of no flaw in the catalogue.
// Usage: node soak.mjs [release] [runs] [seed]
import { availableParallelism } from "node:os";
import { FindingsFolder } from "../../dist/cli/files/findings-folder.js";
import { startThreads } from "../../dist/cli/workers/threads.js";
import { generatedSpace } from "../../dist/search/arbitraries.js";
import { Campaign } from "../../dist/search/campaign.js";
import { everyFixSince, openFlawsIn } from "../support/open-flaws.mjs";

const release = process.argv[2] ?? "4.1";
const [runs = 100_000, seed = 1] = process.argv.slice(3).map(Number);
const campaign = new Campaign({
  space: generatedSpace({ release, switches: everyFixSince(release) }),
  seed,
  shard: "1/1",
  runs,
});
const threads = startThreads(availableParallelism());
const folder = new FindingsFolder("highwater-findings");
const counts = {};
const peaksMb = [];

function account({ scenario, summary }) {
  const broken = summary.signatures.filter(({ excuse }) => excuse === undefined);
  const causes = broken.map(
    ({ kind }) => (kind === "no-verdict" ? undefined : openFlawsIn(scenario, kind)[0]) ?? "NEW",
  );
  for (const cause of new Set(causes)) counts[cause] = (counts[cause] ?? 0) + 1;
  if (!causes.includes("NEW")) return;
  const { kind } = broken[causes.indexOf("NEW")];
  console.log(`New: ${folder.save(kind, scenario)}`);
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
console.log("Runs that broke a promise, by cause:", counts);
