import { floorIndex } from "../../sim/collections.ts";
import type { ControlEntry, LogEntry } from "../history/partition-history.ts";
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

function isInLastLog({ partition: { lastLog, replicas }, offset, code }: LogEntry): boolean {
  return (replicas.get(lastLog?.node ?? "")?.lastLog[offset] ?? lastLog?.sendIds[offset]) === code;
}
