// When a consuming application commits its offsets, other than by the Java client's auto commit.

import { POLL_TIMEOUT_US } from "../../model/consumer/broker-group.ts";
import type { Consumer } from "../../model/consumer/consumer.ts";
import type { ConsumedRecord } from "../../model/consumer/fetcher.ts";
import type { ErrorName } from "../../model/protocol/errors.ts";
import type { CommittedOffset } from "../../model/protocol/group-messages.ts";
import { NO_EPOCH, type TopicPartition } from "../../model/protocol/names.ts";
import { present } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import type { RunContext } from "../../spec/history/events.ts";
import { COMMIT_TRAITS } from "../plan/commit-modes.ts";
import type { ConsumerPlan } from "../plan/consumer-plan.ts";
import { endStep } from "./environment.ts";
import type { WorkerPool } from "./worker-pool.ts";

export class Committer {
  /** A commit is owed, and the next poll should return at once so that it can be made. */
  isRetryDue = false;
  private readonly retry: Timer;
  /** librdkafka's offset store: what its own thread is to commit next. */
  private readonly stored = new Map<TopicPartition, CommittedOffset>();

  constructor(
    private readonly context: RunContext,
    private readonly consumer: Consumer,
    private readonly mode: ConsumerPlan["commit"],
    private readonly pool: WorkerPool | undefined,
  ) {
    this.retry = context.timer(() => {
      this.isRetryDue = true;
      consumer.interrupt();
    });
    const intervalUs = msToUs(consumer.environment.config["auto.commit.interval.ms"]);
    if (COMMIT_TRAITS[mode].auto === "in-background" && intervalUs > 0)
      context.chore(intervalUs, () => spawn(this.commitStored()));
  }

  /** librdkafka stores a record's offset as it hands the record over, unless the application does so when it has finished. */
  store({ partition, offset }: ConsumedRecord, isFinished: boolean): void {
    if (this.mode === (isFinished ? "background-stored" : "background"))
      this.stored.set(partition, { partition, offset: offset + 1, leaderEpoch: NO_EPOCH });
  }

  /** Returns false if the records must not be processed. */
  *beforeRecords(): Task<boolean> {
    return this.mode !== "before" || (yield* this.commitSync()) === "NONE";
  }

  *afterRecord(partition: TopicPartition, offset: number): Task {
    this.noteResult(yield* this.commitSync([{ partition, offset: offset + 1, leaderEpoch: NO_EPOCH }]));
  }

  *afterPoll(hadRecords: boolean): Task {
    const { mode, isRetryDue, consumer } = this;
    this.isRetryDue = false;
    if (!isRetryDue && (!hadRecords || mode === "per-record")) return;
    if (mode === "sync" || mode === "per-record" || mode === "finished") {
      this.retryIfValidating();
      this.noteResult(yield* this.commitSync());
    } else if (mode === "async" || mode === "async-sync-on-close") {
      yield* endStep(this.context);
      this.retryIfValidating();
      spawn(present(consumer.group, "the group").commit(consumer.subscription.positions()), (error) =>
        this.noteResult(error),
      );
    }
  }

  /** Before partitions go to another member, at a rebalance or on closing. */
  *beforeHandover(): Task {
    if (this.stored.size > 0) yield* this.commitStored();
    if (this.mode === "async-sync-on-close" || this.mode === "finished") yield* this.commitSync();
  }

  /** A pool's thread has finished a record. No poll may come to prompt the commit, so one is made to return. */
  noteFinished(): void {
    if (this.mode === "finished") this.commitSoon();
  }

  forget(partitions: readonly TopicPartition[]): void {
    for (const partition of partitions) this.stored.delete(partition);
  }

  private *commitStored(): Task {
    const offsets = [...this.stored.values()];
    if ((yield* present(this.consumer.group, "the group").commit(offsets)) !== "NONE") return;
    for (const offset of offsets)
      if (this.stored.get(offset.partition) === offset) this.stored.delete(offset.partition);
  }

  private *commitSync(offsets?: readonly CommittedOffset[]): Task<ErrorName> {
    const { context, consumer } = this;
    yield* endStep(context);
    const error = yield* present(consumer.group, "the group").commitSync(offsets ?? this.offsets());
    yield* endStep(context);
    return error;
  }

  private offsets(): CommittedOffset[] {
    const positions = this.consumer.subscription.positions();
    return (this.mode === "finished" && this.pool?.limitToFinished(positions)) || positions;
  }

  /** It commits after a poll that times out only if the last commit failed. */
  private noteResult(error: ErrorName): void {
    if (error !== "NONE") this.commitSoon();
  }

  /** A commit leaves out a position that is being validated, and succeeds all the same. */
  private retryIfValidating(): void {
    for (const { status } of this.consumer.subscription.partitions.values())
      if (status === "validating") this.commitSoon();
  }

  private commitSoon(): void {
    this.retry.setNoLaterThan(this.context.nowUs + POLL_TIMEOUT_US);
  }
}
