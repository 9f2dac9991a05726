// One sentence for each milestone that a story may tell of, and how much it matters.

import type { PartitionStateEvent, TruncateEvent } from "../../model/events.ts";
import { brokerHost } from "../../model/protocol/names.ts";
import { sameItems } from "../../sim/collections.ts";
import type { Entry, FaultEvent } from "../history/events.ts";
import type { History } from "../history/history.ts";
import { isrText, listed, offsetRange } from "./phrases.ts";

/** When a story is too long, the steps with the highest number go first. */
export const Rank = { Election: 0, Cause: 1, Consequence: 2, Background: 3 } as const;
export type Rank = (typeof Rank)[keyof typeof Rank];

export type Narration = readonly [rank: Rank, text: string];

export function narrate({ event, node }: Entry, history: History): Narration | undefined {
  switch (event.kind) {
    case "fault-start":
      return [Rank.Cause, faultStart(event)];
    case "fault-end":
      return [Rank.Background, faultEnd(event)];
    case "partition-state":
      return stateChange(event, history);
    case "truncate":
      return [Rank.Background, truncation(node, event)];
    case "controller-elected":
      return [
        Rank.Consequence,
        `${brokerHost(event.brokerId)} becomes the controller, in controller epoch ${event.controllerEpoch}`,
      ];
    case "preferred-election":
      return [Rank.Background, `the controller, ${node}, takes up a preferred election for ${event.partition}`];
    case "session-expired":
      return [Rank.Background, `the ZooKeeper session of ${event.host} expires`];
    case "control-refused":
      return event.api === "LeaderAndIsr"
        ? [Rank.Consequence, `${node} refuses new state from ${brokerHost(event.controllerId)} with ${event.error}`]
        : undefined;
    case "isr-update-failed":
      return [
        Rank.Cause,
        `${node} fails to set the ISR of ${event.partition} to ${isrText(event.isr)} from its version ${event.partitionEpoch}: ${event.error}`,
      ];
    case "fetcher-failed":
      return [
        Rank.Cause,
        `${node} stops copying ${event.partition}: the leader's batch at ${event.baseOffset} overlaps its log, which ends at ${event.logEndOffset}`,
      ];
    case "exit":
      return event.reason === "stopped" ? undefined : [Rank.Background, `${node} exits: ${event.reason}`];
    case "position":
      if (event.reason === "start") return undefined;
      return [
        Rank.Cause,
        `${node} finds ${event.reason === "truncation" ? "that the log was truncated" : "its position out of range"}, and moves from offset ${event.previousOffset} of ${event.partition} to ${event.offset}`,
      ];
    case "consumer-failed":
      return [Rank.Cause, `${node} stops with ${event.exception} on ${event.partition}`];
    default:
      return undefined;
  }
}

export function truncation(
  node: string,
  { partition, rule, offset, previousEndOffset, logEndOffset }: TruncateEvent,
): string {
  if (logEndOffset > previousEndOffset)
    return `${node} has fallen behind retention, and restarts its log of ${partition} at offset ${logEndOffset}`;
  const where = {
    "high-watermark": "its own high watermark",
    "leader-epoch": "the end of its epoch on the leader",
    "out-of-range": "the leader's log",
  }[rule];
  return `${node} truncates ${partition} to ${where} (${logEndOffset}), dropping ${offsetRange(offset, previousEndOffset)}`;
}

function stateChange(event: PartitionStateEvent, history: History): Narration | undefined {
  const { partition, state, previous, writer } = event;
  if (previous === undefined) return undefined;
  const isr = isrText(state.isr);
  const writerIsDeposed = history.milestones.some(
    (entry) =>
      entry.event.kind === "controller-elected" &&
      entry.event.controllerEpoch > state.controllerEpoch &&
      isBefore(history, entry.event, event),
  );
  const deposed =
    writerIsDeposed && state.leaderEpoch > previous.leaderEpoch
      ? `${writer}, a deposed controller, records in ZooKeeper that `
      : "";
  if (state.leader !== previous.leader) {
    if (state.leader < 0) return [Rank.Consequence, `${deposed}${partition} has no leader; its ISR is ${isr}`];
    const isUnclean = history.partition(partition).uncleanElections.some((entry) => entry.event === event);
    const how = isUnclean ? " from outside the ISR" : "";
    return [
      Rank.Election,
      `${deposed}${brokerHost(state.leader)} is elected leader of ${partition}${how}, in epoch ${state.leaderEpoch} with ISR ${isr}`,
    ];
  }
  if (state.isr.length === previous.isr.length) return undefined;
  const change = state.isr.length < previous.isr.length ? "shrinks" : "grows";
  return [deposed ? Rank.Cause : Rank.Consequence, `${deposed}the ISR of ${partition} ${change} to ${isr}`];
}

function isBefore({ milestones }: History, first: Entry["event"], second: Entry["event"]): boolean {
  return milestones.find(({ event }) => event === first || event === second)?.event === first;
}

function faultStart({ spec, targets, others }: FaultEvent): string {
  const who = listed(targets);
  const verb = (one: string, many: string): string => `${who} ${targets.length === 1 ? one : many}`;
  const peers = spec.from === undefined ? "everything else" : listed(others);
  const between = sameItems(targets, others)
    ? `among ${who}`
    : `between ${who}${targets.length > 1 ? " on one side," : ""} and ${peers}`;
  const route = {
    both: between,
    outbound: `from ${who} to ${peers}`,
    inbound: `from ${peers} to ${who}`,
  }[spec.direction ?? "both"];
  switch (spec.do) {
    case "stop":
      return `${verb("is", "are")} shut down`;
    case "kill":
      return verb("crashes", "crash");
    case "power-loss":
      return `${verb("loses", "lose")} power`;
    case "wipe":
      return verb("crashes and loses its disk", "crash and lose their disks");
    case "pause":
      return verb("pauses", "pause");
    case "slow-disk":
      return `the disk of ${who} slows down`;
    case "partition":
      return `the network is cut ${route}`;
    case "slow-network":
      return `the network slows down ${route}`;
    case "disconnect":
      return `the connections ${route} are reset`;
    case "delay":
      return `${heldMessages(spec)} ${route} are held up`;
    case "create-topic":
      return `an operator creates the topic ${spec.topic}`;
    case "add-partitions":
      return `an operator raises ${spec.topic} to ${spec.partitions} partitions`;
    case "reassign":
      return `an operator reassigns ${spec.partition} to brokers [${[spec.replicas].flat().join(", ")}]`;
    case "elect-preferred":
      return "an operator asks for a preferred leader election";
    case "move-controller":
      return "an operator deletes the controller's znode";
  }
}

function faultEnd({ spec, targets }: FaultEvent): string {
  const who = listed(targets);
  const s = targets.length === 1 ? "s" : "";
  switch (spec.do) {
    case "pause":
      return `${who} resume${s}`;
    case "delay":
      return `the held ${heldMessages(spec)} of ${who} go through`;
    case "partition":
    case "slow-network":
      return `the network around ${who} heals`;
    case "slow-disk":
      return `the disk of ${who} recovers`;
    default:
      return `${who} restart${s}`;
  }
}

function heldMessages({ requests, responses }: FaultEvent["spec"]): string {
  const kinds = [requests && `${listed(requests)} requests`, responses && `${listed(responses)} responses`].filter(
    Boolean,
  );
  return kinds.join(" and ") || "requests";
}
