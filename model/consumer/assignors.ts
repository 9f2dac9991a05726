// How a group's leader shares out partitions among its members.

import { getOrCreate } from "../../sim/collections.ts";
import type { JoinedMember } from "../protocol/group-messages.ts";
import { javaHashCode } from "../protocol/hashes.ts";
import { indexOf, type TopicPartition, topicOf, topicPartition } from "../protocol/names.ts";

export type Assignment = Map<string, TopicPartition[]>;

/** The members come in order, and the topics in order of name. */
export type Assignor = (partitionCounts: ReadonlyMap<string, number>, members: readonly JoinedMember[]) => Assignment;

function compare(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** By member id; or, with `staticFirst`, static members first and by instance id. */
export function orderMembers(members: readonly JoinedMember[], staticFirst: boolean): JoinedMember[] {
  const key = ({ memberId, groupInstanceId }: JoinedMember): string =>
    staticFirst && groupInstanceId !== null ? `0${groupInstanceId}` : `1${memberId}`;
  return members.toSorted((left, right) => compare(key(left), key(right)));
}

function emptyAssignment(members: readonly JoinedMember[]): Assignment {
  return new Map(members.map(({ memberId }) => [memberId, []]));
}

function allPartitions(
  partitionCounts: ReadonlyMap<string, number>,
  members: readonly JoinedMember[],
): TopicPartition[] {
  const wanted = [...partitionCounts].filter(([topic]) =>
    members.some(({ subscription }) => subscription.topics.includes(topic)),
  );
  return wanted.flatMap(([topic, count]) => Array.from({ length: count }, (_, index) => topicPartition(topic, index)));
}

function reads({ subscription }: JoinedMember, partition: TopicPartition): boolean {
  return subscription.topics.includes(topicOf(partition));
}

/** Each topic is cut into runs. The same members get the surplus in every topic. */
const range: Assignor = (partitionCounts, members) => {
  const assignment = emptyAssignment(members);
  for (const [topic, count] of partitionCounts) {
    const readers = members.filter(({ subscription }) => subscription.topics.includes(topic));
    let next = 0;
    for (const [rank, { memberId }] of readers.entries()) {
      const share = Math.floor(count / readers.length) + (rank < count % readers.length ? 1 : 0);
      for (const end = next + share; next < end; next++) assignment.get(memberId)?.push(topicPartition(topic, next));
    }
  }
  return assignment;
};

const roundRobin: Assignor = (partitionCounts, members) => deal(allPartitions(partitionCounts, members), members);

/** The 0.8.2 consumer orders the partitions by the hash of their names. */
const hashedRoundRobin: Assignor = (partitionCounts, members) => {
  const hash = (partition: TopicPartition): number => javaHashCode(`[${topicOf(partition)},${indexOf(partition)}]`);
  return deal(
    allPartitions(partitionCounts, members).sort((left, right) => hash(left) - hash(right)),
    members,
  );
};

function deal(partitions: readonly TopicPartition[], members: readonly JoinedMember[]): Assignment {
  const assignment = emptyAssignment(members);
  let turn = 0;
  for (const partition of partitions) {
    while (!reads(members[turn % members.length] as JoinedMember, partition)) turn++;
    assignment.get((members[turn++ % members.length] as JoinedMember).memberId)?.push(partition);
  }
  return assignment;
}

/** The members whose claims count. Where all read the same topics, those that missed the last generation have none. */
function claimants(members: readonly JoinedMember[]): readonly JoinedMember[] {
  const isUniform = new Set(members.map(({ subscription }) => subscription.topics.toSorted().join())).size === 1;
  const latest = Math.max(...members.map(({ subscription }) => subscription.generationId));
  return isUniform ? members.filter(({ subscription }) => subscription.generationId === latest) : members;
}

/** Who has each partition now. Of two claims the later generation wins, and a tie cancels both. */
function owners(members: readonly JoinedMember[]): Map<TopicPartition, JoinedMember> {
  const claims = new Map<TopicPartition, JoinedMember[]>();
  for (const member of claimants(members)) {
    for (const partition of member.subscription.ownedPartitions)
      getOrCreate(claims, partition, (): JoinedMember[] => []).push(member);
  }
  const result = new Map<TopicPartition, JoinedMember>();
  for (const [partition, rivals] of claims) {
    const [first, second] = rivals.sort(
      (left, right) => right.subscription.generationId - left.subscription.generationId,
    );
    if (first !== undefined && first.subscription.generationId !== second?.subscription.generationId)
      result.set(partition, first);
  }
  return result;
}

/** Balance comes first, and leaving partitions where they are second. */
const sticky: Assignor = (partitionCounts, members) => {
  const assignment = emptyAssignment(members);
  const shareOf = ({ memberId }: JoinedMember): TopicPartition[] => assignment.get(memberId) ?? [];
  const partitions = allPartitions(partitionCounts, members);
  const readersOf = (partition: TopicPartition): JoinedMember[] => members.filter((member) => reads(member, partition));
  const lightest = (candidates: readonly JoinedMember[]): JoinedMember =>
    candidates.reduce((best, member) => (shareOf(member).length < shareOf(best).length ? member : best));

  const owner = owners(members);
  const isUniform = partitions.every((partition) => readersOf(partition).length === members.length);
  const quota = isUniform ? Math.floor(partitions.length / members.length) : partitions.length;
  let surplus = partitions.length % members.length;
  const byNumber = partitions.toSorted((left, right) => indexOf(left) - indexOf(right));
  for (const member of members) {
    const own = byNumber.filter((partition) => owner.get(partition) === member && reads(member, partition));
    shareOf(member).push(...own.slice(0, quota + (own.length > quota && surplus-- > 0 ? 1 : 0)));
  }

  const kept = new Set([...assignment.values()].flat());
  const free = partitions.filter((partition) => !kept.has(partition));
  let turn = 0;
  for (const partition of free.sort((left, right) => readersOf(left).length - readersOf(right).length)) {
    // With equal subscriptions the rest are dealt in a circle, to members under the quota and then to those at it.
    const circle = [...members.slice(turn), ...members.slice(0, turn)];
    const taker =
      (isUniform ? circle.find((member) => shareOf(member).length < quota) : undefined) ??
      lightest(readersOf(partition));
    shareOf(taker).push(partition);
    turn = members.indexOf(taker) + 1;
  }

  // With unequal subscriptions, a partition moves while that narrows a gap of two or more.
  for (let isBalanced = isUniform; !isBalanced; ) {
    isBalanced = true;
    for (const member of members) {
      const share = shareOf(member);
      const index = share.findLastIndex(
        (partition) => shareOf(lightest(readersOf(partition))).length + 1 < share.length,
      );
      for (const partition of index < 0 ? [] : share.splice(index, 1))
        shareOf(lightest(readersOf(partition).filter((other) => other !== member))).push(partition);
      isBalanced &&= index < 0;
    }
  }
  return assignment;
};

/** A partition that is changing hands goes to nobody. Its owner gives it up and joins again, and the next round assigns it. */
const cooperativeSticky: Assignor = (partitionCounts, members) => {
  const assignment = sticky(partitionCounts, members);
  const holders = claimants(members);
  for (const { memberId, subscription } of members) {
    const isFree = (partition: TopicPartition): boolean =>
      subscription.ownedPartitions.includes(partition) ||
      !holders.some((other) => other.subscription.ownedPartitions.includes(partition));
    assignment.set(memberId, assignment.get(memberId)?.filter(isFree) ?? []);
  }
  return assignment;
};

export const COOPERATIVE_ASSIGNOR = "CooperativeStickyAssignor";

/** By class name, or by its name in the 0.8.2 consumer. */
export const ASSIGNORS: Readonly<Record<string, Assignor>> = {
  RangeAssignor: range,
  RoundRobinAssignor: roundRobin,
  StickyAssignor: sticky,
  [COOPERATIVE_ASSIGNOR]: cooperativeSticky,
  range,
  roundrobin: hashedRoundRobin,
};
