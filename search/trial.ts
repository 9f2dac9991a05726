// One run, as a search needs it: what went wrong and what was reached, with no story.

import { planOf } from "../scenarios/plan/plan.ts";
import { SimulationError, simulate } from "../scenarios/run/simulate.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { MS } from "../sim/time.ts";
import { check } from "../spec/checkers/check.ts";
import type { AnomalyKind, Excuse } from "../spec/checkers/violation.ts";
import type { Coverage } from "./coverage.ts";

/** One way in which a run went wrong. */
export type Symptom =
  | {
      readonly kind: AnomalyKind;
      /** Undefined for a broken promise. */
      readonly excuse?: Excuse | undefined;
    }
  | { readonly kind: "no-verdict"; readonly reason: SimulationError["reason"]; readonly message: string };

export interface Trial {
  readonly symptoms: readonly Symptom[];
  /** Whether any replica came back with records missing. */
  readonly hasDiskLoss: boolean;
  readonly digest: string;
  readonly events: number;
  readonly simulatedMs: number;
}

export function symptomKey(symptom: Symptom): string {
  return `${symptom.kind} ${symptom.kind === "no-verdict" ? symptom.message : (symptom.excuse ?? "")}`;
}

export function shows({ symptoms }: Trial, symptom: Symptom): boolean {
  return symptoms.map(symptomKey).includes(symptomKey(symptom));
}

/** Takes a valid scenario in canonical form. */
export function attempt(scenario: Scenario, watcher?: Coverage): Trial {
  const plan = planOf(scenario, {});
  try {
    const { cluster, terms } = simulate(plan, { watcher });
    const { history, simulation } = cluster;
    const { digest, step, nowUs } = simulation.scheduler;
    return {
      symptoms: check(history, terms).anomalies.flatMap(({ kind, violations }) =>
        Array.from(new Set(violations.map(({ excuse }) => excuse)), (excuse) => ({ kind, excuse })),
      ),
      hasDiskLoss: [...history.allPartitions.values()].some(({ diskLosses }) => diskLosses.length > 0),
      digest: digest.toString(),
      events: step,
      simulatedMs: Math.round(nowUs / MS),
    };
  } catch (error) {
    const { reason, simulatedMs, cause } =
      error instanceof SimulationError ? error : new SimulationError("internal", 0, error);
    const symptoms = [{ kind: "no-verdict", reason, message: (cause as Error).message } as const];
    return {
      symptoms,
      hasDiskLoss: false,
      digest: "",
      events: reason === "event-limit" ? plan.maxEvents : 0,
      simulatedMs,
    };
  }
}
