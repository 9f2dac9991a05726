// A worker's other job: tell whether a run that went wrong shows anything new, shrink it, and find which fixes
// prevent it. It stops after a bounded amount of work and hands back its state, so a search can end at any time.

import type { SwitchName } from "../model/config/switches.ts";
import { missingFixes, turningOn } from "../report/fixes.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { type Cursor, isValid, shrinkSteps } from "./shrink-steps.ts";
import { simplerScenarios } from "./simplify.ts";
import { attempt, type Symptom, shows, type Trial } from "./trial.ts";

/** What sets two broken promises of one kind apart. */
export interface Cause {
  /** The fewest of Kafka's later fixes that prevent it. Empty if they all together do not. */
  readonly fixes: readonly SwitchName[];
  readonly hasDiskLoss: boolean;
}

export interface Progress {
  readonly scenario: Scenario;
  /** What running it gave. */
  readonly trial: Trial;
  /** Undefined until it is known to be news. */
  readonly cursor?: Cursor | undefined;
  /** Set once nothing simpler shows the symptom. */
  readonly cause?: Cause | undefined;
}

export interface InvestigateJob {
  readonly type: "investigate";
  readonly symptom: Symptom;
  readonly keepsSetUp: boolean;
  /** The causes already found for this symptom. */
  readonly known: readonly Cause[];
  /** The runs to look at, in order. Only the first can be under way. */
  readonly cases: readonly Progress[];
}

export interface Investigation {
  /** How many of the cases showed nothing new. */
  readonly dismissed: number;
  /** How far it got with the next. */
  readonly progress?: Progress | undefined;
}

/** About a fifth of a second's work. */
const EVENTS_PER_JOB = 150_000;
/** Stands for the cost of setting a run up. */
const EVENTS_PER_RUN = 1000;
/** A step is given up if it makes a run much dearer, as dropping a short timeout does to one that is stuck. */
const [CHEAP_RUN_EVENTS, MAX_GROWTH] = [15_000, 1.1];
/** A fix can dodge a race by luck, so it is also tried on those of these next seeds that show the symptom. */
const EXTRA_SEEDS = 3;

export function investigate(job: InvestigateJob): Investigation {
  const inquiry = new Inquiry(job);
  for (const [dismissed, progress] of job.cases.entries()) {
    const { scenario, trial, cursor } = progress;
    if (cursor !== undefined) return { dismissed, progress: inquiry.shrink(progress, cursor) };
    if (inquiry.isSpent) return { dismissed };
    if (inquiry.isNews(scenario, trial))
      return { dismissed, progress: { scenario, trial, cursor: { start: 0, tried: 0 } } };
  }
  return { dismissed: job.cases.length };
}

class Inquiry {
  private events = 0;

  constructor(private readonly job: InvestigateJob) {}

  get isSpent(): boolean {
    return this.events >= EVENTS_PER_JOB;
  }

  /** It shows the symptom, the fixes already named do not prevent it, and it is not like an unfixed one already found. */
  isNews(scenario: Scenario, trial: Trial): boolean {
    const { known } = this.job;
    if (
      !this.isShown(trial) ||
      this.isPrevented(
        scenario,
        known.flatMap(({ fixes }) => fixes),
      )
    )
      return false;
    const isLikeUnfixed = known.some(
      ({ fixes, hasDiskLoss }) => fixes.length === 0 && hasDiskLoss === trial.hasDiskLoss,
    );
    return !isLikeUnfixed || this.isPrevented(scenario, this.candidates(scenario));
  }

  shrink({ scenario, trial }: Progress, cursor: Cursor): Progress {
    const { symptom, keepsSetUp } = this.job;
    // Each try at a run that never ends would cost its whole limit.
    const isEndless = symptom.kind === "no-verdict" && symptom.reason === "event-limit";
    const maxEvents = Math.max(CHEAP_RUN_EVENTS, Math.ceil(MAX_GROWTH * trial.events));
    let { tried } = cursor;
    for (const { step, index, count } of isEndless ? [] : shrinkSteps(simplerScenarios(scenario, keepsSetUp), cursor)) {
      if (this.isSpent) return { scenario, trial, cursor: { start: cursor.start, tried } };
      const outcome = this.run({ ...step, maxEvents: Math.min(step.maxEvents ?? maxEvents, maxEvents) });
      if (this.isNews(step, outcome))
        return this.shrink({ scenario: step, trial: outcome }, { start: index, tried: 0 });
      tried = count + 1;
    }
    return { scenario, trial, cause: { fixes: this.fewestFixes(scenario), hasDiskLoss: trial.hasDiskLoss } };
  }

  private fewestFixes(scenario: Scenario): SwitchName[] {
    const all = this.candidates(scenario);
    if (!this.isPrevented(scenario, all)) return [];
    const others = Array.from({ length: EXTRA_SEEDS }, (_, index) => ({
      ...scenario,
      seed: (scenario.seed ?? 1) + index + 1,
    }));
    const witnesses = [
      scenario,
      ...others.filter((other) => this.isShown(this.run(other)) && this.isPrevented(other, all)),
    ];
    return all.reduceRight((needed, name) => {
      const rest = needed.filter((other) => other !== name);
      return witnesses.every((each) => this.isPrevented(each, rest)) ? rest : needed;
    }, all);
  }

  private candidates(scenario: Scenario): SwitchName[] {
    const { symptom } = this.job;
    return symptom.kind === "no-verdict" || symptom.excuse !== undefined ? [] : missingFixes(symptom.kind, scenario);
  }

  private isPrevented(scenario: Scenario, fixes: readonly SwitchName[]): boolean {
    const fixed = { ...scenario, switches: { ...scenario.switches, ...turningOn(fixes, scenario.switches) } };
    return fixes.length > 0 && isValid(fixed) && !this.isShown(this.run(fixed));
  }

  private isShown(trial: Trial): boolean {
    return shows(trial, this.job.symptom);
  }

  private run(scenario: Scenario): Trial {
    const trial = attempt(scenario);
    this.events += trial.events + EVENTS_PER_RUN;
    return trial;
  }
}
