// What a broker tells clients about the cluster. It knows only what the controller has sent it.

import { getOrCreate } from "../../sim/collections.ts";
import type { PartitionState, UpdateMetadataRequest } from "../protocol/control-messages.ts";
import type { TopicIdList } from "../protocol/group-messages.ts";
import type { BrokerInfo, PartitionMetadata, RequestedPartition } from "../protocol/messages.ts";
import type { Registration } from "../protocol/metadata-records.ts";
import { indexOf, NO_BROKER, type TopicPartition, topicOf } from "../protocol/names.ts";

export class MetadataCache {
  unfenced: ReadonlyMap<number, Registration> = new Map();
  controllerId = NO_BROKER;
  /** Those that can be given replicas: the live ones and, on KRaft, the fenced ones too. */
  knownBrokerIds: readonly number[] = [];
  brokers: readonly BrokerInfo[] = [];
  private readonly topics = new Map<string, PartitionState[]>();
  private brokersById: ReadonlyMap<number, BrokerInfo> = new Map();

  get topicNames(): string[] {
    return [...this.topics.keys()];
  }

  update(
    {
      controllerId,
      liveBrokers,
      partitionStates,
    }: Pick<UpdateMetadataRequest, "controllerId" | "liveBrokers" | "partitionStates">,
    knownBrokerIds: readonly number[] = liveBrokers.map(({ nodeId }) => nodeId),
  ): void {
    this.knownBrokerIds = knownBrokerIds;
    this.controllerId = controllerId;
    if (liveBrokers !== this.brokers) this.brokersById = new Map(liveBrokers.map((each) => [each.nodeId, each]));
    this.brokers = liveBrokers;
    const added: string[] = [];
    const add = (topic: string): PartitionState[] => {
      added.push(topic);
      return [];
    };
    for (const state of partitionStates)
      getOrCreate(this.topics, topicOf(state.partition), add)[indexOf(state.partition)] = state;
    // Every broker has these lists, and a copy has no room to spare.
    for (const topic of added) this.topics.set(topic, this.topics.get(topic)?.slice() ?? []);
  }

  remove(topic: string): void {
    this.topics.delete(topic);
  }

  broker(brokerId: number): BrokerInfo | undefined {
    return this.brokersById.get(brokerId);
  }

  state(partition: TopicPartition): PartitionState | undefined {
    return this.topics.get(topicOf(partition))?.[indexOf(partition)];
  }

  /** Undefined for a topic that this broker does not know. */
  topicIdOf(topic: string): number | undefined {
    return this.topics.get(topic)?.find(Boolean)?.topicId;
  }

  /** As many as `describe` gives. Only ZooKeeper's controller leaves holes, so this is for KRaft. */
  partitionCountOf(topic: string): number {
    return this.topics.get(topic)?.length ?? 0;
  }

  topicIdsOf(partitions: readonly TopicPartition[]): TopicIdList {
    return [...new Set(partitions.map(topicOf))].flatMap((topic) => {
      const topicId = this.topicIdOf(topic);
      return topicId === undefined ? [] : [[topic, topicId] as const];
    });
  }

  hasUnknownId({ partition, topicId }: RequestedPartition): boolean {
    return topicId !== undefined && topicId !== this.topicIdOf(topicOf(partition));
  }

  describe(topic: string): readonly PartitionMetadata[] | undefined {
    // A partition that has never had a leader leaves a hole, which `filter` passes over.
    return this.topics
      .get(topic)
      ?.filter(Boolean)
      .map(({ partition, topicId, leader, leaderEpoch, replicas, isr, elr, lastKnownLeader }): PartitionMetadata => {
        const leaderId = this.broker(leader)?.nodeId ?? NO_BROKER;
        const error = leaderId === NO_BROKER ? "LEADER_NOT_AVAILABLE" : "NONE";
        return {
          partition,
          topicId,
          error,
          leaderId,
          leaderEpoch,
          replicaNodes: replicas,
          isrNodes: isr,
          elr,
          lastKnownLeader,
        };
      });
  }
}
