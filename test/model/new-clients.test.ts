import { describe, expect, test } from "vitest";
import { cluster, observe } from "../support/observe.ts";

describe("group.protocol=consumer", () => {
  const member = (rest = {}, config = {}) => ({
    topic: "t",
    sink: "plain",
    commit: "sync",
    ...rest,
    config: { "group.id": "g", "group.protocol": "consumer", "auto.offset.reset": "earliest", ...config },
  });
  const run = (consumers, faults = [], duration = "40s") =>
    observe(
      cluster("4.1", {
        duration,
        config: { "offsets.topic.num.partitions": 1 },
        topic: { partitions: 2, replicas: 3 },
        producer: { keys: ["a", "d"] },
        consumers,
        faults,
      }),
    );
  const shares = (result) =>
    result
      .on("group-stable")
      .map(({ members }) => members.map(({ clientId, partitions }) => `${clientId}:${partitions.length}`).join());

  test.each(["sync", "auto"])(
    "with %s commits, a partition changes hands while the other is read throughout",
    (commit) => {
      const result = run({ a: member({ commit }), b: member({ commit, start: "12s" }) });
      expect([shares(result), result.kinds]).toEqual([["a:2", "a:1,b:1"], []]);
      const [taken] = result.on("read", { node: "b" });
      expect(result.on("read", { node: "a", partition: taken.partition }).at(-1).offset).toBe(taken.offset - 1);
      const kept = result
        .on("read", { node: "a" })
        .filter(({ partition, at }) => partition !== taken.partition && at > 5 && at < 39);
      expect(Math.max(...kept.slice(1).map(({ at }, index) => at - kept[index].at))).toBeLessThan(0.3);
      expect(result.requests("JoinGroup")).toEqual([]);
    },
  );

  test("a paused member is removed at the brokers' session timeout, and its late commit is refused", () => {
    const result = run(
      { a: member(), b: member() },
      [{ at: "15s", when: { event: "store", node: "b" }, do: "pause", target: "b", for: "55s" }],
      "90s",
    );
    expect(result.on("member-removed")).toMatchObject([{ clientId: "b", reason: "session-timeout" }]);
    expect(result.on("member-removed")[0].at).toBeGreaterThan(55);
    expect(result.responses("OffsetCommit", { node: "b", error: "UNKNOWN_MEMBER_ID" })).not.toEqual([]);
    expect(shares(result).slice(-2)).toEqual(["a:2", "a:1,b:1"]);
  });

  test("a member gives up a deleted partition at once, though its last auto commit is refused", () => {
    const result = run({ a: member({ commit: "auto" }) }, [{ at: "12s", do: "delete-topic", topic: "t" }]);
    expect(result.responses("OffsetCommit", { error: "UNKNOWN_TOPIC_OR_PARTITION" })).not.toEqual([]);
    // The topic comes back with one partition.
    expect(shares(result)).toEqual(["a:2", "a:1"]);
    expect(result.on("group-stable")[1].at).toBeLessThan(25);
  });

  test("a new coordinator takes the group from its log, with no new epoch", () => {
    const result = run({ a: member(), b: member() }, [{ at: "15s", do: "kill", target: "coordinator(g)" }]);
    expect(result.on("coordinator-loaded")).toHaveLength(1);
    expect(result.on("rebalance-start").filter(({ at }) => at > 15)).toEqual([]);
  });

  test("a static member that stops keeps its place, and one that crashes is refused until its session ends", () => {
    const [stopped, crashed] = ["stop", "kill"].map((kind) =>
      run({ a: member({}, { "group.instance.id": "a" }) }, [{ at: "12s", do: kind, target: "a", for: "2s" }]),
    );
    expect([stopped.on("member-removed"), stopped.kinds]).toEqual([[], []]);
    expect(crashed.on("exit")[0].reason).toMatch(/UnreleasedInstanceId/);
    expect(crashed.on("member-removed")).toHaveLength(1);
  });

  test("refuses the classic protocol's keys, and a group with both", () => {
    expect(() => run({ a: member({}, { "session.timeout.ms": 10000 }) })).toThrow(
      /cannot be set with group.protocol=consumer/,
    );
    expect(() => run({ a: member(), b: member({}, { "group.protocol": "classic" }) })).toThrow(/both protocols/);
  });
});

describe("transactions", () => {
  const run = (release) =>
    observe(cluster(release, { duration: "4s", producer: { config: { retries: 100, "transactional.id": "x" } } }));
  const additions = (result) =>
    new Set(
      result.requests("AddPartitionsToTxn").map(({ from, verifyOnly }) => `${from} ${verifyOnly ? "asks" : "adds"}`),
    );
  const epochs = (result) =>
    result.on("transaction-state", { state: "CompleteCommit" }).map(({ producerEpoch }) => producerEpoch);

  test("on 3.9 the producer adds a partition and its leader asks, all in one epoch", () => {
    const result = run("3.9");
    expect([additions(result), new Set(epochs(result))]).toEqual([new Set(["p adds", "broker-1 asks"]), new Set([0])]);
  });

  test("on 4.1 the leader adds it, and each transaction has its own epoch", () => {
    const result = run("4.1");
    expect([additions(result), epochs(result).slice(0, 4)]).toEqual([new Set(["broker-1 adds"]), [1, 2, 3, 4]]);
  });
});

describe("the producer on 4.1", () => {
  const DEFAULTS = { producers: { p: { topic: "t", rate: 100 } } };

  test("is idempotent with acks=all unless told otherwise", () => {
    const [request] = observe(cluster("4.1", { duration: "1s", ...DEFAULTS })).requests("Produce");
    expect([request.acks, request.partitions[0].batch.producer.baseSequence]).toEqual([-1, 0]);
  });

  test("keeps records with no key on one partition for batch.size bytes", () => {
    const { results } = observe(cluster("4.1", { topic: { partitions: 8, replicas: 3 }, ...DEFAULTS }));
    const moves = results.filter(({ partition }, index) => index > 0 && partition !== results[index - 1].partition);
    expect(moves.length).toBeGreaterThan(15);
    expect(moves.length).toBeLessThan(40);
  });

  test("backs off for twice as long each time, up to retry.backoff.max.ms", () => {
    const faults = [{ at: "1s", do: "stop", target: ["broker-2", "broker-3"] }];
    const producers = { p: { topic: "t", start: "5s", records: 1 } };
    const timesS = observe(cluster("4.1", { topic: { config: { "min.insync.replicas": 2 } }, producers, faults }))
      .on("retry")
      .map(({ at }) => at);
    for (const [index, waitS] of [0.1, 0.2, 0.4, 0.8, 1, 1].entries())
      expect(Math.abs((timesS[index + 1] - timesS[index]) / waitS - 1)).toBeLessThan(0.23);
  });

  test("goes straight to the leader that the old one names", () => {
    const waitS = (leaderHintInResponse) => {
      const faults = [{ at: "2s", do: "stop", target: "broker-1" }];
      const result = observe(
        cluster("4.1", { duration: "5s", ...DEFAULTS, switches: { leaderHintInResponse }, faults }),
      );
      const [{ at, records }] = result.on("retry");
      return result.on("send-result", { sendId: records[0].sendId })[0].at - at;
    };
    expect(waitS(true)).toBeLessThan(0.05);
    expect(waitS(false)).toBeGreaterThan(0.08);
  });
});
