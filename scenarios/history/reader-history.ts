import type { EndOffsetEvent, PositionEvent } from "../../model/events.ts";
import type { Entry } from "./events.ts";
import { NumberList } from "./number-list.ts";

/** What one consumer did with one partition, across all its restarts. */
export class ReaderHistory {
  /** One element for each record read, in order. */
  readonly offsets = new NumberList(Int32Array);
  readonly sendIds = new NumberList(Int32Array);
  readonly timesUs = new NumberList(Float64Array);
  readonly moves: Entry<PositionEvent>[] = [];
  /** The end offsets that it was told, with repeats left out. */
  readonly endOffsets: Entry<EndOffsetEvent>[] = [];
  /** The offset after the last record read, or where it last moved to; -1 before either. */
  position = -1;

  constructor(readonly consumer: string) {}

  recordRead(offset: number, sendId: number, timeUs: number): void {
    this.offsets.push(offset);
    this.sendIds.push(sendId);
    this.timesUs.push(timeUs);
    this.position = offset + 1;
  }

  recordMove(entry: Entry<PositionEvent>): void {
    this.moves.push(entry);
    this.position = entry.event.offset;
  }

  /** Of a run of equal answers, only the first and the last are kept. */
  recordEndOffset(entry: Entry<EndOffsetEvent>): void {
    const isRepeat =
      this.endOffsets.length > 1 && this.endOffsets.slice(-2).every(({ event }) => event.offset === entry.event.offset);
    if (isRepeat) this.endOffsets.pop();
    this.endOffsets.push(entry);
  }
}
