// A group under KIP-848. The coordinator makes the assignment, and each member moves to it by its own heartbeats.
// Follows ConsumerGroup and GroupMetadataManager. Where Kafka writes a record for each change, this writes the whole group.

import { assert } from "../../sim/assert.ts";
import { getOrCreate, listHas, sameItems } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { MS, msToUs } from "../../sim/time.ts";
import { SERVER_ASSIGNORS } from "../assignors/assignors.ts";
import { assertAssignment } from "../assignors/invariants.ts";
import type { Switches } from "../config/switches.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { MemberRemovedEvent } from "../protocol/events.ts";
import {
  type ConsumerGroupDescription,
  type ConsumerGroupHeartbeatRequest,
  type GroupMetadata,
  JOIN_EPOCH,
  LEAVE_EPOCH,
  type OffsetCommitRequest,
  type ServerAssignorName,
  STATIC_LEAVE_EPOCH,
  UNKNOWN_MEMBER,
} from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import { assertMemberEpochFences } from "./fencing-invariants.ts";
import { assertConsumerGroupChange } from "./group-invariants.ts";
import { type ConsumerGroupMember, reconcile } from "./reconciliation.ts";

export interface StoredConsumerGroup {
  readonly groupEpoch: number;
  /** The group epoch for which the members' targets were worked out. */
  readonly assignmentEpoch: number;
  readonly assignmentMs?: number;
  readonly partitionCounts: readonly (readonly [topic: string, count: number])[];
  readonly members: readonly ConsumerGroupMember[];
}

interface MemberIndex {
  readonly members: readonly ConsumerGroupMember[];
  readonly byId: ReadonlyMap<string, ConsumerGroupMember>;
  readonly byInstanceId: ReadonlyMap<string | null, ConsumerGroupMember>;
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
  /** The assignment that each member was last told by this coordinator, with its topics' ids. */
  private readonly told = new Map<string, string>();
  private index: MemberIndex | undefined = undefined;

  constructor(
    private readonly hosted: HostedPartitions,
    private readonly id: string,
    public state: StoredConsumerGroup,
    private readonly store: (state: StoredConsumerGroup) => void,
  ) {
    for (const member of state.members) this.restartTimers(member, undefined);
    for (const member of state.members) this.assertTimers(member);
    if (!isReconciled(state)) hosted.environment.context.probe("group-loaded-while-reconciling", id);
  }

  unload(): void {
    for (const memberId of this.timers.keys()) this.stopTimers(memberId);
  }

  /** Returns the member as it now is. */
  heartbeat(request: ConsumerGroupHeartbeatRequest): ConsumerGroupMember | ErrorName {
    const { memberId, groupInstanceId, clientId, memberEpoch, ownedPartitions } = request;
    const { context, switches } = this.hosted.environment;
    const known = this.find(memberId, groupInstanceId);
    const refusal = refusalOf(request, known, switches);
    if (refusal !== undefined) return refusal;
    // Kafka would let this member overwrite the other. No client changes its instance id and keeps its member id.
    if ((this.find(memberId, null) ?? known) !== known) return "FENCED_INSTANCE_ID";
    if (known !== undefined && memberEpoch >= JOIN_EPOCH && memberEpoch < known.memberEpoch)
      context.probe("heartbeat-in-earlier-epoch", this.id);
    if (known !== undefined && memberEpoch < JOIN_EPOCH) {
      // A static member returns at epoch 0, and its commits must count from then.
      const assignmentEpochs = Object.fromEntries(known.assigned.map((partition) => [partition, JOIN_EPOCH]));
      const gone = { ...known, memberEpoch, revoking: [], assignmentEpochs };
      this.timers.get(memberId)?.revocation.cancel();
      if (memberEpoch === LEAVE_EPOCH) this.remove(memberId, "left");
      else this.update({ ...this.state, members: this.state.members.map((each) => (each === known ? gone : each)) });
      return gone;
    }
    if (memberEpoch !== JOIN_EPOCH) {
      assert(known?.memberId === memberId, "a heartbeat was taken from outside the group");
      assert(
        memberEpoch === known.memberEpoch || memberEpoch === known.previousEpoch,
        "a heartbeat was taken from a fenced epoch",
      );
      if (memberEpoch !== known.memberEpoch)
        assert(
          ownedPartitions?.every((partition) => listHas(known.assigned, partition)),
          "a heartbeat was taken from an earlier epoch with a partition that the member has lost",
        );
    }
    const isReturning = known?.memberEpoch === STATIC_LEAVE_EPOCH;
    assert(
      isReturning || (known?.memberId ?? memberId) === memberId,
      "a member took the place of one that has not left",
    );
    if (isReturning) this.stopTimers(known.memberId);
    const last = known ?? NEW_MEMBER;
    const { topics, pattern } = subscriptionOf(request, known);
    const member = {
      memberEpoch: isReturning ? 0 : last.memberEpoch,
      previousEpoch: isReturning ? 0 : last.previousEpoch,
      state: last.state,
      target: last.target,
      assigned: last.assigned,
      revoking: last.revoking,
      assignmentEpochs: last.assignmentEpochs,
      memberId,
      groupInstanceId: groupInstanceId ?? known?.groupInstanceId ?? null,
      clientId,
      rebalanceTimeoutMs: request.rebalanceTimeoutMs ?? known?.rebalanceTimeoutMs ?? 0,
      topics,
      pattern,
      serverAssignor: request.serverAssignor ?? known?.serverAssignor ?? null,
      rackId: request.rackId ?? known?.rackId,
    };
    if (known !== undefined && request.matches === undefined && this.isAtRest(known, member)) {
      this.restartTimers(known, known);
      this.assertTimers(known);
      return known;
    }
    const members = known
      ? this.state.members.map((each) => (each === known ? member : each))
      : [...this.state.members, member];
    const group = this.withTargets(this.withMatches(members, request), known ? undefined : `${clientId} joined`);
    const before = group.members.find((each) => each.memberId === memberId) as ConsumerGroupMember;
    const isHeld = (partition: TopicPartition): boolean =>
      group.members.some((other) => other !== before && holds(other, partition));
    const after = reconcile(before, group.assignmentEpoch, ownedPartitions, isHeld, switches);
    if (after !== before)
      for (const partition of [...before.assigned, ...before.revoking])
        assert(
          holds(after, partition) || (ownedPartitions !== null && !listHas(ownedPartitions, partition)),
          "a partition was taken from a member that has not given it up",
        );
    if (after.state !== before.state && after.state !== "stable")
      context.probe(after.state === "unrevoked" ? "member-told-to-revoke" : "member-waits-for-release", this.id);
    this.update({ ...group, members: group.members.map((each) => (each === before ? after : each)) });
    this.restartTimers(after, before);
    this.assertTimers(after);
    if (after !== before)
      assertMemberEpochFences(this.id, before, after, (commit, isTransactional) =>
        this.commitRefusal(commit, isTransactional),
      );
    return after;
  }

  /** Notes what a member is answered, and says whether it must be told its assignment. A full request follows a failure. */
  isAssignmentDue(request: ConsumerGroupHeartbeatRequest, assignment: unknown): boolean {
    const { memberId, memberEpoch, rebalanceTimeoutMs, topics, regex, ownedPartitions } = request;
    if (memberEpoch < JOIN_EPOCH) return false;
    const isFull = rebalanceTimeoutMs !== null && (topics !== null || regex !== undefined) && ownedPartitions !== null;
    const [before, now] = [this.told.get(memberId), JSON.stringify(assignment)];
    this.told.set(memberId, now);
    return isFull || now !== before;
  }

  describe(): ConsumerGroupDescription {
    const { groupEpoch, assignmentEpoch, members } = this.state;
    const progress = groupEpoch > assignmentEpoch ? "Assigning" : isReconciled(this.state) ? "Stable" : "Reconciling";
    return {
      state: members.length === 0 ? "Empty" : progress,
      groupEpoch,
      assignmentEpoch,
      assignor: assignorOf(members),
      members,
    };
  }

  /** An admin client removes a member with LeaveGroup, by either of its ids. */
  evict({ memberId, groupInstanceId }: GroupMetadata): ErrorName {
    const member = this.find(memberId, groupInstanceId);
    if (member === undefined) return "UNKNOWN_MEMBER_ID";
    if (memberId !== UNKNOWN_MEMBER && memberId !== member.memberId) return "FENCED_INSTANCE_ID";
    this.remove(member.memberId, "left");
    return "NONE";
  }

  fetchRefusal(memberId: string, memberEpoch: number): ErrorName {
    const member = this.find(memberId, null);
    if (member === undefined) return "UNKNOWN_MEMBER_ID";
    return member.memberEpoch === memberEpoch ? "NONE" : "STALE_MEMBER_EPOCH";
  }

  /** Before KIP-1251 the epoch must be the member's latest, even if it has kept the partition throughout. */
  commitRefusal(
    { memberId, groupInstanceId, generationId, offsets }: Omit<OffsetCommitRequest, "api">,
    isTransactional: boolean,
  ): ErrorName {
    const { members } = this.state;
    const member = this.find(memberId, null);
    const namesNoMember = memberId === UNKNOWN_MEMBER && groupInstanceId === null;
    if (generationId < 0 && ((isTransactional && namesNoMember) || members.length === 0)) return "NONE";
    if (member === undefined) return "UNKNOWN_MEMBER_ID";
    if (member.memberEpoch === generationId) return "NONE";
    const isHeldSince = (partition: TopicPartition): boolean =>
      holds(member, partition) && (member.assignmentEpochs[partition] ?? member.memberEpoch) <= generationId;
    const mayBeOlder = this.hosted.environment.switches.commitCheckedPerPartition && generationId < member.memberEpoch;
    if (mayBeOlder && offsets.every(({ partition }) => isHeldSince(partition))) return "NONE";
    return isTransactional ? "ILLEGAL_GENERATION" : "STALE_MEMBER_EPOCH";
  }

  private find(memberId: string, groupInstanceId: string | null): ConsumerGroupMember | undefined {
    const { members } = this.state;
    if (this.index?.members !== members)
      this.index = {
        members,
        byId: new Map(members.map((each) => [each.memberId, each])),
        byInstanceId: new Map(members.map((each) => [each.groupInstanceId, each])),
      };
    return groupInstanceId === null ? this.index.byId.get(memberId) : this.index.byInstanceId.get(groupInstanceId);
  }

  /** Whether a heartbeat that describes a member in this way leaves the group as it is. Most do, and need no look at the others. */
  private isAtRest(known: ConsumerGroupMember, described: ConsumerGroupMember): boolean {
    const { groupEpoch, assignmentEpoch, partitionCounts } = this.state;
    return (
      groupEpoch === assignmentEpoch &&
      known.state === "stable" &&
      known.memberEpoch === assignmentEpoch &&
      isSame(described, known) &&
      partitionCounts.every(([topic, count]) => this.hosted.metadata.partitionCountOf(topic) === count)
    );
  }

  /** Patterns are matched at every heartbeat. Kafka does that in the background, and at most once in 10 s. */
  private withMatches(
    members: readonly ConsumerGroupMember[],
    { matches }: ConsumerGroupHeartbeatRequest,
  ): readonly ConsumerGroupMember[] {
    const matching = new Map<string, string[]>();
    return members.map((member) => {
      if (member.pattern === undefined || matches === undefined) return member;
      const { regex, namedTopics } = member.pattern;
      const found = getOrCreate(matching, regex, () =>
        this.hosted.metadata.topicNames.filter((topic) => matches(regex, topic)),
      );
      return { ...member, topics: [...new Set([...namedTopics, ...found.toSorted()])] };
    });
  }

  /** A new member, subscription or partition starts an epoch, and any new epoch brings new targets, unless the last are too recent. */
  private withTargets(members: readonly ConsumerGroupMember[], joining: string | undefined): StoredConsumerGroup {
    const { state, hosted } = this;
    const topics = [...new Set(members.flatMap((each) => each.topics))].sort();
    const partitionCounts = topics.map((topic) => [topic, hosted.metadata.partitionCountOf(topic)] as const);
    const hasSameTopics =
      `${partitionCounts}` === `${state.partitionCounts}` &&
      members.every(({ topics }, index) => {
        const earlier = state.members[index]?.topics ?? [];
        return topics === earlier || sameItems(topics.toSorted(), earlier.toSorted());
      });
    const reason = joining ?? (hasSameTopics ? undefined : "its topics changed");
    if (reason !== undefined) hosted.environment.context.emit({ kind: "rebalance-start", group: this.id, reason });
    const groupEpoch = state.groupEpoch + Number(reason !== undefined);
    if (groupEpoch === state.assignmentEpoch) return { ...state, members };
    const { context, switches } = hosted.environment;
    const nowMs = Math.floor(context.nowUs / MS);
    const isTooSoon =
      state.assignmentMs !== undefined &&
      nowMs <
        state.assignmentMs + hosted.environment.dynamicConfig.ofGroup(this.id, "group.consumer.assignment.interval.ms");
    if (switches.assignmentInterval && isTooSoon) {
      if (reason !== undefined) context.probe("targets-put-off", this.id);
      return { ...state, groupEpoch, partitionCounts, members };
    }
    const assign = SERVER_ASSIGNORS[assignorOf(members)];
    const subscribed = members.map(({ memberId, groupInstanceId, topics, target }) => ({
      memberId,
      groupInstanceId,
      subscription: { topics, ownedPartitions: target, generationId: 0 },
    }));
    const targets = assign(new Map(partitionCounts), subscribed, switches);
    assertAssignment(assignorOf(members), new Map(partitionCounts), subscribed, targets, switches);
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
    if (isSameGroup(state, this.state)) return;
    const { groupEpoch: generation, members } = state;
    assertConsumerGroupChange(this.state, state, this.hosted.environment.switches);
    this.state = state;
    this.store(state);
    if (members.length === 0 || !isReconciled(state)) return;
    const shares = members.map(({ clientId, memberId, assigned }) => ({ clientId, memberId, partitions: assigned }));
    this.hosted.environment.context.emit({ kind: "group-stable", group: this.id, generation, members: shares });
  }

  private restartTimers(member: ConsumerGroupMember, before: ConsumerGroupMember | undefined): void {
    const { context, dynamicConfig } = this.hosted.environment;
    const { session, revocation } = getOrCreate(this.timers, member.memberId, (memberId) => ({
      session: context.timer(() => this.remove(memberId, "session-timeout"), "liveness"),
      revocation: context.timer(() => this.remove(memberId, "rebalance-timeout")),
    }));
    session.setIn(msToUs(dynamicConfig.ofGroup(this.id, "group.consumer.session.timeout.ms")));
    if (member.state !== "unrevoked") revocation.cancel();
    else if (member !== before) revocation.setIn(msToUs(member.rebalanceTimeoutMs));
  }

  private assertTimers({ memberId, state }: ConsumerGroupMember): void {
    const timers = this.timers.get(memberId);
    assert(timers?.session.armed, "a member's session can never end");
    assert(
      timers.revocation.armed === (state === "unrevoked"),
      "a member's rebalance timeout disagrees with what it has to give up",
    );
  }

  private stopTimers(memberId: string): void {
    for (const timer of Object.values(this.timers.get(memberId) ?? {})) timer.cancel();
    this.timers.delete(memberId);
    this.told.delete(memberId);
  }
}

function subscriptionOf(
  request: ConsumerGroupHeartbeatRequest,
  known: ConsumerGroupMember | undefined,
): Pick<ConsumerGroupMember, "topics" | "pattern"> {
  const namedTopics = request.topics ?? known?.pattern?.namedTopics ?? known?.topics ?? [];
  const regex = request.regex ?? known?.pattern?.regex;
  return { topics: namedTopics, pattern: regex ? { regex, namedTopics } : undefined };
}

function assignorOf(members: readonly ConsumerGroupMember[]): ServerAssignorName {
  const votes = (name: string): number => members.filter(({ serverAssignor }) => serverAssignor === name).length;
  return votes("range") > votes("uniform") ? "range" : "uniform";
}

/** A heartbeat leaves the other members as the same objects, so their partitions are not read. */
function isSameGroup(left: StoredConsumerGroup, right: StoredConsumerGroup): boolean {
  return (
    isSame({ ...left, members: left.members.length }, { ...right, members: right.members.length }) &&
    left.members.every((member, index) => isSame(member, right.members[index]))
  );
}

function isSame(one: unknown, other: unknown): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}

function isReconciled({ groupEpoch, members }: StoredConsumerGroup): boolean {
  return members.every(({ state, memberEpoch }) => state === "stable" && memberEpoch === groupEpoch);
}

function holds({ assigned, revoking }: ConsumerGroupMember, partition: TopicPartition): boolean {
  return listHas(assigned, partition) || listHas(revoking, partition);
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
    ownedPartitions?.every((each) => listHas(known.assigned, each));
  return isOneBehind ? undefined : "FENCED_MEMBER_EPOCH";
}
