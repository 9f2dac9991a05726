// The simulator's thread. It takes a scenario's text or a trace file, and answers with a recording.

import { parseTrace, type Trace } from "../../report/trace-file.ts";
import { parseScenario } from "../../scenarios/parse.ts";
import { recordScenario, recordTrace } from "../recording/record.ts";
import type { Recording } from "../recording/recording.ts";
import { textOf } from "./files.ts";

export type Job = string | File;
export type Answer = { readonly recording: Recording } | { readonly problem: string };

async function traceIn(file: File): Promise<Trace> {
  try {
    return parseTrace(await textOf(file));
  } catch (error) {
    const what = error instanceof SyntaxError ? "the trace is cut short or damaged: " : "";
    throw new Error(`${file.name}: ${what}${(error as Error).message.slice(0, 600)}`);
  }
}

self.onmessage = async ({ data: job }: MessageEvent<Job>): Promise<void> => {
  try {
    const recording =
      typeof job === "string"
        ? recordScenario(parseScenario(job)).recording
        : recordTrace(await traceIn(job), job.name);
    self.postMessage({ recording } satisfies Answer, {
      transfer: Object.values(recording.rows).map(({ buffer }) => buffer),
    });
  } catch (error) {
    self.postMessage({ problem: (error as Error).message } satisfies Answer);
  }
};
