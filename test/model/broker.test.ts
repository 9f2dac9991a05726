import { describe, expect, test } from "vitest";
import { RELEASES } from "../../model/config/releases.ts";
import { cluster, observe } from "../support/observe.ts";

const silenceFollower = { at: "5s", do: "partition", target: "broker-3", from: "broker-1" };
const texts = (states) => states.map(({ text }) => text);

describe("produce", () => {
  test.each(RELEASES)("on %s, acks=all is answered only once every replica has the record", (release) => {
    const run = observe(cluster(release, { duration: "2s" }));
    expect(run.results).toHaveLength(20);
    for (const { at, offset } of run.results) {
      const holders = run
        .on("append")
        .filter((append) => append.at < at && append.batches.some(({ lastOffset }) => lastOffset >= offset));
      expect(new Set(holders.map(({ node }) => node)).size).toBe(3);
    }
  });

  test("acks=1 does not wait for followers, and acks=0 gets no response at all", () => {
    const withAcks = (acks) =>
      observe(cluster("2.8", { producer: { config: { acks } }, duration: "10s", faults: [silenceFollower] }));
    expect(withAcks(1).results.filter(({ at, error }) => at > 5 && at < 10 && error === "NONE").length).toBe(50);
    const fireAndForget = withAcks(0);
    expect(fireAndForget.responses("Produce")).toEqual([]);
    expect(fireAndForget.results.every(({ offset, error }) => offset === -1 && error === "NONE")).toBe(true);
  });

  test("below min.insync.replicas, a parked write fails after its append and later ones before theirs", () => {
    const run = observe(cluster("2.3", { topic: { config: { "min.insync.replicas": 3 } }, faults: [silenceFollower] }));
    expect([...new Set(run.results.map(({ error }) => error))]).toEqual([
      "NONE",
      "NOT_ENOUGH_REPLICAS_AFTER_APPEND",
      "NOT_ENOUGH_REPLICAS",
    ]);
    const inLog = new Set(run.on("final-log")[0].batches.flatMap(({ records }) => records.map(({ sendId }) => sendId)));
    for (const { error, sendId } of run.results) expect(inLog.has(sendId)).toBe(error !== "NOT_ENOUGH_REPLICAS");
  });

  test("min.insync.replicas does not apply to acks=1", () => {
    const run = observe(
      cluster("2.3", {
        topic: { config: { "min.insync.replicas": 3 } },
        producer: { config: { acks: 1 } },
        faults: [silenceFollower],
      }),
    );
    expect(run.records.failed).toBe(0);
  });

  test("a parked request times out at the broker, and holds up those behind it on the connection", () => {
    const run = observe(
      cluster("0.8.2", { producer: { config: { "timeout.ms": 1000 } }, duration: "9s", faults: [silenceFollower] }),
    );
    const timeouts = run.results.filter(({ error }) => error === "REQUEST_TIMED_OUT");
    expect(timeouts.slice(0, 3).map(({ at }) => Math.round(at))).toEqual([6, 7, 8]);
  });

  test("a write fails if its leader is deposed and elected again while the append waits for the disk", () => {
    const run = observe(
      cluster("2.8", {
        duration: "15s",
        topic: { config: { "flush.messages": 1 } },
        producers: {
          p: { topic: "t", start: "3.2s", records: 1, config: { acks: "all", retries: 0 } },
          q: { topic: "t", start: "8s", records: 1, config: { acks: "all" } },
        },
        faults: [
          { at: "1s", do: "reassign", partition: "t-0", replicas: [2, 1, 3] },
          { at: "3s", do: "slow-disk", target: "broker-1", by: "4s", for: "1s" },
          { at: "3s", do: "partition", target: "broker-1", from: ["broker-2", "broker-3"], for: "1.5s" },
          { at: "4s", do: "elect-preferred" },
          { at: "6s", do: "reassign", partition: "t-0", replicas: [1, 2, 3] },
          { at: "7s", do: "elect-preferred" },
        ],
      }),
    );
    const result = run.results.find(({ sendId }) => sendId === 0);
    expect(run.on("truncate", { node: "broker-1", offset: 0 })).toHaveLength(1);
    expect(run.on("become-leader", { node: "broker-1" }).at(-1).at).toSatisfy((at) => at > 7 && at < result.at);
    expect([result.error, run.kinds]).toEqual(["NOT_LEADER_OR_FOLLOWER", []]);
  });

  test("a record over max.message.bytes is refused", () => {
    const run = observe(
      cluster("2.8", {
        topic: { config: { "max.message.bytes": 500 } },
        producer: { valueBytes: 600, rate: 1 },
        duration: "3s",
      }),
    );
    expect(run.results.map(({ error }) => error)).toEqual(Array(3).fill("MESSAGE_TOO_LARGE"));
  });

  test("flush.messages=1 on a slow disk slows every acknowledgement", () => {
    const faults = [{ at: "0", do: "slow-disk", target: "broker-1", by: "40ms" }];
    const run = observe(
      cluster("2.8", {
        topic: { config: { "flush.messages": 1 } },
        producer: { rate: 1, config: { acks: 1 } },
        duration: "3s",
        faults,
      }),
    );
    expect(run.results[2].at - 2).toBeGreaterThan(0.08);
  });
});

describe("the high watermark", () => {
  test("reaches a follower one fetch late: on a quiet partition, when its parked fetch expires", () => {
    const run = observe(cluster("2.8", { producer: { records: 1, start: "1s" }, duration: "3s" }));
    const [leaderAt, followerAt] = ["broker-1", "broker-2"].map(
      (node) => run.on("high-watermark", { node, offset: 1 })[0].at,
    );
    expect(followerAt - leaderAt).toBeCloseTo(0.5, 1);
  });

  test("is all that a consumer can read up to", () => {
    const run = observe(
      cluster("2.8", {
        producer: { config: { acks: 1 } },
        consumers: { c: { topic: "t" } },
        duration: "10s",
        faults: [silenceFollower],
      }),
    );
    expect(run.on("read").filter(({ at }) => at > 5.1 && at < 10)).toEqual([]);
    expect(run.on("read").filter(({ at }) => at >= 10).length).toBeGreaterThan(45);
  });
});

describe("the ISR", () => {
  test.each([
    ["0.8.2", 10, 20],
    ["0.10.2", 10, 15],
    ["2.8", 30, 45],
  ])(
    "on %s loses a silent follower after %i to %i s, under the same epoch, and takes it back",
    (release, least, most) => {
      const states = observe(cluster(release, { duration: "60s", faults: [silenceFollower] })).states("t-0");
      expect(texts(states)).toEqual(["1/0/1,2,3", "1/0/1,2", "1/0/1,2,3"]);
      expect(states[1].at - 5).toBeGreaterThan(least - 0.2);
      expect(states[1].at - 5).toBeLessThan(most + 0.2);
    },
  );

  test.each([
    ["2.3", "broker-1"],
    ["2.8", "broker-4"],
  ])("on %s is written to ZooKeeper by %s", (release, writer) => {
    const run = observe(cluster(release, { duration: "60s", faults: [silenceFollower] }));
    expect(run.on("partition-state")[1].writer).toBe(writer);
  });

  test.each([
    ["0.11.0", 3],
    ["2.3", 1],
  ])("on %s goes through %i states when a follower of an idle partition falls silent", (release, count) => {
    expect(observe(cluster(release, { producers: {}, faults: [silenceFollower] })).states("t-0")).toHaveLength(count);
  });

  test("on 0.8.2 loses followers that are still fetching, if they are too many messages behind", () => {
    const behind = {
      producer: { rate: 200, config: { acks: 1 } },
      config: { "replica.lag.max.messages": 50 },
      faults: [{ at: "5s", do: "slow-network", target: "broker-3", from: "broker-1", by: "400ms" }],
    };
    expect(texts(observe(cluster("0.8.2", behind)).states("t-0"))).toContain("1/0/1,2");
    expect(texts(observe(cluster("0.10.2", behind)).states("t-0"))).toEqual(["1/0/1,2,3"]);
  });

  test.each([1, 2, 3, 4, 5, 6])("keeps an idle follower whose abandoned fetch arrives late (seed %i)", (seed) => {
    const faults = [
      { at: "5s", do: "partition", target: "broker-2", from: "broker-1", direction: "outbound", for: "40s" },
    ];
    const states = observe(cluster("0.10.2", { seed, producers: {}, duration: "100s", faults })).states("t-0");
    expect(states.filter(({ at }) => at > 50)).toEqual([]);
  });

  test("on 2.3 blocks writes while its leader cannot reach ZooKeeper to shrink it; on 2.8 it does not", () => {
    const isolated = {
      config: { "replica.lag.time.max.ms": 4000 },
      producer: { config: { acks: 1 } },
      faults: [{ at: "5s", do: "partition", target: "broker-1", from: ["brokers", "metadata"] }],
    };
    const lastAppendAt = (release) =>
      observe(cluster(release, isolated))
        .on("append", { node: "broker-1", asLeader: true })
        .findLast(({ at }) => at < 30).at;
    expect(lastAppendAt("2.3")).toBeLessThan(11.1);
    expect(lastAppendAt("2.8")).toBeGreaterThan(29);
  });
});

describe("truncation", () => {
  const divergent = {
    duration: "60s",
    producer: { config: { acks: 1 } },
    faults: [{ at: "5s", do: "partition", target: "broker-1", from: ["brokers", "metadata"], for: "30s" }],
  };

  test.each([
    ["0.10.2", "high-watermark", false],
    ["0.11.0", "leader-epoch", true],
    ["2.3", "leader-epoch", true],
    ["2.8", "leader-epoch", false],
  ])("on %s goes by %s (separate request: %s)", (release, rule, asksSeparately) => {
    const run = observe(cluster(release, divergent));
    expect(run.on("truncate", { node: "broker-1" })).toMatchObject([{ rule, logEndOffset: 50 }]);
    expect(run.requests("OffsetForLeaderEpoch", { from: "broker-1" }).length > 0).toBe(asksSeparately);
    expect(run.kinds).toEqual(["lost-write"]);
  });

  test("a follower that has fallen behind retention starts again at the leader's log start", () => {
    const run = observe(
      cluster("2.8", {
        duration: "50s",
        topic: { config: { "segment.bytes": 2000, "retention.bytes": 4000 } },
        faults: [{ at: "2s", do: "stop", target: "broker-3", for: "40s" }],
      }),
    );
    const [restart] = run.on("truncate", { node: "broker-3" });
    expect(restart.logStartOffset).toBe(run.on("log-start", { node: "broker-1" })[0].offset);
    expect(run.kinds).toEqual([]);
  });
});

test("idle partitions add nothing to a fetch", () => {
  const run = observe(
    cluster("0.10.2", { topic: { partitions: 200, replicas: 3 }, producer: { partition: 0 }, duration: "10s" }),
  );
  const steady = [...run.requests("Fetch"), ...run.responses("Fetch")].filter(({ at }) => at > 5 && at < 10);
  expect(steady.length).toBeGreaterThan(200);
  expect(Math.max(...steady.map(({ partitions }) => partitions.length))).toBe(1);
});

describe("a restart", () => {
  const loaded = (fault) => {
    const run = observe(
      cluster("2.8", { duration: "40s", faults: [{ at: "8s", target: "broker-3", for: "25s", ...fault }] }),
    );
    const { cleanShutdown, logs } = run.on("logs-loaded", { node: "broker-3" })[1];
    return [cleanShutdown, logs[0]?.logEndOffset, logs[0]?.highWatermark];
  };

  test("after a clean stop finds the log and its latest high watermark", () => {
    const [isClean, end, highWatermark] = loaded({ do: "stop" });
    expect(isClean).toBe(true);
    expect(end - highWatermark).toBeLessThanOrEqual(1);
  });

  test("after a kill finds the log, and the high watermark of the last checkpoint", () => {
    expect(loaded({ do: "kill" })).toEqual([false, 80, 50]);
  });

  test("after a power cut can find nothing, as after a wipe", () => {
    expect(loaded({ do: "power-loss", loses: "all" })).toEqual([false, 0, 0]);
    expect(loaded({ do: "wipe" })).toEqual([false, undefined, undefined]);
  });

  test.each([
    ["0.8.2", false],
    ["0.10.2", true],
  ])("on %s, before the old session has expired, exits: %s", (release, exits) => {
    const run = observe(cluster(release, { faults: [{ at: "8s", do: "kill", target: "broker-3", for: "1s" }] }));
    expect(run.on("exit").length > 0).toBe(exits);
    expect(run.on("broker-started", { node: "broker-3" })[1].at).toBeGreaterThan(run.on("session-expired")[0].at);
  });
});

test.each([
  ["2.8", 2],
  ["3.9", 1],
])("on %s, a follower whose connection breaks fetches again after %i s", (release, seconds) => {
  const faults = [{ at: "2s", do: "disconnect", target: "broker-3", from: "broker-1" }];
  const run = observe(cluster(release, { duration: "5s", faults }));
  const next = run.requests("Fetch", { from: "broker-3" }).find(({ at }) => at > 2.1);
  expect(next.at).toBeCloseTo(2 + seconds, 1);
});
