// The faults that an audit tries, one at a time: for each, the odds of its target, instant and length.

import fc, { type Arbitrary } from "fast-check";
import { COMMIT_TRAITS } from "../scenarios/plan/commit-modes.ts";
import type { Plan } from "../scenarios/plan/plan.ts";
import { groupSessionMs } from "../scenarios/run/timing.ts";
import type { FaultSpec, Scenario } from "../scenarios/schema/scenario.ts";
import type { TriggerName } from "../scenarios/schema/triggers.ts";
import { durationText, durationUs } from "../scenarios/schema/units.ts";
import { between, draw, oneOf, sometimes, time, weighted } from "../search/choices.ts";
import { anyFault, type FaultOdds } from "../search/fault-arbitraries.ts";
import { getOrCreate, groupBy } from "../sim/collections.ts";
import { MS, msToUs, SECOND } from "../sim/time.ts";
import type { FaultKind } from "../spec/history/faults.ts";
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
interface Schedule {
  readonly faults: readonly FaultSpec[];
  readonly lengthUs: number;
  /** A broker is down to the end, and Kafka is expected to carry on without it. */
  readonly isLasting?: boolean;
}

/** One data path under one set of settings. */
export class HazardGenerator {
  readonly base: Scenario;
  /** By now a group has formed and committed, so that no run is about the very first start. */
  readonly warmUpUs: number;
  readonly maxOutageUs: number;
  private readonly plan: Plan;
  private readonly sessionUs: number;
  private readonly lagUs: number;
  private readonly groupSessionUs: number;
  private readonly arbitraries = new Map<Hazard, Arbitrary<Schedule>>();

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
    const schedules = getOrCreate(this.arbitraries, hazard, () => this.schedules(hazard));
    const { faults, lengthUs, isLasting } = draw(schedules, seed);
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

  private schedules(hazard: Hazard): Arbitrary<Schedule> {
    const target = this.brokerTargets();
    switch (hazard) {
      case "broker-kill":
        return this.withLag(this.onServer("kill", { target }, true));
      case "rolling-restart":
        return this.withLag(
          anyFault("rolling-restart", { downtime: time(SECOND, 5 * SECOND) }).map((fault) => ({
            faults: [fault],
            lengthUs: this.plan.brokers.length * (durationUs(fault.downtime ?? "0") + this.sessionUs + 3 * SECOND),
          })),
        );
      case "gc-pause":
        return weighted([3, this.onServer("pause", { target }, false)], [1, this.onClient("pause")]);
      case "network-partition": {
        const servers = ["brokers", "metadata"];
        const from = oneOf<FaultSpec["from"]>(servers, servers, ...servers, "clients");
        const direction = sometimes(30, oneOf("inbound", "outbound"));
        return weighted(
          [3, this.onServer("partition", { target, from, direction }, false)],
          [2, this.onServer("partition", { target }, true)],
          [2, this.spreadingPartition()],
        );
      }
      case "power-loss":
        return this.withLag(this.onServer("power-loss", { target, loses: oneOf("some", "all") }, true));
      case "disk-loss":
        return this.withLag(this.onServer("wipe", { target }, false));
      case "rack-down":
        return this.withLag(this.onServer("power-loss", { target: this.rackTargets() ?? target }, true));
      case "client-crash":
        return this.onClient("kill");
    }
  }

  private rackTargets(): Arbitrary<readonly string[]> | undefined {
    const { racks } = this.setUp;
    if (racks.length === 0) return undefined;
    const members = groupBy(this.plan.brokers, ({ id }) => racks[(id - 1) % racks.length]);
    return oneOf(...Array.from(members.values(), (brokers) => brokers.map(({ name }) => name)));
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
  private onServer(kind: FaultKind, odds: FaultOdds, mayLast: boolean): Arbitrary<Schedule> {
    const { sessionUs, lagUs } = this;
    return anyFault(kind, {
      ...odds,
      when: sometimes(85, oneOf("append", "append", "replicate", "commit", "ack")),
      for: weighted<string | undefined>(
        [2, time(200 * MS, sessionUs)],
        [3, time(sessionUs, 2 * sessionUs)],
        [1, time(lagUs, lagUs + sessionUs)],
        [mayLast ? 2 : 0, oneOf(undefined)],
      ),
    }).map((fault) =>
      fault.for === undefined
        ? { faults: [fault], lengthUs: this.maxOutageUs + 5 * SECOND, isLasting: true }
        : { faults: [fault], lengthUs: durationUs(fault.for) },
    );
  }

  /** Followers are never quite level with a busy leader. A slower link stands in for the load that a run does not have. */
  private withLag(schedules: Arbitrary<Schedule>): Arbitrary<Schedule> {
    if (this.plan.brokers.length === 1 || this.plan.topics[0]?.replicas === 1) return schedules;
    const lags = anyFault("slow-network", {
      target: oneOf(LEADER),
      from: oneOf(`followers(${TOPIC}-0)`),
      by: time(100 * MS, 400 * MS),
      for: oneOf("3s"),
    });
    return fc.tuple(schedules, sometimes(60, lags)).map(([schedule, lag]) => {
      if (lag === undefined) return schedule;
      const later = schedule.faults.map((fault) => ({ ...fault, at: "1s" }));
      return { ...schedule, faults: [lag, ...later], lengthUs: schedule.lengthUs + SECOND };
    });
  }

  /** The leader first loses its followers, and then everything else. */
  private spreadingPartition(): Arbitrary<Schedule> {
    const { sessionUs, lagUs } = this;
    return between(lagUs + SECOND, lagUs + 5 * SECOND).map((gapUs) => ({
      faults: [
        { do: "partition", target: LEADER, from: "brokers" },
        { do: "partition", target: LEADER, at: durationText(gapUs) },
      ],
      lengthUs: gapUs + 2 * sessionUs,
    }));
  }

  private onClient(kind: "kill" | "pause"): Arbitrary<Schedule> {
    const { consumers, producers } = this.plan;
    const lastStep = producers[0]?.config["transactional.id"] ? "txn-commit" : "ack";
    const span = time(SECOND, kind === "kill" ? 5 * SECOND : this.groupSessionUs + 15 * SECOND);
    const on = (client: string, ...events: TriggerName[]): Arbitrary<FaultSpec> =>
      anyFault(kind, { target: oneOf(client), when: oneOf(...events), for: span });
    return weighted(
      [1, on(PRODUCER, "send", "append", lastStep)],
      [3 * consumers.length, on(CONSUMER, "read", "store", "offset-commit", "offset-commit")],
    ).map((fault) => ({ faults: [fault], lengthUs: durationUs(fault.for ?? "0") + 5 * SECOND }));
  }
}
