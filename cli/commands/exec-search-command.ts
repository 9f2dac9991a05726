// `exec --runs`: its flags, its progress and its report.

import { stringify } from "yaml";
import { undecidedLines, unobservedLines } from "../../report/undecided.ts";
import { counted, joinSections, number, seconds, section } from "../../report/words/phrases.ts";
import { printable } from "../../report/words/printable.ts";
import type { ExternalScenario } from "../../scenarios/plan/external-client-plan.ts";
import { LIMITS } from "../../scenarios/schema/limits.ts";
import type { FaultSpec, Scenario } from "../../scenarios/schema/scenario.ts";
import { validated } from "../../scenarios/schema/schema.ts";
import { wholeNumber } from "../../scenarios/schema/values.ts";
import { withoutOwnFaults } from "../../search/space.ts";
import { execRun } from "../../services/exec/exec-run.ts";
import {
  type Attempt,
  type ExecSearchResult,
  failureOf,
  type Standing,
  searchWithCommand,
} from "../../services/exec/exec-search.ts";
import { execLimitsOf } from "../../services/exec/fault-source.ts";
import { MS } from "../../sim/time.ts";
import { FindingsFolder } from "../files/findings-folder.ts";
import { withKeptOutput } from "../files/kept-output.ts";
import { timelinePage } from "../files/pages.ts";
import { workerCount } from "../workers/pool.ts";
import { commandText, execOutcome } from "./exec-outcome.ts";
import type { SignalRelay } from "./exec-signals.ts";
import { type Outcome, statusOf } from "./outcome.ts";
import type { servingOptions } from "./serving-options.ts";

export const SEARCH_FLAGS = [
  "workers",
  "out",
  "faults",
  "without",
  "targets",
  "maxFaults",
  "maxFaultyBrokers",
] as const;

const APP_SPARED = {
  what: "what a crash of the command does",
  why: "no generated fault struck its process. If it can be started again, give --targets brokers,metadata,app",
};

export type ExecSearchFlags = { readonly [Flag in (typeof SEARCH_FLAGS)[number] | "runs" | "html"]?: string };

export interface ExecSetUp extends ReturnType<typeof servingOptions> {
  readonly words: readonly string[];
  readonly relay: SignalRelay;
  served(own: Scenario): ExternalScenario;
  replayOf(file: string): string;
}

export async function execSearch(given: Scenario, flags: ExecSearchFlags, setUp: ExecSetUp): Promise<Outcome> {
  const { words, relay, served } = setUp;
  const { faults, without, targets, maxFaults, maxFaultyBrokers = given.maxFaultyBrokers } = flags;
  const limits = execLimitsOf({ faults, without, targets, maxFaults, maxFaultyBrokers });
  const runs = validated(wholeNumber(2, LIMITS.sweepRuns), flags.runs, "--runs");
  const folder = new FindingsFolder(flags.out ?? "highwater-findings");
  const own = { ...withoutOwnFaults(given), maxFaultyBrokers: limits.maxFaultyBrokers };
  const run = async (generated: readonly FaultSpec[], limitMs?: number): Promise<Attempt> => {
    const complaints = new Set<string>();
    const warning = limitMs === undefined ? undefined : setTimeout(warnOfStuck, limitMs / 2, limitMs / 2);
    const attempt = await withKeptOutput((output) =>
      execRun(served({ ...own, faults: generated }), {
        ...setUp,
        command: { words, stdio: ["ignore", output, output] },
        withTimeline: true,
        limitMs,
        complain: (line) => void complaints.add(`highwater: ${line}\n`),
        onStart: relay.add,
      }),
    ).finally(() => clearTimeout(warning));
    return { ...attempt, faults: generated, output: attempt.output + [...complaints].join("") };
  };
  const search = await searchWithCommand(served(own), {
    runs,
    workers: workerCount(flags.workers),
    limits,
    run,
    isInterrupted: () => relay.isInterrupted,
    onRun: (attempt, standing, count) =>
      console.error(
        printable(`${count === undefined ? "Shrinking" : `Run ${count} of ${runs}`}, ${runText(attempt, standing)}`),
      ),
  });

  const { calm, counts, failure } = search;
  const tally = { runs: 1 + Object.values(counts).reduce((sum, count) => sum + count), ...counts };
  if (failure === undefined) {
    const undecided = [...calm.result.undecided, ...search.undecided];
    const { status, error } = statusOf(false, undecided);
    const { json } = execOutcome(calm, undefined, flags.html);
    const unobserved = [...(limits.strikesApp ? [] : [APP_SPARED]), ...(calm.result.unobserved ?? [])];
    return {
      status,
      json: { ...json, undecided, unobserved, error, search: tally },
      text: printable(
        joinSections([
          tallyLines(search),
          undecidedLines(undecided),
          section("Not examined", unobservedLines({ unobserved })),
        ]),
      ),
    };
  }

  const label = failureOf(failure) ?? "";
  const file = folder.save(label, { ...own, faults: failure.faults });
  const timeline = failure.recording && folder.saveText(label, "html", timelinePage(failure.recording));
  const log = folder.saveText(label, "log", failure.output);
  const { json, text } = execOutcome(failure, setUp.replayOf(file), flags.html);
  process.stderr.write(failure.output === "" ? "" : `\nThe output of the run that failed:\n${failure.output}\n`);
  const faultLines = failure.faults.map((fault) => stringify(fault, { collectionStyle: "flow", lineWidth: 0 }).trim());
  const sections = [
    tallyLines(search),
    faultLines.length === 0
      ? ["It fails with no generated fault."]
      : section("It failed with these faults", faultLines),
    section("Saved", [file, ...(timeline ? [timeline] : []), log]),
    [text],
  ];
  return {
    status: 1,
    json: { ...json, search: { ...tally, file, timeline, log } },
    text: printable(joinSections(sections)),
  };
}

function warnOfStuck(elapsedMs: number): void {
  console.error(
    `A run has not ended after ${seconds(elapsedMs * MS)}. After as long again, its command is killed as stuck.`,
  );
}

function runText(attempt: Attempt, standing: Standing): string {
  const { faults, struck, result } = attempt;
  const kinds = faults.filter((_, index) => struck.has(index)).map((fault) => fault.do);
  const ending = {
    passed: "passed",
    failed: result.unexpected.join(", ") || `the command ${commandText(attempt)}`,
    idle: "not counted",
    undecided: `undecided, so not counted (${result.undecided[0]?.what}: ${result.undecided[0]?.why})`,
  }[standing];
  const none = faults.length === 0 ? "with no fault" : "in which no fault took effect";
  return `${kinds.length === 0 ? none : `with ${kinds.join(", ")}`}: ${ending}`;
}

function tallyLines({ counts, failure, undecided }: ExecSearchResult): string[] {
  const { passed, failed, idle } = counts;
  if (passed + failed + idle + counts.undecided === 0) return [];
  return [
    `With generated faults, ${counted(passed, "run")} passed and ${number(failed)} failed.${failure || undecided.length > 0 ? "" : " That is not a proof."}`,
    ...(idle > 0 ? [`Not counted: ${counted(idle, "run")} in which no fault took effect.`] : []),
    ...(counts.undecided > 0
      ? [`Not counted: ${counted(counts.undecided, "run")} that left something undecided.`]
      : []),
  ];
}
