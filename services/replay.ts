import type { RunResult } from "../report/result.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { asRequired } from "../search/optional-faults.ts";

/** All that one run of a system has of its own. Each takes the place of the scenario's. */
export type Replay = Pick<Scenario, "seed" | "faults" | "maxFaultyBrokers">;

export function replayOf({ seed, scenario: { faults = [], maxFaultyBrokers } }: RunResult): Replay {
  return { seed, faults: asRequired(faults), ...(maxFaultyBrokers !== undefined && { maxFaultyBrokers }) };
}
