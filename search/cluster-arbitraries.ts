// A small cluster with its topics and applications, and no faults yet.
//
// A run costs as much as it has events, so the timeouts are short and the records few. The `pace` stretches
// all of them together: a slow run costs little more, and outlasts the limits that Kafka counts in minutes.

import fc, { type Arbitrary } from "fast-check";
import type { Scope } from "../model/config/kafka-keys.ts";
import type { Mode, Release } from "../model/config/releases.ts";
import { releaseHasKey } from "../model/config/resolve.ts";
import { resolveSwitches } from "../model/config/switches.ts";
import { brokerHost } from "../model/protocol/names.ts";
import type { Config, Scenario, TopicSpec } from "../scenarios/schema/scenario.ts";
import { durationText } from "../scenarios/schema/units.ts";
import { MS, SECOND } from "../sim/time.ts";
import { fields, merged, oneOf, sometimes, weighted } from "./choices.ts";
import { withInternalTopicSettings } from "./internal-topics.ts";
import { type Applications, applications, type Setting } from "./workload-arbitraries.ts";

/** Far more than any of these runs needs, so that one that never ends is soon reported. */
const MAX_EVENTS = 2_000_000;

// biome-ignore format: a table
const PACES = [
  [8, { pace: 1, durationsSeconds: [6, 8, 10], recordsPerSecond: [1, 1, 2, 4] }],
  // Quiet for longer than offsets and records are retained.
  [1, { pace: 10, durationsSeconds: [150, 200], recordsPerSecond: [0.01, 0.02, 0.1] }],
] as const;
const BROKER_COUNTS = [
  [1, 1],
  [4, 2],
  [20, 3],
  [14, 4],
  [1, 5],
] as const;

export function setUps(release: Release, mode: Mode | undefined): Arbitrary<Scenario> {
  return weighted(
    ...PACES.flatMap(([paceWeight, timing]) =>
      BROKER_COUNTS.map(([weight, brokers]) => [paceWeight * weight, setUp(release, mode, brokers, timing)] as const),
    ),
  );
}

function setUp(
  release: Release,
  mode: Mode | undefined,
  brokers: number,
  timing: (typeof PACES)[number][1],
): Arbitrary<Scenario> {
  const { pace, durationsSeconds, recordsPerSecond } = timing;
  const setting: Setting = {
    release,
    pace,
    rate: oneOf<number>(...recordsPerSecond),
    ms: (...timesMs) => oneOf(...timesMs.map((timeMs) => timeMs * pace)),
    config: (scope: Scope, model) =>
      fields(
        Object.fromEntries(Object.entries(model).filter(([key]) => releaseHasKey(release, scope, key))),
      ) as Arbitrary<Config>,
  };
  const brokerIds = Array.from({ length: brokers }, (_, index) => index + 1);
  const isKRaft = resolveSwitches(release, {}, mode).kraft;
  const cluster = fields<Omit<Scenario, "topics">>({
    release: oneOf(release),
    ...(mode && { mode: oneOf(mode) }),
    duration: oneOf(...durationsSeconds.map((seconds) => durationText(seconds * SECOND))),
    maxEvents: oneOf(MAX_EVENTS),
    brokers: oneOf(brokers),
    ...(isKRaft
      ? { controllers: oneOf<number | number[]>(1, 1, 3, 3, brokerIds.slice(0, 3)) }
      : {
          controller: oneOf(...brokerIds, brokers).map(brokerHost),
          zookeeper: oneOf({ tickTime: durationText(500 * pace * MS) }),
        }),
    network: sometimes(15, oneOf({ latency: "2ms", jitter: "10ms" }, { latency: "20ms" }, { jitter: "0" })),
    disk: sometimes(30, oneOf({ writebackAfter: durationText(pace * SECOND), writebackEvery: "1s" })),
  });
  const topic = topics(brokerIds, setting);
  return fc
    .tuple(
      cluster,
      brokerConfig(setting, isKRaft),
      coordinatorConfig(brokers, setting),
      applications(setting),
      topic,
      topic,
    )
    .map(([base, config, coordination, { topicNames, coordinators, ...clients }, ...specs]) => ({
      ...base,
      config: Object.assign(config, ...coordinators.map((type) => coordination[type])),
      topics: Object.fromEntries(topicNames.map((name, index) => [name, specs[index] as TopicSpec])),
      ...clients,
    }))
    .map(withInternalTopicSettings);
}

function brokerConfig({ config, ms, pace }: Setting, isKRaft: boolean): Arbitrary<Config> {
  const zookeeper = {
    "zookeeper.session.timeout.ms": ms(1000, 1000, 2000),
    "controlled.shutdown.retry.backoff.ms": ms(500),
  };
  const kraft = {
    "broker.session.timeout.ms": ms(1000, 1000, 2000),
    "broker.heartbeat.interval.ms": ms(400),
    "controller.quorum.fetch.timeout.ms": ms(1000),
    "controller.quorum.request.timeout.ms": ms(1000),
    "controller.quorum.election.timeout.ms": ms(300),
    "controller.quorum.retry.backoff.ms": ms(200),
    "metadata.max.idle.interval.ms": pace > 1 ? oneOf(0) : sometimes(85, oneOf(0)),
  };
  const usual = config("broker", {
    ...(isKRaft ? kraft : zookeeper),
    "replica.lag.time.max.ms": ms(1500, 3000, 5000),
    "replica.socket.timeout.ms": ms(3000),
    "controller.socket.timeout.ms": ms(3000),
    "replica.fetch.wait.max.ms": pace > 1 ? ms(500) : sometimes(50, ms(1000)),
    "replica.fetch.backoff.ms": pace > 1 ? ms(500) : sometimes(40, ms(200)),
    "controlled.shutdown.enable": sometimes(15, oneOf(false)),
    "replica.high.watermark.checkpoint.interval.ms": sometimes(30, ms(1000)),
    "leader.imbalance.check.interval.seconds": sometimes(25, oneOf(pace, 3 * pace)),
    "unclean.leader.election.enable": oneOf(false, false, false, false, false, true),
    "num.replica.fetchers": sometimes(5, oneOf(2)),
    "log.retention.check.interval.ms": ms(1000),
    "log.cleaner.enable": oneOf(true),
    "log.cleaner.backoff.ms": ms(2000),
  });
  // A follower that is far behind then catches up a little at a time.
  const smallFetches = oneOf({ "replica.fetch.max.bytes": 1000, "message.max.bytes": 1000 });
  return merged<Config>(usual, sometimes(25, smallFetches));
}

function coordinatorConfig(
  brokers: number,
  { config, ms }: Setting,
): Arbitrary<Record<Applications["coordinators"][number], Config>> {
  return fields({
    group: config("broker", {
      "offsets.topic.num.partitions": oneOf(1, 1, 2),
      "offsets.topic.replication.factor": oneOf(Math.min(3, brokers)),
      "offsets.topic.segment.bytes": sometimes(20, oneOf(2000)),
      "offsets.commit.timeout.ms": ms(1000),
      "offsets.retention.minutes": sometimes(80, oneOf(1)),
      "offsets.retention.check.interval.ms": ms(1000),
      "group.min.session.timeout.ms": oneOf(1000),
      "group.consumer.session.timeout.ms": ms(2000),
      "group.consumer.heartbeat.interval.ms": ms(600),
      "group.initial.rebalance.delay.ms": oneOf(0, 300),
    }),
    transaction: config("broker", {
      "request.timeout.ms": ms(1000, 2000),
      "transaction.state.log.num.partitions": oneOf(1, 1, 2),
      "transaction.state.log.segment.bytes": sometimes(20, oneOf(2000)),
      "transaction.abort.timed.out.transaction.cleanup.interval.ms": ms(1000),
    }),
  });
}

function topics(brokerIds: readonly number[], { config, ms }: Setting): Arbitrary<TopicSpec> {
  const withReplicas = (wanted: number): Arbitrary<TopicSpec> => {
    const count = Math.min(wanted, brokerIds.length);
    const assignment = fc.shuffledSubarray([...brokerIds], { minLength: count, maxLength: count });
    const durability = config("topic", {
      "min.insync.replicas": sometimes(count > 1 ? 40 : 0, oneOf(2)),
      "flush.messages": sometimes(8, oneOf(1, 5)),
    });
    const cleanup = weighted<Config>(
      [15, oneOf({})],
      [1, config("topic", { "segment.bytes": oneOf(2000), "retention.bytes": sometimes(70, oneOf(2000)) })],
      [3, config("topic", { "retention.ms": ms(500, 2000) })],
      [
        1,
        config("topic", {
          "cleanup.policy": oneOf("compact"),
          "segment.ms": ms(2000),
          "delete.retention.ms": sometimes(50, ms(1000)),
        }),
      ],
    );
    return fields({
      replicas: weighted<readonly number[][]>([4, fc.tuple(assignment)], [1, fc.tuple(assignment, assignment)]),
      config: merged<Config>(durability, cleanup),
    });
  };
  return weighted([1, withReplicas(1)], [12, withReplicas(2)], [26, withReplicas(3)], [5, withReplicas(4)]);
}
