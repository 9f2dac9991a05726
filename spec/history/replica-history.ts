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

/** One replica's log, rebuilt from its appends and truncations alone. */
export class ReplicaHistory {
  /** The send id at each offset from 0 to the end of the log. */
  readonly sendIds = new NumberList(Int32Array);
  logStartOffset = 0;
  highWatermark = 0;
  /** The role that its running process last took up. Undefined if it has none. */
  role: { readonly isLeader: boolean; readonly leaderEpoch: number } | undefined = undefined;
  /** Below this offset it has been compared with the present leader. */
  comparedUpTo = 0;

  constructor(readonly node: string) {}

  at(offset: number): number {
    return this.sendIds.at(offset) ?? NO_RECORD;
  }

  put(offset: number, sendId: number): void {
    this.extendTo(offset);
    this.sendIds.push(sendId);
  }

  /** Removes the records from this offset on, and returns them. The log then ends at `endOffset`. */
  cut(offset: number, endOffset: number): number[] {
    const removed = [...this.sendIds.values.subarray(offset)].filter((sendId) => sendId >= 0);
    this.sendIds.length = Math.min(this.sendIds.length, offset);
    this.extendTo(endOffset);
    this.comparedUpTo = Math.min(this.comparedUpTo, offset);
    return removed;
  }

  extendTo(offset: number): void {
    while (this.sendIds.length < offset) this.sendIds.push(NO_RECORD);
  }
}
