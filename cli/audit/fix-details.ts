// What a user needs to know of a fix: how to make it, what it costs, and what it leaves.

import { type Flaw, impliedBy } from "../../audit/changes.ts";
import { patchOf } from "../../audit/patch.ts";
import type { ConfigFile } from "../../audit/reading.ts";
import type { Cost, FixDetails } from "../../audit/result.ts";
import { trapsOf } from "../../audit/traps.ts";
import type { MetricName } from "../../report/metrics/metrics.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import type { Fix } from "./fixer.ts";
import type { Runner } from "./runner.ts";
import type { Observation, Survey } from "./survey.ts";

const MAX_SUBJECTS = 3;

export async function detailsOf(
  fix: Fix,
  survey: Survey,
  observations: readonly Observation[],
  files: readonly ConfigFile[],
  seed: number,
  runner: Runner,
): Promise<FixDetails> {
  const kindsIn = (runs: readonly Observation[]): Set<Flaw["kind"]> =>
    new Set(runs.flatMap(({ flaws }) => flaws.map(({ kind }) => kind)));
  const before = kindsIn(observations);
  return {
    ...patchOf(files, fix.changes.toReversed()),
    brokers: fix.survey.setUp.brokers,
    confirmingRuns: fix.confirmation.length,
    isSmallest: fix.isSmallest,
    price: await priceOf(survey, fix.survey, seed, runner),
    implies: impliedBy(survey.setUp, fix.survey.setUp),
    leaves: trapsOf(fix.survey.setUp)
      .filter(({ kind }) => kind === "weak")
      .map(({ message }) => message),
    brings: [...kindsIn(fix.confirmation)].filter((kind) => !before.has(kind)),
  };
}

/** From the same runs, made with the fix and without it. */
async function priceOf(before: Survey, after: Survey, seed: number, runner: Runner): Promise<FixDetails["price"]> {
  const subjects = before.subjects.slice(0, MAX_SUBJECTS);
  const draws = [...before.draws(seed, "price", subjects.length > 1 ? 1 : 2)].filter(({ subject }) =>
    subjects.includes(subject),
  );
  const measure = async (scenarios: readonly Scenario[]): Promise<(name: MetricName) => number[]> => {
    const samples = await runner.each(scenarios, (scenario) => runner.call("sample", scenario));
    return (name) => samples.map(({ metrics }) => metrics[name] ?? 0);
  };
  const costOf = async (survey: Survey): Promise<Cost> => {
    const calm = await measure(subjects.map((subject) => ({ ...survey.courseOf(subject).base, duration: "30s" })));
    const troubled = await measure(draws.map((draw) => survey.scenarioOf(draw)));
    return {
      latencyP50Ms: Math.max(...calm("send-latency-p50-ms")),
      latencyP95Ms: Math.max(...calm("send-latency-p95-ms")),
      refusedWrites: troubled("record-error-total").reduce((sum, count) => sum + count, 0),
      longestStallMs: Math.max(...troubled("write-outage-ms")),
    };
  };
  return { runs: draws.length, before: await costOf(before), after: await costOf(after) };
}
