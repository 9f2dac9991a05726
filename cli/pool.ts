// Spreads runs over worker threads.

import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { validated } from "../scenarios/schema/schema.ts";
import { wholeNumber } from "../scenarios/schema/values.ts";
import type * as Work from "./thread.ts";

const MAX_WORKERS = 256;

export function workerCount(raw: unknown): number {
  return validated(wholeNumber(1, MAX_WORKERS).optional(), raw, "--workers") ?? availableParallelism();
}

export function startPool<Job, Result>(count: number, tasksPerThread: number): Piscina<Job, Result> {
  return new Piscina({
    filename: new URL("./thread.js", import.meta.url).href,
    minThreads: count,
    maxThreads: count,
    concurrentTasksPerWorker: tasksPerThread,
    // The flags that started this process, such as a test runner's, may not be valid for a thread.
    execArgv: [],
  });
}

/** Abandons the jobs that are out. Piscina reports as an error any result that crosses with that. */
export function stopPool(pool: Piscina): Promise<void> {
  return pool.on("error", () => undefined).destroy();
}

export interface PoolOptions {
  /** How many threads. By default, one for each core. */
  readonly workers?: number | undefined;
  readonly onProgress?: ((done: number, total: number) => void) | undefined;
}

/** The results are in the order of the jobs. */
export async function inThreads<Name extends "sample" | "trial">(
  name: Name,
  jobs: readonly Parameters<(typeof Work)[Name]>[0][],
  { workers, onProgress }: PoolOptions,
): Promise<ReturnType<(typeof Work)[Name]>[]> {
  const pool = startPool<unknown, ReturnType<(typeof Work)[Name]>>(
    Math.max(1, Math.min(workerCount(workers), jobs.length)),
    1,
  );
  let done = 0;
  try {
    return await Promise.all(
      jobs.map(async (job) => {
        const result = await pool.run(job, { name });
        onProgress?.(++done, jobs.length);
        return result;
      }),
    );
  } finally {
    await stopPool(pool);
  }
}
