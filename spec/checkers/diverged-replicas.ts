// diverged-replicas: in-sync replicas hold different records at an offset below the high watermark.
//
// This is checked as the run goes, since a later truncation or retention can hide it. Kafka allows
// it under no config: even after an unclean election, followers are to match the new leader.

import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { NO_RECORD, type ReplicaHistory } from "../history/replica-history.ts";
import type { Divergence } from "./violation.ts";

export class ReplicaComparer {
  /** The first divergence seen at each offset. */
  readonly found = new Map<number, Divergence>();
  private lastLeader: ReplicaHistory | undefined = undefined;
  private lastRemovalCount = 0;

  constructor(private readonly partition: PartitionHistory) {}

  /** Compares each ISR member with the leader, from where it was last compared up to the leader's high watermark. */
  compare(leader: ReplicaHistory, timeUs: number): void {
    const { partition } = this;
    if (leader !== this.lastLeader || partition.removals.length !== this.lastRemovalCount) {
      for (const replica of partition.replicas.values()) replica.comparedUpTo = 0;
      this.lastLeader = leader;
      this.lastRemovalCount = partition.removals.length;
    }
    for (const follower of partition.inSync) {
      if (follower === leader) continue;
      const end = Math.min(leader.highWatermark, follower.sendIds.length);
      let offset = Math.max(follower.comparedUpTo, follower.logStartOffset, leader.logStartOffset);
      for (; offset < end; offset++) {
        if (leader.at(offset) !== follower.at(offset)) this.report(leader, follower, offset, timeUs);
      }
      follower.comparedUpTo = offset;
    }
  }

  private report(leader: ReplicaHistory, follower: ReplicaHistory, offset: number, timeUs: number): void {
    const held = [leader.at(offset), follower.at(offset)];
    // Each replica is compacted by itself, and one that catches up copies the gaps.
    const isGap = held.includes(NO_RECORD) && held.some((sendId) => this.partition.compacted.has(sendId));
    if (isGap || this.found.has(offset)) return;
    this.found.set(offset, {
      kind: "diverged-replicas",
      partition: this.partition.name,
      timeUs,
      excuse: undefined,
      offset,
      highWatermark: leader.highWatermark,
      leader: { node: leader.node, sendId: leader.at(offset) },
      follower: { node: follower.node, sendId: follower.at(offset) },
    });
  }
}

export function divergedReplicas(history: History): Divergence[] {
  return [...history.partitions.values()].flatMap(({ comparer, actingLeader }) => {
    if (actingLeader !== undefined) comparer.compare(actingLeader, history.endUs);
    return [...comparer.found.values()];
  });
}
