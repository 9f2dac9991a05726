// Fails batches that have waited too long. A batch that expires in flight may still be appended.

import type { Timer } from "../../sim/scheduler.ts";
import { msToUs, NEVER_US } from "../../sim/time.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import type { ProducerConfig } from "../config/settings.ts";
import type { Accumulator, PartitionQueue } from "./accumulator.ts";
import type { ProducerBatch } from "./producer-batch.ts";
import type { SenderSleep } from "./sender-sleep.ts";

export class BatchExpiry {
  isSuspended = false;
  private isOverdue = false;
  private readonly timer: Timer;
  private readonly deliveryTimeoutUs: number;
  private readonly requestTimeoutUs: number;
  private readonly lingerUs: number;

  constructor(
    private readonly environment: ClientEnvironment<ProducerConfig>,
    private readonly accumulator: Accumulator,
    sleep: SenderSleep,
    private readonly onExpired: (queue: PartitionQueue, batch: ProducerBatch) => void,
  ) {
    const { context, config } = environment;
    this.timer = context.timer(() => {
      this.isOverdue = this.isSuspended;
      if (this.isSuspended) return;
      if (this.isAnyUndeliverable() && sleep.wake()) this.timer.setIn(0);
      else this.expireOverdue();
    }, "chore");
    this.deliveryTimeoutUs = msToUs(config["delivery.timeout.ms"]);
    this.requestTimeoutUs = msToUs(config["request.timeout.ms"]);
    this.lingerUs = msToUs(config["linger.ms"]);
  }

  resume(): void {
    this.isSuspended = false;
    if (this.isOverdue) this.timer.setIn(0);
  }

  /** Call this whenever the batch's deadline may have come nearer. */
  watch(queue: PartitionQueue, batch: ProducerBatch): void {
    const deadlineUs = this.deadlineUs(queue, batch);
    if (deadlineUs < NEVER_US) this.timer.setNoLaterThan(deadlineUs);
  }

  /** Such a batch wakes the sender, and is not sent again. */
  isUndeliverable(batch: ProducerBatch): boolean {
    const { context, switches } = this.environment;
    return switches.deliveryTimeout && batch.createdUs + this.deliveryTimeoutUs <= context.nowUs;
  }

  private isAnyUndeliverable(): boolean {
    const isDue = (batch: ProducerBatch): boolean => !batch.isDone && this.isUndeliverable(batch);
    return [...this.accumulator.queues.values()].some(
      ({ inFlight, batches }) => inFlight.some(isDue) || batches.some(isDue),
    );
  }

  /** Before KIP-91 only a queued batch expires, after `request.timeout.ms` and whatever `retries` says. */
  private deadlineUs(queue: PartitionQueue, batch: ProducerBatch): number {
    const { switches } = this.environment;
    if (switches.deliveryTimeout) return batch.createdUs + this.deliveryTimeoutUs;
    if (!switches.clientRequestTimeout || queue.muted) return NEVER_US;
    if (batch.attempts > 0) return batch.retryAtUs + this.requestTimeoutUs;
    const lingeredUs = batch.createdUs + this.lingerUs;
    const isFull = batch.isFull || batch !== queue.batches.at(-1);
    return (isFull ? Math.min(batch.lastAppendUs, lingeredUs) : lingeredUs) + this.requestTimeoutUs;
  }

  private expireOverdue(): void {
    const { context, switches } = this.environment;
    const expired: [PartitionQueue, ProducerBatch][] = [];
    const isOverdue = (queue: PartitionQueue, batch: ProducerBatch): boolean => {
      if (this.deadlineUs(queue, batch) <= context.nowUs) return expired.push([queue, batch]) > 0;
      this.watch(queue, batch);
      return false;
    };
    for (const queue of this.accumulator.queues.values()) {
      if (switches.deliveryTimeout) for (const batch of queue.inFlight) if (!batch.isDone) isOverdue(queue, batch);
      while (queue.batches[0] !== undefined && isOverdue(queue, queue.batches[0])) this.accumulator.removeFirst(queue);
    }
    for (const [queue, batch] of expired) this.onExpired(queue, batch);
  }
}
