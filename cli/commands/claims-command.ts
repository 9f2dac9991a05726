import { findClaim } from "../../experiments/claim.ts";
import { type Condition, type Verdict, valueText } from "../../experiments/verdict.ts";
import { MODE_NAMES, NEWEST_RELEASE } from "../../model/config/releases.ts";
import { flagsFor } from "../../report/text.ts";
import { undecidedLines } from "../../report/undecided.ts";
import { columns, counted, indented, joinSections, section } from "../../report/words/phrases.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { listClaims } from "../files/claims.ts";
import { inThreads, type PoolOptions } from "../workers/pool.ts";
import { type OverrideFlags, overridesOf, replayCommand } from "./flags.ts";
import type { Outcome } from "./outcome.ts";
import { withProgress } from "./progress.ts";

export interface ClaimsFlags extends Pick<OverrideFlags, "release" | "mode" | "seed">, Pick<PoolOptions, "workers"> {}

const CAPACITY_CAVEAT = "This rests on the capacity model's parameters, and is no forecast for any hardware.";

export async function claimsCommand(id: string | undefined, flags: ClaimsFlags): Promise<Outcome> {
  const { release = NEWEST_RELEASE, mode, seed } = overridesOf(flags);
  // A mode that the release lacks is bad input, which no experiment must take for Kafka's refusal of its settings.
  planOf({ release, mode, topics: { orders: {} } }, {});
  const claims = id === undefined ? listClaims() : [findClaim(listClaims(), id)];
  const jobs = claims.map((claim) => ({
    claim: { ...claim, scenario: { ...claim.scenario, ...(mode && { mode }) } },
    options: { release, seed },
  }));
  const verdicts = await withProgress("claims", (onProgress) =>
    inThreads("tryClaimJob", jobs, { workers: flags.workers, onProgress }),
  );
  const kafka = `Kafka ${release}${mode === undefined ? "" : ` with ${MODE_NAMES[mode]}`}`;
  const replayFlags = flagsFor({ release, mode, seed });
  const text =
    id === undefined ? overview(verdicts, kafka) : verdicts.map((each) => details(each, kafka, replayFlags)).join("");
  return { status: verdicts.some(({ holds }) => holds === null) ? 3 : 0, json: verdicts, text };
}

function outcomeOf({ holds }: Verdict): string {
  return holds === null ? "undecided" : holds ? "holds" : "does not hold";
}

function overview(verdicts: readonly Verdict[], kafka: string): string {
  const entries = verdicts.map((verdict) => {
    const { id, claim, evidence, usesCapacity, undecided } = verdict;
    const heading = `${id}: ${outcomeOf(verdict)}${usesCapacity ? " (in the capacity model)" : ""}`;
    return [heading, ...indented([`"${claim}"`, evidence, ...undecidedLines(undecided)])].join("\n");
  });
  const count = (holds: boolean | null): number => verdicts.filter((each) => each.holds === holds).length;
  const open = count(null) === 0 ? "" : ` Undecided: ${count(null)}.`;
  const total = `On ${kafka}, ${count(true)} of these ${verdicts.length} claims hold and ${count(false)} do not.${open}`;
  return [...entries, `${total} For one experiment in full: highwater claims <id>`].join("\n\n");
}

function details(verdict: Verdict, kafka: string, replayFlags: readonly string[]): string {
  const { claim, experiment, remark, usesCapacity, seeds, measures, runs, given, conditions } = verdict;
  const tests = (each: readonly Condition[]): string[] =>
    columns(each.map(({ condition, isMet }) => [isMet ? "yes" : "no", condition]));
  const table = [
    ...(runs.length > 1 ? [["", ...runs.map(({ name }) => name)]] : []),
    ...Object.entries(measures).map(([name, says]) => [
      `${says} [${name}]`,
      ...runs.map(({ values }) => valueText(values[name])),
    ]),
  ];
  const replays = runs
    .filter(({ refusal }) => refusal === undefined)
    .map(({ scenario }) => replayCommand(scenario, [...replayFlags, "--html", "timeline.html"]));
  const sections = [
    [
      `"${claim}"`,
      `On ${kafka} this ${verdict.holds === null ? "is " : ""}${outcomeOf(verdict)}.`,
      ...undecidedLines(verdict.undecided),
    ],
    [`Experiment: ${experiment}`],
    section(`Measured${seeds > 1 ? `, in all over ${counted(seeds, "seed")}` : ""}`, columns(table)),
    runs.flatMap(({ name, refusal }) => (refusal === undefined ? [] : `Refused (${name}): ${refusal}`)),
    section("The experiment counts if", tests(given)),
    section("The claim holds if", tests(conditions)),
    [...(remark === undefined ? [] : [remark]), ...(usesCapacity ? [CAPACITY_CAVEAT] : [])],
    section("To see it in the timeline", replays),
  ];
  return joinSections(sections);
}
