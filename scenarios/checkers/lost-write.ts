// lost-write: the producer reported success, and the final log lacks the record.
//
// A record is not lost if retention deleted it, or if the leader still holds it above a stuck high
// watermark. Where the partition cannot be read at all, only a record that no replica holds is lost.

import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { excuseForLostRecord, removalTimes, type Terms } from "./terms.ts";
import type { LostWrite } from "./violation.ts";

export function lostWrites(history: History, terms: Terms): LostWrite[] {
  const survives = new Uint8Array(history.sends.count);
  for (const partition of history.partitions.values()) {
    for (const sendIds of survivors(partition)) for (const sendId of sendIds) if (sendId >= 0) survives[sendId] = 1;
  }
  const missing = history.sends.filter((send) => send.isAcked && !send.isProbe && !survives[send.id]);
  return [...groupBy(missing, (send) => history.partition(send.partition ?? ""))].flatMap(([partition, sends]) => {
    const logStartOffset = partition.finalLog?.logStartOffset ?? Number.MAX_SAFE_INTEGER;
    const removedUs = removalTimes(partition, history.endUs);
    return sends
      .filter(({ expiredOffset }) => expiredOffset < 0 || expiredOffset >= logStartOffset)
      .map((send): LostWrite => {
        const acks = terms.producers.get(send.sender.name)?.acks;
        const excuse = acks === -1 ? excuseForLostRecord(send, partition, terms) : acks === 0 ? "acks-0" : "acks-1";
        return { kind: "lost-write", partition: partition.name, timeUs: removedUs(send.id), excuse, send };
      });
  });
}

function survivors(partition: PartitionHistory): Iterable<number>[] {
  const { finalLog, replicas } = partition;
  if (finalLog === undefined) return Array.from(replicas.values(), ({ sendIds }) => sendIds.values);
  return [finalLog.sendIds, replicas.get(finalLog.node)?.sendIds.values.subarray(finalLog.highWatermark) ?? []];
}
