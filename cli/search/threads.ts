import type { Job, JobResult } from "../../scenarios/search/jobs.ts";
import { startPool, stopPool } from "../pool.ts";
import type { Runners } from "./runners.ts";

/** With two, the next job is already with a thread when it finishes one. */
const JOBS_PER_THREAD = 2;

export function startThreads(count: number): Runners {
  const pool = startPool<Job, JobResult>(count, JOBS_PER_THREAD);
  return { slots: JOBS_PER_THREAD * count, run: (job) => pool.run(job), close: () => stopPool(pool) };
}
