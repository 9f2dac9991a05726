// The replicas' logs at the cursor, one above another with their offsets in line, and the groups' offsets below.

import { bisectLeft } from "d3";
import type { JSX } from "preact";
import { brokerHost } from "../../model/protocol/names.ts";
import { clock, offsetRange } from "../../report/words/phrases.ts";
import { NONE } from "../recording/rows.ts";
import type { Life } from "../run/life.ts";
import type { Partition } from "../run/partition.ts";
import type { Replica } from "../run/replica.ts";
import { naturally, type Run } from "../run/run.ts";
import { CELL_HEIGHT, LogCell } from "./log-cell.tsx";
import { columnsAround, differAt, divergence, GAP } from "./log-columns.ts";
import { Picture } from "./marks.tsx";
import { shortened, spread, textWidth, useWidth } from "./measure.ts";

const HEADER_HEIGHT = 18;
const REPLICA_HEIGHT = 70;
const READER_HEIGHT = 24;

interface Props {
  readonly run: Run;
  readonly partition: Partition;
  readonly row: number;
  readonly life: Life | undefined;
  /** An offset to show before any other. */
  readonly offset: number | undefined;
  readonly heading: string;
  readonly onRecord: (sendId: number) => void;
  readonly onRow: (row: number) => void;
}

/** A label for the boundary just before an offset. */
interface Mark {
  readonly kind: string;
  readonly offset: number;
  readonly label: string;
  /** Whether the label lies to the left of the boundary. */
  readonly isBefore?: boolean;
}

export function Logs({ run, partition, row, life, offset, heading, onRecord, onRow }: Props): JSX.Element {
  const [frame, width] = useWidth();
  const leader = partition.leaderAt(row);
  const logs = partition
    .replicasAt(row)
    .sort((left, right) => naturally(left.node, right.node))
    .map((replica) => {
      const partsAt = leader && leader !== replica ? divergence(run, replica, leader, row) : undefined;
      const [cut, offsets] = [replica.lastCut(row), replica.offsetsAt(row)];
      // A cut is no longer of interest once retention has passed its start.
      return { replica, partsAt, cut: cut && cut.cutOffset >= offsets.logStartOffset ? cut : undefined, ...offsets };
    });
  const readers = readersAt(run, partition, row);
  const end = Math.max(0, ...logs.map(({ logEndOffset, cut }) => Math.max(logEndOffset, cut?.previousEndOffset ?? 0)));
  const anchors = [
    ...(life?.partition === partition.name
      ? life.copies.filter((copy) => copy.offset < end).map((copy) => copy.offset)
      : []),
    ...logs.flatMap(({ partsAt }) => partsAt ?? []),
    ...logs.map(({ logEndOffset }) => logEndOffset),
    ...logs.flatMap(({ highWatermark, lastStableOffset }) => [highWatermark, lastStableOffset]),
    ...logs.flatMap(({ cut }) => cut?.cutOffset ?? []),
    ...readers.flatMap(({ marks }) => marks.map((mark) => mark.offset)),
  ];
  const gutter = width < 560 ? 70 : 92;
  const cellWidth = Math.max(40, textWidth(`#${Math.max(run.sendRows.length, end)}`) + 8);
  const room = Math.max(3, Math.floor((width - gutter - (width < 560 ? 4 : 44)) / cellWidth));
  const columns = columnsAround(offset === undefined ? anchors : [offset], end, room);
  const shown = columns.filter((column) => column !== GAP);
  const lefts = [gutter];
  for (const column of columns) lefts.push((lefts.at(-1) as number) + (column === GAP ? cellWidth * 0.6 : cellWidth));
  const xOf = (boundary: number): number => {
    const next = shown[bisectLeft(shown, boundary)];
    const index = next === undefined ? columns.length : columns.indexOf(next);
    if (next === boundary || boundary >= end || columns[index - 1] !== GAP) return lefts[index] as number;
    const isAtGapStart = boundary === (columns[index - 2] ?? -1) + 1;
    return (lefts[index - 1] as number) + (isAtGapStart ? 0 : cellWidth * 0.3);
  };

  const marksAt = (marks: readonly Mark[], y: number): JSX.Element[] => {
    const sorted = marks.toSorted((left, right) => left.offset - right.offset);
    const wanted = sorted.map(({ offset: at, label, isBefore }) => {
      const labelWidth = textWidth(label) + 8;
      return { left: xOf(at) - (isBefore ? labelWidth : 0), width: labelWidth };
    });
    // A label that lies before its boundary gives way to the left.
    for (let index = wanted.length - 2; index >= 0; index--) {
      const [own, next] = wanted.slice(index) as [{ left: number; width: number }, { left: number }];
      if (sorted[index]?.isBefore) own.left = Math.min(own.left, next.left - own.width);
    }
    return spread(wanted, 0, width).map((left, index) => (
      <text class={`mark ${sorted[index]?.kind}`} x={left + 4} y={y}>
        {sorted[index]?.label}
      </text>
    ));
  };

  const replicaRow = (log: (typeof logs)[number], index: number): JSX.Element => {
    const { replica, cut, partsAt, logEndOffset, highWatermark, lastStableOffset, flushedOffset } = log;
    const above: Mark[] = [
      { kind: "hw", offset: highWatermark, label: `HW ${highWatermark}`, isBefore: true },
      { kind: "leo", offset: logEndOffset, label: `LEO ${logEndOffset}` },
    ];
    if (replica.hasTransactions)
      above.unshift({ kind: "lso", offset: lastStableOffset, label: `LSO ${lastStableOffset}`, isBefore: true });
    const below: Mark[] = [];
    if (run.recording.hasFlushes)
      below.push({
        kind: "flushed",
        offset: flushedOffset,
        label: `flushed ${flushedOffset}`,
        isBefore: flushedOffset > 0,
      });
    if (partsAt !== undefined) below.push({ kind: "warning", offset: partsAt, label: `≠ leader from ${partsAt}` });
    else if (cut !== undefined) {
      const verb = run.milestoneAt(cut.cutRow)?.event.kind === "truncate" ? "truncated" : "lost";
      const when = width < 560 ? "" : ` at ${clock(run.timeOf(cut.cutRow))}`;
      below.push({
        kind: "warning",
        offset: cut.cutOffset,
        label: `${verb} ${offsetRange(cut.cutOffset, cut.previousEndOffset)}${when}`,
      });
    }
    const [status, membership] = statusOf(run, partition, replica, row);
    return (
      <g
        class="replica"
        data-replica={replica.node}
        transform={`translate(0,${HEADER_HEIGHT + index * REPLICA_HEIGHT + 18})`}
      >
        <rect class={index % 2 ? "ground" : "ground shaded"} y="-18" width={width} height={REPLICA_HEIGHT} />
        <text class="name" x="4" y="6">
          {replica.node}
        </text>
        <text class={status === "LEADER" ? "name" : status === "follower" ? "soft" : "mark warning"} x="4" y="20">
          {status}
        </text>
        <text class="soft" x="4" y="34">
          {membership}
        </text>
        {columns.map((column, place) => {
          const left = lefts[place] as number;
          if (column !== GAP) {
            const isDivergent = leader !== undefined && differAt(run, replica, leader, column, row);
            return <LogCell {...{ run, replica, row, life, left, isDivergent }} offset={column} width={cellWidth} />;
          }
          return (
            <text class="soft" x={left + cellWidth * 0.3} y="19" text-anchor="middle">
              {(columns[place - 1] ?? -1) + 1 < Math.max(logEndOffset, cut?.previousEndOffset ?? 0) ? "…" : ""}
            </text>
          );
        })}
        {flushedOffset > 0 && <path class="rule flushed" d={`M${gutter},${CELL_HEIGHT + 3}H${xOf(flushedOffset)}`} />}
        {above.toReversed().map(({ kind, offset: at }) => (
          <path
            class={`rule ${kind}`}
            d={`M${xOf(at) + (kind === "leo" ? 1 : -1)},${kind === "lso" ? -3 : -14}V${CELL_HEIGHT + 2}`}
          />
        ))}
        {marksAt(above, -5)}
        {marksAt(below, CELL_HEIGHT + 16)}
      </g>
    );
  };

  const readersTop = HEADER_HEIGHT + logs.length * REPLICA_HEIGHT;
  const summary = logs.map((log) => `${log.replica.node} has LEO ${log.logEndOffset} and HW ${log.highWatermark}`);
  const onClick = ({ target }: MouseEvent): void => {
    const { send, append } = (target as Element).closest<SVGElement>(".cell")?.dataset ?? {};
    if (send !== undefined) onRecord(Number(send));
    else if (append !== undefined) onRow(Number(append));
  };
  return (
    <div ref={frame} class="frame">
      {width > 0 && (
        <Picture
          class="logs"
          label={`${heading}: ${summary.join("; ")}`}
          heading={heading}
          size={[width, readersTop + readers.length * READER_HEIGHT + 2]}
          onClick={onClick}
        >
          <text class="soft" x="4" y="13">
            offset
          </text>
          {columns.map((column, place) => (
            <text class="soft" x={(lefts[place] as number) + cellWidth / 2} y="13" text-anchor="middle">
              {column === GAP ? "" : column}
            </text>
          ))}
          {logs.map(replicaRow)}
          {readers.map(({ name, marks }, index) => (
            <g class="reader" transform={`translate(0,${readersTop + index * READER_HEIGHT})`}>
              <text class="name" x="4" y="19">
                {shortened(name, gutter - 6)}
              </text>
              {marks.map((mark) => (
                <path class={`pointer ${mark.kind}`} d={`M${xOf(mark.offset)},0l5,8h-10z`} />
              ))}
              {marksAt(marks, 19)}
            </g>
          ))}
        </Picture>
      )}
    </div>
  );
}

function statusOf(run: Run, partition: Partition, { node, role }: Replica, row: number): readonly [string, string] {
  const state = partition.state.at(row);
  const membership = state?.isr.some((id) => brokerHost(id) === node) ? "in ISR" : "not in ISR";
  const absence = run.absenceOf(node, row);
  if (absence !== undefined) return [absence, membership];
  if (role.at(row) === undefined) return ["no role", membership];
  if (!role.at(row)?.isLeader) return ["follower", membership];
  return [brokerHost(state?.leader ?? NONE) === node ? "LEADER" : "deposed", membership];
}

/** Each group's committed offset and the position of the member that last moved, and each lone consumer's position. */
function readersAt(run: Run, { commits, positions }: Partition, row: number): { name: string; marks: Mark[] }[] {
  const nameOf = (consumer: string): string => run.groupOf.get(consumer) ?? consumer;
  return [...new Set([...commits.keys(), ...[...positions.keys()].map(nameOf)])].map((name) => {
    const committed = commits.get(name)?.at(row);
    const marks: Mark[] =
      committed === undefined
        ? []
        : [{ kind: "committed", offset: committed, label: `committed ${committed}`, isBefore: true }];
    const moves = [...positions]
      .filter(([consumer]) => nameOf(consumer) === name)
      .map(([consumer, { rows, values }]) => {
        const index = bisectLeft(rows, row + 1) - 1;
        return { consumer, movedRow: rows[index] ?? NONE, offset: values[index] };
      });
    const [last] = moves.sort((left, right) => right.movedRow - left.movedRow);
    if (last?.offset !== undefined)
      marks.push({ kind: "position", offset: last.offset, label: `${last.consumer} at ${last.offset}` });
    return { name, marks };
  });
}
