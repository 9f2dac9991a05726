// The test of the model: the search's own runs on a release with every later fix on, with each broken promise accounted for.
// It fails on a run with no verdict, and on any instance of a broken promise that matches no known flaw.
// It takes one core, so run one slice for each core, with different seeds.
// Usage: node soak.mjs [release, such as 4.4 or 3.9-zookeeper] [runs] [seed] [--proposed]
import { parseArgs } from "node:util";
import { FindingsFolder } from "../../dist/cli/files/findings-folder.js";
import { NEWEST_RELEASE } from "../../dist/model/config/releases.js";
import { generatedSpace } from "../../dist/search/space.js";
import { explorationsOf, unexplainedIn } from "../support/explorations.mjs";
import { everyFix } from "../support/fixes.mjs";

const { values, positionals } = parseArgs({ options: { proposed: { type: "boolean" } }, allowPositionals: true });
const [release, mode] = (positionals[0] ?? NEWEST_RELEASE).split("-");
const [runs = 100_000, seed = 1] = positionals.slice(1).map(Number);
const switches = everyFix(release, mode, { withProposed: values.proposed });
const explorations = explorationsOf({ space: generatedSpace({ release, mode, switches }), seed, runs });
const folder = new FindingsFolder("highwater-findings");
const [flawRuns, doubtRuns, unexplainedRuns] = [{}, {}, {}];
const peaksMb = [];

function count(runCounts, names) {
  for (const name of new Set(names.filter(Boolean))) runCounts[name] = (runCounts[name] ?? 0) + 1;
}

for (const { scenario, summary } of explorations) {
  const unexplained = unexplainedIn(summary);
  count(
    flawRuns,
    summary.signatures.map(({ flaw }) => flaw),
  );
  count(
    doubtRuns,
    summary.signatures.map(({ doubt }) => doubt),
  );
  count(unexplainedRuns, unexplained);
  if (unexplained.length > 0) {
    console.log(`${unexplained.join(", ")}: ${folder.save(summary.signatures[0].kind, scenario)}`);
    process.exitCode = 1;
  }
  const tenth = Math.min(9, Math.floor((10 * explorations.campaign.runs) / runs));
  peaksMb[tenth] = Math.max(peaksMb[tenth] ?? 0, Math.round(process.memoryUsage.rss() / 1e6));
}

const { simulatedMs, probes, digest } = explorations.campaign.effort;
const { user, system } = process.cpuUsage();
const cpuSeconds = Math.round((user + system) / 1e6);
console.log(
  `${runs} runs, ${Math.round(simulatedMs / 3_600_000)} hours simulated, in ${cpuSeconds} s of processor time (digest ${digest})`,
);
console.log(`Peak memory in each tenth of the runs, MB: ${peaksMb.join(", ")}`);
console.log(
  "Probes never reached:",
  Object.keys(probes)
    .filter((probe) => probes[probe] === 0)
    .join(", "),
);
console.log("Runs with a known flaw:", flawRuns);
console.log("Runs with an undecided instance:", doubtRuns);
console.log("Runs that no known flaw accounts for:", unexplainedRuns);
