// Follows one entry of a log through the partition's leaders, to find the one that took over without it.

import type { Stamp } from "./events.ts";
import type { Leadership, LogEntry, PartitionHistory } from "./partition-history.ts";
import { type Copy, GAP } from "./replica-history.ts";

/** An entry's leaving the log. It is stamped with the takeover or, with none, the removal of its last copy. */
export interface Drop extends Stamp {
  readonly entry: LogEntry;
  /** Whether some leader's high watermark had passed it. */
  readonly wasCommitted: boolean;
  /** The last leader to have it. */
  readonly holder: Leadership;
  /** The next, which lacked it. */
  readonly takeover: Leadership | undefined;
}

/** A record is known by its send. A marker or a coordinator's record has none, and is known by its timestamp. */
export function isCopyOf({ code, timestampMs }: LogEntry, copy: Copy | undefined): boolean {
  return copy?.code === code && (code >= 0 || copy.timestampMs === timestampMs);
}

/** The last copy of the entry that a replica had made before this event, whether or not it still had it. */
export function lastCopy(entry: LogEntry, node: string, id: number): Copy | undefined {
  const copies = entry.partition.replicas.get(node)?.copiesAt(entry.offset);
  return copies?.findLast((copy) => copy.appendId < id && isCopyOf(entry, copy));
}

/**
 * The removal by which an entry that its last leader no longer has was lost. The deletion of a replica, with its topic
 * or by a reassignment, loses nothing, unless the replicas that stay had had the entry and all lost it.
 */
function lastRemoval(entry: LogEntry, wasLeaderDeleted: boolean): Stamp | undefined {
  const { replicas, deletion, deletionRequest } = entry.partition;
  const copies = [...replicas.keys()].flatMap((node) => lastCopy(entry, node, Number.POSITIVE_INFINITY) ?? []);
  const removals = copies.flatMap(({ removal }) => removal ?? []).sort((left, right) => left.id - right.id);
  const loss = removals.findLast(({ event }) => event.kind !== "replica-deleted");
  if (!wasLeaderDeleted) return loss;
  const isLost = loss !== undefined && removals.length === copies.length && (deletion ?? deletionRequest) === undefined;
  return isLost ? removals.at(-1) : undefined;
}

/** Undefined if the partition's last leader by this time had the entry, or none ever had it. */
export function dropOf(entry: LogEntry, untilUs: number = Number.POSITIVE_INFINITY): Drop | undefined {
  const { replicas } = entry.partition;
  const leaderships = entry.partition.leaderships.filter(({ timeUs }) => timeUs <= untilUs);
  // A leader's log only grows, so what it had at the end is all that it had.
  const copies = leaderships.map(({ node, endId }) => replicas.get(node)?.copyAt(entry.offset, endId));
  // A leader that took over without a record has lost it, even if a retry then puts it at the same offset.
  const hasCopy = leaderships.map(({ id }, index) => {
    const copy = copies[index];
    return copy !== undefined && isCopyOf(entry, copy) && copy.appendId <= Math.max(entry.id, id);
  });
  // Nor does a later leader bring it back, if it has it only below its log's start, where it was never made to cut it.
  const lostIndex = hasCopy.indexOf(false, hasCopy.indexOf(true));
  const isHeld = leaderships.map(({ node }, index) => {
    const isBack = lostIndex >= 0 && index > lostIndex;
    return hasCopy[index] === true && !(isBack && replicas.get(node)?.superseded.has(entry.offset));
  });
  const last = isHeld.lastIndexOf(true);
  const holder = leaderships[last];
  if (holder === undefined) return undefined;
  const takeover = leaderships.find((_, index) => index > last && copies[index]?.timestampMs !== GAP);
  const removal = last === leaderships.length - 1 ? copies[last]?.removal : undefined;
  const stamp = takeover ?? (removal && lastRemoval(entry, removal.event.kind === "replica-deleted"));
  if (stamp === undefined || stamp.timeUs > untilUs) return undefined;
  const wasCommitted = leaderships.some(({ highWatermark }, index) => highWatermark > entry.offset && isHeld[index]);
  return { id: stamp.id, timeUs: stamp.timeUs, entry, wasCommitted, holder, takeover };
}

/** The drops, by this time, of what each leader had committed at an offset: by default, the last that it had committed. */
export function dropsAt(partition: PartitionHistory, untilUs: number, offset?: number): Drop[] {
  return partition.leaderships.flatMap(({ node, endId, highWatermark, timeUs, event: { leaderEpoch } }) => {
    const at = offset ?? highWatermark - 1;
    const copy = at < highWatermark && timeUs <= untilUs ? partition.replicas.get(node)?.copyAt(at, endId) : undefined;
    if (copy === undefined || copy.timestampMs === GAP) return [];
    const { appendId: id, timestampMs, code } = copy;
    return dropOf({ id, timeUs, node, partition, offset: at, leaderEpoch, code, timestampMs }, untilUs) ?? [];
  });
}
