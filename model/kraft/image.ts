// The cluster as the metadata log has it, up to some offset. Follows MetadataImage.

import { assert, present } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { StoredConfig } from "../config/dynamic-config.ts";
import type { TopicOverrides } from "../config/log-config.ts";
import type { BrokerRecord, ControllerRecord, MetadataRecord, PartitionRecord } from "../protocol/metadata-records.ts";
import { indexOf, NO_BROKER, type TopicPartition, topicOf } from "../protocol/names.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";

export interface TopicImage {
  readonly topicId: number;
  config: TopicOverrides;
  readonly partitions: PartitionRecord[];
}

/** Puts into force what a record says of config or of feature levels. */
export function applySettings(record: MetadataRecord, { dynamicConfig, features }: BrokerEnvironment): void {
  if (record.type === "Topic") dynamicConfig.store({ type: "topic", name: record.name }, record.config as StoredConfig);
  if (record.type === "Config") dynamicConfig.store(record.resource, record.config);
  if (record.type === "FeatureLevel") features.adopt(record.levels);
}

export class MetadataImage {
  readonly brokers = new Map<number, BrokerRecord>();
  readonly controllers = new Map<number, ControllerRecord>();
  readonly topics = new Map<string, TopicImage>();
  readonly partitions = new Map<TopicPartition, PartitionRecord>();
  /** The partitions that their first replica does not lead. */
  readonly imbalanced = new Set<TopicPartition>();
  lastTopicId = 0;
  /** Each partition's place in the order in which they were made. */
  private readonly ranks = new Map<TopicPartition, number>();
  private nextRank = 0;
  /** For each broker, and for NO_BROKER, the partitions that may name it. A search drops those that no longer do. */
  private readonly mentions = new Map<number, Set<TopicPartition>>();

  replay(record: MetadataRecord): void {
    if (record.type === "Broker") this.brokers.set(record.brokerId, record);
    if (record.type === "UnregisterBroker")
      assert(this.brokers.delete(record.brokerId), "an unknown broker was unregistered");
    if (record.type === "Controller") this.controllers.set(record.controllerId, record);
    if (record.type === "Config" && record.resource.type === "topic")
      present(this.topics.get(record.resource.name), "a config's topic").config = record.config;
    if (record.type === "Topic") {
      assert(!this.topics.has(record.name), "a topic was created twice");
      assert(record.topicId > this.lastTopicId, "a topic id was used again");
      this.topics.set(record.name, { topicId: record.topicId, config: record.config, partitions: [] });
      this.lastTopicId = record.topicId;
    }
    if (record.type === "RemoveTopic") {
      assert(this.topics.get(record.name)?.topicId === record.topicId, "an unknown topic was removed");
      for (const { partition } of this.topics.get(record.name)?.partitions ?? []) {
        this.partitions.delete(partition);
        this.imbalanced.delete(partition);
        this.ranks.delete(partition);
      }
      this.topics.delete(record.name);
    }
    if (record.type !== "Partition") return;
    const { partitions } = this.topicOf(record.partition);
    const index = indexOf(record.partition);
    assert(index <= partitions.length, "a topic's partition numbers have a gap");
    assert(
      record.partitionEpoch === (partitions[index]?.partitionEpoch ?? -1) + 1,
      "a partition's record was skipped or replayed twice",
    );
    if (record.partitionEpoch === 0) this.ranks.set(record.partition, this.nextRank++);
    for (const brokerId of record.replicas)
      if (!partitions[index]?.replicas.includes(brokerId)) this.mention(brokerId, record);
    if (record.leader === NO_BROKER) this.mention(NO_BROKER, record);
    this.partitions.set(record.partition, record);
    partitions[index] = record;
    if (record.leader === record.replicas[0]) this.imbalanced.delete(record.partition);
    else this.imbalanced.add(record.partition);
  }

  topicOf(partition: TopicPartition): TopicImage {
    return present(this.topics.get(topicOf(partition)), "a partition's topic");
  }

  /** Whether the broker may lead, or be in an ISR. */
  isActive(brokerId: number): boolean {
    const broker = this.brokers.get(brokerId);
    return broker !== undefined && !broker.fenced && !broker.inControlledShutdown;
  }

  /** Those that have the broker as a replica or as an eligible leader, oldest first. */
  naming(brokerId: number): PartitionRecord[] {
    return this.mentioning(
      brokerId,
      ({ replicas, elr }) => replicas.includes(brokerId) || elr?.includes(brokerId) === true,
    );
  }

  /** Oldest first. */
  leaderless(): PartitionRecord[] {
    return this.mentioning(NO_BROKER, ({ leader }) => leader === NO_BROKER);
  }

  where(predicate: (partition: PartitionRecord) => boolean): PartitionRecord[] {
    return [...this.partitions.values()].filter(predicate);
  }

  private mention(brokerId: number, { partition }: PartitionRecord): void {
    getOrCreate(this.mentions, brokerId, () => new Set<TopicPartition>()).add(partition);
  }

  private mentioning(brokerId: number, isNamed: (partition: PartitionRecord) => boolean): PartitionRecord[] {
    const names = this.mentions.get(brokerId) ?? new Set();
    const found: PartitionRecord[] = [];
    for (const name of names) {
      const record = this.partitions.get(name);
      if (record !== undefined && isNamed(record)) found.push(record);
      else names.delete(name);
    }
    const rankOf = ({ partition }: PartitionRecord): number => this.ranks.get(partition) ?? 0;
    return found.sort((left, right) => rankOf(left) - rankOf(right));
  }
}
