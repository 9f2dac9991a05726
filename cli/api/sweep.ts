import { planSweep, type SweepSpec } from "../../experiments/sweep/plan.ts";
import type { SweepResult } from "../../experiments/sweep/summary.ts";
import { inThreads, type PoolOptions } from "../workers/pool.ts";

export interface SweepOptions extends SweepSpec, PoolOptions {}

/** Runs the scenario with every combination of the values, on each seed. Throws ScenarioError for bad input. */
export async function sweep(options: SweepOptions): Promise<SweepResult> {
  const { scenarios, resultOf } = planSweep(options);
  return resultOf(await inThreads("sample", scenarios, options));
}
