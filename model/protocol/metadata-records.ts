// The records of the metadata log. Where Kafka writes only what has changed, each of these holds the whole new state.

import type { TopicOverrides } from "../config/log-config.ts";
import type { PartitionState } from "./control-messages.ts";

export interface BrokerRecord extends Registration {
  readonly type: "Broker";
  readonly brokerId: number;
  readonly incarnationId: number;
  readonly rack: string | null;
  /** The offset of its registration. It must have read that far to be unfenced. */
  readonly registeredAtOffset: number;
  readonly fenced: boolean;
}

export interface TopicRecord {
  readonly type: "Topic";
  readonly name: string;
  readonly topicId: number;
  readonly config: TopicOverrides;
}

export interface RemoveTopicRecord {
  readonly type: "RemoveTopic";
  readonly name: string;
  readonly topicId: number;
}

export interface PartitionRecord extends PartitionState {
  readonly type: "Partition";
  /** Those that a reassignment under way is to take away, and to add. */
  readonly removingReplicas: readonly number[];
  readonly addingReplicas: readonly number[];
  /** Who led before the partition lost its leader. It is kept only with KIP-966. */
  readonly lastKnownLeader: number;
}

export type MetadataRecord =
  BrokerRecord | TopicRecord | RemoveTopicRecord | PartitionRecord | { readonly type: "LeaderChange" | "NoOp" };

export interface MetadataBatch {
  readonly baseOffset: number;
  readonly epoch: number;
  readonly records: readonly MetadataRecord[];
}

export function endOffsetOf({ baseOffset, records }: MetadataBatch): number {
  return baseOffset + records.length;
}

/** What KRaft tells a broker of another that is not fenced. */
export interface Registration {
  readonly brokerEpoch: number;
  readonly inControlledShutdown: boolean;
}
