import { findRemedies } from "../scenarios/report/remedies.ts";
import { flagsFor, formatReport } from "../scenarios/report/text.ts";
import { runScenario } from "../scenarios/run/run.ts";
import { type OverrideFlags, overridesOf, replayCommand } from "./flags.ts";
import { loadScenario, scenarioPath } from "./load.ts";
import type { Outcome } from "./outcome.ts";
import { runWithTrace } from "./trace-output.ts";

export interface RunFlags extends OverrideFlags {
  readonly trace?: string;
  readonly remedies?: boolean;
  readonly json?: boolean;
}

export function runCommand(idOrFile: string, flags: RunFlags): Outcome {
  const { trace } = flags;
  const overrides = overridesOf(flags);
  const scenario = loadScenario(idOrFile, overrides);

  const startMs = performance.now();
  const result = trace === undefined ? runScenario(scenario) : runWithTrace(scenario, scenarioPath(idOrFile), trace);
  const wallMs = Math.round(10 * (performance.now() - startMs)) / 10;

  const remedies = (flags.remedies ?? !flags.json) ? findRemedies(result) : undefined;
  const replay = replayCommand(idOrFile, flagsFor({ ...overrides, release: result.release, seed: result.seed }));
  return {
    status: result.unexpected.length > 0 ? 1 : 0,
    json: { ...result, scenario: undefined, title: scenario.title, wallMs, remedies, replay },
    text: formatReport(result, { remedies, replay }),
  };
}
