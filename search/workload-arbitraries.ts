// The applications of a generated scenario: a plain log, a consumer group, transactions, or a pipeline.

import fc, { type Arbitrary } from "fast-check";
import type { Scope } from "../model/config/kafka-keys.ts";
import { isAtLeast, type Release } from "../model/config/releases.ts";
import { releaseHasKey } from "../model/config/resolve.ts";
import { resolveSwitches } from "../model/config/switches.ts";
import type { CoordinatorType } from "../model/protocol/group-messages.ts";
import { COMMIT_TRAITS } from "../scenarios/plan/commit-modes.ts";
import {
  COMMIT_MODES,
  type Config,
  type ConsumerSpec,
  type ProducerSpec,
  SINKS,
} from "../scenarios/schema/scenario.ts";
import { durationText } from "../scenarios/schema/units.ts";
import { MS } from "../sim/time.ts";
import { fields, merged, oneOf, sometimes, weighted } from "./choices.ts";

/** What the parts of one generated scenario share. */
export interface Setting {
  readonly release: Release;
  readonly pace: number;
  readonly rate: Arbitrary<number>;
  /** One of these times in milliseconds, stretched by the pace. */
  ms(...timesMs: number[]): Arbitrary<number>;
  /** A config of those of these keys that the release has. */
  config(scope: Scope, model: Readonly<Record<string, Arbitrary<Config[string] | undefined>>>): Arbitrary<Config>;
}

export interface Applications {
  readonly topicNames: readonly string[];
  readonly coordinators: readonly CoordinatorType[];
  readonly producers: Readonly<Record<string, ProducerSpec>>;
  readonly consumers?: Readonly<Record<string, ConsumerSpec>> | undefined;
}

export function applications(setting: Setting): Arbitrary<Applications> {
  const hasTransactions = releaseHasKey(setting.release, "producer", "transactional.id");
  const shop = producer(plainWriting(setting), setting);
  const reader = consumer("orders", reading(setting), setting);
  const member = (topic: string, group: string): Arbitrary<ConsumerSpec> => groupMember(topic, group, setting);
  const transactional = merged<ProducerSpec>(
    producer(transactionalWriting("shop", setting), setting),
    fields({ transaction: fields({ records: oneOf(1, 2, 3, 4), abortEvery: sometimes(70, oneOf(2, 3)) }) }),
  );
  const pipeline = (writing: Arbitrary<Config>, coordinators: readonly CoordinatorType[]): Arbitrary<Applications> =>
    fields({
      topicNames: oneOf(["orders", "invoices"]),
      coordinators: oneOf(coordinators),
      producers: fields({ shop: shop.map((spec) => ({ ...spec, rate: Math.min(spec.rate ?? 1, 1) })) }),
      consumers: fields({
        worker: merged<ConsumerSpec>(
          consumer("orders", membership("billing", setting), setting),
          fields({
            instances: oneOf(2),
            output: fields({
              topic: oneOf("invoices"),
              sendOffsets: sometimes(10, oneOf("group-id")),
              config: writing,
            }),
          }),
        ),
        ledger: sometimes(25, member("invoices", "ledger")),
      }) as Arbitrary<Applications["consumers"]>,
    });
  const simple = (
    coordinators: readonly CoordinatorType[],
    producers: Arbitrary<Applications["producers"]>,
    consumers: Arbitrary<Applications["consumers"]>,
  ): Arbitrary<Applications> =>
    fields({ topicNames: oneOf(["orders"]), coordinators: oneOf(coordinators), producers, consumers });
  return weighted(
    [24, simple([], fields({ shop }), sometimes(90, fields({ billing: reader })))],
    // What takes minutes to happen mostly happens to a group.
    [setting.pace > 1 ? 30 : 7, simple(["group"], fields({ shop }), fields({ billing: member("orders", "billing") }))],
    [
      hasTransactions ? 6 : 0,
      simple(
        ["transaction"],
        fields({ shop: transactional, kiosk: sometimes(20, shop) }) as Arbitrary<Applications["producers"]>,
        sometimes(90, fields({ billing: reader })),
      ),
    ],
    [hasTransactions ? 3 : 0, pipeline(transactionalWriting("invoicing", setting), ["group", "transaction"])],
    [1, pipeline(plainWriting(setting), ["group"])],
  );
}

function producer(config: Arbitrary<Config>, { rate, ms }: Setting): Arbitrary<ProducerSpec> {
  return fields({
    topic: oneOf("orders"),
    rate,
    start: sometimes(
      40,
      ms(500, 1000).map((timeMs) => durationText(timeMs * MS)),
    ),
    records: sometimes(25, oneOf(3, 6, 12)),
    // With keys, since a compacted topic demands them.
    keys: oneOf(2, 5),
    valueBytes: sometimes(25, oneOf(600)),
    tombstoneEvery: sometimes(5, oneOf(4)),
    resend: sometimes(10, oneOf(true)),
    config,
  });
}

function clientTiming(scope: Scope, { config, ms, pace }: Setting): Arbitrary<Config> {
  return config(scope, {
    "metadata.max.age.ms": ms(5000),
    "retry.backoff.ms": ms(200, 400),
    "refresh.leader.backoff.ms": ms(200, 400),
    "reconnect.backoff.ms": ms(200),
    "socket.connection.setup.timeout.ms": oneOf(1000 * pace),
  });
}

function writing(setting: Setting): Arbitrary<Config> {
  const { config, ms, release } = setting;
  return merged<Config>(
    clientTiming("producer", setting),
    config("producer", {
      [isAtLeast(release, "0.9") ? "request.timeout.ms" : "timeout.ms"]: ms(1000, 2000),
      "delivery.timeout.ms": sometimes(60, ms(3000, 3000, 6000)),
      "max.block.ms": sometimes(20, ms(2000)),
      "linger.ms": sometimes(10, ms(500)),
      "batch.size": oneOf(0, 0, 800),
    }),
  );
}

function plainWriting(setting: Setting): Arbitrary<Config> {
  const { config, release } = setting;
  const inFlight = sometimes(25, oneOf(1));
  const plain = config("producer", {
    acks: weighted<string | number>([16, oneOf("all")], [2, oneOf(1)], [1, oneOf(0)]),
    ...(resolveSwitches(release).idempotenceByDefault && { "enable.idempotence": oneOf(false) }),
    retries: oneOf(0, 0, 3, 1000),
    "max.in.flight.requests.per.connection": inFlight,
  });
  const idempotent = config("producer", {
    acks: oneOf("all"),
    "enable.idempotence": oneOf(true),
    retries: sometimes(15, oneOf(1)),
    "max.in.flight.requests.per.connection": inFlight,
  });
  const canBeIdempotent = releaseHasKey(release, "producer", "enable.idempotence");
  return merged<Config>(weighted([1, plain], [Number(canBeIdempotent), idempotent]), writing(setting));
}

function transactionalWriting(id: string, setting: Setting): Arbitrary<Config> {
  const own = setting.config("producer", {
    "transactional.id": oneOf(id),
    "transaction.timeout.ms": setting.ms(4000, 8000),
    retries: sometimes(25, oneOf(1)),
  });
  return merged<Config>(own, writing(setting));
}

function consumer(topic: string, config: Arbitrary<Config>, { ms }: Setting): Arbitrary<ConsumerSpec> {
  return fields({
    topic: oneOf(topic),
    start: sometimes(
      40,
      ms(500, 2000).map((timeMs) => durationText(timeMs * MS)),
    ),
    processingTime: sometimes(25, oneOf("5ms", "50ms")),
    endOffsetsEvery: sometimes(
      60,
      ms(300).map((timeMs) => durationText(timeMs * MS)),
    ),
    config,
  });
}

function reading(setting: Setting): Arbitrary<Config> {
  const { config, ms } = setting;
  return merged<Config>(
    config("consumer", {
      "auto.offset.reset": oneOf("earliest", "latest"),
      "isolation.level": sometimes(85, oneOf("read_committed")),
      "max.poll.records": sometimes(20, oneOf(1)),
      "fetch.max.wait.ms": ms(500, 1000),
      "fetch.wait.max.ms": ms(500, 1000),
      "request.timeout.ms": ms(3000),
      "socket.timeout.ms": ms(3000),
    }),
    clientTiming("consumer", setting),
  );
}

function membership(group: string, setting: Setting): Arbitrary<Config> {
  const { config, ms, release } = setting;
  const assignors = ["RoundRobinAssignor", "StickyAssignor", "CooperativeStickyAssignor"];
  const known = assignors.slice(0, isAtLeast(release, "2.4") ? 3 : isAtLeast(release, "0.11") ? 2 : 1);
  const own = config("consumer", {
    "group.id": oneOf(group),
    "group.instance.id": sometimes(30, oneOf(group)),
    "max.poll.interval.ms": ms(2500),
    "default.api.timeout.ms": sometimes(30, ms(3000)),
    "auto.commit.interval.ms": ms(1000),
    "rebalance.backoff.ms": ms(1000),
    "offsets.storage": sometimes(40, oneOf("kafka")),
  });
  const classic = config("consumer", {
    "partition.assignment.strategy": sometimes(40, oneOf(...known)),
    "session.timeout.ms": ms(1500, 2000),
    "zookeeper.session.timeout.ms": ms(1500, 2000),
    "heartbeat.interval.ms": ms(600),
  });
  const incremental = config("consumer", {
    "group.protocol": oneOf("consumer"),
    "group.remote.assignor": sometimes(25, oneOf("range")),
  });
  const protocol = weighted([1, classic], [Number(resolveSwitches(release).consumerGroupProtocol), incremental]);
  return merged<Config>(own, protocol, reading(setting));
}

/** Those of a Java consumer with no pool. */
const PLAIN_COMMIT_MODES = COMMIT_MODES.filter(
  (mode) => COMMIT_TRAITS[mode].auto !== "in-background" && COMMIT_TRAITS[mode].pool !== "needed",
);

function groupMember(topic: string, group: string, setting: Setting): Arbitrary<ConsumerSpec> {
  return merged<ConsumerSpec>(
    consumer(topic, membership(group, setting), setting),
    fields({
      instances: sometimes(40, oneOf(2)),
      commit: fc.constantFrom(...PLAIN_COMMIT_MODES, "auto", "sync"),
      sink: sometimes(50, oneOf(...SINKS)),
    }),
  );
}
