// What stands in a stuck client's way at the end of a run.

import { brokerHost } from "../../model/protocol/names.ts";
import type { NoProgress } from "../../spec/detect/instances.ts";
import type { History } from "../../spec/history/history.ts";
import type { PartitionHistory } from "../../spec/history/partition-history.ts";
import { counted, failureText, isrText } from "../words/phrases.ts";

export function finalState({ client, activity, partition }: NoProgress, history: History): string {
  const isOwn = (node: string): boolean => history.readerOf(node) === client;
  const failure = [...history.consumerFailures.values()].find(({ node }) => isOwn(node));
  if (failure !== undefined) return `${failure.node} has stopped with ${failureText(failure.event)}`;
  const last = history.sends.filter(({ sender, result }) => result !== undefined && isOwn(sender.name)).at(-1);
  const suffix = last === undefined || last.isAcked ? "" : `; its last send failed with ${last.result}`;
  const reader = partition.readers.get(client ?? "");
  if (activity === "commits" && reader !== undefined)
    return `it has read to offset ${reader.lastReadOffset}, and has committed ${reader.committedOffset < 0 ? "none" : reader.committedOffset}${suffix}`;
  const { lastStableOffset, highWatermark = 0 } = partition.finalLog ?? {};
  if (
    activity === "reads" &&
    lastStableOffset !== undefined &&
    lastStableOffset < highWatermark &&
    reader?.position === lastStableOffset
  )
    return `an open transaction holds the last stable offset at ${lastStableOffset}`;
  return standing(partition, history) + suffix;
}

/** How the state on record differs from what the brokers are doing. */
function standing({ state, actingLeader, replicas }: PartitionHistory, { sends }: History): string {
  if (state === undefined || state.leader < 0) return "it has no leader";
  const leader = brokerHost(state.leader);
  if (actingLeader !== undefined) {
    const uncommitted = actingLeader.sendIds.values
      .subarray(actingLeader.highWatermark)
      .filter((id) => !sends.healthCheckIds.has(id)).length;
    return `${leader} leads with ISR ${isrText(state.isr)}${uncommitted > 0 ? `, and has ${counted(uncommitted, "uncommitted record")}` : ""}`;
  }
  const pretender = [...replicas.values()].find(({ role }) => role?.isLeader);
  const reality = pretender
    ? `${pretender.node} leads in epoch ${pretender.role?.leaderEpoch}`
    : "it was never told so";
  return `${leader} is on record as leader in epoch ${state.leaderEpoch}, but ${reality}`;
}
