// Published failures that are not in the catalogue. They have to come out of the same rules.

import { expect, test } from "vitest";
import { loadScenario } from "../../cli/library.ts";
import { cluster, observe } from "../support/observe.ts";

const SEEDS = [1, 2, 3, 4, 5];
const overSeeds = (scenario, options) => SEEDS.map((seed) => observe(scenario, { ...options, seed }));

test.each(["0.8.2", "0.10.2"])(
  "on %s, the last replica standing makes its followers halt instead of truncating",
  (release) => {
    for (const run of overSeeds(loadScenario("kip-966-last-replica-standing"), { release }))
      expect(
        run
          .on("exit", { node: "broker-2" })
          .map(({ reason }) => reason)
          .join(),
      ).toContain("may not truncate");
  },
);

test("a follower that misses an epoch under the same leader does not truncate (KAFKA-7164)", () => {
  const scenario = cluster("0.11.0", {
    duration: "60s",
    producer: { config: { "batch.size": 0 } },
    config: { "replica.lag.time.max.ms": 30_000 },
    faults: [
      { at: "7s", do: "reassign", partition: "t-0", replicas: [3, 1, 2] },
      {
        at: "10s",
        do: "delay",
        target: "broker-3",
        from: "broker-1",
        direction: "inbound",
        responses: ["Fetch"],
        for: "12s",
      },
      { at: "10.5s", do: "partition", target: "broker-2", from: ["brokers", "metadata"], for: "20s" },
      { at: "20s", do: "elect-preferred" },
      { at: "25s", do: "stop", target: "broker-3", for: "30s" },
    ],
  });
  for (const run of overSeeds(scenario)) expect(run.kinds).toContain("diverged-replicas");
  for (const run of overSeeds(scenario, { release: "2.3" })) expect(run.kinds).toEqual([]);
});

test("a 0.8.2 producer waits for ever on a leader that lost power (KAFKA-2120)", () => {
  const scenario = (release) =>
    cluster(release, {
      duration: "120s",
      maxOutage: "60s",
      faults: [{ at: "5s", do: "power-loss", target: "broker-1" }],
    });
  for (const run of overSeeds(scenario("0.8.2"))) expect(run.kinds).toEqual(["outage"]);
  for (const run of overSeeds(scenario("2.3"))) expect(run.kinds).toEqual([]);
});
