import { describe, expect, test } from "vitest";
import { RaftInvariants } from "../../model/kraft/invariants.ts";
import { cluster, observe } from "../support/observe.ts";

const run = (release, faults, rest = {}) =>
  observe(cluster(release, { controller: undefined, producer: { rate: 1 }, faults, ...rest }));
const elections = ({ on }) => on("controller-elected").slice(1);
const roles = ({ on }, node) => on("quorum-role", { node }).filter(({ at }) => at > 5);

describe.each(["3.9", "4.1"])("the quorum on %s", (release) => {
  test("replaces a dead leader after the fetch timeout, and a stopping one at once", () => {
    const [afterKill, afterStop] = ["kill", "stop"].map(
      (kind) => elections(run(release, [{ at: "5s", do: kind, target: "controller", for: "15s" }]))[0].at,
    );
    expect(afterKill).toBeGreaterThan(6.4);
    expect(afterKill).toBeLessThan(12);
    expect(afterStop).toBeLessThan(5.6);
  });

  test("a leader that is cut off resigns, and later drops what it could not commit", () => {
    const result = run(release, [{ at: "5s", do: "partition", target: "controller-1", for: "15s" }]);
    expect(roles(result, "controller-1")[0]).toMatchObject({ role: "resigned", at: expect.closeTo(7.75, 0) });
    expect(result.on("quorum-truncate").map(({ node }) => node)).toEqual(["controller-1"]);
    expect(result.kinds).toEqual([]);
  });

  test("with no majority, leaders go on serving and nobody is elected in place of a dead one", () => {
    const result = run(release, [
      { at: "5s", do: "kill", target: ["controller-2", "controller-3"] },
      { at: "12s", do: "kill", target: "broker-1" },
    ]);
    expect(result.results.filter(({ at, error }) => at > 6 && at < 12 && error === "NONE")).toHaveLength(6);
    expect(result.states("t-0").filter(({ at }) => at < 30)).toHaveLength(1);
  });

  test("combined nodes elect another controller and another leader when one node was both", () => {
    const result = run(release, [{ at: "5s", do: "kill", target: "broker-1" }], { controllers: [1, 2, 3] });
    expect(elections(result)[0].node).toMatch(/^broker-[23]$/);
    expect(result.states("t-0")[1]).toMatchObject({ text: "2/1/2,3" });
    expect(result.states("t-0")[1].at - elections(result)[0].at).toBeGreaterThan(9);
  });

  test("every voter can lose power and its page cache at once", () => {
    const result = run(release, [{ at: "5s", do: "power-loss", target: "controllers", loses: "all", for: "2s" }]);
    expect([elections(result).length > 0, result.states("t-0").length, result.kinds]).toEqual([true, 1, []]);
  });
});

test("pre-vote stops a voter that was cut off from deposing the leader when it returns", () => {
  const faults = [{ at: "5s", do: "partition", target: "controller-3", for: "15s" }];
  expect(elections(run("4.1", faults))).toEqual([]);
  expect(elections(run("4.1", faults, { switches: { raftPreVote: false } }))).not.toEqual([]);
});

test("without check-quorum, a leader that is cut off leads until it hears of another", () => {
  const result = run("3.9", [{ at: "5s", do: "partition", target: "controller-1", for: "15s" }], {
    switches: { raftCheckQuorum: false },
  });
  expect(result.on("controller-resigned", { node: "controller-1" })[0].at).toBeGreaterThanOrEqual(20);
});

describe("the invariants catch", () => {
  const batch = (epoch) => ({ baseOffset: 0, epoch, records: [] });
  const logOf = (items, durableCount = items.length) => ({ items, durableCount });
  const first = batch(1);
  /** Node 1 leads epoch 1, and it and node 2 have its first batch. */
  const elected = (secondLog = logOf([first])) => {
    const invariants = new RaftInvariants([1, 2, 3]);
    for (const [nodeId, log] of [logOf([first]), secondLog, logOf([])].entries()) invariants.opened(nodeId + 1, log);
    for (const voterId of [1, 2]) invariants.voted(voterId, 1, 1);
    invariants.elected(1, 1, logOf([]));
    return invariants;
  };

  test.each([
    ["voted twice", (raft) => raft.voted(2, 1, 3)],
    ["two leaders", (raft) => raft.elected(3, 1, logOf([first]))],
    ["no majority", (raft) => raft.elected(3, 2, logOf([first]))],
    ["lacks a committed batch", (raft) => [raft.voted(2, 2, 3), raft.voted(3, 2, 3), raft.elected(3, 2, logOf([]))]],
    ["was truncated", (raft) => raft.truncating(logOf([first]), 0)],
    ["watermark fell", (raft) => raft.commit(1, 1, logOf([first]), 1, 0)],
    ["different batches", (raft) => raft.commit(3, 1, logOf([batch(1)]), 0, 1)],
    ["other than its epoch's leader", (raft) => raft.commit(2, 1, logOf([first, batch(1)]), 1, 2)],
  ])("%s", (message, breach) => {
    const raft = elected();
    expect(raft.commit(1, 1, logOf([first]), 0, 1)).toEqual([first]);
    expect(() => breach(raft)).toThrow(message);
  });

  test("a commit that only a page cache vouches for", () => {
    expect(() => elected(logOf([first], 0)).commit(1, 1, logOf([first]), 0, 1)).toThrow("on disk");
  });
});

test.each([
  [1, 0, 0.1],
  [3, 0.4, 1.1],
])(
  "on 3.9 with %i voters and nothing else to write, a broker hears of a commit %d to %d s later",
  (controllers, least, most) => {
    const faults = [{ at: "3s", do: "kill", target: "broker-1" }];
    const config = { "metadata.max.idle.interval.ms": 0 };
    const run = observe(cluster("3.9", { controllers, config, duration: "15s", faults }));
    const delay = run.on("become-leader", { node: "broker-2" })[0].at - run.states("t-0")[1].at;
    expect(delay).toBeGreaterThanOrEqual(least);
    expect(delay).toBeLessThan(most);
  },
);
