// Watches a run for the places that it reaches: those of `places.ts` and `suspense.ts`, and each pair of probes in
// a row. For each it notes how to get there again, so that another run can add a fault at that very instant.

import { javaHashCode } from "../model/protocol/hashes.ts";
import type { Cluster, Watcher } from "../scenarios/run/cluster.ts";
import { isAbout, subjectsOf, type TriggerName } from "../scenarios/schema/triggers.ts";
import { MS } from "../sim/time.ts";
import type { RunEvent } from "../spec/history/events.ts";
import { placeOfLateMessage, placesOf, type Spot, type Visit } from "./places.ts";
import { PROBE_NAMES, type Probe, probesOf } from "./probes.ts";
import { Suspense } from "./suspense.ts";

interface Instant {
  /** As a scenario counts time. */
  readonly timeUs: number;
  /** The event, if a fault can wait for it. */
  readonly trigger: TriggerName | undefined;
  readonly host: string;
  readonly partition: string | undefined;
}

/** The instant at which a run first reached some place. */
export interface Landmark extends Instant, Omit<Spot, "code"> {
  readonly place: number;
  /** The faults that had fired by then, by their indexes in the scenario. */
  readonly fired: readonly number[];
}

/** A message that was merely in flight as its sender died is not late. */
const LATE_US = 100 * MS;

/** The triggers that each kind of event can set off. */
const TRIGGERS_BY_KIND = new Map<RunEvent["kind"], readonly TriggerName[]>([
  ["partition-state", ["leader-elected", "isr-expand", "isr-shrink"]],
  ["transaction", ["txn-begin", "txn-offsets-sent", "txn-commit", "txn-abort", "txn-committed", "txn-aborted"]],
  ["quorum-role", ["quorum-election"]],
  ["log-start", ["retention"]],
  ["compact", ["compaction"]],
  ["send-result", ["send-failed"]],
  ["transaction-state", ["txn-prepared", "txn-completed"]],
  ...(
    [
      "append",
      "broker-failure",
      "broker-startup",
      "become-leader",
      "become-follower",
      "truncate",
      "isr-update-failed",
      "preferred-election",
      "controller-elected",
      "session-expired",
      "unclean-shutdown",
      "retry",
      "group-stable",
      "member-removed",
      "poll-timeout",
      "offsets-expired",
      "coordinator-loaded",
      "exit",
    ] as const
  ).map((name) => [name, [name]] as const),
]);

const PROBE_NUMBERS = new Map(PROBE_NAMES.map((probe, index) => [probe, index]));

export class Coverage implements Watcher {
  /** In the order of PROBE_NAMES. */
  readonly probeCounts: number[] = PROBE_NAMES.map(() => 0);
  readonly landmarks = new Map<number, Landmark>();
  private phase = "start-up";
  private fired: readonly number[] = [];
  private lastProbe = -1;
  private readonly suspense = new Suspense();

  observe(event: RunEvent, node: string, cluster: Cluster): void {
    const { kind } = event;
    if (kind === "phase") this.phase = event.phase;
    if (kind === "fault-start") this.fired = [...this.fired, event.index];
    if (this.phase === "start-up" || kind === "high-watermark" || kind === "send" || kind === "read") return;
    const visit: Visit = (spot) => this.visit(spot, () => instantOf(event, node, cluster));
    this.suspense.observe(event, node, cluster, visit);
    probesOf(event, node, cluster.history, (probe) => this.reach(probe, visit));
    if (this.phase === "faults") placesOf(event, node, cluster, visit);
  }

  observeHeld(api: string, isRequest: boolean, sender: string, cluster: Cluster): void {
    this.suspense.observeHeld(api, isRequest, this.visitOf(sender, cluster));
  }

  observeLate(api: string, sender: string, sentUs: number, cluster: Cluster): void {
    if (cluster.simulation.scheduler.nowUs - sentUs < LATE_US) return;
    const visit = this.visitOf(sender, cluster);
    this.reach("late-message", visit);
    placeOfLateMessage(api, sender, cluster.history, visit);
  }

  private visitOf(host: string, { simulation, originUs }: Cluster): Visit {
    const timeUs = simulation.scheduler.nowUs - originUs;
    return (spot) => this.visit(spot, () => ({ timeUs, trigger: undefined, host, partition: undefined }));
  }

  private reach(probe: Probe, visit: Visit): void {
    const number = PROBE_NUMBERS.get(probe) as number;
    (this.probeCounts[number] as number)++;
    visit({
      region: "probes in a row",
      peril: 3,
      concerns: "anyone",
      code: (this.lastProbe + 1) * PROBE_NAMES.length + number,
    });
    this.lastProbe = number;
  }

  private visit({ region, peril, concerns, code, culprit }: Spot, instant: () => Instant): void {
    const place = (Math.imul(code, 31) + javaHashCode(region)) | 0;
    if (this.phase !== "faults" || this.landmarks.has(place)) return;
    const { timeUs, trigger, host, partition } = instant();
    this.landmarks.set(place, {
      place,
      region,
      peril,
      concerns,
      culprit,
      timeUs,
      trigger,
      host,
      partition,
      fired: this.fired,
    });
  }
}

function instantOf(event: RunEvent, node: string, cluster: Cluster): Instant {
  const partition = "partition" in event ? event.partition : undefined;
  const subjects = (name: TriggerName): readonly string[] => subjectsOf(name, event, node, cluster.history);
  const trigger = TRIGGERS_BY_KIND.get(event.kind)?.find(
    (name) => isAbout(partition, undefined, name) && subjects(name).length > 0,
  );
  const host = (trigger && subjects(trigger)[0]) ?? node;
  return { timeUs: cluster.simulation.scheduler.nowUs - cluster.originUs, trigger, host, partition };
}
