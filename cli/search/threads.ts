import { Piscina } from "piscina";
import type { Job, JobResult } from "../../scenarios/search/jobs.ts";
import type { Runners } from "./runners.ts";

export function startThreads(count: number): Runners {
  const pool = new Piscina<Job, JobResult>({
    filename: new URL("./thread.js", import.meta.url).href,
    minThreads: count,
    maxThreads: count,
    // The next job is then already with a thread when it finishes one.
    concurrentTasksPerWorker: 2,
    // The flags that started this process, such as a test runner's, may not be valid for a thread.
    execArgv: [],
  });
  return { slots: 2 * count, run: (job) => pool.run(job), close: () => pool.destroy() };
}
