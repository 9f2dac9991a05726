// skipped-record: a consumer moved past a record that it never processed.
// Its duty starts at the first position that it ever took, and covers records that retention has since deleted.

import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { ReaderHistory } from "../history/reader-history.ts";
import type { Send } from "../history/send.ts";
import type { Excuse, SkippedRecord } from "./violation.ts";

export function skippedRecords(history: History): SkippedRecord[] {
  const found: SkippedRecord[] = [];
  /** The number of the last reader to have read each record. */
  const readBy = new Int32Array(history.sends.count);
  const expired = history.sends.filter((send) => send.expiredOffset >= 0 && send.committedUs >= 0);
  let readerNumber = 0;
  for (const partition of history.partitions.values()) {
    const { finalLog } = partition;
    if (finalLog === undefined) continue;
    const deleted = expired.filter(
      (send) => send.partition === partition.name && send.expiredOffset < finalLog.logStartOffset,
    );
    for (const reader of partition.readers.values()) {
      readerNumber++;
      for (const sendId of reader.sendIds.values) readBy[sendId] = readerNumber;
      const startOffset = reader.moves[0]?.event.offset ?? 0;
      const consider = (send: Send | undefined, offset: number): void => {
        if (
          send === undefined ||
          send.isProbe ||
          readBy[send.id] === readerNumber ||
          offset < startOffset ||
          offset >= reader.position
        )
          return;
        readBy[send.id] = readerNumber;
        const { consumer } = reader;
        found.push({
          kind: "skipped-record",
          partition: partition.name,
          ...explain(partition, reader, send, offset),
          consumer,
          send,
          offset,
        });
      };
      for (const send of deleted) consider(send, send.expiredOffset);
      for (let offset = finalLog.logStartOffset; offset < finalLog.sendIds.length; offset++) {
        consider(history.sends.get(finalLog.sendIds[offset]), offset);
      }
    }
  }
  return found;
}

/**
 * A jump by the reset policy is the policy's price. Otherwise the log changed under the consumer,
 * which it is meant to notice, unless a disk lost the very history that would tell it.
 */
function explain(
  partition: PartitionHistory,
  reader: ReaderHistory,
  send: Send,
  offset: number,
): { timeUs: number; excuse: Excuse | undefined } {
  const jump = reader.moves.findLast(
    ({ event }) => event.reason !== "truncation" && event.previousOffset <= offset && offset < event.offset,
  );
  if (jump !== undefined) {
    const isRetention = send.expiredOffset >= 0 && jump.event.reason === "out-of-range";
    return { timeUs: jump.timeUs, excuse: isRetention ? "retention" : "offset-reset" };
  }
  const appendedUs = send.appends[0]?.timeUs ?? 0;
  const next = reader.timesUs.values.findIndex(
    (timeUs, index) => timeUs >= appendedUs && (reader.offsets.at(index) as number) > offset,
  );
  const timeUs = reader.timesUs.at(next) ?? appendedUs;
  return { timeUs, excuse: partition.diskLosses.some((loss) => loss.timeUs <= timeUs) ? "disk-loss" : undefined };
}
