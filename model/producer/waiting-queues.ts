// The partitions that have a batch to send, in the order in which the sender comes to them.
// Those that stand behind another, for a leader that cannot be sent to, are set aside, so that the sender's rounds stay short.

import { getOrCreate } from "../../sim/collections.ts";
import type { PartitionInfo } from "../client/cluster-metadata.ts";

interface Queue {
  readonly partition: PartitionInfo;
  /** Its place in the order. */
  turn: number;
}

/** With fewer than this in sight, none is set aside. */
const SHORT_ROUND = 16;

export class WaitingQueues<Q extends Queue> {
  /** All but those set aside. */
  inSight = new Set<Q>();
  /** By leader. Whatever the sender would do for one of `rest`, it does for `first`. */
  private readonly lines = new Map<number, { readonly first: Q; readonly rest: Q[] }>();
  private nextTurn = 0;

  get isEmpty(): boolean {
    return this.inSight.size === 0;
  }

  /** It goes to the back. */
  add(queue: Q): void {
    queue.turn = this.nextTurn++;
    this.inSight.delete(queue);
    this.inSight.add(queue);
  }

  /** Its leader's queues must have been recalled. */
  delete(queue: Q): void {
    this.inSight.delete(queue);
  }

  /** For a queue that only its leader holds up. */
  setAside(queue: Q): void {
    if (this.inSight.size < SHORT_ROUND) return;
    const { first, rest } = getOrCreate(this.lines, queue.partition.leaderId, () => ({ first: queue, rest: [] }));
    if (queue.turn <= first.turn) return;
    this.inSight.delete(queue);
    rest.push(queue);
  }

  /** Whether others may have been set aside behind this one. */
  isFirstInLine(queue: Q): boolean {
    return this.lines.size > 0 && this.lines.get(queue.partition.leaderId)?.first === queue;
  }

  /** Brings one leader's queues back in sight, or every leader's. */
  recall(leaderId?: number): void {
    if (this.lines.size === 0) return;
    const leaderIds = leaderId === undefined ? [...this.lines.keys()] : [leaderId];
    const recalled = leaderIds.flatMap((id) => this.lines.get(id)?.rest ?? []);
    for (const id of leaderIds) this.lines.delete(id);
    if (recalled.length > 0)
      this.inSight = new Set([...this.inSight, ...recalled].sort((left, right) => left.turn - right.turn));
  }
}
