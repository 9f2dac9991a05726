// Makes an audit's runs on worker threads, and keeps the time.

import type { Flaw } from "../../audit/changes.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { Pool } from "../pool.ts";

export class Runner {
  runs = 0;
  readonly failures = new Set<string>();
  private readonly pool: Pool;
  private readonly startMs = performance.now();

  constructor(
    readonly workers: number,
    private readonly timeMs: number,
    private readonly onProgress: ((runs: number, fraction: number) => void) | undefined,
  ) {
    this.pool = new Pool(workers);
  }

  get isTimed(): boolean {
    return Number.isFinite(this.timeMs);
  }

  /** How much of the time has gone. Without a limit it stays at 0. */
  get elapsed(): number {
    return (performance.now() - this.startMs) / this.timeMs;
  }

  readonly call: Pool["call"] = (name, job) =>
    this.pool.call(name, job).finally(() => this.onProgress?.(this.runs, Math.min(1, this.elapsed)));

  /** Undefined for a run with no verdict. */
  async flawsOf(scenario: Scenario): Promise<Flaw[] | undefined> {
    const { symptoms } = await this.call("attempt", scenario);
    this.runs++;
    const flaws = symptoms.filter((symptom) => symptom.kind !== "no-verdict");
    for (const symptom of symptoms) if (symptom.kind === "no-verdict") this.failures.add(symptom.message);
    return flaws.length === symptoms.length ? flaws : undefined;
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
    await Promise.all(Array.from({ length: this.workers + 1 }, lane));
    return results;
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}
