// One search, as a state machine that hands out jobs and takes back their results. It does no running itself.
//
// Results are taken in strictly in the order of their batches, and each batch is planned as a fixed earlier one is
// taken in. So the same runs are made, and the same things found, however many workers there are and whichever is first.

import type { Undecided } from "../scenarios/plan/review.ts";
import { Digest } from "../sim/digest.ts";
import { Random } from "../sim/random.ts";
import { Corpus } from "./corpus.ts";
import type { Exploration, ExploreJob } from "./explore.ts";
import type { Job, JobResult } from "./jobs.ts";
import { PROBE_NAMES, type Probe } from "./probes.ts";
import { isDecided, type RunSummary } from "./run-summary.ts";
import type { Space } from "./space.ts";
import type { TriageResult } from "./triage.ts";
import type { Counterexample } from "./triage-queue.ts";
import { TriageQueues } from "./triage-queues.ts";

export interface CampaignOptions {
  readonly space: Space;
  readonly seed: number;
  /** Sets this search's runs apart from those of others with the same seed. */
  readonly shard: string;
  /** Infinity for a search that is ended by the clock. */
  readonly runs: number;
  /** With false, every scenario is drawn afresh. That is the baseline against which the steering is measured. */
  readonly isSteered?: boolean;
}

export interface Assignment {
  readonly job: Job;
  /** Takes the job's result, and returns the counterexample that it finished, if any. */
  complete(result: JobResult): Counterexample | undefined;
}

/** What has been tried so far. */
export interface Effort {
  readonly runs: number;
  /** Those of the runs that left something undecided, or had no verdict. */
  readonly undecidedRuns: number;
  readonly simulatedMs: number;
  readonly events: number;
  readonly probes: Readonly<Record<Probe, number>>;
  /** Of all the runs' digests, in order. */
  readonly digest: string;
}

/** Generated runs are so short that they are sent in batches. A given scenario may be long. */
const GENERATED_BATCH_RUNS = 16;
/** How many batches may be planned and not yet taken in. It grows as the search does, to keep more workers busy. */
const FIRST_WINDOW = 8;
const MAX_WINDOW = 256;
const BATCHES_PER_WIDENING = 8;
/** Shrinking that is not urgent gets one job in so many. */
const TURNS_PER_UNHURRIED_JOB = 10;
const FRESH_PERCENT = 30;
/** Until this many runs are in, there is too little to go on from. */
const FRESH_RUNS = 64;
const EVENTS_PER_EXCUSE = 5000;

export class Campaign {
  runs = 0;
  private undecidedRuns = 0;
  private simulatedMs = 0;
  private events = 0;
  private readonly probeCounts = PROBE_NAMES.map(() => 0);
  private readonly digest = new Digest();
  private readonly corpus = new Corpus();
  private readonly found: TriageQueues;
  private readonly random: Random;
  private readonly planned: ExploreJob[] = [];
  private plannedRuns = 0;
  private plannedBatches = 0;
  private handedOut = 0;
  private takenIn = 0;
  /** Batches that ended before an earlier one did. */
  private readonly early = new Map<number, readonly Exploration[]>();
  private turns = 0;
  private isExploring = true;
  /** A given scenario is first run with no fault. This is what that run did not examine, once it has ended. */
  private untested: readonly Undecided[] | undefined;
  private firstJob: Job | undefined;

  constructor(private readonly options: CampaignOptions) {
    this.found = new TriageQueues(options.space);
    this.random = new Random(options.seed, "search", options.shard);
    if ("scenario" in options.space) this.firstJob = { type: "run", scenario: options.space.scenario };
    else this.untested = [];
    this.plan();
  }

  get isDone(): boolean {
    return this.untested !== undefined && (!this.isExploring || this.runs >= this.options.runs) && this.found.isIdle;
  }

  get effort(): Effort {
    const { runs, undecidedRuns, simulatedMs, events } = this;
    const probes = Object.fromEntries(
      PROBE_NAMES.map((probe, index) => [probe, this.probeCounts[index]]),
    ) as Effort["probes"];
    return { runs, undecidedRuns, simulatedMs, events, probes, digest: this.digest.toString() };
  }

  /** What the search as a whole has not examined, so that finding nothing says nothing of it. */
  get undecided(): readonly Undecided[] {
    const what = "whether any fault breaks it";
    if (this.runs === 0) return [{ what, why: "no run ended, so nothing was tested" }];
    if (this.untested === undefined)
      return [{ what: "whether the set-up tests anything", why: "its run with no fault did not end in time" }];
    if (this.untested.length > 0) return this.untested.map((each) => ({ ...each, why: `with no fault, ${each.why}` }));
    return this.undecidedRuns === this.runs ? [{ what, why: "every run left something undecided" }] : [];
  }

  /** In the order found. One that has no `cause` is not fully shrunk. */
  get counterexamples(): Counterexample[] {
    return this.found.counterexamples;
  }

  /** Undefined if nothing can be done until some job ends. What has been found comes before finding more. */
  next(): Assignment | undefined {
    const { firstJob } = this;
    this.firstJob = undefined;
    if (firstJob !== undefined) return { job: firstJob, complete: (result) => this.receiveFirst(result as RunSummary) };
    const hasTime = ++this.turns % TURNS_PER_UNHURRIED_JOB === 0 || !this.isExploring || this.planned.length === 0;
    const triage = this.found.next({ isUrgent: true }) ?? (hasTime ? this.found.next({ isUrgent: false }) : undefined);
    if (triage !== undefined) return { job: triage.job, complete: (result) => triage.complete(result as TriageResult) };
    const job = this.isExploring ? this.planned.shift() : undefined;
    if (job === undefined) return undefined;
    const batch = this.handedOut++;
    return { job, complete: (result) => this.receive(batch, result as readonly Exploration[]) };
  }

  /** Hands out no more batches, and takes in those that have ended, whatever their order. */
  stopExploring(): void {
    this.isExploring = false;
    for (const explorations of this.early.values()) this.takeIn(explorations);
    this.early.clear();
  }

  private receiveFirst({ untested }: RunSummary): undefined {
    this.untested = untested;
  }

  private receive(batch: number, explorations: readonly Exploration[]): undefined {
    this.early.set(batch, explorations);
    if (!this.isExploring) this.stopExploring();
    for (let next = this.early.get(this.takenIn); next !== undefined; next = this.early.get(this.takenIn)) {
      this.early.delete(this.takenIn++);
      this.takeIn(next);
      this.plan();
    }
  }

  private plan(): void {
    const { space, runs, isSteered = true } = this.options;
    const window = Math.min(MAX_WINDOW, FIRST_WINDOW + Math.floor(this.takenIn / BATCHES_PER_WIDENING));
    while (this.plannedBatches < this.takenIn + window && this.plannedRuns < runs) {
      const length = Math.min("scenario" in space ? 1 : GENERATED_BATCH_RUNS, runs - this.plannedRuns);
      const draws = Array.from({ length }, () => ({
        seed: this.random.below(2 ** 31),
        parent:
          !isSteered || this.runs < FRESH_RUNS || this.random.below(100) < FRESH_PERCENT
            ? undefined
            : this.corpus.pick(this.random),
      }));
      this.planned.push({ type: "explore", space, draws });
      this.plannedRuns += length;
      this.plannedBatches++;
    }
  }

  private takeIn(explorations: readonly Exploration[]): void {
    for (const { scenario, context, summary, probeCounts, reach } of explorations) {
      const { signatures, digest, events, simulatedMs } = summary;
      this.runs++;
      if (!isDecided(summary)) this.undecidedRuns++;
      this.events += events;
      this.simulatedMs += simulatedMs;
      this.digest.addText(digest);
      for (let index = 0; index < probeCounts.length; index++)
        (this.probeCounts[index] as number) += probeCounts[index] as number;
      this.found.add(scenario, summary, this.runs);
      // Going on from a broken promise would mostly find it again, and after an excuse a bug is less likely to show.
      if (signatures.every((signature) => "excuse" in signature && signature.excuse !== undefined))
        this.corpus.add({ scenario, context }, reach, events + EVENTS_PER_EXCUSE * signatures.length);
    }
  }
}
