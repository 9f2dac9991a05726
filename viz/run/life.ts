// The life of one record, from its send to what became of it.

import { bisectRight } from "d3";
import { Kind, NONE } from "../recording/rows.ts";
import type { Run } from "./run.ts";
import { entryText, recordIdOf, recordText, sentenceOf } from "./sentences.ts";
import type { Series } from "./series.ts";

export interface Stage {
  readonly row: number;
  readonly name: string;
  readonly text: string;
}

/** A time during which a replica had the record. */
export interface Copy {
  readonly node: string;
  readonly offset: number;
  readonly appendRow: number;
  /** NONE if it still has it at the end. */
  readonly removalRow: number;
}

export interface Life {
  readonly recordId: number;
  /** The first send, and any after a restart. */
  readonly sendIds: ReadonlySet<number>;
  readonly partition: string | undefined;
  readonly stages: readonly Stage[];
  readonly copies: readonly Copy[];
  /** The anomaly that it is part of. */
  readonly anomaly: string | undefined;
}

const STAGE_NAMES: Readonly<Record<number, string>> = {
  [Kind.Send]: "sent",
  [Kind.Retry]: "retried",
  [Kind.Append]: "appended",
  [Kind.Replicate]: "replicated",
  [Kind.Result]: "acknowledged",
  [Kind.Read]: "read",
  [Kind.Store]: "stored",
};

/** Undefined if there is no such record. */
export function lifeOf(run: Run, sendId: number): Life | undefined {
  const recordId = recordIdOf(run, sendId);
  const firstRow = run.sendRows[recordId];
  if (firstRow === undefined) return undefined;
  const { kind, value, offset } = run.rows;
  const sendIds = new Set([recordId]);
  const stages: Stage[] = [];
  const copies: Copy[] = [];
  let partition: string | undefined;
  const add = (row: number, name: string): void => void stages.push({ row, name, text: sentenceOf(run, row) });
  for (let row = firstRow; row < run.count; row++) {
    if (offset[row] === recordId && kind[row] === Kind.Send) {
      if (recordIdOf(run, value[row] as number) === recordId) sendIds.add(value[row] as number);
      else add(row, "processed");
    }
    if (value[row] !== recordId && (sendIds.size === 1 || !sendIds.has(value[row] as number))) continue;
    const name = STAGE_NAMES[kind[row] as number];
    if (name === undefined) continue;
    add(row, kind[row] === Kind.Result && run.text("error", row) ? "failed" : name);
    partition ??= run.text("partition", row) || undefined;
    if (kind[row] === Kind.Append || kind[row] === Kind.Replicate) copies.push(followCopy(run, row, stages));
  }
  const anomaly = [...sendIds].map((id) => run.anomalyOf.get(id)).find(Boolean);
  if (anomaly === "lost-write") {
    const text = `${entryText(run, recordId)} was acknowledged, and the final log does not have it to read`;
    stages.push({ row: run.count - 1, name: "lost", text });
  }
  return { recordId, sendIds, partition, stages: stages.sort((left, right) => left.row - right.row), copies, anomaly };
}

/** Adds the stages of one replica's copy. */
function followCopy(run: Run, appendRow: number, stages: Stage[]): Copy {
  const node = run.text("node", appendRow);
  const offset = run.cell("offset", appendRow);
  const partition = run.partition(run.text("partition", appendRow));
  const replica = partition.replica(node);
  const removalRow = replica.removalOf(appendRow);
  const passing = ({ rows, values }: Series<number>): number | undefined => {
    for (let index = bisectRight(rows, appendRow); index < rows.length; index++) {
      if (removalRow !== NONE && (rows[index] as number) >= removalRow) break;
      if ((values[index] as number) > offset) return rows[index];
    }
    return undefined;
  };
  const commitRow = passing(replica.highWatermark);
  if (commitRow !== undefined && replica.role.at(commitRow)?.isLeader)
    stages.push({ row: commitRow, name: "committed", text: sentenceOf(run, commitRow) });
  const flushRow = passing(replica.flushed);
  if (flushRow !== undefined) stages.push({ row: flushRow, name: "flushed", text: sentenceOf(run, flushRow) });
  if (removalRow !== NONE) {
    const kind = run.milestoneAt(removalRow)?.event.kind;
    const lost = { partition: partition.name, logEndOffset: offset, previousEndOffset: offset + 1 };
    const text =
      kind === "logs-loaded"
        ? recordText(run, { kind: "records-missing", ...lost, isDestroyed: false }, node)
        : sentenceOf(run, removalRow);
    stages.push({ row: removalRow, name: kind === "truncate" ? "truncated" : "removed", text });
  }
  return { node, offset, appendRow, removalRow };
}
