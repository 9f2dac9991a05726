// Each of these switches decides a scenario by itself, and the releases on either side of its arrival differ in the same way.

import { describe, expect, test } from "vitest";
import { loadScenario } from "../../cli/library.ts";
import { groupBy } from "../../sim/collections.ts";
import { cluster, observe } from "../support/observe.ts";

/** `outcome` takes a release and overrides. The switch is flipped in the last release without it and in the first with it. */
function decides(name, [before, since], outcome, { off, on }) {
  test.each([
    [before, {}, off],
    [before, { [name]: true }, on],
    [since, { [name]: false }, off],
    [since, {}, on],
  ])(`${name}: on %s with %j`, (release, switches, expected) => {
    expect(outcome(release, switches)).toEqual(expected);
  });
}

const member = (rest = {}, config = {}) => ({
  topic: "t",
  ...rest,
  config: { "group.id": "g", "auto.offset.reset": "earliest", ...config },
});

const group = (release, switches, { config, ...fields }) =>
  observe(
    cluster(release, {
      switches,
      duration: "40s",
      topic: { partitions: 4, replicas: 3 },
      producer: { keys: 40 },
      config: { "offsets.topic.num.partitions": 1, ...config },
      ...fields,
    }),
  );

/** The longest time, in seconds, for which none of these events came. */
const longestGap = (events) => Math.max(...events.slice(1).map(({ at }, index) => at - events[index].at));
const exitErrors = (run) => run.on("exit").map(({ reason }) => reason.split(" ").at(-1));

describe("the producer", () => {
  const lostAnswers = (release, config = {}) =>
    observe(
      cluster(release, {
        producer: {
          rate: 0.2,
          records: 3,
          config: {
            retries: 1000,
            "enable.idempotence": true,
            "request.timeout.ms": 6000,
            "delivery.timeout.ms": 9000,
            ...config,
          },
        },
        faults: [{ at: "3s", do: "delay", target: "p", responses: ["Produce"], count: 1, for: "20s" }],
      }),
    );

  test.each(["2.8", "4.1", "4.4"])(
    "on %s, woken to expire a batch, first fails its overdue request, and so renumbers the batch behind it",
    (release) => {
      const run = lostAnswers(release);
      expect(run.results.map(({ error }) => error)).toEqual(["NONE", expect.stringMatching(/^(REQ|NET)/), "NONE"]);
      expect(run.on("batches-renumbered")).toMatchObject([{ sendIds: [run.results[2].sendId], followsExpiry: false }]);
      expect(run.kinds).toEqual(["duplicate-write"]);
    },
  );

  test("with one request in flight there is no batch to renumber", () => {
    expect(lostAnswers("4.1", { "max.in.flight.requests.per.connection": 1 }).kinds).toEqual([]);
  });

  test("woken by a send, it does not write to a connection whose request is overdue", () => {
    const run = observe(
      cluster("4.1", {
        producer: { rate: 0.25, records: 5, config: { "request.timeout.ms": 6000 } },
        faults: [{ at: "3s", do: "delay", target: "p", responses: ["Produce"], count: 1, for: "20s" }],
      }),
    );
    expect(run.results.map(({ error }) => error === "NONE")).toEqual([true, false, false, true, true]);
  });

  decides(
    "epochBumpRestartsAllPartitions",
    ["2.6", "2.7"],
    (release, switches) => {
      const config = {
        retries: 1000,
        "enable.idempotence": true,
        "request.timeout.ms": 1000,
        "delivery.timeout.ms": 3000,
      };
      const run = observe(
        cluster(release, {
          switches,
          topic: {
            replicas: [
              [1, 2, 3],
              [2, 3, 1],
              [3, 1, 2],
            ],
          },
          producer: { rate: 4, keys: 12, config },
          faults: [{ at: "3s", do: "partition", target: "p", from: "broker-1", for: "8s" }],
        }),
      );
      const refusals = run.on("retry", { error: "OUT_OF_ORDER_SEQUENCE_NUMBER" });
      return { isStillRefused: refusals.some(({ at }) => at > 25) };
    },
    { off: { isStillRefused: true }, on: { isStillRefused: false } },
  );
});

describe("transactions", () => {
  test.each([
    ["3.9", "PRODUCER_FENCED"],
    ...["4.0", "4.1", "4.2", "4.3", "4.4"].map((release) => [release, "INVALID_TXN_STATE"]),
  ])("on %s a commit after a timeout abort gets %s", (release, error) => {
    const run = observe(
      cluster(release, {
        config: { "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000 },
        producer: {
          records: 5,
          transaction: { records: 5 },
          config: { retries: 1000, "transactional.id": "x", "transaction.timeout.ms": 5000 },
        },
        faults: [{ do: "delay", at: "0s", target: "p", requests: ["EndTxn"], count: 1, by: "10s" }],
      }),
    );
    expect(run.on("transaction-state", { fence: "timeout" })).toHaveLength(1);
    expect(exitErrors(run)).toEqual([error]);
  });

  decides(
    "expiredTransactionalIdIsFatal",
    ["3.9", "4.0"],
    (release, switches) => {
      const run = observe(
        cluster(release, {
          switches,
          config: {
            "transactional.id.expiration.ms": 5000,
            "transaction.remove.expired.transaction.cleanup.interval.ms": 1000,
          },
          producer: {
            rate: 0.1,
            records: 2,
            transaction: { records: 1 },
            config: { retries: 9, "transactional.id": "x" },
          },
        }),
      );
      return run.on("transaction-error")[0];
    },
    {
      off: expect.objectContaining({ error: "INVALID_PRODUCER_ID_MAPPING", severity: "abortable" }),
      on: expect.objectContaining({ error: "INVALID_PRODUCER_ID_MAPPING", severity: "fatal" }),
    },
  );

  // A late copy of an EndTxn ends a later transaction while that one's offsets are on their way.
  decides(
    "transactionAbortableError",
    ["3.7", "3.8"],
    (release, switches) => {
      const output = { topic: "u", config: { "transactional.id": "x", "request.timeout.ms": 3000 } };
      const run = group(release, switches, {
        duration: "20s",
        topics: { t: { replicas: 3 }, u: { replicas: 3 } },
        consumers: { w: member({ output }) },
        faults: [
          { at: "6s", do: "delay", target: "w", requests: ["EndTxn"], count: 1, for: "9s" },
          { at: "14s", do: "delay", target: "w", requests: ["TxnOffsetCommit"], count: 1, for: "2s" },
        ],
      });
      return run.on("transaction-error").map(({ error, severity }) => `${error} ${severity}`)[0];
    },
    { off: "INVALID_TXN_STATE fatal", on: "TRANSACTION_ABORTABLE abortable" },
  );

  decides(
    "transactionStartsAtSequenceZero",
    ["4.0", "4.1"],
    (release, switches) => {
      const scenario = structuredClone(loadScenario("first-batch-overtaken-on-new-leader"));
      const { shop } = scenario.producers;
      Object.assign(shop, {
        transaction: { records: 6 },
        config: { ...shop.config, "transactional.id": "x", retries: 100 },
      });
      const run = observe({ ...scenario, release, switches });
      return {
        isOvertaken: run.on("sequence-unchecked").length > 0,
        commits: run.on("transaction", { step: "committed" }).some(({ at }) => at < 30),
      };
    },
    { off: { isOvertaken: true, commits: false }, on: { isOvertaken: false, commits: true } },
  );
});

describe("the consumer", () => {
  // It first reads from broker 3, since broker 2 is behind. Then it and the leader lose broker 3, which stays registered.
  decides(
    "failedFetchForgetsReplica",
    ["3.2", "3.3"],
    (release, switches) => {
      const run = observe(
        cluster(release, {
          switches,
          mode: "zookeeper",
          duration: "90s",
          brokers: ["a", "b", "b", "c"].map((rack, index) => ({ id: index + 1, rack })),
          config: { "replica.selector.class": "org.apache.kafka.common.replica.RackAwareReplicaSelector" },
          producer: { rate: 2, config: { acks: 1 } },
          consumers: {
            c: { topic: "t", start: "4s", config: { "auto.offset.reset": "earliest", "client.rack": "b" } },
          },
          faults: [
            { at: "1s", do: "partition", target: "broker-2", from: "broker-1", for: "5s" },
            { at: "10s", do: "partition", target: "broker-3", from: ["broker-1", "c"], for: "75s" },
          ],
        }),
      );
      return { stallsThroughout: longestGap(run.on("read")) > 70 };
    },
    { off: { stallsThroughout: true }, on: { stallsThroughout: false } },
  );

  test("with a preferred replica that it cannot connect to, it keeps going back to the leader", () => {
    const run = observe(
      cluster("4.1", {
        duration: "60s",
        brokers: ["a", "b", "c", "d"].map((rack, index) => ({ id: index + 1, rack })),
        config: { "replica.selector.class": "org.apache.kafka.common.replica.RackAwareReplicaSelector" },
        consumers: { c: { topic: "t", start: "4s", config: { "auto.offset.reset": "earliest", "client.rack": "b" } } },
        faults: [{ at: "1s", do: "partition", target: "broker-2", from: "c", for: "55s" }],
      }),
    );
    const asked = run.requests("Fetch", { from: "c", node: "broker-1" }).filter(({ at }) => at > 20 && at < 55);
    expect(asked).not.toEqual([]);
  });
});

describe("classic groups", () => {
  const cooperative = (rest = {}, config = {}) =>
    member(rest, { "partition.assignment.strategy": "CooperativeStickyAssignor", ...config });

  // The member a is busy for 400 s, and b dies while its join is held.
  decides(
    "newMemberJoinExpires",
    ["2.0", "2.1"],
    (release, switches) => {
      const config = { "max.poll.interval.ms": 600_000 };
      const run = group(release, switches, {
        duration: "430s",
        producer: { records: 1 },
        consumers: { a: member({ processingTime: "400s" }, config), b: member({ start: "10s" }, config) },
        faults: [{ at: "12s", do: "kill", target: "b" }],
      });
      return run.on("group-stable")[1].members.map(({ clientId }) => clientId);
    },
    { off: ["a", "b"], on: ["a"] },
  );

  // The member b joins 6 s late for the rebalance that c starts.
  decides(
    "pollReturnsWithoutCoordinator",
    ["2.4", "2.5"],
    (release, switches) => {
      const run = group(release, switches, {
        consumers: { a: cooperative(), b: cooperative(), c: cooperative({ start: "20s" }) },
        faults: [{ at: "19s", do: "delay", target: "b", requests: ["JoinGroup"], count: 1, by: "6s" }],
      });
      return { stalls: longestGap(run.on("read", { node: "a" }).filter(({ at }) => at < 39)) > 4 };
    },
    { off: { stalls: true }, on: { stalls: false } },
  );

  /** The member b is held up as it joins for a rebalance, and comes back after c has taken its partitions. */
  const doublyOwned = (release, switches) => {
    const config = { "session.timeout.ms": 6000, "heartbeat.interval.ms": 1000 };
    const run = group(release, switches, {
      duration: "60s",
      topic: { partitions: 6, replicas: 3 },
      consumers: { a: cooperative({}, config), b: cooperative({}, config), c: cooperative({ start: "20s" }, config) },
      faults: [{ at: "19s", do: "delay", target: "b", requests: ["JoinGroup"], count: 1, by: "20s" }],
    });
    const late = run.on("read").filter(({ at }) => at > 50);
    return [...groupBy(late, ({ partition }) => partition).values()].filter(
      (reads) => new Set(reads.map(({ node }) => node)).size > 1,
    ).length;
  };

  decides("partitionsLostMidRebalance", ["2.6", "2.7"], doublyOwned, { off: 2, on: 0 });

  decides(
    "stickyChecksClaims",
    ["2.7", "2.8"],
    (release, switches) => doublyOwned(release, { ...switches, partitionsLostMidRebalance: false }),
    { off: 2, on: 0 },
  );

  decides(
    "stickyKeepsLowestPartitions",
    ["3.6", "3.7"],
    (release, switches) => {
      const run = group(release, switches, {
        duration: "20s",
        topics: { t: { partitions: 2, replicas: 3 }, u: { partitions: 2, replicas: 3 } },
        consumers: { a: cooperative({ topic: ["t", "u"] }), b: cooperative({ topic: ["t", "u"], start: "10s" }) },
      });
      const { members } = run.on("group-stable").at(-1);
      return members.find(({ clientId }) => clientId === "a").partitions;
    },
    { off: ["t-0", "t-1"], on: ["t-0", "u-0"] },
  );

  // The only replica of the offsets topic loses the second generation, and brings back the first.
  decides(
    "illegalGenerationKeepsMemberId",
    ["3.1", "3.2"],
    (release, switches) => {
      const run = group(release, switches, {
        duration: "110s",
        config: { "offsets.topic.replication.factor": 1 },
        consumers: { a: member(), b: member({ start: "42s" }) },
        faults: [{ at: "50s", do: "power-loss", target: "coordinator(g)", loses: "all", for: "1s" }],
      });
      return run.on("member-removed", { reason: "session-timeout" }).map(({ clientId }) => clientId);
    },
    { off: ["a"], on: [] },
  );
});

describe("group.protocol=consumer", () => {
  const incremental = (rest = {}, config = {}) =>
    member({ commit: "sync", ...rest }, { "group.protocol": "consumer", ...config });
  const slowAnswers = {
    at: "8s",
    do: "delay",
    target: "a",
    responses: ["ConsumerGroupHeartbeat"],
    by: "1s",
    for: "30s",
  };
  const staleCommits = (run) => run.responses("OffsetCommit", { error: "STALE_MEMBER_EPOCH" }).length;

  // The member b hears no answer to its first two joins, and its epoch rises between them.
  decides(
    "rejoinAtEpochZero",
    ["4.1", "4.2"],
    (release, switches) => {
      const run = group(release, switches, {
        duration: "70s",
        consumers: {
          a: incremental({ start: "7s" }),
          b: incremental({ start: "5s" }, { "request.timeout.ms": 4000 }),
        },
        faults: [{ at: "0s", do: "delay", target: "b", responses: ["ConsumerGroupHeartbeat"], count: 2, for: "20s" }],
      });
      return { waitsForItsSession: run.on("read", { node: "b" })[0].at > 45 };
    },
    { off: { waitsForItsSession: true }, on: { waitsForItsSession: false } },
  );

  // The member c joins while a is giving partitions up for b.
  decides(
    "revocationKeepsEpoch",
    ["4.1", "4.2"],
    (release, switches) =>
      staleCommits(
        group(release, switches, {
          topic: { partitions: 6, replicas: 3 },
          consumers: { a: incremental(), b: incremental({ start: "8s" }), c: incremental({ start: "11s" }) },
          faults: [slowAnswers],
        }),
      ),
    { off: 2, on: 1 },
  );

  // A commit is sent while the answer that raises the member's epoch is on its way.
  decides(
    "commitCheckedPerPartition",
    ["4.2", "4.3"],
    (release, switches) =>
      staleCommits(
        group(release, switches, {
          consumers: { a: incremental(), b: incremental({ start: "8s" }) },
          faults: [slowAnswers],
        }),
      ),
    { off: 1, on: 0 },
  );

  // The members b and c join just before a's heartbeat, so c's share is worked out too late for it.
  decides(
    "assignmentInterval",
    ["4.2", "4.3"],
    (release, switches) => {
      const run = group(release, switches, {
        topic: { partitions: 6, replicas: 3 },
        consumers: {
          a: incremental({ start: "5s" }),
          b: incremental({ start: "9.4s" }),
          c: incremental({ start: "9.7s" }),
        },
      });
      return Math.round(run.on("position", { node: "c" }).at(-1).at);
    },
    { off: 15, on: 20 },
  );
});

decides(
  "leaderlessPositionStaysValid",
  ["2.5", "2.6"],
  (release, switches) => {
    const run = group(release, switches, {
      duration: "20s",
      topic: { replicas: [[1]] },
      config: { "offsets.topic.replication.factor": 4 },
      consumers: { c: member({ commit: "auto" }) },
      faults: [{ at: "10s", do: "stop", target: "broker-1" }],
    });
    const commits = run.on("offset-commit").filter(({ at }) => at > 11 && at < 20);
    return commits.at(-1)?.offset === run.on("read").findLast(({ at }) => at < 20).offset + 1;
  },
  { off: false, on: true },
);

describe("while metadata names no leader, a consumer reads on from a broker that still acts as one", () => {
  decides(
    "leaderlessPositionStaysValid",
    ["2.5", "2.6"],
    (release, switches) => {
      const run = group(release, switches, {
        duration: "25s",
        config: { "zookeeper.session.timeout.ms": 6000 },
        topic: { replicas: [[1], [2]] },
        consumers: { c: { topic: "t", config: { "metadata.max.age.ms": 500 } } },
        faults: [{ at: "5s", do: "partition", target: "broker-1", from: ["zookeeper", "broker-4"] }],
      });
      const isLeaderless = ({ topics }) => topics[0]?.partitions[0].leaderId === -1;
      const { at: sinceS } = run.responses("Metadata", { node: "c" }).find(isLeaderless);
      const isOfLostLeader = ({ at, node }) => node === "broker-1" && at > sinceS + 1 && at < 25;
      return run.requests("Fetch", { from: "c" }).some(isOfLostLeader);
    },
    { off: false, on: true },
  );
});

describe("a member whose SyncGroup gets no answer looks for its coordinator again after a session, not a request timeout", () => {
  decides(
    "heartbeatOkWhileCompleting",
    ["2.5", "2.6"],
    (release, switches) => {
      const run = group(release, switches, {
        consumers: { a: member({}, { "session.timeout.ms": 10_000 }) },
        faults: [{ at: "0s", do: "delay", target: "a", responses: ["SyncGroup"], count: 1, for: "35s" }],
      });
      const [{ at: syncedAt }] = run.requests("SyncGroup");
      return Math.round(run.requests("FindCoordinator").find(({ at }) => at > syncedAt).at - syncedAt);
    },
    { off: 30, on: 10 },
  );
});

test("a member whose SyncGroup is of an old generation joins again with no backoff", () => {
  const slow = {
    "group.instance.id": "b",
    "retry.backoff.ms": 500,
    "max.poll.interval.ms": 3000,
    "session.timeout.ms": 30_000,
  };
  const run = group(
    "2.5",
    {},
    {
      duration: "25s",
      consumers: {
        a: member({}, { "max.poll.interval.ms": 3000 }),
        b: member({ start: "6s" }, slow),
        c: member({ start: "12s" }, { "max.poll.interval.ms": 3000 }),
      },
      faults: [{ at: "5s", do: "delay", target: "b", requests: ["SyncGroup"], count: 1, for: "14s" }],
    },
  );
  const [refusal] = run.responses("SyncGroup", { node: "b", error: "ILLEGAL_GENERATION" });
  expect(run.requests("JoinGroup", { from: "b" }).find(({ at }) => at > refusal.at).at - refusal.at).toBeLessThan(0.1);
});
