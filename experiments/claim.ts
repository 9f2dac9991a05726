// A claim and its experiment, as data. docs/architecture.md describes the files.

import { z } from "zod";
import type { Release } from "../model/config/releases.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { canonicalScenario } from "../scenarios/schema/schema.ts";
import { findWord, unknownWord } from "../scenarios/schema/spelling.ts";
import { type Variation, varied } from "../scenarios/schema/variation.ts";
import { present } from "../sim/assert.ts";
import { measuresIn } from "./conditions.ts";
import { type Measure, measureSchema } from "./measure.ts";

export interface Claim {
  readonly id: string;
  /** The ids of claims that say the same in other words. */
  readonly aliases: readonly string[];
  readonly claim: string;
  readonly experiment: string;
  readonly remark: string | undefined;
  readonly scenario: Scenario;
  readonly runs: Readonly<Record<string, Variation>>;
  /** Each run is made on so many seeds, and its measures are added up. */
  readonly seeds: number;
  readonly measures: Readonly<Record<string, Measure>>;
  /** What must be so for the experiment to show anything. */
  readonly given: readonly string[];
  /** A run that leaves something undecided withholds the verdict, unless one of these settles the claim all the same. */
  readonly conclusive: readonly string[];
  /** The claim holds if all of these do. */
  readonly holds: readonly string[];
}

/** The name of an experiment's run, where it has only one. */
const ONLY_RUN = "main";

const variation = z.record(z.string(), z.unknown());
const texts = z.array(z.string()).default([]);

const sharedSchema = z.strictObject({
  scenario: z.unknown(),
  presets: z.record(z.string(), variation),
  measures: z.record(z.string(), measureSchema),
});

const claimsSchema = z.record(
  z.string(),
  z.strictObject({
    aliases: texts,
    claim: z.string(),
    experiment: z.string(),
    remark: z.string().optional(),
    use: texts,
    set: variation.default({}),
    runs: z.record(z.string(), variation).default({ [ONLY_RUN]: {} }),
    seeds: z.number().default(1),
    measures: z.record(z.string(), measureSchema).default({}),
    shows: texts,
    given: texts,
    conclusive: texts,
    holds: z.array(z.string()).nonempty(),
  }),
);

/** Takes the parsed contents of the shared file, and of each file of claims. */
export function readClaims(sharedData: unknown, files: readonly unknown[]): Claim[] {
  const shared = sharedSchema.parse(sharedData);
  const base = canonicalScenario(shared.scenario);
  return files
    .flatMap((data) => Object.entries(claimsSchema.parse(data)))
    .map(([id, { use, set, shows, remark, ...claim }]) => {
      const pick = <T>(table: Readonly<Record<string, T>>, name: string): T =>
        present(table[name], `"${name}" in ${id}`);
      const names = [
        ...[...claim.holds, ...claim.given, ...claim.conclusive].flatMap(measuresIn),
        ...Object.keys(claim.measures),
        ...shows,
      ];
      const known = { ...shared.measures, ...claim.measures };
      return {
        ...claim,
        id,
        remark,
        scenario: [...use.map((name) => pick(shared.presets, name)), set].reduce(varied, base),
        measures: Object.fromEntries(names.map((name) => [name, pick(known, name)])),
      };
    });
}

export function findClaim(claims: readonly Claim[], id: string): Claim {
  const ids = claims.flatMap((claim) => [claim.id, ...claim.aliases]);
  const word = findWord(id, ids) ?? "";
  const found = claims.find((claim) => claim.id === word || claim.aliases.includes(word));
  if (found === undefined) throw new ScenarioError([{ path: [], message: unknownWord("claim", id, ids) }]);
  return found;
}

/** One run of an experiment is an ordinary scenario. Without a name it is the first. */
export function scenarioOfRun(claim: Claim, run: string | undefined, release?: Release): Scenario {
  const names = Object.keys(claim.runs);
  const name = run === undefined ? names[0] : findWord(run, names);
  if (name === undefined)
    throw new ScenarioError([{ path: [], message: unknownWord(`run of ${claim.id}`, run ?? "", names) }]);
  const labels = {
    title: `On trial: ${claim.claim}${names.length > 1 ? ` (${name})` : ""}`,
    description: claim.experiment,
    release: release ?? claim.scenario.release,
  };
  return varied(claim.scenario, { ...labels, ...claim.runs[name] });
}
