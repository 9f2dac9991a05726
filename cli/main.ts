#!/usr/bin/env node
// Declares the commands. Each one's code is loaded only when it is run, so that `--help` and `--version` answer at once.

import { Command, CommanderError } from "commander";
import { VERSION } from "../report/version.ts";
import { printable } from "../report/words/printable.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { AuditFlags } from "./commands/audit-command.ts";
import type { ClaimsFlags } from "./commands/claims-command.ts";
import type { ConfirmFlags } from "./commands/confirm-command.ts";
import { withDeploymentFlags } from "./commands/deployment-flags.ts";
import {
  collect,
  exitStatus,
  FAULT,
  MODE,
  modeFlag,
  releaseFlag,
  SCENARIO,
  SET,
  SWITCH,
  WORKERS,
} from "./commands/help.ts";
import type { ImportFlags } from "./commands/import-command.ts";
import type { InspectFlags } from "./commands/inspect-command.ts";
import type { ListFlags } from "./commands/list-command.ts";
import type { Outcome } from "./commands/outcome.ts";
import type { RunFlags } from "./commands/run-command.ts";
import { addSearchCommands } from "./commands/search-flags.ts";
import { addServingCommands } from "./commands/serving-flags.ts";
import type { SweepFlags } from "./commands/sweep-command.ts";
import type { ViewFlags } from "./commands/view-command.ts";
import "./files/node-heap.ts";
import { tuneForRuns } from "./workers/engine-flags.ts";

tuneForRuns();

// A reader such as `head` may go early. The command then ends as it would have, with its own status.
for (const stream of [process.stdout, process.stderr])
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });

// Read from the arguments themselves, so that it also holds when they cannot be parsed. Those after `--` are not flags.
const separator = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
const commandWords = process.argv.slice(separator + 1);
const wantsJson = process.argv.slice(0, separator).includes("--json");

function finish({ status, json, text }: Outcome): void {
  const { kind = "undecided", message } = (json as { error?: { kind: string; message: string } }).error ?? {};
  const hasReport = status < 2 || (status === 3 && kind === "undecided");
  if (wantsJson) console.log(JSON.stringify(json, undefined, 2));
  else if (hasReport) console.log(`${text}\n`);
  if (!hasReport) console.error(printable(text));
  else if (message !== undefined) console.error(printable(message.replace(/^/gm, "Undecided: ")));
  process.exitCode = status;
}

async function fail(error: unknown): Promise<void> {
  finish((await import("./commands/outcome.ts")).failureOutcome(error));
}

const program = new Command("highwater")
  .description("A deterministic simulator of Apache Kafka")
  .version(VERSION)
  .exitOverride()
  .configureOutput({ outputError: () => undefined });

/** A command that runs a given scenario, with the flags that change it. */
function scenarioCommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument("<scenario>", SCENARIO)
    .option("--seed <n>", "the seed (default: the scenario's)")
    .option(...releaseFlag("the scenario's"))
    .option(...MODE)
    .option(...SWITCH)
    .option(...SET)
    .option(...FAULT);
}

scenarioCommand("run", "simulate a scenario, and say what was lost and why")
  .option("--commit <mode>", "have each group commit its offsets this way, such as sync")
  .option("--sink <kind>", "have each consumer with a sink use this kind: plain, unique-key or with-offsets")
  .option("--trace <file>", "write every message, timer and event to a JSON file")
  .option("--html <file>", "write the run's timeline as one page that works offline")
  .option("--remedies", "look for what prevents the anomaly (the default without --json)")
  .option("--no-remedies", "do not look for what prevents it")
  .option("--json", "print the result as JSON")
  .addHelpText("after", exitStatus({ 0: "no anomaly beyond those expected", 1: "some", 3: "no verdict" }))
  .action(async (scenario: string, flags: RunFlags) =>
    finish(await (await import("./commands/run-command.ts")).runCommand(scenario, flags)),
  );

scenarioCommand("confirm", "run a scenario on real Apache Kafka, and say whether the same anomalies show")
  .option("--tries <n>", "for a race: make up to this many real runs (default: 1)")
  .option("--stretch <n>", "make every time and timeout n times as long, so that real restarts count for less")
  .option("--settle <time>", "wait no longer than this for a recovery, once the faults have ended")
  .option("--log <file>", "keep the logs of every real process, as one file; later tries add .2, .3 and so on")
  .option("--json", "print the result as JSON")
  .addHelpText("after", "\nIt needs Linux, a JDK 17 or later, and Maven, which fetches each release's jars once.")
  .addHelpText(
    "after",
    exitStatus({ 0: "the same kinds of anomaly show", 1: "they differ", 3: "it could not run, or not decide" }),
  )
  .action(async (scenario: string, flags: ConfirmFlags) =>
    finish(await (await import("./commands/confirm-command.ts")).confirmCommand(scenario, flags)),
  );

scenarioCommand("inspect", "print topics, groups or a replica's files as they are at one instant of a run")
  .option("--at <time>", "when to look (repeatable; default: the end of the run)", collect)
  .option("--topic <name>", "describe this topic, as kafka-topics.sh does")
  .option("--group <id>", "describe this group, as kafka-consumer-groups.sh does")
  .option("--partition <name>", "list the segment files and index of this partition, such as orders-0")
  .option("--broker <id>", "whose replica to list (default: the leader's)")
  .option("--offset <n>", "show how a read finds this offset in it")
  .option("--json", "print the descriptions as JSON")
  .addHelpText("after", "\nWith no topic, group or partition, it describes every topic and group.")
  .addHelpText("after", exitStatus({ 0: "described", 3: "the run did not end" }))
  .action(async (scenario: string, flags: InspectFlags) =>
    finish((await import("./commands/inspect-command.ts")).inspectCommand(scenario, flags)),
  );

scenarioCommand("sweep", "run a scenario over several values of some fields, and compare metrics and anomalies")
  .option(
    "--vary <field=a,b>",
    "a Kafka key, or a path such as producers.shop.rate, and its values (repeatable)",
    collect,
  )
  .option("--seeds <n>", "how many seeds to run each combination on (default: 3)")
  .option("--metrics <names>", "the metrics to show, with commas between")
  .option("--csv <file>", "write one row for each run; - is standard output")
  .option("--html <file>", "write charts as one page that works offline")
  .option(...WORKERS)
  .option("--json", "print the results as JSON")
  .addHelpText(
    "after",
    exitStatus({
      0: "no anomaly beyond those expected",
      1: "some",
      3: "some run got no verdict, or it was interrupted",
    }),
  )
  .action(async (scenario: string, flags: SweepFlags) =>
    finish(await (await import("./commands/sweep-command.ts")).sweepCommand(scenario, flags)),
  );

withDeploymentFlags(program.command("audit"))
  .description("work out which faults a real cluster and its clients do not survive, and give the smallest fix")
  .optionsGroup("The runs and the results:")
  .option("--settings-only", "say what was understood, and stop")
  .option("--time <time>", "about how long to take (default: 30s)")
  .option("--runs <n>", "make this many runs of each fault instead, for the same result on any machine")
  .option("--seed <n>", "the seed (default: 1)")
  .option(...WORKERS)
  .option("--fail-on <kinds>", "the anomalies that fail it, or any, or none (default: all but duplicate-processing)")
  .option("--out <folder>", "where to save each finding's scenario and timeline", "highwater-findings")
  .option("--html <file>", "write the report as one page that works offline")
  .option("--sarif <file>", "write the findings as SARIF, for a code host to put on their lines")
  .option("--json", "print the result as JSON")
  .addHelpText(
    "after",
    exitStatus({ 0: "passed", 1: "a finding of a failing kind", 3: "something was not read or not tested" }),
  )
  .action(async (files: string[], flags: AuditFlags) =>
    finish(await (await import("./commands/audit-command.ts")).auditCommand(files, flags)),
  );

withDeploymentFlags(program.command("import"))
  .description("write a real cluster as a scenario, with a light load on every partition")
  .optionsGroup("The scenario:")
  .option("--topic <name>", "import only this topic (repeatable)", collect)
  .option("--out <file>", "where to write it (default: standard output)")
  .option("--json", "print the scenario as JSON")
  .addHelpText("after", exitStatus({ 0: "imported", 3: "something was not read" }))
  .action(async (files: string[], flags: ImportFlags) =>
    finish(await (await import("./commands/import-command.ts")).importCommand(files, flags)),
  );

program
  .command("claims")
  .description("put what people say about Kafka to the test")
  .argument("[id]", "one claim, to see its experiment in full")
  .option(...releaseFlag("the newest"))
  .option(...modeFlag("kraft from 3.3"))
  .option("--seed <n>", "the seed (default: 1)")
  .option(...WORKERS)
  .option("--json", "print the verdicts as JSON")
  .addHelpText("after", exitStatus({ 0: "every claim was decided, whether or not it holds", 3: "some claim was not" }))
  .action(async (id: string | undefined, flags: ClaimsFlags) =>
    finish(await (await import("./commands/claims-command.ts")).claimsCommand(id, flags)),
  );

program
  .command("view")
  .description("open the playground and the lessons in a browser")
  .argument("[scenario]", `${SCENARIO}, to start with`)
  .option("--port <n>", "the port to serve on, on this machine only; 0 takes any that is free", "0")
  .option("--no-open", "print the address, and open no browser")
  .option("--out <folder>", "write the playground there as a static site, and serve nothing")
  .option("--json", "print the address as JSON, and open no browser")
  .action(async (scenario: string | undefined, flags: ViewFlags) => {
    const { viewCommand } = await import("./commands/view-command.ts");
    finish(await viewCommand(scenario, flags));
  });

addServingCommands(program, finish, commandWords);
addSearchCommands(program, finish);

program
  .command("list")
  .description("show the catalogue of known failures, or those that one release has")
  .option(...releaseFlag("all"))
  .option(...modeFlag("each that --release has"))
  .option("--json", "print the catalogue as JSON")
  .addHelpText("after", exitStatus({ 0: "listed" }))
  .action(async (flags: ListFlags) => finish((await import("./commands/list-command.ts")).listCommand(flags)));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) await fail(error);
  else if (error.code === "commander.help" && error.exitCode !== 0) process.exitCode = 2;
  else if (error.exitCode !== 0) await fail(new ScenarioError([{ path: [], message: error.message }]));
}
