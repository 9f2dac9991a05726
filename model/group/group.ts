// One group's members and generation, and the rebalances that change them.
// Follows GroupMetadata and the rebalancing half of GroupCoordinator.

import { assert } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { MS, msToUs } from "../../sim/time.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { MemberRemovedEvent } from "../protocol/events.ts";
import {
  type GroupMetadata,
  type JoinGroupResponse,
  type MemberAssignment,
  NO_GENERATION,
  UNKNOWN_MEMBER,
} from "../protocol/group-messages.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import { assertGroupAtRest, assertMayEnter } from "./group-invariants.ts";
import { electProtocol, type Member, type StoredGroup, type StoredMember } from "./member.ts";

export type GroupState = "Empty" | "PreparingRebalance" | "CompletingRebalance" | "Stable" | "Dead";

export function joinRefusal(error: ErrorName, memberId: string = UNKNOWN_MEMBER): JoinGroupResponse {
  return {
    api: "JoinGroup",
    error,
    generationId: NO_GENERATION,
    protocolName: "",
    leader: UNKNOWN_MEMBER,
    memberId,
    members: [],
  };
}

export class Group {
  state: GroupState = "Empty";
  stateChangedMs = 0;
  generationId = 0;
  protocolName = "";
  leaderId = UNKNOWN_MEMBER;
  readonly members = new Map<string, Member>();
  private readonly byInstanceId = new Map<string, Member>();
  /** Ids handed out under KIP-394 and not yet used. A rebalance waits for them. */
  readonly pending = new Map<string, Timer>();
  /** Its last record that was committed, and the generation in which the state was entered. Only assertions read them. */
  stored: StoredGroup | undefined = undefined;
  private enteredInGeneration = 0;
  /** Whether the assertions have walked its members since it entered its state. */
  isCheckedInState = false;
  /** Ends the wait for members to join or, later, to sync. */
  private readonly deadline: Timer;
  /** Set during an empty group's initial delay: how much longer it may be drawn out, and whether there is cause to. */
  private initialDelay: { remainingMs: number; hasNewMember: boolean } | undefined = undefined;

  constructor(
    readonly environment: BrokerEnvironment,
    readonly id: string,
    /** Writes the group's record to the offsets topic. */
    readonly store: (stored: StoredGroup, done: (error: ErrorName) => void) => void,
  ) {
    this.deadline = environment.context.timer(() => {
      this.onDeadline();
      assertGroupAtRest(this);
    });
  }

  get hasDeadline(): boolean {
    return this.deadline.armed;
  }

  /** Takes up a stored generation. Every member gets a full session, so a stable group need not rebalance. */
  restore({ members, ...rest }: StoredGroup): void {
    Object.assign(this, rest);
    this.stored = { ...rest, members };
    for (const member of members) this.touch(this.add(member));
    this.state = members.length > 0 ? "Stable" : "Empty";
    this.enteredInGeneration = this.generationId;
    assertGroupAtRest(this);
    if (members.length > 0) this.environment.context.probe("members-restored", this.id);
  }

  /** Only the chosen assignor's subscription is stored. */
  toStored(assignmentOf: (member: Member) => MemberAssignment): StoredGroup {
    const { generationId, protocolName, leaderId, stateChangedMs } = this;
    const members = Array.from(this.members.values(), (member): StoredMember => {
      const { memberId, groupInstanceId, clientId, sessionTimeoutMs, rebalanceTimeoutMs } = member;
      const protocols = member.protocols.filter(({ name }) => name === protocolName);
      const { partitions, bytes } = assignmentOf(member);
      return {
        memberId,
        groupInstanceId,
        clientId,
        sessionTimeoutMs,
        rebalanceTimeoutMs,
        protocols,
        assignment: partitions,
        assignmentBytes: bytes,
      };
    });
    return { generationId, protocolName, leaderId, stateChangedMs, members };
  }

  staticMember(groupInstanceId: string | null): Member | undefined {
    return groupInstanceId === null ? undefined : this.byInstanceId.get(groupInstanceId);
  }

  /** The member that a request is from, or why it is refused. NO_GENERATION is not a wildcard. */
  authenticate({ memberId, groupInstanceId, generationId }: GroupMetadata): Member | ErrorName {
    if ((this.staticMember(groupInstanceId)?.memberId ?? memberId) !== memberId) return "FENCED_INSTANCE_ID";
    const member = this.members.get(memberId);
    if (member === undefined) return "UNKNOWN_MEMBER_ID";
    return generationId === this.generationId ? member : "ILLEGAL_GENERATION";
  }

  add(stored: StoredMember): Member {
    const session = this.environment.context.timer(() => {
      if (member.isNew || (member.awaitingJoin === undefined && member.awaitingSync === undefined))
        this.remove(member, "session-timeout");
    }, "liveness");
    const member: Member = {
      awaitingJoin: undefined,
      awaitingSync: undefined,
      isNew: false,
      hasSynced: true,
      session,
      ...stored,
    };
    assert(!this.members.has(member.memberId), "a member was added twice");
    this.members.set(member.memberId, member);
    if (member.groupInstanceId !== null) this.byInstanceId.set(member.groupInstanceId, member);
    this.leaderId ||= member.memberId;
    if (this.initialDelay !== undefined && this.generationId === 0) this.initialDelay.hasNewMember = true;
    return member;
  }

  touch(member: Member): void {
    member.session.setIn(msToUs(member.sessionTimeoutMs));
  }

  remove(member: Member, reason: MemberRemovedEvent["reason"]): void {
    this.drop(member, reason);
    this.rebalance(`${member.clientId} ${reason === "left" ? "left" : "timed out"}`);
    assertGroupAtRest(this, member.memberId);
  }

  /** Starts a rebalance unless one is being prepared, and completes its join phase if everyone is there. */
  rebalance(reason: string): void {
    const { context, config, switches } = this.environment;
    if (this.state !== "PreparingRebalance") {
      if (this.state === "CompletingRebalance") context.probe("rebalance-restarted", this.id);
      this.answerSyncs("REBALANCE_IN_PROGRESS");
      const delayMs = config["group.initial.rebalance.delay.ms"];
      const isInitial = this.state === "Empty" && switches.initialRebalanceDelay;
      this.initialDelay = isInitial
        ? { remainingMs: Math.max(this.rebalanceTimeoutMs - delayMs, 0), hasNewMember: false }
        : undefined;
      this.deadline.setIn(msToUs(isInitial ? delayMs : this.rebalanceTimeoutMs));
      this.enter("PreparingRebalance");
      context.emit({ kind: "rebalance-start", group: this.id, reason });
    }
    this.completeJoinIfAllIn();
  }

  completeJoinIfAllIn(): void {
    if (this.state !== "PreparingRebalance" || this.initialDelay !== undefined || this.pending.size > 0) return;
    if ([...this.members.values()].every(({ awaitingJoin }) => awaitingJoin !== undefined)) this.completeJoin();
  }

  joinResponse({ memberId }: Member): JoinGroupResponse {
    assert(
      this.state === "CompletingRebalance" || this.state === "Stable",
      "a join succeeded with no generation to join",
    );
    const { generationId, protocolName, leaderId } = this;
    const members = [...(memberId === leaderId ? this.members.values() : [])].flatMap(
      ({ memberId, groupInstanceId, protocols }) =>
        protocols
          .filter(({ name }) => name === protocolName)
          .map(({ subscription }) => ({ memberId, groupInstanceId, subscription })),
    );
    return { api: "JoinGroup", error: "NONE", generationId, protocolName, leader: leaderId, memberId, members };
  }

  answerJoin(member: Member, response: JoinGroupResponse): void {
    const respond = member.awaitingJoin;
    member.awaitingJoin = undefined;
    member.isNew = false;
    respond?.(response);
  }

  answerSync(member: Member, error: ErrorName): void {
    const respond = member.awaitingSync;
    if (respond === undefined) return;
    member.awaitingSync = undefined;
    this.touch(member);
    assert(error !== "NONE" || this.state === "Stable", "a member was told an assignment that is not yet stored");
    if (error === "NONE")
      respond({ api: "SyncGroup", error, partitions: member.assignment, bytes: member.assignmentBytes });
    else respond({ api: "SyncGroup", error, partitions: [] });
  }

  answerSyncs(error: ErrorName): void {
    for (const member of this.members.values()) this.answerSync(member, error);
  }

  enter(state: GroupState): void {
    assertMayEnter(this, state, this.enteredInGeneration);
    this.enteredInGeneration = this.generationId;
    this.isCheckedInState = false;
    this.state = state;
    this.stateChangedMs = Math.floor(this.environment.context.nowUs / MS);
  }

  unload(): void {
    if (this.state === "PreparingRebalance" || this.state === "CompletingRebalance")
      this.environment.context.probe("group-unloaded-in-rebalance", this.id);
    this.enter("Dead");
    this.deadline.cancel();
    this.answerSyncs("NOT_COORDINATOR");
    for (const timer of this.pending.values()) timer.cancel();
    for (const member of this.members.values()) {
      this.answerJoin(member, joinRefusal("NOT_COORDINATOR", member.memberId));
      member.session.cancel();
    }
  }

  private get rebalanceTimeoutMs(): number {
    return Math.max(0, ...Array.from(this.members.values(), ({ rebalanceTimeoutMs }) => rebalanceTimeoutMs));
  }

  private drop(member: Member, reason: MemberRemovedEvent["reason"]): void {
    assert(this.members.get(member.memberId) === member, "a member was removed that is not in the group");
    assert(
      reason !== "rebalance-timeout" || !this.deadline.armed,
      "a member was removed before the rebalance's deadline",
    );
    if (reason === "session-timeout" && !member.isNew)
      assert(
        member.awaitingJoin === undefined && member.awaitingSync === undefined,
        "a member timed out while it waited for the coordinator",
      );
    if (reason === "rebalance-timeout") this.environment.context.probe("member-missed-rebalance", this.id);
    this.answerJoin(member, joinRefusal("UNKNOWN_MEMBER_ID"));
    this.answerSync(member, "UNKNOWN_MEMBER_ID");
    member.session.cancel();
    this.members.delete(member.memberId);
    if (member.groupInstanceId !== null) this.byInstanceId.delete(member.groupInstanceId);
    if (this.leaderId === member.memberId) this.leaderId = [...this.members.keys()][0] ?? UNKNOWN_MEMBER;
    const { clientId, memberId } = member;
    this.environment.context.emit({ kind: "member-removed", group: this.id, clientId, memberId, reason });
  }

  private onDeadline(): void {
    const delay = this.initialDelay;
    if (this.state !== "PreparingRebalance") {
      const silent = [...this.members.values()].filter(({ hasSynced }) => !hasSynced);
      for (const member of silent) this.drop(member, "rebalance-timeout");
      if (silent.length > 0) this.rebalance("a member did not sync");
    } else if (delay?.hasNewMember && delay.remainingMs > 0) {
      const delayMs = Math.min(this.environment.config["group.initial.rebalance.delay.ms"], delay.remainingMs);
      this.initialDelay = { remainingMs: delay.remainingMs - delayMs, hasNewMember: false };
      this.deadline.setIn(msToUs(delayMs));
    } else {
      this.completeJoin();
    }
  }

  /** Dynamic members that have not joined are removed. Static ones stay until their sessions end. */
  private completeJoin(): void {
    this.initialDelay = undefined;
    for (const member of this.members.values()) {
      if (member.awaitingJoin === undefined && member.groupInstanceId === null) this.drop(member, "rebalance-timeout");
    }
    const members = [...this.members.values()];
    const leader = [this.members.get(this.leaderId), ...members].find((member) => member?.awaitingJoin !== undefined);
    this.deadline.setIn(msToUs(Math.max(1, this.rebalanceTimeoutMs)));
    if (leader === undefined && members.length > 0) return;
    if (leader === undefined || !this.environment.switches.syncGroupTimeout) this.deadline.cancel();

    this.generationId++;
    this.leaderId = leader?.memberId ?? UNKNOWN_MEMBER;
    this.protocolName = electProtocol(members);
    this.environment.context.probe(leader === undefined ? "group-emptied" : "generation-awaits-assignment", this.id);
    this.enter(leader === undefined ? "Empty" : "CompletingRebalance");
    if (leader === undefined)
      this.store(
        this.toStored(() => ({ partitions: [] })),
        () => undefined,
      );
    for (const member of members) {
      member.hasSynced = false;
      this.answerJoin(member, this.joinResponse(member));
      this.touch(member);
    }
  }
}
