// Kafka's rules that tie one key to another, applied on top of each key's own bounds.

import type { Release } from "./releases.ts";
import { type ConfigReporter, type RawConfig, type Resolved, resolveSettings } from "./resolve.ts";
import {
  BROKER_SETTINGS,
  type BrokerConfig,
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
): void {
  if (values[smaller] <= values[larger]) return;
  const key = written.get(larger) ?? written.get(smaller) ?? larger;
  reporter.refuse(key, `is impossible: ${smaller} (${values[smaller]}) may not exceed ${larger} (${values[larger]})`);
}

export function brokerConfig({ release, switches, raw, reporter }: ConfigSource): BrokerConfig {
  const config = resolveSettings(BROKER_SETTINGS, "broker", release, raw, reporter);
  requireAtMost(config, reporter, "replica.fetch.wait.max.ms", "replica.socket.timeout.ms");
  requireAtMost(config, reporter, "replica.fetch.wait.max.ms", "replica.lag.time.max.ms");
  if (!switches.fetchAtLeastOneBatch) requireAtMost(config, reporter, "message.max.bytes", "replica.fetch.max.bytes");
  return config.values;
}

export function topicConfig({ release, raw, reporter }: ConfigSource): TopicConfig {
  return resolveSettings(TOPIC_SETTINGS, "topic", release, raw, reporter).values;
}

export function producerConfig({ release, switches, raw, reporter }: ConfigSource): ProducerConfig {
  const config = resolveSettings(PRODUCER_SETTINGS, "producer", release, raw, reporter);
  const { values, written } = config;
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
    ...reconnectBackoff(config),
    "delivery.timeout.ms": Math.max(values["delivery.timeout.ms"], leastDeliveryMs),
  };
}

export function consumerConfig({ release, raw, reporter }: ConfigSource): ConsumerConfig {
  const config = resolveSettings(CONSUMER_SETTINGS, "consumer", release, raw, reporter);
  requireAtMost(config, reporter, "fetch.max.wait.ms", "request.timeout.ms");
  return { ...config.values, ...reconnectBackoff(config) };
}

/** Setting `reconnect.backoff.ms` alone turns the exponential growth off. */
function reconnectBackoff({ written }: { written: ReadonlyMap<string, string> }): {
  "reconnect.backoff.max.ms"?: null;
} {
  const fixed = written.has("reconnect.backoff.ms") && !written.has("reconnect.backoff.max.ms");
  return fixed ? { "reconnect.backoff.max.ms": null } : {};
}
