// One replica's log at any row of a run, rebuilt from its appends and cuts.

import { floorIndex } from "../../sim/collections.ts";
import { NONE, type Rows } from "../recording/rows.ts";
import { Series } from "./series.ts";

export interface Role {
  readonly isLeader: boolean;
  readonly leader: number;
  readonly leaderEpoch: number;
}

/** A cut of the log, and the appends between it and the next. */
export interface Stretch {
  readonly cutRow: number;
  /** The cut removed the offsets from here up to `previousEndOffset`. */
  readonly cutOffset: number;
  readonly previousEndOffset: number;
  readonly appendRows: number[];
}

interface Transaction {
  readonly producer: number;
  readonly firstOffset: number;
  markerOffset: number;
}

export interface Offsets {
  readonly logStartOffset: number;
  readonly logEndOffset: number;
  readonly highWatermark: number;
  readonly lastStableOffset: number;
  /** Everything below it would survive a power cut. */
  readonly flushedOffset: number;
}

const OPEN = Number.POSITIVE_INFINITY;

export class Replica {
  readonly logStart = new Series<number>();
  readonly logEnd = new Series<number>();
  readonly highWatermark = new Series<number>();
  readonly flushed = new Series<number>();
  /** Undefined while its process has none. */
  readonly role = new Series<Role | undefined>();
  /** True from its assignment until it is deleted. */
  readonly exists = new Series<boolean>();
  readonly ownIsr = new Series<string>();
  /** The row at which the cleaner removed each send. */
  readonly compactions = new Map<number, number>();
  readonly stretches: Stretch[] = [{ cutRow: NONE, cutOffset: 0, previousEndOffset: 0, appendRows: [] }];
  private readonly firstUnstable = new Series<number>();
  private transactions: Transaction[] = [];
  /** The transactions that are open, or whose markers are above the high watermark. */
  private unstable: Transaction[] = [];

  constructor(
    readonly node: string,
    private readonly rows: Rows,
  ) {}

  get hasTransactions(): boolean {
    return this.firstUnstable.rows.length > 0;
  }

  offsetsAt(row: number): Offsets {
    const logStartOffset = this.logStart.at(row) ?? 0;
    const logEndOffset = this.logEnd.at(row) ?? 0;
    const highWatermark = Math.min(this.highWatermark.at(row) ?? 0, logEndOffset);
    const lastStableOffset = Math.max(logStartOffset, Math.min(highWatermark, this.firstUnstable.at(row) ?? OPEN));
    return { logStartOffset, logEndOffset, highWatermark, lastStableOffset, flushedOffset: this.flushed.at(row) ?? 0 };
  }

  /** The append of what the log has at the offset once the row has happened, or NONE. Retention and compaction are left aside. */
  appendAt(offset: number, row: number): number {
    for (let index = this.stretchIndexAt(row); index >= 0; index--) {
      const { appendRows, cutOffset } = this.stretches[index] as Stretch;
      const found = appendRows[floorIndex(appendRows, (each) => this.rows.offset[each] as number, offset)];
      if (found !== undefined && found <= row && this.rows.offset[found] === offset) return found;
      if (offset >= cutOffset) break;
    }
    return NONE;
  }

  /** The latest cut by that row which removed the offset, or any offset if none is given. */
  lastCut(row: number, offset?: number): Stretch | undefined {
    return this.stretches.findLast(
      ({ cutRow, cutOffset, previousEndOffset }) =>
        cutRow <= row && cutOffset <= (offset ?? cutOffset) && (offset ?? cutOffset) < previousEndOffset,
    );
  }

  /** The row at which an append was undone by a cut, retention or compaction; or NONE. */
  removalOf(appendRow: number): number {
    const offset = this.rows.offset[appendRow] as number;
    const { rows, values } = this.logStart;
    const removals = [
      this.stretches.find(({ cutRow, cutOffset }) => cutRow > appendRow && cutOffset <= offset)?.cutRow,
      rows.find((row, index) => row > appendRow && (values[index] as number) > offset),
      this.compactions.get(this.rows.value[appendRow] as number),
    ].filter((row): row is number => row !== undefined && row > appendRow);
    return removals.length === 0 ? NONE : Math.min(...removals);
  }

  addAppend(row: number): void {
    const offset = this.rows.offset[row] as number;
    (this.stretches[this.stretches.length - 1] as Stretch).appendRows.push(row);
    this.logEnd.set(row, offset + 1);
    const producer = this.rows.peer[row] as number;
    if (producer === NONE) return;
    const open = this.unstable.find((each) => each.producer === producer && each.markerOffset === OPEN);
    const isMarker = (this.rows.value[row] as number) < NONE;
    if (open !== undefined && isMarker) open.markerOffset = offset;
    if (open !== undefined || isMarker) return;
    const transaction = { producer, firstOffset: offset, markerOffset: OPEN };
    this.transactions.push(transaction);
    this.settle(row, [...this.unstable, transaction]);
  }

  addHighWatermark(row: number, offset: number): void {
    const hasFallen = offset < (this.highWatermark.latest ?? 0);
    this.highWatermark.set(row, offset);
    if (this.hasTransactions) this.settle(row, hasFallen ? this.transactions : this.unstable);
  }

  addFlush(row: number, offset: number): void {
    this.flushed.set(row, Math.max(offset, this.flushed.latest ?? 0));
  }

  /** Removes everything from the offset on. The log then lies between the other two offsets. */
  addCut(row: number, cutOffset: number, logStartOffset: number, logEndOffset: number): void {
    const previousEndOffset = this.logEnd.latest ?? 0;
    if (cutOffset < previousEndOffset)
      this.stretches.push({ cutRow: row, cutOffset, previousEndOffset, appendRows: [] });
    this.logStart.set(row, logStartOffset);
    this.logEnd.set(row, logEndOffset);
    this.flushed.set(row, Math.min(this.flushed.latest ?? 0, cutOffset));
    this.transactions = this.transactions.filter(({ firstOffset }) => firstOffset < cutOffset);
    for (const each of this.transactions) if (each.markerOffset >= cutOffset) each.markerOffset = OPEN;
    this.highWatermark.set(row, Math.min(this.highWatermark.latest ?? 0, logEndOffset));
    if (this.hasTransactions) this.settle(row, this.transactions);
  }

  private settle(row: number, candidates: readonly Transaction[]): void {
    this.unstable = candidates.filter(({ markerOffset }) => markerOffset >= (this.highWatermark.latest ?? 0));
    this.firstUnstable.set(row, this.unstable[0]?.firstOffset ?? OPEN);
  }

  private stretchIndexAt(row: number): number {
    return floorIndex(this.stretches, ({ cutRow }) => cutRow, row);
  }
}
