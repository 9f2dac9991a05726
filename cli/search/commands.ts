import type { Command } from "commander";
import type { Outcome } from "../outcome.ts";

export function addSearchCommands(_program: Command, _finish: (outcome: Outcome) => void): void {}
