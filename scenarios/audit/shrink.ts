// Makes a failing run simpler while it stays the user's set-up under the same hazard.

import type { Scenario } from "../schema/scenario.ts";
import { durationUs } from "../schema/units.ts";
import { isValid } from "../search/shrink-steps.ts";
import { simplerScenarios } from "../search/simplify.ts";
import { without } from "../search/simplify-fault.ts";
import { attempt, type Symptom, symptomKey } from "../search/trial.ts";
import { START_UP_US } from "./hazards.ts";

export interface ShrinkJob {
  readonly scenario: Scenario;
  readonly symptom: Symptom;
  /** While there is a consumer, no fault may move to before this. */
  readonly warmUpUs: number;
  readonly maxRuns: number;
}

export function shrink({ scenario: original, symptom, warmUpUs, maxRuns }: ShrinkJob): Scenario {
  const hazard = original.faults?.at(-1);
  const isFaithful = ({ brokers, faults = [], consumers }: Scenario): boolean =>
    JSON.stringify(brokers) === JSON.stringify(original.brokers) &&
    (faults.length === 0 || faults.at(-1)?.do === hazard?.do) &&
    faults.every(({ at = "0" }) => durationUs(at) >= (consumers === undefined ? START_UP_US : warmUpUs));
  const stepsFrom = (scenario: Scenario): Scenario[] => [
    ...(["consumers", "maxOutage"] as const)
      .filter((field) => scenario[field])
      .map((field) => without(scenario, field)),
    ...simplerScenarios(scenario, true),
  ];
  let [scenario, steps, next, runs] = [original, stepsFrom(original), 0, 0];
  while (next < steps.length && runs < maxRuns) {
    const step = steps[next++] as Scenario;
    if (!isFaithful(step) || !isValid(step)) continue;
    runs++;
    if (!attempt(step).symptoms.map(symptomKey).includes(symptomKey(symptom))) continue;
    [scenario, steps] = [step, stepsFrom(step)];
    next = Math.max(0, next - 1);
  }
  return scenario;
}
