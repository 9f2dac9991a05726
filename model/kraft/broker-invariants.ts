// Watches one broker process apply metadata. It reads the committed log for itself, and the broker learns nothing from it.

import { assert } from "../../sim/assert.ts";
import type { Broker } from "../broker/broker.ts";
import type { TopicOverrides } from "../config/log-config.ts";
import type { BrokerRecord, MetadataRecord, PartitionRecord } from "../protocol/metadata-records.ts";
import { indexOf, type TopicPartition, topicOf, topicPartition } from "../protocol/names.ts";
import type { NodeEnvironment } from "./environment.ts";
import type { MetadataLog } from "./metadata-log.ts";

export class BrokerInvariants {
  private readonly brokers = new Map<number, BrokerRecord>();
  /** By topic. Every broker has these invariants, so they keep nothing for each partition. */
  private readonly partitionCounts = new Map<string, number>();
  private nextOffset = 0;

  constructor(
    private readonly environment: NodeEnvironment,
    private readonly log: MetadataLog,
  ) {}

  /** The broker has acted on all that its node knows to be committed. Only what the new records name is looked at. */
  applied(broker: Broker): void {
    const { brokers, partitionCounts, log } = this;
    const records: MetadataRecord[] = [];
    for (const batch of log.read(this.nextOffset, log.highWatermark))
      for (const record of batch.records) records.push(record);
    this.nextOffset = log.highWatermark;
    if (records.every(({ type }) => type === "NoOp")) return;
    const brokerIds = new Set<number>();
    const configs = new Map<string, TopicOverrides>();
    const partitions = new Map<TopicPartition, PartitionRecord | undefined>();
    for (const record of records) {
      if (record.type === "Broker") brokers.set(record.brokerId, record);
      if (record.type === "UnregisterBroker") brokers.delete(record.brokerId);
      if (record.type === "Broker" || record.type === "UnregisterBroker") brokerIds.add(record.brokerId);
      if (record.type === "Topic") configs.set(record.name, record.config);
      if (record.type === "Config" && record.resource.type === "topic")
        configs.set(record.resource.name, record.config);
      if (record.type === "Partition") partitions.set(record.partition, record);
      if (record.type === "Partition" && record.partitionEpoch === 0)
        partitionCounts.set(topicOf(record.partition), indexOf(record.partition) + 1);
      if (record.type !== "RemoveTopic") continue;
      for (let index = 0; index < (partitionCounts.get(record.name) ?? 0); index++)
        partitions.set(topicPartition(record.name, index), undefined);
      partitionCounts.delete(record.name);
      configs.delete(record.name);
    }
    for (const id of brokerIds) this.checkBroker(broker, id);
    for (const [topic, config] of configs)
      assert(this.environment.dynamicConfig.topics.get(topic) === config, "a broker goes by a topic's old config");
    for (const [name, record] of partitions) this.checkPartition(broker, name, record);
  }

  /** The broker begins to serve in this epoch. */
  running(brokerEpoch: number): void {
    const { brokerId, context } = this.environment;
    const own = this.brokers.get(brokerId);
    assert(this.nextOffset > brokerEpoch, "a broker serves with roles from before its registration");
    assert(
      own?.brokerEpoch !== brokerEpoch || own.incarnationId === context.incarnation,
      "a broker serves in the epoch of another of its processes",
    );
  }

  private checkBroker({ hosted: { metadata } }: Broker, id: number): void {
    const record = this.brokers.get(id);
    const isLive = metadata.broker(id) !== undefined;
    assert(isLive === (record?.fenced === false), "a broker is wrong about whether another is live");
    assert(!isLive || metadata.unfenced.get(id) === record, "a broker goes by another's old registration");
  }

  /** There is no record if the partition's topic has been deleted. */
  private checkPartition(broker: Broker, name: TopicPartition, record: PartitionRecord | undefined): void {
    const { metadata, byName, isShuttingDown } = broker.hosted;
    if (record === undefined) {
      assert(metadata.state(name) === undefined, "a broker tells clients of a deleted topic");
      assert(isShuttingDown || !byName.has(name), "a broker hosts a partition of a deleted topic");
      return;
    }
    assert(metadata.state(name) === record, "a broker tells clients a partition's superseded state");
    if (!isShuttingDown) this.checkRole(broker, record);
  }

  /** The answer to a leader's own change of the ISR can be ahead of the log. */
  private checkRole({ hosted }: Broker, record: PartitionRecord): void {
    const { brokerId } = this.environment;
    const replica = hosted.byName.get(record.partition);
    assert(
      (replica !== undefined) === record.replicas.includes(brokerId),
      "a broker's replicas are not those assigned to it",
    );
    if (replica === undefined || replica.partitionEpoch > record.partitionEpoch) return;
    assert(replica.leaderEpoch === record.leaderEpoch, "a replica is in another leader epoch than its broker has read");
    assert(replica.isLeader === (record.leader === brokerId), "a replica has another role than its broker has read");
    assert(
      !replica.isLeader || replica.partitionEpoch === record.partitionEpoch,
      "a leader missed a change within its epoch",
    );
  }
}
