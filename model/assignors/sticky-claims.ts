// Whom a sticky assignor believes. A member that missed a rebalance still claims what it had, so claims can conflict.

import { groupBy } from "../../sim/collections.ts";
import type { Switches } from "../config/switches.ts";
import type { JoinedMember } from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { exists, type PartitionCounts } from "./assignment.ts";

export interface Ownership {
  readonly owners: Map<TopicPartition, JoinedMember>;
  /** Claimed twice in one generation. */
  readonly disputed: Set<TopicPartition>;
  /** Who had a partition in an earlier generation, and is the first choice if it has to move. */
  readonly formerOwners: Map<TopicPartition, JoinedMember>;
}

function generationOf({ subscription }: JoinedMember): number {
  return subscription.generationId;
}

/** Of two claims the later generation wins. Where quotas apply, older generations used to have no claim at all. */
export function settleClaims(
  counts: PartitionCounts,
  members: readonly JoinedMember[],
  { stickyKeepsOlderClaims }: Switches,
  hasQuotas: boolean,
): Ownership {
  const claims: Ownership = { owners: new Map(), disputed: new Set(), formerOwners: new Map() };
  const latest = Math.max(...members.map(generationOf));
  const heard = members
    .filter((member) => stickyKeepsOlderClaims || !hasQuotas || generationOf(member) === latest)
    .flatMap((member) => member.subscription.ownedPartitions.map((partition) => ({ member, partition })))
    .filter(({ partition }) => exists(partition, counts));
  for (const [partition, each] of groupBy(heard, ({ partition }) => partition)) {
    const rivals = each.map(({ member }) => member);
    const ranked = rivals.toSorted((left, right) => generationOf(right) - generationOf(left));
    const winner = ranked[0] as JoinedMember;
    // Claims are heard one by one, so a tie counts even if a later generation then beats both.
    const ties = rivals.filter(
      (member, at) => generationOf(member) === Math.max(...rivals.slice(0, at).map(generationOf)),
    );
    if (ties.length > 0) claims.disputed.add(partition);
    const isCancelled = stickyKeepsOlderClaims && ties.some((member) => generationOf(member) === generationOf(winner));
    if (!isCancelled) claims.owners.set(partition, winner);
    const former = ranked.find(
      (member) => generationOf(member) < (stickyKeepsOlderClaims ? latest : generationOf(winner)),
    );
    if (former !== undefined) claims.formerOwners.set(partition, former);
  }
  return claims;
}
