// A worker's main job: make a few scenarios, fresh or from the corpus, and run them.

import { Coverage, type Reach } from "./coverage.ts";
import { Dice } from "./dice.ts";
import { type CorpusEntry, variationOf } from "./mutation.ts";
import { type RunSummary, summarizeRun } from "./run-summary.ts";
import { type Generated, generatorOf, type Space } from "./space.ts";

export interface ExploreJob {
  readonly type: "explore";
  readonly space: Space;
  readonly draws: readonly { readonly seed: number; readonly parent?: CorpusEntry | undefined }[];
}

export interface Exploration extends Generated {
  readonly summary: RunSummary;
  readonly probeCounts: readonly number[];
  readonly reach: Reach;
}

/** Building the generator for a large scenario costs as much as planning it, so a thread keeps the last one. */
let last: { readonly key: string; readonly generator: (dice: Dice) => Generated } | undefined;

export function explore({ space, draws }: ExploreJob): Exploration[] {
  const key = JSON.stringify(space);
  if (last?.key !== key) last = { key, generator: generatorOf(space) };
  const { generator } = last;
  return draws.map(({ seed, parent }) => {
    const dice = Dice.seeded(seed);
    const { scenario, context } = parent === undefined ? generator(dice) : variationOf(dice, parent, space.limits);
    const coverage = new Coverage(parent?.instant.timeUs ?? 0);
    const summary = summarizeRun(scenario, coverage);
    return { summary, scenario, context, probeCounts: coverage.probeCounts, reach: coverage.reach };
  });
}
