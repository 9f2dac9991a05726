// Log compaction: keeps the last record of each key, at its own offset. It takes no time, and each
// replica does it by itself. Follows LogCleaner. A marker goes as a tombstone does, once its transaction has no batch left.

import { MS } from "../../sim/time.ts";
import type { Switches } from "../config/switches.ts";
import type { ModelContext } from "../protocol/events.ts";
import {
  type Bytes,
  copyOfBatch,
  type KafkaRecord,
  type Magic,
  magicOf,
  NO_TIMESTAMP,
  offsetOf,
  packed,
  type RecordBatch,
  sizeOfBatch,
} from "../protocol/records.ts";
import { AbortedFilter } from "./aborted-filter.ts";
import { assertCompacted } from "./cleaner-invariants.ts";
import type { Log } from "./log.ts";
import type { Segment } from "./segment.ts";

/** Compacts the log if enough of it is dirty. The cleaner's thread dies if it meets a record with no key that an old broker let in. */
export function compactIfDue(log: Log, context: ModelContext, switches: Switches): "not-due" | "compacted" | "died" {
  const magic = magicOf(switches);
  const stableOffset = log.producers.firstUnstableOffset(
    log.highWatermark,
    switches.cleanerStopsAtHw ? log.highWatermark : log.logEndOffset,
  );
  const { config } = log;
  const nowMs = context.nowUs / MS;
  // The active segment, open transactions and records younger than the minimum lag are out of reach.
  const firstUncleanable = log.segments.findIndex((segment, index) => {
    const next = log.segments[index + 1];
    const isTooYoung = config.minCompactionLagMs > 0 && segment.maxTimestampMs > nowMs - config.minCompactionLagMs;
    return next === undefined || isTooYoung || next.baseOffset > stableOffset;
  });
  const cleanable = log.segments.slice(0, firstUncleanable);
  const clean = cleanable.filter(({ baseOffset }) => baseOffset < log.firstDirtyOffset);
  const dirty = cleanable.slice(clean.length);
  const oldestDirtyMs = dirty[0]?.batches[0]?.maxTimestampMs;
  if (oldestDirtyMs === undefined) return "not-due";
  const isOverdue = oldestDirtyMs !== NO_TIMESTAMP && nowMs - oldestDirtyMs > config.maxCompactionLagMs;
  if (!isOverdue && bytesOf(dirty) <= config.minCleanableRatio * bytesOf(cleanable)) return "not-due";
  const isKeyless = ({ records }: RecordBatch): boolean => records.some(({ key }) => key === null);
  if (!switches.compactionNeedsKeys && dirty.some(({ batches }) => batches.some(isKeyless))) return "died";
  const firstUncleanableOffset = (log.segments[firstUncleanable] as Segment).baseOffset;
  if (dirty.length > 1 && context.buggify("partial-compaction")) {
    dirty.length = 1;
    cleanable.length = clean.length + 1;
  }

  // Before KIP-534, a tombstone goes once its segment is this much older than the last clean one.
  const horizonUs = (clean.at(-1)?.file.modifiedUs ?? Number.NEGATIVE_INFINITY) - config.deleteRetentionMs * MS;
  const keepsTombstones = ({ deleteHorizonMs = Number.POSITIVE_INFINITY }: RecordBatch, { file }: Segment): boolean =>
    switches.deleteHorizonInBatch ? nowMs < deleteHorizonMs : file.modifiedUs > horizonUs;
  const newHorizonMs = switches.deleteHorizonInBatch ? nowMs + config.deleteRetentionMs : undefined;
  const endOffset = (log.segments[cleanable.length] as Segment).baseOffset;
  const latest = latestOffsets(dirty, abortedIn(log, dirty, endOffset));
  const aborted = abortedIn(log, cleanable, endOffset);
  if (stableOffset < log.highWatermark) log.probe("compaction-below-unstable-transaction");
  if (endOffset > log.highWatermark) log.probe("compaction-of-uncommitted");
  if (cleanable.some(({ baseOffset }) => baseOffset < log.logStartOffset)) log.probe("compaction-below-log-start");
  const isKeptEmpty = (batch: RecordBatch, group: readonly Segment[]): boolean =>
    log.producers.isLastDataBatch(batch) ||
    (switches.cleanerKeepsLastBatch && batch.lastOffset + 1 === firstUncleanableOffset) ||
    // Retention can make a segment's start the log's, and with that the start of an epoch.
    (switches.cleanerKeepsEpochStart && (batch === group[0]?.batches[0] || log.epochs.startsIn(batch)));
  const before = cleanable.flatMap(({ batches }) => batches);
  const removed: KafkaRecord[] = [];
  const spentMarkers = markersWithoutData(before);
  const markerOffsets: number[] = [];
  for (const group of groupBySize(cleanable, config.segmentBytes)) {
    const batches = group.flatMap((segment) =>
      segment.batches.flatMap((batch) => {
        const isAborted = aborted.isAborted(batch);
        if (isAborted) log.probe("compaction-of-aborted");
        const keeps = ({ key, value }: KafkaRecord, offset: number): boolean =>
          !isAborted &&
          key !== null &&
          offset >= (latest.get(key) ?? 0) &&
          (value !== null || keepsTombstones(batch, segment));
        let kept = batch.producer?.marker ? batch : filterBatch(batch, keeps, removed, magic, newHorizonMs);
        if (spentMarkers.has(batch.lastOffset)) {
          kept = ageMarker(batch, keepsTombstones(batch, segment), magic, newHorizonMs);
          if (kept.records.length === 0) markerOffsets.push(batch.lastOffset);
        }
        if (kept.records.length > 0) return [kept];
        if (!isKeptEmpty(batch, group)) return [];
        log.probe("compaction-keeps-empty-batch");
        return [kept];
      }),
    );
    if (group.length > 1) log.probe("compaction-merges-segments");
    if (batches.length === 0) log.probe("compaction-empties-segment");
    log.replaceSegments(group, batches);
  }
  log.firstDirtyOffset = endOffset;
  log.producers.forgetAborts(spentMarkers);
  assertCompacted(log, before, (dirty[0] as Segment).baseOffset, switches, nowMs);
  context.emit({
    kind: "compact",
    partition: log.partition,
    records: removed,
    ...(markerOffsets.length > 0 && { markerOffsets }),
  });
  return "compacted";
}

function bytesOf(segments: readonly Segment[]): number {
  return segments.reduce((total, { sizeBytes }) => total + sizeBytes, 0);
}

function abortedIn(log: Log, segments: readonly Segment[], endOffset: number): AbortedFilter {
  return new AbortedFilter(log.producers.abortedBetween(segments[0]?.baseOffset ?? 0, endOffset - 1));
}

function latestOffsets(segments: readonly Segment[], aborted: AbortedFilter): Map<Bytes, number> {
  const latest = new Map<Bytes, number>();
  for (const batch of segments.flatMap(({ batches }) => batches)) {
    if (aborted.isAborted(batch) || batch.producer?.marker) continue;
    for (const [index, { key }] of batch.records.entries()) if (key !== null) latest.set(key, offsetOf(batch, index));
  }
  return latest;
}

/** The offsets of the markers that follow no batch of their transaction, not even an empty one. */
function markersWithoutData(batches: readonly RecordBatch[]): Set<number> {
  const offsets = new Set<number>();
  const writing = new Set<number>();
  for (const { producer, lastOffset } of batches) {
    if (!producer?.isTransactional) continue;
    if (producer.marker === undefined) writing.add(producer.producerId);
    else if (!writing.delete(producer.producerId)) offsets.add(lastOffset);
  }
  return offsets;
}

/** Gives a marker its horizon, or empties it. An empty one tells its readers nothing, so it names no producer. */
function ageMarker(batch: RecordBatch, isKept: boolean, magic: Magic, newHorizonMs: number | undefined): RecordBatch {
  const changes = isKept
    ? { deleteHorizonMs: batch.deleteHorizonMs ?? newHorizonMs }
    : { sizeBytes: sizeOfBatch(magic, []), records: [], offsets: [], producer: undefined };
  return Object.assign(copyOfBatch(batch), changes);
}

/** Neighbouring segments are merged while together they are no larger than one may be. */
function groupBySize(segments: readonly Segment[], maxBytes: number): Segment[][] {
  const groups: Segment[][] = [];
  for (const segment of segments) {
    const group = groups.at(-1);
    if (group !== undefined && bytesOf(group) + segment.sizeBytes <= maxBytes) group.push(segment);
    else groups.push([segment]);
  }
  return groups;
}

/** The batch keeps its range of offsets, and so its range of sequences. It gets `newHorizonMs` if it keeps a tombstone and has no horizon. */
function filterBatch(
  batch: RecordBatch,
  keeps: (record: KafkaRecord, offset: number) => boolean,
  removed: KafkaRecord[],
  magic: Magic,
  newHorizonMs: number | undefined,
): RecordBatch {
  const records: KafkaRecord[] = [];
  const offsets: number[] = [];
  for (const [index, record] of batch.records.entries()) {
    const isKept = keeps(record, offsetOf(batch, index));
    (isKept ? records : removed).push(record);
    if (isKept) offsets.push(offsetOf(batch, index));
  }
  const deleteHorizonMs =
    batch.deleteHorizonMs ?? (records.some(({ value }) => value === null) ? newHorizonMs : undefined);
  if (records.length === batch.records.length && deleteHorizonMs === batch.deleteHorizonMs) return batch;
  const rest = Object.assign(copyOfBatch(batch), {
    sizeBytes: sizeOfBatch(magic, records),
    records,
    offsets,
    deleteHorizonMs,
  });
  if (batch.payload !== undefined) return batch.payload.rewrite(rest);
  return batch.compression === undefined ? rest : packed(rest, magic, batch.compression);
}
