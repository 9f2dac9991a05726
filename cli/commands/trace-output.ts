import { writeFileSync } from "node:fs";
import { type RunResult, SimulationError } from "../../report/result.ts";
import { TraceWriter } from "../../report/trace-file.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import type { Tracer } from "../../sim/trace.ts";
import type { RunEvent } from "../../spec/history/events.ts";
import { attemptFile } from "../files/load.ts";
import { openPending } from "../files/whole-file.ts";

const CHUNK_LENGTH = 1 << 16;

/** Makes the run, and writes its full trace. One that ends without a verdict has a trace too, and one that is refused has none. */
export function withTraceFile(
  scenario: Scenario,
  traceFile: string,
  run: (tracer: Tracer<RunEvent>) => RunResult,
): RunResult {
  const pending = attemptFile(traceFile, () => openPending(traceFile));
  let chunk = "";
  const flush = (): void => {
    const text = chunk;
    chunk = "";
    attemptFile(traceFile, () => writeFileSync(pending.descriptor, text));
  };
  const writer = new TraceWriter(scenario, (text) => {
    chunk += text;
    if (chunk.length >= CHUNK_LENGTH) flush();
  });
  const finish = (result?: RunResult): void => {
    writer.finish(result);
    flush();
    attemptFile(traceFile, pending.commit);
  };
  try {
    const result = run(writer.add);
    finish(result);
    return result;
  } catch (error) {
    if (!(error instanceof SimulationError)) throw error;
    if (error.cause instanceof ScenarioError) throw error.cause;
    finish();
    throw error;
  } finally {
    pending.close();
  }
}
