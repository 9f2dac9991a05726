// The rows at which stepping stops, from the coarsest grain to the finest.

import { isInternal } from "../../model/protocol/names.ts";
import { Kind, NONE } from "../recording/rows.ts";
import { haltsOf } from "./halts.ts";
import type { Life } from "./life.ts";
import type { Run } from "./run.ts";
import type { Pin } from "./story.ts";
import type { Traffic } from "./traffic.ts";

export const GRAINS = {
  story: "story",
  protocol: "protocol event",
  record: "record",
  message: "message",
} as const;

export type Grain = keyof typeof GRAINS;

export interface StepFilter {
  readonly grain: Grain;
  readonly partition: string;
  readonly traffic: readonly Traffic[];
  readonly hiddenNodes: readonly string[];
}

/** Milestones that only repeat the one before, or the housekeeping of a start. */
const MINOR = new Set(["process-start", "process-down", "broker-started", "broker-unregistered", "assignment"]);
/** These come by the hundred while a fault is in force, so only a story stops at one. */
const SYMPTOMS = new Set(["request-timeout", "slow-write", "transaction-error"]);
/** These are reported as a server's, but its process has no part in them. */
const DONE_TO_IT = new Set(["server-removed", "reinstalled"]);
/** What these show, a message or the row before them shows too. */
const ECHOES: readonly number[] = [Kind.Told, Kind.OwnIsr, Kind.Mishap, Kind.OffsetAnswer];

/** Ascending. Each grain has the stops of those before it. */
export function stepsOf(run: Run, filter: StepFilter, pins: readonly Pin[], life: Life | undefined): Int32Array {
  const { grain, partition, traffic, hiddenNodes } = filter;
  const isStop = new Uint8Array(run.count);
  const { words, milestones } = run.recording;
  const own = words.indexOf(partition);
  const isHidden = words.map((word) => hiddenNodes.includes(word));
  const { kind, node, peer, partition: partitions } = run.rows;
  const stopAt = (row: number): void => {
    const isSymptom = SYMPTOMS.has(run.milestoneAt(row)?.event.kind ?? "");
    if (!isSymptom && !isHidden[node[row] as number] && !isHidden[peer[row] as number]) isStop[row] = 1;
  };
  for (const { row } of pins) isStop[row] = 1;
  if (grain !== "story" || pins.length === 0) {
    for (const { row } of life?.stages ?? []) isStop[row] = 1;
    const halts = haltsOf(run);
    const refusals = new Set<string>();
    for (const { row, event, text, isNarrated } of milestones) {
      // A crash loop, and a request that is refused each time, are told once.
      const isLooping = !DONE_TO_IT.has(event.kind) && halts.get(run.text("node", row))?.at(row - 1) !== undefined;
      if (isLooping || refusals.has(text)) continue;
      if (event.kind === "unsupported-version") refusals.add(text);
      const isLoad = event.kind === "coordinator-loaded" && isNarrated && !isInternal(partition);
      if ((partitions[row] === NONE || partitions[row] === own || isLoad) && !MINOR.has(event.kind)) stopAt(row);
    }
    for (const rows of run.transactionStateRows.values()) rows.forEach(stopAt);
  }
  if (grain === "record" || grain === "message") {
    for (let row = 0; row < run.count; row++) {
      const isEvent = (kind[row] as number) > Kind.Response && !ECHOES.includes(kind[row] as number);
      if (isEvent && (partitions[row] === NONE || partitions[row] === own)) stopAt(row);
    }
  }
  if (grain === "message") for (const each of traffic) run.flows.get(each)?.rows.forEach(stopAt);
  const steps: number[] = [];
  for (let row = isStop.indexOf(1); row >= 0; row = isStop.indexOf(1, row + 1)) steps.push(row);
  return Int32Array.from(steps);
}
