// Compares in-sync replicas with their leader as the run goes, since a later truncation or retention can hide a difference.

import { isInternal } from "../../model/protocol/names.ts";
import { LazyMap } from "../../sim/lazy-collections.ts";
import type { Stamp } from "./events.ts";
import type { PartitionHistory } from "./partition-history.ts";
import { GAP, NO_RECORD, type ReplicaHistory } from "./replica-history.ts";

/** At the event that it is stamped with, two in-sync replicas differed below the high watermark. */
export interface Difference extends Stamp {
  readonly offset: number;
  readonly highWatermark: number;
  readonly leader: { readonly node: string; readonly sendId: number };
  readonly follower: { readonly node: string; readonly sendId: number };
}

function recordsDiffer(leader: ReplicaHistory, follower: ReplicaHistory, offset: number): boolean {
  return leader.at(offset) !== follower.at(offset);
}

/** A coordinator's record has no send, and is known by its timestamp. A gap is taken for the cleaner's work. */
function statesDiffer(leader: ReplicaHistory, follower: ReplicaHistory, offset: number): boolean {
  const [own, copied] = [leader.timestampAt(offset), follower.timestampAt(offset)];
  return own !== GAP && copied !== GAP && (own !== copied || recordsDiffer(leader, follower, offset));
}

export class ReplicaComparer {
  /** The first difference seen at each offset. */
  readonly found = new LazyMap<number, Difference>();
  private lastLeader: ReplicaHistory | undefined = undefined;
  private lastRemovalCount = 0;

  constructor(private readonly partition: PartitionHistory) {}

  /** Compares each ISR member with the leader, from where it was last compared up to the leader's high watermark. */
  compare(leader: ReplicaHistory, id: number, timeUs: number): void {
    const { partition } = this;
    if (leader !== this.lastLeader || partition.removals.length !== this.lastRemovalCount) {
      for (const replica of partition.replicas.values()) replica.comparedUpTo = 0;
      this.lastLeader = leader;
      this.lastRemovalCount = partition.removals.length;
    }
    const differ = isInternal(partition.name) ? statesDiffer : recordsDiffer;
    for (const follower of partition.inSync) {
      if (follower === leader) continue;
      const end = Math.min(leader.highWatermark, follower.sendIds.length);
      let offset = Math.max(follower.comparedUpTo, follower.logStartOffset, leader.logStartOffset);
      for (; offset < end; offset++) {
        if (differ(leader, follower, offset)) this.report(leader, follower, offset, { id, timeUs });
      }
      follower.comparedUpTo = offset;
    }
  }

  private report(leader: ReplicaHistory, follower: ReplicaHistory, offset: number, stamp: Stamp): void {
    const held = [leader.at(offset), follower.at(offset)];
    // Each replica is compacted by itself, and one that catches up copies the gaps.
    const isGap = held.includes(NO_RECORD) && held.some((sendId) => this.partition.wasCompacted(sendId, offset));
    if (isGap || this.found.has(offset)) return;
    this.found.set(offset, {
      ...stamp,
      offset,
      highWatermark: leader.highWatermark,
      leader: { node: leader.node, sendId: leader.at(offset) },
      follower: { node: follower.node, sendId: follower.at(offset) },
    });
  }
}
