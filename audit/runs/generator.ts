// The faults that an audit tries with generated timing, one at a time: for each, the odds of its target, instant and length.

import type { Plan } from "../../scenarios/plan/plan.ts";
import type { FaultSpec, Scenario } from "../../scenarios/schema/scenario.ts";
import type { TriggerName } from "../../scenarios/schema/triggers.ts";
import { durationText, durationUs } from "../../scenarios/schema/units.ts";
import { Dice, defined } from "../../search/dice.ts";
import { MS, SECOND } from "../../sim/time.ts";
import type { Deployment } from "../deployment/deployment.ts";
import type { DataPath } from "../enumeration/data-path.ts";
import type { SingleFault } from "../enumeration/hazards.ts";
import { CONSUMER, type Excerpt, excerptOf, PRODUCER } from "./excerpt.ts";
import { type Schedule, scheduled } from "./schedule.ts";
import { type Timing, timingOf } from "./timing.ts";

/** One data path under one set of settings. */
export class HazardGenerator {
  readonly excerpt: Excerpt;
  readonly timing: Timing;
  private readonly plan: Plan;
  private readonly leader: string;

  /** Throws ScenarioError if Kafka would refuse the settings. */
  constructor(deployment: Deployment, dataPath: DataPath) {
    this.excerpt = excerptOf(deployment, dataPath);
    this.plan = this.excerpt.plan;
    this.leader = `leader(${this.excerpt.partition})`;
    this.timing = timingOf(this.plan, deployment.inputs.options.maxOutage);
  }

  /** The same seed gives much the same faults under other settings. */
  draw(hazard: SingleFault, seed: number): Scenario {
    return scheduled(this.excerpt, this.timing, this.schedule(Dice.seeded(seed), hazard), seed);
  }

  private schedule(dice: Dice, hazard: SingleFault): Schedule {
    const target = this.brokerTarget(dice);
    switch (hazard) {
      case "broker-kill":
        return this.withLag(dice, this.onServer(dice, { do: "kill", target }, true));
      case "rolling-restart": {
        const downtimeUs = dice.timeUs(SECOND, 5 * SECOND);
        return this.withLag(dice, {
          faults: [{ do: "rolling-restart", downtime: durationText(downtimeUs) }],
          lengthUs: this.plan.brokers.length * (downtimeUs + this.timing.sessionUs + 3 * SECOND),
        });
      }
      case "gc-pause":
        return dice.chance(75) ? this.onServer(dice, { do: "pause", target }, false) : this.onClient(dice, "pause");
      case "network-partition": {
        const servers = ["brokers", "metadata"];
        const from = dice.oneOf<FaultSpec["from"]>(servers, servers, ...servers, "clients");
        const direction = dice.sometimes(30, "inbound", "outbound");
        return dice.weighted<() => Schedule>(
          [3, () => this.onServer(dice, { do: "partition", target, from, direction }, false)],
          [2, () => this.onServer(dice, { do: "partition", target }, true)],
          [2, () => this.spreadingPartition(dice)],
        )();
      }
      case "power-loss":
        return this.withLag(
          dice,
          this.onServer(dice, { do: "power-loss", target, loses: dice.oneOf("some", "all") }, true),
        );
      case "disk-loss":
        return this.withLag(dice, this.onServer(dice, { do: "wipe", target }, false));
      case "rack-down":
        return this.withLag(
          dice,
          this.onServer(dice, { do: "power-loss", target: this.rackTarget(dice) ?? target }, true),
        );
      case "client-crash":
        return this.onClient(dice, "kill");
    }
  }

  private rackTarget(dice: Dice): string | undefined {
    const racks = new Set(this.plan.brokers.flatMap(({ rack }) => rack ?? []));
    return racks.size === 0 ? undefined : `rack(${dice.oneOf(...racks)})`;
  }

  private brokerTarget(dice: Dice): string {
    const { brokers, producers, consumers, voterIds } = this.plan;
    const isControllerABroker = voterIds.length === 0 || brokers.some(({ id }) => voterIds.includes(id));
    return dice.weighted(
      [6, this.leader],
      [Number(this.excerpt.isReplicated), `follower(${this.excerpt.partition})`],
      [Number(isControllerABroker), "controller"],
      [3 * consumers.length, `coordinator(${this.excerpt.group})`],
      [producers[0]?.config["transactional.id"] ? 3 : 0, `coordinator(${this.excerpt.transactionalId})`],
    );
  }

  /** The fault is over in a moment, or outlasts a session or the replicas' lag, or perhaps never ends. */
  private onServer(dice: Dice, untimed: FaultSpec, mayLast: boolean): Schedule {
    const { sessionUs, lagUs, maxOutageUs } = this.timing;
    const when = dice.sometimes(85, "append", "append", "replicate", "commit", "ack");
    const boundsUs = dice.weighted<readonly [number, number] | undefined>(
      [2, [200 * MS, sessionUs]],
      [3, [sessionUs, 2 * sessionUs]],
      [1, [lagUs, lagUs + sessionUs]],
      [mayLast ? 2 : 0, undefined],
    );
    const fault = defined({ ...untimed, when, for: boundsUs && dice.time(...boundsUs) });
    return fault.for === undefined
      ? { faults: [fault], lengthUs: maxOutageUs + 5 * SECOND, isLasting: true }
      : { faults: [fault], lengthUs: durationUs(fault.for) };
  }

  /** Followers are never quite level with a busy leader. A slower link stands in for the load that a run does not have. */
  private withLag(dice: Dice, schedule: Schedule): Schedule {
    if (!this.excerpt.isReplicated || dice.chance(40)) return schedule;
    const lag: FaultSpec = {
      do: "slow-network",
      target: this.leader,
      from: `followers(${this.excerpt.partition})`,
      by: dice.time(100 * MS, 400 * MS),
      for: "3s",
    };
    const later = schedule.faults.map((fault) => ({ ...fault, at: "1s" }));
    return { ...schedule, faults: [lag, ...later], lengthUs: schedule.lengthUs + SECOND };
  }

  /** The leader first loses its followers, and then everything else. */
  private spreadingPartition(dice: Dice): Schedule {
    const { sessionUs, lagUs } = this.timing;
    const gapUs = dice.timeUs(lagUs + SECOND, lagUs + 5 * SECOND);
    return {
      faults: [
        { do: "partition", target: this.leader, from: "brokers" },
        { do: "partition", target: this.leader, at: durationText(gapUs) },
      ],
      lengthUs: gapUs + 2 * sessionUs,
    };
  }

  private onClient(dice: Dice, kind: "kill" | "pause"): Schedule {
    const { consumers, producers } = this.plan;
    const lastStep = producers[0]?.config["transactional.id"] ? "txn-commit" : "ack";
    const [target, events] = dice.weighted<readonly [string, readonly TriggerName[]]>(
      [1, [PRODUCER, ["send", "append", lastStep]]],
      [3 * consumers.length, [CONSUMER, ["read", "store", "offset-commit", "offset-commit"]]],
    );
    const when = dice.oneOf(...events);
    const spanUs = dice.timeUs(SECOND, kind === "kill" ? 5 * SECOND : this.timing.groupSessionUs + 15 * SECOND);
    return { faults: [{ do: kind, target, when, for: durationText(spanUs) }], lengthUs: spanUs + 5 * SECOND };
  }
}
