// Kafka's defaults for the internal topics need three brokers, so a smaller cluster has to say what it can give them.

import { defaultOf } from "../model/config/resolve.ts";
import { BROKER_SETTINGS } from "../model/config/settings.ts";
import type { Config, Configured, Scenario } from "../scenarios/schema/scenario.ts";

/** The counts that each client key brings into use. Each is bounded by the one before it. */
const COUNTS = {
  "group.id": ["offsets.topic.replication.factor"],
  "transactional.id": ["transaction.state.log.replication.factor", "transaction.state.log.min.isr"],
} as const;

/** The broker settings that the scenario would have to state for its groups and transactions to work. Often none. */
export function internalTopicSettings(scenario: Scenario): Config {
  const { release, brokers = 3, producers = {}, consumers = {} } = scenario;
  const readers = Object.values(consumers);
  const clients = [...Object.values(producers), ...readers, ...readers.flatMap(({ output }) => output ?? [])];
  const specs: readonly Configured[] = typeof brokers === "number" ? Array(brokers).fill({}) : brokers;
  const settings: Record<string, number> = {};
  for (const [clientKey, keys] of Object.entries(COUNTS)) {
    if (clients.every((client) => written(client, clientKey) === undefined)) continue;
    let room = specs.length;
    for (const key of keys) {
      const common = written(scenario, key) ?? defaultOf(BROKER_SETTINGS[key], release);
      const most = Math.max(...specs.map((spec) => Number(written(spec, key) ?? common)));
      if (most > room) settings[key] = room;
      room = Math.min(room, most);
    }
  }
  return settings;
}

export function withInternalTopicSettings(scenario: Scenario): Scenario {
  const settings = internalTopicSettings(scenario);
  return Object.keys(settings).length === 0 ? scenario : { ...scenario, config: { ...scenario.config, ...settings } };
}

function written({ config, uncheckedConfig }: Configured, key: string): Config[string] | undefined {
  return uncheckedConfig?.[key] ?? config?.[key];
}
