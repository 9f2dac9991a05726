// Watches a run for the features that it reaches. As in a fuzzer, a feature is a situation, whichever hosts are in it.
//
// A point is a probe, the start or end of a kind of fault, a sent, held or late request of some API, or a state of a replica.
// A feature is a pair of points, one soon after the other on the same partition, group, transaction or host. For each,
// the instant is noted, so that another run can repeat this one and add a fault there.

import { javaHashCode } from "../model/protocol/hashes.ts";
import { API_NAMES } from "../model/protocol/messages.ts";
import { isInternal } from "../model/protocol/names.ts";
import type { Cluster, Watcher } from "../scenarios/run/cluster.ts";
import { isAbout, subjectsOf, TRIGGERS_BY_KIND, type TriggerName } from "../scenarios/schema/triggers.ts";
import { getOrCreate } from "../sim/collections.ts";
import { MS } from "../sim/time.ts";
import type { RunEvent } from "../spec/history/events.ts";
import { isOfClients, PROBE_NAMES, probesOf } from "./probes.ts";
import { replicaStatesOf } from "./replica-states.ts";

/** One step of a run. */
export interface Instant {
  /** As a scenario counts time. */
  readonly timeUs: number;
  readonly host: string;
  /** A partition, a group or a transactional id. */
  readonly subject: string | undefined;
  /** An event of that step that a fault can wait for, and whom it is about. */
  trigger?: { readonly event: TriggerName; readonly node: string };
  /** The first message that the host sent from then on, if it did so at once. */
  sent?: { readonly api: string; readonly isRequest: boolean };
}

/** When a fault was in force. With no end, it lasted until healing. */
export interface Span {
  readonly startUs: number;
  readonly endUs?: number;
}

/** What a run reached, as plain data. */
export interface Reach {
  readonly instants: readonly Instant[];
  /** Three numbers for each feature: its second point, its own id, and its index in `instants`. There are hundreds in a run. */
  readonly features: readonly number[];
  /** By index in the scenario, for the faults that fired. */
  readonly spans: Readonly<Record<number, Span>>;
}

/**
 * What a variation should meddle with at a point: a replica in an odd state, a request that has just been sent,
 * the side to which a probe belongs, a message that is held or late, or a fault.
 */
const CONCERNS = ["replica", "request", "brokers", "clients", "message", "fault"] as const;
export type Concern = (typeof CONCERNS)[number];

/** A message that was merely in flight as its sender died is not late. */
const LATE_US = 100 * MS;
/** How many of a subject's latest points a new one is paired with. */
const POINTS_REMEMBERED = 2;

const PROBE_NUMBERS: ReadonlyMap<string, number> = new Map(PROBE_NAMES.map((probe, index) => [probe, index]));

const PROBE_POINTS = PROBE_NAMES.map((probe, index) => pointOf(index + 1, isOfClients(probe) ? "clients" : "brokers"));

/** These go to and fro all the time, so the faults of any run are likely to meet them. */
const ROUTINE_APIS: readonly string[] = ["QuorumFetch", "Fetch", "BrokerHeartbeat", "ApiVersions"];
const REQUEST_POINTS: ReadonlyMap<string, number> = new Map(
  API_NAMES.filter((api) => !ROUTINE_APIS.includes(api)).map((api, index) => [api, pointOf(index, "request")]),
);

function pointOf(number: number, concern: Concern): number {
  return number * CONCERNS.length + CONCERNS.indexOf(concern);
}

function pointNamed(name: string, concern: Concern): number {
  return pointOf(javaHashCode(name) >>> 8, concern);
}

function featureOf(earlier: number, point: number): number {
  return (Math.imul(earlier, 65_599) + point) | 0;
}

export function concernOf(point: number): Concern {
  return CONCERNS[point % CONCERNS.length] as Concern;
}

function noPoints(): number[] {
  return [0];
}

export class Coverage implements Watcher {
  /** In the order of PROBE_NAMES. */
  readonly probeCounts: number[] = PROBE_NAMES.map(() => 0);
  readonly reach = { instants: [] as Instant[], features: [] as number[], spans: {} as Record<number, Span> };
  private readonly reached = new Set<number>();
  /** By subject or host, the latest first. */
  private readonly latestPoints = new Map<string, number[]>();
  private lastEvent: RunEvent | undefined = undefined;
  private lastEventNode = "";
  private lastEventStep = -1;
  private lastInstantStep = -1;

  /** A run that repeats another up to some time reaches nothing of its own before it. */
  constructor(private readonly fromUs: number) {}

  observe(event: RunEvent, node: string, cluster: Cluster): void {
    if (cluster.phase === "start-up") return;
    const { step } = cluster.simulation.scheduler;
    this.lastEvent = event;
    this.lastEventNode = node;
    this.lastEventStep = step;
    if (step === this.lastInstantStep) this.noteTrigger(cluster);
    const { kind } = event;
    if (kind === "high-watermark" || kind === "send" || kind === "read") return;
    const partition = "partition" in event ? event.partition : undefined;
    probesOf(event, node, cluster.history, (probe) => this.observeProbe(probe, node, partition, cluster));
    if (cluster.phase !== "faults") return;
    if (kind === "fault-start" || kind === "fault-end") {
      const { spans } = this.reach;
      const startUs = spans[event.index]?.startUs ?? timeIn(cluster);
      spans[event.index] = kind === "fault-end" ? { startUs, endUs: timeIn(cluster) } : { startUs };
      for (const target of event.targets)
        this.pass(pointNamed(`${kind} ${event.spec.do}`, "fault"), target, undefined, cluster);
    }
    if (partition !== undefined && !isInternal(partition))
      replicaStatesOf(event, cluster.history, (state, host) =>
        this.pass(pointOf(state, "replica"), host, partition, cluster),
      );
  }

  observeProbe(name: string, node: string, subject: string | undefined, cluster: Cluster): void {
    const number = PROBE_NUMBERS.get(name) as number;
    (this.probeCounts[number] as number)++;
    this.pass(PROBE_POINTS[number] as number, node, subject, cluster);
  }

  observeSent(api: string, isRequest: boolean, sender: string, cluster: Cluster): void {
    const point = isRequest && cluster.phase === "faults" ? REQUEST_POINTS.get(api) : undefined;
    if (point !== undefined)
      this.note(point, featureOf(this.latestPoints.get(sender)?.[0] ?? 0, point), sender, undefined, cluster);
    const instant = this.reach.instants.at(-1);
    if (instant?.host === sender && timeIn(cluster) === instant.timeUs) instant.sent ??= { api, isRequest };
  }

  observeHeld(api: string, isRequest: boolean, sender: string, cluster: Cluster): void {
    this.pass(pointNamed(`held ${api} ${isRequest}`, "message"), sender, undefined, cluster);
  }

  observeLate(api: string, sender: string, sentUs: number, cluster: Cluster): void {
    if (cluster.simulation.scheduler.nowUs - sentUs < LATE_US) return;
    this.observeProbe("late-message", sender, undefined, cluster);
    this.pass(pointNamed(`late ${api}`, "message"), sender, undefined, cluster);
  }

  private pass(point: number, host: string, subject: string | undefined, cluster: Cluster): void {
    if (cluster.phase !== "faults") return;
    if (subject !== undefined) this.pair(subject, point, host, subject, cluster);
    this.pair(host, point, host, subject, cluster);
  }

  private pair(key: string, point: number, host: string, subject: string | undefined, cluster: Cluster): void {
    const latest = getOrCreate(this.latestPoints, key, noPoints);
    if (latest[0] === point) return;
    for (const earlier of latest) this.note(point, featureOf(earlier, point), host, subject, cluster);
    if (latest.unshift(point) > POINTS_REMEMBERED) latest.pop();
  }

  private note(point: number, feature: number, host: string, subject: string | undefined, cluster: Cluster): void {
    const timeUs = timeIn(cluster);
    if (timeUs < this.fromUs || this.reached.has(feature)) return;
    this.reached.add(feature);
    const { instants, features } = this.reach;
    const { step } = cluster.simulation.scheduler;
    if (step !== this.lastInstantStep || instants.at(-1)?.host !== host) {
      instants.push({ timeUs, host, subject });
      this.lastInstantStep = step;
      if (step === this.lastEventStep) this.noteTrigger(cluster);
    }
    features.push(point, feature, instants.length - 1);
  }

  private noteTrigger({ history }: Cluster): void {
    const [instant, event] = [this.reach.instants.at(-1) as Instant, this.lastEvent as RunEvent];
    if (instant.trigger !== undefined) return;
    for (const name of TRIGGERS_BY_KIND.get(event.kind) ?? []) {
      const [node] = subjectsOf(name, event, this.lastEventNode, history);
      if (node === undefined || !isAbout("partition" in event ? event.partition : undefined, undefined, name)) continue;
      instant.trigger = { event: name, node };
      return;
    }
  }
}

function timeIn({ simulation, originUs }: Cluster): number {
  return simulation.scheduler.nowUs - originUs;
}
