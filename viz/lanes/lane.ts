// A lane is a few tracks of bands along the time axis. This folder says what the bands are; `timeline/` draws them.

import { least } from "d3";
import { NONE } from "../recording/rows.ts";
import type { Run } from "../run/run.ts";

export type Look =
  | "leader"
  | "deposed"
  | "in-sync"
  | "out-of-sync"
  | "idle"
  | "down"
  | "gone"
  | "action"
  | "refused"
  | "throttled"
  | "fault"
  | "copy"
  | "good"
  | "failed"
  | "anomaly"
  | "busy";

export interface Appearance {
  readonly look: Look;
  /** The longest that fits is shown. The first is also its tooltip, unless it has a title. */
  readonly labels: readonly string[];
  readonly title?: string;
  /** Picks the colour: a leader epoch, or a member's number. */
  readonly hue?: number;
}

export interface Band extends Appearance {
  /** The row that starts it. */
  readonly row: number;
  readonly startUs: number;
  readonly endUs: number;
  /** The row that ends it, if that deserves a cross. */
  readonly crossRow?: number | undefined;
}

export interface Track {
  readonly isThin: boolean;
  /** In order of time. */
  readonly bands: readonly Band[];
}

export interface Lane {
  /** For a node's lane, its name. */
  readonly name: string;
  /** The lines under its name. */
  readonly details?: readonly string[];
  readonly tracks: readonly Track[];
}

/** The bands of a state that can change only at the given rows. It has none while it is undefined. */
export function bandsOf(
  run: Run,
  rows: readonly number[],
  appearanceAt: (row: number) => Appearance | undefined,
): Band[] {
  const bands: Band[] = [];
  let open: (Appearance & { row: number; startUs: number; endUs: number }) | undefined;
  for (const row of rows.toSorted((left, right) => left - right)) {
    const appearance = appearanceAt(row);
    if (open?.labels[0] === appearance?.labels[0]) continue;
    if (open !== undefined) open.endUs = run.timeOf(row);
    open = appearance && { ...appearance, row, startUs: run.timeOf(row), endUs: run.endUs };
    if (open !== undefined) bands.push(open);
  }
  return bands;
}

/** With no row to end it, it lasts to the end of the run. */
export function bandBetween(run: Run, row: number, endRow: number, appearance: Appearance): Band {
  return { ...appearance, row, startUs: run.timeOf(row), endUs: endRow === NONE ? run.endUs : run.timeOf(endRow) };
}

/** Puts bands that overlap on separate tracks. With `spread`, they take turns on so many tracks even if they do not. */
export function stacked(bands: readonly Band[], spread = 1): Track[] {
  const tracks: Band[][] = [];
  const endOf = (track: readonly Band[]): number => (track.at(-1) as Band).endUs;
  for (const band of bands.toSorted((left, right) => left.row - right.row)) {
    const allFree = tracks.filter((track) => endOf(track) <= band.startUs);
    const free = spread > 1 ? least(allFree, endOf) : allFree[0];
    if (free === undefined || tracks.length < spread) tracks.push([band]);
    else free.push(band);
  }
  return tracks.map((each) => ({ isThin: true, bands: each }));
}
