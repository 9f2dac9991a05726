// An audit from start to end: read the files, try the hazards, find the fix, and make the exhibits.

import { HAZARDS } from "../../audit/hazards.ts";
import { inputsOf } from "../../audit/inputs.ts";
import { checkedOptions, type SetUpOptions } from "../../audit/options.ts";
import type { ConfigFile } from "../../audit/reading.ts";
import type { AuditResult, AuditVerdict } from "../../audit/result.ts";
import { type SetUp, setUpOf } from "../../audit/set-up.ts";
import { subjectsOf } from "../../audit/subject.ts";
import { type Understanding, understandingOf } from "../../audit/understanding.ts";
import { LIMITS } from "../../scenarios/schema/limits.ts";
import { tidied } from "../../scenarios/schema/parse.ts";
import type { Duration } from "../../scenarios/schema/scenario.ts";
import { seedSchema, validated } from "../../scenarios/schema/schema.ts";
import { durationUs } from "../../scenarios/schema/units.ts";
import { duration, wholeNumber } from "../../scenarios/schema/values.ts";
import { MS } from "../../sim/time.ts";
import { ANOMALY_KINDS } from "../../spec/checkers/violation.ts";
import { readText } from "../load.ts";
import { workerCount } from "../pool.ts";
import { exhibitsOf } from "./findings.ts";
import { detailsOf } from "./fix-details.ts";
import { Fixer } from "./fixer.ts";
import { Runner } from "./runner.ts";
import { type Observation, Survey } from "./survey.ts";

export interface AuditOptions extends SetUpOptions {
  /** About how long to take. The default is 30 s, unless `runs` is given. */
  readonly time?: Duration | undefined;
  /** How many runs to make of each hazard on each subject. Without `time`, the result is then the same on any machine. */
  readonly runs?: number | undefined;
  readonly seed?: number | undefined;
  readonly workers?: number | undefined;
  readonly onUnderstood?: ((understanding: Understanding) => void) | undefined;
  readonly onProgress?: ((runs: number, fraction: number) => void) | undefined;
}

/** The recordings are in the order of the findings. */
export interface RecordedAudit {
  readonly result: AuditResult;
  readonly recordings: readonly string[];
}

/** The shares of the time by which each stage ends. With nothing to fix, the search goes on to the end of the second. */
const [SEARCH_ENDS, FIX_ENDS] = [0.45, 0.8];
const MAX_ROUNDS = 100_000;

function read(
  paths: readonly string[],
  options: SetUpOptions,
): { readonly files: ConfigFile[]; readonly setUp: SetUp } {
  const checked = checkedOptions(options);
  const files = [...new Set(paths)].map((name) => ({ name, text: tidied(readText(name, LIMITS.configFileBytes)) }));
  return { files, setUp: setUpOf(inputsOf(files, checked)) };
}

/** Reads config files, and says what is in force. Throws ScenarioError for bad input. */
export function readSettings(paths: readonly string[], options: SetUpOptions = {}): Understanding {
  return understandingOf(read(paths, options).setUp);
}

/** Throws ScenarioError for bad input. It writes no file. */
export async function audit(paths: readonly string[], options: AuditOptions = {}): Promise<AuditResult> {
  return (await recordAudit(paths, options)).result;
}

export async function recordAudit(paths: readonly string[], options: AuditOptions): Promise<RecordedAudit> {
  const rounds = validated(wholeNumber(1, MAX_ROUNDS).optional(), options.runs, "--runs");
  const time = validated(duration(1).optional(), options.time, "--time") ?? (rounds === undefined ? "30s" : undefined);
  const seed = validated(seedSchema.optional(), options.seed, "--seed") ?? 1;
  const { files, setUp } = read(paths, options);
  const runner = new Runner(
    workerCount(options.workers),
    time === undefined ? Number.POSITIVE_INFINITY : durationUs(time) / MS,
    options.onProgress,
  );
  try {
    const survey = new Survey(setUp, subjectsOf(setUp), runner);
    const understanding = understood(survey);
    options.onUnderstood?.(understanding);
    const fixer = new Fixer(survey, runner);
    let [looked, hasWork] = [0, false];
    const observations = await survey.observe(survey.draws(seed, "search", rounds ?? MAX_ROUNDS), (begun, soFar) => {
      hasWork ||= soFar.slice(looked).some(fixer.isFailure);
      looked = soFar.length;
      return runner.elapsed < (hasWork ? SEARCH_ENDS : FIX_ENDS) || (begun < survey.roundLength && runner.elapsed < 1);
    });
    const fix = await fixer.find(observations, {
      seed,
      rounds: rounds ?? MAX_ROUNDS,
      until: Math.max(FIX_ENDS, runner.elapsed + 0.15),
    });
    const fixDetails = fix && (await detailsOf(fix, survey, observations, files, seed, runner));
    const exhibits = await exhibitsOf(observations, survey, fix, fixer, runner);
    const result: AuditResult = {
      ...understanding,
      verdicts: verdictsOf(observations, survey),
      findings: exhibits.map(({ finding }) => finding),
      fix: (fix?.changes ?? []).toReversed().map(({ key, value, sections }) => ({
        scope: sections[0]?.scope ?? "broker",
        key,
        value,
        names: [...new Set(sections.map(({ name }) => name))],
      })),
      fixDetails,
      failures: [...runner.failures],
      runs: observations.length,
    };
    return { result, recordings: exhibits.map(({ recording }) => recording) };
  } finally {
    await runner.close();
  }
}

function understood(survey: Survey): Understanding {
  const understanding = understandingOf(survey.setUp);
  const seconds = Math.max(...survey.subjects.map((subject) => survey.courseOf(subject).maxOutageUs)) / MS / 1000;
  const message = `While a broker is down, a stop of over ${seconds} s is an outage.`;
  return { ...understanding, assumptions: [...understanding.assumptions, { message, flag: "--max-outage" }] };
}

function verdictsOf(observations: readonly Observation[], { subjects }: Survey): AuditVerdict[] {
  return subjects.flatMap((subject) =>
    HAZARDS.map((hazard) => {
      const own = observations.filter((each) => each.subject === subject && each.hazard === hazard);
      const counts = ANOMALY_KINDS.map(
        (kind) => [kind, own.filter(({ flaws }) => flaws.some((flaw) => flaw.kind === kind)).length] as const,
      );
      return {
        subject: subject.name,
        hazard,
        runs: own.length,
        anomalies: Object.fromEntries(counts.filter(([, count]) => count > 0)),
      };
    }),
  );
}
