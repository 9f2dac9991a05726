// Hands an audit's runs to the workers, and keeps the time.

import type { Metrics } from "../../report/metrics/metrics.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { type RunSummary, withoutFlaws } from "../../search/run-summary.ts";
import type { AnomalySignature } from "../fix/changes.ts";
import type { AuditFinding } from "../report/result.ts";
import type { ShrinkJob } from "../runs/shrink.ts";

export interface ShrunkRun extends Pick<AuditFinding, "scenario" | "summary" | "story"> {
  /** As a page holds it. */
  readonly recording: string;
}

export interface RunOutcome extends Pick<RunSummary, "untested"> {
  readonly signatures: readonly AnomalySignature[];
}

/** Whatever makes an audit's runs, with the clock by which they are timed. */
export interface Workers {
  readonly count: number;
  nowMs(): number;
  summarizeRun(scenario: Scenario): Promise<RunSummary>;
  metricsOf(scenario: Scenario): Promise<Metrics>;
  shrink(job: ShrinkJob & { readonly title: string }): Promise<ShrunkRun>;
  close(): Promise<void>;
}

export class Runner {
  readonly failures = new Set<string>();
  private runs = 0;
  private readonly startMs: number;

  constructor(
    private readonly workers: Workers,
    private readonly timeMs: number,
    private readonly onProgress: ((runs: number, fraction: number) => void) | undefined,
    private readonly signal: { readonly aborted: boolean } | undefined,
  ) {
    this.startMs = workers.nowMs();
  }

  get isTimed(): boolean {
    return Number.isFinite(this.timeMs);
  }

  get isInterrupted(): boolean {
    return this.signal?.aborted ?? false;
  }

  /** How much of the time has gone. Without a limit it stays at 0, until the audit is interrupted. */
  get elapsed(): number {
    return this.isInterrupted ? Number.POSITIVE_INFINITY : (this.workers.nowMs() - this.startMs) / this.timeMs;
  }

  readonly metricsOf: Workers["metricsOf"] = (scenario) => this.withProgress(this.workers.metricsOf(scenario));
  readonly shrink: Workers["shrink"] = (job) => this.withProgress(this.workers.shrink(job));

  /** Undefined for a run with no verdict. */
  async outcomeOf(scenario: Scenario): Promise<RunOutcome | undefined> {
    const { signatures, untested } = await this.withProgress(this.workers.summarizeRun(scenario));
    this.runs++;
    const anomalies = withoutFlaws(signatures).filter((signature) => signature.kind !== "no-verdict");
    for (const signature of signatures) if (signature.kind === "no-verdict") this.failures.add(signature.message);
    return signatures.every(({ kind }) => kind !== "no-verdict") ? { signatures: anomalies, untested } : undefined;
  }

  /** Works through the items in order, a few at a time, for as long as `goOn` says so. Returns the results of those that it began. */
  async each<Item, Result>(
    items: Iterable<Item>,
    work: (item: Item) => Promise<Result>,
    goOn: (begun: number) => boolean = () => true,
  ): Promise<Result[]> {
    const [queue, results] = [items[Symbol.iterator](), [] as Result[]];
    let begun = 0;
    const lane = async (): Promise<void> => {
      while (goOn(begun)) {
        const next = queue.next();
        if (next.done) return;
        const index = begun++;
        results[index] = await work(next.value);
      }
    };
    await Promise.all(Array.from({ length: this.workers.count + 1 }, lane));
    return results;
  }

  private withProgress<Result>(job: Promise<Result>): Promise<Result> {
    return job.finally(() => this.onProgress?.(this.runs, Math.min(1, this.elapsed)));
  }
}
