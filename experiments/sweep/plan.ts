// A sweep from start to end, but for making the runs.

import { METRIC_NAMES } from "../../report/metrics/metrics.ts";
import { metricsCaveat } from "../../report/metrics-text.ts";
import { counted } from "../../report/words/phrases.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { LIMITS } from "../../scenarios/schema/limits.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { canonicalScenario, validated } from "../../scenarios/schema/schema.ts";
import { wholeNumber } from "../../scenarios/schema/values.ts";
import { type Axes, gridOf } from "./grid.ts";
import { median, NOT_FINISHED, type Sample, type SweepResult } from "./summary.ts";

const DEFAULT_SEEDS = 3;

export interface SweepSpec {
  readonly scenario: Scenario;
  readonly vary?: Axes | undefined;
  /** How many seeds, counting up from the scenario's. */
  readonly seeds?: number | undefined;
}

export interface SweepPlan {
  readonly scenarios: readonly Scenario[];
  /** Takes the sample of each scenario, in their order. */
  resultOf(samples: readonly Sample[]): SweepResult;
}

/** Throws ScenarioError for bad input. */
export function planSweep({ scenario: input, vary = {}, seeds: rawSeeds }: SweepSpec): SweepPlan {
  const base = canonicalScenario(input);
  const length = validated(wholeNumber(1, LIMITS.sweepRuns), rawSeeds ?? DEFAULT_SEEDS, "--seeds");
  const seeds = Array.from({ length }, (_, index) => ((base.seed ?? 1) + index) % Number.MAX_SAFE_INTEGER);
  const grid = gridOf(base, vary, length);
  const runnable = grid.flatMap(({ scenario }) => (scenario instanceof ScenarioError ? [] : scenario));
  const notes = [...new Set(runnable.flatMap((scenario) => planOf(scenario, {}).notes))];
  const resultOf = (samples: readonly Sample[]): SweepResult => {
    const left = [...samples];
    const points = grid.map(({ values, scenario }) => {
      const refusal = scenario instanceof ScenarioError ? scenario.message : undefined;
      const runs = refusal === undefined ? left.splice(0, length) : [];
      const medians = METRIC_NAMES.map((name) => [name, median(runs.flatMap(({ metrics }) => metrics[name] ?? []))]);
      return { values, refusal, metrics: Object.fromEntries(medians.filter(([, value]) => value !== undefined)), runs };
    });
    const caveat = metricsCaveat({ capacity: runnable.every(({ capacity }) => capacity) });
    const result = { title: base.title, caveat, fields: Object.keys(vary), seeds, points, notes };
    const count = samples.filter(({ error }) => error !== NOT_FINISHED).length;
    if (count === samples.length) return result;
    return {
      ...result,
      interruption: `The sweep is partial: it was interrupted after ${count} of ${counted(samples.length, "run")}.`,
    };
  };
  return { scenarios: runnable.flatMap((scenario) => seeds.map((seed) => ({ ...scenario, seed }))), resultOf };
}
