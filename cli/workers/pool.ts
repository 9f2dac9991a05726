// Spreads runs over worker threads.

import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import type { sample } from "../../experiments/sweep/sample.ts";
import type { tryClaimJob } from "../../experiments/verdict.ts";
import { validated } from "../../scenarios/schema/schema.ts";
import { wholeNumber } from "../../scenarios/schema/values.ts";
import type { perform } from "../../search/jobs.ts";
import type { summarizeRun } from "../../search/run-summary.ts";
import type { shrinkAndRecord } from "./shrink-and-record.ts";

/** The functions that a thread can be asked to call. */
interface Work {
  readonly perform: typeof perform;
  readonly summarizeRun: typeof summarizeRun;
  readonly sample: typeof sample;
  readonly shrinkAndRecord: typeof shrinkAndRecord;
  readonly tryClaimJob: typeof tryClaimJob;
}

/** A thread loads only those that it is asked for. */
const MODULES: Readonly<Record<keyof Work, string>> = {
  perform: "../../search/jobs.js",
  summarizeRun: "../../search/run-summary.js",
  sample: "../../experiments/sweep/sample.js",
  shrinkAndRecord: "./shrink-and-record.js",
  tryClaimJob: "../../experiments/verdict.js",
};

type JobOf<Name extends keyof Work> = Parameters<Work[Name]>[0];
type ResultOf<Name extends keyof Work> = Awaited<ReturnType<Work[Name]>>;

const MAX_WORKERS = 256;

export function workerCount(raw: unknown): number {
  return validated(wholeNumber(1, MAX_WORKERS).optional(), raw, "--workers") ?? availableParallelism();
}

export class Pool {
  private readonly threads: Piscina;

  constructor(count: number, jobsPerThread = 1) {
    this.threads = new Piscina({
      filename: new URL("./thread.cjs", import.meta.url).href,
      minThreads: count,
      maxThreads: count,
      concurrentTasksPerWorker: jobsPerThread,
      // The flags that started this process, such as a test runner's, may not be valid for a thread.
      execArgv: [],
    });
  }

  call<Name extends keyof Work>(name: Name, job: JobOf<Name>): Promise<ResultOf<Name>> {
    return this.threads.run({ url: new URL(MODULES[name], import.meta.url).href, name, job });
  }

  /** Abandons the jobs that are out. Piscina reports as an error any result that crosses with that. */
  close(): Promise<void> {
    return this.threads.on("error", () => undefined).destroy();
  }
}

export interface PoolOptions {
  /** How many threads. By default, one for each core. */
  readonly workers?: number | undefined;
  readonly onProgress?: ((done: number, total: number) => void) | undefined;
}

/** Once `signal` aborts, the jobs that have not finished are abandoned, and each has what `abandoned` makes of it. */
interface Interruption<Name extends keyof Work> {
  readonly signal: AbortSignal;
  abandoned(job: JobOf<Name>): ResultOf<Name>;
}

/** The results are in the order of the jobs. */
export async function inThreads<Name extends keyof Work>(
  name: Name,
  jobs: readonly JobOf<Name>[],
  { workers, onProgress }: PoolOptions,
  interruption?: Interruption<Name>,
): Promise<ResultOf<Name>[]> {
  const pool = new Pool(Math.max(1, Math.min(workerCount(workers), jobs.length)));
  try {
    const results = new Map<number, ResultOf<Name>>();
    const all = Promise.all(
      jobs.map(async (job, index) => {
        results.set(index, await pool.call(name, job));
        onProgress?.(results.size, jobs.length);
      }),
    );
    await (interruption === undefined
      ? all
      : Promise.race([all, interruption.signal.aborted || once(interruption.signal, "abort")]));
    return jobs.map((job, index) => results.get(index) ?? (interruption?.abandoned(job) as ResultOf<Name>));
  } finally {
    await pool.close();
  }
}
