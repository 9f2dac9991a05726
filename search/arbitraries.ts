// Whole scenarios as fast-check arbitraries. They shrink as scenarios, not as the choices that made them,
// so a counterexample loses faults, time, records and brokers in the order that reads best.

import fc, { type Arbitrary, type Random, type Stream, type Value } from "fast-check";
import type { Plugins } from "../model/producer/plugins.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import type { FaultBudget } from "./budget.ts";
import { Dice } from "./dice.ts";
import { requireDecided } from "./optional-faults.ts";
import { shrinkSteps } from "./shrinker.ts";
import { simplerScenarios } from "./simplify.ts";
import {
  type AnyScenarioOptions,
  type Generated,
  generatedSpace,
  generatorOf,
  type Space,
  spaceAround,
} from "./space.ts";

/** Clusters, configs, workloads and faults, all generated. Some configs lose or repeat records by design. */
export function anyScenario(options: AnyScenarioOptions = {}): Arbitrary<Scenario> {
  return arbitraryOf(generatedSpace(options));
}

/** The scenario's cluster and clients, with generated faults in place of its own. Throws ScenarioError if they test nothing. */
export function withFaults(
  scenario: Scenario,
  { plugins, ...budget }: FaultBudget & { readonly plugins?: Plugins } = {},
): Arbitrary<Scenario> {
  const space = spaceAround(scenario, budget, plugins);
  requireDecided(space.scenario, plugins);
  return arbitraryOf(space, plugins);
}

export function arbitraryOf(space: Space, plugins: Plugins = {}): Arbitrary<Scenario> {
  return new ScenarioArbitrary(generatorOf(space, plugins), "scenario" in space, plugins);
}

class ScenarioArbitrary extends fc.Arbitrary<Scenario> {
  constructor(
    private readonly generator: (dice: Dice) => Generated,
    private readonly keepsSetUp: boolean,
    private readonly plugins: Plugins,
  ) {
    super();
  }

  /** Without fast-check's bias to extremes, since the odds are already chosen. */
  generate(random: Random): Value<Scenario> {
    return new fc.Value(this.generator(new Dice(random)).scenario, 0);
  }

  canShrinkWithoutContext(_value: unknown): _value is Scenario {
    return false;
  }

  shrink(scenario: Scenario, start: unknown): Stream<Value<Scenario>> {
    return fc
      .stream(
        shrinkSteps(simplerScenarios(scenario, this.keepsSetUp), { start: Number(start), tried: 0 }, this.plugins),
      )
      .map(({ step, index }) => new fc.Value(step, index));
  }
}
