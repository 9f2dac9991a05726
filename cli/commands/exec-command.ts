import { flagsFor } from "../../report/text.ts";
import { printable } from "../../report/words/printable.ts";
import { parseScenario } from "../../scenarios/parse.ts";
import type { ExternalScenario } from "../../scenarios/plan/external-client-plan.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type { Overrides } from "../../scenarios/schema/overrides.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { execRun } from "../../services/exec/exec-run.ts";
import { APP_HOST } from "../../services/exec/supervised-command.ts";
import { servedPlan } from "../../services/live/served-plan.ts";
import { DEFAULT_SCENARIO, servedScenario } from "../../services/live/served-scenario.ts";
import { loadScenario, scenarioPath } from "../files/load.ts";
import { refuseToOverwrite } from "../files/output-files.ts";
import { execOutcome } from "./exec-outcome.ts";
import { type ExecSearchFlags, execSearch, SEARCH_FLAGS } from "./exec-search-command.ts";
import { SignalRelay } from "./exec-signals.ts";
import { commandLine, overridesOf } from "./flags.ts";
import { COMMAND_ADVICE } from "./help.ts";
import { listenerWords } from "./listener-flags.ts";
import type { Outcome } from "./outcome.ts";
import { type ServingFlags, servingOptions } from "./serving-options.ts";

export interface ExecFlags extends ServingFlags, ExecSearchFlags {
  readonly json?: boolean;
}

const [STDIN, STDOUT, STDERR] = [0, 1, 2];

/** `operands` come before `--`, and `words` after it. */
export async function execCommand(
  operands: readonly string[],
  words: readonly string[],
  flags: ExecFlags,
): Promise<Outcome> {
  refuseBadUse(operands, words, flags);
  const [idOrFile] = operands;
  const { html } = flags;
  const overrides = overridesOf(flags);
  const own = ownScenario(idOrFile, overrides);
  if (html !== undefined)
    refuseToOverwrite("--html", html, idOrFile === undefined ? "." : scenarioPath(idOrFile), "the scenario itself");
  const shared = { ...servingOptions(flags), relay: new SignalRelay() };
  const ending = [...(flags.id === undefined ? [] : ["--id", flags.id]), ...listenerWords(flags, words)];
  if (flags.runs !== undefined)
    return execSearch(own, flags, { ...shared, words, served, replayOf: (file) => commandLine("exec", file, ending) });

  const run = await execRun(served(own), {
    ...shared,
    command: { words, stdio: [STDIN, flags.json ? STDERR : STDOUT, STDERR] },
    withTimeline: html !== undefined,
    complain: (line) => console.error(printable(`highwater: ${line}`)),
    onStart: shared.relay.add,
  });
  const outcome = execOutcome(run, commandLine("exec", idOrFile, [...flagsFor(overrides), ...ending]), html);
  return { ...outcome, text: `\n${outcome.text}` };
}

function served(own: Scenario): ExternalScenario {
  return servedScenario(own, {}, APP_HOST);
}

function ownScenario(idOrFile: string | undefined, overrides: Overrides): Scenario {
  const options = { ...overrides, check: (scenario: Scenario): unknown => servedPlan(served(scenario)) };
  return idOrFile === undefined
    ? parseScenario(JSON.stringify(DEFAULT_SCENARIO), options)
    : loadScenario(idOrFile, options);
}

function refuseBadUse(operands: readonly string[], words: readonly string[], flags: ExecFlags): void {
  const refuse = (message: string, ...path: string[]): never => {
    throw new ScenarioError([{ path, message }]);
  };
  if (process.platform === "win32") refuse("exec needs process groups, which Windows lacks. Use WSL, or serve");
  if (words.length === 0) refuse(COMMAND_ADVICE);
  if (operands.length > 1)
    refuse(`only a scenario goes before --, and ${JSON.stringify(operands[1])} is a second word`);
  if (flags.runs !== undefined && flags.fault !== undefined)
    refuse("cannot go with --runs, which generates the faults", "--fault");
  const stray = flags.runs === undefined ? SEARCH_FLAGS.find((name) => flags[name] !== undefined) : undefined;
  if (stray !== undefined) refuse("needs --runs", `--${stray.replace(/[A-Z]/g, "-$&").toLowerCase()}`);
}
