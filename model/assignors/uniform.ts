// KIP-848's default assignor, which has one method for equal subscriptions and one for unequal. Follows UniformAssignor.
// Where Kafka goes through topics by their random ids, this goes by their names.

import { groupBy, remove } from "../../sim/collections.ts";
import type { JoinedMember } from "../protocol/group-messages.ts";
import { javaHashOrder } from "../protocol/hashes.ts";
import { indexOf, type TopicPartition, topicOf } from "../protocol/names.ts";
import {
  type Assignment,
  type Assignor,
  allPartitions,
  exists,
  haveEqualTopics,
  inHashOrder,
  type PartitionCounts,
  partitionsOf,
  reads,
  shareOf,
} from "./assignment.ts";

const MAX_BALANCING_PASSES = 16;

export const uniform: Assignor = (counts, joined) => {
  const members = inHashOrder(joined);
  const assignment: Assignment = new Map(members.map((member) => [member.memberId, stillWanted(member, counts)]));
  const owned = new Set([...assignment.values()].flat());
  const free = allPartitions(counts).filter((partition) => !owned.has(partition));
  (haveEqualTopics(members) ? fillInTurn : levelByTopic)({ counts, members, assignment, free });
  return assignment;
};

interface AssignmentDraft {
  readonly counts: PartitionCounts;
  readonly members: readonly JoinedMember[];
  readonly assignment: Assignment;
  readonly free: TopicPartition[];
}

/** A member's target, topic by topic. Each topic's numbers come out of a `HashSet`, which was made with room to spare. */
function stillWanted(member: JoinedMember, counts: PartitionCounts): TopicPartition[] {
  const byTopic = groupBy(member.subscription.ownedPartitions, topicOf);
  return [...counts.keys()].flatMap((topic) => {
    const owned = byTopic.get(topic)?.filter((each) => exists(each, counts)) ?? [];
    return reads(member, topic) ? javaHashOrder(owned, indexOf, owned.length + 1) : [];
  });
}

/** Each member is cut down to its quota, and then filled up with one run. The surplus stays put, or goes to the last members. */
function fillInTurn({ counts, members, assignment, free }: AssignmentDraft): void {
  const total = allPartitions(counts).length;
  const quota = Math.floor(total / members.length);
  let surplus = total % members.length;
  const plans = members.map((member, rank) => {
    const share = shareOf(assignment, member);
    const hasSurplus = surplus > 0 && (share.length > quota || members.length - rank <= surplus);
    if (hasSurplus) surplus--;
    const size = quota + Number(hasSurplus);
    free.push(...share.splice(size));
    return { share, size };
  });
  for (const { share, size } of plans) share.push(...free.splice(0, size - share.length));
}

/** Topics with the most partitions for each reader come first. Each is handed out, and then each is levelled among its readers. */
function levelByTopic({ counts, members, assignment, free }: AssignmentDraft): void {
  const topics = [...counts]
    .map(([topic, count]) => {
      const shares = members.filter((member) => reads(member, topic)).map((member) => shareOf(assignment, member));
      return { topic, shares, density: count / shares.length };
    })
    .sort((left, right) => right.density - left.density || left.shares.length - right.shares.length);
  const freeByTopic = groupBy(free, topicOf);
  for (const { topic, shares } of topics) {
    const ranked = lightestFirst(shares);
    for (const partition of freeByTopic.get(topic) ?? []) lightest(ranked).push(partition);
  }
  for (let pass = 0, hasMoved = true; hasMoved && pass < MAX_BALANCING_PASSES; pass++) {
    hasMoved = false;
    for (const { topic, shares } of topics) hasMoved = level(partitionsOf(topic, counts), shares) || hasMoved;
  }
}

/** Moves a topic's partitions, highest number first, from its heaviest readers to its lightest. Returns whether any moved. */
function level(partitions: readonly TopicPartition[], shares: readonly TopicPartition[][]): boolean {
  const takers = lightestFirst(shares);
  const givers = takers.map((share) => {
    const held = new Set(share);
    return { share, spare: partitions.filter((each) => held.has(each)) };
  });
  let hasMoved = false;
  for (;;) {
    const most = Math.max(...givers.map(({ share }) => share.length));
    const rank = givers.findLastIndex(({ share }) => share.length === most);
    const [giver, taker] = [givers[rank], lightest(takers)];
    if (giver === undefined || most - taker.length <= 1) return hasMoved;
    const partition = giver.spare.pop();
    if (partition === undefined) {
      // It has none of this topic left, so the last giver takes its place in the order.
      givers.copyWithin(rank, -1).pop();
      continue;
    }
    remove(giver.share, partition);
    taker.push(partition);
    hasMoved = true;
  }
}

function lightestFirst(shares: readonly TopicPartition[][]): TopicPartition[][] {
  return shares.toSorted((left, right) => left.length - right.length);
}

function lightest(shares: readonly TopicPartition[][]): TopicPartition[] {
  return shares.reduce((best, share) => (share.length < best.length ? share : best));
}
