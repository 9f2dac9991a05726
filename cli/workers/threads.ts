import { Pool } from "./pool.ts";
import type { Runners } from "./runners.ts";

/** With two, the next job is already with a thread when it finishes one. */
const JOBS_PER_THREAD = 2;

export function startThreads(count: number): Runners {
  const pool = new Pool(count, JOBS_PER_THREAD);
  return { slots: JOBS_PER_THREAD * count, run: (job) => pool.call("perform", job), close: () => pool.close() };
}
