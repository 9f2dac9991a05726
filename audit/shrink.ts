// Makes a failing run simpler while it stays the user's set-up under the same hazard.

import type { Scenario } from "../scenarios/schema/scenario.ts";
import { durationUs } from "../scenarios/schema/units.ts";
import { shrinkSteps } from "../search/shrink-steps.ts";
import { simplerScenarios } from "../search/simplify.ts";
import { without } from "../search/simplify-fault.ts";
import { attempt, type Symptom, shows, type Trial } from "../search/trial.ts";
import { START_UP_US } from "./hazards.ts";

export interface ShrinkJob {
  readonly scenario: Scenario;
  readonly symptom: Symptom;
  /** While there is a consumer, no fault may move to before this. */
  readonly warmUpUs: number;
  readonly maxRuns: number;
}

interface Shrunk {
  readonly scenario: Scenario;
  readonly trial: Trial;
}

export function shrink({ scenario: original, symptom, warmUpUs, maxRuns }: ShrinkJob): Shrunk {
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
  let runs = 0;
  const from = (scenario: Scenario, start: number): Shrunk | undefined => {
    for (const { step, index } of shrinkSteps(stepsFrom(scenario), { start, tried: 0 })) {
      // With so few runs, none is spent on the steps that failed before.
      if (index < start || runs >= maxRuns) break;
      if (!isFaithful(step)) continue;
      runs++;
      const trial = attempt(step);
      if (shows(trial, symptom)) return from(step, index) ?? { scenario: step, trial };
    }
    return undefined;
  };
  return from(original, 0) ?? { scenario: original, trial: attempt(original) };
}
