// Finds what prevents a run's main anomaly, by running the scenario again with one thing changed.
// The anomaly only suggests what to try: nothing is reported that a run has not shown.

import { isAtLeast, RELEASES } from "../model/config/releases.ts";
import { releaseHasKey } from "../model/config/resolve.ts";
import { SWITCHES, type SwitchName } from "../model/config/switches.ts";
import type { Plugins } from "../model/producer/plugins.ts";
import { SCOPES } from "../scenarios/schema/config-schema.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { Overrides } from "../scenarios/schema/overrides.ts";
import type { Config } from "../scenarios/schema/scenario.ts";
import type { AnomalyKind, Excuse } from "../spec/checkers/violation.ts";
import { missingFixes, turningOn } from "./fixes.ts";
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
  readonly kind: AnomalyKind;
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

const SAFE_WRITES: Config = { acks: "all", "min.insync.replicas": 2, "unclean.leader.election.enable": false };

const FLUSHED_WRITES: Config = { acks: "all", "flush.messages": 1 };
const IDEMPOTENCE: Config = { "enable.idempotence": true, acks: "all" };

const SETTINGS_TO_TRY: Readonly<Partial<Record<Excuse, readonly Config[]>>> = {
  "acks-0": [{ acks: "all" }, SAFE_WRITES, FLUSHED_WRITES],
  "acks-1": [{ acks: "all" }, SAFE_WRITES, FLUSHED_WRITES],
  "unclean-election": [{ "unclean.leader.election.enable": false }, { "min.insync.replicas": 2 }, SAFE_WRITES],
  "disk-loss": [{ "min.insync.replicas": 2 }, { "flush.messages": 1 }],
  retries: [IDEMPOTENCE, { retries: 0 }],
  "retries-in-flight": [IDEMPOTENCE, { "max.in.flight.requests.per.connection": 1 }],
  "unconfirmed-send": [{ acks: "all", retries: 2147483647, "max.in.flight.requests.per.connection": 1 }],
  "offset-reset": [{ "auto.offset.reset": "earliest" }],
  retention: [{ "retention.ms": -1, "retention.bytes": -1 }],
  "no-reset-policy": [{ "auto.offset.reset": "earliest" }],
  "min-isr-above-replicas": [{ "min.insync.replicas": 1 }],
  "fetch-size": [{ "max.partition.fetch.bytes": 100_000_000 }, { "fetch.message.max.bytes": 100_000_000 }],
  "short-timeout": [{ "request.timeout.ms": 305_000 }],
  "application-resend": [{ "transactional.id": "app" }],
  "commit-after-processing": [{ "transactional.id": "app", acks: "all", "isolation.level": "read_committed" }],
  "duplicate-input": [IDEMPOTENCE, { "isolation.level": "read_committed" }],
  "offsets-expired": [{ "offsets.retention.minutes": 525_600 }],
  "max-poll-interval": [{ "max.poll.records": 10 }, { "max.poll.records": 1 }],
  "transaction-timeout": [{ "max.poll.records": 10 }, { "transaction.timeout.ms": 900_000 }],
  "faults-in-force": [
    { "zookeeper.session.timeout.ms": 4000, "replica.lag.time.max.ms": 3000, "request.timeout.ms": 15_000 },
    {
      "broker.session.timeout.ms": 4000,
      "broker.heartbeat.interval.ms": 1000,
      "replica.lag.time.max.ms": 3000,
      "request.timeout.ms": 15_000,
    },
  ],
};

/** Returns undefined for a run with no anomaly. */
export function findRemedies(result: RunResult, plugins?: Plugins): Remedies | undefined {
  const anomaly = result.anomalies.find(({ kind }) => kind === result.storyOf);
  if (anomaly === undefined) return undefined;
  const { scenario, release } = result;
  const { kind } = anomaly;
  const seeds = Array.from({ length: SEED_COUNT }, (_, index) => (result.seed + index) % Number.MAX_SAFE_INTEGER);
  let eventsLeft = EVENT_BUDGET;
  let isComplete = true;

  const attempt = (description: string, overrides: Overrides): Remedy | undefined => {
    const remaining = new Set<AnomalyKind>();
    let extraFailedSends = 0;
    for (const seed of seeds) {
      isComplete &&= eventsLeft >= result.events;
      if (!isComplete) return undefined;
      try {
        const rerun = runScenario({ ...scenario, maxEvents: eventsLeft }, { ...overrides, seed, plugins });
        eventsLeft -= rerun.events;
        if (seed === result.seed) extraFailedSends = Math.max(0, rerun.records.failed - result.records.failed);
        for (const each of rerun.anomalies) remaining.add(each.kind);
      } catch (error) {
        if (error instanceof SimulationError && error.reason === "event-limit") isComplete = false;
        else if (!(error instanceof ScenarioError)) throw error;
        return undefined;
      }
      if (remaining.has(kind)) return undefined;
    }
    return { description, overrides, remaining: [...remaining], extraFailedSends };
  };
  /** The first candidate that works and brings no new anomaly; or failing that, the first that works. */
  const first = (candidates: readonly (readonly [string, Overrides])[]): Remedy[] => {
    const costly: Remedy[] = [];
    for (const [description, overrides] of candidates) {
      const remedy = attempt(description, overrides);
      if (remedy?.remaining.every((other) => result.anomalies.some((each) => each.kind === other))) return [remedy];
      if (remedy !== undefined) costly.push(remedy);
    }
    return costly.slice(0, 1);
  };

  // A setting that the release lacks could seem to work only by what comes with it.
  const isKnown = (key: string): boolean => SCOPES.some((scope) => releaseHasKey(release, scope, key));
  const settings = [
    ...new Set(
      [anomaly, ...result.anomalies.filter(({ kind }) => kind === "no-progress")]
        .flatMap(({ excuses }) => excuses)
        .flatMap((excuse) => SETTINGS_TO_TRY[excuse] ?? []),
    ),
  ].filter((each) => isKnown(Object.keys(each)[0] ?? ""));
  const releases = RELEASES.filter((other) => !isAtLeast(release, other));
  const switches = anomaly.promised ? missingFixes(kind, scenario) : [];
  const found = [
    ...first(
      settings.map((each) => [
        Object.entries(each)
          .map(([key, value]) => `${key}=${value}`)
          .join(", "),
        { settings: each },
      ]),
    ),
    ...first(releases.map((other) => [`Kafka ${other}`, { release: other }])),
    ...first(switches.map((name) => [describeSwitch(name), { switches: turningOn([name], scenario.switches) }])),
  ];
  return { kind, seeds, found, isComplete };
}

function describeSwitch(name: SwitchName): string {
  const { origin, since, effect } = SWITCHES[name];
  return `${origin} alone (from ${since}): ${effect}`;
}
