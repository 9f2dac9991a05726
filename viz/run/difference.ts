// Where two runs part.
//
// Nearly any change shifts messages by microseconds from the start, which tells a reader nothing. So
// the runs are compared thread by thread (each node's milestones, each leader's appends, each
// application's results and reads), and a thread differs when its next event is another one, or comes much later.

import { least } from "d3";
import { isInternal } from "../../model/protocol/names.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { SECOND } from "../../sim/time.ts";
import { Kind, NONE } from "../recording/rows.ts";
import type { Run } from "./run.ts";
import { sentenceOf } from "./sentences.ts";

const SAME_TIME_US = 1 * SECOND;
const RECORD_KINDS: readonly number[] = [Kind.Append, Kind.Result, Kind.Read, Kind.Store];

export interface Difference {
  readonly timeUs: number;
  /** What came next on that thread in each run, or NONE if nothing did. */
  readonly rows: readonly [number, number];
  /** True if the same things happened, and only their exact times or the messages between them differ. */
  readonly isSlight: boolean;
}

/** Undefined if the two are alike in every row. */
export function firstDifference(left: Run, right: Run): Difference | undefined {
  const differenceAt = (one: number, other: number, isSlight: boolean): Difference => {
    const times = [one !== NONE && left.timeOf(one), other !== NONE && right.timeOf(other)];
    return { timeUs: Math.min(...times.filter((time) => time !== false)), rows: [one, other], isSlight };
  };
  const partings = (ours: readonly number[], theirs: readonly number[], slackUs: number): Difference[] => {
    for (let index = 0; index < Math.max(ours.length, theirs.length); index++) {
      const [one = NONE, other = NONE] = [ours[index], theirs[index]];
      const isAlike =
        one !== NONE &&
        other !== NONE &&
        Math.abs(left.timeOf(one) - right.timeOf(other)) <= slackUs &&
        sentenceOf(left, one) === sentenceOf(right, other);
      if (!isAlike) return [differenceAt(one, other, slackUs === 0)];
    }
    return [];
  };
  const [ours, theirs] = [threadsOf(left), threadsOf(right)];
  const found = [...new Set([...ours.keys(), ...theirs.keys()])].flatMap((name) =>
    partings(ours.get(name) ?? [], theirs.get(name) ?? [], SAME_TIME_US),
  );
  const everyRow = ({ count }: Run): number[] => Array.from({ length: count }, (_, row) => row);
  return least(found, ({ timeUs }) => timeUs) ?? partings(everyRow(left), everyRow(right), 0)[0];
}

function threadsOf(run: Run): Map<string, number[]> {
  const threads = new Map<string, number[]>();
  const add = (row: number, topic: string | number): void => {
    const name = `${run.text("node", row)} ${run.text("partition", row)} ${topic}`;
    getOrCreate(threads, name, (): number[] => []).push(row);
  };
  for (const { row, event, isNarrated } of run.recording.milestones)
    if (isNarrated && !isInternal(run.text("partition", row))) add(row, event.kind);
  for (let row = 0; row < run.count; row++) {
    const kind = run.cell("kind", row);
    if (RECORD_KINDS.includes(kind) && !isInternal(run.text("partition", row))) add(row, kind);
  }
  return threads;
}
