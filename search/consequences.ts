// What a broken promise can lead to. Replicas that have diverged lose nothing until the wrong one leads, so a search that
// stopped at the first anomaly would understate the flaw. These go on from a counterexample with what an operator does
// every day: waiting, moving a leadership, and restarting a broker.

import { isInternal } from "../model/protocol/names.ts";
import { isLasting } from "../scenarios/schema/fault-schema.ts";
import type { FaultSpec, Scenario } from "../scenarios/schema/scenario.ts";
import { durationText, durationUs } from "../scenarios/schema/units.ts";
import { SECOND } from "../sim/time.ts";
import type { AnomalyKind } from "../spec/detect/instances.ts";
import type { FaultLimits } from "./budget.ts";
import { faultContextOf } from "./fault-context.ts";
import { type BrokenPromise, brokenPromisesOf, type RunSummary } from "./run-summary.ts";
import { electionAfter } from "./schedule-arbitraries.ts";
import { without } from "./simplify-fault.ts";

/** 4 loses data, 3 gives an application wrong data, 2 stops it, and 1 is so far seen only by the brokers or in an offset. */
const HARM: Readonly<Record<AnomalyKind, number>> = {
  "lost-write": 4,
  "skipped-record": 3,
  "vanished-read": 3,
  "aborted-read": 3,
  "torn-transaction": 3,
  "duplicate-write": 3,
  "duplicate-processing": 3,
  "reordered-write": 3,
  "lost-commit": 3,
  "hanging-transaction": 2,
  outage: 2,
  "no-progress": 2,
  "diverged-replicas": 1,
  "watermark-regression": 1,
  "stuck-replica": 1,
};

/** The worst promise that the run broke on the same partition through the same known flaw, or through none, if it is worse than this one. */
export function worseThan(broken: BrokenPromise, summary: RunSummary): BrokenPromise | undefined {
  const worst = brokenPromisesOf(summary)
    .filter(({ partition, flaw }) => partition === broken.partition && flaw === broken.flaw)
    .reduce((one, other) => (HARM[other.kind] > HARM[one.kind] ? other : one), broken);
  return worst === broken ? undefined : worst;
}

/** Longer runs of the scenario that keep within the budget. Some of them may not be valid. */
export function continuations(scenario: Scenario, broken: BrokenPromise, limits: FaultLimits): Scenario[] {
  const { partition, replicas, kind } = broken;
  if (HARM[kind] === HARM["lost-write"]) return [];
  const { loadUs, brokerTimeoutsUs } = faultContextOf(scenario);
  const pauseUs = SECOND * Math.ceil((2 * Math.max(...brokerTimeoutsUs)) / SECOND);
  const at = (step: number): string => durationText(loadUs + step * pauseUs);
  const restarts = (["stop", "kill"] as const).map((action): FaultSpec[] => [
    { at: at(1), do: action, target: `leader(${partition})`, for: durationText(pauseUs) },
  ]);
  const handovers = (isInternal(partition) ? [] : replicas).map((leader): FaultSpec[] => {
    const order = [leader, ...replicas.filter((id) => id !== leader)];
    const reassignment: FaultSpec = { at: at(1), do: "reassign", partition, replicas: order };
    return [reassignment, electionAfter(reassignment, pauseUs / 2)];
  });
  const healed = (scenario.faults ?? []).map((fault) => endedBy(fault, loadUs));
  const isAllowed = (added: readonly FaultSpec[]): boolean =>
    healed.length + added.length <= limits.maxFaults &&
    added.every(
      ({ do: action, target }) =>
        limits.kinds.some((each) => each === action) && (target === undefined || limits.targets.includes("brokers")),
    );
  return [[], ...restarts, ...handovers].filter(isAllowed).map((added) => ({
    ...without(scenario, "maxOutage"),
    duration: at(3),
    faults: [...healed, ...added.map((fault) => ({ ...fault, optional: true }))],
  }));
}

/** A fault that healing would have ended, ending at the time that healing had. */
function endedBy(fault: FaultSpec, endUs: number): FaultSpec {
  const leftUs = endUs - durationUs(fault.at ?? "0");
  const outlasts = fault.until === undefined && (fault.for === undefined || durationUs(fault.for) > leftUs);
  return isLasting(fault.do) && outlasts && leftUs > 0 ? { ...fault, for: durationText(leftUs) } : fault;
}
