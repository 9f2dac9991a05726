// A worker's other job: tell whether a run that went wrong shows anything new, shrink it, and find which fixes
// prevent it and what it can lead to. It stops after a bounded amount of work and hands back its state, so a search can end at any time.

import type { SwitchName } from "../model/config/switches.ts";
import { missingFixes, turningOn } from "../report/fixes.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import type { FaultLimits } from "./budget.ts";
import { continuations, worseThan } from "./consequences.ts";
import {
  type BrokenPromise,
  brokenPromisesOf,
  isBrokenPromise,
  type RunSummary,
  type Signature,
  shows,
  summarizeRun,
} from "./run-summary.ts";
import { type Cursor, isValid, Shrinker } from "./shrinker.ts";
import { simplerScenarios } from "./simplify.ts";

/** What sets two broken promises of one kind apart. */
export interface Cause {
  /** The fewest of Kafka's later fixes that prevent it. Empty if they all together do not. */
  readonly fixes: readonly SwitchName[];
  readonly hasDiskLoss: boolean;
}

export interface Consequence {
  readonly signature: BrokenPromise;
  readonly scenario: Scenario;
  readonly summary: RunSummary;
}

export interface Progress {
  readonly scenario: Scenario;
  /** What running it gave. */
  readonly summary: RunSummary;
  /** Undefined until it is known to be new. */
  readonly cursor?: Cursor | undefined;
  /** Set once nothing simpler shows the signature. */
  readonly cause?: Cause | undefined;
  /** Set with the cause, if going on from the scenario breaks a worse promise. */
  readonly consequence?: Consequence | undefined;
}

export interface TriageJob {
  readonly type: "triage";
  readonly signature: Signature;
  readonly keepsSetUp: boolean;
  readonly limits: FaultLimits;
  /** The causes already found for this signature. */
  readonly known: readonly Cause[];
  /** The runs to look at, in order. Only the first can be under way. */
  readonly counterexamples: readonly Progress[];
}

export interface TriageResult {
  /** How many of the counterexamples showed nothing new. */
  readonly dismissed: number;
  /** How far it got with the next. */
  readonly progress?: Progress | undefined;
}

/** About as much work as a batch of the search's own runs. */
const EVENTS_PER_JOB = 60_000;
/** Stands for the cost of setting a run up. */
const EVENTS_PER_RUN = 1000;
/** A step is given up if it makes a run much dearer, as dropping a short timeout does to one that is stuck. */
const [CHEAP_RUN_EVENTS, MAX_GROWTH] = [8000, 1.1];
/** A fix can dodge a race by luck, so it is also tried on those of these next seeds that show the signature. */
const EXTRA_SEEDS = 3;

export function triage(job: TriageJob): TriageResult {
  const session = new Triage(job);
  for (const [dismissed, progress] of job.counterexamples.entries()) {
    const { scenario, summary, cursor } = progress;
    if (cursor !== undefined) return { dismissed, progress: session.shrink(progress, cursor) };
    if (session.isSpent) return { dismissed };
    if (session.isNew(scenario, summary))
      return { dismissed, progress: { scenario, summary, cursor: { start: 0, tried: 0 } } };
  }
  return { dismissed: job.counterexamples.length };
}

class Triage {
  private events = 0;

  constructor(private readonly job: TriageJob) {}

  get isSpent(): boolean {
    return this.events >= EVENTS_PER_JOB;
  }

  /** It shows the signature, the fixes already named do not prevent it, and it is not like an unfixed one already found. */
  isNew(scenario: Scenario, summary: RunSummary): boolean {
    const { known } = this.job;
    if (
      !this.isShown(summary) ||
      this.isPrevented(
        scenario,
        known.flatMap(({ fixes }) => fixes),
      )
    )
      return false;
    const isLikeUnfixed = known.some(
      ({ fixes, hasDiskLoss }) => fixes.length === 0 && hasDiskLoss === summary.hasDiskLoss,
    );
    return !isLikeUnfixed || this.isPrevented(scenario, this.candidates(scenario));
  }

  shrink({ scenario: first, summary }: Progress, cursor: Cursor): Progress {
    const { signature, keepsSetUp } = this.job;
    // Each try at a run that never ends would cost its whole limit.
    const isEndless = signature.kind === "no-verdict" && signature.reason === "event-limit";
    const shrinker = new Shrinker(first, (each) => (isEndless ? [] : simplerScenarios(each, keepsSetUp)), cursor);
    for (const step of shrinker.candidates()) {
      if (this.isSpent) return { scenario: shrinker.scenario, summary, cursor: shrinker.cursor };
      const maxEvents = Math.max(CHEAP_RUN_EVENTS, Math.ceil(MAX_GROWTH * summary.events));
      const outcome = this.run({ ...step, maxEvents: Math.min(step.maxEvents ?? maxEvents, maxEvents) });
      if (this.isNew(step, outcome)) [shrinker.scenario, summary] = [step, outcome];
    }
    const { scenario } = shrinker;
    const cause = { fixes: this.fewestFixes(scenario), hasDiskLoss: summary.hasDiskLoss };
    return { scenario, summary, cause, consequence: this.consequenceOf(scenario, summary) };
  }

  private consequenceOf(shrunk: Scenario, shrunkSummary: RunSummary): Consequence | undefined {
    const { signature, limits } = this.job;
    const broken = brokenPromisesOf(shrunkSummary).find((each) => shows([each], signature));
    if (broken === undefined) return undefined;
    let [worst, consequence]: [BrokenPromise, Consequence?] = [broken];
    for (const scenario of [shrunk, ...continuations(shrunk, broken, limits).filter((each) => isValid(each))]) {
      const summary = scenario === shrunk ? shrunkSummary : this.run(scenario);
      const worse = worseThan(worst, summary);
      if (worse !== undefined) [worst, consequence] = [worse, { signature: worse, scenario, summary }];
    }
    return consequence;
  }

  private fewestFixes(scenario: Scenario): SwitchName[] {
    const all = this.candidates(scenario);
    if (!this.isPrevented(scenario, all)) return [];
    const others = Array.from({ length: EXTRA_SEEDS }, (_, index) => ({
      ...scenario,
      seed: (scenario.seed ?? 1) + index + 1,
    }));
    const failing = [
      scenario,
      ...others.filter((other) => this.isShown(this.run(other)) && this.isPrevented(other, all)),
    ];
    return all.reduceRight((needed, name) => {
      const rest = needed.filter((other) => other !== name);
      return failing.every((each) => this.isPrevented(each, rest)) ? rest : needed;
    }, all);
  }

  private candidates(scenario: Scenario): SwitchName[] {
    const { signature } = this.job;
    return signature.kind === "no-verdict" || !isBrokenPromise(signature) ? [] : missingFixes(signature.kind, scenario);
  }

  private isPrevented(scenario: Scenario, fixes: readonly SwitchName[]): boolean {
    const fixed = { ...scenario, switches: { ...scenario.switches, ...turningOn(fixes, scenario.switches) } };
    return fixes.length > 0 && isValid(fixed) && !this.isShown(this.run(fixed));
  }

  private isShown(summary: RunSummary): boolean {
    return shows(summary.signatures, this.job.signature);
  }

  private run(scenario: Scenario): RunSummary {
    const summary = summarizeRun(scenario);
    this.events += summary.events + EVENTS_PER_RUN;
    return summary;
  }
}
