// Pins each step of a story on its event's row, and on the node that it is about.

import { brokerHost } from "../../model/protocol/names.ts";
import { offsetRange } from "../../report/words/phrases.ts";
import { MS } from "../../sim/time.ts";
import type { RecordedAnomaly, RecordedStep } from "../recording/recording.ts";
import { NONE } from "../recording/rows.ts";
import type { Life } from "./life.ts";
import type { Run } from "./run.ts";
import { sentenceOf } from "./sentences.ts";
import { Priority, subjectOf, type Tag, tag, tagOf } from "./tags.ts";

export interface Pin {
  readonly row: number;
  readonly timeUs: number;
  readonly node: string;
  readonly text: string;
  readonly tag: Tag;
  /** Whether it states the anomaly. */
  readonly isVerdict: boolean;
}

export function pinAt(run: Run, row: number, text: string = sentenceOf(run, row)): Pin {
  return { row, timeUs: run.timeOf(row), node: subjectOf(run, row), text, tag: tagOf(run, row), isVerdict: false };
}

export function pinsOf(run: Run, story: readonly RecordedStep[], finding: RecordedAnomaly | undefined): Pin[] {
  return story.map(({ timeMs, text, row, summary, missing }, index): Pin => {
    const timeUs = Math.round(timeMs * MS);
    const isVerdict = finding !== undefined && index === story.length - 1;
    if (row !== undefined && summary === undefined && !isVerdict) {
      const pin = pinAt(run, row, text);
      const how = run.removals.get(pin.node)?.at(row) === undefined ? "back without" : "gone with";
      return missing ? { ...pin, tag: tag(Priority.Loss, `${how} ${offsetRange(...missing)}`) } : pin;
    }
    // It sums up, perhaps long after its last event; or its story is an older version's, and only its time is known.
    const news = run.recording.milestones.find((each) => each.isNarrated && run.timeOf(each.row) === timeUs);
    const isAtRow = row !== undefined && run.timeOf(row) === timeUs;
    const pin = pinAt(run, isAtRow ? row : ((summary ? undefined : news?.row) ?? run.rowAt(timeUs)), text);
    const own = isVerdict ? tag(Priority.Verdict, finding.kind) : tag(Priority.Minor);
    return { ...pin, timeUs, node: summary?.node ?? pin.node, tag: own, isVerdict };
  });
}

/** Says of each election in the story whether the new leader lacks the followed record, which is how records get lost. */
export function withMissingRecord(run: Run, pins: readonly Pin[], life: Life | undefined): Pin[] {
  return pins.map((pin) => {
    const event = run.milestoneAt(pin.row)?.event;
    if (life === undefined || pin.isVerdict || event?.kind !== "partition-state") return pin;
    const made = life.copies.filter(({ appendRow }) => appendRow < pin.row);
    const isElection = event.partition === life.partition && pin.node === brokerHost(event.state.leader);
    const hasIt = made.some(
      ({ node, removalRow }) => node === pin.node && (removalRow === NONE || removalRow > pin.row),
    );
    const without = tag(Priority.Election, `${pin.tag.words.at(-1)} without #${life.recordId}`, ...pin.tag.words);
    return isElection && made.length > 0 && !hasIt ? { ...pin, tag: without } : pin;
  });
}
