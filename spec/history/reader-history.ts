import type { PositionEvent } from "../../model/protocol/events.ts";
import type { Entry } from "./events.ts";
import { NumberList } from "./number-list.ts";
import { Interned } from "./send.ts";

/** The name under which a consumer's reading is judged. The members of a group count as one reader. */
export function readerName(consumer: string, group: string | null): string {
  return group === null ? consumer : `group ${group}`;
}

/** One thing that a consumer did with one record. */
export interface Handling {
  readonly timeUs: number;
  readonly consumer: string;
  readonly offset: number;
  readonly sendId: number;
}

/** Handlings in the order in which they happened, as columns. */
class Handlings {
  readonly offsets = new NumberList(Int32Array);
  readonly sendIds = new NumberList(Int32Array);
  readonly timesUs = new NumberList(Float64Array);
  private readonly consumerNumbers = new NumberList(Int32Array);
  private readonly consumers = new Interned<string>();

  get length(): number {
    return this.offsets.length;
  }

  add(consumer: string, offset: number, sendId: number, timeUs: number): void {
    this.offsets.push(offset);
    this.sendIds.push(sendId);
    this.timesUs.push(timeUs);
    this.consumerNumbers.push(this.consumers.numberOf(consumer));
  }

  at(index: number): Handling {
    return {
      timeUs: this.timesUs.at(index) as number,
      consumer: this.consumers.values[this.consumerNumbers.at(index) as number] as string,
      offset: this.offsets.at(index) as number,
      sendId: this.sendIds.at(index) as number,
    };
  }

  /** The handlings of each of these records. */
  of(sendIds: ReadonlySet<number>): Map<number, Handling[]> {
    const found = new Map(Array.from(sendIds, (sendId): [number, Handling[]] => [sendId, []]));
    for (const [index, sendId] of this.sendIds.values.entries()) found.get(sendId)?.push(this.at(index));
    return found;
  }
}

/** What one reader did with one partition, across all its restarts. */
export class ReaderHistory {
  readonly reads = new Handlings();
  /** The records that its sink took. */
  readonly stores = new Handlings();
  readonly moves: Entry<PositionEvent>[] = [];
  /** The group's offset, each time that it changed. */
  readonly commits = { offsets: new NumberList(Float64Array), timesUs: new NumberList(Float64Array) };
  /** The furthest that it has got since it last moved; -1 before it first does. */
  position = -1;
  /** The highest offset that it has read since it last moved, or -1. */
  lastReadOffset = -1;
  /** The group's offset, or -1. */
  committedOffset = -1;
  /** The highest that it has been since the last move. A commit that arrives late can lower it again. */
  highestCommittedOffset = -1;

  constructor(readonly name: string) {}

  recordRead(consumer: string, offset: number, sendId: number, timeUs: number): void {
    this.reads.add(consumer, offset, sendId, timeUs);
    this.lastReadOffset = Math.max(this.lastReadOffset, offset);
    this.recordPass(offset);
  }

  recordPass(offset: number): void {
    this.position = Math.max(this.position, offset + 1);
  }

  recordMove(entry: Entry<PositionEvent>): void {
    this.moves.push(entry);
    this.position = entry.event.offset;
    this.lastReadOffset = -1;
    this.highestCommittedOffset = this.committedOffset;
  }

  recordCommit(offset: number, timeUs: number): void {
    if (offset === this.committedOffset) return;
    this.committedOffset = offset;
    this.highestCommittedOffset = Math.max(this.highestCommittedOffset, offset);
    this.commits.offsets.push(offset);
    this.commits.timesUs.push(timeUs);
  }
}
