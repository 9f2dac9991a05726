// Takes a plan through its phases, and leaves the judging to the caller.

import { EventLimitError } from "../../sim/scheduler.ts";
import { MS } from "../../sim/time.ts";
import type { Terms } from "../../spec/checkers/terms.ts";
import type { Plan } from "../plan/plan.ts";
import { Cluster, type Onlookers } from "./cluster.ts";
import { runPhases, StartUpError } from "./phases.ts";
import { termsOf } from "./terms-of-plan.ts";

/** The run has no verdict: it hit a limit, or the simulator broke one of its own rules. */
export class SimulationError extends Error {
  override readonly name = "SimulationError";

  constructor(
    readonly reason: "event-limit" | "start-up" | "internal",
    readonly simulatedMs: number,
    cause: unknown,
  ) {
    const detail = cause instanceof Error ? cause.message : String(cause);
    super(`${reason === "internal" ? "the simulator failed" : "no verdict"} at ${simulatedMs / 1000} s: ${detail}`, {
      cause,
    });
  }
}

export function simulate(plan: Plan, onlookers: Onlookers): { readonly cluster: Cluster; readonly terms: Terms } {
  const terms = termsOf(plan);
  const cluster = new Cluster(plan, onlookers);
  try {
    runPhases(cluster, terms);
  } catch (error) {
    throw noVerdict(cluster, error);
  }
  return { cluster, terms };
}

export function noVerdict({ simulation }: Cluster, error: unknown): SimulationError {
  const reason =
    error instanceof EventLimitError ? "event-limit" : error instanceof StartUpError ? "start-up" : "internal";
  return new SimulationError(reason, Math.round(simulation.scheduler.nowUs / MS), error);
}
