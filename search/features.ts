// The coverage features that a run can reach. As in a fuzzer, a feature is a situation, whichever hosts are in it.
// Like features make a category, whose priority says how near Kafka then is to breaking a promise, going by the promises
// alone. A category's name is hashed into its features' ids, so changing it changes what a seed finds.

import { javaHashCode } from "../model/protocol/hashes.ts";
import { brokerHost, isInternal } from "../model/protocol/names.ts";
import type { Cluster } from "../scenarios/run/cluster.ts";
import type { RunEvent } from "../spec/history/events.ts";
import type { History } from "../spec/history/history.ts";
import type { PartitionHistory } from "../spec/history/partition-history.ts";
import { abstractStateOf } from "./replica-states.ts";

export interface Feature {
  readonly category: string;
  /** From 0 to 4. Each step doubles the category's share of the search. */
  readonly priority: number;
  /** Whom the next fault had best be aimed at. */
  readonly concerns: "brokers" | "clients" | "anyone";
  /** Tells the feature from the others in its category. */
  readonly code: number;
  /** The index of a fault that it may pay to end at this very instant. */
  readonly faultToEnd?: number | undefined;
}

export type Visit = (feature: Feature) => void;

// biome-ignore format: a table
const CATEGORIES = {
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

export function featureIn(category: keyof typeof CATEGORIES, ...traits: unknown[]): Feature {
  const [priority, concerns] = CATEGORIES[category];
  return { category, priority, concerns, code: javaHashCode(String(traits)) };
}

export function visitLateMessage(
  api: string,
  sender: string,
  { senders, startedBrokers }: History,
  visit: Visit,
): void {
  if (HARMLESS_APIS.includes(api) && !startedBrokers.has(sender)) return;
  const transaction = senders.get(sender)?.transaction;
  if (transaction !== undefined)
    visit(featureIn("late message in a transaction", api, transaction.lastCall?.event.step));
  else visit(featureIn(startedBrokers.has(sender) ? "late message from a broker" : "late message from a client", api));
}

/** Calls `visit` for each feature that the event marks. The history has already taken the event in. */
export function visitFeatures(event: RunEvent, node: string, { history, plan }: Cluster, visit: Visit): void {
  const { registeredBrokers, startedBrokers, brokerCount, controller, senders } = history;
  switch (event.kind) {
    case "append":
    case "become-leader":
    case "become-follower":
    case "truncate":
      if (!isInternal(event.partition) && (event.kind !== "append" || event.asLeader))
        visit(featureOfReplicas(history.partition(event.partition), event.kind === "append"));
      return;
    case "partition-state": {
      const { state, previous, writer } = event;
      const partition = history.partition(event.partition);
      if (isInternal(event.partition)) {
        if (state.leader < 0)
          visit(featureIn("no coordinator", partition.assignment.length, registeredBrokers.size, brokerCount));
        return;
      }
      visit(featureOfReplicas(partition, false));
      if (writer !== controller && writer !== brokerHost(state.leader))
        visit(featureIn("deposed controller writes", state.leader === previous?.leader, state.isr.length));
      const endOffset = partition.replicas.get(brokerHost(state.leader))?.sendIds.length ?? Number.POSITIVE_INFINITY;
      if ([...partition.readers.values()].some(({ position }) => position > endOffset))
        visit(featureIn("reader ahead of the leader", partition.diskLosses.length > 0, partition.assignment.length));
      return;
    }
    case "broker-failure":
    case "broker-startup":
    case "preferred-election":
    case "controller-elected":
      visit(
        featureIn("controller at work", event.kind, node === controller, registeredBrokers.size, startedBrokers.size),
      );
      return;
    case "control-refused":
      visit(featureIn("two controllers", event.api, event.error));
      return;
    case "isr-update-failed":
      visit(featureIn("ISR change refused", event.error, event.isr.length));
      return;
    case "assignment":
      if (isInternal(event.topic) && registeredBrokers.size < brokerCount)
        visit(featureIn("internal topic made short-handed", event.topic, event.replicas[0]?.length, brokerCount));
      return;
    case "transaction":
      if (event.step !== "committed" && event.step !== "aborted")
        visit(featureIn("in a transaction", event.step, history.readerOf(node) === node));
      return;
    case "transaction-state": {
      // What the coordinator has decided, against what the applications have asked for.
      const intents = [...senders.values()].flatMap(({ transaction }) =>
        transaction ? (transaction.lastCall?.event.step ?? "none") : [],
      );
      const isUnasked = event.state === "PrepareCommit" && intents.length > 0 && !intents.includes("commit");
      visit(
        featureIn(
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
      if (isBack && config?.["group.instance.id"])
        visit(featureIn("member returns unnoticed", config["group.protocol"]));
      return;
    }
    case "member-removed":
      visit(
        featureIn(
          senders.get(event.clientId)?.transaction ? "evicted in a transaction" : "coordinator at work",
          event.reason,
        ),
      );
      return;
    case "offsets-expired":
      visit(featureIn(event.wasAbandoned ? "coordinator at work" : "offsets of a live group expired", event.kind));
      return;
    case "retry":
    case "send-result":
      if (event.error !== "NONE")
        visit(featureIn("send in doubt", event.kind, event.error, senders.get(node)?.transaction !== undefined));
      return;
    case "log-start":
      // A record whose sender has yet to hear of it may be sent again.
      if ([...senders.values()].some(({ pendingCount }) => pendingCount > 0))
        visit(featureIn("deleted while in doubt", registeredBrokers.size));
      return;
    default:
      return;
  }
}

/** A state that lasts until a record comes is another matter than one that passes at once. */
function featureOfReplicas(partition: PartitionHistory, isLasting: boolean): Feature {
  const state = abstractStateOf(partition);
  const feature = (category: string, priority: number): Feature => ({
    category,
    priority,
    concerns: "brokers",
    code: 2 * state.code + Number(isLasting),
  });
  // After a loss that Kafka allows, or while replicas are being moved, the dangers are usual.
  if (partition.uncleanElections.length > 0 || partition.diskLosses.length > 0) return feature("damaged replicas", 0);
  if (partition.assignment.length > partition.replicationFactor) return feature("moving replicas", 1);
  return feature(state.danger, state.priority);
}
