// What one controller believes about the cluster. It is a cache: ZooKeeper may have moved on.

import { young } from "../../sim/young.ts";
import type { LogConfig } from "../config/log-config.ts";
import type { VersionedLeaderAndIsr } from "../protocol/control-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { RegisteredBroker } from "../zookeeper/cluster-state.ts";

export interface PartitionView {
  readonly name: TopicPartition;
  readonly topic: string;
  readonly topicId: number;
  config: LogConfig;
  replicas: readonly number[];
  /** Those of them that a reassignment under way has added. */
  addingReplicas: readonly number[];
  /** A new partition has never had a leader; an offline one is waiting for an election. */
  status: "new" | "online" | "offline";
  leadership: VersionedLeaderAndIsr | undefined;
}

export class ClusterView {
  /** Registered brokers, including those that are shutting down. */
  readonly brokers = new Map<number, RegisteredBroker>();
  readonly shuttingDown = new Set<number>();
  readonly topics = new Map<string, PartitionView[]>();
  /** A topic that is marked for deletion stays among the topics. Its partitions go when the deletion starts. */
  readonly deleting = new Set<string>();
  readonly partitions = new Map<TopicPartition, PartitionView>();
  private fresh: PartitionView[] = [];

  readonly isLive = young(
    (brokerId: number): boolean => this.brokers.has(brokerId) && !this.shuttingDown.has(brokerId),
  );

  add(partition: PartitionView): void {
    this.partitions.set(partition.name, partition);
    this.fresh.push(partition);
  }

  /** Those whose status is still "new", to which none returns. */
  uninitialized(): readonly PartitionView[] {
    this.fresh = this.fresh.filter((each) => each.status === "new" && this.partitions.get(each.name) === each);
    return this.fresh;
  }

  where(predicate: (partition: PartitionView) => boolean): PartitionView[] {
    return [...this.partitions.values()].filter(predicate);
  }

  hostedBy(brokerId: number): PartitionView[] {
    return this.where(({ replicas }) => replicas.includes(brokerId));
  }

  named(names: readonly TopicPartition[]): PartitionView[] {
    return [...new Set(names)].flatMap((name) => this.partitions.get(name) ?? []);
  }
}
