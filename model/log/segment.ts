// One file of a log, with its index. The index is kept in memory and rebuilt when the segment is opened.

import type { AppendFile } from "../../sim/disk.ts";
import { memoized } from "../../sim/memoized.ts";
import { NO_TIMESTAMP, type RecordBatch } from "../protocol/records.ts";
import { OffsetIndex } from "./offset-index.ts";

export const segmentFileName: (baseOffset: number) => string = memoized(
  (baseOffset) => `${String(baseOffset).padStart(20, "0")}.log`,
);

export interface SegmentOptions {
  readonly indexIntervalBytes: number;
  readonly indexByLastOffset: boolean;
  readonly createdMs: number;
  readonly rollJitterMs: number;
}

/** A reader that has kept up finds its batch among this many at the end, with no index lookup. */
const TAIL_BATCHES = 4;

export class Segment {
  readonly batches: readonly RecordBatch[];
  readonly index: OffsetIndex;
  sizeBytes = 0;
  maxTimestampMs: number = NO_TIMESTAMP;

  constructor(
    readonly baseOffset: number,
    readonly file: AppendFile<RecordBatch>,
    readonly options: SegmentOptions,
  ) {
    this.batches = file.items;
    this.index = new OffsetIndex(options.indexIntervalBytes);
    for (const [slot, batch] of this.batches.entries()) {
      this.noteAppend(batch, batch, slot, batch.sizeBytes);
      this.maxTimestampMs = Math.max(this.maxTimestampMs, batch.maxTimestampMs);
    }
  }

  get nextOffset(): number {
    const last = this.batches.at(-1);
    return last === undefined ? this.baseOffset : last.lastOffset + 1;
  }

  append(batches: readonly RecordBatch[], sizeBytes: number): void {
    this.noteAppend(
      batches[0] as RecordBatch,
      batches[batches.length - 1] as RecordBatch,
      this.batches.length,
      sizeBytes,
    );
    for (const batch of batches) {
      this.file.append(batch);
      if (batch.maxTimestampMs > this.maxTimestampMs) this.maxTimestampMs = batch.maxTimestampMs;
    }
  }

  /** The slot of the first batch that holds the offset or a later one; the batch count if none does. */
  slotOf(offset: number): number {
    const { batches } = this;
    let slot = Math.max(0, batches.length - TAIL_BATCHES);
    if (slot > 0 && (batches[slot] as RecordBatch).baseOffset > offset) slot = this.index.lookup(offset)?.slot ?? 0;
    while (slot < batches.length && (batches[slot] as RecordBatch).lastOffset < offset) slot++;
    return slot;
  }

  /** Removes the batch that holds the offset, and all later ones. Returns the first offset removed. */
  truncateTo(offset: number): number {
    const slot = this.slotOf(offset);
    const firstRemoved = Math.min(offset, this.batches[slot]?.baseOffset ?? offset);
    this.file.truncate(slot);
    this.index.truncateTo(firstRemoved);
    this.sizeBytes = 0;
    this.maxTimestampMs = NO_TIMESTAMP;
    for (const batch of this.batches) {
      this.sizeBytes += batch.sizeBytes;
      this.maxTimestampMs = Math.max(this.maxTimestampMs, batch.maxTimestampMs);
    }
    return firstRemoved;
  }

  private noteAppend(first: RecordBatch, last: RecordBatch, slot: number, sizeBytes: number): void {
    const offset = this.options.indexByLastOffset ? last.lastOffset : first.baseOffset;
    this.index.noteAppend(offset, this.sizeBytes, slot, sizeBytes);
    this.sizeBytes += sizeBytes;
  }
}
