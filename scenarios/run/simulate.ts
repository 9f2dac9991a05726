// Takes a plan through its phases, and leaves the judging to the caller.

import { HeapFullError } from "../../sim/heap.ts";
import { IdleSkipper } from "../../sim/idle-skipper.ts";
import { EventLimitError, type Scheduler } from "../../sim/scheduler.ts";
import { MS } from "../../sim/time.ts";
import type { Terms } from "../../spec/judge/terms.ts";
import type { Plan } from "../plan/plan.ts";
import { Cluster, type Observers } from "./cluster.ts";
import { idleRulesOf } from "./idle-rules.ts";
import { runPhases } from "./phases.ts";
import { StartUpError } from "./start-up-causes.ts";
import type { Steps } from "./steps.ts";
import { termsOf } from "./terms-of-plan.ts";

/** The run has no verdict: it hit a limit, or the simulator broke one of its own rules. */
export class SimulationError extends Error {
  override readonly name = "SimulationError";

  constructor(
    readonly reason: "event-limit" | "memory" | "start-up" | "internal",
    readonly simulatedMs: number,
    cause: unknown,
  ) {
    const detail = cause instanceof Error ? cause.message : String(cause);
    super(`${reason === "internal" ? "the simulator failed" : "no verdict"} at ${simulatedMs / 1000} s: ${detail}`, {
      cause,
    });
  }
}

/** `withStops` may add times at which the clock stops, to look at the cluster. */
export function simulate(
  plan: Plan,
  observers: Observers,
  withStops = (steps: Steps, _cluster: Cluster): Steps => steps,
): { readonly cluster: Cluster; readonly terms: Terms } {
  const terms = termsOf(plan);
  const cluster = new Cluster(plan, observers);
  const rules = idleRulesOf(cluster);
  const steps = withStops(runPhases(cluster, { terms: () => terms }), cluster);
  const onSkip = (): void => observers.watcher?.observeSkip?.(cluster);
  drive(cluster, steps, rules && new IdleSkipper(cluster.simulation, rules, onSkip));
  return { cluster, terms };
}

/** Takes the steps as fast as it can. */
export function drive(
  cluster: Cluster,
  steps: Iterable<number>,
  clock: Pick<Scheduler, "runUntil"> = cluster.simulation.scheduler,
): void {
  try {
    for (const timeUs of steps) clock.runUntil(timeUs);
  } catch (error) {
    throw noVerdict(cluster, error);
  }
}

export function noVerdict({ simulation }: Cluster, error: unknown): SimulationError {
  return new SimulationError(reasonOf(error), Math.round(simulation.scheduler.nowUs / MS), error);
}

function reasonOf(error: unknown): SimulationError["reason"] {
  if (error instanceof EventLimitError) return "event-limit";
  if (error instanceof HeapFullError) return "memory";
  return error instanceof StartUpError ? "start-up" : "internal";
}
