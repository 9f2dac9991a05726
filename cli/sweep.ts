import { type Axes, gridOf } from "../experiments/sweep/grid.ts";
import { median, type SweepResult } from "../experiments/sweep/summary.ts";
import { METRIC_NAMES } from "../report/metrics/metrics.ts";
import { metricsCaveat } from "../report/metrics-text.ts";
import { planOf } from "../scenarios/plan/plan.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import { LIMITS } from "../scenarios/schema/limits.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { canonicalScenario, validated } from "../scenarios/schema/schema.ts";
import { wholeNumber } from "../scenarios/schema/values.ts";
import { inThreads, type PoolOptions } from "./pool.ts";

const DEFAULT_SEEDS = 3;

export interface SweepOptions extends PoolOptions {
  readonly scenario: Scenario;
  readonly vary?: Axes | undefined;
  /** How many seeds, counting up from the scenario's. */
  readonly seeds?: number | undefined;
}

/** Runs the scenario with every combination of the values, on each seed. Throws ScenarioError for bad input. */
export async function sweep({
  scenario: input,
  vary = {},
  seeds: rawSeeds,
  ...pool
}: SweepOptions): Promise<SweepResult> {
  const base = canonicalScenario(input);
  const length = validated(wholeNumber(1, LIMITS.sweepRuns), rawSeeds ?? DEFAULT_SEEDS, "--seeds");
  const seeds = Array.from({ length }, (_, index) => ((base.seed ?? 1) + index) % Number.MAX_SAFE_INTEGER);
  const grid = gridOf(base, vary, length);
  const runnable = grid.flatMap(({ scenario }) => (scenario instanceof ScenarioError ? [] : scenario));
  const notes = [...new Set(runnable.flatMap((scenario) => planOf(scenario, {}).notes))];
  const samples = await inThreads(
    "sample",
    runnable.flatMap((scenario) => seeds.map((seed) => ({ ...scenario, seed }))),
    pool,
  );
  const points = grid.map(({ values, scenario }) => {
    const refusal = scenario instanceof ScenarioError ? scenario.message : undefined;
    const runs = refusal === undefined ? samples.splice(0, length) : [];
    const medians = METRIC_NAMES.map((name) => [name, median(runs.flatMap(({ metrics }) => metrics[name] ?? []))]);
    return { values, refusal, metrics: Object.fromEntries(medians.filter(([, value]) => value !== undefined)), runs };
  });
  const caveat = metricsCaveat({ capacity: runnable.every(({ capacity }) => capacity) });
  return { title: base.title, caveat, fields: Object.keys(vary), seeds, points, notes };
}
