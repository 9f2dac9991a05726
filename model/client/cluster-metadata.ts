// What a client believes about its topics. It comes from whichever broker was asked, however stale.

import { assert } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { LeaderAndEpoch, MetadataResponse } from "../protocol/messages.ts";
import { indexOf, NO_BROKER, NO_EPOCH, type TopicPartition } from "../protocol/names.ts";
import { carries, type Versioned } from "../protocol/versions.ts";
import type { ClientEnvironment } from "./environment.ts";

/** One object for each partition, kept up to date in place. */
export interface PartitionInfo {
  readonly name: TopicPartition;
  leaderId: number;
  /** NO_EPOCH for a client that does not track epochs. */
  leaderEpoch: number;
  topicId: number;
}

export interface TopicInfo {
  /** Empty while the topic is unknown. */
  readonly partitions: readonly PartitionInfo[];
  /** The numbers of the partitions that have a leader. */
  readonly available: readonly number[];
}

const NO_TOPIC_ID = -1;
/** Before this version of Metadata, a broker could give stale epochs during a reassignment (KAFKA-9212). */
const RELIABLE_EPOCHS_VERSION = 9;
const UNKNOWN_TOPIC: TopicInfo = { partitions: [], available: [] };

export class ClusterMetadata {
  /** The topics that the client has asked about. */
  readonly topics = new Map<string, TopicInfo>();
  private readonly partitions = new Map<TopicPartition, PartitionInfo>();

  constructor(
    public brokerIds: readonly number[],
    private readonly environment: Pick<ClientEnvironment<unknown>, "context" | "switches" | "apiRanges">,
  ) {}

  /** Asking about a topic adds it to later requests. */
  topic(name: string): TopicInfo {
    return getOrCreate(this.topics, name, () => UNKNOWN_TOPIC);
  }

  partition(name: TopicPartition): PartitionInfo {
    return getOrCreate(this.partitions, name, () => ({
      name,
      leaderId: NO_BROKER,
      leaderEpoch: NO_EPOCH,
      topicId: NO_TOPIC_ID,
    }));
  }

  /** KIP-951. Returns whether it was news. */
  learnLeader(name: TopicPartition, { leaderId, leaderEpoch }: LeaderAndEpoch): boolean {
    const info = this.partition(name);
    if (leaderEpoch <= info.leaderEpoch) return false;
    this.environment.context.probe("leader-learned-from-refusal", name);
    info.leaderId = leaderId;
    info.leaderEpoch = leaderEpoch;
    if (!this.brokerIds.includes(leaderId)) this.brokerIds = [...this.brokerIds, leaderId];
    return true;
  }

  /** A partition known to have reached a later epoch has no leader until the metadata catches up. Returns whether it was news. */
  learnEpoch(name: TopicPartition, leaderEpoch: number): boolean {
    const info = this.partition(name);
    if (info.leaderEpoch === NO_EPOCH || leaderEpoch <= info.leaderEpoch) return false;
    info.leaderId = NO_BROKER;
    info.leaderEpoch = leaderEpoch;
    return true;
  }

  /** Returns whether any partition has a later leader epoch than before. */
  update({ brokers, topics }: MetadataResponse, request: Versioned): boolean {
    const hasEpochs = this.trustsEpochs(request);
    const hasTopicIds = this.environment.switches.clientsKnowTopicIds && carries(request, "clientsKnowTopicIds");
    let isNews = false;
    this.brokerIds = brokers.map(({ nodeId }) => nodeId);
    for (const topic of topics) {
      const known = this.topic(topic.name).partitions;
      for (const info of topic.error === "NONE" ? [] : known) {
        info.leaderId = NO_BROKER;
        info.topicId = NO_TOPIC_ID;
      }
      let isAllStale = true;
      const partitions = topic.partitions.map(({ partition, topicId, leaderId, leaderEpoch }) => {
        const info = this.partition(partition);
        const knownEpoch = hasEpochs && topicId === info.topicId ? info.leaderEpoch : NO_EPOCH;
        if (!hasEpochs || (hasTopicIds && topicId !== info.topicId)) info.leaderEpoch = NO_EPOCH;
        info.topicId = topicId;
        isNews ||= leaderEpoch > info.leaderEpoch;
        if (leaderEpoch >= info.leaderEpoch) {
          isAllStale = false;
          info.leaderId = leaderId;
          info.leaderEpoch = hasEpochs ? leaderEpoch : NO_EPOCH;
        } else {
          this.environment.context.probe("stale-metadata-ignored", partition);
          if (!this.brokerIds.includes(info.leaderId)) info.leaderId = NO_BROKER;
        }
        assert(info.leaderEpoch >= knownEpoch, "a client went back to an earlier leader epoch");
        return info;
      });
      // With no earlier entry to keep in their place, stale partitions leave the topic unknown.
      if (isAllStale && known.length === 0) continue;
      const available = partitions.filter(({ leaderId }) => leaderId !== NO_BROKER).map(({ name }) => indexOf(name));
      this.topics.set(topic.name, { partitions, available });
    }
    return isNews;
  }

  /** A client that has the version with reliable epochs takes them from no older one. */
  private trustsEpochs(request: Versioned): boolean {
    const { switches, apiRanges } = this.environment;
    const isReliable = (version = RELIABLE_EPOCHS_VERSION): boolean => version >= RELIABLE_EPOCHS_VERSION;
    return (
      switches.clientsIgnoreStaleEpochs &&
      carries(request, "clientsIgnoreStaleEpochs") &&
      (isReliable(request.version) || !isReliable(apiRanges.Metadata?.[1]))
    );
  }
}
