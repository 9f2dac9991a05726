import type { JSX } from "preact";
import { clock } from "../../report/words/phrases.ts";
import { Marker, NONE } from "../recording/rows.ts";
import type { Life } from "../run/life.ts";
import type { Replica } from "../run/replica.ts";
import type { Run } from "../run/run.ts";
import { entryText, recordIdOf } from "../run/sentences.ts";
import { hueClass } from "./marks.tsx";

export const CELL_HEIGHT = 32;

interface Props {
  readonly run: Run;
  readonly replica: Replica;
  readonly row: number;
  readonly offset: number;
  readonly left: number;
  readonly width: number;
  readonly life: Life | undefined;
  readonly isDivergent: boolean;
}

const NAMES: Readonly<Record<number, string>> = { [Marker.Commit]: "commit", [Marker.Abort]: "abort", [NONE]: "·" };

/** What a log has at one offset; or, struck out, what it last had there. */
export function LogCell({ run, replica, row, offset, left, width, life, isDivergent }: Props): JSX.Element | null {
  const present = replica.appendAt(offset, row);
  const isExpired = offset < (replica.logStart.at(row) ?? 0);
  const cut = present === NONE && !isExpired ? replica.lastCut(row, offset) : undefined;
  const appendRow = cut === undefined ? present : replica.appendAt(offset, cut.cutRow - 1);
  if (appendRow === NONE) return null;
  const [value, epoch] = [run.cell("value", appendRow), run.cell("epoch", appendRow)];
  const isCleaned = isExpired || (replica.compactions.get(value) ?? run.count) <= row;
  const fate = cut
    ? `, removed at ${clock(run.timeOf(cut.cutRow))}`
    : isCleaned
      ? ", removed by retention or compaction"
      : "";
  const isTransactional = value >= 0 && run.cell("peer", appendRow) !== NONE;
  const classes = [
    "cell",
    cut ? "cut" : isCleaned ? "cleaned" : hueClass(epoch),
    life?.sendIds.has(value) && "chosen",
    isDivergent && "divergent",
  ];
  const middle = left + width / 2;
  return (
    <g class={classes.filter(Boolean).join(" ")} data-send={value >= 0 ? value : undefined} data-append={appendRow}>
      <title>{`offset ${offset}: ${entryText(run, value)}, from epoch ${epoch}${isTransactional ? ", in a transaction" : ""}${fate}`}</title>
      <rect x={left + 1} width={width - 2} height={CELL_HEIGHT} rx={value < NONE ? 10 : 2} />
      <text class={value < NONE ? "small" : "record"} x={middle} y="14">
        {NAMES[value] ?? `#${recordIdOf(run, value)}`}
      </text>
      <text class="small" x={middle} y="27">
        {`${isDivergent ? "≠ " : ""}e${epoch}${isTransactional ? " T" : ""}`}
      </text>
      {cut && <path class="strike" d={`M${left + 3},${CELL_HEIGHT - 2}L${left + width - 3},2`} />}
    </g>
  );
}
