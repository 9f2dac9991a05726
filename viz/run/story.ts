// Pins each step of a story on its event's row, and on the node that it is about.

import { brokerHost } from "../../model/protocol/names.ts";
import { MS } from "../../sim/time.ts";
import type { RecordedAnomaly, RecordedStep } from "../recording/recording.ts";
import { NONE } from "../recording/rows.ts";
import type { Life } from "./life.ts";
import type { Run } from "./run.ts";
import { sentenceOf, tagOf } from "./sentences.ts";

export interface Pin {
  readonly row: number;
  readonly timeUs: number;
  readonly node: string;
  readonly text: string;
  readonly tag: string;
  /** Whether it states the anomaly. */
  readonly isVerdict: boolean;
}

export function pinAt(run: Run, row: number, text: string = sentenceOf(run, row)): Pin {
  const node = subjectOf(run, row, sentenceOf(run, row));
  return { row, timeUs: run.timeOf(row), node, text, tag: tagFor(run, row, node), isVerdict: false };
}

export function pinsOf(run: Run, story: readonly RecordedStep[], finding: RecordedAnomaly | undefined): Pin[] {
  return story.map(({ timeMs, text, row: own }, index): Pin => {
    const timeUs = Math.round(timeMs * MS);
    const row = own ?? run.rowAt(timeUs);
    const isVerdict = finding !== undefined && index === story.length - 1;
    const isAtRow = timeUs - run.timeOf(row) <= 1;
    const loss = /back without offsets? \S+/.exec(text)?.[0];
    const node = subjectOf(run, row, text);
    const tag = isVerdict ? finding.kind : (loss ?? (isAtRow ? tagFor(run, row, node) : ""));
    return { row, timeUs: isAtRow ? run.timeOf(row) : timeUs, node, text, tag, isVerdict };
  });
}

/** A deposed controller's election is pinned on the controller. */
function tagFor(run: Run, row: number, node: string): string {
  const [tag, event] = [tagOf(run, row), run.milestoneAt(row)?.event];
  const leader = event?.kind === "partition-state" ? brokerHost(event.state.leader) : node;
  return tag === "elected" && leader !== node ? `elects ${leader}` : tag;
}

function subjectOf(run: Run, row: number, text: string): string {
  const event = run.milestoneAt(row)?.event;
  if (event?.kind === "controller-elected") return "controller";
  const isRecorded = event?.kind === "partition-state" && run.quorumRoles.size > 0;
  const node = isRecorded ? "metadata" : run.text("node", row);
  const named = text.split(/[ ,;:]+/).find((word) => run.isUp.has(word));
  return named ?? (run.isUp.has(node) ? node : run.quorumRoles.size > 0 ? "metadata" : "zookeeper");
}

/** Says of each election in the story whether the new leader lacks the followed record, which is how records get lost. */
export function withMissingRecord(run: Run, pins: readonly Pin[], life: Life | undefined): Pin[] {
  return pins.map((pin) => {
    const made = life?.copies.filter(({ appendRow }) => appendRow < pin.row) ?? [];
    const isElection = pin.tag === "elected" && run.text("partition", pin.row) === life?.partition;
    const hasIt = made.some(
      ({ node, removalRow }) => node === pin.node && (removalRow === NONE || removalRow > pin.row),
    );
    return isElection && made.length > 0 && !hasIt ? { ...pin, tag: `elected without #${life.recordId}` } : pin;
  });
}
