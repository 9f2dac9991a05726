#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { RELEASES } from "../model/config/releases.ts";
import { printable } from "../scenarios/report/text.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import { VERSION } from "../scenarios/version.ts";
import { collect } from "./flags.ts";
import { listCommand } from "./list-command.ts";
import { failureOutcome, type Outcome } from "./outcome.ts";
import { type RunFlags, runCommand } from "./run-command.ts";
import { addSearchCommands } from "./search/commands.ts";
import type { ViewFlags } from "./view-command.ts";

// A run keeps its logs to the end, and V8 would otherwise let the heap grow to four times their size.
setFlagsFromString("--heap-growing-percent=40");

// Read from the arguments themselves, so that it also holds when they cannot be parsed.
const wantsJson = process.argv.includes("--json");

function finish({ status, json, text }: Outcome): void {
  if (status >= 2) console.error(printable(text));
  if (wantsJson) console.log(JSON.stringify(json, undefined, 2));
  else if (status < 2) console.log(`${text}\n`);
  process.exitCode = status;
}

const program = new Command("highwater")
  .description("A deterministic simulator of Apache Kafka")
  .version(VERSION)
  .exitOverride()
  .configureOutput({ outputError: () => undefined });

program
  .command("run")
  .description("simulate a scenario, and say what was lost and why")
  .argument("<scenario>", "a catalogue id, or a YAML or JSON file")
  .option("--seed <n>", "the seed, in place of the scenario's")
  .option("--release <release>", `the Kafka release: ${RELEASES.join(", ")}`)
  .option("--switch <name=on|off>", "turn one KIP or fix on or off (repeatable)", collect)
  .option("--set <key=value>", "set a Kafka key wherever it applies (repeatable)", collect)
  .option("--trace <file>", "write every message, timer and event to a JSON file")
  .option("--html <file>", "write the run's timeline as one page that works offline")
  .option("--remedies", "look for what prevents the anomaly (the default without --json)")
  .option("--no-remedies", "do not look")
  .option("--json", "print the result as JSON")
  .addHelpText("after", "\nExit status: 0, no anomaly beyond those expected; 1, some; 2, bad input; 3, no verdict.")
  .action(async (scenario: string, flags: RunFlags) => finish(await runCommand(scenario, flags)));

program
  .command("view")
  .description("open the playground and the lessons in a browser")
  .argument("[scenario]", "a catalogue id, or a YAML or JSON file, to start with")
  .option("--port <n>", "the port to serve on, on this machine only; 0 takes any that is free", "0")
  .option("--no-open", "print the address, and open no browser")
  .option("--out <folder>", "write the playground there as a static site, and serve nothing")
  .option("--json", "print the address as JSON, and open no browser")
  .action(async (scenario: string | undefined, flags: ViewFlags) => {
    const { viewCommand } = await import("./view-command.ts");
    finish(await viewCommand(scenario, flags));
  });

addSearchCommands(program, finish);

program
  .command("list")
  .description("show the catalogue of published failures")
  .option("--json", "print the catalogue as JSON")
  .action(() => finish(listCommand()));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) finish(failureOutcome(error));
  else if (error.code === "commander.help" && error.exitCode !== 0) process.exitCode = 2;
  else if (error.exitCode !== 0) finish(failureOutcome(new ScenarioError([{ path: [], message: error.message }])));
}
