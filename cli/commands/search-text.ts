// A search's result as a person reads it: what was found, or else what was tried.

import { undecidedLines } from "../../report/undecided.ts";
import { counted, joinSections, number, seconds } from "../../report/words/phrases.ts";
import { printable } from "../../report/words/printable.ts";
import { explanation, type Failure, type Finding } from "../../search/finding.ts";
import { EVENT_PROBES, PROBE_NAMES, PROBES, type Probe } from "../../search/probes.ts";
import { MS } from "../../sim/time.ts";
import type { SearchResult } from "../api/search.ts";
import { replayCommand } from "./flags.ts";

type Saved<T> = Omit<T, "scenario"> & { readonly file: string };

export interface SavedResult extends Omit<SearchResult, "findings" | "failures"> {
  readonly findings: readonly Saved<Finding>[];
  readonly failures: readonly Saved<Failure>[];
}

const HOUR_MS = 3_600_000;

export function formatSearch(result: SavedResult, hasScenario: boolean): string {
  const { release, seed, runs, simulatedMs, wallMs, findings, failures, interruption, probes, digest } = result;
  const simulated = simulatedMs < HOUR_MS ? seconds(simulatedMs * MS) : `${(simulatedMs / HOUR_MS).toFixed(1)} hours`;
  const heading = [
    `Kafka ${release}, seed ${seed}: ${counted(runs, "run")}, ${simulated} simulated, in ${seconds(wallMs * MS)} (digest ${digest}).`,
    ...(interruption === undefined ? [] : [`The search ended early: ${interruption}.`]),
  ];
  if (runs === 0) return [...heading, "No run ended, so nothing was tested."].join("\n");
  const sections = [
    heading,
    probeLines(probes),
    verdictLines(result, hasScenario),
    ...findings.map(describeFinding),
    ...failures.map(describeFailure),
  ];
  return printable(joinSections(sections));
}

function probeLines(probes: SavedResult["probes"]): string[] {
  const isReached = (probe: Probe): boolean => probes[probe] > 0;
  const told = PROBE_NAMES.filter((probe) => probe in EVENT_PROBES);
  const reached = told.filter(isReached);
  const missed = told.filter((probe) => !isReached(probe)).map((probe) => PROBES[probe]);
  const width = Math.max(0, ...reached.map((probe) => number(probes[probe]).length));
  return [
    "What the runs reached:",
    ...reached.map((probe) => `  ${number(probes[probe]).padStart(width)} ${PROBES[probe]}`),
    ...(missed.length > 0 ? [`  Never: ${missed.join(", ")}.`] : []),
    `  In all, ${PROBE_NAMES.filter(isReached).length} of ${PROBE_NAMES.length} probes. --json counts each.`,
  ];
}

function verdictLines({ runs, undecidedRuns, undecided, findings }: SavedResult, hasScenario: boolean): string[] {
  const sought = hasScenario ? "anomaly beyond those expected" : "broken promise";
  const clean = `Found no ${sought} in these runs. That is not a proof.`;
  return [
    ...undecidedLines(undecided),
    ...(undecidedRuns > 0
      ? [`Something was left undecided in ${number(undecidedRuns)} of the ${counted(runs, "run")}.`]
      : []),
    ...(findings.length > 0 ? [`Found ${counted(findings.length, "failure")}:`] : undecided.length > 0 ? [] : [clean]),
  ];
}

function describeFinding(finding: Saved<Finding>): string[] {
  const { kind, faults, run, isShrunk, file } = finding;
  return [
    `${kind}, with ${counted(faults, "fault")} (run ${number(run)}${isShrunk ? "" : "; the search ended before it was fully shrunk"})`,
    `  ${explanation(finding)}`,
    `  ${replayCommand(file)}`,
  ];
}

function describeFailure({ reason, message, run, file }: Saved<Failure>): string[] {
  const blame =
    reason === "internal"
      ? ["  This is a bug in highwater, not a finding about Kafka. Please report it with the file."]
      : [];
  return [`No verdict on run ${number(run)}: ${message}`, ...blame, `  ${replayCommand(file)}`];
}
