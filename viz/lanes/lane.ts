// A lane is a few tracks of bands along the time axis. This folder says what the bands are; `timeline/` draws them.

import type { Run } from "../run/run.ts";

export type Look =
  | "leader"
  | "deposed"
  | "in-sync"
  | "out-of-sync"
  | "idle"
  | "down"
  | "fault"
  | "copy"
  | "good"
  | "failed"
  | "anomaly"
  | "busy";

export interface Appearance {
  readonly look: Look;
  /** The longest that fits is shown. The first is also its tooltip. */
  readonly labels: readonly string[];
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
  readonly detail?: string | undefined;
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

/** Puts bands that overlap on separate tracks. */
export function stacked(bands: readonly Band[]): Track[] {
  const tracks: Band[][] = [];
  for (const band of bands.toSorted((left, right) => left.row - right.row)) {
    const free = tracks.find((track) => (track.at(-1) as Band).endUs <= band.startUs);
    if (free === undefined) tracks.push([band]);
    else free.push(band);
  }
  return tracks.map((each) => ({ isThin: true, bands: each }));
}
