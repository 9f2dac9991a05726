// The sticky assignors' general method. Members keep what they have, free partitions go to their lightest readers,
// and then partitions move, one at a time, while that narrows a gap of two or more.

import { getOrCreate } from "../../sim/collections.ts";
import type { Switches } from "../config/switches.ts";
import type { JoinedMember } from "../protocol/group-messages.ts";
import { javaHashCode, javaHashOrder } from "../protocol/hashes.ts";
import { indexOf, type TopicPartition, topicOf } from "../protocol/names.ts";
import {
  type Assignment,
  allPartitions,
  emptyAssignment,
  inIdOrder,
  type PartitionCounts,
  reads,
  shareOf,
} from "./assignment.ts";
import type { Ownership } from "./sticky-claims.ts";

/** Sending a partition back need not narrow a gap, and so can go in circles. Every other move does. */
const MAX_PASSES_WITH_RETURNS = 100;

export function balanceByMoves(
  counts: PartitionCounts,
  members: readonly JoinedMember[],
  { owners, formerOwners }: Ownership,
  switches: Switches,
): Assignment {
  const table = new PartialAssignment(counts, members);
  // Those with the fewest readers are the hardest to place, and so come first.
  const partitions = allPartitions(counts).sort(
    (left, right) => table.readersOf(left).length - table.readersOf(right).length,
  );
  const kept = [...owners].filter(([partition, owner]) => reads(owner, topicOf(partition)));
  for (const [partition, owner] of kept) table.give(partition, owner);
  const free = partitions.filter((partition) => !table.holders.has(partition));
  for (const partition of free) table.give(partition, table.lightestReaderOf(partition));
  // Partitions that were free cost nothing to move, so they are tried first, unless a member has dropped a topic.
  if (switches.stickyQuotas && kept.length === owners.size) table.settle(free, formerOwners);
  table.settle(partitions, formerOwners);
  const assignment = emptyAssignment(members);
  for (const [partition, holder] of table.holders) shareOf(assignment, holder).push(partition);
  return assignment;
}

/** Who holds what so far. */
class PartialAssignment {
  readonly holders = new Map<TopicPartition, JoinedMember>();
  /** For each partition that has moved, who held it before its first move. */
  private readonly origins = new Map<TopicPartition, JoinedMember>();
  /** The same partitions by the route that they have taken, in the order of their last moves. */
  private readonly routes = new Map<string, Set<TopicPartition>>();
  private readonly loads = new Map<JoinedMember, number>();
  private readonly readers: ReadonlyMap<string, readonly JoinedMember[]>;

  constructor(counts: PartitionCounts, members: readonly JoinedMember[]) {
    const byId = inIdOrder(members);
    this.readers = new Map([...counts.keys()].map((topic) => [topic, byId.filter((member) => reads(member, topic))]));
  }

  readersOf(partition: TopicPartition): readonly JoinedMember[] {
    return this.readers.get(topicOf(partition)) ?? [];
  }

  lightestReaderOf(partition: TopicPartition): JoinedMember {
    return this.readersOf(partition).reduce((best, each) => (this.loadOf(each) < this.loadOf(best) ? each : best));
  }

  give(partition: TopicPartition, taker: JoinedMember): void {
    const holder = this.holders.get(partition);
    if (holder !== undefined) this.loads.set(holder, this.loadOf(holder) - 1);
    this.loads.set(taker, this.loadOf(taker) + 1);
    this.holders.delete(partition);
    this.holders.set(partition, taker);
  }

  /** Goes through the partitions until none of them can usefully move. */
  settle(partitions: readonly TopicPartition[], formerOwners: Ownership["formerOwners"]): void {
    for (let pass = 0, hasMoved = true; hasMoved; pass++) {
      hasMoved = false;
      for (const partition of partitions) {
        const load = this.loadOf(this.holderOf(partition));
        const taker = [formerOwners.get(partition), this.lightestReaderOf(partition)].find(
          (each) => each !== undefined && reads(each, topicOf(partition)) && this.loadOf(each) + 1 < load,
        );
        if (taker === undefined) continue;
        const substitute = pass < MAX_PASSES_WITH_RETURNS ? this.returnable(partition, taker) : undefined;
        this.move(substitute ?? partition, taker);
        hasMoved = true;
      }
    }
  }

  /** Two members should not swap partitions of one topic. This finds one that has gone the other way, to go back instead. */
  private returnable(partition: TopicPartition, taker: JoinedMember): TopicPartition | undefined {
    const giver = this.origins.get(partition) ?? this.holderOf(partition);
    const topic = topicOf(partition);
    const candidates = [...this.route(topic, taker, giver)];
    return javaHashOrder(candidates, (each) => (31 * (31 + indexOf(each)) + javaHashCode(topic)) | 0)[0];
  }

  private move(partition: TopicPartition, taker: JoinedMember): void {
    const origin = this.origins.get(partition) ?? this.holderOf(partition);
    this.route(topicOf(partition), origin, this.holderOf(partition)).delete(partition);
    if (origin !== taker) this.route(topicOf(partition), origin, taker).add(partition);
    if (origin === taker) this.origins.delete(partition);
    else this.origins.set(partition, origin);
    this.give(partition, taker);
  }

  private route(topic: string, origin: JoinedMember, holder: JoinedMember): Set<TopicPartition> {
    return getOrCreate(this.routes, `${topic} ${origin.memberId} ${holder.memberId}`, () => new Set<TopicPartition>());
  }

  private holderOf(partition: TopicPartition): JoinedMember {
    return this.holders.get(partition) as JoinedMember;
  }

  private loadOf(member: JoinedMember): number {
    return this.loads.get(member) ?? 0;
  }
}
