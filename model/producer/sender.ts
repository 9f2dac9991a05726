// The producer's background thread: it drains ready batches into requests, and retries or completes
// them by their responses. Follows Sender.

import { remove } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { msToUs, NEVER_US } from "../../sim/time.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import { NetworkClient } from "../client/network-client.ts";
import type { ProducerConfig } from "../config/settings.ts";
import type { BrokerConnection } from "../protocol/connection.ts";
import { type ErrorName, invalidatesMetadata, isRetriable } from "../protocol/errors.ts";
import type { ProduceRequest } from "../protocol/messages.ts";
import { NO_BROKER, NO_OFFSET } from "../protocol/names.ts";
import type { Accumulator, PartitionQueue } from "./accumulator.ts";
import { BatchExpiry } from "./expiry.ts";
import type { ProducerBatch } from "./producer-batch.ts";
import type { SendError } from "./records.ts";

/** What Linux gives a socket when `send.buffer.bytes` leaves it to the system. */
const OS_SEND_BUFFER_BYTES = 4 * 1024 * 1024;

interface Drained {
  readonly queue: PartitionQueue;
  readonly batch: ProducerBatch;
}

export class Sender {
  readonly client: NetworkClient;
  /** While a flush or close is under way, no batch lingers. */
  flushes = 0;
  private readonly expiry: BatchExpiry;
  private readonly wakeUp: Timer;
  private readonly lingerUs: number;
  private readonly mutesPartitions: boolean;
  private readonly acks: number;
  private readonly timeoutMs: number;
  private readonly maxRequestBytes: number;
  private isRunning = false;

  constructor(
    private readonly environment: ClientEnvironment<ProducerConfig>,
    private readonly accumulator: Accumulator,
    /** Called when memory has been freed or metadata has arrived. */
    private readonly onChange: () => void,
  ) {
    const { context, config, switches } = environment;
    const maxInFlight = config["max.in.flight.requests.per.connection"];
    this.lingerUs = msToUs(config["linger.ms"]);
    this.mutesPartitions = switches.mutePartitionWhenOneInFlight && maxInFlight === 1;
    this.acks = config.acks;
    this.timeoutMs = config["request.timeout.ms"];
    this.maxRequestBytes = config["max.request.size"];
    this.wakeUp = context.timer(() => this.run());
    this.client = new NetworkClient(environment, {
      requestTimeoutUs: switches.clientRequestTimeout ? msToUs(this.timeoutMs) : NEVER_US,
      maxInFlight,
      onProgress: () => this.run(),
      onMetadata: onChange,
    });
    this.expiry = new BatchExpiry(environment, accumulator, (queue, batch) => {
      this.finish(queue, batch, "TimeoutException", NO_OFFSET);
      this.wakeUp.setIn(0);
    });
  }

  /** Takes note of a batch that has been opened or has filled up. */
  notice(queue: PartitionQueue, batch: ProducerBatch): void {
    this.expiry.watch(queue, queue.batches[0] ?? batch);
    const readyAtUs = this.readyAtUs(queue);
    if (readyAtUs <= this.environment.context.nowUs || queue.partition.leaderId === NO_BROKER) this.run();
    else this.wakeUp.setNoLaterThan(readyAtUs);
  }

  /** Sends all that can be sent now, and sets a timer for whatever can be sent later. */
  run(): void {
    if (this.accumulator.waiting.length === 0) return;
    if (this.isRunning) {
      this.wakeUp.setIn(0);
      return;
    }
    this.isRunning = true;
    while (this.sendToReadyLeader());
    this.isRunning = false;
  }

  private sendToReadyLeader(): boolean {
    const { nowUs } = this.environment.context;
    for (const queue of this.accumulator.waiting) {
      const { leaderId } = queue.partition;
      if (leaderId === NO_BROKER) this.client.requestMetadataUpdate();
      if (leaderId === NO_BROKER || queue.muted) continue;
      const readyAtUs = this.readyAtUs(queue);
      if (readyAtUs > nowUs) {
        this.wakeUp.setNoLaterThan(readyAtUs);
        continue;
      }
      const connection = this.client.ready(leaderId);
      if (connection === undefined) continue;
      this.send(connection, this.drain(leaderId));
      return true;
    }
    return false;
  }

  private readyAtUs({ batches }: PartitionQueue): number {
    const head = batches[0] as ProducerBatch;
    const mayLinger = !head.isFull && batches.length === 1 && !this.accumulator.isExhausted && this.flushes === 0;
    return mayLinger ? Math.min(head.createdUs + this.lingerUs, NEVER_US) : head.retryAtUs;
  }

  /** One batch from each of the leader's partitions, lingering or not, so batches grow under load even with no linger. */
  private drain(leaderId: number): Drained[] {
    const { accumulator } = this;
    const drained: Drained[] = [];
    let sizeBytes = 0;
    for (const queue of accumulator.waiting) {
      const batch = queue.batches[0] as ProducerBatch;
      if (queue.partition.leaderId !== leaderId || queue.muted) continue;
      if (batch.retryAtUs > this.environment.context.nowUs && this.environment.switches.drainHonoursBackoff) continue;
      sizeBytes += batch.sizeBytes;
      if (sizeBytes > this.maxRequestBytes && drained.length > 0) break;
      drained.push({ queue, batch });
    }
    for (const { queue, batch } of drained) {
      accumulator.removeFirst(queue);
      queue.inFlight.push(batch);
      queue.muted = this.mutesPartitions;
      // Going to the back lets the partitions that did not fit lead the next request.
      if (queue.batches.length > 0) {
        remove(accumulator.waiting, queue);
        accumulator.waiting.push(queue);
        this.expiry.watch(queue, queue.batches[0] as ProducerBatch);
      }
    }
    return drained;
  }

  private send(connection: BrokerConnection, drained: readonly Drained[]): void {
    const partitions = drained.map(({ queue, batch }) => ({ partition: queue.partition.name, batch: batch.close() }));
    const request: ProduceRequest = { api: "Produce", acks: this.acks, timeoutMs: this.timeoutMs, partitions };
    if (this.acks === 0) {
      const bufferBytes = this.environment.config["send.buffer.bytes"];
      connection.post(request, bufferBytes < 0 ? OS_SEND_BUFFER_BYTES : bufferBytes, (written) => {
        for (const each of drained) this.settle(each, written ? "NONE" : "NETWORK_EXCEPTION", NO_OFFSET);
      });
      return;
    }
    connection.send(request, (response) => {
      for (let index = 0; index < drained.length; index++) {
        const result = response?.partitions[index];
        this.settle(drained[index] as Drained, result?.error ?? "NETWORK_EXCEPTION", result?.baseOffset ?? NO_OFFSET);
      }
    });
  }

  private settle({ queue, batch }: Drained, error: ErrorName, baseOffset: number): void {
    const { context, config, switches } = this.environment;
    remove(queue.inFlight, batch);
    queue.muted = false;
    if (batch.isDone) {
      // It expired in flight, and the application has been told that it failed.
    } else if (error === "NONE") {
      this.finish(queue, batch, error, baseOffset);
    } else if (error === "MESSAGE_TOO_LARGE" && switches.splitOversizedBatch && batch.records.length > 1) {
      this.accumulator.splitAndRequeue(queue, batch);
    } else if (isRetriable(error) && batch.attempts < config.retries) {
      context.emit({ kind: "retry", partition: queue.partition.name, error, records: batch.close().records });
      batch.attempts++;
      batch.retryAtUs = context.nowUs + msToUs(config["retry.backoff.ms"]);
      this.accumulator.requeue(queue, batch);
    } else {
      this.finish(queue, batch, error, NO_OFFSET);
    }
    if (queue.batches[0] !== undefined) this.expiry.watch(queue, queue.batches[0]);
    if (error === "NONE" || (error === "UNKNOWN_TOPIC_OR_PARTITION" && !switches.unknownPartitionRefreshesMetadata))
      return;
    if (invalidatesMetadata(error)) this.client.requestMetadataUpdate();
  }

  private finish(queue: PartitionQueue, batch: ProducerBatch, error: SendError, baseOffset: number): void {
    batch.complete(queue.partition.name, error, baseOffset);
    this.accumulator.release(batch);
    this.onChange();
  }
}
