// Looks for faults that break a system, and shrinks them. Only faults are generated or shrunk: a system's own checks may
// count on its duration and its records.

import fc from "fast-check";
import type { ExternalScenario } from "../scenarios/plan/external-client-plan.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { arbitraryOf } from "../search/arbitraries.ts";
import type { FaultLimits } from "../search/budget.ts";
import { Shrinker } from "../search/shrinker.ts";
import { simplerScenarios } from "../search/simplify.ts";
import { runSystem, type ServicesResult } from "./run.ts";
import type { System } from "./system/system.ts";

/** A bound on the time that shrinking takes, in runs so that it gives the same result anywhere. */
const MAX_SHRINK_RUNS = 150;

export interface SearchSettings {
  readonly runs: number;
  readonly seed: number;
  readonly limits: FaultLimits;
}

export interface SearchOutcome {
  /** With generated faults, up to the first that failed. */
  readonly runs: number;
  readonly simulatedMs: number;
  readonly failure: ServicesResult | undefined;
}

/** The first run has no faults. It shows whether the system works at all, and which groups and transactions it has. */
export async function findFailure(
  system: System,
  scenario: Scenario,
  { runs, seed, limits }: SearchSettings,
): Promise<SearchOutcome> {
  const { result: calm, guests } = await runSystem(system, { ...scenario, faults: [] });
  let { simulatedMs } = calm;
  if (calm.failures.length > 0) return { runs: 0, simulatedMs, failure: calm };
  const external: ExternalScenario = { ...scenario, guests };
  const samples = fc.sample(arbitraryOf({ scenario: external, limits }), { seed, numRuns: runs });
  for (const [index, sample] of samples.entries()) {
    const { result } = await runSystem(system, sample);
    simulatedMs += result.simulatedMs;
    if (result.failures.length > 0) return { runs: index + 1, simulatedMs, failure: await shrink(system, result) };
  }
  return { runs, simulatedMs, failure: undefined };
}

async function shrink(system: System, failure: ServicesResult): Promise<ServicesResult> {
  const [kind] = failure.failures;
  const { duration, brokers, producers } = failure.scenario;
  const shrinker = new Shrinker(failure.scenario, (scenario) =>
    simplerScenarios(scenario, true).filter(
      (step) => step.duration === duration && step.brokers === brokers && step.producers === producers,
    ),
  );
  let [best, runs] = [failure, 0];
  for (const step of shrinker.candidates()) {
    if (++runs > MAX_SHRINK_RUNS) break;
    const { result } = await runSystem(system, step);
    if (result.failures[0] === kind) [shrinker.scenario, best] = [step, result];
  }
  return best;
}
