import type { Scenario } from "../scenarios/schema/scenario.ts";
import { type Exploration, type ExploreJob, explore } from "./explore.ts";
import { type RunSummary, summarizeRun } from "./run-summary.ts";
import { type TriageJob, type TriageResult, triage } from "./triage.ts";

export type Job = ExploreJob | TriageJob | { readonly type: "run"; readonly scenario: Scenario };
export type JobResult = readonly Exploration[] | TriageResult | RunSummary;

export function perform(job: Job): JobResult {
  if (job.type === "run") return summarizeRun(job.scenario);
  return job.type === "explore" ? explore(job) : triage(job);
}
