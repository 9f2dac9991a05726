import type { Scenario } from "../scenarios/schema/scenario.ts";
import type { ServicesResult } from "./run.ts";

/** All that one run of a system has of its own. Each takes the place of the scenario's. */
export type Replay = Pick<Scenario, "seed" | "faults" | "maxFaultyBrokers">;

export function replayOf({ seed, scenario: { faults = [], maxFaultyBrokers } }: ServicesResult): Replay {
  return { seed, faults, ...(maxFaultyBrokers !== undefined && { maxFaultyBrokers }) };
}
