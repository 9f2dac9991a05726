// vanished-read: a consumer got a record that the final log lacks at that offset.

import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { NO_RECORD } from "../history/replica-history.ts";
import { excuseForLostRecord, removalTimes, type Terms } from "./terms.ts";
import type { VanishedRead } from "./violation.ts";

export function vanishedReads(history: History, terms: Terms): VanishedRead[] {
  const found: VanishedRead[] = [];
  for (const partition of history.partitions.values()) {
    const removedUs = removalTimes(partition, history.endUs);
    for (const { reads } of partition.readers.values()) {
      for (let index = 0; index < reads.length; index++) {
        if (stillHolds(partition, reads.offsets.at(index) as number, reads.sendIds.at(index) as number)) continue;
        const { timeUs: readUs, consumer, offset, sendId } = reads.at(index);
        const send = history.send(sendId);
        if (send.isHealthCheck) continue;
        // A deposed leader can append a late copy, in an earlier epoch than the first.
        const excuse = excuseForLostRecord(send, partition, terms, send.appendAt(offset)?.leaderEpoch);
        found.push({
          kind: "vanished-read",
          partition: partition.name,
          timeUs: removedUs(sendId),
          excuse,
          consumer,
          send,
          offset,
          readUs,
        });
      }
    }
  }
  return found;
}

/** Outside the range that the final read covered, the leader's appends say what was there. */
function stillHolds({ finalLog, replicas, compacted }: PartitionHistory, offset: number, sendId: number): boolean {
  if (finalLog === undefined) return [...replicas.values()].some((replica) => replica.at(offset) === sendId);
  if (offset >= finalLog.logStartOffset && offset < finalLog.highWatermark)
    return finalLog.sendIds[offset] === sendId || (finalLog.sendIds[offset] === NO_RECORD && compacted.has(sendId));
  const leaderHas = replicas.get(finalLog.node)?.at(offset) ?? -1;
  return leaderHas === sendId || (offset < finalLog.logStartOffset && leaderHas < 0);
}
