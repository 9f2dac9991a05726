// The partitions that a consumer reads, and every change to their positions other than by reading.

import type { PartitionInfo } from "../client/cluster-metadata.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import type { ConsumerConfig } from "../config/settings.ts";
import type { PositionEvent } from "../events.ts";
import { NO_BROKER, NO_EPOCH, type TopicPartition } from "../protocol/names.ts";
import { AssignedPartition, type ResetTarget } from "./assigned-partition.ts";

/** An exception that `poll` throws at the application. */
export interface ConsumerError {
  readonly exception: "NoOffsetForPartitionException" | "OffsetOutOfRangeException" | "LogTruncationException";
  readonly partition: TopicPartition;
}

export class Subscription {
  readonly partitions = new Map<TopicPartition, AssignedPartition>();
  /** Those that cannot be fetched until something is found out or a backoff ends. */
  readonly unsettled = new Set<AssignedPartition>();
  error: ConsumerError | undefined = undefined;

  constructor(
    private readonly environment: ClientEnvironment<ConsumerConfig>,
    /** Called when a partition must stop being fetched. */
    private readonly onUnsettled: (partition: AssignedPartition) => void,
  ) {}

  add(info: PartitionInfo): AssignedPartition {
    const partition = new AssignedPartition(info);
    this.partitions.set(info.name, partition);
    this.unsettle(partition);
    return partition;
  }

  unsettle(partition: AssignedPartition): void {
    this.unsettled.add(partition);
    this.onUnsettled(partition);
  }

  requestReset(partition: AssignedPartition, target: ResetTarget): void {
    partition.status = "resetting";
    partition.resetTo = target;
    partition.discardBuffered();
    this.unsettle(partition);
  }

  /** Applies `auto.offset.reset`, which may be to throw. */
  resetByPolicy(partition: AssignedPartition, exception: ConsumerError["exception"]): void {
    const policy = this.environment.config["auto.offset.reset"];
    if (policy === "none") this.error ??= { exception, partition: partition.name };
    else this.requestReset(partition, policy);
  }

  moveTo(partition: AssignedPartition, offset: number, epoch: number, reason: PositionEvent["reason"]): void {
    this.environment.context.emit({
      kind: "position",
      partition: partition.name,
      reason,
      offset,
      previousOffset: partition.position,
    });
    partition.position = offset;
    partition.positionEpoch = epoch;
    partition.status = "fetching";
    partition.discardBuffered();
    this.unsettle(partition);
  }

  /** After a change of leader, a position that came with an epoch must be checked before it is used. */
  followLeader(partition: AssignedPartition): void {
    const { leaderId, leaderEpoch } = partition.info;
    if (leaderId === partition.leaderId && leaderEpoch === partition.leaderEpoch) return;
    partition.leaderId = leaderId;
    partition.leaderEpoch = leaderEpoch;
    partition.preferredReplica = NO_BROKER;
    const isCheckable = this.environment.switches.consumerDetectsTruncation && partition.positionEpoch !== NO_EPOCH;
    if (partition.status === "fetching" && isCheckable) {
      partition.status = "validating";
      partition.discardBuffered();
    }
    if (partition.status === "validating") {
      partition.isAsking = false;
      partition.retryAtUs = 0;
    }
    this.unsettle(partition);
  }

  /** The leader epoch that requests about the partition name. */
  requestEpoch(partition: AssignedPartition): number {
    return this.environment.switches.consumerDetectsTruncation ? partition.leaderEpoch : NO_EPOCH;
  }
}
