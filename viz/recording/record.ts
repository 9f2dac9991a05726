// The two sources of a recording: a run made now, and a saved trace.

import { stringify } from "yaml";
import { isAtLeast } from "../../model/config/releases.ts";
import type { OnRunProgress } from "../../report/progress.ts";
import { type RunResult, runScenario, SimulationError } from "../../report/result.ts";
import type { Trace } from "../../report/trace-file.ts";
import { type Plan, planOf } from "../../scenarios/plan/plan.ts";
import { termsOf } from "../../scenarios/run/terms-of-plan.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import type { Tracer } from "../../sim/trace.ts";
import type { RunEvent } from "../../spec/history/events.ts";
import type { Terms } from "../../spec/judge/terms.ts";
import { hostsOf } from "./hosts.ts";
import { Recorder } from "./recorder.ts";
import type { Recording } from "./recording.ts";
import { MAX_ROWS, tooLargeToDraw } from "./row-writer.ts";
import { verdictOf } from "./verdict.ts";

export interface RecordedRun {
  readonly recording: Recording;
  /** A run with no verdict still has a recording, up to where it stopped. */
  readonly outcome: RunResult | SimulationError;
}

/** Throws ScenarioError if the run is too large to draw. `tracer` gets the trace as well. */
export function recordScenario(scenario: Scenario, tracer?: Tracer<RunEvent>, onProgress?: OnRunProgress): RecordedRun {
  if (fewestRows(scenario) > MAX_ROWS) throw tooLargeToDraw();
  const recorder = new Recorder();
  try {
    const result = runScenario(scenario, {
      onProgress,
      tracer: (entry) => {
        recorder.add(entry);
        tracer?.(entry);
      },
    });
    return { outcome: result, recording: recordingOf(recorder, { scenario, result, hasFlushes: true }) };
  } catch (error) {
    if (!(error instanceof SimulationError)) throw error;
    if (error.cause instanceof ScenarioError) throw error.cause;
    const recording = recordingOf(recorder, { scenario, result: null, hasFlushes: true });
    return { outcome: error, recording: { ...recording, failure: error.message } };
  }
}

/** Throws ScenarioError if an entry makes no sense. */
export function recordTrace(trace: Trace, file: string): Recording {
  const recorder = new Recorder();
  let previous = { step: 0, timeUs: 0 };
  for (const [index, entry] of trace.entries.entries()) {
    const damage = (): ScenarioError =>
      new ScenarioError([{ path: ["entries", index], line: index + 2, message: "this entry is damaged" }], file);
    if (entry.timeUs < previous.timeUs || entry.step < previous.step || entry.step > previous.step + MAX_ROWS)
      throw damage();
    previous = entry;
    try {
      recorder.add(entry);
    } catch (error) {
      throw error instanceof ScenarioError ? error : damage();
    }
  }
  if (trace.entries.length === 0) throw new ScenarioError([{ path: ["entries"], message: "the trace is empty" }], file);
  return recordingOf(recorder, trace);
}

/** Each record is sent, answered, and appended by each replica. */
function fewestRows(scenario: Scenario): number {
  const { producers, topics } = planOf(scenario, {});
  const copiesIn = (topic: string): number => {
    const replicas = topics.find(({ name }) => name === topic)?.replicas ?? 1;
    return typeof replicas === "number" ? replicas : (replicas[0]?.length ?? 1);
  };
  return producers.reduce((total, each) => total + each.recordCount * (2 + Math.min(...each.topics.map(copiesIn))), 0);
}

function planIfPossible(scenario: Scenario): Plan | undefined {
  try {
    return planOf(scenario, {});
  } catch (error) {
    // A saved trace may come from a scenario that names its owner's plugins, which cannot be planned here.
    if (error instanceof ScenarioError) return undefined;
    throw error;
  }
}

/** `terms` are those of a run with real programs, which its scenario cannot give. */
export function recordingOf(
  recorder: Recorder,
  {
    scenario,
    result,
    hasFlushes = false,
    version,
  }: Pick<Trace, "scenario" | "result" | "hasFlushes"> & { readonly version?: string },
  terms?: Terms,
): Recording {
  const table = recorder.finish();
  const plan = planIfPossible(scenario);
  return {
    ...table,
    title: scenario.title,
    description: scenario.description,
    release: scenario.release,
    seed: result?.seed ?? scenario.seed ?? 1,
    source: stringify(scenario, { lineWidth: 120, aliasDuplicateObjects: false }),
    hosts: plan === undefined ? [] : hostsOf(plan),
    faults: scenario.faults ?? [],
    hasFlushes,
    hasActionEnds: version === undefined || !isAtLeast("0.3.0", version),
    verdict: result === null ? undefined : verdictOf(result, recorder, table, terms ?? (plan && termsOf(plan))),
    failure: result === null ? "the run ended with no verdict" : undefined,
  };
}
