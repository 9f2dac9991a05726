import { Campaign } from "../../dist/search/campaign.js";
import { explore } from "../../dist/search/explore.js";

/** The runs of a search, made in this thread, with nothing shrunk. Its `campaign` has the totals so far. */
export function explorationsOf(options, build = { Campaign, explore }) {
  const campaign = new build.Campaign({ seed: 1, shard: "1/1", ...options });
  function* runs() {
    while (!campaign.isDone) {
      const { job, complete } = campaign.next();
      const result = job.type === "triage" ? { dismissed: job.counterexamples.length } : build.explore(job);
      complete(result);
      if (job.type === "explore") yield* result;
    }
  }
  return Object.assign(runs(), { campaign });
}

/** What no known flaw accounts for in a run: each kind of broken promise, and the reason why it has no verdict. */
export function unexplainedIn({ signatures }) {
  return signatures.flatMap(({ kind, message, excuse, doubt, flaw }) =>
    kind === "no-verdict" ? `no verdict: ${message}` : (excuse ?? doubt ?? flaw) === undefined ? kind : [],
  );
}
