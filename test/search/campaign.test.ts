import { expect, test } from "vitest";
import { generatedSpace, spaceAround } from "../../search/space.ts";
import { cluster } from "../support/observe.ts";
import { conduct } from "./support.ts";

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
