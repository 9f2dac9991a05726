import { closeSync, openSync, writeFileSync } from "node:fs";
import { type RunResult, SimulationError } from "../../report/result.ts";
import { TraceWriter } from "../../report/trace-file.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import type { Tracer } from "../../sim/trace.ts";
import type { RunEvent } from "../../spec/history/events.ts";
import { attemptFile } from "../files/load.ts";

const CHUNK_LENGTH = 1 << 16;

/** Makes the run, writing its full trace as it goes. A run that ends without a verdict still leaves a whole file. */
export function withTraceFile(
  scenario: Scenario,
  traceFile: string,
  run: (tracer: Tracer<RunEvent>) => RunResult,
): RunResult {
  const descriptor = attemptFile(traceFile, () => openSync(traceFile, "w"));
  let chunk = "";
  const flush = (): void => {
    const text = chunk;
    chunk = "";
    attemptFile(traceFile, () => writeFileSync(descriptor, text));
  };
  const writer = new TraceWriter(scenario, (text) => {
    chunk += text;
    if (chunk.length >= CHUNK_LENGTH) flush();
  });
  let result: RunResult | undefined;
  try {
    result = run(writer.add);
    return result;
  } catch (error) {
    throw error instanceof SimulationError && error.cause instanceof ScenarioError ? error.cause : error;
  } finally {
    writer.finish(result);
    flush();
    closeSync(descriptor);
  }
}
