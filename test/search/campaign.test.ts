import { expect, test } from "vitest";
import { generatedSpace, spaceAround } from "../../scenarios/search/arbitraries.ts";
import { Campaign } from "../../scenarios/search/campaign.ts";
import { findingOf } from "../../scenarios/search/finding.ts";
import { perform } from "../../scenarios/search/jobs.ts";
import { cluster } from "../support/observe.ts";

/** Has up to `slots` jobs out, and ends the newest first. Everything goes through JSON, as on a queue. */
function conduct(options, slots) {
  const campaign = new Campaign({ seed: 1, shard: "1/1", ...options });
  const out = [];
  const viaJson = (value) => JSON.parse(JSON.stringify(value));
  while (!campaign.isDone) {
    for (let next = campaign.next(); next !== undefined; next = out.length < slots ? campaign.next() : undefined)
      out.push(next);
    const { job, complete } = out.pop();
    complete(viaJson(perform(viaJson(job))));
  }
  return {
    effort: campaign.effort,
    outcomes: campaign.cases.map((each) => findingOf(each, "scenario" in options.space)),
  };
}

test("the order in which jobs end changes neither the runs nor the findings", () => {
  const options = {
    space: generatedSpace({ switches: { monotonicListOffsets: false } }),
    runs: 300,
  };
  const inOrder = conduct(options, 1);
  expect(inOrder.outcomes.length).toBeGreaterThan(0);
  expect(conduct(options, 50)).toEqual(inOrder);
});

test("another seed or another shard makes other runs", () => {
  const digest = (options) => conduct({ space: generatedSpace({}), runs: 3, ...options }, 1).effort.digest;
  expect(new Set([digest({}), digest({ seed: 2 }), digest({ shard: "2/2" })]).size).toBe(3);
});

test("a run with no verdict is reported, and is no pass", () => {
  const { outcomes } = conduct({ space: spaceAround(cluster("2.8", { maxEvents: 500 }), {}), runs: 3 }, 1);
  expect(outcomes).toMatchObject([{ reason: "event-limit", run: 1 }]);
});
