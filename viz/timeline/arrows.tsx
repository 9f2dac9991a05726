// Messages between lanes. A kind with few in sight is drawn as arrows. The rest are summarised as
// a histogram along each lane, from binary searches, so that the cost does not grow with the run.

import { bisectLeft, max, range, sum } from "d3";
import type { JSX } from "preact";
import { CONTROLLER_LANE } from "../lanes/node-lanes.ts";
import { Kind } from "../recording/rows.ts";
import type { Flow, Run } from "../run/run.ts";
import { sentenceOf } from "../run/sentences.ts";
import { CONTROLLER_APIS, type Traffic } from "../run/traffic.ts";
import type { TimeScale } from "./marks.tsx";
import { textWidth } from "./measure.ts";

const UNITS_PER_ARROW = 9;
const MAX_SLOW_ARROWS = 12;
const MAX_LABELLED = 40;
const CLOSE_UP_US = 300;
const BAR_WIDTH = 4;
export const HISTOGRAM_HEIGHT = 7;

export interface LanePlace {
  /** Of its first track. */
  readonly top: number;
  readonly height: number;
  readonly bottom: number;
}

interface Props {
  readonly run: Run;
  readonly traffic: readonly Traffic[];
  readonly places: ReadonlyMap<string, LanePlace>;
  readonly x: TimeScale;
}

/** Whether messages take a visible time to arrive. They are then the subject, and are drawn over the bands. */
export function isCloseUp(x: TimeScale): boolean {
  return x(CLOSE_UP_US) - x(0) >= 1;
}

export function Arrows({ run, traffic, places, x }: Props): JSX.Element {
  const [[fromUs = 0, toUs = 0], [left = 0, right = 0]] = [x.domain(), x.range()];
  const [firstRow, endRow] = [run.firstRowFrom(fromUs), run.firstRowFrom(toUs + 1)];
  const countIn = (rows: readonly number[], from = firstRow, to = endRow): number =>
    bisectLeft(rows, to) - bisectLeft(rows, from);
  const received = (flow: Flow): number[][] => [...places.keys()].map((lane) => flow.byReceiver.get(lane) ?? []);
  const flows = traffic
    .flatMap((kind) => run.flows.get(kind) ?? [])
    .map((flow) => ({ flow, count: sum(received(flow), (rows) => countIn(rows)) }))
    .sort((one, other) => one.count - other.count);

  const rows = new Set<number>();
  const summarised: Flow[] = [];
  for (const { flow, count } of flows) {
    const isDrawn = rows.size + count <= (right - left) / UNITS_PER_ARROW;
    if (!isDrawn) summarised.push(flow);
    else
      for (const own of received(flow))
        for (const row of own.slice(bisectLeft(own, firstRow), bisectLeft(own, endRow))) rows.add(row);
  }
  const slow = flows.flatMap(({ flow }) =>
    flow.slowRows.slice(bisectLeft(flow.slowRows, firstRow)).filter((row) => sentUs(run, row) < toUs),
  );
  for (const row of slow.slice(0, MAX_SLOW_ARROWS)) rows.add(row);

  const edges = range(left, right + 1, BAR_WIDTH).map((at) => run.firstRowFrom(x.invert(at)));
  const histograms = Array.from(places, ([lane, { bottom }]) => ({
    bottom,
    counts: edges
      .slice(1)
      .map((to, index) => sum(summarised, (flow) => countIn(flow.byReceiver.get(lane) ?? [], edges[index], to))),
  }));
  const most = max(histograms, ({ counts }) => max(counts)) || 1;
  const bar = (count: number, index: number, bottom: number): string => {
    const height = Math.max(1, HISTOGRAM_HEIGHT * Math.sqrt(count / most)).toFixed(1);
    return count === 0 ? "" : `M${left + index * BAR_WIDTH},${bottom}v-${height}h${BAR_WIDTH - 1}v${height}z`;
  };
  const isLabelled = isCloseUp(x) && rows.size <= MAX_LABELLED;
  const taken: Box[] = [];
  return (
    <g>
      {summarised.length > 0 &&
        histograms.map(({ bottom, counts }) => (
          <path class="histogram" d={counts.map((count, index) => bar(count, index, bottom)).join("")} />
        ))}
      <g class={isCloseUp(x) ? "arrows" : "arrows faint"}>
        {[...rows].map((row) => arrow({ run, places, x }, row, isLabelled ? taken : undefined))}
      </g>
    </g>
  );
}

function sentUs(run: Run, row: number): number {
  return run.timeOf(row) - run.cell("spanUs", row);
}

type Box = readonly [left: number, right: number, y: number];

/** It gets a label if that would be clear of those `taken`. */
export function arrow({ run, places, x }: Omit<Props, "traffic">, row: number, taken?: Box[]): JSX.Element | undefined {
  const isRequest = run.cell("kind", row) === Kind.Request;
  const [api = ""] = run.text("name", row).split(" ");
  const isControl = CONTROLLER_APIS.includes(api) && places.has(CONTROLLER_LANE);
  const from = places.get(isControl && isRequest ? CONTROLLER_LANE : run.text("peer", row));
  const to = places.get(isControl && !isRequest ? CONTROLLER_LANE : run.text("node", row));
  if (from === undefined || to === undefined || from === to) return undefined;
  const [y1, y2] = from.top < to.top ? [from.top + from.height, to.top] : [from.top, to.top + to.height];
  const [start, end] = [x(sentUs(run, row)), x(run.timeOf(row))];
  const [min = 0, limit = 0] = x.range();
  const [x1, x2] = [Math.max(start, min), Math.min(end, limit)];
  const yAt = (at: number, otherwise: number): number =>
    end - start < 1 ? otherwise : y1 + ((y2 - y1) * (at - start)) / (end - start);
  const line = `M${x1},${yAt(x1, y1)}L${x2},${yAt(x2, y2)}`;
  const degrees = (Math.atan2(y2 - y1, end - start) * 180) / Math.PI;
  const error = run.text("error", row);
  const label = error || (isRequest ? api : "");
  // The label goes in the space under the upper of the two lanes.
  const labelY = Math.min(from.bottom, to.bottom) - 4;
  const labelX = Math.max(min, start + ((end - start) * (labelY - 4 - y1)) / (y2 - y1)) + 5;
  const box: Box = [labelX, labelX + textWidth(label), labelY];
  const isClear = taken?.every(([left, right, y]) => box[0] > right || box[1] < left || Math.abs(y - box[2]) > 12);
  const hasLabel = label !== "" && isClear && box[1] < limit;
  if (hasLabel) taken?.push(box);
  return (
    <g class={`arrow ${isRequest ? "request" : "response"} ${error ? "refusal" : ""}`} data-row={row}>
      <title>{sentenceOf(run, row)}</title>
      <path class="target" d={line} />
      <path class="shaft" d={line} />
      {end <= limit && <path class="head" d="M0,0l-7,-3v6z" transform={`translate(${x2},${y2}) rotate(${degrees})`} />}
      {hasLabel && (
        <text x={box[0]} y={box[2]}>
          {label}
        </text>
      )}
    </g>
  );
}
