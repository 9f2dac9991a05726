// The runs that showed one symptom, looked into one after another in the order of their numbers. So what is
// found depends on that order alone, and not on when each job happens to end.

import type { Scenario } from "../scenarios/schema/scenario.ts";
import type { Cause, InvestigateJob, Investigation, Progress } from "./investigate.ts";
import type { Symptom, Trial } from "./trial.ts";

/** The most causes to tell apart for one kind of broken promise. */
const MAX_CAUSES = 6;
const CASES_PER_JOB = 32;

export interface Case extends Progress {
  readonly symptom: Symptom;
  /** The number of the run that first showed it, from 1. */
  readonly run: number;
}

export class Casebook {
  private readonly solved: Case[] = [];
  private readonly open: Case[] = [];
  private isBusy = false;

  constructor(
    private readonly symptom: Symptom,
    private readonly keepsSetUp: boolean,
  ) {}

  get isIdle(): boolean {
    return this.open.length === 0;
  }

  /** Those solved, and the one in hand if it is known to be news. */
  get cases(): Case[] {
    const [inHand] = this.open;
    return inHand !== undefined && (inHand.cursor !== undefined || this.solved.length === 0)
      ? [...this.solved, inHand]
      : this.solved;
  }

  add(scenario: Scenario, trial: Trial, run: number): void {
    const hasOneCause = this.symptom.kind === "no-verdict" || this.symptom.excuse !== undefined;
    if (hasOneCause ? this.solved.length + this.open.length === 0 : this.solved.length < MAX_CAUSES)
      this.open.push({ symptom: this.symptom, scenario, trial, run });
  }

  nextJob(): InvestigateJob | undefined {
    if (this.isBusy || this.isIdle) return undefined;
    this.isBusy = true;
    const { symptom, keepsSetUp } = this;
    const known = this.solved.map(({ cause }) => cause as Cause);
    const count = this.open[0]?.cursor === undefined ? CASES_PER_JOB : 1;
    return { type: "investigate", symptom, keepsSetUp, known, cases: this.open.slice(0, count) };
  }

  /** Returns the case if that has solved it. */
  complete({ dismissed, progress }: Investigation): Case | undefined {
    this.isBusy = false;
    this.open.splice(0, dismissed);
    if (progress === undefined) return undefined;
    const inHand = { symptom: this.symptom, run: (this.open[0] as Case).run, ...progress };
    this.open[0] = inHand;
    if (progress.cause === undefined) return undefined;
    this.open.splice(0, this.solved.push(inHand) < MAX_CAUSES ? 1 : this.open.length);
    return inHand;
  }
}
