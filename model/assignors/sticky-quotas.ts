// The sticky assignors where all members read the same topics. Each gets a quota, and the surplus goes one to a member.

import type { JoinedMember } from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { type Assignment, inIdOrder, shareOf } from "./assignment.ts";

/** The members come in hash order. `ownedBy` lists first the partitions that a member should keep longest. */
type QuotaRule = (
  partitions: readonly TopicPartition[],
  members: readonly JoinedMember[],
  ownedBy: (member: JoinedMember) => TopicPartition[],
) => Assignment;

/** The first members that have more than the quota keep the surplus. What is left of it goes to those who reached the quota first. */
export const fillQuotas: QuotaRule = (partitions, members, ownedBy) => {
  const quota = Math.floor(partitions.length / members.length);
  let surplus = partitions.length % members.length;
  const assignment: Assignment = new Map();
  for (const member of members) {
    const owned = ownedBy(member);
    assignment.set(member.memberId, owned.slice(0, quota + (owned.length > quota && surplus-- > 0 ? 1 : 0)));
  }
  const free = unassigned(partitions, assignment);
  const wereAtQuota = inIdOrder(members).filter((member) => shareOf(assignment, member).length === quota);
  giveSurplus(free, [...wereAtQuota, ...dealUpTo(quota, free, members, assignment)], assignment);
  return assignment;
};

/** Before KAFKA-12464, everyone first keeps a surplus partition. Members that are then left short take the others' oldest. */
export const fillAfterTaking: QuotaRule = (partitions, members, ownedBy) => {
  const quota = Math.floor(partitions.length / members.length);
  const most = Math.ceil(partitions.length / members.length);
  const assignment: Assignment = new Map(members.map((member) => [member.memberId, ownedBy(member).slice(0, most)]));
  const free = unassigned(partitions, assignment);
  const wereAtQuota = members.filter((member) => shareOf(assignment, member).length === quota);
  const filled = dealUpTo(quota, free, members, assignment);
  const rich = members.map((member) => shareOf(assignment, member)).filter(({ length }) => length > quota);
  for (const member of inIdOrder(members)) {
    const share = shareOf(assignment, member);
    for (const other of rich.splice(0, quota - share.length)) share.push(...other.splice(0, 1));
  }
  // If members have kept the same partitions, more can be left than there is room for. Kafka's leader then throws.
  giveSurplus(free, [...wereAtQuota, ...filled, ...members], assignment);
  return assignment;
};

function unassigned(partitions: readonly TopicPartition[], assignment: Assignment): TopicPartition[] {
  const kept = new Set([...assignment.values()].flat());
  return partitions.filter((partition) => !kept.has(partition));
}

/** Deals from `free` in a circle to members under the quota. Returns them in the order in which they reach it. */
function dealUpTo(
  quota: number,
  free: TopicPartition[],
  members: readonly JoinedMember[],
  assignment: Assignment,
): JoinedMember[] {
  const circle = inIdOrder(members).filter((member) => shareOf(assignment, member).length < quota);
  const filled: JoinedMember[] = [];
  while (free.length > 0 && circle.length > 0) {
    const member = circle.shift() as JoinedMember;
    const size = shareOf(assignment, member).push(free.shift() as TopicPartition);
    (size < quota ? circle : filled).push(member);
  }
  return filled;
}

function giveSurplus(free: readonly TopicPartition[], takers: readonly JoinedMember[], assignment: Assignment): void {
  for (const [rank, partition] of free.entries())
    shareOf(assignment, takers[rank % takers.length] as JoinedMember).push(partition);
}
