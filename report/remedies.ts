// Finds what prevents a run's main anomaly, by running the scenario again with one thing changed.
// The judge's evidence only suggests what to try: nothing is reported that a run has not shown.

import { isAtLeast, modesOf, RELEASES, type Release } from "../model/config/releases.ts";
import { releaseHasKey } from "../model/config/resolve.ts";
import { SWITCHES, type SwitchName } from "../model/config/switches.ts";
import type { Plugins } from "../model/producer/plugins.ts";
import { SCOPES } from "../scenarios/schema/config-schema.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { Overrides } from "../scenarios/schema/overrides.ts";
import type { AnomalyKind } from "../spec/detect/instances.ts";
import { curesFor } from "./cures.ts";
import { missingFixes, proposedFixes, turningOn } from "./fixes.ts";
import type { OnRunProgress } from "./progress.ts";
import { type RunResult, runScenario, SimulationError } from "./result.ts";

export interface Remedy {
  readonly description: string;
  readonly overrides: Overrides;
  /** The anomalies that the changed runs still showed, or newly showed. */
  readonly remaining: readonly AnomalyKind[];
  /** How many more sends failed on the first seed than in the run itself. */
  readonly extraFailedSends: number;
}

export interface Remedies {
  /** The main anomaly or, in a run with none, its failed sends. */
  readonly kind: AnomalyKind | "failed-sends";
  /** The seeds on which each remedy was run. */
  readonly seeds: readonly number[];
  readonly found: readonly Remedy[];
  /** False if the runs were too long to try every candidate. */
  readonly isComplete: boolean;
}

/** A change can dodge a race by luck on one seed. */
const SEED_COUNT = 3;
/** A few seconds' work. */
const EVENT_BUDGET = 8_000_000;

/** Returns undefined for a run with no anomaly, unless its sends failed for a cause that a setting may cure. */
export function findRemedies(result: RunResult, plugins?: Plugins, onProgress?: OnRunProgress): Remedies | undefined {
  const { scenario, release, anomalies, failedSends, delivery } = result;
  const anomaly = anomalies.find(({ kind }) => kind === result.storyOf);
  const kind = anomaly?.kind ?? "failed-sends";
  const cures =
    anomaly === undefined
      ? failedSends.flatMap(({ cause }) =>
          cause === undefined || cause === "faults-in-force" ? [] : curesFor(cause, [], scenario),
        )
      : [anomaly, ...anomalies.filter((each) => each.kind === "no-progress")].flatMap(({ excuses, topics }) =>
          excuses.flatMap((excuse) => curesFor(excuse, topics, scenario)),
        );
  if (anomaly === undefined && cures.length === 0) return undefined;
  const seeds = Array.from({ length: SEED_COUNT }, (_, index) => (result.seed + index) % Number.MAX_SAFE_INTEGER);
  let eventsLeft = EVENT_BUDGET;
  let isComplete = true;
  /** The changes under which the same cause still brings about another kind of anomaly. */
  const keepsCause = new Set<string>();

  const attempt = (description: string, overrides: Overrides): Remedy | undefined => {
    const remaining = new Set<AnomalyKind>();
    let extraFailedSends = 0;
    for (const seed of seeds) {
      isComplete &&= eventsLeft >= result.events;
      if (!isComplete) return undefined;
      try {
        const rerun = runScenario({ ...scenario, maxEvents: eventsLeft }, { ...overrides, seed, plugins, onProgress });
        eventsLeft -= rerun.events;
        if (seed === result.seed) extraFailedSends = Math.max(0, rerun.records.failed - result.records.failed);
        for (const each of rerun.anomalies) remaining.add(each.kind);
        if (rerun.anomalies.some(({ excuses }) => excuses.some((each) => anomaly?.excuses.includes(each))))
          keepsCause.add(description);
        // To write or read nothing is no cure.
        const isIdle = (delivery.log && !rerun.delivery.log) || (delivery.processing && !rerun.delivery.processing);
        if (isIdle || (kind === "failed-sends" ? rerun.records.failed > 0 : remaining.has(kind))) return undefined;
      } catch (error) {
        if (error instanceof SimulationError && ["event-limit", "memory"].includes(error.reason)) isComplete = false;
        else if (!(error instanceof ScenarioError)) throw error;
        return undefined;
      }
    }
    return { description, overrides, remaining: [...remaining], extraFailedSends };
  };
  /** The first candidate that removes the cause; failing that, the first that brings no new anomaly, or the first that works. */
  const first = (candidates: readonly (readonly [string, Overrides])[]): Remedy[] => {
    const [partial, costly]: [Remedy[], Remedy[]] = [[], []];
    for (const [description, overrides] of candidates) {
      const remedy = attempt(description, overrides);
      if (remedy === undefined) continue;
      const isNothingNew = remedy.remaining.every((other) => result.anomalies.some((each) => each.kind === other));
      if (isNothingNew && !(overrides.settings && keepsCause.has(description))) return [remedy];
      (isNothingNew ? partial : costly).push(remedy);
    }
    return [...partial, ...costly].slice(0, 1);
  };

  // A setting that the release lacks could seem to work only by what comes with it.
  const isKnown = (key: string): boolean => SCOPES.some((scope) => releaseHasKey(release, scope, key));
  const tried = new Set<string>();
  const candidatesIn = (cure: readonly Overrides[]): [string, Overrides][] =>
    cure.flatMap((overrides): [string, Overrides][] => {
      const [key] = Object.keys(overrides.settings ?? {});
      const description = describeChange(overrides);
      if (tried.has(description) || (key !== undefined && !isKnown(key))) return [];
      tried.add(description);
      return [[description, overrides]];
    });
  const later = RELEASES.filter(
    (other) => !isAtLeast(release, other) && (scenario.mode === undefined || modesOf(other).includes(scenario.mode)),
  );
  // What is by design is avoided by a release only if that lasts. A few in between may just lack the feature at fault.
  const isAvoidedForGood = (): boolean => later.slice(-1).some((other) => attempt(other, { release: other }));
  const releases = anomaly !== undefined && (anomaly.promised || isAvoidedForGood()) ? later : [];
  const describeRelease = (other: Release): string =>
    `Kafka ${other}${scenario.mode === undefined && modesOf(other).length > 1 && !modesOf(release).includes("kraft") ? " on KRaft" : ""}`;
  const switches = anomaly?.promised
    ? [...missingFixes(anomaly.kind, scenario), ...proposedFixes(anomaly.knownFlaws, scenario)]
    : [];
  // With several excuses, it may take a cure for each at once.
  const together =
    (anomaly?.excuses.length ?? 0) < 2 ? [] : [merged(cures.flatMap(([mildest]) => mildest ?? []).reverse())];
  const changes = cures.flatMap((cure) => first(candidatesIn(cure)));
  const found = [
    ...(changes.length > 0 || cures.length === 0 ? changes : first(candidatesIn(together))),
    ...first(releases.map((other) => [describeRelease(other), { release: other }])),
    ...first(switches.map((name) => [describeSwitch(name), { switches: turningOn([name], scenario.switches) }])),
  ];
  return { kind, seeds, found, isComplete };
}

/** Later changes win. */
function merged(changes: readonly Overrides[]): Overrides {
  return Object.assign({}, ...changes, { settings: Object.assign({}, ...changes.map(({ settings }) => settings)) });
}

function describeChange({ settings = {}, commit, sink }: Overrides): string {
  const keys = Object.entries(settings).map(([key, value]) => `${key}=${value}`);
  return [...keys, sink && `sink: ${sink}`, commit && `commit: ${commit}`].filter(Boolean).join(", ");
}

function describeSwitch(name: SwitchName): string {
  const { origin, since, effect } = SWITCHES[name];
  if (since === undefined) return `A proposed fix, which no release of Kafka has: ${effect}`;
  return `${origin} alone (from ${since}): ${effect}`;
}
