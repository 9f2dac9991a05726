// Threads that process records while the consumer goes on polling. Records with one key go to one
// thread, so they keep their order. The consumer pauses when the queue is full, and resumes at half.

import type { ConsumedRecord } from "../../model/consumer/fetcher.ts";
import type { CommittedOffset } from "../../model/protocol/group-messages.ts";
import { absInt32, javaHashCode } from "../../model/protocol/hashes.ts";
import { NO_EPOCH, type TopicPartition } from "../../model/protocol/names.ts";
import { type Task, wait } from "../../sim/task.ts";
import { TaskQueue } from "../../sim/task-queue.ts";
import type { RunContext } from "../../spec/history/events.ts";
import type { PoolPlan } from "../plan/consumer-plan.ts";
import { endStep } from "./environment.ts";

export interface PoolHost {
  handle(consumed: ConsumedRecord): Task;
  onFinished(): void;
  setPaused(isPaused: boolean): void;
}

export class WorkerPool {
  isFull = false;
  /** The records that are waiting or being processed. On disk, each change to it is durable at once. */
  private readonly unfinished: Set<ConsumedRecord>;
  private readonly threads: readonly TaskQueue[];
  private onEmpty: (() => void) | undefined = undefined;

  constructor(
    private readonly context: RunContext,
    private readonly plan: PoolPlan,
    private readonly host: PoolHost,
  ) {
    const directory = plan.isOnDisk ? context.disk.directory("application") : undefined;
    this.unfinished = directory?.read("queue") ?? new Set();
    directory?.replace("queue", this.unfinished);
    this.threads = Array.from({ length: plan.threads }, () => new TaskQueue());
  }

  get size(): number {
    return this.unfinished.size;
  }

  /** Takes up what an earlier process left on the disk. */
  restore(): void {
    for (const consumed of [...this.unfinished]) this.put(consumed);
  }

  put(consumed: ConsumedRecord): void {
    const key = consumed.record?.key ?? null;
    const hash = key === null ? consumed.offset : absInt32(javaHashCode(key));
    this.unfinished.add(consumed);
    this.threads[hash % this.threads.length]?.put(() => this.work(consumed));
    this.review();
  }

  /** Forgets these partitions' records. One that a thread has started on is still finished. */
  drop(partitions: readonly TopicPartition[]): void {
    for (const consumed of this.unfinished)
      if (partitions.includes(consumed.partition)) this.unfinished.delete(consumed);
    this.review();
  }

  /** Lowers each position to its partition's first unfinished record. */
  limitToFinished(positions: readonly CommittedOffset[]): CommittedOffset[] {
    const limited = new Map(positions.map((position) => [position.partition, position]));
    for (const { partition, offset } of this.unfinished)
      if (offset < (limited.get(partition)?.offset ?? 0))
        limited.set(partition, { partition, offset, leaderEpoch: NO_EPOCH });
    return [...limited.values()];
  }

  *untilEmpty(): Task {
    if (this.size === 0) return;
    yield* wait((resume) => {
      this.onEmpty = resume;
    });
  }

  private *work(consumed: ConsumedRecord): Task {
    yield* endStep(this.context);
    if (!this.unfinished.has(consumed)) return;
    yield* this.host.handle(consumed);
    this.unfinished.delete(consumed);
    this.host.onFinished();
    this.review();
  }

  private review(): void {
    const { queueLimit } = this.plan;
    const isFull = this.isFull ? 2 * this.size > queueLimit : this.size >= queueLimit;
    if (isFull !== this.isFull) {
      this.isFull = isFull;
      this.host.setPaused(isFull);
    }
    if (this.size === 0) this.onEmpty?.();
  }
}
