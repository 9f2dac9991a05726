// `highwater/kafkajs`: runs real kafkajs services inside the simulation, and searches for the faults that break them.

import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import type { ExternalScenario } from "../scenarios/plan/external-client-plan.ts";
import { LIMITS } from "../scenarios/schema/limits.ts";
import { canonicalScenario, seedSchema, validated } from "../scenarios/schema/schema.ts";
import { wholeNumber } from "../scenarios/schema/values.ts";
import { type FaultBudget, limitsOf } from "../search/budget.ts";
import { type Replay, replayOf } from "../services/replay.ts";
import { runSystem, type ServicesResult } from "../services/run.ts";
import { findFailure, type SearchOutcome } from "../services/search.ts";
import type { System } from "../services/system/system.ts";
import { encodeRecording } from "../viz/recording/codec.ts";
import { recordingOf } from "../viz/recording/record.ts";
import { Recorder } from "../viz/recording/recorder.ts";
import { attemptFile } from "./files/load.ts";
import { timelinePage } from "./files/pages.ts";

export type { Replay } from "../services/replay.ts";
export { describeRun } from "../services/report.ts";
export type { ServicesResult } from "../services/run.ts";
export { type Parts, type Remote, type ServiceContext, SetUpError, type System } from "../services/system/system.ts";

export interface ServicesSearchOptions extends FaultBudget {
  /** By default, 100. */
  readonly runs?: number;
  /** By default, 1. */
  readonly seed?: number;
}

export interface ServicesSearchResult extends SearchOutcome {
  /** With a failure: what to give to `runServices` to see it again. */
  readonly replay: Replay | undefined;
}

const searchSchema = z.object({ runs: wholeNumber(1, LIMITS.sweepRuns).default(100), seed: seedSchema.default(1) });

/** Throws SetUpError or ScenarioError if the system cannot be run, and SimulationError for a run with no verdict. */
export async function runServices(system: System, replay: Replay = {}): Promise<ServicesResult> {
  const scenario = canonicalScenario({ ...system.scenario, ...replay });
  const namesCoordinator = /coordinator/i.test(JSON.stringify(scenario.faults ?? []));
  const guests = namesCoordinator ? (await runSystem(system, { ...scenario, faults: [] })).guests : undefined;
  return (await runSystem(system, { ...scenario, guests })).result;
}

/** Stops at the first failure, and shrinks it. */
export async function searchServices(
  system: System,
  options: ServicesSearchOptions = {},
): Promise<ServicesSearchResult> {
  const { runs, seed, ...budget } = options;
  const scenario = canonicalScenario(system.scenario);
  const limits = limitsOf({ maxFaultyBrokers: scenario.maxFaultyBrokers, ...budget }, true);
  const found = await findFailure(system, scenario, { ...validated(searchSchema, { runs, seed }), limits });
  return { ...found, replay: found.failure && replayOf(found.failure) };
}

/** Makes the run again, and saves its timeline in the folder. Returns the file, and whether the run came out the same. */
export async function saveTimeline(
  system: System,
  { scenario, digest, failures }: ServicesResult,
  folder = "highwater-findings",
): Promise<{ readonly file: string; readonly isSameRun: boolean }> {
  const recorder = new Recorder();
  const { result, terms } = await runSystem(system, scenario as ExternalScenario, recorder.add);
  const recording = recordingOf(recorder, { scenario, result, hasFlushes: true }, terms);
  const source = `# The clients under "guests" are real code, so this runs only from its test.\n${recording.source}`;
  const page = timelinePage(await encodeRecording({ ...recording, source }));
  const file = resolve(folder, `${failures[0] ?? "run"}-${digest}.html`);
  attemptFile(file, () => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, page);
  });
  return { file, isSameRun: result.digest === digest };
}
