// A topic as `kafka-topics.sh --describe` prints it, from the state on record in ZooKeeper or the metadata log.

import { indexOf, NO_BROKER } from "../../model/protocol/names.ts";
import type { History } from "../history/history.ts";

export interface PartitionDescription {
  readonly partition: number;
  /** -1 if there is none. */
  readonly leader: number;
  readonly replicas: readonly number[];
  readonly isr: readonly number[];
  readonly elr: readonly number[] | undefined;
}

export interface TopicDescription {
  readonly kind: "topic";
  readonly topic: string;
  /** Empty if the topic does not exist. */
  readonly partitions: readonly PartitionDescription[];
  readonly text: string;
}

export function describeTopic(history: History, topic: string): TopicDescription {
  const current = history.currentPartitionsOf(topic);
  const partitions = current.map(({ name, assignment: replicas, state }) => ({
    partition: indexOf(name),
    leader: state?.leader ?? NO_BROKER,
    replicas,
    isr: state?.isr ?? [],
    elr: state?.elr,
  }));
  const [first] = current;
  if (first === undefined) return { kind: "topic", topic, partitions, text: `Topic '${topic}' does not exist.` };
  const configs = Object.entries(first.config).flatMap(([key, value]) => (value === null ? [] : `${key}=${value}`));
  const lines = [
    `Topic: ${topic}\tPartitionCount: ${current.length}\tReplicationFactor: ${first.assignment.length}\tConfigs: ${configs}`,
    ...partitions.map(
      ({ partition, leader, replicas, isr, elr }) =>
        `\tTopic: ${topic}\tPartition: ${partition}\tLeader: ${leader === NO_BROKER ? "none" : leader}\tReplicas: ${replicas}\tIsr: ${isr}${elr === undefined ? "" : `\tElr: ${elr}`}`,
    ),
  ];
  return { kind: "topic", topic, partitions, text: lines.join("\n") };
}
