import { closeSync, openSync, statSync, writeFileSync } from "node:fs";
import { type RunResult, runScenario, SimulationError } from "../scenarios/run/run.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { TraceWriter } from "../scenarios/trace-file.ts";
import { attemptFile } from "./load.ts";

const CHUNK_LENGTH = 1 << 16;

/** Runs the scenario, writing its full trace as it goes. A run that ends without a verdict still leaves a whole file. */
export function runWithTrace(scenario: Scenario, scenarioFile: string, traceFile: string): RunResult {
  const [source, target] = [scenarioFile, traceFile].map((file) =>
    attemptFile(file, () => statSync(file, { throwIfNoEntry: false })),
  );
  if (target?.isFile() && source?.ino === target.ino && source.dev === target.dev) {
    throw new ScenarioError(
      [{ path: ["--trace"], message: "this is the scenario itself, and the trace would overwrite it" }],
      traceFile,
    );
  }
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
    result = runScenario(scenario, { tracer: writer.add });
    return result;
  } catch (error) {
    throw error instanceof SimulationError && error.cause instanceof ScenarioError ? error.cause : error;
  } finally {
    writer.finish(result);
    flush();
    closeSync(descriptor);
  }
}
