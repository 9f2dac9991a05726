import { floorIndex } from "../../sim/collections.ts";
import { type Drop, dropOf, isCopyOf } from "../history/copies.ts";
import type { ControlEntry, LogEntry } from "../history/partition-history.ts";
import { markerOf } from "../history/replica-history.ts";
import type { Send } from "../history/send.ts";

/** The markers that leaders wrote for a producer after this entry, in order. */
export function* markersAfter(
  { id, partition: { markers } }: Pick<LogEntry, "id" | "partition">,
  producerId: number | undefined,
): Iterable<ControlEntry> {
  for (let index = floorIndex(markers, (marker) => marker.id, id) + 1; index < markers.length; index++)
    if (markers[index]?.producerId === producerId) yield markers[index] as ControlEntry;
}

/** The marker that follows a record in the final log, and so decides it. */
export function decidingMarker(send: Send, offset?: number): ControlEntry | undefined {
  const { appends, transaction } = send;
  const entry = appends.findLast((each) => (offset ?? each.offset) === each.offset && isInLastLog(each));
  for (const marker of entry === undefined ? [] : markersAfter(entry, transaction?.producerId))
    if (marker.offset > (entry as LogEntry).offset && isInLastLog(marker)) return marker;
  return undefined;
}

/** The loss of a committed marker that had aborted the record, which a later marker may then commit. */
export function lostAbortOf(send: Send, offset: number): Drop | undefined {
  const entry = send.transaction && send.appendAt(offset);
  for (const marker of entry === undefined ? [] : markersAfter(entry, send.transaction?.producerId)) {
    const drop = dropOf(marker);
    if (drop === undefined) break;
    if (drop.wasCommitted && markerOf(marker.code)?.isCommit === false) return drop;
  }
  return undefined;
}

function isInLastLog(entry: LogEntry): boolean {
  const { partition, offset, code } = entry;
  const { lastLog, replicas } = partition;
  const leader = replicas.get(lastLog?.node ?? "");
  if (leader?.lastLog[offset] === undefined) return lastLog?.sendIds[offset] === code;
  return isCopyOf(entry, leader.copiesAt(offset).at(-1));
}
