// The flags that several commands share, read and written.

import { join } from "shlex";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { canonicalOverrides, type Overrides } from "../../scenarios/schema/overrides.ts";

export interface OverrideFlags {
  readonly seed?: string;
  readonly release?: string;
  readonly mode?: string;
  readonly switch?: readonly string[];
  readonly set?: readonly string[];
  readonly fault?: readonly string[];
  readonly commit?: string;
  readonly sink?: string;
}

export function overridesOf({ seed, release, mode, commit, sink, ...flags }: OverrideFlags): Overrides {
  return canonicalOverrides({
    seed,
    release,
    mode,
    commit,
    sink,
    faults: flags.fault,
    switches: pairs("--switch", flags.switch),
    settings: pairs("--set", flags.set),
  });
}

/** The line to paste into a shell. */
export function replayCommand(idOrFile: string, flags: readonly string[] = []): string {
  return commandLine("run", idOrFile, flags);
}

export function commandLine(name: string, idOrFile: string | undefined, flags: readonly string[]): string {
  // Under npm the command is not on the user's own PATH.
  const launcher = process.env.npm_command === undefined ? [] : ["npx"];
  const scenario = idOrFile === undefined ? [] : [idOrFile.replace(/^-./, "./$&")];
  return join([...launcher, "highwater", name, ...scenario, ...flags]);
}

/** A value that may hold a secret is not repeated in a complaint. */
export function pairs(
  flag: string,
  values: readonly string[] | undefined,
  { mayBeSecret = false } = {},
): Record<string, string> | undefined {
  const entries = values?.map((value) => {
    const [, name, setting] = /^([^=]+)=(.*)$/s.exec(value) ?? [];
    if (name !== undefined) return [name, setting];
    const given = mayBeSecret ? "" : `, not ${JSON.stringify(value)}`;
    throw new ScenarioError([{ path: [flag], message: `must be name=value${given}` }]);
  });
  return entries && Object.fromEntries(entries);
}
