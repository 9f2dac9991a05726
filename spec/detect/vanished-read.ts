// vanished-read: a consumer got a record that the final log lacks at that offset.

import { dropOf } from "../history/copies.ts";
import type { History } from "../history/history.ts";
import type { LogEntry, PartitionHistory } from "../history/partition-history.ts";
import { NO_RECORD } from "../history/replica-history.ts";
import { type Fates, wasCutAfterExpiry, wentWithTopic } from "./fates.ts";
import type { VanishedRead } from "./instances.ts";
import type { Workload } from "./workload.ts";

export function vanishedReads(history: History, _workload: Workload, { goneUs }: Fates): VanishedRead[] {
  const found: VanishedRead[] = [];
  for (const partition of history.lives) {
    for (const { reads } of partition.readers.values()) {
      for (let index = 0; index < reads.length; index++) {
        const [offset, sendId] = [reads.offsets.at(index) as number, reads.sendIds.at(index) as number];
        if (stillHolds(partition, offset, sendId) || history.sends.healthCheckIds.has(sendId)) continue;
        const [read, send] = [reads.at(index), history.send(sendId)];
        if (
          send.appends.some((entry) => entry.partition === partition && entry.offset === offset && wentWithTopic(entry))
        )
          continue;
        if (send.expiredOffset === offset && wasCutAfterExpiry(send)) continue;
        if (wasExpiredByLeader(send.appendAt(offset), partition, history)) continue;
        const timeUs = Math.max(read.timeUs, goneUs(send) ?? history.endUs);
        found.push({ kind: "vanished-read", partition, timeUs, send, offset, read });
      }
    }
  }
  return found;
}

/**
 * Its leader's retention had removed it before another took over, and the last log starts past it too.
 * What that other once had at the offset, and had itself expired, no consumer can get in its place.
 */
function wasExpiredByLeader(entry: LogEntry | undefined, partition: PartitionHistory, history: History): boolean {
  if (entry?.partition !== partition || entry.offset >= (partition.lastLog?.logStartOffset ?? 0)) return false;
  const { holder, takeover } = dropOf(entry) ?? {};
  if (holder === undefined || takeover === undefined) return false;
  const hadExpired = (node: string, sinceId: number): boolean =>
    history
      .expiries(partition.name)
      .some(
        (each) => each.node === node && each.id > sinceId && each.id < takeover.id && each.event.offset > entry.offset,
      );
  return hadExpired(holder.node, entry.id) && hadExpired(takeover.node, partition.creation?.id ?? 0);
}

/** Outside the range that the final read covered, the leader's appends say what was there. */
function stillHolds(partition: PartitionHistory, offset: number, sendId: number): boolean {
  const { finalLog, lastLog, replicas, compacted, deletion, discardedIds, expiredEndOffset } = partition;
  if (finalLog === undefined && deletion === undefined) {
    // A replica has a gap for what compaction or retention had removed before it copied the log.
    const wasRemoved = compacted.has(sendId) || (offset < expiredEndOffset && !discardedIds.has(sendId));
    return [...replicas.values()].some(
      (replica) => replica.at(offset) === sendId || (wasRemoved && replica.copiesAt(offset).at(-1)?.code === NO_RECORD),
    );
  }
  if (lastLog === undefined) return false;
  if (offset >= lastLog.logStartOffset && offset < lastLog.highWatermark)
    return lastLog.sendIds[offset] === sendId || (lastLog.sendIds[offset] === NO_RECORD && compacted.has(sendId));
  const leader = replicas.get(lastLog.node);
  const leaderHas = leader?.superseded.get(offset) ?? leader?.lastLog[offset] ?? NO_RECORD;
  if (offset >= lastLog.logStartOffset) return leaderHas === sendId;
  return !discardedIds.has(sendId) && (leaderHas === sendId || (leaderHas < 0 && offset < expiredEndOffset));
}
