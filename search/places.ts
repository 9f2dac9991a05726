// The places that a run can reach. A place is a situation, whoever is in it. Places of a like kind make a region,
// and a region's peril says how near Kafka is there to breaking a promise, going by the promises alone.

import { javaHashCode } from "../model/protocol/hashes.ts";
import { brokerHost, isInternal } from "../model/protocol/names.ts";
import type { Cluster } from "../scenarios/run/cluster.ts";
import type { RunEvent } from "../spec/history/events.ts";
import type { History } from "../spec/history/history.ts";
import type { PartitionHistory } from "../spec/history/partition-history.ts";
import { outlineOf } from "./replica-states.ts";

export interface Spot {
  readonly region: string;
  /** From 0 to 4. Each step doubles the region's share of the search. */
  readonly peril: number;
  /** Whom the next fault had best be aimed at. */
  readonly concerns: "brokers" | "clients" | "anyone";
  /** Tells the place from the others in its region. */
  readonly code: number;
  /** The index of a fault that it may pay to end at this very instant. */
  readonly culprit?: number | undefined;
}

export type Visit = (spot: Spot) => void;

// biome-ignore format: a table
const REGIONS = {
  "controller at work": [2, "brokers"],
  "two controllers": [1, "brokers"],
  "deposed controller writes": [3, "brokers"],
  "ISR change refused": [1, "brokers"],
  "internal topic made short-handed": [3, "brokers"],
  "no coordinator": [3, "anyone"],
  "reader ahead of the leader": [2, "clients"],
  "send in doubt": [2, "anyone"],
  "deleted while in doubt": [3, "clients"],
  "late message from a broker": [1, "brokers"],
  "late message from a client": [2, "clients"],
  "late message in a transaction": [3, "clients"],
  "in a transaction": [3, "clients"],
  "coordinator at work": [2, "anyone"],
  "commit that nobody asked for": [3, "clients"],
  "evicted in a transaction": [2, "clients"],
  "offsets of a live group expired": [3, "clients"],
  "member returns unnoticed": [3, "clients"],
  "decision in suspense": [3, "anyone"],
  "decision overtaken": [4, "anyone"],
} as const;

/** From a client these change nothing, however late they come. */
const HARMLESS_APIS = [
  "ApiVersions",
  "Metadata",
  "FindCoordinator",
  "Fetch",
  "ListOffsets",
  "OffsetForLeaderEpoch",
  "OffsetFetch",
];

export function spotIn(region: keyof typeof REGIONS, ...traits: unknown[]): Spot {
  const [peril, concerns] = REGIONS[region];
  return { region, peril, concerns, code: javaHashCode(String(traits)) };
}

export function placeOfLateMessage(
  api: string,
  sender: string,
  { senders, startedBrokers }: History,
  visit: Visit,
): void {
  if (HARMLESS_APIS.includes(api) && !startedBrokers.has(sender)) return;
  const transaction = senders.get(sender)?.transaction;
  if (transaction !== undefined) visit(spotIn("late message in a transaction", api, transaction.intent));
  else visit(spotIn(startedBrokers.has(sender) ? "late message from a broker" : "late message from a client", api));
}

/** Calls `visit` for each place that the event marks. The history has already taken the event in. */
export function placesOf(event: RunEvent, node: string, { history, plan }: Cluster, visit: Visit): void {
  const { registeredBrokers, startedBrokers, brokerCount, controller, senders } = history;
  switch (event.kind) {
    case "append":
    case "become-leader":
    case "become-follower":
    case "truncate":
      if (!isInternal(event.partition) && (event.kind !== "append" || event.asLeader))
        visit(spotOfReplicas(history.partition(event.partition), event.kind === "append"));
      return;
    case "partition-state": {
      const { state, previous, writer } = event;
      const partition = history.partition(event.partition);
      if (isInternal(event.partition)) {
        if (state.leader < 0)
          visit(spotIn("no coordinator", partition.assignment.length, registeredBrokers.size, brokerCount));
        return;
      }
      visit(spotOfReplicas(partition, false));
      if (writer !== controller && writer !== brokerHost(state.leader))
        visit(spotIn("deposed controller writes", state.leader === previous?.leader, state.isr.length));
      const endOffset = partition.replicas.get(brokerHost(state.leader))?.sendIds.length ?? Number.POSITIVE_INFINITY;
      if ([...partition.readers.values()].some(({ position }) => position > endOffset))
        visit(spotIn("reader ahead of the leader", partition.diskLosses.length > 0, partition.assignment.length));
      return;
    }
    case "broker-failure":
    case "broker-startup":
    case "preferred-election":
    case "controller-elected":
      visit(spotIn("controller at work", event.kind, node === controller, registeredBrokers.size, startedBrokers.size));
      return;
    case "control-refused":
      visit(spotIn("two controllers", event.api, event.error));
      return;
    case "isr-update-failed":
      visit(spotIn("ISR change refused", event.error, event.isr.length));
      return;
    case "assignment":
      if (isInternal(event.topic) && registeredBrokers.size < brokerCount)
        visit(spotIn("internal topic made short-handed", event.topic, event.replicas[0]?.length, brokerCount));
      return;
    case "transaction":
      if (event.step !== "committed" && event.step !== "aborted")
        visit(spotIn("in a transaction", event.step, history.readerOf(node) === node));
      return;
    case "transaction-state": {
      // What the coordinator has decided, against what the applications have asked for.
      const intents = [...senders.values()].flatMap(({ transaction }) =>
        transaction ? (transaction.intent ?? "none") : [],
      );
      const isUnasked = event.state === "PrepareCommit" && intents.length > 0 && !intents.includes("commit");
      visit(
        spotIn(
          isUnasked ? "commit that nobody asked for" : "coordinator at work",
          event.state,
          event.fence,
          intents.sort(),
        ),
      );
      return;
    }
    case "subscribe": {
      const config = plan.consumers.find(({ name }) => name === node)?.config;
      const isBack = history.milestones.some((each) => each.event.kind === "process-down" && each.node === node);
      if (isBack && config?.["group.instance.id"]) visit(spotIn("member returns unnoticed", config["group.protocol"]));
      return;
    }
    case "member-removed":
      visit(
        spotIn(
          senders.get(event.clientId)?.transaction ? "evicted in a transaction" : "coordinator at work",
          event.reason,
        ),
      );
      return;
    case "offsets-expired":
      visit(spotIn(event.wasAbandoned ? "coordinator at work" : "offsets of a live group expired", event.kind));
      return;
    case "retry":
    case "send-result":
      if (event.error !== "NONE")
        visit(spotIn("send in doubt", event.kind, event.error, senders.get(node)?.transaction !== undefined));
      return;
    case "log-start":
      // A record whose sender has yet to hear of it may be sent again.
      if ([...senders.values()].some(({ pendingCount }) => pendingCount > 0))
        visit(spotIn("deleted while in doubt", registeredBrokers.size));
      return;
    default:
      return;
  }
}

/** An outline that lasts until a record comes is another matter than one that passes at once. */
function spotOfReplicas(partition: PartitionHistory, isLasting: boolean): Spot {
  const outline = outlineOf(partition);
  const spot = (region: string, peril: number): Spot => ({
    region,
    peril,
    concerns: "brokers",
    code: 2 * outline.code + Number(isLasting),
  });
  // After a loss that Kafka allows, or while replicas are being moved, the dangers are usual.
  if (partition.uncleanElections.length > 0 || partition.diskLosses.length > 0) return spot("damaged replicas", 0);
  if (partition.assignment.length > partition.replicationFactor) return spot("moving replicas", 1);
  return spot(outline.danger, outline.peril);
}
