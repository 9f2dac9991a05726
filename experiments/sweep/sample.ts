// What a sweep keeps of one run.

import { type RunResult, runScenario, SimulationError } from "../../report/result.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { type Sample, withoutVerdict } from "./summary.ts";

export function sample(scenario: Scenario): Sample {
  const seed = scenario.seed ?? 1;
  let result: RunResult;
  try {
    result = runScenario(scenario);
  } catch (error) {
    if (!(error instanceof SimulationError)) throw error;
    return withoutVerdict(seed, error.message);
  }
  const { digest, metrics, anomalies, unexpected, undecided } = result;
  return {
    seed,
    digest,
    metrics,
    anomalies: Object.fromEntries(anomalies.map(({ kind, count }) => [kind, count])),
    unexpected,
    undecided,
  };
}
