// One broker's replica of one partition: its role and, while it leads, the ISR and the high
// watermark. Follows Kafka's Partition.
//
// Only new state from the controller ends a leadership. A leader that is cut off goes on leading.

import { assert } from "../../sim/assert.ts";
import { type Task, wait } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";

import type { Log } from "../log/log.ts";
import type { PartitionState } from "../protocol/control-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import { NO_BROKER, NO_EPOCH, NO_OFFSET, type TopicPartition } from "../protocol/names.ts";
import type { BrokerEnvironment } from "./environment.ts";
import { FollowerProgress } from "./follower-progress.ts";
import { assertAdopted, assertEpochBegun, assertMayAdopt } from "./leader-invariants.ts";
import type { MetadataCache } from "./metadata-cache.ts";
import { RoleInvariants } from "./role-invariants.ts";

/** A fetch session's interest in the partition. */
export interface PartitionWatcher {
  onDeleted?(): void;
  /** The log, the high watermark, the ISR or the role has changed. */
  changed(): void;
  /** Kafka would now test whether a parked fetch can be answered. */
  retest(): void;
}

/** An acks=all append that waits for the high watermark. */
export interface CommitWaiter {
  readonly requiredOffset: number;
  settle(error: ErrorName): void;
}

/** Gets a new ISR put on record, and hands it to the partition if that succeeds. */
export interface IsrWriter {
  propose(partition: Partition, isr: readonly number[]): void;
}

export interface PartitionFetcher {
  /** The next fetch tells the leader of the log's new start. */
  restate(name: TopicPartition): void;
  remove(name: TopicPartition): void;
}

const NO_FETCHERS: readonly PartitionFetcher[] = [];

export class Partition {
  readonly name: TopicPartition;
  leaderId = NO_BROKER;
  isLeader = false;
  leaderEpoch = NO_EPOCH;
  partitionEpoch = 0;
  controllerEpoch = 0;
  /** The epoch in which this broker last stopped leading, or NO_EPOCH. */
  deposedInEpoch = NO_EPOCH;
  /** Where this leader's epoch began. */
  epochStartOffset = 0;
  /** The ISR as last confirmed. It is empty on a follower. */
  isr: readonly number[] = [];
  /** The ISR that the controller has been asked for and has not confirmed. */
  proposedIsr: readonly number[] | undefined = undefined;
  followers: readonly FollowerProgress[] = [];
  deleted = false;
  readonly watchers: PartitionWatcher[] = [];
  readonly invariants: RoleInvariants;
  /** Confirmed and proposed members together: one that may be in the ISR must be waited for. */
  private maximalIsr: readonly number[] = [];
  /** ISR members that a reassignment has dropped. A leader that heeds them takes them never to have caught up. */
  unassigned: readonly number[] = [];
  private readonly waiters: CommitWaiter[] = [];
  /** Requests that wait for the partition's lock. It is held if this is set. */
  private blocked: (() => void)[] | undefined = undefined;
  private readonly lagMaxUs: number;
  /** Those that copy it from its leader, which is one at most. */
  fetchers: readonly PartitionFetcher[] = NO_FETCHERS;

  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly metadata: MetadataCache,
    readonly log: Log,
    readonly topicId: number,
  ) {
    this.name = log.partition;
    this.invariants = new RoleInvariants(this, environment);
    log.guard = this.invariants;
    log.replica = this;
    this.lagMaxUs = msToUs(environment.config["replica.lag.time.max.ms"]);
  }

  /** How many in-sync replicas an acks=all write needs. */
  get minIsr(): number {
    const { minInsyncReplicas } = this.log.config;
    return this.environment.switches.strictMinIsrHw
      ? Math.min(minInsyncReplicas, this.followers.length + 1)
      : minInsyncReplicas;
  }

  /**
   * A new leader keeps its whole log and the high watermark that it had as a follower, and serves at once.
   * On KRaft a leader also gets new state within its epoch.
   */
  makeLeader(state: PartitionState): void {
    const { isLeader: wasLeader, leaderEpoch, epochStartOffset } = this;
    if (this.proposedIsr !== undefined) this.log.probe("isr-change-overtaken");
    this.adopt(state);
    this.setIsr(state.isr, undefined);
    this.unassigned = state.isr.filter((id) => id !== state.leader && !state.replicas.includes(id));
    this.followers = Array.from(
      state.replicas.filter((id) => id !== this.environment.brokerId),
      (id) => this.follower(id) ?? new FollowerProgress(id),
    );
    // Another broker may have led in an epoch that this one never heard of.
    const hasMissedEpoch = this.environment.switches.skippedEpochResetsFollowers && state.leaderEpoch > leaderEpoch + 1;
    if (state.leaderEpoch > leaderEpoch) this.beginEpoch(wasLeader && !hasMissedEpoch);
    assert(this.isLeader, "a broker began to lead in another's place");
    assertAdopted(this, state, this.environment);
    assert(this.epochStartOffset <= this.log.logEndOffset, "a leader's log shrank within its epoch");
    if (this.leaderEpoch !== leaderEpoch) assertEpochBegun(this, wasLeader ? leaderEpoch : NO_EPOCH, this.environment);
    else assert(this.epochStartOffset === epochStartOffset, "a leader epoch began twice");
    this.raiseHighWatermark();
  }

  makeFollower(state: PartitionState): void {
    if (this.isLeader && this.log.highWatermark < this.log.logEndOffset)
      this.log.probe("deposed-with-uncommitted-tail");
    if (this.waiters.length > 0) this.log.probe("deposed-with-parked-writes");
    if (this.proposedIsr !== undefined) this.log.probe("deposed-during-isr-change");
    if (this.isLeader) this.deposedInEpoch = state.leaderEpoch;
    this.adopt(state);
    this.setIsr([], undefined);
    this.emitRole("become-follower");
    assert(!this.isLeader, "a broker began to follow itself");
    assertAdopted(this, state, this.environment);
    const { followerCompletesParkedRequests } = this.environment.switches;
    if (followerCompletesParkedRequests) this.completeParkedRequests();
    assert(!followerCompletesParkedRequests || this.waiters.length === 0, "a write still waits on a deposed leader");
  }

  delete(): void {
    if (this.isLeader) this.log.probe("leader-replica-deleted");
    this.deleted = true;
    this.isLeader = false;
    this.setIsr([], undefined);
    if (this.environment.switches.stopReplicaCompletesParkedRequests) this.completeParkedRequests();
    for (const watcher of [...this.watchers]) watcher.onDeleted?.();
  }

  /** Why a request that names this epoch (or NO_EPOCH) may not be served here, if it may not. */
  refusal(currentLeaderEpoch: number, needsLeader: boolean): ErrorName {
    if (currentLeaderEpoch !== NO_EPOCH && currentLeaderEpoch !== this.leaderEpoch) {
      this.log.probe(currentLeaderEpoch < this.leaderEpoch ? "request-of-older-epoch" : "request-of-newer-epoch");
      return currentLeaderEpoch < this.leaderEpoch ? "FENCED_LEADER_EPOCH" : "UNKNOWN_LEADER_EPOCH";
    }
    return needsLeader && !this.isLeader ? "NOT_LEADER_OR_FOLLOWER" : "NONE";
  }

  follower(brokerId: number): FollowerProgress | undefined {
    for (const follower of this.followers) if (follower.brokerId === brokerId) return follower;
    return undefined;
  }

  /** Notes a follower's fetch, which may earn it a place in the ISR and may commit records. */
  recordFetch(follower: FollowerProgress, fetchOffset: number, isrWriter: IsrWriter): void {
    const { context, switches } = this.environment;
    if (follower.isIdle) this.markChanged();
    const advanced = fetchOffset !== follower.logEndOffset;
    if (fetchOffset < follower.logEndOffset) this.log.probe("follower-offset-falls");
    follower.recordFetch(fetchOffset, this.log.logEndOffset, context.awakeUs, switches.caughtUpByPreviousFetch);
    assert(follower.logEndOffset === fetchOffset, "a leader credits a follower with other than its fetch offset");
    if (!this.isr.includes(follower.brokerId)) this.maybeExpandIsr(follower, isrWriter);
    else if (fetchOffset < this.log.highWatermark) this.log.probe("isr-member-below-high-watermark");
    if (advanced || !switches.hwRecheckOnlyOnProgress) this.raiseHighWatermark();
  }

  /** Before KAFKA-8400 a failed fetch is recorded like any other, with an unknown offset. */
  recordFailedFetch(follower: FollowerProgress): void {
    const { context, switches } = this.environment;
    if (!switches.followerCompletesParkedRequests) this.settleWaiters();
    if (switches.failedFetchKeepsPosition) return;
    if (follower.isIdle) this.markChanged();
    follower.recordFetch(NO_OFFSET, Number.MAX_SAFE_INTEGER, context.awakeUs, false);
  }

  outOfSyncFollowers(): number[] {
    const { context, switches, config } = this.environment;
    const { logEndOffset } = this.log;
    const isLagging = (follower: FollowerProgress): boolean => {
      if (switches.idleFollowerStaysInIsr && follower.logEndOffset === logEndOffset) return false;
      if (switches.lagByTimeOnly) return context.awakeUs - follower.lastCaughtUpUs > this.lagMaxUs;
      const isStuck = context.awakeUs - follower.lastFetchUs > this.lagMaxUs;
      return (
        isStuck ||
        (follower.logEndOffset >= 0 && logEndOffset - follower.logEndOffset > config["replica.lag.max.messages"])
      );
    };
    return this.followers
      .filter((follower) => this.isr.includes(follower.brokerId) && isLagging(follower))
      .map(({ brokerId }) => brokerId)
      .concat(this.unassigned);
  }

  setIsr(isr: readonly number[], proposedIsr: readonly number[] | undefined): void {
    this.isr = isr;
    if (this.unassigned.length > 0) this.unassigned = this.unassigned.filter((id) => isr.includes(id));
    this.proposedIsr = proposedIsr;
    this.maximalIsr = proposedIsr !== undefined && proposedIsr.length > isr.length ? proposedIsr : isr;
    this.invariants.isrSet(this.maximalIsr);
    this.markChanged();
  }

  /** Moves the high watermark up to the shortest log that counts. Within one leadership it never falls. */
  raiseHighWatermark(): void {
    if (!this.isLeader || this.isLocked) return;
    const { context, switches } = this.environment;
    // The oldest rule goes by the ISR alone, and the later ones by the assigned replicas.
    if (!switches.caughtUpByPreviousFetch && this.unassigned.length > 0) return;
    if (switches.strictMinIsrHw && this.isr.length < this.minIsr) {
      if (this.log.highWatermark < this.log.logEndOffset) this.log.probe("high-watermark-held-by-min-isr");
      return;
    }
    let lowest = this.log.logEndOffset;
    for (const follower of this.followers) {
      if (follower.logEndOffset >= lowest) continue;
      const counts =
        this.maximalIsr.includes(follower.brokerId) ||
        (switches.caughtUpByPreviousFetch &&
          context.awakeUs - follower.lastCaughtUpUs <= this.lagMaxUs &&
          (!switches.hwIgnoresIneligibleFollower || this.isEligibleForIsr(follower)));
      if (counts) lowest = follower.logEndOffset;
    }
    if (lowest <= this.log.highWatermark) return;
    if (this.proposedIsr !== undefined) this.log.probe("commit-during-isr-change");
    this.log.setHighWatermark(lowest);
    this.markChanged();
    this.completeParkedRequests();
    const waiter = this.waiters[0];
    assert(waiter === undefined || waiter.requiredOffset > lowest, "a committed write was left waiting");
  }

  /** Settles the waiter once its records are committed or this broker stops leading, which may be at once. */
  awaitCommit(waiter: CommitWaiter): void {
    const outcome = this.commitOutcome(waiter.requiredOffset);
    if (outcome === undefined) this.waiters.push(waiter);
    else waiter.settle(outcome);
  }

  markChanged(): void {
    for (const watcher of this.watchers) watcher.changed();
  }

  retestFetches(): void {
    for (const watcher of this.watchers) watcher.retest();
  }

  get isLocked(): boolean {
    return this.blocked !== undefined;
  }

  /** A leader that writes the ISR to ZooKeeper itself holds this lock until ZooKeeper answers. */
  lock(): void {
    assert(this.blocked === undefined, "a partition was locked twice");
    this.blocked = [];
  }

  unlock(): void {
    const blocked = this.blocked ?? [];
    this.blocked = undefined;
    this.raiseHighWatermark();
    for (const resume of blocked) this.whenUnlocked(resume);
  }

  whenUnlocked(resume: () => void): void {
    if (this.blocked === undefined) resume();
    else this.blocked.push(resume);
  }

  *untilUnlocked(): Task {
    yield* wait((resume) => this.whenUnlocked(resume));
  }

  onStartRaised(): void {
    this.markChanged();
    for (const fetcher of this.fetchers) fetcher.restate(this.name);
  }

  private maybeExpandIsr(follower: FollowerProgress, isrWriter: IsrWriter): void {
    const { log } = this;
    if (follower.logEndOffset < log.highWatermark) return;
    if (this.proposedIsr !== undefined) {
      if (!this.proposedIsr.includes(follower.brokerId)) log.probe("isr-join-waits-for-other-change");
    } else if (this.environment.switches.isrJoinNeedsCurrentEpoch && follower.logEndOffset < this.epochStartOffset) {
      log.probe("isr-join-waits-for-epoch-start");
    } else if (!this.isEligibleForIsr(follower)) {
      log.probe("isr-join-waits-for-eligibility");
    } else {
      log.probe(follower.logEndOffset < log.logEndOffset ? "isr-expansion-behind-log-end" : "isr-expansion-proposed");
      isrWriter.propose(this, [...this.isr, follower.brokerId]);
    }
  }

  private beginEpoch(wasLeader: boolean): void {
    const { context, switches } = this.environment;
    if (this.log.highWatermark < this.log.logEndOffset)
      this.log.probe(wasLeader ? "epoch-renewed-with-uncommitted-tail" : "new-leader-with-uncommitted-tail");
    if (!wasLeader && this.log.producers.hasOpenTransactions) this.log.probe("new-leader-with-open-transaction");
    if (!wasLeader && this.isr.length === 1 && this.followers.length > 0) this.log.probe("new-leader-alone-in-isr");
    this.epochStartOffset = this.log.logEndOffset;
    if (switches.epochCachedOnElection) this.log.epochs.assign(this.leaderEpoch, this.epochStartOffset);
    for (const follower of this.followers) {
      follower.restartClock(this.isr.includes(follower.brokerId), this.epochStartOffset, context.awakeUs);
      if (!wasLeader || !switches.lagByTimeOnly) follower.forgetPosition();
    }
    this.emitRole("become-leader");
    const { name: partition, leaderId, leaderEpoch } = this;
    const brokerIds = this.isr.filter((id) => id !== leaderId && this.follower(id) === undefined);
    if (brokerIds.length > 0) context.emit({ kind: "isr-members-unassigned", partition, brokerIds, leaderEpoch });
  }

  /** It is neither fenced nor stopping, and its fetch came from the process that is registered, as far as this broker knows. */
  private isEligibleForIsr({ brokerId, brokerEpoch }: FollowerProgress): boolean {
    const { isrEligibilityCheck, kraft } = this.environment.switches;
    if (!isrEligibilityCheck) return true;
    if (!kraft) return this.metadata.broker(brokerId) !== undefined;
    const registration = this.metadata.unfenced.get(brokerId);
    return (
      registration?.inControlledShutdown === false &&
      (brokerEpoch === NO_EPOCH || brokerEpoch === registration.brokerEpoch)
    );
  }

  private adopt(state: PartitionState): void {
    assertMayAdopt(this, state, this.environment);
    const { leader, leaderEpoch, partitionEpoch, controllerEpoch } = state;
    this.leaderId = leader;
    this.isLeader = leader === this.environment.brokerId;
    this.leaderEpoch = leaderEpoch;
    this.partitionEpoch = partitionEpoch;
    this.controllerEpoch = controllerEpoch;
  }

  private emitRole(kind: "become-leader" | "become-follower"): void {
    const { name: partition, leaderId: leader, leaderEpoch } = this;
    const { logEndOffset, highWatermark } = this.log;
    this.environment.context.emit({ kind, partition, leader, leaderEpoch, logEndOffset, highWatermark });
  }

  private commitOutcome(requiredOffset: number): ErrorName | undefined {
    if (!this.isLeader) return "NOT_LEADER_OR_FOLLOWER";
    if (this.log.highWatermark < requiredOffset) return undefined;
    if (this.maximalIsr.length >= this.minIsr) return "NONE";
    this.log.probe("write-committed-under-min-isr");
    return "NOT_ENOUGH_REPLICAS_AFTER_APPEND";
  }

  private completeParkedRequests(): void {
    this.retestFetches();
    this.settleWaiters();
  }

  private settleWaiters(): void {
    // Settling one waiter can add another, so each is taken off the front before it is looked at.
    for (let count = this.waiters.length; count > 0 && this.waiters.length > 0; count--) {
      this.awaitCommit(this.waiters.shift() as CommitWaiter);
    }
  }
}
