// The records in which coordinators have stored a group's offset.

import { OFFSETS_TOPIC, type TopicPartition, topicOf } from "../../model/protocol/names.ts";
import { decodeStateRecord } from "../../model/protocol/records.ts";
import type { History } from "./history.ts";
import type { ControlEntry, PartitionHistory } from "./partition-history.ts";

/** The partitions of the offsets topic that have been written to. */
export function offsetLogs({ allPartitions }: History): PartitionHistory[] {
  return [...allPartitions.values()].filter(
    ({ name, stateRecords }) => stateRecords.size > 0 && topicOf(name) === OFFSETS_TOPIC,
  );
}

/** In the order in which they were written, whether or not they were committed or stayed. */
export function offsetRecords(
  logs: readonly PartitionHistory[],
  group: string,
  partition: TopicPartition,
): ControlEntry[] {
  const key = JSON.stringify([group, partition]);
  return logs.flatMap(({ stateRecords }) => stateRecords.get(key) ?? []);
}

/** -1 for a tombstone. */
export function offsetIn({ record }: ControlEntry): number {
  return (decodeStateRecord(record)[1] as { offset: number } | null)?.offset ?? -1;
}
