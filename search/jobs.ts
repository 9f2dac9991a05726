// The work that a search sends to a thread or to another machine. A job and its result are plain JSON, and
// the result depends on the job alone, so one that is lost can be done again.

import { type Exploration, type ExploreJob, explore } from "./explore.ts";
import { type TriageJob, type TriageResult, triage } from "./triage.ts";

export type Job = ExploreJob | TriageJob;
export type JobResult = readonly Exploration[] | TriageResult;

export function perform(job: Job): JobResult {
  return job.type === "explore" ? explore(job) : triage(job);
}
