// Decisions that have been made and have yet to land: a request that is held up, or a controller that is paused at its
// work. The longer the world moves on without one, the likelier it is to be wrong when it does land.

import { isInternal } from "../model/protocol/names.ts";
import type { Cluster } from "../scenarios/run/cluster.ts";
import type { FaultEvent, RunEvent } from "../spec/history/events.ts";
import { featureIn, type Visit } from "./features.ts";

/** The requests that change what is on record, or who leads. */
const DECISIONS = [
  "AlterIsr",
  "LeaderAndIsr",
  "StopReplica",
  "WriteTxnMarkers",
  "EndTxn",
  "AddPartitionsToTxn",
  "TxnOffsetCommit",
  "OffsetCommit",
];
const CONTROLLER_WORK: readonly RunEvent["kind"][] = ["broker-failure", "broker-startup", "preferred-election"];

export class PendingDecisions {
  /** The latest `delay` to have started, while it lasts. */
  private delay: number | undefined = undefined;
  private pending: { readonly decision: string; readonly faultToEnd: number } | undefined = undefined;
  private work: { readonly kind: string; readonly node: string; readonly timeUs: number } | undefined = undefined;

  observe(event: RunEvent, node: string, { simulation, history }: Cluster, visit: Visit): void {
    const timeUs = simulation.scheduler.nowUs;
    if (CONTROLLER_WORK.includes(event.kind)) this.work = { kind: event.kind, node, timeUs };
    if (event.kind === "fault-start") this.noteFault(event, timeUs, visit);
    if (event.kind === "fault-end" && event.index === this.delay) this.delay = undefined;
    if (event.kind === "fault-end" && event.index === this.pending?.faultToEnd) this.pending = undefined;
    const { pending } = this;
    const change = pending && changeOf(event, node, history);
    if (pending && change)
      visit({ ...featureIn("decision overtaken", pending.decision, change), faultToEnd: pending.faultToEnd });
  }

  observeHeld(api: string, isRequest: boolean, visit: Visit): void {
    if (isRequest && DECISIONS.includes(api) && this.delay !== undefined) this.hold(api, this.delay, visit);
  }

  private noteFault({ index, spec, targets }: FaultEvent, timeUs: number, visit: Visit): void {
    const { work } = this;
    if (spec.do === "delay") this.delay = index;
    if (spec.do === "pause" && work?.timeUs === timeUs && targets.includes(work.node))
      this.hold(work.kind, index, visit);
  }

  private hold(decision: string, faultToEnd: number, visit: Visit): void {
    this.pending = { decision, faultToEnd };
    visit(featureIn("decision in suspense", decision));
  }
}

/** What the event changes that an earlier decision may have rested on. */
function changeOf(event: RunEvent, node: string, { partitions, endUs }: Cluster["history"]): string | undefined {
  switch (event.kind) {
    case "controller-elected":
    case "group-stable":
      return event.kind;
    case "logs-loaded": {
      const losses = [...partitions.values()].flatMap(({ diskLosses }) => diskLosses);
      return losses.some((loss) => loss.node === node && loss.timeUs === endUs) ? "disk-loss" : undefined;
    }
    case "broker-registered":
      return `${event.kind} ${[...partitions.values()].some(({ diskLosses }) => diskLosses.length > 0)}`;
    case "partition-state":
      return !isInternal(event.partition) && event.state.leader !== event.previous?.leader ? "election" : undefined;
    case "transaction-state":
      return event.state === "Ongoing" ? event.state : undefined;
    default:
      return undefined;
  }
}
