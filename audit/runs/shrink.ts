// Makes a failing run simpler while it stays the user's set-up under the same hazard.

import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { durationUs } from "../../scenarios/schema/units.ts";
import { type RunSummary, type Signature, shows, summarizeRun, withoutFlaws } from "../../search/run-summary.ts";
import { Shrinker } from "../../search/shrinker.ts";
import { simplerScenarios } from "../../search/simplify.ts";
import { without } from "../../search/simplify-fault.ts";
import { START_UP_US } from "./timing.ts";

export interface ShrinkJob {
  readonly scenario: Scenario;
  readonly signature: Signature;
  /** While there is a consumer, no fault may move to before this. */
  readonly warmUpUs: number;
  readonly maxRuns: number;
}

interface Shrunk {
  readonly scenario: Scenario;
  readonly summary: RunSummary;
}

export function shrink({ scenario: original, signature, warmUpUs, maxRuns }: ShrinkJob): Shrunk {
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
  const shrinker = new Shrinker(original, stepsFrom);
  let summary: RunSummary | undefined;
  let runs = 0;
  for (const step of shrinker.candidates({ retries: false })) {
    if (!isFaithful(step)) continue;
    if (++runs > maxRuns) break;
    const outcome = summarizeRun(step);
    if (shows(withoutFlaws(outcome.signatures), signature)) [shrinker.scenario, summary] = [step, outcome];
  }
  return { scenario: shrinker.scenario, summary: summary ?? summarizeRun(original) };
}
