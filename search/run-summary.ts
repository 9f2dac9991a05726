// One run, as a search needs it: what went wrong and what was reached, with no story.

import { undecidedIn } from "../report/undecided.ts";
import { planOf } from "../scenarios/plan/plan.ts";
import type { Undecided } from "../scenarios/plan/review.ts";
import { SimulationError, simulate } from "../scenarios/run/simulate.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { groupBy } from "../sim/collections.ts";
import { MS } from "../sim/time.ts";
import type { AnomalyKind } from "../spec/detect/instances.ts";
import type { FlawId } from "../spec/flaws/known-flaws.ts";
import type { Excuse } from "../spec/judge/guarantees.ts";
import { type Doubt, isBroken } from "../spec/judge/ruling.ts";
import { type AnomalyGroup, judgeRun } from "../spec/judgement.ts";
import type { Coverage } from "./coverage.ts";

/** One way in which a run went wrong. Runs with the same signature count as the same failure. */
export type Signature =
  | {
      readonly kind: AnomalyKind;
      /** With neither, it is a broken promise. */
      readonly excuse?: Excuse | undefined;
      readonly doubt?: Doubt | undefined;
      /** The known flaw behind a broken promise. It is set apart, so that it hides none that is unknown. */
      readonly flaw?: FlawId | undefined;
    }
  | { readonly kind: "no-verdict"; readonly reason: SimulationError["reason"]; readonly message: string };

/** The first instance of one kind that one known flaw accounts for, or that none does. */
export interface BrokenPromise extends Exclude<Signature, { kind: "no-verdict" }> {
  readonly flaw: FlawId | undefined;
  readonly partition: string;
  /** The partition's brokers at the end of the run. */
  readonly replicas: readonly number[];
}

export interface RunSummary {
  readonly signatures: readonly (Signature | BrokenPromise)[];
  /** What it did not examine. A ruling that is in doubt is among the signatures instead. */
  readonly untested: readonly Undecided[];
  /** Whether any replica came back with records missing. */
  readonly hasDiskLoss: boolean;
  readonly digest: string;
  readonly events: number;
  readonly simulatedMs: number;
}

export function isBrokenPromise(signature: Signature): boolean {
  return signature.kind !== "no-verdict" && signature.excuse === undefined && signature.doubt === undefined;
}

export function isDecided({ signatures, untested }: RunSummary): boolean {
  return untested.length === 0 && signatures.every((each) => each.kind !== "no-verdict" && each.doubt === undefined);
}

export function signatureKey(signature: Signature): string {
  const cause =
    signature.kind === "no-verdict" ? signature.message : (signature.excuse ?? signature.doubt ?? signature.flaw);
  return `${signature.kind} ${cause ?? ""}`;
}

export function brokenPromisesOf({ signatures }: RunSummary): BrokenPromise[] {
  return signatures.filter((each) => "partition" in each);
}

/** For a reader to whom all broken promises of one kind are the same. */
export function withoutFlaws(signatures: readonly Signature[]): Signature[] {
  const plain = signatures.map((each) =>
    each.kind === "no-verdict" ? each : { kind: each.kind, excuse: each.excuse, doubt: each.doubt },
  );
  return [...new Map(plain.map((each) => [signatureKey(each), each])).values()];
}

export function shows(signatures: readonly Signature[], signature: Signature): boolean {
  return signatures.map(signatureKey).includes(signatureKey(signature));
}

/** Takes a valid scenario in canonical form. */
export function summarizeRun(scenario: Scenario, watcher?: Coverage): RunSummary {
  const plan = planOf(scenario, {});
  try {
    // Looking for the cause of a failed start-up takes many runs, and would give each its own signature.
    const { cluster, terms } = simulate({ ...plan, scenario: undefined }, { watcher });
    const { history, simulation } = cluster;
    const { digest, step, nowUs } = simulation.scheduler;
    const judgement = judgeRun(history, terms);
    return {
      signatures: judgement.anomalies.flatMap(signaturesIn),
      untested: undecidedIn(cluster, { ...judgement, anomalies: [] }),
      hasDiskLoss: [...history.allPartitions.values()].some(({ diskLosses }) => diskLosses.length > 0),
      digest: digest.toString(),
      events: step,
      simulatedMs: Math.round(nowUs / MS),
    };
  } catch (error) {
    const { reason, simulatedMs, cause } =
      error instanceof SimulationError ? error : new SimulationError("internal", 0, error);
    const signatures = [{ kind: "no-verdict", reason, message: (cause as Error).message } as const];
    return {
      signatures,
      untested: [],
      hasDiskLoss: false,
      digest: "",
      events: reason === "event-limit" ? plan.maxEvents : 0,
      simulatedMs,
    };
  }
}

function signaturesIn({ kind, instances }: AnomalyGroup): (Signature | BrokenPromise)[] {
  const byCause = groupBy(instances, ({ excuse, doubt, flaw }) => excuse ?? doubt ?? flaw);
  return [...byCause.values()].map((alike) => {
    const first = alike[0] as (typeof instances)[number];
    const { excuse, doubt, flaw, instance } = first;
    return isBroken(first)
      ? { kind, flaw, partition: instance.partition.name, replicas: instance.partition.assignment }
      : { kind, excuse, doubt };
  });
}
