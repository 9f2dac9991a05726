// Kafka's own partitioners. A key is hashed over all of a topic's partitions, available or not,
// so adding partitions moves keys.

import type { Random } from "../../sim/random.ts";
import type { Switches } from "../config/switches.ts";
import { murmur2 } from "../protocol/hashes.ts";
import type { Bytes } from "../protocol/records.ts";
import type { ProducerRecord } from "./records.ts";

export interface TopicLayout {
  readonly partitionCount: number;
  /** The numbers of the partitions that the producer knows a leader for. */
  readonly available: readonly number[];
}

export interface Partitioner {
  partition(record: ProducerRecord, keyBytes: Bytes | null, layout: TopicLayout): number;
  /** From KIP-480: the record would open a new batch on this partition, so `partition` is about to be asked again. */
  onNewBatch?(topic: string, previousPartition: number, layout: TopicLayout): void;
}

export function partitionForKey(keyBytes: Bytes, partitionCount: number): number {
  return (murmur2(keyBytes) & 0x7fffffff) % partitionCount;
}

function roundRobin(firstCount: () => number): Partitioner {
  const counters = new Map<string, number>();
  return {
    partition({ topic }: ProducerRecord, _keyBytes: Bytes | null, { available, partitionCount }: TopicLayout): number {
      const count = counters.get(topic) ?? firstCount();
      counters.set(topic, count + 1);
      return available[count % available.length] ?? count % partitionCount;
    },
  };
}

function sticky(random: Random): Partitioner {
  const current = new Map<string, number>();
  const move = (topic: string, { available, partitionCount }: TopicLayout): number => {
    const others = available.length > 1 ? available.filter((index) => index !== current.get(topic)) : available;
    const next = random.pick(others) ?? random.below(partitionCount);
    current.set(topic, next);
    return next;
  };
  return {
    partition: ({ topic }: ProducerRecord, _keyBytes: Bytes | null, layout: TopicLayout): number =>
      current.get(topic) ?? move(topic, layout),
    onNewBatch(topic: string, previousPartition: number, layout: TopicLayout): void {
      if (layout.partitionCount > 1 && (current.get(topic) ?? previousPartition) === previousPartition)
        move(topic, layout);
    },
  };
}

function byKeyOr(keyless: Partitioner): Partitioner {
  return {
    ...keyless,
    partition: (record: ProducerRecord, keyBytes: Bytes | null, layout: TopicLayout): number =>
      keyBytes === null ? keyless.partition(record, null, layout) : partitionForKey(keyBytes, layout.partitionCount),
  };
}

export const PARTITIONERS: Readonly<Record<string, (random: Random, switches: Switches) => Partitioner>> = {
  DefaultPartitioner: (random, switches) =>
    byKeyOr(switches.stickyPartitioner ? sticky(random) : roundRobin(() => random.below(1 << 29))),
  RoundRobinPartitioner: () => roundRobin(() => 0),
  UniformStickyPartitioner: sticky,
};
