import { planSweep, type SweepSpec } from "../../experiments/sweep/plan.ts";
import { NOT_FINISHED, type Sample, type SweepResult, withoutVerdict } from "../../experiments/sweep/summary.ts";
import { inThreads, type PoolOptions } from "../workers/pool.ts";

export interface SweepOptions extends SweepSpec, PoolOptions {
  /** Ends the sweep early, with the runs that have finished. */
  readonly signal?: AbortSignal | undefined;
}

/** Runs the scenario with every combination of the values, on each seed. Throws ScenarioError for bad input. */
export async function sweep(options: SweepOptions): Promise<SweepResult> {
  const { scenarios, resultOf } = planSweep(options);
  const { signal } = options;
  const abandoned = ({ seed = 1 }: SweepSpec["scenario"]): Sample => withoutVerdict(seed, NOT_FINISHED);
  return resultOf(await inThreads("sample", scenarios, options, signal && { signal, abandoned }));
}
