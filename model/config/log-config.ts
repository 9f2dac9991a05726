import type { BrokerConfig, StoredCodec, TopicConfig } from "./settings.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** What one broker applies to one topic. A negative retention means no limit. */
export interface LogConfig {
  readonly minInsyncReplicas: number;
  readonly uncleanLeaderElectionEnable: boolean;
  readonly maxMessageBytes: number;
  readonly compressionType: StoredCodec;
  readonly segmentBytes: number;
  readonly segmentMs: number;
  readonly segmentJitterMs: number;
  readonly segmentIndexBytes: number;
  readonly indexIntervalBytes: number;
  readonly retentionMs: number;
  readonly retentionBytes: number;
  readonly flushMessages: number;
  readonly flushMs: number;
  readonly deletes: boolean;
  readonly compacts: boolean;
  readonly minCleanableRatio: number;
  readonly deleteRetentionMs: number;
  readonly minCompactionLagMs: number;
  readonly maxCompactionLagMs: number;
}

/** A topic's overrides, as ZooKeeper stores them. */
export type TopicOverrides = Partial<TopicConfig>;

export function logConfig(broker: BrokerConfig, topic: TopicOverrides): LogConfig {
  const retentionMinutes = broker["log.retention.minutes"] ?? broker["log.retention.hours"] * 60;
  const policy = topic["cleanup.policy"] ?? broker["log.cleanup.policy"];
  return {
    deletes: policy.includes("delete"),
    compacts: policy.includes("compact"),
    minCleanableRatio: topic["min.cleanable.dirty.ratio"] ?? broker["log.cleaner.min.cleanable.ratio"],
    deleteRetentionMs: topic["delete.retention.ms"] ?? broker["log.cleaner.delete.retention.ms"],
    minCompactionLagMs: topic["min.compaction.lag.ms"] ?? broker["log.cleaner.min.compaction.lag.ms"],
    maxCompactionLagMs: topic["max.compaction.lag.ms"] ?? broker["log.cleaner.max.compaction.lag.ms"],
    minInsyncReplicas: topic["min.insync.replicas"] ?? broker["min.insync.replicas"],
    uncleanLeaderElectionEnable: topic["unclean.leader.election.enable"] ?? broker["unclean.leader.election.enable"],
    maxMessageBytes: topic["max.message.bytes"] ?? broker["message.max.bytes"],
    compressionType: topic["compression.type"] ?? broker["compression.type"],
    segmentBytes: topic["segment.bytes"] ?? broker["log.segment.bytes"],
    segmentMs: topic["segment.ms"] ?? broker["log.roll.ms"] ?? broker["log.roll.hours"] * HOUR_MS,
    segmentJitterMs:
      topic["segment.jitter.ms"] ?? broker["log.roll.jitter.ms"] ?? broker["log.roll.jitter.hours"] * HOUR_MS,
    segmentIndexBytes: topic["segment.index.bytes"] ?? broker["log.index.size.max.bytes"],
    indexIntervalBytes: topic["index.interval.bytes"] ?? broker["log.index.interval.bytes"],
    retentionMs: topic["retention.ms"] ?? broker["log.retention.ms"] ?? retentionMinutes * MINUTE_MS,
    retentionBytes: topic["retention.bytes"] ?? broker["log.retention.bytes"],
    flushMessages: topic["flush.messages"] ?? broker["log.flush.interval.messages"],
    flushMs: topic["flush.ms"] ?? broker["log.flush.interval.ms"] ?? broker["log.flush.scheduler.interval.ms"],
  };
}
