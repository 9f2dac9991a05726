// The flags of `serve` and `exec`. Their code is loaded only when one of them is run.

import type { Command } from "commander";
import type { ExecFlags } from "./exec-command.ts";
import { COMMAND_ADVICE, collect, exitStatus, FAULT, MODE, releaseFlag, SCENARIO, SET, SWITCH } from "./help.ts";
import type { Outcome } from "./outcome.ts";
import { withBudgetFlags } from "./search-flags.ts";
import type { ServeFlags } from "./serve-command.ts";

function servingCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument("[scenario]", `${SCENARIO} (default: three brokers that create topics on demand)`)
    .option("--seed <n>", "the seed (default: the scenario's)")
    .option(...releaseFlag("the scenario's, or the newest"))
    .option(...MODE)
    .option(...SWITCH)
    .option(...SET)
    .option("--id <source>", "what identifies a record: key, value or header:NAME")
    .option(
      "--memory-budget <size>",
      "how much of the records to hold in memory; the rest go to a temporary folder",
      "16MiB",
    )
    .option(
      "--user <name:password>",
      "a user for SASL PLAIN and SCRAM, after which every client must log in; repeatable (default: PLAIN takes anyone)",
      collect,
    )
    .option("--tls-cert <file>", "the brokers' certificate, in PEM (default: one is made for 127.0.0.1 and localhost)")
    .option("--tls-key <file>", "its private key, in PEM")
    .option("--tls-ca <file>", "make each TLS client show a certificate that one of these authorities has signed")
    .option("--tls-ca-out <file>", "write the authority of the certificate that is made, for clients to trust");
}

/** `commandWords` are the arguments after `--`. */
export function addServingCommands(
  program: Command,
  finish: (outcome: Outcome) => void,
  commandWords: readonly string[],
): void {
  servingCommand(
    program,
    "serve",
    "run the simulated cluster on real ports at wall-clock pace, for clients in any language",
  )
    .option(
      "--port <n>",
      "the port to bootstrap from, on this machine only; brokers take those after it; 0 takes any that are free",
      "9092",
    )
    .option("--no-prompt", "do not read faults from standard input")
    .option("--json", "print the addresses as JSON")
    .addHelpText(
      "after",
      "\nThis mode is not deterministic, and keeps nothing once it stops. Type help at the prompt for the faults.",
    )
    .addHelpText("after", exitStatus({ 0: "stopped", 3: "the simulator failed" }))
    .action(async (scenario: string | undefined, flags: ServeFlags) =>
      (await import("./serve-command.ts")).serveCommand(scenario, flags, finish),
    );

  const exec = servingCommand(
    program,
    "exec",
    "run a command against the simulated cluster, and say what was lost and why",
  )
    .usage("[options] [scenario] -- <command...>")
    .argument("[command...]", "a program and its arguments; it gets KAFKA_BOOTSTRAP_SERVERS and HIGHWATER_CONTROL")
    .option(...FAULT)
    .option("--html <file>", "write the run's timeline as one page that works offline")
    .option("--json", "print the result as JSON, and the command's output on standard error")
    .optionsGroup("Generated faults:")
    .option("--runs <n>", "run the command this many times: once with no fault, and then with generated ones")
    .option("--workers <n>", "how many of those run side by side (default: one for each core)")
    .option("--out <folder>", "where to save a failure (default: highwater-findings)");
  withBudgetFlags(exec, "brokers, metadata, clients (the command's connections) and app (its process too)")
    .addHelpText("after", "\nThe command is the fault target app.")
    .addHelpText("after", exitStatus({ 0: "passed", 1: "an anomaly, or the command failed", 3: "no verdict" }))
    .exitOverride((error) => {
      // With no `--`, the command's own flags are taken for ours.
      if (error.code === "commander.unknownOption" && commandWords.length === 0)
        error.message = error.message.replace(/$/m, `; ${COMMAND_ADVICE}`);
      throw error;
    })
    .action(async (_scenario: unknown, _command: unknown, flags: ExecFlags) => {
      const operands = exec.args.slice(0, exec.args.length - commandWords.length);
      finish(await (await import("./exec-command.ts")).execCommand(operands, commandWords, flags));
    });
}
