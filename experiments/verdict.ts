// Runs a claim's experiment on one release, and works out from what it measures whether the claim holds.

import type { Release } from "../model/config/releases.ts";
import { type RunResult, runScenario } from "../report/result.ts";
import { undecidedText } from "../report/undecided.ts";
import { figure } from "../report/words/phrases.ts";
import type { Undecided } from "../scenarios/plan/review.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { type Claim, scenarioOfRun } from "./claim.ts";
import { isMet } from "./conditions.ts";
import { Facts } from "./facts.ts";
import { Tally } from "./measure.ts";

export interface TrialOptions {
  readonly release: Release;
  readonly seed?: number | undefined;
}

export interface ClaimRun {
  readonly name: string;
  /** What `run`, `view`, `sweep` and `inspect` take. */
  readonly scenario: string;
  /** Why Kafka does not accept its settings, if it does not. */
  readonly refusal: string | undefined;
  /** Null where there was nothing to measure. */
  readonly values: Readonly<Record<string, number | null>>;
}

export interface Condition {
  readonly condition: string;
  readonly isMet: boolean;
}

export interface Verdict extends Pick<Claim, "id" | "aliases" | "claim" | "experiment" | "remark" | "seeds"> {
  readonly release: Release;
  /** Null if the experiment did not get as far as putting the claim to the test. */
  readonly holds: boolean | null;
  /** Why it is null. */
  readonly undecided: readonly Undecided[];
  /** The measured values, in words. */
  readonly evidence: string;
  /** Whether it rests on the capacity model's parameters. */
  readonly usesCapacity: boolean;
  /** What each measure is. */
  readonly measures: Readonly<Record<string, string>>;
  readonly runs: readonly ClaimRun[];
  readonly given: readonly Condition[];
  readonly conditions: readonly Condition[];
}

export function tryClaim(claim: Claim, { release, seed = 1 }: TrialOptions): Verdict {
  const { id, aliases, experiment, remark, seeds } = claim;
  const scenarios = Object.keys(claim.runs).map((name) => [name, scenarioOfRun(claim, name, release)] as const);
  const untested: Undecided[] = [];
  const runs = scenarios.map(([name, scenario]): ClaimRun => {
    const { undecided, ...measured } = measure(claim, scenario, seed);
    untested.push(...undecided.map((each) => ({ what: `${id}/${name}`, why: undecidedText(each) })));
    return { name, scenario: `${id}/${name}`, ...measured };
  });
  const values = Object.fromEntries(runs.map((run) => [run.name, run.values]));
  const judge = (condition: string): Condition => ({ condition, isMet: isMet(condition, values) });
  const [given, conditions] = [claim.given.map(judge), claim.holds.map(judge)];
  const undecided = [
    ...given.flatMap(({ condition, isMet }) =>
      isMet ? [] : { what: id, why: `it needs ${condition}, which was not so` },
    ),
    ...(claim.conclusive.some((condition) => isMet(condition, values)) ? [] : untested),
  ];
  const measures = Object.fromEntries(Object.entries(claim.measures).map(([name, { says }]) => [name, says]));
  return {
    id,
    claim: claim.claim,
    holds: undecided.length === 0 ? conditions.every((each) => each.isMet) : null,
    undecided,
    evidence: evidenceOf(measures, runs),
    release,
    aliases,
    experiment,
    remark,
    usesCapacity: scenarios.some(([, { capacity }]) => Boolean(capacity)),
    seeds,
    measures,
    runs,
    given,
    conditions,
  };
}

export function valueText(value: number | null | undefined): string {
  return value === null || value === undefined ? "none" : figure(value);
}

function measure(
  claim: Claim,
  scenario: Scenario,
  firstSeed: number,
): Pick<ClaimRun, "refusal" | "values"> & Pick<RunResult, "undecided"> {
  const undecided: Undecided[] = [];
  const values: Record<string, number | null> = {};
  let refusal: string | undefined;
  for (let index = 0; index < claim.seeds; index++) {
    const tallies = Object.entries(claim.measures).map(([name, each]) => [name, new Tally(each)] as const);
    const facts = new Facts(
      scenario,
      tallies.map(([, tally]) => tally),
    );
    const seed = (firstSeed + index) % Number.MAX_SAFE_INTEGER;
    let result: RunResult | undefined;
    try {
      result = runScenario(scenario, { seed, tracer: facts.needsTrace ? facts.observe : undefined });
    } catch (error) {
      // Only an experiment that is about a refusal may meet one.
      if (!(error instanceof ScenarioError && "refused" in claim.measures)) throw error;
      refusal = error.message;
    }
    facts.finish(result);
    undecided.push(...(result?.undecided ?? []));
    for (const [name, { result: value }] of tallies)
      values[name] = value === null ? (values[name] ?? null) : value + (values[name] ?? 0);
  }
  return { refusal, values, undecided };
}

function evidenceOf(measures: Readonly<Record<string, string>>, runs: readonly ClaimRun[]): string {
  const parts = Object.entries(measures).map(([name, says]) => {
    const shown = runs.map((run) => valueText(run.values[name]) + (runs.length > 1 ? ` (${run.name})` : ""));
    return `${says}: ${shown.join(", ")}`;
  });
  return parts.join("; ");
}

/** As a thread is asked for it, with one argument. */
export function tryClaimJob({ claim, options }: { readonly claim: Claim; readonly options: TrialOptions }): Verdict {
  return tryClaim(claim, options);
}
