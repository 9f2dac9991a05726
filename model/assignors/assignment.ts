// What every assignor is given and returns, and the orders in which Kafka's assignors go through members and partitions.

import { listHas } from "../../sim/collections.ts";
import type { Switches } from "../config/switches.ts";
import type { JoinedMember } from "../protocol/group-messages.ts";
import { javaHashCode, javaHashOrder } from "../protocol/hashes.ts";
import { indexOf, type TopicPartition, topicOf, topicPartition } from "../protocol/names.ts";

/** Each member's share, by member id. */
export type Assignment = Map<string, TopicPartition[]>;

/** The topics that some member reads, in order of name. One that does not exist has no partitions. */
export type PartitionCounts = ReadonlyMap<string, number>;

/** The members come as the coordinator lists them. */
export type Assignor = (counts: PartitionCounts, members: readonly JoinedMember[], switches: Switches) => Assignment;

export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** By member id; or, with `staticFirst`, static members first and by instance id. */
export function inIdOrder(members: readonly JoinedMember[], staticFirst = false): JoinedMember[] {
  const key = ({ memberId, groupInstanceId }: JoinedMember): string =>
    staticFirst && groupInstanceId !== null ? `0${groupInstanceId}` : `1${memberId}`;
  return members.toSorted((left, right) => compareText(key(left), key(right)));
}

/** As a `HashMap` lists them. Ids have a random part, so this order favours nobody. */
export function inHashOrder(members: readonly JoinedMember[]): JoinedMember[] {
  return javaHashOrder(members, ({ memberId }) => javaHashCode(memberId));
}

export function emptyAssignment(members: readonly JoinedMember[]): Assignment {
  return new Map(members.map(({ memberId }) => [memberId, []]));
}

export function shareOf(assignment: Assignment, { memberId }: JoinedMember): TopicPartition[] {
  return assignment.get(memberId) as TopicPartition[];
}

export function partitionsOf(topic: string, counts: PartitionCounts): TopicPartition[] {
  return Array.from({ length: counts.get(topic) ?? 0 }, (_, index) => topicPartition(topic, index));
}

export function allPartitions(counts: PartitionCounts): TopicPartition[] {
  return [...counts.keys()].flatMap((topic) => partitionsOf(topic, counts));
}

export function exists(partition: TopicPartition, counts: PartitionCounts): boolean {
  return indexOf(partition) < (counts.get(topicOf(partition)) ?? 0);
}

export function reads({ subscription }: JoinedMember, topic: string): boolean {
  return listHas(subscription.topics, topic);
}

export function haveEqualTopics(members: readonly JoinedMember[]): boolean {
  return new Set(members.map(({ subscription }) => subscription.topics.toSorted().join())).size === 1;
}
