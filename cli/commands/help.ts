// What the flags and the `--help` of several commands share.

import { RELEASES_TEXT } from "../../model/config/releases.ts";

export const COMMAND_ADVICE = "the command goes after --, as in: highwater exec -- pytest";
export const SCENARIO = "a YAML or JSON file, a catalogue id, or a claim's id";
export const WORKERS = ["--workers <n>", "how many threads (default: one for each core)"] as const;
export const SWITCH = ["--switch <name=on|off>", "turn one KIP or fix on or off (repeatable)", collect] as const;
export const SET = ["--set <key=value>", "set a Kafka key wherever it applies (repeatable)", collect] as const;
export const FAULT = [
  "--fault <words>",
  'add a fault, such as "kill rack(a) at 10s for 60s" (repeatable)',
  collect,
] as const;
export const MODE: readonly [string, string] = modeFlag("the scenario's, or else kraft from 3.3");

/** Gathers the values of a repeatable flag. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function modeFlag(byDefault: string): [string, string] {
  return ["--mode <mode>", `zookeeper or kraft (default: ${byDefault})`];
}

export function releaseFlag(byDefault: string): [string, string] {
  return ["--release <release>", `the Kafka release: ${RELEASES_TEXT} (default: ${byDefault})`];
}

/** Status 2 means the same for every command. */
export function exitStatus(meanings: { readonly 0: string; readonly 1?: string; readonly 3?: string }): string {
  const all = Object.entries({ ...meanings, 2: "bad input" });
  return `\nExit status: ${all.map(([status, meaning]) => `${status}, ${meaning}`).join("; ")}.`;
}
