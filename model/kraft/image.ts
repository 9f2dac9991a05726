// The cluster as the metadata log has it, up to some offset. Follows MetadataImage.

import { assert, present } from "../../sim/assert.ts";
import type { StoredConfig } from "../config/dynamic-config.ts";
import type { TopicOverrides } from "../config/log-config.ts";
import type { BrokerRecord, ControllerRecord, MetadataRecord, PartitionRecord } from "../protocol/metadata-records.ts";
import { indexOf, type TopicPartition, topicOf } from "../protocol/names.ts";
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

  where(predicate: (partition: PartitionRecord) => boolean): PartitionRecord[] {
    return [...this.partitions.values()].filter(predicate);
  }
}
