import type { Job, JobResult } from "../../search/jobs.ts";

/** Whatever does a search's jobs: threads here, or workers elsewhere. */
export interface Runners {
  /** How many jobs to have out at once. */
  readonly slots: number;
  run(job: Job): Promise<JobResult>;
  /** Abandons the jobs that are out. */
  close(): Promise<void>;
}
