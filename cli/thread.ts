// The entry point of each worker thread: the work that a pool can be asked for.

import type { Claim } from "../scenarios/experiments/claim.ts";
import { type TrialOptions, tryClaim, type Verdict } from "../scenarios/experiments/verdict.ts";

export { perform as default } from "../scenarios/search/jobs.ts";
export { attempt } from "../scenarios/search/trial.ts";
export { sample } from "../scenarios/sweep/sample.ts";
export { exhibit } from "./audit/exhibit.ts";

export function trial({ claim, options }: { readonly claim: Claim; readonly options: TrialOptions }): Verdict {
  return tryClaim(claim, options);
}
