import { floorIndex } from "../../sim/collections.ts";

export const INDEX_ENTRY_BYTES = 8;

export interface IndexEntry {
  readonly offset: number;
  readonly positionBytes: number;
  /** Which of the segment's batches starts at that position. */
  readonly slot: number;
}

/** A segment's sparse index: one entry for every so many bytes, from which a read scans forward. */
export class OffsetIndex {
  readonly entries: IndexEntry[] = [];
  private bytesSinceLastEntry = 0;

  constructor(private readonly intervalBytes: number) {}

  /** Notes an append of one or more batches, and gives it an entry if one is due. */
  noteAppend(offset: number, positionBytes: number, slot: number, sizeBytes: number): void {
    if (this.bytesSinceLastEntry > this.intervalBytes) {
      this.entries.push({ offset, positionBytes, slot });
      this.bytesSinceLastEntry = 0;
    }
    this.bytesSinceLastEntry += sizeBytes;
  }

  /** The greatest entry at or below the offset. Without one, a read starts at the top of the segment. */
  lookup(offset: number, onVisit?: (entry: IndexEntry) => void): IndexEntry | undefined {
    const offsetOf = (entry: IndexEntry): number => {
      onVisit?.(entry);
      return entry.offset;
    };
    return this.entries[floorIndex(this.entries, offsetOf, offset)];
  }

  /** Drops the entries at or above the offset. */
  truncateTo(offset: number): void {
    this.entries.length = floorIndex(this.entries, (entry) => entry.offset, offset - 1) + 1;
    this.bytesSinceLastEntry = 0;
  }
}
