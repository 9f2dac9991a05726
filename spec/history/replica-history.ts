import { LazyMap } from "../../sim/lazy-collections.ts";
import type { Observation } from "./events.ts";
import { NumberList } from "./number-list.ts";

/** Stands for an offset that holds no record. */
export const NO_RECORD = -1;

/** A marker is kept in place of a send id, as a number below NO_RECORD. `producer` is a small number that stands for its id. */
export function markerCode(producer: number, isCommit: boolean): number {
  return -2 - 2 * producer - Number(isCommit);
}

export function markerOf(code: number): { readonly producer: number; readonly isCommit: boolean } | undefined {
  return code < NO_RECORD ? { producer: (-2 - code) >> 1, isCommit: (-2 - code) % 2 === 1 } : undefined;
}

/** In place of a timestamp, for an offset that a replica never had: compaction or retention had removed it before the replica got there. */
export const GAP = -2;

/** What a replica has, or had, at one offset. */
export interface Copy {
  readonly code: number;
  /** Cut to 32 bits. It tells one marker or coordinator's record from another at the same offset. */
  readonly timestampMs: number;
  /** The event that put it there. */
  readonly appendId: number;
  /** The truncation, restart or deletion that took it away. */
  readonly removal: Observation | undefined;
}

/** The end of a log, from `offset` on, as it was before it was cut off. */
interface Cut {
  readonly removal: Observation;
  readonly offset: number;
  readonly codes: Int32Array;
  readonly origins: Int32Array;
}

/** One replica's log, rebuilt from its appends and truncations alone. It remembers all that it ever held. */
export class ReplicaHistory {
  /** The send id at each offset from 0 to the end of the log. */
  readonly sendIds = new NumberList(Int32Array);
  logStartOffset = 0;
  highWatermark = 0;
  /** The role that its running process last took up. Undefined if it has none. */
  role: { readonly isLeader: boolean; readonly leaderEpoch: number } | undefined = undefined;
  /** False before its first role, and once it has been deleted. */
  hasLog = false;
  /** Below this offset it has been compared with the present leader. */
  comparedUpTo = 0;
  /** When it last appended anything. */
  lastAppendUs = -1;
  /** What the log had at offsets that passed below its start while it still had something else there. */
  readonly superseded = new LazyMap<number, number>();
  /** Two numbers for each offset: the id of its append, and its timestamp. */
  private readonly origins = new NumberList(Int32Array);
  private readonly cuts: Cut[] = [];

  constructor(readonly node: string) {}

  at(offset: number): number {
    return this.sendIds.at(offset) ?? NO_RECORD;
  }

  /** As in a copy. */
  timestampAt(offset: number): number {
    return this.origins.at(2 * offset + 1) ?? GAP;
  }

  put(offset: number, code: number, timestampMs: number, id: number): void {
    this.extendTo(offset, id);
    this.push(code, timestampMs, id);
  }

  /** Removes the records from this offset on, and returns them. The log then ends at `endOffset`. */
  cut(offset: number, endOffset: number, removal: Observation): number[] {
    const codes = this.sendIds.values.slice(offset);
    if (codes.length > 0) this.cuts.push({ removal, offset, codes, origins: this.origins.values.slice(2 * offset) });
    this.sendIds.length -= codes.length;
    this.origins.length = 2 * this.sendIds.length;
    this.extendTo(endOffset, removal.id);
    this.comparedUpTo = Math.min(this.comparedUpTo, offset);
    for (const each of this.superseded.keys()) if (each >= offset) this.superseded.delete(each);
    return [...codes].filter((sendId) => sendId >= 0);
  }

  extendTo(offset: number, id: number): void {
    while (this.sendIds.length < offset) this.push(NO_RECORD, GAP, id);
  }

  /** All that it has had at an offset, oldest first. */
  copiesAt(offset: number): Copy[] {
    const present = { removal: undefined, offset: 0, codes: this.sendIds.values, origins: this.origins.values };
    return [...this.cuts, present].flatMap(({ removal, offset: baseOffset, codes, origins }) => {
      const index = offset - baseOffset;
      const [code, appendId = -1, timestampMs = 0] = [codes[index], origins[2 * index], origins[2 * index + 1]];
      return code === undefined ? [] : { code, timestampMs, appendId, removal };
    });
  }

  /** What it had at an offset just before this event. */
  copyAt(offset: number, id: number): Copy | undefined {
    return this.copiesAt(offset).find(({ appendId, removal }) => appendId < id && (removal?.id ?? id) >= id);
  }

  /** The whole log, as it is or as it was when it was deleted. */
  get lastLog(): Int32Array {
    const cut = this.cuts.at(-1);
    return !this.hasLog && cut?.removal.event.kind === "replica-deleted" ? cut.codes : this.sendIds.values;
  }

  private push(code: number, timestampMs: number, id: number): void {
    this.sendIds.push(code);
    this.origins.push(id);
    this.origins.push(timestampMs);
  }
}
