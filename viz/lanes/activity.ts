// What each client's sends and reads on one partition came to, as runs of like outcomes.

import { counted, number } from "../../report/words/phrases.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { SECOND } from "../../sim/time.ts";
import type { Partition } from "../run/partition.ts";
import type { Run } from "../run/run.ts";
import type { Band, Look, Track } from "./lane.ts";

/** A longer silence ends a band. */
const MAX_GAP_US = 1.5 * SECOND;

type Outcome = readonly [look: Look, words: string];

const ACKNOWLEDGED: Outcome = ["good", "acknowledged"];
const READ: Outcome = ["good", "read"];
const ANOMALOUS_SENDS: Readonly<Record<string, Outcome>> = {
  "lost-write": ["anomaly", "acknowledged, then lost"],
  "duplicate-write": ["anomaly", "written twice"],
  "reordered-write": ["anomaly", "out of order"],
};
const ANOMALOUS_READS: Readonly<Record<string, Outcome>> = {
  "lost-write": ["anomaly", "read, then lost"],
  "vanished-read": ["anomaly", "read, then lost"],
  "duplicate-processing": ["anomaly", "processed more than once"],
  "aborted-read": ["anomaly", "read, but aborted"],
};

export function activityTracks(run: Run, { resultRows, readRows }: Partition): Map<string, Track[]> {
  const anomalyAt = (row: number): string => run.anomalyOf.get(run.rows.value[row] as number) ?? "";
  const results = streaks(run, resultRows, (row) => {
    const error = run.text("error", row);
    return error ? ["failed", `failed: ${error}`] : (ANOMALOUS_SENDS[anomalyAt(row)] ?? ACKNOWLEDGED);
  });
  const reads = streaks(run, readRows, (row) => ANOMALOUS_READS[anomalyAt(row)] ?? READ);
  const tracks = new Map<string, Track[]>();
  for (const [node, bands] of [...results, ...reads])
    getOrCreate(tracks, node, (): Track[] => []).push({ isThin: true, bands });
  return tracks;
}

interface Streak {
  readonly outcome: Outcome;
  readonly row: number;
  endUs: number;
  count: number;
}

function streaks(run: Run, rows: readonly number[], outcomeAt: (row: number) => Outcome): [string, Band[]][] {
  const byNode = new Map<string, Streak[]>();
  for (const row of rows) {
    if (run.isHealthCheck(run.cell("value", row))) continue;
    const own = getOrCreate(byNode, run.text("node", row), (): Streak[] => []);
    const [last, outcome, timeUs] = [own.at(-1), outcomeAt(row), run.timeOf(row)];
    if (last?.outcome[1] !== outcome[1] || timeUs - last.endUs > MAX_GAP_US) {
      own.push({ outcome, row, endUs: timeUs, count: 1 });
      continue;
    }
    last.endUs = timeUs;
    last.count++;
  }
  return Array.from(byNode, ([node, own]) => [
    node,
    own.map(({ outcome: [look, words], row, endUs, count }) => ({
      look,
      labels: [`${counted(count, "record")} ${words}`, `${number(count)} ${words}`, words.replace(/:.*|.*, then /, "")],
      row,
      startUs: run.timeOf(row),
      endUs,
    })),
  ]);
}
