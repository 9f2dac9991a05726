// A consumer's group, as a broker coordinates it. Auto commit has no thread: it happens inside
// `poll`, so it covers only records that earlier polls returned.

import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task, within } from "../../sim/task.ts";
import { MS, msToUs, NEVER_US, SECOND } from "../../sim/time.ts";
import { backOff, retryBackoffUs } from "../client/backoff.ts";
import { type ErrorName, isRetriable } from "../protocol/errors.ts";
import type { CommittedOffset, GroupMetadata } from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { commitToBroker, fetchFromBroker } from "./broker-offsets.ts";
import type { ConsumerGroup, GroupHost } from "./group.ts";
import { Membership } from "./membership.ts";
import { Rebalancer } from "./rebalancer.ts";

/** The timeout that applications pass to `poll`. */
export const POLL_TIMEOUT_US = 1 * SECOND;

export class BrokerGroup implements ConsumerGroup {
  private readonly membership: Membership;
  private readonly rebalancer: Rebalancer;
  private readonly autoCommitTimer: Timer;
  private readonly commitsAutomatically: boolean;
  private isAutoCommitDue = false;
  private isRebalancing = false;
  private isSeekingCoordinator = false;
  private pollTimesOutAtUs = NEVER_US;

  constructor(
    private readonly host: GroupHost,
    private readonly groupId: string,
  ) {
    const { context, config } = host.environment;
    this.commitsAutomatically = config["enable.auto.commit"];
    this.membership = new Membership(host, groupId);
    this.rebalancer = new Rebalancer(host, this.membership, () => this.autoCommitSync());
    this.autoCommitTimer = context.timer(() => {
      this.isAutoCommitDue = true;
      host.wake();
    });
  }

  get metadata(): GroupMetadata {
    return this.rebalancer.metadata;
  }

  onPoll(): boolean {
    const { membership, host } = this;
    membership.onPoll();
    if (membership.needsRejoin && !this.isRebalancing) {
      this.isRebalancing = true;
      spawn(this.rebalancer.rebalance(), () => {
        this.isRebalancing = false;
        this.scheduleAutoCommit();
        this.onMetadata();
        host.wake();
      });
    }
    if (this.isRebalancing) return this.rebalancer.isCooperative && membership.hasGeneration;
    if (!membership.link.isKnown) return this.awaitCoordinator();
    if (this.isAutoCommitDue) {
      this.scheduleAutoCommit();
      spawn(this.commit(host.subscription.positions()), (error) => {
        if (isRetriable(error))
          this.autoCommitTimer.setNoLaterThan(host.environment.context.nowUs + retryBackoffUs(host.environment.config));
      });
    }
    return true;
  }

  onLeavePoll(): void {
    this.membership.onLeavePoll();
    this.pollTimesOutAtUs = NEVER_US;
  }

  /** The leader starts a rebalance when it sees that a topic has gained partitions. */
  onMetadata(): void {
    if (!this.isRebalancing) this.membership.needsRejoin ||= this.rebalancer.isAssignmentOutdated;
  }

  /** A member that knows it is not in a stable generation fails the commit itself. */
  *commit(offsets: readonly CommittedOffset[]): Task<ErrorName> {
    const { membership } = this;
    if (offsets.length === 0) return "NONE";
    if (!(yield* membership.link.find())) return "COORDINATOR_NOT_AVAILABLE";
    if (!membership.isStable) return membership.hasGeneration ? "REBALANCE_IN_PROGRESS" : "UNKNOWN_MEMBER_ID";
    const member = membership.current;
    const error = yield* commitToBroker(membership.link, member, offsets);
    if (membership.isStable) membership.hear(error, member);
    return error;
  }

  *commitSync(offsets: readonly CommittedOffset[], timeoutMs?: number): Task<ErrorName> {
    const { context, config, switches } = this.host.environment;
    const deadlineUs = switches.boundedConsumerCalls
      ? context.nowUs + msToUs(timeoutMs ?? config["default.api.timeout.ms"])
      : NEVER_US;
    for (;;) {
      const error = (yield* within(context, deadlineUs, this.commit(offsets))) ?? "REQUEST_TIMED_OUT";
      if (!isRetriable(error) || context.nowUs >= deadlineUs) return error;
      yield* backOff(this.host.environment);
    }
  }

  committed(partitions: readonly TopicPartition[]): Task<readonly CommittedOffset[]> {
    return fetchFromBroker(this.host.environment, this.membership.link, this.groupId, partitions);
  }

  *close(): Task {
    yield* this.autoCommitSync();
    if (this.host.environment.switches.cooperativeRebalance) yield* this.rebalancer.revokeAll();
    yield* this.membership.leave();
  }

  /** Returns whether `poll` has waited long enough, and may hand over records anyway. */
  private awaitCoordinator(): boolean {
    const { host } = this;
    const { context, switches } = host.environment;
    if (!this.isSeekingCoordinator) spawn(this.seekCoordinator());
    if (this.pollTimesOutAtUs === NEVER_US && switches.pollReturnsWithoutCoordinator) {
      this.pollTimesOutAtUs = context.nowUs + POLL_TIMEOUT_US;
      context.after(POLL_TIMEOUT_US, () => host.wake());
    }
    return context.nowUs >= this.pollTimesOutAtUs;
  }

  private *seekCoordinator(): Task {
    this.isSeekingCoordinator = true;
    while (!(yield* this.membership.link.find())) yield* backOff(this.host.environment);
    this.isSeekingCoordinator = false;
  }

  private *autoCommitSync(): Task {
    const { subscription, environment } = this.host;
    if (this.commitsAutomatically)
      yield* this.commitSync(subscription.positions(), environment.config["max.poll.interval.ms"]);
  }

  private scheduleAutoCommit(): void {
    this.isAutoCommitDue = false;
    if (this.commitsAutomatically)
      this.autoCommitTimer.setIn(Math.max(MS, msToUs(this.host.environment.config["auto.commit.interval.ms"])));
  }
}
