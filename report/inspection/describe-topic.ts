// A topic as `kafka-topics.sh --describe` prints it, from the state on record in ZooKeeper or the metadata log.

import { indexOf, NO_BROKER } from "../../model/protocol/names.ts";
import type { History } from "../../spec/history/history.ts";

export interface PartitionDescription {
  readonly partition: number;
  /** -1 if there is none. */
  readonly leader: number;
  readonly replicas: readonly number[];
  readonly isr: readonly number[];
  /** Both are undefined on a release without eligible leader replicas. */
  readonly elr: readonly number[] | undefined;
  readonly lastKnownElr: readonly number[] | undefined;
}

export interface TopicDescription {
  readonly kind: "topic";
  readonly topic: string;
  /** Empty if the topic does not exist. */
  readonly partitions: readonly PartitionDescription[];
  readonly text: string;
}

export function describeTopic(history: History, topic: string): TopicDescription {
  const current = history.partitionsOf(topic);
  const partitions = current.map(({ name, assignment: replicas, state }) => ({
    partition: indexOf(name),
    leader: state?.leader ?? NO_BROKER,
    replicas,
    isr: state?.isr ?? [],
    elr: state?.elr,
    lastKnownElr: state?.elr && [state.lastKnownLeader ?? NO_BROKER].filter((id) => id !== NO_BROKER),
  }));
  const [first] = current;
  if (first === undefined)
    return { kind: "topic", topic, partitions, text: `Topic '${topic}' does not exist as expected` };
  const configs = Object.entries(first.config).flatMap(([key, value]) => (value === null ? [] : `${key}=${value}`));
  const lines = [
    `Topic: ${topic}\tPartitionCount: ${current.length}\tReplicationFactor: ${first.assignment.length}\tConfigs: ${configs}`,
    ...partitions.map(
      ({ partition, leader, replicas, isr, elr, lastKnownElr }) =>
        `\tTopic: ${topic}\tPartition: ${partition}\tLeader: ${leader === NO_BROKER ? "none" : leader}\tReplicas: ${replicas}\tIsr: ${isr}\tElr: ${elr ?? "N/A"}\tLastKnownElr: ${lastKnownElr ?? "N/A"}`,
    ),
  ];
  return { kind: "topic", topic, partitions, text: lines.join("\n") };
}
