// The two compacted topics in which coordinators keep their state.

import type { BrokerConfig } from "../config/settings.ts";
import type { NewTopic } from "../protocol/admin-messages.ts";
import type { CoordinatorType } from "../protocol/group-messages.ts";
import { absInt32, javaHashCode } from "../protocol/hashes.ts";
import { OFFSETS_TOPIC, type TopicPartition, TRANSACTION_TOPIC, topicPartition } from "../protocol/names.ts";

export interface InternalTopic extends NewTopic {
  readonly replicas: number;
}

export function internalTopic(type: CoordinatorType, config: BrokerConfig): InternalTopic {
  if (type === "group") {
    return {
      name: OFFSETS_TOPIC,
      partitions: config["offsets.topic.num.partitions"],
      replicas: config["offsets.topic.replication.factor"],
      config: { "cleanup.policy": "compact", "segment.bytes": config["offsets.topic.segment.bytes"] },
    };
  }
  return {
    name: TRANSACTION_TOPIC,
    partitions: config["transaction.state.log.num.partitions"],
    replicas: config["transaction.state.log.replication.factor"],
    config: {
      "cleanup.policy": "compact",
      "segment.bytes": config["transaction.state.log.segment.bytes"],
      "min.insync.replicas": config["transaction.state.log.min.isr"],
      "unclean.leader.election.enable": false,
    },
  };
}

/** The partition that holds a group or a transactional id. */
export function coordinatorPartition({ name, partitions }: InternalTopic, key: string): TopicPartition {
  return topicPartition(name, absInt32(javaHashCode(key)) % partitions);
}
