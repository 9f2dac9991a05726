import { findRemedies } from "../../report/remedies.ts";
import { type RunResult, runScenario } from "../../report/result.ts";
import { flagsFor } from "../../report/text.ts";
import type { Tracer } from "../../sim/trace.ts";
import type { RunEvent } from "../../spec/history/events.ts";
import { signalsReleased } from "../files/held-signals.ts";
import { loadScenario, scenarioPath } from "../files/load.ts";
import { refuseIfUnwritable, refuseToOverwrite } from "../files/output-files.ts";
import { type OverrideFlags, overridesOf, replayCommand } from "./flags.ts";
import type { Outcome } from "./outcome.ts";
import { withRunProgress } from "./progress.ts";
import { runOutcome } from "./run-outcome.ts";
import { withTraceFile } from "./trace-output.ts";

export interface RunFlags extends OverrideFlags {
  readonly trace?: string;
  readonly html?: string;
  readonly remedies?: boolean;
  readonly json?: boolean;
}

export async function runCommand(idOrFile: string, flags: RunFlags): Promise<Outcome> {
  const { trace, html } = flags;
  const overrides = overridesOf(flags);

  if (trace !== undefined) refuseToOverwrite("--trace", trace, scenarioPath(idOrFile), "the scenario itself");
  if (html !== undefined) refuseToOverwrite("--html", html, scenarioPath(idOrFile), "the scenario itself");
  const guardTrace = (): void => {
    if (html !== undefined && trace !== undefined) refuseToOverwrite("--html", html, trace, "the trace file");
  };
  guardTrace();
  const scenario = loadScenario(idOrFile, overrides);
  if (html !== undefined) refuseIfUnwritable(html);
  const page = html === undefined ? undefined : new (await import("./html-output.ts")).HtmlOutput(html);
  // Nothing listens for a signal, so Ctrl-C ends a run at once.
  const run = (tracer?: Tracer<RunEvent>): RunResult =>
    withRunProgress(
      (onProgress) => page?.run(scenario, { tracer, onProgress }) ?? runScenario(scenario, { tracer, onProgress }),
    );

  const startMs = performance.now();
  let result: RunResult;
  let wallMs: number;
  try {
    result = trace === undefined ? run() : withTraceFile(scenario, trace, run);
    wallMs = Math.round(10 * (performance.now() - startMs)) / 10;
  } finally {
    await signalsReleased();
    // Again, since where case is ignored a new trace file can be recognised under another name only now that it exists.
    guardTrace();
    await page?.write();
    await signalsReleased();
  }

  const remedies =
    (flags.remedies ?? !flags.json)
      ? withRunProgress((onProgress) => findRemedies(result, undefined, onProgress), "trying what may prevent it")
      : undefined;
  const replay = replayCommand(idOrFile, flagsFor({ ...overrides, release: result.release, seed: result.seed }));
  return runOutcome(result, { wallMs, remedies, replay, html });
}
