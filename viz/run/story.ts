// Ties each step of a story, which is a time and a sentence, to the row and the node that it is about.

import { greatest, range } from "d3";
import { brokerHost } from "../../model/protocol/names.ts";
import type { StoryStep } from "../../report/story.ts";
import { MS } from "../../sim/time.ts";
import type { RecordedAnomaly } from "../recording/recording.ts";
import { Kind, NONE } from "../recording/rows.ts";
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

const NOT_EVENTS: readonly number[] = [Kind.Request, Kind.Response, Kind.Told, Kind.OwnIsr];

export function pinAt(run: Run, row: number, text: string = sentenceOf(run, row)): Pin {
  const node = subjectOf(run, row, sentenceOf(run, row));
  return { row, timeUs: run.timeOf(row), node, text, tag: tagFor(run, row, node), isVerdict: false };
}

export function pinsOf(run: Run, story: readonly StoryStep[], finding: RecordedAnomaly | undefined): Pin[] {
  return story.map(({ timeMs, text }, index): Pin => {
    const timeUs = Math.round(timeMs * MS);
    const row = rowOf(run, timeUs, text);
    const isVerdict = finding !== undefined && index === story.length - 1;
    const isAtRow = timeUs - run.timeOf(row) <= 1;
    const loss = /back without offsets? \S+/.exec(text)?.[0];
    const node = subjectOf(run, row, text);
    const tag = isVerdict ? finding.kind : (loss ?? (isAtRow ? tagFor(run, row, node) : ""));
    return { row, timeUs: isAtRow ? run.timeOf(row) : timeUs, node, text, tag, isVerdict };
  });
}

/** Of the events in that instant, the one whose own sentence is most like the story's. A story may tell one a microsecond late. */
function rowOf(run: Run, timeUs: number, text: string): number {
  const stems = (sentence: string): string[] =>
    sentence.split(/[ ,;:]+/).map((word) => word.replace(/(?<=^[a-z]{5})[a-z]+$/, ""));
  const told = new Set(stems(text));
  const likeness = (row: number): number => {
    const own = stems(sentenceOf(run, row));
    return own.filter((stem) => told.has(stem)).length / (own.length + told.size);
  };
  const candidates = range(run.firstRowFrom(timeUs - 1), run.rowAt(timeUs) + 1);
  const events = candidates.filter((row) => !NOT_EVENTS.includes(run.cell("kind", row)));
  return greatest(events, likeness) ?? run.rowAt(timeUs);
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
