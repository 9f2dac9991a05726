// What a consumer does with its offsets when a broker coordinates its group, under either protocol.
// Auto commit has no thread: it starts inside `poll`, so it covers only records that earlier polls returned.

import type { Timer } from "../../sim/scheduler.ts";
import { type Task, within } from "../../sim/task.ts";
import { MS, msToUs, NEVER_US, SECOND } from "../../sim/time.ts";
import { backOff } from "../client/backoff.ts";
import type { CoordinatorLink } from "../client/coordinator-link.ts";
import { type ErrorName, isRetriable } from "../protocol/errors.ts";
import type { CommittedOffset } from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { fetchFromBroker } from "./broker-offsets.ts";
import type { GroupHost } from "./group.ts";

/** The timeout that applications pass to `poll`. */
export const POLL_TIMEOUT_US = 1 * SECOND;

export abstract class BrokerGroup {
  protected abstract readonly link: CoordinatorLink;
  protected readonly commitsAutomatically: boolean;
  protected readonly autoCommitTimer: Timer;
  protected isAutoCommitDue = false;

  constructor(
    protected readonly host: GroupHost,
    protected readonly groupId: string,
  ) {
    const { context, config } = host.environment;
    this.commitsAutomatically = config["enable.auto.commit"];
    this.autoCommitTimer = context.timer(() => {
      this.isAutoCommitDue = true;
      host.wake();
    }, "chore");
  }

  abstract commit(offsets: readonly CommittedOffset[]): Task<ErrorName>;

  *commitSync(offsets: readonly CommittedOffset[], timeoutMs?: number): Task<ErrorName> {
    const { context, config, switches } = this.host.environment;
    const deadlineUs = switches.boundedConsumerCalls
      ? context.nowUs + msToUs(timeoutMs ?? config["default.api.timeout.ms"])
      : NEVER_US;
    for (;;) {
      const error = (yield* within(context, deadlineUs, this.commit(offsets))) ?? "REQUEST_TIMED_OUT";
      const isFinal = error === "UNKNOWN_TOPIC_OR_PARTITION" && !switches.commitRetriesUnknownTopic;
      if (!isRetriable(error) || isFinal || context.nowUs >= deadlineUs) return error;
      context.probe("commit-tried-again", this.groupId);
      yield* backOff(this.host.environment);
    }
  }

  committed(partitions: readonly TopicPartition[]): Task<readonly CommittedOffset[]> {
    return fetchFromBroker(this.host.environment, this.link, this.groupId, partitions);
  }

  protected *findCoordinator(): Task {
    while (!(yield* this.link.find())) yield* backOff(this.host.environment);
  }

  protected *autoCommitSync(): Task {
    const { subscription, environment } = this.host;
    if (this.commitsAutomatically)
      yield* this.commitSync(subscription.positions(), environment.config["max.poll.interval.ms"]);
  }

  protected scheduleAutoCommit(): void {
    this.isAutoCommitDue = false;
    if (this.commitsAutomatically)
      this.autoCommitTimer.setIn(Math.max(MS, msToUs(this.host.environment.config["auto.commit.interval.ms"])));
  }
}
