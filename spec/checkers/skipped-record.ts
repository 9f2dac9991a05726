// skipped-record: a consumer or a group moved past a record that never took effect.
// Its duty covers records that retention has since deleted, but not those that were aborted or compacted away.

import type { PositionEvent } from "../../model/protocol/events.ts";
import { topicOf } from "../../model/protocol/names.ts";
import { groupBy } from "../../sim/collections.ts";
import type { Entry } from "../history/events.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { type ReaderHistory, readerName } from "../history/reader-history.ts";
import type { Send } from "../history/send.ts";
import { Fate, type Fates } from "./fates.ts";
import { excuseForLostWrite } from "./lost-write.ts";
import { isOutstanding, type Tally } from "./processing.ts";
import { excuseForDamage, type ReaderTerms, type Terms } from "./terms.ts";
import type { Copy, Excuse, SkippedRecord } from "./violation.ts";

interface Case extends Copy {
  readonly partition: PartitionHistory;
  readonly reader: ReaderHistory;
  readonly own: ReaderTerms;
  readonly wasRead: boolean;
  /** The reader got another record at this offset, so the log has changed under it. */
  readonly wasOtherRead: boolean;
  /** What a worker made of the record, and was told had been written. */
  readonly output: Send | undefined;
  /** When the reader's group became stable. */
  readonly rebalanceEndsUs: readonly number[];
}

export function skippedRecords(tally: Tally, history: History, terms: Terms, fates: Fates): SkippedRecord[] {
  const { name, terms: own } = tally;
  const { sends } = history;
  const partitions = history.partitionsOf(...own.topics);
  const hasRetention = partitions.some(({ finalLog }) => finalLog?.logStartOffset);
  const expired = groupBy(
    hasRetention ? sends.filter((send) => send.expiredOffset >= 0 && send.committedUs >= 0) : [],
    (send) => send.partition,
  );
  let outputs: Map<number | undefined, Send[]> | undefined;
  const rebalanceEndsUs = history.milestones
    .filter(({ event }) => event.kind === "group-stable" && readerName("", event.group) === name)
    .map(({ timeUs }) => timeUs);
  return partitions.flatMap((partition) => {
    const reader = partition.readers.get(name);
    const skipped =
      reader === undefined
        ? []
        : passedOver(partition, reader, expired.get(partition.name) ?? [], tally, history, fates);
    if (reader === undefined || skipped.length === 0) return [];
    const reads = reader.reads.of(new Set(skipped.map(({ send }) => send.id)));
    const readOffsets = new Set(reader.reads.offsets.values);
    outputs ??= groupBy(
      sends.filter((send) => own.members.includes(send.sender.name) && send.isConfirmed),
      ({ source }) => source?.id,
    );
    return skipped.map(({ send, offset }): SkippedRecord => {
      const wasRead = (reads.get(send.id)?.length ?? 0) > 0;
      const found = {
        send,
        offset,
        partition,
        reader,
        own,
        wasRead,
        wasOtherRead: !wasRead && readOffsets.has(offset),
        output: outputs?.get(send.id)?.at(-1),
        rebalanceEndsUs,
      };
      return {
        kind: "skipped-record",
        partition: partition.name,
        ...explain(found, history, terms),
        reader: name,
        send,
        offset,
      };
    });
  });
}

function passedOver(
  partition: PartitionHistory,
  reader: ReaderHistory,
  expired: readonly Send[],
  tally: Tally,
  history: History,
  fates: Fates,
): Copy[] {
  const log = fates.logs.get(partition.name);
  const logStartOffset = partition.finalLog?.logStartOffset ?? 0;
  const { sends } = history;
  const startOffset = dutyStartOf(partition, reader, history);
  const endOffset = Math.min(pointOfNoReturn(reader, tally.terms), log?.sendIds.length ?? 0);
  const skipped = new Map<number, Copy>();
  const consider = (sendId: number, offset: number): void => {
    if (offset < startOffset || offset >= endOffset || !isOutstanding(sendId, partition, tally, history, fates)) return;
    const origin = sends.originOf(sendId);
    if (!skipped.has(origin)) skipped.set(origin, { send: history.send(sendId), offset });
  };
  for (const { id, expiredOffset } of expired) if (expiredOffset < logStartOffset) consider(id, expiredOffset);
  for (let offset = logStartOffset; offset < endOffset; offset++) {
    if (log?.fates[offset] === Fate.Visible) consider(log.sendIds[offset] as number, offset);
  }
  return [...skipped.values()];
}

/** Its first position; but all of a partition that was added while it was reading the topic. */
export function dutyStartOf(partition: PartitionHistory, { name, moves }: ReaderHistory, { topics }: History): number {
  const createdUs = partition.states[0]?.timeUs ?? 0;
  const wasReading = topics
    .get(topicOf(partition.name))
    ?.some(({ readers }) => (readers.get(name)?.moves[0]?.timeUs ?? createdUs) < createdUs);
  return wasReading ? 0 : (moves[0]?.event.offset ?? 0);
}

/** A record that has been read may still be on its way to a destination, or be read again. */
export function pointOfNoReturn(
  { position, committedOffset, moves, stores }: ReaderHistory,
  { destination, isExternal }: ReaderTerms,
): number {
  if (destination === undefined || isExternal) return position;
  const move = moves.at(-1);
  const stored = stores.length > 0 ? stores.at(stores.length - 1) : undefined;
  const storedSinceMove = stored !== undefined && stored.timeUs >= (move?.timeUs ?? 0) ? stored.offset + 1 : 0;
  return Math.max(move?.event.offset ?? 0, destination === "topic" ? committedOffset : storedSinceMove);
}

function explain(found: Case, history: History, terms: Terms): { timeUs: number; excuse: Excuse | undefined } {
  const { partition, reader, send, offset, wasRead, wasOtherRead, output } = found;
  if (output !== undefined) return { timeUs: output.resultUs, excuse: excuseForLostWrite(output, history, terms) };
  const lastChance = reader.moves.findLastIndex(({ event }) => event.offset <= offset);
  const jump = reader.moves[lastChance + 1] ?? jumpThatStands(found, lastChance);
  const sinceUs = Math.max(reader.moves[lastChance]?.timeUs ?? 0, send.appends[0]?.timeUs ?? 0);
  if (jump !== undefined && !wasOtherRead)
    return { timeUs: jump.timeUs, excuse: excuseForJump(jump, found, history, terms) };
  const { timesUs, offsets } = reader.reads;
  const next = timesUs.values.findIndex((timeUs, index) => timeUs >= sinceUs && (offsets.at(index) as number) > offset);
  const timeUs = timesUs.at(next) ?? (found.own.isExternal ? history.endUs : sinceUs);
  const lostDisk = partition.diskLosses.some((loss) => loss.timeUs <= timeUs) ? "disk-loss" : undefined;
  // A stored offset has no epoch, and a worker's offsets can outlive its output.
  const isBlind = found.own.destination === "with-offsets" || wasRead || jump !== undefined;
  return {
    timeUs,
    excuse: lostDisk ?? (isBlind ? excuseForDamage(history, terms, involved(found, terms), 0) : undefined),
  };
}

/**
 * An earlier jump past the record that going back did not undo: a seek, since the sink refuses whatever is below its stored
 * offset; or the start of a member that then read on from there, while the one that went back was a zombie.
 */
function jumpThatStands({ reader, own, offset }: Case, lastChance: number): Entry<PositionEvent> | undefined {
  const { moves } = reader;
  const isPast = ({ event }: Entry<PositionEvent>): boolean => event.offset > offset;
  const seek =
    own.destination === "with-offsets"
      ? moves.findLast((move) => move.event.reason === "seek" && isPast(move))
      : undefined;
  const rival = moves.findLast(({ node }) => node !== moves[lastChance]?.node);
  return seek ?? (rival?.event.reason === "start" && isPast(rival) ? rival : undefined);
}

function excuseForJump(
  { timeUs, event }: Entry<PositionEvent>,
  found: Case,
  history: History,
  terms: Terms,
): Excuse | undefined {
  const { own, reader, send, partition } = found;
  if (event.reason === "seek") return "seek";
  if (event.reason === "out-of-range") return send.expiredOffset >= 0 ? "retention" : "offset-reset";
  if (event.reason === "committed" && (own.commits === "before" || own.commits === "mixed"))
    return "commit-before-processing";
  if (event.reason === "start") {
    // A member asks for the committed offset when it is given the partition, and a zombie may commit one just after.
    const assignedUs = found.rebalanceEndsUs.findLast((endUs) => endUs <= timeUs);
    const hadCommitted = (reader.commits.timesUs.at(0) ?? timeUs) < (assignedUs ?? timeUs);
    if (!hadCommitted) return "offset-reset";
    const expiry = history
      .offsetExpiries(reader.name)
      .findLast((entry) => entry.timeUs <= timeUs && entry.event.partitions.includes(partition.name));
    if (expiry !== undefined) return expiry.event.wasAbandoned ? "offsets-expired" : undefined;
  }
  return excuseForDamage(history, terms, involved(found, terms), 0);
}

function involved({ own, partition }: Case, terms: Terms): (string | undefined)[] {
  return [
    partition.name,
    own.coordinatorPartition,
    ...own.members.map((member) => terms.producers.get(member)?.coordinatorPartition),
  ];
}
