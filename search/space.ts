// The scenarios that a search draws from: a given set-up with any faults, or any set-up on a given release.

import { type Mode, NEWEST_RELEASE, type Release } from "../model/config/releases.ts";
import { resolveSwitches, type Switches } from "../model/config/switches.ts";
import type { Plugins } from "../model/producer/plugins.ts";
import { planOf } from "../scenarios/plan/plan.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import { canonicalOverrides } from "../scenarios/schema/overrides.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { canonicalScenario } from "../scenarios/schema/schema.ts";
import { type FaultBudget, type FaultLimits, limitsOf } from "./budget.ts";
import { setUps } from "./cluster-arbitraries.ts";
import { type Dice, defined } from "./dice.ts";
import { FaultArbitraries } from "./fault-arbitraries.ts";
import { type FaultContext, faultContextOf } from "./fault-context.ts";
import { fittedToFaults, withinPromises } from "./fitting.ts";
import { lingering, withGeneratedFaults } from "./schedule-arbitraries.ts";
import { without } from "./simplify-fault.ts";

/** What a search draws its scenarios from, as plain data. */
export type Space = { readonly limits: FaultLimits } & (
  | { readonly scenario: Scenario }
  | { readonly release: Release; readonly mode?: Mode | undefined; readonly switches: Partial<Switches> | undefined }
);

export interface AnyScenarioOptions extends FaultBudget {
  /** The newest, by default. */
  readonly release?: Release | undefined;
  readonly mode?: Mode | undefined;
  readonly switches?: Partial<Switches> | undefined;
}

/** A scenario, with what its set-up offers a fault to aim at. */
export interface Generated {
  readonly scenario: Scenario;
  readonly context: FaultContext;
}

const LINGERING_PERCENT = 25;

/** What a file says of its own faults and their outcome, which does not hold for others. */
const ABOUT_ITS_FAULTS = [
  "title",
  "description",
  "source",
  "category",
  "faults",
  "inspect",
  "fixedIn",
  "fixedBy",
  "maskedBy",
  "safeConfig",
  "recorded",
];

/** Throws ScenarioError for options that are not valid. */
export function generatedSpace({ release, mode, switches, ...budget }: AnyScenarioOptions): Space {
  const chosen = canonicalOverrides({ release, mode, switches });
  const space = { release: chosen.release ?? NEWEST_RELEASE, mode: chosen.mode, switches: chosen.switches };
  planOf({ ...space, topics: { orders: {} } }, {});
  return { ...space, limits: limitsOf(budget, false) };
}

export function withoutOwnFaults(given: Scenario): Scenario {
  const { faults = [], ...rest } = canonicalScenario(given);
  // Its clients may use a topic that one of its faults created.
  const created = faults.flatMap(({ do: kind, topic = "", partitions, replicas, config }) =>
    kind === "create-topic"
      ? [
          [
            topic,
            {
              partitions,
              config,
              replicas:
                typeof replicas === "object" && typeof replicas[0] !== "object"
                  ? Array(partitions ?? 1).fill(replicas)
                  : replicas,
            },
          ],
        ]
      : [],
  );
  return canonicalScenario({
    ...without(rest, ...ABOUT_ITS_FAULTS),
    topics: { ...rest.topics, ...Object.fromEntries(created) },
  });
}

export function spaceAround(
  given: Scenario,
  budget: FaultBudget,
  plugins?: Plugins,
): Extract<Space, { scenario: Scenario }> {
  const scenario = withoutOwnFaults(given);
  const limits = limitsOf({ ...budget, maxFaultyBrokers: budget.maxFaultyBrokers ?? scenario.maxFaultyBrokers }, true);
  if (new FaultArbitraries(faultContextOf(scenario, plugins), limits).kinds.length === 0)
    throw new ScenarioError([
      { path: [], message: "no fault that the budget allows has anything to aim at in this scenario" },
    ]);
  return { scenario, limits };
}

export function generatorOf(space: Space, plugins: Plugins = {}): (dice: Dice) => Generated {
  const { limits } = space;
  if ("scenario" in space) {
    const context = faultContextOf(space.scenario, plugins);
    return (dice) => ({ scenario: withGeneratedFaults(dice, space.scenario, context, limits), context });
  }
  const { release, mode, switches } = space;
  const anySetUp = setUps(release, mode, resolveSwitches(release, switches, mode).kraft);
  return (dice) => {
    const setUp = defined({ ...anySetUp(dice), switches });
    const context = faultContextOf(setUp);
    const faulty = withinPromises(dice, withGeneratedFaults(dice, setUp, context, limits), limits);
    const scenario = fittedToFaults(faulty, context);
    return { scenario: dice.chance(LINGERING_PERCENT) ? lingering(scenario, context) : scenario, context };
  };
}
