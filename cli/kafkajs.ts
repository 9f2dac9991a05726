// `highwater/kafkajs`: runs real kafkajs services inside the simulation, and searches for the faults that break them.

import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import type { ExternalScenario } from "../scenarios/plan/external-client-plan.ts";
import { runSystem, type ServicesResult } from "../services/run.ts";
import type { System } from "../services/system/system.ts";
import { withOwnFailures } from "../services/timeline-verdict.ts";
import { encodeRecording } from "../viz/recording/codec.ts";
import { recordingOf } from "../viz/recording/record.ts";
import { Recorder } from "../viz/recording/recorder.ts";
import { attemptFile } from "./files/load.ts";
import { writeOutput } from "./files/output-files.ts";
import { timelinePage } from "./files/pages.ts";

export type { Replay } from "../services/replay.ts";
export { describeRun } from "../services/report.ts";
export { runServices, type ServicesResult } from "../services/run.ts";
export { type ServicesSearchOptions, type ServicesSearchResult, searchServices } from "../services/search.ts";
export { type Parts, type Remote, type ServiceContext, SetUpError, type System } from "../services/system/system.ts";

/** Makes the run again, and saves its timeline in the folder. Returns the file, and whether the run came out the same. */
export async function saveTimeline(
  system: System,
  original: ServicesResult,
  folder = "highwater-findings",
): Promise<{ readonly file: string; readonly isSameRun: boolean }> {
  const { scenario, digest, failures } = original;
  const recorder = new Recorder();
  const { result, terms } = await runSystem(system, scenario as ExternalScenario, { tracer: recorder.add });
  const isSameRun = result.digest === digest;
  // The original may have been judged with what the run with no fault showed.
  const judged = isSameRun ? original : result;
  const recording = recordingOf(recorder, { scenario, result: judged, hasFlushes: true }, terms);
  const verdict = recording.verdict && withOwnFailures(recording.verdict, judged);
  const source = `# The clients under "guests" are real code, so this runs only from its test.\n${recording.source}`;
  const page = timelinePage(await encodeRecording({ ...recording, verdict, source }));
  const file = resolve(folder, `${failures[0] ?? "run"}-${digest}.html`);
  attemptFile(file, () => mkdirSync(folder, { recursive: true }));
  writeOutput(file, page);
  return { file, isSameRun };
}
