import type { Plugins } from "../model/producer/plugins.ts";
import { planOf } from "../scenarios/plan/plan.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";

/** Where the last step that worked was in the list of simpler scenarios, and how many from there on have failed since. */
export interface Cursor {
  readonly start: number;
  readonly tried: number;
}

/** The valid ones of some simpler scenarios. The list wraps round, so the steps that failed before come last. */
export function* shrinkSteps(
  steps: readonly Scenario[],
  { start, tried }: Cursor,
  plugins: Plugins = {},
): Generator<{ readonly step: Scenario; readonly index: number; readonly count: number }> {
  for (let count = tried; count < steps.length; count++) {
    const index = (start + count) % steps.length;
    const step = steps[index] as Scenario;
    if (isValid(step, plugins)) yield { step, index, count };
  }
}

export function isValid(scenario: Scenario, plugins: Plugins = {}): boolean {
  try {
    planOf(scenario, plugins);
    return true;
  } catch (error) {
    if (error instanceof ScenarioError) return false;
    throw error;
  }
}
