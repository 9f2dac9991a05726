// The settings that can change under a running server. A topic's own come first, then those stored for this
// node, then those stored for the whole cluster, and last the node's file. Follows DynamicBrokerConfig.

import { getOrCreate, uniform } from "../../sim/collections.ts";
import { type LogConfig, logConfig, type TopicOverrides } from "./log-config.ts";
import type { BrokerConfig } from "./settings.ts";

/** A broker is named by its id. As in Kafka, the empty name stands for the default of all brokers. */
export interface ConfigResource {
  readonly type: "topic" | "broker" | "group";
  readonly name: string;
}

export const CLUSTER_DEFAULT: ConfigResource = { type: "broker", name: "" };

/** All that is stored for one resource. */
export type StoredConfig = TopicOverrides & Partial<BrokerConfig>;

/** New values by key. Null deletes what is stored for a key. */
export type ConfigChanges = Readonly<Record<string, unknown>>;

export function brokerResource(brokerId: number): ConfigResource {
  return { type: "broker", name: String(brokerId) };
}

export function withChanges(stored: StoredConfig, changes: ConfigChanges): StoredConfig {
  return Object.fromEntries(Object.entries({ ...stored, ...changes }).filter(([, value]) => value !== null));
}

export class DynamicConfig {
  /** The values in force. It is changed in place, so that every part of the server sees a change at once. */
  readonly config: BrokerConfig;
  readonly topics = new Map<string, TopicOverrides>();
  readonly brokers = new Map<string, StoredConfig>();
  /** By group id. A key here is that of a broker, less its leading `group.`. */
  readonly groups = new Map<string, StoredConfig>();
  /** The two entries of `brokers` that bear on this node. */
  clusterWide: StoredConfig = {};
  own: StoredConfig = {};
  /** By the text of a topic's overrides, so that the logs of all such topics share one. */
  private readonly logConfigs = new Map<string, LogConfig>();
  private readonly listeners: ((resource: ConfigResource) => void)[] = [];

  constructor(
    readonly file: BrokerConfig,
    private readonly nodeId: number,
  ) {
    this.config = uniform(file);
  }

  storedFor({ type, name }: ConfigResource): StoredConfig {
    return ({ topic: this.topics, broker: this.brokers, group: this.groups }[type].get(name) ?? {}) as StoredConfig;
  }

  store(resource: ConfigResource, stored: StoredConfig): void {
    if (resource.type === "topic") {
      this.topics.set(resource.name, stored);
    } else if (resource.type === "group") {
      this.groups.set(resource.name, stored);
    } else {
      // A key that is no longer stored goes back to the file's value.
      for (const key in this.brokers.get(resource.name))
        (this.config as Record<string, unknown>)[key] = this.file[key as keyof BrokerConfig];
      this.brokers.set(resource.name, stored);
      this.clusterWide = this.storedFor(CLUSTER_DEFAULT);
      this.own = this.storedFor(brokerResource(this.nodeId));
      Object.assign(this.config, this.clusterWide, this.own);
      this.logConfigs.clear();
    }
    for (const listener of this.listeners) listener(resource);
  }

  onChange(listener: (resource: ConfigResource) => void): void {
    this.listeners.push(listener);
  }

  /** The group's own value for one of the broker's keys, or else the broker's. */
  ofGroup<Key extends keyof BrokerConfig & `group.${string}`>(groupId: string, key: Key): BrokerConfig[Key] {
    const own: Readonly<Record<string, unknown>> | undefined = this.groups.get(groupId);
    return (own?.[key.slice("group.".length)] as BrokerConfig[Key] | undefined) ?? this.config[key];
  }

  logConfigOf(topic: string): LogConfig {
    const overrides = this.topics.get(topic) ?? {};
    return getOrCreate(this.logConfigs, JSON.stringify(overrides), () => logConfig(this.config, overrides));
  }
}
