// A replica's segment files and indexes, and the way that a read finds one offset in them.

import type { Log } from "../../model/log/log.ts";
import { INDEX_ENTRY_BYTES } from "../../model/log/offset-index.ts";
import { type Segment, segmentFileName } from "../../model/log/segment.ts";
import { brokerHost, NO_BROKER, type TopicPartition } from "../../model/protocol/names.ts";
import type { Cluster } from "../../scenarios/run/cluster.ts";
import { floorIndex } from "../../sim/collections.ts";
import { columns, counted, joinSections, number, offsetRange } from "../words/phrases.ts";

export interface IndexRow {
  readonly offset: number;
  readonly positionBytes: number;
}

export interface SegmentDescription {
  readonly file: string;
  readonly sizeBytes: number;
  readonly batches: number;
  /** Null if it is empty. */
  readonly firstOffset: number | null;
  readonly lastOffset: number | null;
  readonly index: readonly IndexRow[];
}

export interface Lookup {
  readonly offset: number;
  readonly file: string;
  /** The index entries that the binary search looked at, in order. */
  readonly probes: readonly IndexRow[];
  /** Where the scan starts, and how many batches it passes over. */
  readonly startBytes: number;
  readonly skippedBatches: number;
  /** The first batch with this offset or a later one. Null if the segment has none. */
  readonly batch: { readonly baseOffset: number; readonly lastOffset: number; readonly positionBytes: number } | null;
}

export interface ReplicaDescription {
  readonly kind: "replica";
  readonly partition: TopicPartition;
  readonly broker: number;
  /** Empty if the broker is not running, or has no such replica. */
  readonly segments: readonly SegmentDescription[];
  readonly lookup?: Lookup | undefined;
  readonly text: string;
}

/** A longer index is printed with its middle left out. The JSON has it all. */
const MAX_ENTRIES_SHOWN = 10;

export function describeReplica(
  cluster: Cluster,
  partition: TopicPartition,
  brokerId: number | undefined,
  offset: number | undefined,
): ReplicaDescription {
  const broker = brokerId ?? cluster.history.allPartitions.get(partition)?.state?.leader ?? NO_BROKER;
  const host = brokerHost(broker);
  const absent = (text: string): ReplicaDescription => ({ kind: "replica", partition, broker, segments: [], text });
  if (broker === NO_BROKER) return absent(`${partition} has no leader. Name a broker to see its replica.`);
  const logs = cluster.node(host).host.process && cluster.servers.get(host)?.broker?.logs;
  if (logs === undefined) return absent(`${host} is not running, or has yet to load its logs.`);
  const log = logs.logs.get(partition);
  if (log === undefined) return absent(`${host} has no replica of ${partition}.`);

  const segments = log.segments.map(describeSegment);
  const isInRange = offset !== undefined && offset >= log.logStartOffset && offset < log.logEndOffset;
  const lookup = isInRange ? lookUp(log, offset) : undefined;
  const shown =
    segments.find(({ file }) => file === lookup?.file) ?? segments.findLast(({ index }) => index.length > 0);
  const sections = [
    [
      `${host}: ${partition}/  log start ${log.logStartOffset}, high watermark ${log.highWatermark}, log end ${log.logEndOffset}`,
      ...columns([["FILE", "BYTES", "CONTENTS"], ...segments.flatMap(fileRows)]),
    ],
    shown === undefined ? [] : indexLines(shown),
    lookup === undefined ? [] : lookupLines(lookup, segments.length, shown?.index.length ?? 0),
    offset === undefined || isInRange ? [] : [`Offset ${offset} is not in this log.`],
  ];
  const text = joinSections(sections);
  return { kind: "replica", partition, broker, segments, lookup, text };
}

function describeSegment({ baseOffset, sizeBytes, batches, index }: Segment): SegmentDescription {
  return {
    file: segmentFileName(baseOffset),
    sizeBytes,
    batches: batches.length,
    firstOffset: batches[0]?.baseOffset ?? null,
    lastOffset: batches.at(-1)?.lastOffset ?? null,
    index: index.entries.map(({ offset, positionBytes }) => ({ offset, positionBytes })),
  };
}

function lookUp({ segments }: Log, offset: number): Lookup {
  const { baseOffset, batches, index } = segments[
    Math.max(
      0,
      floorIndex(segments, (each) => each.baseOffset, offset),
    )
  ] as Segment;
  const probes: IndexRow[] = [];
  const start = index.lookup(offset, (entry) =>
    probes.push({ offset: entry.offset, positionBytes: entry.positionBytes }),
  );
  const { slot: firstSlot = 0, positionBytes: startBytes = 0 } = start ?? {};
  let [slot, positionBytes] = [firstSlot, startBytes];
  for (let batch = batches[slot]; batch !== undefined && batch.lastOffset < offset; batch = batches[++slot])
    positionBytes += batch.sizeBytes;
  const found = batches[slot];
  return {
    offset,
    file: segmentFileName(baseOffset),
    probes,
    startBytes,
    skippedBatches: slot - firstSlot,
    batch: found === undefined ? null : { baseOffset: found.baseOffset, lastOffset: found.lastOffset, positionBytes },
  };
}

function indexFileName(logFile: string): string {
  return logFile.replace(/log$/, "index");
}

function fileRows({ file, sizeBytes, batches, firstOffset, lastOffset, index }: SegmentDescription): string[][] {
  const offsets = firstOffset === null || lastOffset === null ? "" : `, ${offsetRange(firstOffset, lastOffset + 1)}`;
  return [
    [indexFileName(file), number(index.length * INDEX_ENTRY_BYTES), counted(index.length, "entry", "entries")],
    [file, number(sizeBytes), counted(batches, "batch", "batches") + offsets],
  ];
}

/** In the words of `kafka-dump-log.sh`. */
function indexLines({ file, index }: SegmentDescription): string[] {
  const lines = index.map(({ offset, positionBytes }) => `offset: ${offset} position: ${positionBytes}`);
  const hidden = lines.length - MAX_ENTRIES_SHOWN;
  if (hidden > 1) lines.splice(MAX_ENTRIES_SHOWN / 2, hidden, `(${number(hidden)} more)`);
  return [`Dumping ${indexFileName(file)}`, ...lines];
}

function lookupLines(
  { offset, file, probes, startBytes, skippedBatches, batch }: Lookup,
  segments: number,
  entries: number,
): string[] {
  const search =
    probes.length === 0
      ? "Its index is empty"
      : `A binary search of its ${counted(entries, "index entry", "index entries")} looks at ${probes.map((each) => each.offset).join(", ")}`;
  const end =
    batch === null
      ? "reaches the end of the file. Compaction has removed the offset, so the read goes on in the next segment"
      : `finds the batch with ${offsetRange(batch.baseOffset, batch.lastOffset + 1)} at byte ${number(batch.positionBytes)}`;
  return [
    `Looking up offset ${offset}:`,
    `1. Of ${counted(segments, "segment")}, the last whose name is not above it is ${file}.`,
    `2. ${search}, so the scan starts at byte ${number(startBytes)}.`,
    `3. The scan passes over ${counted(skippedBatches, "batch", "batches")}, and ${end}.`,
  ];
}
