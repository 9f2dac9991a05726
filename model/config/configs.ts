// Kafka's rules that tie one key to another, applied on top of each key's own bounds.

import type { Release } from "./releases.ts";
import { type ConfigReporter, type RawConfig, type Resolved, resolveSettings } from "./resolve.ts";
import { type CleanupPolicy, MAX_INT } from "./setting.ts";
import {
  BROKER_SETTINGS,
  type BrokerConfig,
  type ClientConfig,
  CONSUMER_SETTINGS,
  type ConsumerConfig,
  PRODUCER_SETTINGS,
  type ProducerConfig,
  TOPIC_SETTINGS,
  type TopicConfig,
} from "./settings.ts";
import type { Switches } from "./switches.ts";

export interface ConfigSource {
  readonly release: Release;
  readonly switches: Switches;
  readonly raw: RawConfig;
  readonly reporter: ConfigReporter;
}

type NumberKey<Values> = { [Key in keyof Values]: Values[Key] extends number ? Key : never }[keyof Values] & string;

/** Refuses a pair of values in the wrong order, blaming whichever of the two the user wrote. */
function requireAtMost<Values>(
  { values, written }: Resolved<Values>,
  reporter: ConfigReporter,
  smaller: NumberKey<Values>,
  larger: NumberKey<Values>,
  mustDiffer = false,
): void {
  if (mustDiffer ? values[smaller] < values[larger] : values[smaller] <= values[larger]) return;
  const key = written.get(larger) ?? written.get(smaller) ?? larger;
  reporter.refuse(
    key,
    `is impossible: ${smaller} (${values[smaller]}) ${mustDiffer ? "must be below" : "may not exceed"} ${larger} (${values[larger]})`,
  );
}

function requireKnownCodec(values: { "compression.type": string | null }, { switches, reporter }: ConfigSource): void {
  if (values["compression.type"] === "zstd" && !switches.zstdCodec)
    reporter.refuse("compression.type", "cannot be zstd before Kafka 2.1");
}

export function brokerConfig(source: ConfigSource): BrokerConfig {
  const { release, switches, raw, reporter } = source;
  const config = resolveSettings(BROKER_SETTINGS, "broker", release, raw, reporter);
  requireKnownCodec(config.values, source);
  requireAtMost(config, reporter, "replica.fetch.wait.max.ms", "replica.socket.timeout.ms");
  requireAtMost(config, reporter, "replica.fetch.wait.max.ms", "replica.lag.time.max.ms");
  if (!switches.fetchAtLeastOneBatch) requireAtMost(config, reporter, "message.max.bytes", "replica.fetch.max.bytes");
  const { values } = config;
  const isMinIsrIgnored = !switches.brokerMinIsrApplies && values["min.insync.replicas"] > 1;
  if (isMinIsrIgnored)
    reporter.sideEffect("min.insync.replicas", "is ignored on a broker before Kafka 0.9, and counts only on a topic");
  return {
    ...values,
    ...(isMinIsrIgnored && { "min.insync.replicas": 1 }),
    ...(isOnePolicyOnly(values, "log.cleanup.policy", "delete", source) && { "log.cleanup.policy": "delete" }),
  };
}

/** Before KIP-71, `compact,delete` is accepted, and taken as just one of the two. */
function isOnePolicyOnly<Key extends string>(
  values: Readonly<Record<NoInfer<Key>, CleanupPolicy | null>>,
  key: Key,
  takenAs: CleanupPolicy,
  { switches, reporter }: ConfigSource,
): boolean {
  if (switches.compactAndDelete || values[key] !== "compact,delete") return false;
  reporter.sideEffect(key, `is taken as ${takenAs} before Kafka 0.10.1`);
  return true;
}

export function topicConfig(source: ConfigSource): TopicConfig {
  const { values } = resolveSettings(TOPIC_SETTINGS, "topic", source.release, source.raw, source.reporter);
  requireKnownCodec(values, source);
  return isOnePolicyOnly(values, "cleanup.policy", "compact", source)
    ? { ...values, "cleanup.policy": "compact" }
    : values;
}

export function producerConfig(source: ConfigSource): ProducerConfig {
  const { release, switches, raw, reporter } = source;
  const config = resolveSettings(PRODUCER_SETTINGS, "producer", release, raw, reporter);
  const { values, written } = config;
  requireKnownCodec(values, source);
  const leastDeliveryMs = values["linger.ms"] + values["request.timeout.ms"];
  if (
    switches.deliveryTimeout &&
    written.has("delivery.timeout.ms") &&
    values["delivery.timeout.ms"] < leastDeliveryMs
  ) {
    reporter.refuse(
      "delivery.timeout.ms",
      `must be at least linger.ms + request.timeout.ms, which is ${leastDeliveryMs}`,
    );
  }
  requireAtMost(config, reporter, "batch.size", "buffer.memory");
  return {
    ...values,
    ...connectionSettings(config, switches),
    ...idempotenceSettings(config, switches, reporter),
    "delivery.timeout.ms": Math.max(values["delivery.timeout.ms"], leastDeliveryMs),
  };
}

/** Idempotence changes the defaults that would conflict with it, and refuses a conflicting value that was written. Where it is only a default, it gives way instead. */
function idempotenceSettings(
  { values, written }: Resolved<ProducerConfig>,
  switches: Switches,
  reporter: ConfigReporter,
): Partial<ProducerConfig> {
  const isTransactional = values["transactional.id"] !== null;
  const inFlightKey = "max.in.flight.requests.per.connection";
  const maxInFlight = switches.fiveBatchWindow ? 5 : 1;
  if (!isTransactional && !(written.has("enable.idempotence") && values["enable.idempotence"])) {
    if (!switches.idempotenceByDefault) return { "enable.idempotence": false };
    const acks = written.has("acks") ? values.acks : -1;
    const retries = written.has("retries") ? values.retries : MAX_INT;
    const conflicts = Object.entries({
      acks: acks !== -1,
      retries: retries === 0,
      [inFlightKey]: values[inFlightKey] > maxInFlight,
    });
    const conflict = conflicts.find(([, isConflict]) => isConflict)?.[0];
    const isWanted = !written.has("enable.idempotence");
    if (isWanted && switches.inFlightConflictRefused && values[inFlightKey] > maxInFlight)
      reporter.refuse(inFlightKey, `must be at most ${maxInFlight}, unless enable.idempotence is false`);
    else if (isWanted && conflict !== undefined) reporter.sideEffect(conflict, "silently turns idempotence off");
    return { acks, retries, "enable.idempotence": isWanted && conflict === undefined };
  }
  const demand = (key: keyof ProducerConfig, isMet: boolean, rule: string): void => {
    if (written.has(key) && !isMet)
      reporter.refuse(key, `must be ${rule} for ${isTransactional ? "a transactional" : "an idempotent"} producer`);
  };
  demand("enable.idempotence", values["enable.idempotence"], "true");
  demand("acks", values.acks === -1, "all");
  demand("retries", values.retries > 0, "above 0");
  demand(inFlightKey, values[inFlightKey] <= maxInFlight, `at most ${maxInFlight}`);
  return {
    "enable.idempotence": true,
    acks: -1,
    retries: written.has("retries") ? values.retries : MAX_INT,
    [inFlightKey]: Math.min(values[inFlightKey], maxInFlight),
  };
}

export function consumerConfig({ release, switches, raw, reporter }: ConfigSource): ConsumerConfig {
  const config = resolveSettings(CONSUMER_SETTINGS, "consumer", release, raw, reporter);
  requireAtMost(config, reporter, "fetch.max.wait.ms", "request.timeout.ms");
  const { values, written } = config;
  const hasGroup = values["group.id"] !== null;
  const protocol = groupProtocol(config, switches, reporter);
  if (hasGroup && switches.brokerGroupCoordinator && protocol === "classic") {
    requireAtMost(config, reporter, "heartbeat.interval.ms", "session.timeout.ms", true);
    if (!switches.boundedConsumerCalls)
      requireAtMost(config, reporter, "session.timeout.ms", "request.timeout.ms", true);
  }
  const autoCommitKey = written.get("enable.auto.commit");
  if (!hasGroup && autoCommitKey !== undefined && values["enable.auto.commit"])
    reporter.refuse(autoCommitKey, "needs a group.id");
  return {
    ...values,
    ...connectionSettings(config, switches),
    "group.protocol": protocol,
    "enable.auto.commit": hasGroup && values["enable.auto.commit"],
  };
}

/** Each protocol refuses the other's keys. */
function groupProtocol(
  { values, written }: Resolved<ConsumerConfig>,
  switches: Switches,
  reporter: ConfigReporter,
): ConsumerConfig["group.protocol"] {
  const protocol = values["group.protocol"];
  const foreign =
    protocol === "classic"
      ? (["group.remote.assignor"] as const)
      : (["session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy"] as const);
  for (const key of foreign)
    if (written.has(key)) reporter.refuse(key, `cannot be set with group.protocol=${protocol}`);
  if (protocol === "classic" || switches.consumerGroupProtocol) return protocol;
  reporter.replaced("group.protocol", "these brokers do not offer that protocol, so use classic or a later release");
  return "classic";
}

/** Setting `reconnect.backoff.ms` alone turns the exponential growth off. A switch decides the recovery strategy, unless it is written. */
function connectionSettings(
  { written }: { written: ReadonlyMap<string, string> },
  switches: Switches,
): Partial<Pick<ClientConfig, "reconnect.backoff.max.ms" | "metadata.recovery.strategy">> {
  const isFixed = written.has("reconnect.backoff.ms") && !written.has("reconnect.backoff.max.ms");
  return {
    ...(isFixed && { "reconnect.backoff.max.ms": null }),
    ...(!written.has("metadata.recovery.strategy") && {
      "metadata.recovery.strategy": switches.rebootstrap ? "rebootstrap" : "none",
    }),
  };
}
