// KIP-848: one member's next step towards its target. It gives up what it must before it moves to the target's epoch,
// and gets a partition only once nobody else holds it. Follows CurrentAssignmentBuilder.

import { listHas } from "../../sim/collections.ts";
import type { Switches } from "../config/switches.ts";
import type { ConsumerGroupMemberFacts, ServerAssignorName } from "../protocol/group-messages.ts";
import { type TopicPartition, topicOf } from "../protocol/names.ts";

export interface ConsumerGroupMember extends ConsumerGroupMemberFacts {
  readonly rebalanceTimeoutMs: number;
  readonly serverAssignor: ServerAssignorName | null;
  readonly previousEpoch: number;
  /** It has its whole target, has yet to give some partitions up, or waits for another member to. */
  readonly state: "stable" | "unrevoked" | "unreleased";
  readonly revoking: readonly TopicPartition[];
  /** The epoch in which it got each partition that it has or is giving up. */
  readonly assignmentEpochs: Readonly<Record<TopicPartition, number>>;
}

/** `owned` is what the member says that it holds. If it does not say, it is taken to hold everything. */
export function reconcile(
  member: ConsumerGroupMember,
  targetEpoch: number,
  owned: readonly TopicPartition[] | null,
  isHeld: (partition: TopicPartition) => boolean,
  { revocationKeepsEpoch, unsubscribedRevokedAtOnce }: Switches,
): ConsumerGroupMember {
  const { state, memberEpoch, assigned } = member;
  const isWanted = (partition: TopicPartition): boolean =>
    !unsubscribedRevokedAtOnce || listHas(member.topics, topicOf(partition));
  const ownsAny = (partitions: readonly TopicPartition[]): boolean =>
    partitions.some((each) => owned === null || listHas(owned, each));
  if (state === "stable" ? memberEpoch === targetEpoch : ownsAny(member.revoking)) {
    if (assigned.every(isWanted)) return member;
    const revoking = [...member.revoking, ...assigned.filter((each) => !isWanted(each))];
    const narrowed = { ...member, previousEpoch: memberEpoch, assigned: assigned.filter(isWanted) };
    return ownsAny(revoking) ? { ...narrowed, state: "unrevoked", revoking } : narrowed;
  }
  const target = member.target.filter(isWanted);
  const kept = assigned.filter((each) => listHas(target, each));
  const revoking = assigned.filter((each) => !listHas(target, each));
  const moved = { ...member, previousEpoch: memberEpoch };
  if (ownsAny(revoking))
    return {
      ...moved,
      state: "unrevoked",
      memberEpoch: memberEpoch + Number(state === "unrevoked" && !revocationKeepsEpoch),
      assigned: kept,
      revoking,
    };
  const next = target.filter((each) => listHas(kept, each) || !isHeld(each));
  return {
    ...moved,
    state: next.length < target.length ? "unreleased" : "stable",
    memberEpoch: targetEpoch,
    assigned: next,
    revoking: [],
    assignmentEpochs: Object.fromEntries(
      next.map((each) => [each, (listHas(kept, each) ? member.assignmentEpochs[each] : undefined) ?? targetEpoch]),
    ),
  };
}
