// Random small scenarios, with every kind of fault, for testing the model as a whole.

import fc from "fast-check";

const ms = (min, max) => fc.integer({ min, max }).map((value) => `${value}ms`);
const one = fc.constantFrom;
const broker = one("broker-1", "broker-2", "broker-3", "broker-4", "leader(t-0)", "follower(t-0)", "controller");
const node = fc.oneof(
  { arbitrary: broker, weight: 5 },
  { arbitrary: one("p", "c", "metadata", "followers(t-0)", "brokers"), weight: 1 },
);
const direction = one("both", "inbound", "outbound");
const lasting = one(300, 3000, 30_000).chain((max) => ms(1, max));
const event = one(
  "ack",
  "commit",
  "replicate",
  "truncate",
  "isr-shrink",
  "isr-expand",
  "become-leader",
  "become-follower",
  "leader-elected",
  "broker-failure",
  "controller-elected",
  "session-expired",
);
const timing = fc.record({ at: ms(0, 40_000), when: fc.option(event, { nil: undefined, freq: 2 }) });
const api = one(
  "Produce",
  "Fetch",
  "LeaderAndIsr",
  "UpdateMetadata",
  "OffsetForLeaderEpoch",
  "AlterIsr",
  "StopReplica",
  "Metadata",
);

const action = fc.oneof(
  fc.record({ do: one("stop", "kill", "pause", "power-loss"), target: node, for: lasting }),
  fc.record({ do: one("stop", "kill", "pause", "wipe"), target: broker, for: lasting }),
  fc.record({ do: one("partition"), target: node, direction, for: lasting }),
  fc.record({ do: one("partition"), target: broker, from: node, direction, for: lasting }),
  fc.record({ do: one("slow-network", "slow-disk"), target: node, by: ms(1, 500), for: lasting }),
  fc.record({ do: one("delay"), target: broker, requests: fc.tuple(api), responses: fc.tuple(api), for: lasting }),
  fc.oneof(
    fc.record({ do: one("disconnect"), target: node }),
    fc.record({ do: one("elect-preferred", "move-controller") }),
    fc.record({ do: one("add-partitions"), topic: one("t"), partitions: one(4) }),
    fc.record({
      do: one("reassign"),
      partition: one("t-0"),
      replicas: fc.shuffledSubarray([1, 2, 3, 4], { minLength: 2 }),
    }),
  ),
);

export function scenarios(...releases) {
  return fc.record({
    release: one(...releases),
    seed: fc.nat(1_000_000),
    duration: one("45s"),
    brokers: one(4),
    config: fc.record({
      "log.retention.check.interval.ms": one(5000),
      "replica.lag.time.max.ms": one(3000, 10_000),
      "zookeeper.session.timeout.ms": one(6000),
    }),
    topics: fc.record({
      t: fc.record({
        partitions: one(1, 3),
        replicas: one(2, 3),
        config: fc.record({
          "min.insync.replicas": one(1, 2),
          "unclean.leader.election.enable": one(false, false, true),
          "segment.bytes": one(20_000, 1_000_000_000),
          "retention.bytes": one(-1, -1, 20_000),
          "flush.messages": one(1, 1_000_000, 1_000_000),
        }),
      }),
    }),
    producers: fc.record({
      p: fc.record({
        topic: one("t"),
        rate: one(5, 20),
        config: fc.record({
          acks: one("all", "all", "all", 1, 0),
          retries: one(0, 1_000_000),
          "max.in.flight.requests.per.connection": one(1, 5),
          "linger.ms": one(0, 200),
        }),
      }),
    }),
    consumers: fc.record({
      c: fc.record({
        topic: one("t"),
        endOffsetsEvery: one("500ms"),
        config: fc.record({ "auto.offset.reset": one("earliest", "latest") }),
      }),
    }),
    faults: fc.array(
      fc.tuple(timing, action).map(([when, what]) => ({ ...when, ...what })),
      { minLength: 1, maxLength: 7 },
    ),
  });
}

const client = one("p", "w", "w-1", "w-2", "c", "c-1");
const pipelineEvent = one(
  "ack",
  "store",
  "offset-commit",
  "rebalance-start",
  "group-stable",
  "coordinator-loaded",
  "txn-begin",
  "txn-offsets-sent",
  "txn-commit",
  "txn-prepared",
  "leader-elected",
);
const coordinatorApi = one(
  "Produce",
  "EndTxn",
  "AddPartitionsToTxn",
  "TxnOffsetCommit",
  "WriteTxnMarkers",
  "JoinGroup",
  "SyncGroup",
  "Heartbeat",
  "OffsetCommit",
);
const pipelineNode = fc.oneof(client, broker, one("coordinator(w)", "coordinator(c)", "leader(u-0)", "database"));
const pipelineAction = fc.oneof(
  action,
  fc.record({ do: one("stop", "kill", "pause", "partition"), target: pipelineNode, for: lasting }),
  fc.record({ do: one("stop", "kill", "pause"), target: client, for: lasting }),
  fc.record({ do: one("disconnect"), target: pipelineNode }),
  fc.record({
    do: one("delay"),
    target: pipelineNode,
    requests: fc.tuple(coordinatorApi),
    count: one(1, 1000),
    for: lasting,
  }),
  fc.record({
    do: one("delay"),
    target: pipelineNode,
    responses: fc.tuple(coordinatorApi),
    count: one(1, 1000),
    for: lasting,
  }),
  fc.record({ do: one("pause-reading"), target: one("w-1", "c"), for: lasting }),
);

const topic = fc.record({
  partitions: one(1, 3),
  replicas: one(3),
  config: one(
    {},
    {},
    { "cleanup.policy": "compact", "segment.bytes": 5000 },
    { "retention.bytes": 30_000, "segment.bytes": 10_000 },
  ),
});
const member = (group) =>
  fc.record(
    {
      "group.id": one(group),
      "auto.offset.reset": one("earliest"),
      "isolation.level": one("read_committed"),
      "session.timeout.ms": one(6000, 10_000),
      "partition.assignment.strategy": one(
        "RangeAssignor",
        "RoundRobinAssignor",
        "StickyAssignor",
        "CooperativeStickyAssignor",
      ),
      "group.instance.id": one(group),
    },
    { requiredKeys: ["group.id", "auto.offset.reset", "isolation.level"] },
  );
const writer = (id) =>
  fc
    .record({ "request.timeout.ms": one(5000, 30_000) })
    .chain((base) =>
      one(
        { "transactional.id": id },
        { "transactional.id": id, "transaction.timeout.ms": 10_000 },
        { "enable.idempotence": true },
      ).map((own) => ({ acks: "all", ...base, ...own })),
    );

/** p writes to t; the workers w copy that to u; and the consumers c store it in the database. */
export function pipelines(...releases) {
  return fc.record({
    release: one(...releases),
    seed: fc.nat(1_000_000),
    duration: one("45s"),
    brokers: one(4),
    config: one({
      "min.insync.replicas": 2,
      "unclean.leader.election.enable": false,
      "log.retention.check.interval.ms": 5000,
      "log.cleaner.enable": true,
      "log.cleaner.backoff.ms": 3000,
      "replica.lag.time.max.ms": 10_000,
      "zookeeper.session.timeout.ms": 6000,
      "offsets.topic.num.partitions": 3,
      "offsets.topic.segment.bytes": 5000,
      "transaction.state.log.num.partitions": 3,
      "transaction.state.log.segment.bytes": 5000,
    }),
    topics: fc.record({ t: topic, u: topic }),
    producers: fc.record({
      p: fc
        .record({
          topic: one("t"),
          rate: one(5),
          keys: one(7),
          tombstoneEvery: one(5),
          resend: fc.boolean(),
          config: writer("p"),
        })
        .map((spec) =>
          spec.config["transactional.id"] ? { ...spec, transaction: { records: 3, abortEvery: 4 } } : spec,
        ),
    }),
    consumers: fc.record({
      w: fc.record({
        topic: one("t"),
        instances: one(2),
        processingTime: one("0ms", "20ms"),
        config: member("w"),
        output: fc.record({ topic: one("u"), config: writer("w") }),
      }),
      c: fc.record({
        topic: one("u"),
        instances: one(2),
        sink: one("plain", "unique-key", "with-offsets"),
        commit: one("auto", "sync", "async", "async-sync-on-close", "per-record", "before", "none"),
        config: member("c"),
      }),
    }),
    faults: fc.array(
      fc
        .tuple(
          fc.record({ at: ms(0, 40_000), when: fc.option(pipelineEvent, { nil: undefined, freq: 2 }) }),
          pipelineAction,
        )
        .map(([when, what]) => ({ ...when, ...what })),
      { minLength: 4, maxLength: 10 },
    ),
  });
}
