// The runs that showed one signature, triaged one after another in the order of their numbers. So what is
// found depends on that order alone, and not on when each job happens to end.

import type { Scenario } from "../scenarios/schema/scenario.ts";
import type { RunSummary, Signature } from "./run-summary.ts";
import { isBrokenPromise } from "./run-summary.ts";
import type { Space } from "./space.ts";
import type { Cause, Progress, TriageJob, TriageResult } from "./triage.ts";

/** The most causes to tell apart for one kind of broken promise. */
const MAX_CAUSES = 6;
const RUNS_PER_JOB = 32;

export interface Counterexample extends Progress {
  readonly signature: Signature;
  /** The number of the run that first showed it, from 1. */
  readonly run: number;
}

export class TriageQueue {
  jobCount = 0;
  private readonly done: Counterexample[] = [];
  private readonly open: Counterexample[] = [];
  private isBusy = false;

  constructor(
    readonly signature: Signature,
    private readonly space: Space,
  ) {}

  get isIdle(): boolean {
    return this.open.length === 0;
  }

  /** Those that are done, and the current one if it is known to be new. */
  get counterexamples(): Counterexample[] {
    const [current] = this.open;
    return current !== undefined && (current.cursor !== undefined || this.done.length === 0)
      ? [...this.done, current]
      : this.done;
  }

  add(scenario: Scenario, summary: RunSummary, run: number): void {
    const hasOneCause = !isBrokenPromise(this.signature);
    if (hasOneCause ? this.done.length + this.open.length === 0 : this.done.length < MAX_CAUSES)
      this.open.push({ signature: this.signature, scenario, summary, run });
  }

  nextJob(): TriageJob | undefined {
    if (this.isBusy || this.isIdle) return undefined;
    this.isBusy = true;
    this.jobCount++;
    const { signature, space } = this;
    const [keepsSetUp, limits] = ["scenario" in space, space.limits];
    const known = this.done.map(({ cause }) => cause as Cause);
    const count = this.open[0]?.cursor === undefined ? RUNS_PER_JOB : 1;
    return { type: "triage", signature, keepsSetUp, limits, known, counterexamples: this.open.slice(0, count) };
  }

  /** Returns the counterexample if it is now fully shrunk. */
  complete({ dismissed, progress }: TriageResult): Counterexample | undefined {
    this.isBusy = false;
    this.open.splice(0, dismissed);
    if (progress === undefined) return undefined;
    const current = { signature: this.signature, run: (this.open[0] as Counterexample).run, ...progress };
    this.open[0] = current;
    if (progress.cause === undefined) return undefined;
    this.open.splice(0, this.done.push(current) < MAX_CAUSES ? 1 : this.open.length);
    return current;
  }
}
