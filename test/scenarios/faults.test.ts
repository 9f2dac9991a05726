import { expect, test } from "vitest";
import { cluster, observe } from "../support/observe.ts";

const withFaults = (...faults) =>
  observe(cluster("2.3", { duration: "10s", consumers: { c: { topic: "t" } }, faults }));

test.each([
  ["broker-2", ["broker-2"]],
  ["c", ["c"]],
  ["leader(t-0)", ["broker-1"]],
  ["follower(t-0)", ["broker-2"]],
  ["followers(t-0)", ["broker-2", "broker-3"]],
  ["controller", ["broker-4"]],
  ["brokers", ["broker-1", "broker-2", "broker-3", "broker-4"]],
  ["clients", ["p", "c"]],
  ["metadata", ["zookeeper"]],
  [
    ["controller", "broker-4", "p"],
    ["broker-4", "p"],
  ],
])("the target %j is %j", (target, targets) => {
  expect(withFaults({ at: "1s", do: "pause", target, for: "1ms" }).on("fault-start")[0].targets).toEqual(targets);
});

test("a role is resolved when the fault fires", () => {
  const run = withFaults(...["1s", "2s"].map((at) => ({ at, do: "stop", target: "leader(t-0)" })));
  expect(run.on("fault-start").map(({ targets }) => targets)).toEqual([["broker-1"], ["broker-2"]]);
});

test("a partition is from everything else unless it says", () => {
  expect(withFaults({ at: "1s", do: "partition", target: "broker-1" }).on("fault-start")[0].others).toEqual([
    "broker-2",
    "broker-3",
    "broker-4",
    "p",
    "c",
    "zookeeper",
  ]);
});

test("a one-way partition lets the other direction through", () => {
  const heard = (direction) => {
    const run = withFaults({ at: "1s", do: "partition", target: "p", direction });
    return [run.requests("Produce"), run.responses("Produce")].map((messages) =>
      messages.some(({ at }) => at > 1.05 && at < 10),
    );
  };
  expect([heard("inbound"), heard("outbound")]).toEqual([
    [true, false],
    [false, false],
  ]);
});

test("`when` waits from `at` for the nth such event, and `after` delays the fault", () => {
  const run = withFaults({
    at: "2s",
    when: { event: "replicate", node: "broker-3", nth: 3 },
    after: "1s",
    do: "pause",
    target: "subject",
    for: "1s",
  });
  const third = run.on("append", { node: "broker-3" }).filter(({ at }) => at >= 2)[2];
  expect(run.on("fault-start")).toMatchObject([{ at: expect.closeTo(third.at + 1, 6), targets: ["broker-3"] }]);
});

test("a fault ends after `for`, at `until`, or else at healing", () => {
  const run = withFaults(
    { at: "1s", do: "slow-disk", target: "broker-1", for: "2s" },
    { at: "1s", do: "slow-network", target: "broker-1", until: "hw-checkpoint" },
    { at: "1s", do: "pause", target: "c" },
  );
  expect(run.on("fault-end").map(({ at }) => Math.round(at))).toEqual([3, 5, 10]);
});

test("overlapping faults keep a broker down until the last has ended", () => {
  const run = withFaults(
    { at: "1s", do: "kill", target: "broker-3", for: "2s" },
    { at: "2s", do: "power-loss", target: "broker-3", for: "5s" },
  );
  expect(run.on("process-start", { node: "broker-3" })[1].at).toBe(7);
});

test("a fault that never fires is reported, with the reason", () => {
  const run = withFaults(
    { when: "unclean-election", do: "kill", target: "brokers" },
    { at: "1h", do: "kill", target: "brokers" },
    { at: "1s", do: "partition", target: "leader(t-0)", from: "broker-1" },
  );
  expect(run.unfiredFaults).toMatchObject([
    { index: 0, reason: expect.stringContaining("never happened") },
    { index: 1, reason: expect.stringContaining("past") },
    { index: 2, reason: expect.stringContaining("nobody") },
  ]);
});

test("a fault on one node does not reshuffle the random delays of others", () => {
  const bystander = { at: "1s", do: "pause", target: "c", for: "3s" };
  const ackTimes = (run) => run.results.map(({ at }) => at);
  expect(ackTimes(withFaults(bystander))).toEqual(ackTimes(withFaults()));
});
