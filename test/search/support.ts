import { Campaign } from "../../search/campaign.ts";
import { findingOf } from "../../search/finding.ts";
import { perform } from "../../search/jobs.ts";

/** Makes a search in this thread. It has up to `slots` jobs out, and ends the newest first. Everything goes through JSON, as on a queue. */
export function conduct(options, slots) {
  const campaign = new Campaign({ seed: 1, shard: "1/1", ...options });
  const out = [];
  const unattributed = [];
  const viaJson = (value) => JSON.parse(JSON.stringify(value));
  while (!campaign.isDone) {
    for (let next = campaign.next(); next !== undefined; next = out.length < slots ? campaign.next() : undefined)
      out.push(next);
    const { job, complete } = out.pop();
    const result = viaJson(perform(viaJson(job)));
    if (job.type === "explore")
      unattributed.push(
        ...result.flatMap(({ summary, scenario }) => (summary.unattributed.length > 0 ? scenario : [])),
      );
    complete(result);
  }
  return {
    effort: campaign.effort,
    /** The scenarios with a broken promise that matches no known flaw, as a set since their order depends on `slots`. */
    unattributed: new Set(unattributed),
    outcomes: campaign.counterexamples.map((each) => findingOf(each, "scenario" in options.space)),
  };
}
