// All that a search has found: a queue for each signature, and one for each worse anomaly that a counterexample led to.

import type { Scenario } from "../scenarios/schema/scenario.ts";
import { getOrCreate } from "../sim/collections.ts";
import { isBrokenPromise, type RunSummary, type Signature, signatureKey } from "./run-summary.ts";
import type { Space } from "./space.ts";
import type { TriageJob, TriageResult } from "./triage.ts";
import { type Counterexample, TriageQueue } from "./triage-queue.ts";

export interface TriageAssignment {
  readonly job: TriageJob;
  /** Returns the counterexample that the job finished, if any. */
  complete(result: TriageResult): Counterexample | undefined;
}

export class TriageQueues {
  private readonly bySignature = new Map<string, TriageQueue>();
  /** They are kept apart from the others, whose order must not depend on when a job ends. */
  private readonly ofConsequences: TriageQueue[] = [];

  constructor(private readonly space: Space) {}

  private get all(): TriageQueue[] {
    return [...this.bySignature.values(), ...this.ofConsequences];
  }

  get isIdle(): boolean {
    return this.all.every(({ isIdle }) => isIdle);
  }

  /** In the order found. A consequence is left out if a run showed the same by itself, or an earlier counterexample led to it. */
  get counterexamples(): Counterexample[] {
    const inOrder = (queues: Iterable<TriageQueue>): Counterexample[] =>
      [...queues].flatMap(({ counterexamples }) => counterexamples).sort(byRun);
    const found = inOrder(this.bySignature.values());
    for (const each of inOrder(this.ofConsequences)) if (!found.some((other) => isAlike(each, other))) found.push(each);
    return found.sort(byRun);
  }

  add(scenario: Scenario, summary: RunSummary, run: number): void {
    for (const signature of summary.signatures.filter((each) => this.isOfInterest(each))) {
      const queue = getOrCreate(
        this.bySignature,
        signatureKey(signature),
        () => new TriageQueue(signature, this.space),
      );
      queue.add(scenario, summary, run);
    }
  }

  /**
   * What nobody knows of is urgent, and is shrunk in the order found. Known flaws and consequences take turns,
   * so that each has had its largest steps if the search ends first.
   */
  next({ isUrgent }: { readonly isUrgent: boolean }): TriageAssignment | undefined {
    const isKnown = ({ signature }: TriageQueue): boolean => "flaw" in signature && signature.flaw !== undefined;
    const found = [...this.bySignature.values()];
    const queues = isUrgent
      ? found.filter((each) => !isKnown(each))
      : [...found.filter(isKnown), ...this.ofConsequences].sort((left, right) => left.jobCount - right.jobCount);
    for (const queue of queues) {
      const job = queue.nextJob();
      if (job !== undefined) return { job, complete: (result) => this.complete(queue, result) };
    }
    return undefined;
  }

  private complete(queue: TriageQueue, result: TriageResult): Counterexample | undefined {
    const finished = queue.complete(result);
    if (finished === undefined) return undefined;
    const { consequence, run } = finished;
    if (consequence !== undefined && this.isOfInterest(consequence.signature)) {
      const worse = new TriageQueue(consequence.signature, this.space);
      worse.add(consequence.scenario, consequence.summary, run);
      this.ofConsequences.push(worse);
    }
    return this.counterexamples.includes(finished) ? finished : undefined;
  }

  /** A generated config may lose records by design, so there only a broken promise counts. */
  private isOfInterest(signature: Signature): boolean {
    const { space } = this;
    if (signature.kind === "no-verdict") return true;
    return "scenario" in space ? !space.scenario.expect?.includes(signature.kind) : isBrokenPromise(signature);
  }
}

/** Those of one run go by their content, since the order in which they were finished depends on the workers. */
function byRun(left: Counterexample, right: Counterexample): number {
  const textOf = ({ signature, scenario }: Counterexample): string =>
    signatureKey(signature) + JSON.stringify(scenario);
  return left.run - right.run || (textOf(left) < textOf(right) ? -1 : 1);
}

function isAlike(left: Counterexample, right: Counterexample): boolean {
  return (
    signatureKey(left.signature) === signatureKey(right.signature) &&
    `${left.cause?.fixes ?? ""}` === `${right.cause?.fixes ?? ""}`
  );
}
