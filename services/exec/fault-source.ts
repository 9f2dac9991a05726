// Draws faults for a command, from what it did in a run with none.
// A command takes a different time to get going on each run, as when the first one compiles it. So a fault is timed
// by the command's own traffic, and not by the clock.

import type { ExternalScenario } from "../../scenarios/plan/external-client-plan.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { isLasting } from "../../scenarios/schema/fault-schema.ts";
import type { FaultSpec } from "../../scenarios/schema/scenario.ts";
import { findWord } from "../../scenarios/schema/spelling.ts";
import { durationText, durationUs } from "../../scenarios/schema/units.ts";
import { type FaultBudget, type FaultLimits, limitsOf } from "../../search/budget.ts";
import { Dice } from "../../search/dice.ts";
import { FaultArbitraries } from "../../search/fault-arbitraries.ts";
import { faultContextOf } from "../../search/fault-context.ts";
import { faultCount, faultSequence } from "../../search/schedule-arbitraries.ts";
import { present } from "../../sim/assert.ts";
import { SECOND } from "../../sim/time.ts";
import { namesIn } from "../live/served-plan.ts";
import { AIMED_FAULTS, type AimedFaults } from "./aimed-faults.ts";
import { APP_HOST } from "./supervised-command.ts";
import type { Usage } from "./usage.ts";

/** However short the command, a fault may outlast a broker's session. It costs real time, so it is not much longer. */
const MIN_LONGEST_FAULT_US = 20 * SECOND;
/** A fault at the very end would find nothing left to disturb. */
const LAST_START_SHARE = 0.8;
const MAX_DRAWS = 50;
/** One run in so many has aimed faults, from the first on. */
const AIMED_EVERY = 2;
/** Stands for the command's transactional ids, which no generated fault names. */
const ANY_TRANSACTIONAL_ID = "any";

export interface ExecLimits extends FaultLimits {
  /** Whether the command's process may be killed, stopped or paused. Otherwise only its connections are touched. */
  readonly strikesApp: boolean;
}

/** Takes a budget as typed, in which `targets` may have `app` too. Throws ScenarioError if it is not valid. */
export function execLimitsOf(
  budget: { readonly [Key in keyof FaultBudget]: unknown } & { readonly targets: string | undefined },
): ExecLimits {
  const given = budget.targets?.split(",").map((word) => word.trim());
  const isApp = (word: string): boolean => findWord(word, [APP_HOST]) !== undefined;
  const targets = given?.map((word) => (isApp(word) ? "clients" : word));
  return { ...limitsOf({ ...budget, targets }, true), strikesApp: given?.some(isApp) ?? false };
}

function isWithinBudget(
  { group, faults }: AimedFaults,
  { kinds, targets, maxFaults, strikesApp }: ExecLimits,
): boolean {
  return (
    (group === APP_HOST ? strikesApp : targets.includes(group)) &&
    faults.length <= maxFaults &&
    faults.every((fault) => kinds.some((kind) => kind === fault.do))
  );
}

export class FaultSource {
  /** The scenario with the command's topics and groups, against which the faults can be checked. */
  readonly scenario: ExternalScenario;
  readonly longestFaultUs: number;
  private readonly sequence: (dice: Dice) => FaultSpec[];
  private readonly firstAppendUs: number;
  private readonly aimed: readonly ((dice: Dice) => FaultSpec[])[];
  private readonly dice: Dice;
  private runCount = 0;
  /** The topics and groups that some run did not have, as when a test gives them a random name. */
  private readonly fleeting = new Set<string>();

  /** The command must have written a record. Throws ScenarioError if the budget has nothing to aim at. */
  constructor(
    base: ExternalScenario,
    private readonly calm: Usage,
    limits: ExecLimits,
  ) {
    this.firstAppendUs = present(calm.timesUs.get("append")?.[0], "the first append");
    const windowUs = calm.lastUs - this.firstAppendUs;
    const transactionalIds = calm.timesUs.has("txn-prepared") ? [ANY_TRANSACTIONAL_ID] : [];
    this.longestFaultUs = Math.max(MIN_LONGEST_FAULT_US, SECOND * Math.ceil(windowUs / SECOND));
    this.scenario = {
      ...base,
      duration: durationText(this.longestFaultUs),
      topics: { ...calm.topics, ...base.topics },
      producers: {},
      consumers: {},
      guests: { [APP_HOST]: { groups: calm.groups, transactionalIds, writes: true } },
    };
    const usual = faultContextOf(this.scenario);
    const context = {
      ...usual,
      routineEvents: usual.routineEvents.filter((event) => calm.timesUs.has(event)),
      coordinated: usual.coordinated.filter((key) => calm.groups.includes(key)),
      hasServices: limits.strikesApp,
      sparesClients: !limits.strikesApp,
    };
    const faults = new FaultArbitraries(context, limits);
    if (faults.kinds.length === 0) {
      const message = `no fault that the budget allows has anything to aim at. To strike the command itself, add ${APP_HOST} to --targets`;
      throw new ScenarioError([{ path: [], message }]);
    }
    const startUs = (dice: Dice): number => dice.timeUs(0, LAST_START_SHARE * windowUs);
    this.sequence = (dice): FaultSpec[] =>
      faultSequence(dice, { ...context, loadUs: windowUs }, faults, startUs(dice), faultCount(dice, limits.maxFaults))
        .slice(0, limits.maxFaults)
        .map((fault) => this.withEnd(this.anchored(fault)));
    this.aimed = AIMED_FAULTS.filter((each) => calm.timesUs.has(each.event) && isWithinBudget(each, limits)).map(
      ({ event, faults }) =>
        (dice): FaultSpec[] => {
          const at = durationText(startUs(dice));
          return faults.map((fault) => this.anchored({ at, when: event, ...fault, optional: true }));
        },
    );
    this.dice = Dice.seeded(base.seed ?? 1);
  }

  /** Takes in what a later run used. */
  learn({ topics, groups }: Usage): void {
    const used = new Set([...Object.keys(topics), ...groups]);
    for (const name of [...Object.keys(this.calm.topics), ...this.calm.groups])
      if (!used.has(name)) this.fleeting.add(name);
  }

  next(): FaultSpec[] {
    const turn = this.runCount++ / AIMED_EVERY;
    const aimed = Number.isInteger(turn) ? this.aimed[turn % this.aimed.length] : undefined;
    if (aimed !== undefined) return aimed(this.dice);
    for (let attempt = 1; ; attempt++) {
      const faults = this.sequence(this.dice);
      const { topics, coordinated } = namesIn(faults);
      if (attempt === MAX_DRAWS || ![...topics.keys(), ...coordinated].some((name) => this.fleeting.has(name)))
        return faults;
    }
  }

  /** Its `at` counts from the first append. It becomes a wait after that, or the event that came then in the first run. */
  private anchored({ at = "0", ...fault }: FaultSpec): FaultSpec {
    const { when, after = "0" } = fault;
    if (when === undefined)
      return { when: "append", ...fault, after: durationText(durationUs(at) + durationUs(after)) };
    const timesUs = typeof when === "string" ? this.calm.timesUs.get(when) : undefined;
    if (typeof when !== "string" || timesUs === undefined) return fault;
    const earlierCount = timesUs.filter((timeUs) => timeUs < this.firstAppendUs + durationUs(at)).length;
    return { ...fault, when: { event: when, nth: Math.min(earlierCount + 1, timesUs.length) } };
  }

  /** The command may be waiting for the cluster, and healing comes only after the command. */
  private withEnd(fault: FaultSpec): FaultSpec {
    return isLasting(fault.do) ? { ...fault, for: fault.for ?? durationText(this.longestFaultUs) } : fault;
  }
}
