// A group under KIP-848. The coordinator makes the assignment, and each member moves to it by its own heartbeats.
// Follows ConsumerGroup and GroupMetadataManager. Where Kafka writes a record for each change, this writes the whole group.

import { getOrCreate } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { MS, msToUs } from "../../sim/time.ts";
import { SERVER_ASSIGNORS } from "../assignors/assignors.ts";
import type { Switches } from "../config/switches.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { MemberRemovedEvent } from "../protocol/events.ts";
import {
  type ConsumerGroupHeartbeatRequest,
  JOIN_EPOCH,
  LEAVE_EPOCH,
  type OffsetCommitRequest,
  STATIC_LEAVE_EPOCH,
} from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import { type ConsumerGroupMember, reconcile } from "./reconciliation.ts";

export interface StoredConsumerGroup {
  readonly groupEpoch: number;
  /** The group epoch for which the members' targets were worked out. */
  readonly assignmentEpoch: number;
  readonly assignmentMs?: number;
  readonly partitionCounts: readonly (readonly [topic: string, count: number])[];
  readonly members: readonly ConsumerGroupMember[];
}

export const NEW_CONSUMER_GROUP: StoredConsumerGroup = {
  groupEpoch: 0,
  assignmentEpoch: 0,
  partitionCounts: [],
  members: [],
};

const NEW_MEMBER = {
  memberEpoch: 0,
  previousEpoch: -1,
  state: "stable",
  target: [],
  assigned: [],
  revoking: [],
  assignmentEpochs: {},
} as const;

export class ConsumerGroup {
  private readonly timers = new Map<string, { readonly session: Timer; readonly revocation: Timer }>();

  constructor(
    private readonly hosted: HostedPartitions,
    private readonly id: string,
    public state: StoredConsumerGroup,
    private readonly store: (state: StoredConsumerGroup) => void,
  ) {
    for (const member of state.members) this.restartTimers(member, undefined);
  }

  unload(): void {
    for (const memberId of this.timers.keys()) this.stopTimers(memberId);
  }

  /** Returns the member as it now is. */
  heartbeat(request: ConsumerGroupHeartbeatRequest): ConsumerGroupMember | ErrorName {
    const {
      memberId,
      groupInstanceId,
      clientId,
      rebalanceTimeoutMs,
      topics,
      serverAssignor,
      memberEpoch,
      ownedPartitions,
    } = request;
    const { switches } = this.hosted.environment;
    const known = this.state.members.find((each) =>
      groupInstanceId === null ? each.memberId === memberId : each.groupInstanceId === groupInstanceId,
    );
    const refusal = refusalOf(request, known, switches);
    if (refusal !== undefined) return refusal;
    if (known !== undefined && memberEpoch < JOIN_EPOCH) {
      const gone = { ...known, memberEpoch, revoking: [] };
      this.timers.get(memberId)?.revocation.cancel();
      if (memberEpoch === LEAVE_EPOCH) this.remove(memberId, "left");
      else this.update({ ...this.state, members: this.state.members.map((each) => (each === known ? gone : each)) });
      return gone;
    }
    const isReturning = known?.memberEpoch === STATIC_LEAVE_EPOCH;
    if (isReturning) this.stopTimers(known.memberId);
    const member = {
      ...NEW_MEMBER,
      ...known,
      ...(isReturning && { memberEpoch: 0, previousEpoch: 0 }),
      memberId,
      groupInstanceId,
      clientId,
      rebalanceTimeoutMs,
      topics,
      serverAssignor,
    };
    const group = this.withTargets(
      known ? this.state.members.map((each) => (each === known ? member : each)) : [...this.state.members, member],
      known ? undefined : `${clientId} joined`,
    );
    const before = group.members.find((each) => each.memberId === memberId) as ConsumerGroupMember;
    const isHeld = (partition: TopicPartition): boolean =>
      group.members.some((other) => other !== before && holds(other, partition));
    const after = reconcile(before, group.assignmentEpoch, ownedPartitions, isHeld, switches);
    this.update({ ...group, members: group.members.map((each) => (each === before ? after : each)) });
    this.restartTimers(after, before);
    return after;
  }

  /** Before KIP-1251 the epoch must be the member's latest, even if it has kept the partition throughout. */
  commitRefusal(
    { memberId, generationId, offsets }: Omit<OffsetCommitRequest, "api">,
    isTransactional: boolean,
  ): ErrorName {
    const { members } = this.state;
    const member = members.find((each) => each.memberId === memberId);
    if (generationId < 0 && (isTransactional || members.length === 0)) return "NONE";
    if (member === undefined) return "UNKNOWN_MEMBER_ID";
    if (member.memberEpoch === generationId) return "NONE";
    const isHeldSince = (partition: TopicPartition): boolean =>
      holds(member, partition) && (member.assignmentEpochs[partition] ?? member.memberEpoch) <= generationId;
    const mayBeOlder = this.hosted.environment.switches.commitCheckedPerPartition && generationId < member.memberEpoch;
    if (mayBeOlder && offsets.every(({ partition }) => isHeldSince(partition))) return "NONE";
    return isTransactional ? "ILLEGAL_GENERATION" : "STALE_MEMBER_EPOCH";
  }

  /** A new member or a new partition starts an epoch, and any new epoch brings new targets, unless the last are too recent. */
  private withTargets(members: readonly ConsumerGroupMember[], joining: string | undefined): StoredConsumerGroup {
    const { state, hosted } = this;
    const topics = [...new Set(members.flatMap((each) => each.topics))].sort();
    const partitionCounts = topics.map((topic) => [topic, hosted.metadata.describe(topic)?.length ?? 0] as const);
    const reason = joining ?? (`${partitionCounts}` === `${state.partitionCounts}` ? undefined : "its topics changed");
    if (reason !== undefined) hosted.environment.context.emit({ kind: "rebalance-start", group: this.id, reason });
    const groupEpoch = state.groupEpoch + Number(reason !== undefined);
    if (groupEpoch === state.assignmentEpoch) return { ...state, members };
    const { context, switches } = hosted.environment;
    const nowMs = Math.floor(context.nowUs / MS);
    const isTooSoon =
      state.assignmentMs !== undefined &&
      nowMs < state.assignmentMs + hosted.environment.config["group.consumer.assignment.interval.ms"];
    if (switches.assignmentInterval && isTooSoon) return { ...state, groupEpoch, partitionCounts, members };
    const votes = (name: string): number => members.filter(({ serverAssignor }) => serverAssignor === name).length;
    const assign = SERVER_ASSIGNORS[votes("range") > votes("uniform") ? "range" : "uniform"];
    const subscribed = members.map(({ memberId, groupInstanceId, topics, target }) => ({
      memberId,
      groupInstanceId,
      subscription: { topics, ownedPartitions: target, generationId: 0 },
    }));
    const targets = assign(new Map(partitionCounts), subscribed, switches);
    return {
      groupEpoch,
      assignmentEpoch: groupEpoch,
      assignmentMs: nowMs,
      partitionCounts,
      members: members.map((each) => ({ ...each, target: targets.get(each.memberId) ?? [] })),
    };
  }

  private remove(memberId: string, reason: MemberRemovedEvent["reason"]): void {
    const { state, id: group } = this;
    const { context } = this.hosted.environment;
    const { clientId } = state.members.find((each) => each.memberId === memberId) as ConsumerGroupMember;
    this.stopTimers(memberId);
    context.emit({ kind: "member-removed", group, clientId, memberId, groupEpoch: state.groupEpoch, reason });
    context.emit({ kind: "rebalance-start", group, reason: `${clientId} ${reason === "left" ? "left" : "timed out"}` });
    this.update({
      ...state,
      groupEpoch: state.groupEpoch + 1,
      members: state.members.filter((each) => each.memberId !== memberId),
    });
  }

  private update(state: StoredConsumerGroup): void {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    const { groupEpoch: generation, members } = state;
    this.state = state;
    this.store(state);
    if (members.length === 0 || members.some((each) => each.state !== "stable" || each.memberEpoch !== generation))
      return;
    const shares = members.map(({ clientId, memberId, assigned }) => ({ clientId, memberId, partitions: assigned }));
    this.hosted.environment.context.emit({ kind: "group-stable", group: this.id, generation, members: shares });
  }

  private restartTimers(member: ConsumerGroupMember, before: ConsumerGroupMember | undefined): void {
    const { context, config } = this.hosted.environment;
    const { session, revocation } = getOrCreate(this.timers, member.memberId, (memberId) => ({
      session: context.timer(() => this.remove(memberId, "session-timeout")),
      revocation: context.timer(() => this.remove(memberId, "rebalance-timeout")),
    }));
    session.setIn(msToUs(config["group.consumer.session.timeout.ms"]));
    if (member.state !== "unrevoked") revocation.cancel();
    else if (member !== before) revocation.setIn(msToUs(member.rebalanceTimeoutMs));
  }

  private stopTimers(memberId: string): void {
    for (const timer of Object.values(this.timers.get(memberId) ?? {})) timer.cancel();
    this.timers.delete(memberId);
  }
}

function holds({ assigned, revoking }: ConsumerGroupMember, partition: TopicPartition): boolean {
  return assigned.includes(partition) || revoking.includes(partition);
}

/** A member that missed one response may still use its previous epoch, if it holds nothing that it should not. */
function refusalOf(
  { memberId, groupInstanceId, memberEpoch, ownedPartitions }: ConsumerGroupHeartbeatRequest,
  known: ConsumerGroupMember | undefined,
  { rejoinAtEpochZero }: Switches,
): ErrorName | undefined {
  if (known === undefined) return memberEpoch === JOIN_EPOCH ? undefined : "UNKNOWN_MEMBER_ID";
  if (groupInstanceId !== null && memberEpoch === JOIN_EPOCH)
    return known.memberEpoch === STATIC_LEAVE_EPOCH ? undefined : "UNRELEASED_INSTANCE_ID";
  if (known.memberId !== memberId) return "FENCED_INSTANCE_ID";
  if (memberEpoch < JOIN_EPOCH || memberEpoch === known.memberEpoch) return undefined;
  if (memberEpoch === JOIN_EPOCH && rejoinAtEpochZero) return undefined;
  const isOneBehind =
    memberEpoch === known.previousEpoch &&
    memberEpoch < known.memberEpoch &&
    ownedPartitions?.every((each) => known.assigned.includes(each));
  return isOneBehind ? undefined : "FENCED_MEMBER_EPOCH";
}
