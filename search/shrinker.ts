// Greedy shrinking: try each simpler scenario in turn, and go on from the first that still fails. The caller makes the
// runs, and so decides what counts as failing and how much to spend.

import type { Plugins } from "../model/producer/plugins.ts";
import { planOf } from "../scenarios/plan/plan.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";

/** Where the last step that worked was in the list of simpler scenarios, and how many from there on have failed since. */
export interface Cursor {
  readonly start: number;
  readonly tried: number;
}

export class Shrinker {
  constructor(
    /** The simplest that is known to fail. */
    public scenario: Scenario,
    private readonly simpler: (scenario: Scenario) => readonly Scenario[],
    /** With `scenario`, all that it takes to resume. */
    public cursor: Cursor = { start: 0, tried: 0 },
  ) {}

  /**
   * Yields the scenarios to run, until none is simpler. Assign one that still fails to `scenario` before taking the next.
   * Without `retries`, the steps that failed on a larger scenario are not tried again.
   */
  *candidates({ retries = true } = {}): Generator<Scenario> {
    let before: Scenario;
    do {
      before = this.scenario;
      const { start } = this.cursor;
      for (const { step, index, count } of shrinkSteps(this.simpler(before), this.cursor)) {
        if (!retries && index < start) return;
        yield step;
        this.cursor = this.scenario === before ? { start, tried: count + 1 } : { start: index, tried: 0 };
        if (this.scenario !== before) break;
      }
    } while (this.scenario !== before);
  }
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
