// Which offsets to show of logs that are far longer than the picture is wide.

import { NONE } from "../recording/rows.ts";
import type { Replica } from "../run/replica.ts";
import type { Run } from "../run/run.ts";

/** Stands for offsets that are left out. */
export const GAP = -1;

/** At most `room` columns from 0 up to `end`: those around the anchors, the first of which matter most, with gaps between. */
export function columnsAround(anchors: readonly number[], end: number, room: number): number[] {
  const chosen = new Set<number>();
  const laidOut = (): number[] => {
    const offsets = [...chosen].sort((left, right) => left - right);
    const columns = offsets.flatMap((offset, index) =>
      offset === (offsets[index - 1] ?? -1) + 1 ? [offset] : [GAP, offset],
    );
    return (offsets.at(-1) ?? -1) < end - 1 ? [...columns, GAP] : columns;
  };
  const tryToAdd = (offset: number): void => {
    if (offset < 0 || offset >= end || chosen.has(offset)) return;
    chosen.add(offset);
    if (laidOut().length > room) chosen.delete(offset);
  };
  const centres = [...new Set(anchors.map((anchor) => Math.min(anchor, end - 1)))].slice(0, room);
  for (const centre of centres) {
    tryToAdd(centre);
    tryToAdd(centre - 1);
  }
  const kept = centres.filter((centre) => chosen.has(centre));
  for (let radius = 1; radius <= room; radius++) {
    for (const centre of kept) {
      tryToAdd(centre + radius);
      tryToAdd(centre - radius - 1);
    }
  }
  return laidOut();
}

/** Whether both logs have something at the offset, and not the same thing. */
export function differAt(run: Run, one: Replica, other: Replica, offset: number, row: number): boolean {
  const [ours, theirs] = [one.appendAt(offset, row), other.appendAt(offset, row)];
  if (ours === NONE || theirs === NONE) return false;
  const column = run.cell("value", ours) < 0 && run.cell("value", theirs) < 0 ? "epoch" : "value";
  return run.cell(column, ours) !== run.cell(column, theirs);
}

/** Two logs can part only where one of them was cut, or ended when its broker took up a role. */
export function divergence(run: Run, one: Replica, other: Replica, row: number): number | undefined {
  return [one, other]
    .flatMap(({ stretches, role, logEnd }) => [
      ...stretches.map(({ cutOffset }) => cutOffset),
      ...role.rows.map((each) => logEnd.at(each) ?? 0),
    ])
    .sort((left, right) => left - right)
    .find((offset) => differAt(run, one, other, offset, row));
}
