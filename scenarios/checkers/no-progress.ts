// no-progress: writes or reads do not resume after healing.
//
// After healing, each producer sends a probe record to each of its partitions. Writes have resumed
// once one is acknowledged and committed, and reads once each consumer has reached the end.

import { topicOf } from "../../model/protocol/names.ts";
import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { standingExcuse } from "./availability.ts";
import type { Terms } from "./terms.ts";
import type { NoProgress } from "./violation.ts";

export interface Unwritten {
  readonly producer: string;
  readonly partition: PartitionHistory;
  /** Whether a probe to it is still on its way. */
  readonly isProbing: boolean;
}

/** The partitions to which a producer has yet to get a probe through. */
export function unwrittenPartitions(history: History, terms: Terms): Unwritten[] {
  const probes = groupBy(
    Array.from(history.sends.probeIds, (id) => history.send(id)),
    (probe) => `${probe.sender.name} ${probe.partition}`,
  );
  return [...terms.producers].flatMap(([producer, { topic, partition: only }]) =>
    (history.topics.get(topic) ?? []).flatMap((partition, index) => {
      const own = probes.get(`${producer} ${partition.name}`) ?? [];
      if ((only ?? index) !== index || own.some((probe) => probe.isAcked && probe.committedUs >= 0)) return [];
      return [
        { producer, partition, isProbing: own.some((probe) => probe.result === undefined && probe.sender.endedUs < 0) },
      ];
    }),
  );
}

/** The consumers that have yet to reach this offset of the partition. */
export function consumersBehind(partition: PartitionHistory, endOffset: number, terms: Terms): string[] {
  const topic = topicOf(partition.name);
  return [...terms.consumers]
    .filter(([name, consumer]) => consumer.topic === topic && (partition.readers.get(name)?.position ?? -1) < endOffset)
    .map(([name]) => name);
}

export function noProgress(history: History, terms: Terms): NoProgress[] {
  const stuck = (
    partition: PartitionHistory,
    client: string | undefined,
    activity: NoProgress["activity"],
  ): NoProgress => {
    const excuse =
      standingExcuse(history, terms, partition, client) ?? (terms.isSettleShort ? "short-settle" : undefined);
    return { kind: "no-progress", partition: partition.name, timeUs: history.endUs, excuse, client, activity };
  };
  const writes = unwrittenPartitions(history, terms).map(({ producer, partition }) =>
    stuck(partition, producer, "writes"),
  );
  const reads = [...history.partitions.values()].flatMap((partition) =>
    partition.finalLog === undefined
      ? [stuck(partition, undefined, "reads")]
      : consumersBehind(partition, partition.finalLog.highWatermark, terms).map((consumer) =>
          stuck(partition, consumer, "reads"),
        ),
  );
  return [...writes, ...reads];
}
