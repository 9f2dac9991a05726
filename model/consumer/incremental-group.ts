// A consumer's side of KIP-848. Heartbeats bring it a target, and it gives up or takes up the difference while it goes on
// reading the rest. Follows ConsumerMembershipManager and ConsumerHeartbeatRequestManager.

import { assert } from "../../sim/assert.ts";
import { listHas, sameItems } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task, within } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import { backOff, retryBackoffUs } from "../client/backoff.ts";
import { CoordinatorLink } from "../client/coordinator-link.ts";
import type { ConsumerError } from "../protocol/errors.ts";
import { type ErrorName, isRetriable } from "../protocol/errors.ts";
import {
  type CommittedOffset,
  type ConsumerGroupHeartbeatResponse,
  type GroupMetadata,
  JOIN_EPOCH,
  LEAVE_EPOCH,
  NO_GENERATION,
  newMemberId,
  STATIC_LEAVE_EPOCH,
} from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { BrokerGroup } from "./broker-group.ts";
import { commitToBroker } from "./broker-offsets.ts";
import { type GroupHost, type GroupMembership, revoke } from "./group.ts";

const FATAL: Readonly<Partial<Record<ErrorName, ConsumerError["exception"]>>> = {
  UNRELEASED_INSTANCE_ID: "UnreleasedInstanceIdException",
  FENCED_INSTANCE_ID: "FencedInstanceIdException",
  GROUP_ID_NOT_FOUND: "GroupIdNotFoundException",
  UNSUPPORTED_VERSION: "UnsupportedVersionException",
};

const NOTHING: readonly TopicPartition[] = [];

/** What a member knows, from a join until it is fenced or leaves. */
interface MemberState {
  memberEpoch: number;
  target: readonly TopicPartition[];
  /** The last target that it has reached; and the one that it has reported, unless a failure has put that in doubt. */
  owned: readonly TopicPartition[];
  reported: readonly TopicPartition[] | undefined;
  /** The target that it is moving to, while it is. */
  reconciling: readonly TopicPartition[] | undefined;
}

export class IncrementalGroup extends BrokerGroup implements GroupMembership {
  /** With the latest epoch that it has had. */
  metadata: GroupMetadata;
  protected readonly link: CoordinatorLink;
  private member: MemberState | undefined = undefined;
  private isPollOverdue = false;
  private isAutoCommitting = false;
  private readonly heartbeat: Timer;
  private readonly pollTimeout: Timer;
  private readonly maxPollUs: number;

  constructor(host: GroupHost, groupId: string) {
    super(host, groupId);
    const { context, config } = host.environment;
    const memberId = newMemberId(context.name, context.random("member ids"));
    this.metadata = { groupId, memberId, generationId: NO_GENERATION, groupInstanceId: config["group.instance.id"] };
    this.link = new CoordinatorLink(host.client, "group", groupId, {
      disconnects: false,
      needsStableOffsets: host.environment.switches.stableOffsetFetch,
      onFound: () => this.isPollOverdue && this.pollTimeout.setIn(0),
    });
    this.maxPollUs = msToUs(config["max.poll.interval.ms"]);
    this.heartbeat = context.timer(() => this.member && spawn(this.beat(this.member)), "liveness");
    this.pollTimeout = context.timer(() => {
      // Nothing looks at the poll timer while the coordinator is unknown.
      this.isPollOverdue = !this.link.isKnown;
      if (this.member === undefined || this.isPollOverdue) return;
      context.emit({ kind: "poll-timeout", group: groupId });
      spawn(this.leave());
      spawn(this.join());
    });
    this.scheduleAutoCommit();
    context.after(0, () => spawn(this.join()));
  }

  onPoll(): boolean {
    this.pollTimeout.cancel();
    this.isPollOverdue = false;
    if (this.isAutoCommitDue && !this.isAutoCommitting) spawn(this.autoCommit());
    this.reconcileIfNeeded();
    return true;
  }

  onLeavePoll(): void {
    this.pollTimeout.setIn(this.maxPollUs);
  }

  onMetadata(): void {
    // The coordinator watches for new partitions.
  }

  *commit(offsets: readonly CommittedOffset[]): Task<ErrorName> {
    if (offsets.length === 0) return "NONE";
    if (!(yield* this.link.find())) return "COORDINATOR_NOT_AVAILABLE";
    return yield* commitToBroker(
      this.host.environment,
      this.link,
      { ...this.metadata, generationId: this.member?.memberEpoch || NO_GENERATION },
      offsets,
    );
  }

  *close(): Task {
    const { host } = this;
    yield* this.autoCommitSync();
    yield* revoke(host, [...host.subscription.partitions.keys()], this.member === undefined);
    if (this.member !== undefined) yield* this.leave();
  }

  /** It waits for a coordinator, and is not tried again. */
  private *autoCommit(): Task {
    const offsets = this.host.subscription.positions();
    this.scheduleAutoCommit();
    this.isAutoCommitting = true;
    yield* this.findCoordinator();
    yield* this.commit(offsets);
    this.isAutoCommitting = false;
  }

  /** Whatever it still holds is lost first. */
  private *join(): Task {
    const { host } = this;
    yield* host.insidePoll(() => revoke(host, [...host.subscription.partitions.keys()], true));
    this.member = {
      memberEpoch: JOIN_EPOCH,
      target: NOTHING,
      owned: NOTHING,
      reported: undefined,
      reconciling: undefined,
    };
    this.heartbeat.setIn(0);
  }

  /** A static member keeps its partitions until its session ends. */
  private *leave(): Task {
    this.member = undefined;
    yield* this.send(this.metadata.groupInstanceId === null ? LEAVE_EPOCH : STATIC_LEAVE_EPOCH, null);
  }

  private send(
    memberEpoch: number,
    ownedPartitions: readonly TopicPartition[] | null,
  ): Task<ConsumerGroupHeartbeatResponse | undefined> {
    const { environment, topics } = this.host;
    const { groupId, memberId, groupInstanceId } = this.metadata;
    return this.link.call({
      api: "ConsumerGroupHeartbeat",
      groupId,
      memberId,
      groupInstanceId,
      memberEpoch,
      clientId: environment.context.name,
      rebalanceTimeoutMs: environment.config["max.poll.interval.ms"],
      topics,
      serverAssignor: environment.config["group.remote.assignor"],
      ownedPartitions,
    });
  }

  /** The member has no session timer of its own: cut off from its coordinator, it goes on reading. */
  private *beat(member: MemberState): Task {
    const { host } = this;
    const { owned, reported } = member;
    if (owned !== reported)
      for (const partition of host.subscription.partitions.keys())
        assert(
          listHas(owned, partition) || listHas(member.reconciling ?? NOTHING, partition),
          "a member reported as given up a partition that it still has",
        );
    const sentUs = host.environment.context.nowUs;
    const response = yield* this.send(member.memberEpoch, owned === reported ? null : owned);
    if (member !== this.member) return;
    if (response?.error === "NONE") {
      member.reported = owned;
      assert(response.memberEpoch >= member.memberEpoch, "a member was told an earlier epoch");
      member.memberEpoch = response.memberEpoch;
      this.metadata = { ...this.metadata, generationId: response.memberEpoch };
      if (!sameItems(response.assignment, member.target)) {
        if (member.reconciling) host.environment.context.probe("target-changed-while-reconciling", this.groupId);
        member.target = response.assignment;
      }
      if (!member.reconciling && sameItems(member.target, member.owned)) member.owned = member.target;
      this.heartbeat.setAt(member.owned === owned ? sentUs + msToUs(response.heartbeatIntervalMs) : 0);
      // With auto commit, only `poll` may start on a new target.
      if (this.commitsAutomatically) host.wake();
      else this.reconcileIfNeeded();
      return;
    }
    const error = response?.error ?? "NETWORK_EXCEPTION";
    const exception = FATAL[error];
    member.reported = undefined;
    if (isRetriable(error) || (exception === undefined && member.memberEpoch === JOIN_EPOCH)) {
      this.heartbeat.setIn(retryBackoffUs(host.environment.config));
      return;
    }
    this.member = undefined;
    host.environment.context.probe("member-told-it-is-fenced", this.groupId);
    if (exception === undefined) return yield* this.join();
    host.subscription.error ??= { exception };
    host.wake();
  }

  private reconcileIfNeeded(): void {
    const { member } = this;
    if (member !== undefined && !member.reconciling && member.target !== member.owned)
      spawn(this.reconcile(member, member.target));
  }

  private *reconcile(member: MemberState, target: readonly TopicPartition[]): Task {
    const { host } = this;
    const { context } = host.environment;
    const revoked = member.owned.filter((each) => !listHas(target, each));
    assert(member.reconciling === undefined, "a member moves to two targets at once");
    member.reconciling = target;
    host.subscription.setPaused(revoked, true);
    if (this.commitsAutomatically)
      yield* within(context, context.nowUs + this.maxPollUs, this.commitBeforeRevoking(member, target));
    yield* host.insidePoll(() => this.takeUp(member, target, revoked));
    member.reconciling = undefined;
    this.scheduleAutoCommit();
    if (this.heartbeat.armed) this.heartbeat.setIn(0);
  }

  /** Each attempt after the first takes the positions as they are then, whatever the application has yet to process. */
  private *commitBeforeRevoking(member: MemberState, target: readonly TopicPartition[]): Task {
    const { subscription, environment } = this.host;
    for (
      let offsets = subscription.positions();
      member === this.member && member.owned !== target;
      yield* backOff(environment)
    ) {
      yield* this.findCoordinator();
      const error = yield* this.commit(offsets);
      if (error === "UNKNOWN_TOPIC_OR_PARTITION" || (!isRetriable(error) && error !== "STALE_MEMBER_EPOCH")) return;
      offsets = subscription.positions();
    }
  }

  private *takeUp(member: MemberState, target: readonly TopicPartition[], revoked: readonly TopicPartition[]): Task {
    const { host } = this;
    if (member === this.member) yield* revoke(host, revoked, false);
    if (member === this.member) yield* host.listener.onAssigned(host.subscription.add(target));
    member.owned = target;
  }
}
