// What a coordinator does with JoinGroup, SyncGroup, Heartbeat and LeaveGroup, once it has found the group.

import { assert } from "../../sim/assert.ts";
import { msToUs, SECOND } from "../../sim/time.ts";
import type { ErrorName } from "../protocol/errors.ts";
import {
  type GroupMetadata,
  type JoinGroupRequest,
  type JoinGroupResponse,
  type MemberAssignment,
  newMemberId,
  type SyncGroupRequest,
  type SyncGroupResponse,
  UNKNOWN_MEMBER,
} from "../protocol/group-messages.ts";
import { carries } from "../protocol/versions.ts";
import { type Group, joinRefusal } from "./group.ts";
import { assertGroupAtRest } from "./group-invariants.ts";
import { commonProtocols, electProtocol, type Member } from "./member.ts";

const NEW_MEMBER_TIMEOUT_US = 300 * SECOND;

type RespondToJoin = (response: JoinGroupResponse) => void;

export function join(group: Group, request: JoinGroupRequest, respond: RespondToJoin): void {
  const { memberId, clientId, protocols } = request;
  const pending = group.pending.get(memberId);
  if (commonProtocols([request, ...group.members.values()]).length === 0) {
    respond(joinRefusal("INCONSISTENT_GROUP_PROTOCOL", memberId));
  } else if (memberId === UNKNOWN_MEMBER) {
    joinWithoutId(group, request, respond);
  } else if (pending !== undefined && request.groupInstanceId !== null) {
    // Only a dynamic member is handed an id to join with, and Kafka throws.
    respond(joinRefusal("UNKNOWN_SERVER_ERROR", memberId));
  } else if (pending !== undefined) {
    pending.cancel();
    group.pending.delete(memberId);
    admit(group, request, memberId, respond);
  } else {
    const member = group.authenticate({ generationId: group.generationId, ...request });
    if (typeof member === "string") {
      group.environment.context.probe("join-with-stale-id", group.id);
      respond(joinRefusal(member, memberId));
      return;
    }
    const isUnchanged = JSON.stringify(protocols) === JSON.stringify(member.protocols);
    const isStableFollower = group.state === "Stable" && memberId !== group.leaderId;
    if (isUnchanged && (isStableFollower || group.state === "CompletingRebalance")) {
      group.environment.context.probe("join-repeated", group.id);
      respond(group.joinResponse(member));
      return;
    }
    hold(group, member, request, respond);
    group.rebalance(`${clientId} joined again`);
  }
}

function joinWithoutId(group: Group, request: JoinGroupRequest, respond: RespondToJoin): void {
  const { context, switches } = group.environment;
  const { groupInstanceId, clientId, sessionTimeoutMs } = request;
  const memberId = newMemberId(groupInstanceId ?? clientId, context.random("member ids"));
  const predecessor = group.staticMember(groupInstanceId);
  if (predecessor !== undefined) {
    replaceStaticMember(group, predecessor, { ...request, memberId }, respond);
  } else if (switches.memberIdRequired && groupInstanceId === null && carries(request, "memberIdRequired")) {
    const expiry = context.after(msToUs(sessionTimeoutMs), () => {
      context.probe("member-id-never-used", group.id);
      group.pending.delete(memberId);
      group.completeJoinIfAllIn();
    });
    group.pending.set(memberId, expiry);
    respond(joinRefusal("MEMBER_ID_REQUIRED", memberId));
  } else {
    admit(group, request, memberId, respond);
  }
}

function admit(group: Group, request: JoinGroupRequest, memberId: string, respond: RespondToJoin): void {
  const { groupInstanceId, clientId, sessionTimeoutMs, rebalanceTimeoutMs, protocols } = request;
  const member = group.add({
    memberId,
    groupInstanceId,
    clientId,
    sessionTimeoutMs,
    rebalanceTimeoutMs,
    protocols,
    assignment: [],
  });
  hold(group, member, request, respond);
  member.isNew = group.environment.switches.newMemberJoinExpires;
  if (member.isNew) member.session.setIn(NEW_MEMBER_TIMEOUT_US);
  group.rebalance(`${clientId} joined`);
}

function hold(group: Group, member: Member, request: JoinGroupRequest, respond: RespondToJoin): void {
  const { protocols, sessionTimeoutMs, rebalanceTimeoutMs } = request;
  // An earlier join can still be held on a connection that the client has given up. Answering it frees that connection.
  group.answerJoin(member, joinRefusal("REBALANCE_IN_PROGRESS", member.memberId));
  member.protocols = protocols;
  if (group.environment.switches.rejoinUpdatesTimeouts) Object.assign(member, { sessionTimeoutMs, rebalanceTimeoutMs });
  member.awaitingJoin = respond;
}

/** A static member that returns to a stable group gets its old assignment under a new id, which fences the old one. */
function replaceStaticMember(group: Group, member: Member, request: JoinGroupRequest, respond: RespondToJoin): void {
  group.environment.context.probe("static-member-replaced", group.id);
  const oldId = member.memberId;
  const oldLeader = group.leaderId;
  const { protocols, sessionTimeoutMs, rebalanceTimeoutMs } = member;
  const rename = (memberId: string): void => {
    if (group.leaderId === member.memberId) group.leaderId = memberId;
    group.members.delete(member.memberId);
    member.memberId = memberId;
    group.members.set(memberId, member);
    group.touch(member);
  };
  group.answerJoin(member, joinRefusal("FENCED_INSTANCE_ID", oldId));
  group.answerSync(member, "FENCED_INSTANCE_ID");
  rename(request.memberId);
  hold(group, member, request, respond);
  const { staticRejoinIsStored, staticRejoinRestartsRebalance, staticLeaderStaysLeader } = group.environment.switches;
  const canSlipIn =
    group.state === "Stable" || (group.state === "CompletingRebalance" && !staticRejoinRestartsRebalance);
  if (!canSlipIn || electProtocol([...group.members.values()]) !== group.protocolName) {
    group.rebalance(`${request.clientId} came back`);
    return;
  }
  const answer = (error: ErrorName): void => {
    // If a rebalance has begun meanwhile, the held join has become part of it.
    if (group.state === "PreparingRebalance" || member.awaitingJoin !== respond) return;
    if (error !== "NONE") {
      Object.assign(member, { sessionTimeoutMs, rebalanceTimeoutMs });
      // The old coordinator notes the protocols only after it has replaced them.
      if (group.environment.switches.coordinatorRuntime) member.protocols = protocols;
      rename(oldId);
    }
    group.touch(member);
    // A returning leader must not make an assignment that would be ignored. Before KIP-814 it is told that it does not lead.
    const quiet =
      staticLeaderStaysLeader && carries(request, "staticLeaderStaysLeader")
        ? { skipAssignment: member.memberId === group.leaderId }
        : { leader: oldLeader, members: [] };
    group.answerJoin(member, error === "NONE" ? { ...group.joinResponse(member), ...quiet } : joinRefusal(error));
  };
  if (staticRejoinIsStored)
    group.store(
      group.toStored(({ assignment, assignmentBytes }) => ({ partitions: assignment, bytes: assignmentBytes })),
      answer,
    );
  else answer("NONE");
}

export function sync(group: Group, request: SyncGroupRequest, respond: (response: SyncGroupResponse) => void): void {
  const member = group.authenticate(request);
  if (typeof member === "string" || group.state === "PreparingRebalance") {
    respond({ api: "SyncGroup", error: typeof member === "string" ? member : "REBALANCE_IN_PROGRESS", partitions: [] });
    return;
  }
  group.answerSync(member, "REBALANCE_IN_PROGRESS");
  assert(request.generationId === group.generationId, "a SyncGroup was taken from another generation");
  member.awaitingSync = respond;
  member.hasSynced = true;
  if (group.state === "Stable") group.answerSync(member, "NONE");
  else if (member.memberId === group.leaderId) storeAssignment(group, request);
}

/** Nobody hears the assignment until it is committed to the log. */
function storeAssignment(group: Group, { assignments, generationId, memberId }: SyncGroupRequest): void {
  assert(memberId === group.leaderId, "an assignment was taken from a member that does not lead");
  const assignmentOf = ({ memberId }: Member): MemberAssignment =>
    assignments.find((each) => each.memberId === memberId) ?? { partitions: [] };
  const { context } = group.environment;
  context.probe("assignment-being-stored", group.id);
  group.store(group.toStored(assignmentOf), (error) => {
    if (group.state !== "CompletingRebalance" || group.generationId !== generationId) {
      context.probe("assignment-outdated-when-stored", group.id);
      return;
    }
    if (error !== "NONE") {
      context.probe("assignment-not-stored", group.id);
      group.answerSyncs(error);
      group.rebalance("its assignment could not be stored");
      return;
    }
    for (const member of group.members.values())
      ({ partitions: member.assignment, bytes: member.assignmentBytes } = assignmentOf(member));
    assert(group.generationId === generationId, "a generation got the assignment of another");
    group.enter("Stable");
    const members = Array.from(group.members.values(), ({ clientId, assignment }) => ({
      clientId,
      partitions: assignment,
    }));
    context.emit({ kind: "group-stable", group: group.id, generation: generationId, members });
    group.answerSyncs("NONE");
    assertGroupAtRest(group);
  });
}

/** This is how a member learns of a rebalance. */
export function heartbeat(group: Group, request: GroupMetadata): ErrorName {
  const member = group.authenticate(request);
  const isEarly = group.state === "CompletingRebalance" && !group.environment.switches.heartbeatOkWhileCompleting;
  if (isEarly && group.members.has(request.memberId)) return "REBALANCE_IN_PROGRESS";
  if (typeof member === "string") return member;
  group.touch(member);
  return group.state === "PreparingRebalance" ? "REBALANCE_IN_PROGRESS" : "NONE";
}

export function leave(group: Group, request: GroupMetadata): ErrorName {
  group.pending.get(request.memberId)?.cancel();
  if (group.pending.delete(request.memberId)) {
    group.completeJoinIfAllIn();
    return "NONE";
  }
  // An admin client may name a static member by its instance id alone.
  const memberId = request.memberId || (group.staticMember(request.groupInstanceId)?.memberId ?? UNKNOWN_MEMBER);
  const member = group.authenticate({ ...request, memberId, generationId: group.generationId });
  if (typeof member === "string") return member;
  group.remove(member, "left");
  return "NONE";
}
