// Where the reader is looking: the cursor, the span of time in sight, the filters and the chosen record.
// One view serves one run, or two side by side.

import { bisectLeft, bisectRight } from "d3";
import { isInternal, ZOOKEEPER_HOST } from "../../model/protocol/names.ts";
import { MS, SECOND } from "../../sim/time.ts";
import { nodesOf } from "../lanes/node-lanes.ts";
import type { RecordedAnomaly } from "../recording/recording.ts";
import type { Run } from "../run/run.ts";
import type { StepFilter } from "../run/steps.ts";
import { type Pin, pinsOf } from "../run/story.ts";
import { TRAFFIC_KINDS } from "../run/traffic.ts";

const MIN_SPAN_US = 1 * MS;
/** With more nodes than this, only those near the partition are shown at first. */
const MAX_LANES = 14;

export type Tab = "story" | "record" | "causes";

export interface Cursor {
  readonly row: number;
  /** Whether it was put on that row, and not just at a time after it. */
  readonly isOnRow: boolean;
}

export interface View extends StepFilter {
  readonly timeUs: number;
  /** One for each run. */
  readonly cursors: readonly Cursor[];
  readonly fromUs: number;
  readonly toUs: number;
  readonly sendId: number | undefined;
  /** An offset that the reader has asked to see. */
  readonly offset: number | undefined;
  /** The kind of anomaly whose story is told, in a run that has it. */
  readonly anomaly: string | undefined;
  readonly tab: Tab;
}

export type Change = (change: (view: View) => View) => void;

export function endOf(runs: readonly Run[]): number {
  return Math.max(MIN_SPAN_US, ...runs.map(({ endUs }) => endUs));
}

export function anomalyOf({ recording }: Run, anomaly: string | undefined): RecordedAnomaly | undefined {
  const findings = recording.verdict?.findings;
  return findings?.find(({ kind }) => kind === anomaly) ?? findings?.[0];
}

export function storyPins(run: Run, anomaly: string | undefined): Pin[] {
  const finding = anomalyOf(run, anomaly);
  return pinsOf(run, finding?.story ?? run.recording.verdict?.story ?? [], finding);
}

/** At the anomaly, with its story in sight. A clean run opens at its first fault, or else at the end of its load. */
export function openingView(runs: readonly Run[], anomaly?: string): View {
  const side = Math.max(
    0,
    runs.findIndex((each) => anomalyOf(each, anomaly)),
  );
  const run = runs[side] as Run;
  const finding = anomalyOf(run, anomaly);
  const pins = storyPins(run, anomaly);
  const partition =
    finding?.partition ??
    pins.map(({ row }) => run.text("partition", row)).find((name) => name !== "" && !isInternal(name)) ??
    mostEventfulPartition(run);
  const view: View = {
    timeUs: 0,
    cursors: [],
    fromUs: 0,
    toUs: endOf(runs),
    partition,
    grain: "protocol",
    traffic: TRAFFIC_KINDS.filter((kind) => !["heartbeat", "metadata", "zookeeper", "quorum"].includes(kind)),
    hiddenNodes: distantNodes(run, partition, pins),
    sendId: finding?.sendId,
    offset: undefined,
    anomaly: finding?.kind,
    tab: "story",
  };
  const heal = run.recording.milestones.find(({ event }) => event.kind === "phase" && event.phase === "heal");
  const near = withoutLongWait(run, pins);
  const anomalyUs =
    finding && Math.min(finding.timeUs, near.length < pins.length ? (near.at(-1) as Pin).timeUs : run.endUs);
  const createdUs = run.timeOf(run.partition(partition).state.rows[0] ?? 0);
  const timeUs = Math.max(createdUs, anomalyUs ?? pins[0]?.timeUs ?? run.timeOf(heal?.row ?? run.count - 1));
  const pin = pins.filter((each) => each.timeUs === timeUs).at(finding === undefined ? 0 : -1);
  const placed = pin === undefined ? atTime(view, runs, timeUs) : atRow(view, runs, side, pin.row);
  return pins.length === 0 ? placed : around(placed, runs, [timeUs, ...near.map((each) => each.timeUs)]);
}

/** A verdict that is reached only at the end of the run, long after its causes, would squeeze them into a corner. */
function withoutLongWait(run: Run, pins: readonly Pin[]): readonly Pin[] {
  const [cause, verdict] = [pins.at(-2), pins.at(-1)];
  const isLate = cause && verdict?.isVerdict && verdict.timeUs === run.endUs && verdict.timeUs > 3 * cause.timeUs;
  return isLate ? pins.slice(0, -1) : pins;
}

function mostEventfulPartition(run: Run): string {
  const changes = (name: string): number => (isInternal(name) ? 0 : run.partition(name).state.rows.length);
  return run.partitionNames.sort((left, right) => changes(right) - changes(left))[0] ?? "";
}

function distantNodes(run: Run, partition: string, pins: readonly Pin[]): string[] {
  const nodes = nodesOf(run);
  if (nodes.length <= MAX_LANES) return [];
  const { replicas, resultRows, readRows } = run.partition(partition);
  const clients = new Set([...resultRows, ...readRows].map((row) => run.text("node", row)));
  const near = new Set([
    ZOOKEEPER_HOST,
    ...replicas.keys(),
    ...pins.map(({ node }) => node),
    ...[...clients].slice(0, MAX_LANES / 2),
  ]);
  return nodes.filter((node) => !near.has(node));
}

/** Brings all these times into sight, with a margin. */
export function around(view: View, runs: readonly Run[], timesUs: readonly number[]): View {
  const [firstUs, lastUs] = [Math.min(...timesUs), Math.max(...timesUs)];
  const marginUs = lastUs === firstUs ? 5 * SECOND : (lastUs - firstUs) / 7;
  return spanning(view, runs, Math.max(0, firstUs - marginUs), Math.min(endOf(runs), lastUs + marginUs));
}

/** The span keeps its length, and slides back inside the run if it must. */
export function spanning(view: View, runs: readonly Run[], fromUs: number, toUs: number): View {
  const spanUs = Math.min(endOf(runs), Math.max(MIN_SPAN_US, toUs - fromUs));
  const startUs = Math.max(0, Math.min(fromUs, endOf(runs) - spanUs));
  return { ...view, fromUs: startUs, toUs: startUs + spanUs };
}

/** A factor above 1 zooms in. The given time, or else the cursor, keeps its place. */
export function zoomed(view: View, runs: readonly Run[], factor: number, aboutUs?: number): View {
  const { fromUs, toUs, timeUs } = view;
  const fixedUs = aboutUs ?? (timeUs >= fromUs && timeUs <= toUs ? timeUs : (fromUs + toUs) / 2);
  const scale = Math.min(factor, (toUs - fromUs) / MIN_SPAN_US);
  return spanning(view, runs, fixedUs - (fixedUs - fromUs) / scale, fixedUs + (toUs - fixedUs) / scale);
}

/** By a fraction of the span. */
export function panned(view: View, runs: readonly Run[], fraction: number): View {
  const shiftUs = fraction * (view.toUs - view.fromUs);
  return spanning(view, runs, view.fromUs + shiftUs, view.toUs + shiftUs);
}

export function atTime(view: View, runs: readonly Run[], wantedUs: number): View {
  const timeUs = Math.round(Math.max(0, Math.min(wantedUs, endOf(runs))));
  const moved = { ...view, timeUs, cursors: runs.map((run) => ({ row: run.rowAt(timeUs), isOnRow: false })) };
  if (timeUs >= view.fromUs && timeUs <= view.toUs) return moved;
  const spanUs = view.toUs - view.fromUs;
  const fromUs = timeUs - spanUs * (timeUs > view.toUs ? 0.25 : 0.75);
  return spanning(moved, runs, fromUs, fromUs + spanUs);
}

export function atRow(view: View, runs: readonly Run[], side: number, row: number): View {
  const moved = atTime(view, runs, (runs[side] as Run).timeOf(row));
  return { ...moved, cursors: moved.cursors.with(side, { row, isOnRow: true }) };
}

/** To the nearest step in any of the runs. Runs with a step in that same instant take it together. */
export function stepped(view: View, runs: readonly Run[], steps: readonly Int32Array[], direction: 1 | -1): View {
  const targets = runs.map((run, side) => {
    const [{ row, isOnRow }, own] = [view.cursors[side] as Cursor, steps[side] as Int32Array];
    const isPast = !isOnRow && run.timeOf(row) < view.timeUs;
    return own[direction > 0 ? bisectRight(own, row) : bisectLeft(own, row + Number(isPast)) - 1];
  });
  const times = targets.flatMap((row, side) => (row === undefined ? [] : [(runs[side] as Run).timeOf(row)]));
  if (times.length === 0) return view;
  const timeUs = direction > 0 ? Math.min(...times) : Math.max(...times);
  const moved = atTime(view, runs, timeUs);
  const cursors = targets.map((row, side): Cursor => {
    if (row !== undefined && runs[side]?.timeOf(row) === timeUs) return { row, isOnRow: true };
    return (timeUs === view.timeUs ? view : moved).cursors[side] as Cursor;
  });
  return { ...moved, cursors };
}
