// What became of each record by the end of a run. It is worked out from the records and markers in
// the final logs alone, with no use of a broker's index of aborted transactions or its cleaner's reasons.

import { type Bytes, offsetOf } from "../../model/protocol/records.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { dropOf, isCopyOf, lastCopy } from "../history/copies.ts";
import type { Stamp } from "../history/events.ts";
import type { History } from "../history/history.ts";
import type { FinalLog, LogEntry, PartitionHistory } from "../history/partition-history.ts";
import { GAP, markerOf, NO_RECORD } from "../history/replica-history.ts";
import type { Send, SendTable } from "../history/send.ts";
import type { Placed } from "./instances.ts";

/**
 * A send with several copies has the highest of their fates.
 * - `Open`: in an open transaction, above the high watermark, or on some replica of a partition that cannot be read.
 * - `Visible`: a read_committed consumer gets it, or did until retention or compaction rightly removed it.
 */
export const Fate = { Absent: 0, Aborted: 1, Open: 2, Visible: 3 } as const;

/** A partition's whole log, with what retention and compaction have removed put back. */
export interface WholeLog {
  readonly sendIds: Int32Array;
  readonly fates: Uint8Array;
}

export interface Fates {
  readonly bySend: Uint8Array;
  readonly logs: ReadonlyMap<PartitionHistory, WholeLog>;
  /** By send id, the lost records that compaction removed for a record which had itself been out of the log. */
  readonly replacements: ReadonlyMap<number, Placed>;
  /** When a record had left the log: the last replica had removed it, and a leader without it had taken over. */
  goneUs(send: Send): number | undefined;
}

export function fatesOf(history: History): Fates {
  const { sends } = history;
  const bySend = new Uint8Array(sends.count);
  const logs = new Map<PartitionHistory, WholeLog>();
  const removedUs = new Map<number, number>();
  const raise = (sendId: number, fate: number): void => {
    if (sendId >= 0 && (bySend[sendId] as number) < fate) bySend[sendId] = fate;
  };
  for (const partition of history.lives) {
    const { finalLog, lastLog, replicas, removals } = partition;
    for (const { sendIds, timeUs } of removals) for (const sendId of sendIds) removedUs.set(sendId, timeUs);
    if (lastLog === undefined) continue;
    const sendIds = restore(partition, lastLog, sends);
    const fates = fatesByOffset(sendIds, partition, sends);
    logs.set(partition, { sendIds, fates });
    // The log of a last leader that a reassignment has deleted vouches only for what another replica still has.
    const isMovedAway =
      (finalLog ?? partition.deletion ?? partition.deletionRequest) === undefined &&
      !replicas.get(lastLog.node)?.hasLog;
    for (let offset = 0; offset < sendIds.length; offset++) {
      const sendId = sendIds[offset] as number;
      if (!isMovedAway || [...replicas.values()].some((replica) => replica.at(offset) === sendId))
        raise(sendId, fates[offset] as number);
    }
    for (const sendId of replicas.get(lastLog.node)?.lastLog.subarray(sendIds.length) ?? []) raise(sendId, Fate.Open);
    for (const replica of finalLog === undefined && partition.deletion === undefined ? replicas.values() : [])
      for (const sendId of replica.sendIds.values) if (bySend[sendId] === Fate.Absent) raise(sendId, Fate.Open);
  }
  // The last leader may never have had a record that was removed before it caught up.
  for (const send of sends.filter(({ id }) => bySend[id] === Fate.Absent))
    if (wasRemovedByPolicy(send) || wasCutAfterExpiry(send)) bySend[send.id] = fateByOutcome(send);
    else if (send.appends.some(wentWithTopic)) bySend[send.id] = Fate.Open;
  const replacements = new Map<number, Placed>();
  for (const { sendId, replacement } of history.lives.flatMap((partition) =>
    wronglyCompacted(partition, sends, bySend),
  )) {
    bySend[sendId] = Fate.Absent;
    if (replacement !== undefined) replacements.set(sendId, replacement);
  }
  const goneUs = ({ id, appends }: Send): number | undefined => {
    const timesUs = [removedUs.get(id), ...appends.map((entry) => dropOf(entry)?.timeUs)].flatMap((each) => each ?? []);
    // A deposed leader can append it after the takeover that dooms it.
    return timesUs.length === 0 ? undefined : Math.max(...timesUs, appends.at(-1)?.timeUs ?? 0);
  };
  return { bySend, logs, replacements, goneUs };
}

/** The fate of the record at each offset of a log. A transactional record is decided by its producer's next marker. */
export function fatesByOffset(sendIds: Int32Array, { producerIds }: PartitionHistory, sends: SendTable): Uint8Array {
  const fates = new Uint8Array(sendIds.length).fill(Fate.Visible);
  const open = new Map<number, number[]>();
  for (let offset = 0; offset < sendIds.length && sends.transactions.length > 0; offset++) {
    const entry = sendIds[offset] as number;
    const marker = markerOf(entry);
    const producerId = marker ? producerIds.values[marker.producer] : sends.get(entry)?.transaction?.producerId;
    if (producerId === undefined) continue;
    const offsets = getOrCreate(open, producerId, (): number[] => []);
    if (marker === undefined) {
      offsets.push(offset);
      fates[offset] = Fate.Open;
    } else {
      for (const each of offsets.splice(0)) fates[each] = marker.isCommit ? Fate.Visible : Fate.Aborted;
    }
  }
  return fates;
}

function restore(
  partition: PartitionHistory,
  { node, sendIds, logStartOffset }: FinalLog,
  sends: SendTable,
): Int32Array {
  const { replicas, compacted, compactedMarkers, removals, discardedIds } = partition;
  const leader = replicas.get(node);
  if (leader === undefined || (logStartOffset === 0 && compacted.size + compactedMarkers.size === 0)) return sendIds;
  // A replica that fell behind retention never saw the markers of what it had before that.
  const restartOffset =
    removals.findLast(({ node: own, event }) => own === node && event.logEndOffset > event.previousEndOffset)?.event
      .logEndOffset ?? 0;
  return sendIds.map((entry, offset) => {
    const held = leader.superseded.get(offset) ?? leader.at(offset);
    const isKnown = offset >= restartOffset || sends.get(held)?.transaction === undefined;
    const isExpired = offset < logStartOffset && !discardedIds.has(held);
    return entry === NO_RECORD && isKnown && (isExpired || partition.wasCompacted(held, offset)) ? held : entry;
  });
}

/** Whether, when its topic was deleted, a replica had it and no leader had taken over without it. What a disk loses after that is no loss. */
export function wentWithTopic(entry: LogEntry): boolean {
  const { replicas } = entry.partition;
  const deletion = entry.partition.deletion ?? unfinishedDeletion(entry);
  if (deletion === undefined) return false;
  const drop = dropOf(entry, deletion.timeUs);
  return (
    drop === undefined ||
    (drop.takeover === undefined &&
      [...replicas.values()].some((replica) => isCopyOf(entry, replica.copyAt(entry.offset, deletion.id))))
  );
}

/** The request that had a replica delete the entry, if the partition has had no leader since. */
function unfinishedDeletion(entry: LogEntry): Stamp | undefined {
  const { deletionRequest: request, finalLog, replicas } = entry.partition;
  if (request === undefined || finalLog !== undefined) return undefined;
  const removals = Array.from(replicas.keys(), (node) => lastCopy(entry, node, Number.POSITIVE_INFINITY)?.removal);
  return removals.some((each) => each?.event.kind === "replica-deleted" && each.id > request.id) ? request : undefined;
}

function wasRemovedByPolicy({ id, log: partition, expiredOffset }: Send): boolean {
  const logStartOffset = partition?.finalLog?.logStartOffset ?? Number.MAX_SAFE_INTEGER;
  return (expiredOffset >= 0 && expiredOffset < logStartOffset) || (partition?.compacted.has(id) ?? false);
}

/** A replica that crashes just after retention has emptied its log can come back with the records and no epochs, and then cuts them. They were owed no longer. */
export function wasCutAfterExpiry({ id, log, expiredOffset }: Send): boolean {
  const isCut = ({ event, sendIds }: PartitionHistory["removals"][number]): boolean =>
    event.kind === "truncate" && event.rule === "high-watermark" && sendIds.includes(id);
  return expiredOffset >= 0 && log !== undefined && log.removals.some(isCut);
}

function fateByOutcome({ transaction }: Send): number {
  if (transaction === undefined || transaction.outcome === "committed") return Fate.Visible;
  return transaction.wasCommitAsked ? Fate.Open : Fate.Aborted;
}

/** Whether a later leader had committed another record in its place. A send that was never acknowledged is then over and done with. */
function wasOverwritten({ send, offset }: Placed, { leaderships, replicas }: PartitionHistory): boolean {
  const entry = send.isAcked ? undefined : send.appendAt(offset);
  return leaderships.some(({ node, endId, highWatermark, event }) => {
    if (entry === undefined || event.leaderEpoch <= entry.leaderEpoch || highWatermark <= offset) return false;
    const copy = replicas.get(node)?.copyAt(offset, endId);
    return copy !== undefined && copy.timestampMs !== GAP && copy.code !== send.id;
  });
}

/** Compaction must leave each key's last visible record, unless that is a tombstone. One that had been overwritten does not count. */
function wronglyCompacted(
  partition: PartitionHistory,
  sends: SendTable,
  bySend: Uint8Array,
): { readonly sendId: number; readonly replacement: Placed | undefined }[] {
  const { compacted, finalLog, replicas } = partition;
  if (finalLog?.batches === undefined || compacted.size === 0) return [];
  const latest = new Map<Bytes | null, { readonly offset: number; readonly lostId: number | undefined }>();
  const revived = new Map<Bytes | null, Placed>();
  const consider = (key: Bytes | null, sendId: number, offset: number, lostId: number | undefined): void => {
    const send = lostId === undefined ? sends.get(sendId) : undefined;
    if (send !== undefined && wasOverwritten({ send, offset }, partition)) revived.set(key, { send, offset });
    else if ((bySend[sendId] ?? 0) >= Fate.Open && offset > (latest.get(key)?.offset ?? -1))
      latest.set(key, { offset, lostId });
  };
  const kept = new Set<number>();
  for (const batch of finalLog.batches) {
    for (const [index, { key, sendId }] of batch.records.entries()) {
      consider(key, sendId, offsetOf(batch, index), undefined);
      kept.add(sendId);
    }
  }
  // A deposed leader may have appended a later copy, which is no part of this log.
  const heldAt = new Map(Array.from(replicas.get(finalLog.node)?.sendIds.values ?? [], (id, offset) => [id, offset]));
  for (const { key, value, sendId } of compacted.values()) {
    const offset = heldAt.get(sendId) ?? sends.get(sendId)?.appends.at(-1)?.offset ?? -1;
    const isOwed = value !== null && offset >= finalLog.logStartOffset && bySend[sendId] === Fate.Visible;
    if (!kept.has(sendId)) consider(key, sendId, offset, isOwed ? sendId : undefined);
  }
  return [...latest].flatMap(([key, { lostId }]) =>
    lostId === undefined ? [] : { sendId: lostId, replacement: revived.get(key) },
  );
}
