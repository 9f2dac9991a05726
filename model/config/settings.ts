// The config keys that the model acts on, with Kafka's bounds and its default in each release.
// `kafka-keys.ts` says which releases have a key. A default that stands for a release without the
// key is the one that applies if a switch brings the behaviour in.

import type { Scope } from "./kafka-keys.ts";
import {
  bool,
  choice,
  className,
  classNames,
  cleanupPolicy,
  formerly,
  int,
  long,
  MAX_INT,
  MAX_LONG,
  optionalClassName,
  optionalLong,
  ratio,
  type Setting,
  text,
  type ValuesOf,
} from "./setting.ts";

const KIB = 1024;
const MIB = 1024 * KIB;
const DAY_MS = 86_400_000;

const CODEC_NAMES = { gzip: "gzip", snappy: "snappy", lz4: "lz4", zstd: "zstd" } as const;
const STORED_CODECS = { producer: "producer", uncompressed: "uncompressed", ...CODEC_NAMES } as const;
const SECURITY_PROTOCOL = choice(
  { PLAINTEXT: "PLAINTEXT", SSL: "SSL", SASL_PLAINTEXT: "SASL_PLAINTEXT", SASL_SSL: "SASL_SSL" },
  "PLAINTEXT",
);

export type StoredCodec = keyof typeof STORED_CODECS;

/** The keys that count only in a run with the capacity model. */
export const CAPACITY_KEYS: readonly string[] = [
  "num.network.threads",
  "num.io.threads",
  "queued.max.requests",
  "socket.receive.buffer.bytes",
  "security.inter.broker.protocol",
  "security.protocol",
];

export const BROKER_SETTINGS = {
  "auto.create.topics.enable": bool(true),
  "num.partitions": int(1, 1),
  "default.replication.factor": int(1, 1),
  "broker.rack": text(),
  "min.insync.replicas": int(1, 1),
  "unclean.leader.election.enable": bool(true, ["0.11.0", false]),
  "message.max.bytes": int(0, 1_000_012, ["2.8", 1_048_588]),
  "compression.type": choice(STORED_CODECS, "producer"),
  "delete.topic.enable": bool(false, ["2.3", true]),

  "num.network.threads": int(1, 3),
  "num.io.threads": int(1, 8),
  "queued.max.requests": int(1, 500),
  "socket.receive.buffer.bytes": int(-1, 100 * KIB),
  "security.inter.broker.protocol": SECURITY_PROTOCOL,

  "replica.lag.time.max.ms": long(1, 10_000, ["2.8", 30_000]),
  "replica.lag.max.messages": long(0, 4000),
  "replica.fetch.wait.max.ms": int(0, 500),
  "replica.fetch.min.bytes": int(0, 1),
  "replica.fetch.max.bytes": int(0, MIB),
  "replica.fetch.response.max.bytes": int(0, 10 * MIB),
  "replica.fetch.backoff.ms": int(0, 1000),
  "replica.socket.timeout.ms": int(1, 30_000),
  "replica.high.watermark.checkpoint.interval.ms": long(1, 5000),
  "replica.selector.class": choice(
    {
      LeaderSelector: "leader",
      RackAwareReplicaSelector: "rack",
      "org.apache.kafka.common.replica.RackAwareReplicaSelector": "rack",
    },
    "leader",
  ),
  "num.replica.fetchers": int(1, 1),

  "zookeeper.session.timeout.ms": int(1, 6000, ["2.8", 18_000]),
  "zookeeper.connection.timeout.ms": optionalLong(1),
  "controller.socket.timeout.ms": int(1, 30_000),
  "request.timeout.ms": int(1, 30_000),
  "auto.leader.rebalance.enable": bool(true),
  "leader.imbalance.check.interval.seconds": long(1, 300),
  "leader.imbalance.per.broker.percentage": int(0, 10),
  "controlled.shutdown.enable": bool(true),
  "controlled.shutdown.max.retries": int(0, 3),
  "controlled.shutdown.retry.backoff.ms": long(0, 5000),

  "broker.session.timeout.ms": int(1, 9000),
  "broker.heartbeat.interval.ms": int(1, 2000),
  "initial.broker.registration.timeout.ms": int(1, 60_000),
  "controller.quorum.election.timeout.ms": int(1, 1000),
  "controller.quorum.election.backoff.max.ms": int(0, 1000),
  "controller.quorum.fetch.timeout.ms": int(1, 2000),
  "controller.quorum.request.timeout.ms": int(1, 2000),
  "controller.quorum.retry.backoff.ms": int(0, 20),
  "controller.quorum.append.linger.ms": int(0, 25),
  "metadata.max.idle.interval.ms": int(0, 500),
  "unclean.leader.election.interval.ms": long(1, 300_000),

  "log.segment.bytes": int(14, 1024 * MIB),
  "log.roll.ms": optionalLong(1),
  "log.roll.hours": int(1, 168),
  "log.roll.jitter.ms": optionalLong(0),
  "log.roll.jitter.hours": int(0, 0),
  "log.index.interval.bytes": int(0, 4096),
  "log.index.size.max.bytes": int(8, 10 * MIB),
  "log.retention.ms": optionalLong(-1),
  "log.retention.minutes": optionalLong(-1),
  "log.retention.hours": int(-1, 168),
  "log.retention.bytes": long(-1, -1),
  "log.retention.check.interval.ms": long(1, 300_000),
  "log.flush.interval.messages": long(1, MAX_LONG),
  "log.flush.interval.ms": optionalLong(0),
  "log.flush.scheduler.interval.ms": long(1, MAX_LONG),
  "log.flush.offset.checkpoint.interval.ms": int(1, 60_000),
  "log.flush.start.offset.checkpoint.interval.ms": int(1, 60_000),
  "log.cleanup.policy": cleanupPolicy("delete"),
  "log.cleaner.enable": bool(false, ["0.10.2", true]),
  "log.cleaner.backoff.ms": long(1, 15_000),
  "log.cleaner.min.cleanable.ratio": ratio(0.5),
  "log.cleaner.delete.retention.ms": long(0, DAY_MS),
  "log.cleaner.min.compaction.lag.ms": long(0, 0),
  "log.cleaner.max.compaction.lag.ms": long(1, MAX_LONG),

  "offsets.topic.num.partitions": int(1, 50),
  "offsets.topic.replication.factor": int(1, 3),
  "offsets.topic.segment.bytes": int(1, 100 * MIB),
  "offsets.commit.timeout.ms": int(1, 5000),
  "offsets.commit.required.acks": choice({ "-1": -1, "1": 1 }, -1),
  "offsets.retention.minutes": int(1, 1440, ["2.3", 10_080]),
  "offsets.retention.check.interval.ms": long(1, 600_000),
  "group.min.session.timeout.ms": int(0, 6000),
  "group.max.session.timeout.ms": int(0, 300_000, ["2.3", 1_800_000]),
  "group.initial.rebalance.delay.ms": int(0, 3000),
  "group.consumer.session.timeout.ms": int(1, 45_000),
  "group.consumer.heartbeat.interval.ms": int(1, 5000),

  "transaction.state.log.num.partitions": int(1, 50),
  "transaction.state.log.replication.factor": int(1, 3),
  "transaction.state.log.min.isr": int(1, 2),
  "transaction.state.log.segment.bytes": int(1, 100 * MIB),
  "transaction.max.timeout.ms": int(1, 900_000),
  "transaction.abort.timed.out.transaction.cleanup.interval.ms": int(1, 60_000, ["2.8", 10_000]),
  "transaction.remove.expired.transaction.cleanup.interval.ms": int(1, 3_600_000),
  "transactional.id.expiration.ms": int(1, 7 * DAY_MS),
  "producer.id.expiration.ms": optionalLong(1, ["3.9", DAY_MS]),
  "transaction.partition.verification.enable": bool(true),
};

/** A topic's overrides. Each is null unless set, and then the broker's value applies. */
export const TOPIC_SETTINGS = {
  "min.insync.replicas": optionalLong(1),
  "unclean.leader.election.enable": choice<boolean | null>({ true: true, false: false }, null),
  "max.message.bytes": optionalLong(0),
  "compression.type": choice<StoredCodec | null>(STORED_CODECS, null),
  "segment.bytes": optionalLong(14),
  "segment.ms": optionalLong(1),
  "segment.jitter.ms": optionalLong(0),
  "segment.index.bytes": optionalLong(8),
  "index.interval.bytes": optionalLong(0),
  "retention.ms": optionalLong(-1),
  "retention.bytes": optionalLong(-1),
  "flush.messages": optionalLong(0),
  "flush.ms": optionalLong(0),
  "cleanup.policy": cleanupPolicy(null),
  "min.cleanable.dirty.ratio": ratio(null),
  "delete.retention.ms": optionalLong(0),
  "min.compaction.lag.ms": optionalLong(0),
  "max.compaction.lag.ms": optionalLong(1),
};

const CLIENT_SETTINGS = {
  "security.protocol": SECURITY_PROTOCOL,
  "metadata.max.age.ms": long(0, 300_000),
  "reconnect.backoff.ms": long(0, 10, ["0.10.2", 50]),
  "reconnect.backoff.max.ms": optionalLong(0, ["0.11.0", 1000]),
  "socket.connection.setup.timeout.ms": optionalLong(1, ["2.8", 10_000]),
  "socket.connection.setup.timeout.max.ms": long(1, 30_000),
  "retry.backoff.max.ms": optionalLong(0, ["3.9", 1000]),
  "metadata.recovery.strategy": choice({ none: "none", rebootstrap: "rebootstrap" }, "none", ["4.1", "rebootstrap"]),
};

export const PRODUCER_SETTINGS = {
  ...CLIENT_SETTINGS,
  acks: choice({ all: -1, "-1": -1, "0": 0, "1": 1 }, 1, ["3.9", -1]),
  retries: int(0, 0, ["2.3", MAX_INT]),
  "retry.backoff.ms": long(0, 100),
  "max.in.flight.requests.per.connection": int(1, 5),
  "linger.ms": long(0, 0, ["4.1", 5]),
  "batch.size": int(0, 16 * KIB),
  "compression.type": choice({ none: "none", ...CODEC_NAMES }, "none"),
  "buffer.memory": long(0, 32 * MIB),
  "block.on.buffer.full": bool(true, ["0.10.2", false]),
  "max.block.ms": formerly("metadata.fetch.timeout.ms", long(0, 60_000)),
  "max.request.size": int(0, MIB),
  "request.timeout.ms": formerly("timeout.ms", int(0, 30_000)),
  "delivery.timeout.ms": int(0, 120_000),
  "send.buffer.bytes": int(-1, 128 * KIB),
  "partitioner.class": optionalClassName("DefaultPartitioner", ["3.9", null]),
  "partitioner.adaptive.partitioning.enable": bool(true),
  "partitioner.ignore.keys": bool(false),
  "interceptor.classes": classNames([]),
  "key.serializer": className("StringSerializer"),
  "value.serializer": className("StringSerializer"),
  "enable.idempotence": bool(false, ["3.9", true]),
  "transactional.id": text(),
  "transaction.timeout.ms": int(1, 60_000),
};

export const CONSUMER_SETTINGS = {
  ...CLIENT_SETTINGS,
  "auto.offset.reset": choice(
    { earliest: "earliest", latest: "latest", none: "none", smallest: "earliest", largest: "latest" },
    "latest",
  ),
  "client.rack": text(),
  "isolation.level": choice(
    { read_uncommitted: "read_uncommitted", read_committed: "read_committed" },
    "read_uncommitted",
  ),
  "group.id": text(),
  "group.instance.id": text(),
  "partition.assignment.strategy": classNames(
    ["RangeAssignor"],
    ["3.9", ["RangeAssignor", "CooperativeStickyAssignor"]],
  ),
  "group.protocol": choice({ classic: "classic", consumer: "consumer" }, "classic"),
  "group.remote.assignor": choice<"uniform" | "range" | null>({ uniform: "uniform", range: "range" }, null),
  "session.timeout.ms": formerly("zookeeper.session.timeout.ms", int(1, 6000, ["0.10.2", 10_000], ["3.9", 45_000])),
  "heartbeat.interval.ms": int(1, 3000),
  "max.poll.interval.ms": int(1, 300_000),
  "default.api.timeout.ms": int(0, 60_000),
  "enable.auto.commit": formerly("auto.commit.enable", bool(true)),
  "auto.commit.interval.ms": int(0, 60_000, ["0.10.2", 5000]),
  "offsets.storage": choice({ zookeeper: "zookeeper", kafka: "kafka" }, "zookeeper"),
  "dual.commit.enabled": bool(true),
  "offsets.channel.backoff.ms": int(1, 1000),
  "offsets.commit.max.retries": int(0, 5),
  "rebalance.max.retries": int(1, 4),
  "rebalance.backoff.ms": int(1, 2000),
  "fetch.min.bytes": int(0, 1),
  "fetch.max.wait.ms": formerly("fetch.wait.max.ms", int(0, 100, ["0.10.2", 500])),
  "fetch.max.bytes": int(0, 50 * MIB),
  "max.partition.fetch.bytes": formerly("fetch.message.max.bytes", int(0, MIB)),
  "max.poll.records": int(1, 1, ["0.10.2", 500]),
  "request.timeout.ms": formerly("socket.timeout.ms", int(0, 30_000, ["0.10.2", 305_000], ["2.3", 30_000])),
  "retry.backoff.ms": formerly("refresh.leader.backoff.ms", long(0, 200, ["0.10.2", 100])),
};

export type BrokerConfig = ValuesOf<typeof BROKER_SETTINGS>;
export type TopicConfig = ValuesOf<typeof TOPIC_SETTINGS>;
export type ProducerConfig = ValuesOf<typeof PRODUCER_SETTINGS>;
export type ConsumerConfig = ValuesOf<typeof CONSUMER_SETTINGS>;
export type ClientConfig = ProducerConfig | ConsumerConfig;

const TABLES: Readonly<Record<Scope, Readonly<Record<string, Setting<unknown>>>>> = {
  broker: BROKER_SETTINGS,
  topic: TOPIC_SETTINGS,
  producer: PRODUCER_SETTINGS,
  consumer: CONSUMER_SETTINGS,
};

export function settingsOfScope(scope: Scope): Readonly<Record<string, Setting<unknown>>> {
  return TABLES[scope];
}

/** Whether the model acts on the key, under its present name or a former one. */
export function modelsKey(scope: Scope, key: string): boolean {
  return Object.entries(TABLES[scope]).some(([name, setting]) => name === key || setting.formerly === key);
}
