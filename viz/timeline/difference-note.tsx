import type { JSX } from "preact";
import { clock } from "../../report/words/phrases.ts";
import { NONE } from "../recording/rows.ts";
import type { Difference } from "../run/difference.ts";
import type { Run } from "../run/run.ts";
import { sentenceOf } from "../run/sentences.ts";
import { around, atTime, type Change, type View } from "./view.ts";

export function viewOfDifference(view: View, runs: readonly Run[], { timeUs, rows }: Difference): View {
  const isInSight = timeUs >= view.fromUs && timeUs <= view.toUs;
  const moved = atTime(isInSight ? view : around(view, runs, [timeUs, view.fromUs, view.toUs]), runs, timeUs);
  const cursors = moved.cursors.map((cursor, side) => {
    const row = rows[side] as number;
    return row !== NONE && runs[side]?.timeOf(row) === timeUs ? { row, isOnRow: true } : cursor;
  });
  return { ...moved, cursors };
}

interface Props {
  readonly runs: readonly Run[];
  readonly difference: Difference | undefined;
  readonly change: Change;
}

export function DifferenceNote({ runs, difference, change }: Props): JSX.Element {
  if (difference === undefined)
    return (
      <p class="difference card">The two runs are the same. Change a release, a setting or a fault in one of them.</p>
    );
  return (
    <div class="difference card">
      <button type="button" onClick={() => change((old) => viewOfDifference(old, runs, difference))}>
        First difference: {clock(difference.timeUs)}
      </button>
      <div>
        {difference.isSlight && <p>The same things happen in both runs. Only messages and exact times differ.</p>}
        {runs.map((run, side) => {
          const row = difference.rows[side] as number;
          return (
            <p>
              <b>{"AB"[side]}</b>{" "}
              {row === NONE ? "nothing like it happens" : `${clock(run.timeOf(row))}: ${sentenceOf(run, row)}`}
            </p>
          );
        })}
      </div>
    </div>
  );
}
