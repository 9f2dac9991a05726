// How a group's partitions are shared out among its members: the assignors by name, and the two that ignore the past.

import type { JoinedMember } from "../protocol/group-messages.ts";
import { javaHashCode } from "../protocol/hashes.ts";
import { indexOf, type TopicPartition, topicOf } from "../protocol/names.ts";
import {
  type Assignment,
  type Assignor,
  allPartitions,
  emptyAssignment,
  inIdOrder,
  type PartitionCounts,
  partitionsOf,
  reads,
  shareOf,
} from "./assignment.ts";
import { cooperativeSticky, sticky } from "./sticky.ts";
import { uniform } from "./uniform.ts";

/** Each topic is cut into runs. The same members get the surplus in every topic. */
function cutIntoRuns(counts: PartitionCounts, members: readonly JoinedMember[]): Assignment {
  const assignment = emptyAssignment(members);
  for (const [topic, count] of counts) {
    const readers = members.filter((member) => reads(member, topic));
    const partitions = partitionsOf(topic, counts);
    for (const [rank, member] of readers.entries()) {
      const size = Math.floor(count / readers.length) + (rank < count % readers.length ? 1 : 0);
      shareOf(assignment, member).push(...partitions.splice(0, size));
    }
  }
  return assignment;
}

function deal(partitions: readonly TopicPartition[], members: readonly JoinedMember[]): Assignment {
  const assignment = emptyAssignment(members);
  let turn = 0;
  for (const partition of partitions) {
    while (!reads(members[turn % members.length] as JoinedMember, topicOf(partition))) turn++;
    shareOf(assignment, members[turn++ % members.length] as JoinedMember).push(partition);
  }
  return assignment;
}

const range: Assignor = (counts, members, { staticMembersSortFirst }) =>
  cutIntoRuns(counts, inIdOrder(members, staticMembersSortFirst));

const roundRobin: Assignor = (counts, members, { staticMembersSortFirst }) =>
  deal(allPartitions(counts), inIdOrder(members, staticMembersSortFirst));

/** The 0.8.2 consumer orders the partitions by the hash of their names. */
const hashedRoundRobin: Assignor = (counts, members) => {
  const hash = (partition: TopicPartition): number => javaHashCode(`[${topicOf(partition)},${indexOf(partition)}]`);
  const partitions = allPartitions(counts).sort((left, right) => hash(left) - hash(right));
  return deal(partitions, inIdOrder(members));
};

export const COOPERATIVE_ASSIGNOR = "CooperativeStickyAssignor";

/** Those that a consumer runs: by class name, or by its name in the 0.8.2 consumer. */
export const ASSIGNORS: Readonly<Record<string, Assignor>> = {
  RangeAssignor: range,
  RoundRobinAssignor: roundRobin,
  StickyAssignor: sticky,
  [COOPERATIVE_ASSIGNOR]: cooperativeSticky,
  range,
  roundrobin: hashedRoundRobin,
};

/** Those that a coordinator runs under KIP-848. A member owns its last target. */
export const SERVER_ASSIGNORS: Readonly<Record<"range" | "uniform", Assignor>> = {
  range: (counts, members) => cutIntoRuns(counts, inIdOrder(members, true)),
  uniform,
};
