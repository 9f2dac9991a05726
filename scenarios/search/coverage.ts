// Watches a run for the places that it reaches: each outline of a partition, and each pair of probes in
// a row. For each it notes how to get there again, so that another run can add a fault at that very instant.

import { isInternal } from "../../model/protocol/names.ts";
import { subjectsOf, type TriggerName } from "../faults/triggers.ts";
import type { RunEvent } from "../history/events.ts";
import type { Cluster } from "../run/cluster.ts";
import { PROBE_NAMES, type Probe, probesOf } from "./probes.ts";
import { outlineOf } from "./replica-states.ts";

/** The instant at which a run first reached some place. */
export interface Landmark {
  readonly place: number;
  readonly peril: number;
  /** As a scenario counts time. */
  readonly timeUs: number;
  /** The event, if a fault can wait for it. */
  readonly trigger: TriggerName | undefined;
  readonly host: string;
  readonly partition: string | undefined;
  /** The faults that had fired by then, as a list of their places in the scenario. */
  readonly fired: readonly number[];
}

/** The triggers that each kind of event can set off. */
const TRIGGERS_BY_KIND = new Map<RunEvent["kind"], readonly TriggerName[]>([
  ["partition-state", ["leader-elected", "isr-expand", "isr-shrink"]],
  ["log-start", ["retention"]],
  ["compact", ["compaction"]],
  ["send-result", ["send-failed"]],
  ["transaction-state", ["txn-prepared", "txn-completed"]],
  ...(
    [
      "become-leader",
      "become-follower",
      "truncate",
      "isr-update-failed",
      "preferred-election",
      "controller-elected",
      "session-expired",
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

export class Coverage {
  /** In the order of PROBE_NAMES. */
  readonly probeCounts: number[] = PROBE_NAMES.map(() => 0);
  readonly landmarks = new Map<number, Landmark>();
  private phase = "start-up";
  private fired: readonly number[] = [];
  private lastProbe = -1;
  private readonly reached: Probe[] = [];
  private readonly reach = (probe: Probe): number => this.reached.push(probe);

  observe(event: RunEvent, node: string, cluster: Cluster): void {
    const { kind } = event;
    if (kind === "high-watermark" || kind === "send" || kind === "read") return;
    if (kind === "phase") this.phase = event.phase;
    if (kind === "fault-start") this.fired = [...this.fired, event.index];
    if (this.phase === "start-up") return;
    if (kind === "append") {
      // Only while the replicas are at odds can an append change the outline.
      if (event.asLeader && this.fired.length > 0 && this.phase === "faults" && !isInternal(event.partition))
        this.outline(event, node, cluster);
      return;
    }
    probesOf(event, node, cluster.history, this.reach);
    for (let probe = this.reached.pop(); probe !== undefined; probe = this.reached.pop()) {
      const number = PROBE_NUMBERS.get(probe) as number;
      (this.probeCounts[number] as number)++;
      this.mark(-1 - ((this.lastProbe + 1) * PROBE_NAMES.length + number), 0, event, node, cluster);
      this.lastProbe = number;
    }
    if (kind === "partition-state" || kind === "become-leader" || kind === "become-follower" || kind === "truncate")
      if (!isInternal(event.partition) && this.phase === "faults") this.outline(event, node, cluster);
  }

  private outline(event: RunEvent & { readonly partition: string }, node: string, cluster: Cluster): void {
    const { code, peril } = outlineOf(cluster.history.partition(event.partition));
    this.mark(code >>> 2, peril, event, node, cluster);
  }

  private mark(place: number, peril: number, event: RunEvent, node: string, cluster: Cluster): void {
    if (this.phase !== "faults" || this.landmarks.has(place)) return;
    const partition = "partition" in event ? event.partition : undefined;
    const candidates =
      event.kind === "append"
        ? (["append"] as const)
        : isInternal(partition ?? "") && event.kind !== "coordinator-loaded"
          ? []
          : (TRIGGERS_BY_KIND.get(event.kind) ?? []);
    const trigger = candidates.find((name) => subjectsOf(name, event, node, cluster.history).length > 0);
    const host = trigger === undefined ? node : (subjectsOf(trigger, event, node, cluster.history)[0] as string);
    const timeUs = cluster.simulation.scheduler.nowUs - cluster.originUs;
    this.landmarks.set(place, { place, peril, timeUs, trigger, host, partition, fired: this.fired });
  }
}
