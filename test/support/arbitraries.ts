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
