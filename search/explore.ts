// A worker's main job: make a few scenarios, fresh or from leads, and run them.

import fc, { type Arbitrary } from "fast-check";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { arbitraryOf, type Space } from "./arbitraries.ts";
import { Coverage, type Landmark } from "./coverage.ts";
import { type Lead, variations } from "./mutation.ts";

import { attempt, type Trial } from "./trial.ts";

export interface ExploreJob {
  readonly type: "explore";
  readonly space: Space;
  readonly draws: readonly { readonly seed: number; readonly lead?: Lead | undefined }[];
}

export interface Exploration {
  readonly trial: Trial;
  readonly scenario: Scenario;
  readonly probeCounts: readonly number[];
  readonly landmarks: readonly Landmark[];
}

/** Building the generator costs as much as several runs, so a thread keeps the last one. */
let last: { readonly key: string; readonly arbitrary: Arbitrary<Scenario> } | undefined;

export function explore({ space, draws }: ExploreJob): Exploration[] {
  const key = JSON.stringify(space);
  if (last?.key !== key) last = { key, arbitrary: arbitraryOf(space) };
  const fresh = last.arbitrary;
  return draws.map(({ seed, lead }) => {
    const arbitrary = lead === undefined ? fresh : variations(lead, space);
    const [scenario] = fc.sample(arbitrary, { seed, numRuns: 1, unbiased: true }) as [Scenario];
    const coverage = new Coverage();
    const trial = attempt(scenario, coverage);
    return { trial, scenario, probeCounts: coverage.probeCounts, landmarks: [...coverage.landmarks.values()] };
  });
}
