// The sticky assignors. Balance comes first, and leaving partitions where they are second. Follows AbstractStickyAssignor.

import { getOrCreate, groupBy, listHas } from "../../sim/collections.ts";
import type { Switches } from "../config/switches.ts";
import { type JoinedMember, type MemberSubscription, NO_GENERATION } from "../protocol/group-messages.ts";
import { javaHashCode, javaHashOrder } from "../protocol/hashes.ts";
import { indexOf, type TopicPartition, topicOf } from "../protocol/names.ts";
import {
  type Assignment,
  type Assignor,
  allPartitions,
  compareText,
  haveEqualTopics,
  inHashOrder,
  type PartitionCounts,
  shareOf,
} from "./assignment.ts";
import { settleClaims } from "./sticky-claims.ts";
import { balanceByMoves } from "./sticky-moves.ts";
import { fillAfterTaking, fillQuotas } from "./sticky-quotas.ts";

/** How a member's past reaches the leader. */
interface Encoding {
  /** The order of its partitions. */
  readonly list: (owned: readonly TopicPartition[]) => TopicPartition[];
  /** What is lost with the assignor's own data in the subscription. */
  readonly unread: Partial<MemberSubscription>;
}

const EAGER: Encoding = {
  // Within a topic they stay as they were assigned. Each topic goes to the front of its bucket, hence the reversal.
  list: (owned) => {
    const groups = groupBy(owned, topicOf);
    return javaHashOrder([...groups.keys()].reverse(), javaHashCode).flatMap((topic) => groups.get(topic) ?? []);
  },
  unread: { ownedPartitions: [], generationId: NO_GENERATION },
};

const COOPERATIVE: Encoding = {
  list: (owned) => owned.toSorted((left, right) => byTopic(left, right) || byNumber(left, right)),
  unread: { generationId: NO_GENERATION },
};

function withUnread(member: JoinedMember, { unread }: Encoding): JoinedMember {
  return { ...member, subscription: { ...member.subscription, ...unread } };
}

function byTopic(left: TopicPartition, right: TopicPartition): number {
  return compareText(topicOf(left), topicOf(right));
}

function byNumber(left: TopicPartition, right: TopicPartition): number {
  return indexOf(left) - indexOf(right);
}

interface StickyAssignment {
  readonly assignment: Assignment;
  /** Whether someone else must give the partition up before this member may have it. */
  readonly changesHands: (partition: TopicPartition, taker: JoinedMember) => boolean;
}

type StickyAlgorithm = (
  counts: PartitionCounts,
  members: readonly JoinedMember[],
  switches: Switches,
  encoding: Encoding,
) => StickyAssignment;

const share: StickyAlgorithm = (counts, members, switches, encoding) =>
  (switches.stickyQuotas && haveEqualTopics(members) ? byQuotas : byMoves)(
    counts,
    inHashOrder(members),
    switches,
    encoding,
  );

const byQuotas: StickyAlgorithm = (counts, members, switches, { list }) => {
  const { owners, disputed } = settleClaims(counts, members, switches, true);
  // Before KAFKA-12984, all who claim a partition in the latest generation keep it.
  const keeps = (member: JoinedMember, partition: TopicPartition): boolean =>
    disputed.has(partition)
      ? !switches.stickyChecksClaims &&
        listHas(member.subscription.ownedPartitions, partition) &&
        member.subscription.generationId === owners.get(partition)?.subscription.generationId
      : owners.get(partition) === member;
  const ownedBy = (member: JoinedMember): TopicPartition[] =>
    list(member.subscription.ownedPartitions).filter((each) => keeps(member, each));
  // What a member has over the largest quota is given up, even if it is then dealt back.
  const most = Math.ceil(allPartitions(counts).length / members.length);
  const surpluses = new Map<JoinedMember, TopicPartition[]>();
  const surplusOf = (member: JoinedMember): TopicPartition[] =>
    getOrCreate(surpluses, member, () => ownedBy(member).slice(most));
  const lowestFirst = (member: JoinedMember): TopicPartition[] =>
    ownedBy(member).sort((left, right) => byNumber(left, right) || byTopic(left, right));
  return {
    assignment: switches.stickySurplusFirst
      ? fillQuotas(allPartitions(counts), members, switches.stickyKeepsLowestPartitions ? lowestFirst : ownedBy)
      : fillAfterTaking(allPartitions(counts), members, ownedBy),
    changesHands: (partition, taker) =>
      (disputed.has(partition) || owners.has(partition)) &&
      (!keeps(taker, partition) || (!switches.stickyChecksClaims && listHas(surplusOf(taker), partition))),
  };
};

const byMoves: StickyAlgorithm = (counts, members, switches, encoding) => {
  // The search for unequal topics uses up the data of each member that it passes.
  const passed =
    switches.stickyQuotas && !switches.stickyRereadsClaims
      ? members.findIndex((_, rank) => !haveEqualTopics(members.slice(0, rank + 1)))
      : 0;
  const asRead = members.map((member, rank) => (rank < passed ? withUnread(member, encoding) : member));
  const owns = ({ subscription }: JoinedMember, partition: TopicPartition): boolean =>
    listHas(subscription.ownedPartitions, partition);
  return {
    assignment: balanceByMoves(counts, asRead, settleClaims(counts, asRead, switches, false), switches),
    changesHands: (partition, taker) => !owns(taker, partition) && members.some((each) => owns(each, partition)),
  };
};

export const sticky: Assignor = (counts, members, switches) => share(counts, members, switches, EAGER).assignment;

/** A partition that is changing hands goes to nobody. Its owner gives it up and joins again, and the next round assigns it. */
export const cooperativeSticky: Assignor = (counts, members, switches) => {
  const encoding = switches.stickyChecksClaims ? COOPERATIVE : { ...COOPERATIVE, list: EAGER.list };
  const asRead = switches.stickyChecksClaims ? members : members.map((member) => withUnread(member, encoding));
  const { assignment, changesHands } = share(counts, asRead, switches, encoding);
  const granted = (member: JoinedMember): TopicPartition[] =>
    shareOf(assignment, member).filter((partition) => !changesHands(partition, member));
  return new Map(asRead.map((member) => [member.memberId, granted(member)]));
};
