import { type RunOptions, type RunResult, SimulationError } from "../../report/result.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { encodeRecording } from "../../viz/recording/codec.ts";
import { recordScenario } from "../../viz/recording/record.ts";
import type { Recording } from "../../viz/recording/recording.ts";
import { writeOutput } from "../files/output-files.ts";
import { timelinePage } from "../files/pages.ts";

/** Makes a run, and then the page that shows it. */
export class HtmlOutput {
  private recording: Recording | undefined = undefined;

  constructor(private readonly file: string) {}

  run(scenario: Scenario, { tracer, onProgress }: RunOptions): RunResult {
    const { recording, outcome } = recordScenario(scenario, tracer, onProgress);
    this.recording = recording;
    if (outcome instanceof SimulationError) throw outcome;
    return outcome;
  }

  /** A run with no verdict has a page too, up to where it stopped. One that was refused has none. */
  async write(): Promise<void> {
    if (this.recording === undefined) return;
    writeOutput(this.file, timelinePage(await encodeRecording(this.recording)));
  }
}
