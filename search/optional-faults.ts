// A generated fault is `optional`: it may wait for an event that never comes, or leave a client nothing to do. So one
// generated run may decide nothing, and it is the set-up, with no fault, that has to test something.

import type { RunResult } from "../report/result.ts";
import type { FaultSpec } from "../scenarios/schema/scenario.ts";
import { without } from "./simplify-fault.ts";

/** Whether a test must fail for what the run left undecided. */
export function failsAsUndecided({ scenario, undecided }: RunResult): boolean {
  return undecided.length > 0 && !scenario.faults?.some(({ optional }) => optional);
}

/** For a counterexample. Once it is saved, a run in which one of its faults does not fire has not tested it. */
export function asRequired(faults: readonly FaultSpec[]): FaultSpec[] {
  return faults.map((fault) => without(fault, "optional"));
}
