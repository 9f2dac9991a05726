// A generated fault is `optional`: it may wait for an event that never comes, or leave a client nothing to do. So one
// generated run may decide nothing, and it is the set-up, with no fault, that has to test something.

import type { Plugins } from "../model/producer/plugins.ts";
import { type RunResult, runScenario } from "../report/result.ts";
import { undecidedText } from "../report/undecided.ts";
import { planOf } from "../scenarios/plan/plan.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { FaultSpec, Scenario } from "../scenarios/schema/scenario.ts";
import { without } from "./simplify-fault.ts";

/** Whether a test must fail for what the run left undecided. No fault excuses a setting that is not modelled. */
export function failsAsUndecided({ scenario, undecided }: RunResult): boolean {
  if (undecided.length === 0) return false;
  const { faults = [] } = scenario;
  if (faults.length === 0 || !faults.every(({ optional }) => optional)) return true;
  try {
    return planOf(scenario, {}).undecided.length > 0;
  } catch (error) {
    // A scenario that names its owner's plugins cannot be planned without them.
    if (error instanceof ScenarioError) return false;
    throw error;
  }
}

/** Throws ScenarioError for a set-up whose run, with no fault, is undecided. */
export function requireDecided(setUp: Scenario, plugins: Plugins | undefined): void {
  const problems = runScenario(setUp, { plugins }).undecided.map((each) => ({
    path: [],
    message: `with no fault at all, this is undecided: ${undecidedText(each)}`,
  }));
  if (problems.length > 0) throw new ScenarioError(problems);
}

/** For a counterexample. Once it is saved, a run in which one of its faults does not fire has not tested it. */
export function asRequired(faults: readonly FaultSpec[]): FaultSpec[] {
  return faults.map((fault) => without(fault, "optional"));
}
