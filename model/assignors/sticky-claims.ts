// Whom a sticky assignor believes. A member that missed a rebalance still claims what it had, so claims can conflict.

import { groupBy } from "../../sim/collections.ts";
import type { Switches } from "../config/switches.ts";
import { type JoinedMember, NO_GENERATION } from "../protocol/group-messages.ts";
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

/**
 * Of two claims the later generation wins. Older generations used to have no claim at all where quotas apply
 * and, from KAFKA-12675, everywhere.
 */
export function settleClaims(
  counts: PartitionCounts,
  members: readonly JoinedMember[],
  { stickyChecksClaims, stickyKeepsOlderClaims, stickyRereadsClaims }: Switches,
  hasQuotas: boolean,
): Ownership {
  const claims: Ownership = { owners: new Map(), disputed: new Set(), formerOwners: new Map() };
  const latest = Math.max(...members.map(generationOf));
  const hearsAll = stickyKeepsOlderClaims || !(hasQuotas || stickyRereadsClaims);
  const tiesCancel = stickyKeepsOlderClaims || stickyRereadsClaims;
  // With no generations to tell them apart, each claim used to replace the one before.
  const inTurn = latest === NO_GENERATION && !stickyChecksClaims ? members.toReversed() : members;
  const all = inTurn
    .flatMap((member) => member.subscription.ownedPartitions.map((partition) => ({ member, partition })))
    .filter(({ partition }) => exists(partition, counts));
  for (const [partition, each] of groupBy(all, ({ partition }) => partition)) {
    const claimants = each.map(({ member }) => member);
    const ranked = claimants.toSorted((left, right) => generationOf(right) - generationOf(left));
    const winner = ranked[0] as JoinedMember;
    const rivals = claimants.filter((member) => hearsAll || generationOf(member) === latest);
    // Claims are heard one by one, so a tie counts even if a later generation then beats both.
    const ties = rivals.filter(
      (member, at) => generationOf(member) === Math.max(...rivals.slice(0, at).map(generationOf)),
    );
    if (ties.length > 0) claims.disputed.add(partition);
    const isCancelled = tiesCancel && ties.some((member) => generationOf(member) === generationOf(winner));
    if (!isCancelled && rivals.includes(winner)) claims.owners.set(partition, winner);
    const former = ranked.find((member) => generationOf(member) < (tiesCancel ? latest : generationOf(winner)));
    if (former !== undefined) claims.formerOwners.set(partition, former);
  }
  return claims;
}
