// The faults that an audit tries, one at a time. Each is drawn with its own target, instant and length.

import fc, { type Arbitrary } from "fast-check";
import { brokerHost } from "../model/protocol/names.ts";
import { COMMIT_TRAITS } from "../scenarios/plan/commit-modes.ts";
import type { Plan } from "../scenarios/plan/plan.ts";
import { groupSessionMs } from "../scenarios/run/timing.ts";
import type { FaultSpec, Scenario } from "../scenarios/schema/scenario.ts";
import type { TriggerName } from "../scenarios/schema/triggers.ts";
import { durationText, durationUs } from "../scenarios/schema/units.ts";
import { between, fields, oneOf, sometimes, time, weighted } from "../search/choices.ts";
import { getOrCreate, groupBy } from "../sim/collections.ts";
import { MS, msToUs, SECOND } from "../sim/time.ts";
import { CONSUMER, type DataPath, GROUP, PRODUCER, plannedScenarioOf, TOPIC, TRANSACTIONAL_ID } from "./data-path.ts";
import type { SetUp } from "./set-up.ts";

export const HAZARDS = [
  "broker-kill",
  "rolling-restart",
  "gc-pause",
  "network-partition",
  "power-loss",
  "disk-loss",
  "rack-down",
  "client-crash",
] as const;
export type Hazard = (typeof HAZARDS)[number];

const LEADER = `leader(${TOPIC}-0)`;
/** A timeout of hours would make each run take minutes. */
const MAX_TIMEOUT_US = 300 * SECOND;
/** By now the followers are fetching. */
export const START_UP_US = 2 * SECOND;
const AFTERMATH_US = 3 * SECOND;

/** The faults of one run, from the first instant at which they may start, and how long the run must go on from there. */
interface Episode {
  readonly faults: readonly FaultSpec[];
  readonly lengthUs: number;
  /** A broker is down to the end, and Kafka is expected to carry on without it. */
  readonly isLasting?: boolean;
}

/** One data path under one set of settings. */
export class Course {
  readonly base: Scenario;
  /** By now a group has formed and committed, so that no run is about the very first start. */
  readonly warmUpUs: number;
  readonly maxOutageUs: number;
  private readonly plan: Plan;
  private readonly sessionUs: number;
  private readonly lagUs: number;
  private readonly groupSessionUs: number;
  private readonly arbitraries = new Map<Hazard, Arbitrary<Episode>>();

  constructor(
    private readonly setUp: SetUp,
    dataPath: DataPath,
  ) {
    ({ scenario: this.base, plan: this.plan } = plannedScenarioOf(setUp, dataPath));
    const { brokers, producers, consumers, switches } = this.plan;
    const most = (timesMs: readonly number[]): number => Math.min(MAX_TIMEOUT_US, msToUs(Math.max(0, ...timesMs)));
    const ofBrokers = (
      key:
        | "replica.lag.time.max.ms"
        | "group.initial.rebalance.delay.ms"
        | `${"broker" | "zookeeper"}.session.timeout.ms`,
    ): number => most(brokers.map(({ config }) => config[key]));
    this.sessionUs =
      ofBrokers(switches.kraft ? "broker.session.timeout.ms" : "zookeeper.session.timeout.ms") + 2 * SECOND;
    // A leader looks for lagging followers twice in each limit.
    this.lagUs = 1.5 * ofBrokers("replica.lag.time.max.ms");
    this.groupSessionUs = most(consumers.map(({ config }) => groupSessionMs(config, this.plan)));
    const firstCommitUs = most(
      consumers.map(({ commit, config }) => (COMMIT_TRAITS[commit].auto ? config["auto.commit.interval.ms"] : 0)),
    );
    const lingerUs = most(producers.map(({ config }) => config["linger.ms"]));
    this.warmUpUs =
      START_UP_US +
      lingerUs +
      (consumers.length > 0 ? ofBrokers("group.initial.rebalance.delay.ms") + firstCommitUs + 2 * SECOND : 0);
    const requestUs = most([...producers, ...consumers].map(({ config }) => config["request.timeout.ms"]));
    const { maxOutage } = setUp.inputs.options;
    this.maxOutageUs = maxOutage
      ? durationUs(maxOutage)
      : SECOND * Math.ceil((this.sessionUs + 2 * requestUs + this.groupSessionUs + lingerUs) / SECOND + 20);
  }

  /** The same seed gives much the same faults under other settings. */
  draw(hazard: Hazard, seed: number): Scenario {
    const episodes = getOrCreate(this.arbitraries, hazard, () => this.episodes(hazard));
    const [{ faults, lengthUs, isLasting }] = fc.sample(episodes, { seed, numRuns: 1, unbiased: true }) as [Episode];
    const startUs = this.warmUpUs + (seed % 2000) * MS;
    return {
      ...this.base,
      seed,
      // Otherwise each commit would fall at the same point between two records.
      producers: {
        [PRODUCER]: { ...this.base.producers?.[PRODUCER], topic: TOPIC, start: durationText((seed % 251) * MS) },
      },
      duration: durationText(SECOND * Math.ceil((startUs + lengthUs + AFTERMATH_US) / SECOND)),
      ...(isLasting && { maxOutage: durationText(this.maxOutageUs) }),
      faults: faults.map((fault) => ({ ...fault, at: durationText(startUs + durationUs(fault.at ?? "0")) })),
    };
  }

  private episodes(hazard: Hazard): Arbitrary<Episode> {
    const broker = this.brokerTargets();
    switch (hazard) {
      case "broker-kill":
        return this.withLag(this.spell({ do: oneOf("kill"), target: broker }, true));
      case "rolling-restart":
        return this.withLag(
          between(SECOND, 5 * SECOND).map((downtimeUs) => ({
            faults: [{ do: "rolling-restart", downtime: durationText(downtimeUs) }],
            lengthUs: this.plan.brokers.length * (downtimeUs + this.sessionUs + 3 * SECOND),
          })),
        );
      case "gc-pause":
        return weighted([3, this.spell({ do: oneOf("pause"), target: broker }, false)], [1, this.clientSpell("pause")]);
      case "network-partition": {
        const from = oneOf<string | readonly string[]>(
          ["brokers", "metadata"],
          ["brokers", "metadata"],
          "brokers",
          "metadata",
          "clients",
        );
        const partly = this.spell(
          { do: oneOf("partition"), target: broker, from, direction: sometimes(30, oneOf("inbound", "outbound")) },
          false,
        );
        return weighted(
          [3, partly],
          [2, this.spell({ do: oneOf("partition"), target: broker }, true)],
          [2, this.spreadingPartition()],
        );
      }
      case "power-loss":
        return this.withLag(this.spell({ do: oneOf("power-loss"), target: broker, loses: oneOf("some", "all") }, true));
      case "disk-loss":
        return this.withLag(this.spell({ do: oneOf("wipe"), target: broker }, false));
      case "rack-down": {
        const { racks } = this.setUp;
        const members = groupBy(
          this.plan.brokers.map(({ id }) => id),
          (id) => racks[(id - 1) % racks.length] ?? id,
        );
        const target =
          racks.length === 0 ? broker : oneOf(...Array.from(members.values(), (ids) => ids.map(brokerHost)));
        return this.withLag(this.spell({ do: oneOf("power-loss"), target }, true));
      }
      case "client-crash":
        return this.clientSpell("kill");
    }
  }

  private brokerTargets(): Arbitrary<string> {
    const { brokers, topics, producers, consumers, voterIds } = this.plan;
    const isControllerABroker = voterIds.length === 0 || brokers.some(({ id }) => voterIds.includes(id));
    return weighted(
      [6, oneOf(LEADER)],
      [topics[0]?.replicas === 1 ? 0 : 1, oneOf(`follower(${TOPIC}-0)`)],
      [Number(isControllerABroker), oneOf("controller")],
      [3 * consumers.length, oneOf(`coordinator(${GROUP})`)],
      [producers[0]?.config["transactional.id"] ? 3 : 0, oneOf(`coordinator(${TRANSACTIONAL_ID})`)],
    );
  }

  /** One fault that is over in a moment, or outlasts a session or the replicas' lag, or perhaps never ends. */
  private spell(
    model: { readonly [Key in keyof FaultSpec]: Arbitrary<FaultSpec[Key]> },
    mayLast: boolean,
  ): Arbitrary<Episode> {
    const { sessionUs, lagUs } = this;
    const when = sometimes(85, oneOf<TriggerName>("append", "append", "replicate", "commit", "ack"));
    const spanUs = weighted<number | undefined>(
      [2, between(200 * MS, sessionUs)],
      [3, between(sessionUs, 2 * sessionUs)],
      [1, between(lagUs, lagUs + sessionUs)],
      [mayLast ? 2 : 0, oneOf(undefined)],
    );
    return fc
      .tuple(fields<FaultSpec>({ ...model, when }), spanUs)
      .map(([fault, forUs]) =>
        forUs === undefined
          ? { faults: [fault], lengthUs: this.maxOutageUs + 5 * SECOND, isLasting: true }
          : { faults: [{ ...fault, for: durationText(forUs) }], lengthUs: forUs },
      );
  }

  /** Followers are never quite level with a busy leader. A slower link stands in for the load that a run does not have. */
  private withLag(episodes: Arbitrary<Episode>): Arbitrary<Episode> {
    if (this.plan.brokers.length === 1) return episodes;
    return fc.tuple(episodes, sometimes(60, time(100 * MS, 400 * MS))).map(([episode, by]) => {
      if (by === undefined) return episode;
      const lag: FaultSpec = { do: "slow-network", target: LEADER, from: `followers(${TOPIC}-0)`, by, for: "3s" };
      return {
        ...episode,
        faults: [lag, ...episode.faults.map((fault) => ({ ...fault, at: "1s" }))],
        lengthUs: episode.lengthUs + SECOND,
      };
    });
  }

  /** The leader first loses its followers, and then everything else. */
  private spreadingPartition(): Arbitrary<Episode> {
    const { sessionUs, lagUs } = this;
    return between(lagUs + SECOND, lagUs + 5 * SECOND).map((gapUs) => ({
      faults: [
        { do: "partition", target: LEADER, from: "brokers" },
        { do: "partition", target: LEADER, at: durationText(gapUs) },
      ],
      lengthUs: gapUs + 2 * sessionUs,
    }));
  }

  private clientSpell(kind: "kill" | "pause"): Arbitrary<Episode> {
    const { consumers, producers } = this.plan;
    const isTransactional = Boolean(producers[0]?.config["transactional.id"]);
    const victim = weighted<Partial<FaultSpec>>(
      [
        1,
        fields({
          target: oneOf(PRODUCER),
          when: oneOf<TriggerName>("send", "append", isTransactional ? "txn-commit" : "ack"),
        }),
      ],
      [
        3 * consumers.length,
        fields({
          target: oneOf(CONSUMER),
          when: oneOf<TriggerName>("read", "store", "offset-commit", "offset-commit"),
        }),
      ],
    );
    const spanUs = between(SECOND, kind === "kill" ? 5 * SECOND : this.groupSessionUs + 15 * SECOND);
    return fc.tuple(victim, spanUs).map(([fault, forUs]) => ({
      faults: [{ do: kind, ...fault, for: durationText(forUs) }],
      lengthUs: forUs + 5 * SECOND,
    }));
  }
}
