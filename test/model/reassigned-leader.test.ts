import { expect, test } from "vitest";
import { cluster, observe } from "../support/observe.ts";

const topic = { replicas: [[1, 2]] };
const move = { at: "2s", do: "reassign", partition: "t-0", replicas: [2, 3] };

test.each([
  ["2.3", "2/2/2,3"],
  ["2.8", "2/2/1,2,3"],
])("on %s, a leader that is left with a removed replica in its ISR ends in state %s", (release, state) => {
  // The controller has elected broker 2, and gets no further.
  const freeze = { at: "2s", when: { event: "become-leader", node: "broker-2" }, do: "pause", target: "controller" };
  const slow = { at: "1s", do: "slow-network", target: "controller", from: "metadata", by: "50ms" };
  const config = { "replica.lag.time.max.ms": 2000, "zookeeper.session.timeout.ms": 20_000 };
  const run = observe(cluster(release, { topic, config, duration: "8s", faults: [slow, move, freeze] }));
  const [leader, epoch, isr] = run
    .states("t-0")
    .findLast(({ at }) => at < 8)
    .text.split("/");
  expect(`${leader}/${epoch}/${isr.split(",").sort()}`).toBe(state);
});

test.each([
  ["2.3", "REQUEST_TIMED_OUT"],
  ["2.8", "NOT_LEADER_OR_FOLLOWER"],
])("on %s, a write that is parked at a leader whose replica is deleted ends in %s", (release, error) => {
  const producer = { config: { "request.timeout.ms": 3000 } };
  const slow = { at: "1s", do: "slow-network", target: "broker-2", from: "broker-1", by: "300ms" };
  const run = observe(cluster(release, { topic, producer, duration: "10s", faults: [slow, move] }));
  expect(run.results.find((result) => result.error !== "NONE").error).toBe(error);
});
