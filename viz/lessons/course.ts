// The course, as its data files describe it: `course.yaml` for the scenarios and the moments that matter,
// and one file of words for each language. No time, offset or record number is written in either.

import { parse, stringify } from "yaml";
import { nodeHost } from "../../model/protocol/names.ts";
import { isrText, number } from "../../report/words/phrases.ts";
import type { Overrides } from "../../scenarios/schema/overrides.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { withOverridesInText } from "../playground/edits.ts";
import { Kind, NONE } from "../recording/rows.ts";
import type { Run } from "../run/run.ts";
import { recordIdOf } from "../run/sentences.ts";
import { type Pin, pinAt } from "../run/story.ts";

/** A change to a scenario: fields to replace, and then overrides as on the command line. */
export interface Variation extends Overrides {
  readonly fields?: Partial<Scenario>;
}

export interface Stop {
  /** A milestone's kind, or a `Kind` of row. */
  readonly event: string;
  readonly node?: string;
  /** The kind of a fault, the broker that a state names as leader, or what an append holds. */
  readonly fault?: string;
  readonly leader?: number;
  readonly isMarker?: boolean;
  /** Whether it must be about the record that the anomaly's story follows. */
  readonly isExample?: boolean;
  readonly nth?: number;
}

export interface Lesson extends Variation {
  readonly id: string;
  readonly entry: string;
  /** In order of time. The one named `ask` is found first, and the others are the nearest to it on each side. */
  readonly stops: Readonly<Record<string, Stop>>;
  readonly answer: string;
  readonly contrast: Variation;
}

export interface LessonText {
  readonly title: string;
  readonly intro: string;
  readonly question: string;
  readonly choices: Readonly<Record<string, string>>;
  readonly explanation: string;
  readonly contrast: string;
  readonly stops: Readonly<Record<string, string>>;
}

type Label =
  | "course"
  | "language"
  | "predict"
  | "reveal"
  | "right"
  | "wrong"
  | "compare"
  | "single"
  | "playground"
  | "next"
  | "done"
  | "simulating"
  | "tour"
  | "unknown";

export interface Translation {
  readonly name: string;
  readonly labels: Readonly<Record<Label, string>>;
  readonly lessons: Readonly<Record<string, LessonText>>;
}

export const PARTITION = "orders-0";

/** The lesson's scenario, and the one to set beside it. */
export function scenarioTexts(lesson: Lesson, catalogue: Readonly<Record<string, string>>): [string, string] {
  const varied = (text: string, { fields, release, settings }: Variation): string => {
    const replaced = fields ? stringify({ ...parse(text), ...fields }, { aliasDuplicateObjects: false }) : text;
    return withOverridesInText(replaced, { release, settings });
  };
  const text = varied(catalogue[lesson.entry] as string, lesson);
  return [text, varied(text, lesson.contrast)];
}

/** The row of each stop, in order. Throws if the run lacks one. */
export function rowsOfStops(run: Run, { id, stops }: Lesson): Map<string, number> {
  const names = Object.keys(stops);
  const find = (name: string, fromRow: number, direction: 1 | -1): number => {
    const stop = stops[name] as Stop;
    let remaining = stop.nth ?? 1;
    for (let row = fromRow + direction; row >= 0 && row < run.count; row += direction)
      if (matches(run, row, stop) && --remaining === 0) return row;
    throw new Error(`the run of the lesson "${id}" has no "${name}"`);
  };
  const rows = new Map([["ask", find("ask", 0, 1)]]);
  for (const direction of [-1, 1] as const) {
    for (let index = names.indexOf("ask") + direction; index >= 0 && index < names.length; index += direction) {
      const name = names[index] as string;
      rows.set(name, find(name, rows.get(names[index - direction] as string) as number, direction));
    }
  }
  return new Map([...rows].sort(([, left], [, right]) => left - right));
}

function matches(run: Run, row: number, { event: name, node, fault, leader, isMarker, isExample }: Stop): boolean {
  const event = run.milestoneAt(row)?.event;
  return (
    (event === undefined ? run.cell("kind", row) === Kind[name as keyof typeof Kind] : event.kind === name) &&
    ["", PARTITION].includes(run.text("partition", row)) &&
    (node === undefined || run.text("node", row) === node) &&
    (fault === undefined || (event !== undefined && "spec" in event && event.spec.do === fault)) &&
    (leader === undefined || (event?.kind === "partition-state" && event.state.leader === leader)) &&
    (!isMarker || run.cell("value", row) < NONE) &&
    (!isExample || run.cell("value", row) === run.recording.verdict?.findings[0]?.sendId)
  );
}

/** Fills in `{names}` from the run as it is at the row. An unknown name is left as it is. */
export function filled(text: string, run: Run, row: number): string {
  const partition = run.partition(PARTITION);
  const offsets = partition.leaderAt(row)?.offsetsAt(row);
  const event = run.milestoneAt(row)?.event;
  const values: Readonly<Record<string, string | number | undefined>> = {
    node: event?.kind === "controller-elected" ? nodeHost(event.brokerId) : pinAt(run, row).node,
    record: recordIdOf(run, run.cell("value", row)),
    offset: event !== undefined && "offset" in event ? event.offset : run.cell("offset", row),
    leo: offsets?.logEndOffset,
    hw: offsets?.highWatermark,
    lso: offsets?.lastStableOffset,
    leader: partition.leaderAt(row)?.node,
    isr: isrText(partition.state.at(row)?.isr ?? []),
    count: number(run.recording.verdict?.findings[0]?.sendIds.length ?? 0),
  };
  return text.replace(/\{([a-z]+)\}/g, (whole, name) => String(values[name] ?? whole));
}

export function tourOf(run: Run, rows: ReadonlyMap<string, number>, { stops }: LessonText): Pin[] {
  return Array.from(rows, ([name, row]) => pinAt(run, row, filled(stops[name] as string, run, row)));
}
