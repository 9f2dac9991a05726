// A worker's job: shrinks a failing run, and makes its story and its timeline.

import { type ShrinkJob, shrink } from "../../audit/shrink.ts";
import { SimulationError } from "../../report/result.ts";
import type { StoryStep } from "../../report/story.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { type Finding, findingOf } from "../../search/finding.ts";
import { encodeRecording } from "../../viz/recording/codec.ts";
import { recordScenario } from "../../viz/recording/record.ts";

export interface Exhibit {
  readonly scenario: Scenario;
  readonly summary: string;
  readonly story: readonly StoryStep[];
  /** As a page holds it. */
  readonly recording: string;
}

export async function exhibit(job: ShrinkJob & { readonly title: string }): Promise<Exhibit> {
  const { symptom, title } = job;
  const scenario = {
    ...(findingOf({ symptom, ...shrink(job), run: 0 }, true) as Finding).scenario,
    title,
  };
  const { recording, outcome } = recordScenario(scenario);
  if (outcome instanceof SimulationError) throw outcome;
  const summary = outcome.anomalies.find(({ kind }) => kind === symptom.kind)?.summary ?? "";
  return { scenario, summary, story: outcome.story, recording: await encodeRecording(recording) };
}
