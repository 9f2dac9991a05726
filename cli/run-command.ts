import { join } from "shlex";
import { findRemedies } from "../scenarios/report/remedies.ts";
import { flagsFor, formatReport } from "../scenarios/report/text.ts";
import { runScenario } from "../scenarios/run/run.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import { canonicalOverrides } from "../scenarios/schema/overrides.ts";
import { loadScenario, scenarioPath } from "./load.ts";
import type { Outcome } from "./outcome.ts";
import { runWithTrace } from "./trace-output.ts";

export interface RunFlags {
  readonly seed?: string;
  readonly release?: string;
  readonly switch?: readonly string[];
  readonly set?: readonly string[];
  readonly trace?: string;
  readonly remedies?: boolean;
  readonly json?: boolean;
}

export function runCommand(idOrFile: string, flags: RunFlags): Outcome {
  const { seed, release, trace } = flags;
  const overrides = canonicalOverrides({
    seed,
    release,
    switches: pairs("--switch", flags.switch),
    settings: pairs("--set", flags.set),
  });
  const scenario = loadScenario(idOrFile, overrides);

  const startMs = performance.now();
  const result = trace === undefined ? runScenario(scenario) : runWithTrace(scenario, scenarioPath(idOrFile), trace);
  const wallMs = Math.round(10 * (performance.now() - startMs)) / 10;

  const remedies = (flags.remedies ?? !flags.json) ? findRemedies(result) : undefined;
  // Under npm the command is not on the user's own PATH.
  const launcher = process.env.npm_command === undefined ? [] : ["npx"];
  const target = idOrFile.startsWith("-") ? `./${idOrFile}` : idOrFile;
  const replay = join([
    ...launcher,
    "highwater",
    "run",
    target,
    ...flagsFor({ ...overrides, release: result.release, seed: result.seed }),
  ]);
  return {
    status: result.unexpected.length > 0 ? 1 : 0,
    json: { ...result, scenario: undefined, title: scenario.title, wallMs, remedies, replay },
    text: formatReport(result, { remedies, replay }),
  };
}

function pairs(flag: string, values: readonly string[] | undefined): Record<string, string> | undefined {
  const entries = values?.map((value) => {
    const [, name, setting] = /^([^=]+)=(.*)$/s.exec(value) ?? [];
    if (name === undefined)
      throw new ScenarioError([{ path: [flag], message: `must be name=value, not ${JSON.stringify(value)}` }]);
    return [name, setting];
  });
  return entries && Object.fromEntries(entries);
}
