// A sweep's results, and their summary over seeds.

import type { MetricName, Metrics } from "../../report/metrics/metrics.ts";
import { undecidedLines } from "../../report/undecided.ts";
import { figure } from "../../report/words/phrases.ts";
import type { Undecided } from "../../scenarios/plan/review.ts";
import { ANOMALY_KINDS, type AnomalyKind } from "../../spec/detect/instances.ts";

export interface Sample {
  readonly seed: number;
  readonly digest?: string;
  readonly metrics: Metrics;
  readonly anomalies: Readonly<Partial<Record<AnomalyKind, number>>>;
  readonly unexpected: readonly AnomalyKind[];
  readonly undecided: readonly Undecided[];
  /** Why the run has no verdict, if it has none. */
  readonly error?: string;
}

/** The `error` of each run that a sweep did not get to. */
export const NOT_FINISHED = "not finished, since the sweep was interrupted";

export interface SweepPoint {
  readonly values: Readonly<Record<string, string>>;
  /** Why this combination cannot run, if it cannot. */
  readonly refusal: string | undefined;
  /** The median of each over the seeds. */
  readonly metrics: Metrics;
  readonly runs: readonly Sample[];
}

export interface SweepResult {
  readonly title: string | undefined;
  /** What the metrics are, and are not. */
  readonly caveat: string;
  readonly fields: readonly string[];
  readonly seeds: readonly number[];
  readonly points: readonly SweepPoint[];
  readonly notes: readonly string[];
  /** Present if the sweep is partial, and says how far it got. */
  readonly interruption?: string;
}

export function withoutVerdict(seed: number, error: string): Sample {
  return { seed, metrics: {}, anomalies: {}, unexpected: [], undecided: [], error };
}

export function median(values: readonly number[]): number | undefined {
  const sorted = values.toSorted((left, right) => left - right);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

export function kindsSeen({ points }: SweepResult): AnomalyKind[] {
  return ANOMALY_KINDS.filter((kind) => points.some(({ runs }) => runs.some(({ anomalies }) => kind in anomalies)));
}

/** What goes under the table: why any run is undecided or has no verdict, and then the notes. */
export function footnotesOf({ points, notes, interruption }: SweepResult): string[] {
  const runs = points.flatMap((point) => point.runs);
  const errors = new Set(runs.flatMap(({ error }) => (error === NOT_FINISHED ? interruption : error) ?? []));
  return [...undecidedLines(runs.flatMap(({ undecided }) => undecided)), ...errors, ...notes];
}

/** Those of the metrics that some point has a value for. */
export function measured({ points }: SweepResult, names: readonly MetricName[]): MetricName[] {
  return names.filter((name) => points.some(({ metrics }) => name in metrics));
}

/** A header, and a row for each point. */
export function tableOf(result: SweepResult, names: readonly MetricName[]): string[][] {
  const rows = result.points.map((point) => [
    ...Object.values(point.values),
    ...names.map((name) => (point.metrics[name] === undefined ? "-" : figure(point.metrics[name]))),
    outcomeOf(point),
  ]);
  return [[...result.fields, ...names, "anomalies"], ...rows];
}

function outcomeOf({ refusal, runs }: SweepPoint): string {
  if (refusal !== undefined) return `refused: ${refusal}`;
  const share = (count: number): string => (runs.length === 1 ? "" : ` in ${count} of ${runs.length} seeds`);
  const kinds = ANOMALY_KINDS.flatMap((kind) => {
    const counts = runs.flatMap(({ anomalies }) => anomalies[kind] ?? []);
    return counts.length === 0 ? [] : `${kind} (${figure(median(counts) ?? 0)})${share(counts.length)}`;
  });
  const open = Object.entries({
    undecided: runs.filter(({ undecided }) => undecided.length > 0).length,
    "no verdict": runs.filter(({ error }) => error !== undefined && error !== NOT_FINISHED).length,
    "not finished": runs.filter(({ error }) => error === NOT_FINISHED).length,
  }).flatMap(([outcome, count]) => (count === 0 ? [] : outcome + share(count)));
  return [...kinds, ...open].join("; ") || "none";
}
