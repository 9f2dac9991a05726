// One fault, without its timing: what it does, to whom, and for how long.

import type { ApiName } from "../model/protocol/messages.ts";
import { brokerHost } from "../model/protocol/names.ts";
import { isLasting, takesField } from "../scenarios/schema/fault-schema.ts";
import type { FaultSpec, Targets } from "../scenarios/schema/scenario.ts";
import { durationText } from "../scenarios/schema/units.ts";
import { present } from "../sim/assert.ts";
import { MS } from "../sim/time.ts";
import { CONSUMER_ACTIONS, DATABASE_HOST, isOneOf, NETWORK_FAULTS, ROLLS } from "../spec/history/faults.ts";
import type { FaultLimits, GeneratedKind, TargetGroup } from "./budget.ts";
import { type Dice, defined } from "./dice.ts";
import type { FaultContext, TargetPartition } from "./fault-context.ts";
import { actionFields, isPossible, rollFields } from "./operator-arbitraries.ts";

const MAX_KINDS_IN_A_RUN = 7;

/** How often a run enables each kind. */
const KIND_WEIGHTS: Readonly<Record<GeneratedKind, number>> = {
  kill: 10,
  stop: 8,
  pause: 8,
  partition: 7,
  delay: 10,
  "power-loss": 3,
  wipe: 1,
  disconnect: 4,
  "slow-network": 2,
  "slow-disk": 1,
  "elect-preferred": 2,
  reassign: 5,
  "move-controller": 2,
  "rolling-restart": 2,
  "add-partitions": 2,
  "create-topic": 1,
  "delete-topic": 1,
  "pause-reading": 1,
  seek: 1,
  "disk-failure": 1,
  destroy: 1,
  decommission: 1,
  "elect-unclean": 1,
  "set-config": 2,
  "set-feature": 1,
  upgrade: 1,
};

const EVERY_GROUP: readonly TargetGroup[] = ["brokers", "clients", "metadata", "database"];

/** The hosts that each kind can be aimed at. An operator's action is aimed at none. */
const GROUPS: Readonly<Partial<Record<GeneratedKind, readonly TargetGroup[]>>> = {
  kill: EVERY_GROUP,
  stop: ["brokers", "clients"],
  pause: EVERY_GROUP,
  partition: EVERY_GROUP,
  delay: ["brokers", "clients"],
  "power-loss": ["brokers", "clients"],
  wipe: ["brokers"],
  disconnect: EVERY_GROUP,
  "slow-network": EVERY_GROUP,
  "slow-disk": ["brokers"],
  "disk-failure": ["brokers"],
  destroy: ["brokers"],
  "rolling-restart": ["brokers"],
  upgrade: ["brokers"],
  "pause-reading": ["clients"],
  seek: ["clients"],
};

/** KRaft's controllers are simulated in full, so these reach them too. */
const QUORUM_KINDS: readonly GeneratedKind[] = ["stop", "delay", "power-loss", "slow-disk"];

type ApiChoices = readonly (readonly ApiName[])[];

// biome-ignore format: an API that is listed twice is held twice as often
const APIS: Readonly<Record<"replication" | "zookeeper" | "kraft" | "quorum" | "transactions", ApiChoices>> = {
  replication: [["Fetch"], ["Fetch"], ["Fetch"], ["Fetch"], ["Fetch"]],
  zookeeper: [["Fetch", "OffsetForLeaderEpoch"], ["OffsetForLeaderEpoch"], ["LeaderAndIsr"], ["LeaderAndIsr"], ["UpdateMetadata"], ["StopReplica"], ["AlterIsr"], ["ControlledShutdown"]],
  kraft: [["QuorumFetch"], ["QuorumFetch"], ["AlterIsr"], ["AlterIsr"], ["AlterIsr"], ["BrokerHeartbeat"], ["BrokerRegistration"]],
  quorum: [["QuorumFetch"], ["QuorumFetch"], ["Vote"], ["BeginQuorumEpoch"], ["EndQuorumEpoch"]],
  transactions: [["WriteTxnMarkers"], ["WriteTxnMarkers"], ["WriteTxnMarkers"], ["WriteTxnMarkers"], ["WriteTxnMarkers"], ["WriteTxnMarkers"], ["AddPartitionsToTxn"], ["AddPartitionsToTxn"]],
};

/** What a fault should favour: the host and the partition that something has just happened to. */
export interface Focus {
  readonly host: string;
  readonly partition: string | undefined;
  readonly concerns: "brokers" | "clients" | "anyone";
}

type Fields = Partial<FaultSpec>;

/** Who gets the faults of one run. The servers are the brokers and whatever keeps their metadata. */
type Side = "anyone" | "servers" | TargetGroup;

export class FaultArbitraries {
  /** The kinds that the budget allows and that have something to aim at. */
  readonly kinds: readonly GeneratedKind[];
  private readonly clients: readonly string[];
  private readonly brokers: readonly string[];
  private readonly groupWeights: Readonly<Record<TargetGroup, number>>;

  constructor(
    private readonly context: FaultContext,
    private readonly limits: FaultLimits,
    private readonly focus?: Focus,
  ) {
    const { writers, consumers, coordinated, brokerIds, voters } = context;
    this.clients = [...new Set([...writers, ...consumers])];
    this.brokers = brokerIds.map(brokerHost);
    this.groupWeights = {
      brokers: 20,
      clients: this.clients.length === 0 ? 0 : context.hasServices ? 40 : coordinated.length > 0 ? 15 : 6,
      metadata: voters.length > 1 && !context.hasServices ? 12 : voters.length > 0 ? 5 : 2,
      database: Number(context.hasDatabase) * (context.hasServices ? 20 : 1),
    };
    this.kinds = limits.kinds.filter(
      (kind) => isPossible(kind, context) && (GROUPS[kind] === undefined || this.groupsFor(kind).length > 0),
    );
  }

  /** So many faults for one run: of a few kinds, and often aimed only at the servers or only at the clients. */
  swarm(dice: Dice, count: number): FaultSpec[] {
    const { concerns = "anyone" } = this.focus ?? {};
    const { coordinated, hasServices, hasDatabase, isBehind } = this.context;
    const isSmall = !this.limits.keepsSetUp && this.brokers.length < 3;
    const isOpen = Number(concerns === "anyone");
    const wanted = dice.weighted<Side>(
      [5, "anyone"],
      [concerns === "brokers" ? 16 : 3 * isOpen, "brokers"],
      [concerns === "brokers" ? 4 : 2 * isOpen * Number(!hasServices), "servers"],
      [
        coordinated.length > 0 && isSmall
          ? 16
          : concerns === "clients"
            ? 8
            : coordinated.length > 0
              ? (hasServices ? 7 : 4) * isOpen
              : 0,
        "clients",
      ],
      [hasServices && hasDatabase ? 2 : 0, "database"],
    );
    const fitting = this.kinds.filter((kind) => this.fits(kind, wanted));
    const [side, kinds] = fitting.length > 0 ? [wanted, fitting] : (["anyone", this.kinds] as const);
    // A client can be hurt in few ways, and most of them are a matter of which request is late.
    const boosts: Partial<Record<GeneratedKind, number>> = {
      ...(side === "clients" && { delay: concerns === "clients" ? 1 : 3, "add-partitions": 4 }),
      ...(isBehind && { upgrade: 15, "set-feature": 15 }),
    };
    const odds = kinds.map((kind) => [KIND_WEIGHTS[kind] * (boosts[kind] ?? 1), kind] as const);
    // A kind that is drawn twice is used twice as often.
    const enabled = Array.from({ length: dice.integer(2, MAX_KINDS_IN_A_RUN) }, () => dice.weighted(...odds));
    return Array.from({ length: count }, () => this.of(dice, dice.oneOf(...enabled), side));
  }

  /** A moment, a part of a timeout, a little over one, or several. */
  spanUs(dice: Dice, group: TargetGroup): number {
    const timeoutUs = this.timeoutUs(dice, group);
    const [least, most] = dice.weighted([1, [0, 0.05]], [3, [0.05, 1]], [4, [1, 2]], [2, [2, 4]]);
    return Math.min(dice.timeUs(Math.max(MS, least * timeoutUs), most * timeoutUs), this.context.loadUs);
  }

  /** With none, a fault lasts until healing. */
  ending(dice: Dice, group: TargetGroup): Fields {
    const { rareEvents, routineEvents } = this.context;
    if (dice.chance(75)) return { for: durationText(this.spanUs(dice, group)) };
    return dice.chance(40) ? { until: dice.oneOf(...rareEvents, ...routineEvents) } : {};
  }

  /** Long enough for the sender of a held message to give up on it, and to go on for a while. */
  lateness(dice: Dice, group: TargetGroup): string {
    const timeoutUs = this.timeoutUs(dice, group);
    return dice.time(timeoutUs, 2 * timeoutUs);
  }

  private timeoutUs(dice: Dice, group: TargetGroup): number {
    const { brokerTimeoutsUs, clientTimeoutsUs } = this.context;
    return dice.oneOf(...(group === "clients" ? clientTimeoutsUs : brokerTimeoutsUs));
  }

  private fits(kind: GeneratedKind, side: Side): boolean {
    if (side === "anyone") return true;
    if (GROUPS[kind] !== undefined) return this.groupsFor(kind, side).length > 0;
    return kind === "add-partitions" ? side === "clients" : side === "brokers" || side === "servers";
  }

  private groupsFor(kind: GeneratedKind, side: Side = "anyone"): TargetGroup[] {
    if (isOneOf(kind, CONSUMER_ACTIONS) && this.context.consumers.length === 0) return [];
    const quorum = this.context.voters.length > 0 && QUORUM_KINDS.includes(kind) ? (["metadata"] as const) : [];
    const spared = this.context.sparesClients && !isOneOf(kind, NETWORK_FAULTS) ? "clients" : undefined;
    const isOnSide = (group: TargetGroup): boolean =>
      side === "anyone" || group === side || (side === "servers" && (group === "brokers" || group === "metadata"));
    return [...(GROUPS[kind] ?? []), ...quorum].filter(
      (group) =>
        group !== spared && isOnSide(group) && this.limits.targets.includes(group) && this.groupWeights[group] > 0,
    );
  }

  private of(dice: Dice, kind: GeneratedKind, side: Side): FaultSpec {
    const { context, limits } = this;
    const groups = this.groupsFor(kind, side);
    if (groups.length === 0) {
      const aim = { partition: this.partition(dice), broker: this.broker(dice) };
      return defined({ do: kind, ...actionFields(dice, kind, context, limits, aim) });
    }
    const group = dice.weighted(...groups.map((each) => [this.groupWeights[each], each] as const));
    if (isOneOf(kind, ROLLS)) {
      const downtime = durationText(MS * Math.floor(this.spanUs(dice, group) / 4 / MS));
      return defined({ do: kind, downtime, ...rollFields(dice, kind, context, limits) });
    }
    const fields = kind === "delay" ? this.delay(dice, group) : this.aimedAt(dice, kind, group);
    const endsByItself = fields.count !== undefined && fields.by !== undefined;
    return {
      do: kind,
      ...Object.fromEntries(
        Object.entries(fields).filter(([field, value]) => value !== undefined && takesField(kind, field)),
      ),
      ...(isLasting(kind) && !endsByItself && this.ending(dice, group)),
    };
  }

  private partition(dice: Dice): TargetPartition {
    const { partitions } = this.context;
    const own = partitions.find(({ name }) => name === this.focus?.partition);
    return own ?? (partitions[dice.integer(0, partitions.length - 1)] as TargetPartition);
  }

  /** Coordinators and controllers fail about as often as leaders. */
  private broker(dice: Dice): string {
    const { voters, coordinated } = this.context;
    const { host = "" } = this.focus ?? {};
    return dice.weighted<() => string>(
      [5, () => dice.oneOf(...this.brokers)],
      [5, () => `leader(${this.partition(dice).name})`],
      [2, () => `follower(${this.partition(dice).name})`],
      [voters.every((voter) => this.brokers.includes(voter)) ? 3 : 0, () => "controller"],
      [coordinated.length > 0 ? 6 : 0, () => `coordinator(${dice.oneOf(...coordinated)})`],
      [this.brokers.includes(host) ? 9 : 0, () => host],
    )();
  }

  private target(dice: Dice, group: TargetGroup): Targets {
    const { racks, voters } = this.context;
    if (group === "clients") return this.favouring(dice, this.clients);
    if (group === "database") return DATABASE_HOST;
    if (group === "metadata") return dice.oneOf(group, ...voters.flatMap((voter) => [voter, "controller"]));
    const several = (this.limits.maxFaultyBrokers ?? 2) > 1 ? 1 : 0;
    return dice.weighted<() => Targets>(
      [20, () => this.broker(dice)],
      [2 * several, () => [...new Set([this.broker(dice), this.broker(dice)])]],
      [2 * several, () => `followers(${this.partition(dice).name})`],
      [several, () => "brokers"],
      [racks.length > 0 ? 8 * several : 0, () => `rack(${dice.oneOf(...racks)})`],
      [(this.focus === undefined ? 1 : 4) * several, () => this.allReplicasButOne(dice)],
    )();
  }

  private allReplicasButOne(dice: Dice): readonly string[] {
    const hosts = this.partition(dice).replicas?.map(brokerHost) ?? this.brokers;
    const spared = this.favouring(dice, hosts);
    return hosts.length > 1 ? hosts.filter((host) => host !== spared) : hosts;
  }

  private favouring(dice: Dice, names: readonly string[]): string {
    const { host = "" } = this.focus ?? {};
    return names.includes(host) && dice.chance(50) ? host : dice.oneOf(...names);
  }

  /** The other end of a network fault. Undefined means everything else. */
  private peers(dice: Dice, group: TargetGroup): Targets | undefined {
    const { voters } = this.context;
    if (group === "metadata" && voters.length > 0) return dice.sometimes(60, "metadata", "brokers", ...voters);
    if (group !== "brokers") return group === "clients" && dice.chance(30) ? this.broker(dice) : undefined;
    if (dice.chance(25)) return undefined;
    return dice.chance(50)
      ? this.broker(dice)
      : dice.oneOf<Targets>("brokers", "brokers", "metadata", ["brokers", "metadata"], "clients");
  }

  /** Some of these fields are not for this kind. */
  private aimedAt(dice: Dice, kind: GeneratedKind, group: TargetGroup): Fields {
    const { consumers, brokerTimeoutsUs } = this.context;
    if (isOneOf(kind, CONSUMER_ACTIONS))
      return {
        target: this.favouring(dice, consumers),
        to: dice.oneOf<FaultSpec["to"]>("beginning", "end", dice.integer(0, 5)),
        partition: dice.sometimes(30, this.partition(dice).name),
      };
    return {
      target: this.target(dice, group),
      loses: dice.sometimes(50, "all"),
      from: this.peers(dice, group),
      direction: dice.sometimes(35, "inbound", "outbound"),
      by: dice.time(MS, Math.min(...brokerTimeoutsUs) / 4),
      bandwidth: dice.sometimes(8, "10kB/s"),
    };
  }

  private delay(dice: Dice, group: TargetGroup): Fields {
    const { clientApis, hasTransactions, voters } = this.context;
    const held = (apis: readonly ApiName[]): Fields => {
      // Holding only the first request lets its retry overtake it. A server repeats its fetch in any case.
      const count = dice.sometimes(group !== "clients" && /Fetch/.test(`${apis}`) ? 15 : 60, 1);
      // A rare request may come only as the fault is about to end, so often its own wait is what outlasts a timeout.
      const by = dice.sometimes(count === undefined ? 5 : 60, this.lateness(dice, group));
      return { [dice.chance(65) ? "requests" : "responses"]: apis, count, by };
    };
    if (group !== "clients") {
      const ofTransactions = hasTransactions ? APIS.transactions : [];
      const brokerApis = [...APIS.replication, ...(voters.length > 0 ? APIS.kraft : APIS.zookeeper), ...ofTransactions];
      return {
        target: this.target(dice, group),
        from: voters.length > 0 ? ["brokers", "metadata"] : "brokers",
        direction: dice.sometimes(30, "inbound", "outbound"),
        ...held(dice.oneOf(...(group === "brokers" ? brokerApis : APIS.quorum))),
      };
    }
    const target = this.favouring(dice, this.clients);
    const apis = present(clientApis.find(([name]) => name === target)?.[1], "a client's requests");
    // With no name, it holds whatever request comes next.
    return { target, ...(dice.chance(75) ? held([dice.oneOf(...apis)]) : { count: 1 }) };
  }
}
