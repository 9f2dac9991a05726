// skipped-record: a consumer or a group moved past a record that never took effect.
// Its duty covers records that retention or the topic's deletion has since removed, but not those that were aborted or compacted away.

import type { PositionEvent } from "../../model/protocol/events.ts";
import { topicOf } from "../../model/protocol/names.ts";
import { floorIndex, groupBy } from "../../sim/collections.ts";
import { dropOf } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { Handling, ReaderHistory } from "../history/reader-history.ts";
import type { Send } from "../history/send.ts";
import { Fate, type Fates } from "./fates.ts";
import type { Placed, SkippedRecord } from "./instances.ts";
import { decidingMarker, lostAbortOf } from "./markers.ts";
import { isOutstanding, type Tally } from "./processing.ts";
import { faultBefore, subscribedUs } from "./reader-start.ts";
import type { ReaderRole } from "./workload.ts";

export function skippedRecords(tally: Tally, history: History, fates: Fates): SkippedRecord[] {
  const { name, role } = tally;
  const { sends } = history;
  const partitions = history.livesOf(...role.topics);
  const hasRetention = partitions.some(({ lastLog }) => lastLog?.logStartOffset);
  const expired = groupBy(
    hasRetention ? sends.filter((send) => send.expiredOffset >= 0 && send.committedUs >= 0) : [],
    (send) => send.log,
  );
  const dutyStartOf = dutyStarts(name, role, history);
  let outputs: Map<number | undefined, Send[]> | undefined;
  return partitions.flatMap((partition) => {
    const reader = partition.readers.get(name);
    if (reader === undefined) return [];
    const range = [dutyStartOf(partition), pointOfNoReturn(partition, reader, role)] as const;
    const skipped = passedOver(partition, range, expired.get(partition) ?? [], tally, history, fates);
    if (skipped.length === 0) return [];
    const readsAt = reader.reads.of(
      "offsets",
      skipped.map(({ offset }) => offset),
    );
    const readsOf = reader.reads.of(
      "sendIds",
      skipped.map(({ send }) => send.id),
    );
    outputs ??= groupBy(
      sends.filter((send) => role.members.includes(send.sender.name) && send.isConfirmed),
      ({ source }) => source?.id,
    );
    return skipped.flatMap(({ send, offset }): SkippedRecord[] => {
      const read = readsOf.get(send.id)?.at(-1) ?? readsAt.get(offset)?.at(-1);
      const output = outputs?.get(send.id)?.at(-1);
      // One that was read might yet have been read again, had its topic not been deleted.
      const isCutShort = partition.deletion !== undefined && read?.event.sendId === send.id;
      const readOn = role.isOnWire || isCutShort ? undefined : readBeyond(reader, { send, offset }, read, history);
      const move = jumpOver(reader, role, offset, readOn);
      // A record that was read and not acted on is given up only at the next move. Any other is passed by reading on.
      const jump =
        move !== undefined && (read?.event.sendId === send.id || move.id < (readOn?.id ?? move.id + 1))
          ? move
          : undefined;
      const commit = role.isOnWire ? commitPast(reader, offset) : undefined;
      const facts = { partition, reader, send, offset, read, jump, output, commit };
      const passedUs = output
        ? history.endUs
        : (jump?.timeUs ?? (commit && Math.max(commit.timeUs, read?.timeUs ?? 0)) ?? readOn?.timeUs);
      // The record took the place of one that was read, and then its leader went for good. The reader could yet have rewound.
      const isUnreadable = partition.finalLog === undefined && partition.deletion === undefined;
      if (isUnreadable && passedUs === undefined && read !== undefined && read.event.sendId !== send.id) return [];
      const timeUs = Math.max(
        passedUs ?? partition.deletion?.timeUs ?? history.endUs,
        send.appendAt(offset)?.timeUs ?? 0,
        role.readsCommitted && lostAbortOf(send, offset) ? (decidingMarker(send, offset)?.timeUs ?? 0) : 0,
      );
      return [{ kind: "skipped-record", timeUs, ...facts }];
    });
  });
}

/** The commit that took the group past the record for good. */
function commitPast({ commits }: ReaderHistory, offset: number): SkippedRecord["commit"] {
  return commits[commits.findLastIndex(({ event }) => event.offset <= offset) + 1];
}

function passedOver(
  partition: PartitionHistory,
  [startOffset, endOffset]: readonly [number, number],
  expired: readonly Send[],
  tally: Tally,
  history: History,
  fates: Fates,
): Placed[] {
  const log = fates.logs.get(partition);
  const logStartOffset = partition.lastLog?.logStartOffset ?? 0;
  const limit = Math.min(endOffset, log?.sendIds.length ?? 0);
  const skipped = new Map<number, Placed>();
  const consider = (sendId: number, offset: number): void => {
    if (offset < startOffset || offset >= limit || !isOutstanding(sendId, partition, tally, history, fates)) return;
    const origin = history.sends.originOf(sendId);
    if (!skipped.has(origin)) skipped.set(origin, { send: history.send(sendId), offset });
  };
  for (const { id, expiredOffset } of expired) if (expiredOffset < logStartOffset) consider(id, expiredOffset);
  for (let offset = logStartOffset; offset < limit; offset++) {
    if (log?.fates[offset] === Fate.Visible) consider(log.sendIds[offset] as number, offset);
  }
  return [...skipped.values()];
}

/**
 * The first offset that a reader answers for: its first position. But it answers for all of a partition that was added,
 * or created again, while it was reading the topic; and a fault that puts off its first position does not put off its duty.
 */
export function dutyStarts(name: string, role: ReaderRole, history: History): (partition: PartitionHistory) => number {
  const firstMoves = new Map<string, number>();
  for (const { name: partition, readers } of history.livesOf(...role.topics)) {
    const [topic, id] = [topicOf(partition), readers.get(name)?.moves[0]?.id ?? Number.POSITIVE_INFINITY];
    firstMoves.set(topic, Math.min(id, firstMoves.get(topic) ?? id));
  }
  let committed: Map<PartitionHistory | undefined, Send[]> | undefined;
  return (partition) => {
    const isAdded = (firstMoves.get(topicOf(partition.name)) as number) < (partition.creation?.id ?? 0);
    const [move] = partition.readers.get(name)?.moves ?? [];
    if (role.isOnWire) {
      const wasMissed = isAdded && partition.predecessor === undefined && move?.event.reason === "start";
      return wasMissed ? 0 : (move?.event.offset ?? Number.POSITIVE_INFINITY);
    }
    if (isAdded) return 0;
    const fault = move && faultBefore(move, role, history);
    if (move === undefined || fault === undefined) return move?.event.offset ?? 0;
    const sinceUs = Math.max(fault.timeUs, subscribedUs(role, history));
    // Retention may have taken them from the log since, so they are found by their sends.
    committed ??= groupBy(
      history.sends.filter(({ committedUs }) => committedUs >= 0),
      ({ log }) => log,
    );
    const later = committed.get(partition)?.filter(({ committedUs }) => committedUs > sinceUs) ?? [];
    return later.reduce((first, { appends }) => Math.min(first, appends.at(-1)?.offset ?? first), move.event.offset);
  };
}

/** A record that has been read may still be on its way to a destination, or be read again. */
export function pointOfNoReturn(
  { deletion }: PartitionHistory,
  { position, committedOffset, moves, stores }: ReaderHistory,
  { destination, isExternal, isOnWire }: ReaderRole,
): number {
  if (isOnWire) return Math.max(committedOffset, moves.at(-1)?.event.offset ?? 0);
  if (deletion !== undefined) return Number.MAX_SAFE_INTEGER;
  if (destination === undefined || isExternal) return position;
  const [move, stored] = [moves.at(-1), stores.last];
  const storedSinceMove = stored !== undefined && stored.timeUs >= (move?.timeUs ?? 0) ? stored.event.offset + 1 : 0;
  return Math.max(move?.event.offset ?? 0, destination === "topic" ? committedOffset : storedSinceMove);
}

/**
 * The move after the reader's last chance at the offset. Failing that, an earlier jump that going back did not undo: a seek, since the sink
 * refuses whatever is below its stored offset; or the move of a member that then read on from there, while the one that went back was a zombie.
 */
function jumpOver(
  { moves }: ReaderHistory,
  { destination }: ReaderRole,
  offset: number,
  readOn: Handling | undefined,
): Observation<PositionEvent> | undefined {
  const isPast = ({ event }: Observation<PositionEvent>): boolean => event.offset > offset;
  const lastChance = moves.findLastIndex((move) => !isPast(move));
  const seek =
    destination === "with-offsets" ? moves.findLast((move) => move.event.reason === "seek" && isPast(move)) : undefined;
  const rival = moves.findLast(({ node }) => node !== moves[lastChance]?.node);
  const wentOn =
    rival !== undefined && isPast(rival) && (rival.event.reason === "start" || rival.node === readOn?.node);
  return moves[lastChance + 1] ?? seek ?? (wentOn ? rival : undefined);
}

/** The first read beyond the record since the reader's last chance at it. */
function readBeyond(
  { reads, moves }: ReaderHistory,
  { send, offset }: Placed,
  read: Handling | undefined,
  history: History,
): Handling | undefined {
  // A record can leave the log and come back with a later leader. Reading what was in its place meanwhile is no skip.
  const other = read?.event.sendId === send.id ? undefined : history.sends.get(read?.event.sendId)?.appendAt(offset);
  const replacedUs = (other && dropOf(other)?.timeUs) ?? 0;
  const lastChance = moves.findLast(({ event }) => event.offset <= offset);
  const sinceUs = Math.max(lastChance?.timeUs ?? 0, send.appendAt(offset)?.timeUs ?? 0, read?.timeUs ?? 0, replacedUs);
  const timesUs = reads.timesUs.values;
  for (let index = floorIndex(timesUs, (timeUs) => timeUs, sinceUs - 1) + 1; index < timesUs.length; index++)
    if ((reads.offsets.at(index) as number) > offset) return reads.at(index);
  return undefined;
}
