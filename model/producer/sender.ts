// The producer's background thread: it drains ready batches into requests, and retries or completes
// them by their responses. Follows Sender.

import { assert } from "../../sim/assert.ts";
import { remove } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import type { Task } from "../../sim/task.ts";
import { msToUs, NEVER_US } from "../../sim/time.ts";
import { LATE_THREAD_US } from "../buggify/client-choices.ts";
import { growingBackoffUs } from "../client/backoff.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import { NetworkClient } from "../client/network-client.ts";
import type { ProducerConfig } from "../config/settings.ts";
import { type BrokerConnection, OS_SOCKET_BUFFER_BYTES } from "../protocol/connection.ts";
import type { SendError } from "../protocol/errors.ts";
import { type ErrorName, invalidatesMetadata, isRetriable } from "../protocol/errors.ts";
import type { ProducePartitionResponse, ProduceRequest } from "../protocol/messages.ts";
import { NO_BROKER, NO_OFFSET } from "../protocol/names.ts";
import type { Accumulator, PartitionQueue } from "./accumulator.ts";
import { BatchExpiry } from "./expiry.ts";
import type { ProducerSession } from "./idempotence.ts";
import type { ProducerBatch } from "./producer-batch.ts";
import { SenderSleep } from "./sender-sleep.ts";

/** The errors with which a leader says that it has not appended a batch, and after which it may be sent again. */
const REFUSALS: readonly ErrorName[] = [
  "OUT_OF_ORDER_SEQUENCE_NUMBER",
  "UNKNOWN_PRODUCER_ID",
  "NOT_ENOUGH_REPLICAS",
  "MESSAGE_TOO_LARGE",
];

interface DrainedBatch {
  readonly queue: PartitionQueue;
  readonly batch: ProducerBatch;
}

export class Sender {
  readonly client: NetworkClient;
  /** While a flush or close is under way, no batch lingers. */
  flushes = 0;
  /** Whether a batch has failed since the last transaction ended. Only assertions read it. */
  hasFailedBatch = false;
  /** Set for an idempotent or transactional producer. */
  session: ProducerSession | undefined = undefined;
  private readonly expiry: BatchExpiry;
  private readonly wakeUp: Timer;
  private readonly sleep: SenderSleep;
  private readonly lingerUs: number;
  private readonly mutesPartitions: boolean;
  private readonly transactionalId: string | null;
  private readonly acks: number;
  private readonly timeoutMs: number;
  private readonly maxInFlight: number;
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
    this.maxInFlight = maxInFlight;
    this.transactionalId = config["transactional.id"];
    this.acks = config.acks;
    this.timeoutMs = config["request.timeout.ms"];
    this.maxRequestBytes = config["max.request.size"];
    this.wakeUp = context.timer(() => this.run());
    this.sleep = new SenderSleep(context, msToUs(this.timeoutMs));
    this.client = new NetworkClient(environment, {
      requestTimeoutUs: switches.clientRequestTimeout ? msToUs(this.timeoutMs) : NEVER_US,
      maxInFlight,
      onProgress: () => this.run(),
      onMetadata: () => {
        accumulator.waiting.recall();
        onChange();
      },
      onUnsupportedVersion: () => this.session?.onUnsupportedVersion(),
      // It polls briefly, again and again, while it waits for a coordinator.
      whenAwake: (chore): void => (this.expiry.isSuspended ? chore() : this.sleep.whenAwake(chore)),
    });
    this.expiry = new BatchExpiry(environment, accumulator, this.sleep, (queue, batch) => {
      assert(
        !switches.deliveryTimeout || this.expiry.isUndeliverable(batch),
        "a batch expired before its delivery timeout",
      );
      const queued = batch.attempts > 0 ? "batch-expired-between-tries" : "batch-expired-unsent";
      context.probe(queue.inFlight.includes(batch) ? "batch-expired-in-flight" : queued, queue.partition.name);
      this.fail(queue, batch, "TimeoutException", false);
      this.wakeUp.setIn(0);
    });
  }

  get hasIncompleteBatches(): boolean {
    return this.accumulator.incompleteCount > 0;
  }

  /** Takes note of a batch that has been opened or has filled up. */
  notice(queue: PartitionQueue, batch: ProducerBatch): void {
    const { context } = this.environment;
    if (context.buggify("early-batch")) batch.close();
    this.sleep.wake();
    this.expiry.watch(queue, queue.batches[0] ?? batch);
    const readyAtUs = this.readyAtUs(queue);
    if (context.buggify("late-sender")) this.wakeUp.setNoLaterThan(context.nowUs + LATE_THREAD_US);
    else if (readyAtUs <= context.nowUs || queue.partition.leaderId === NO_BROKER) this.run();
    else this.wakeUp.setNoLaterThan(readyAtUs);
  }

  /** Sends all that can be sent now, and sets a timer for whatever can be sent later. */
  run(): void {
    const hasOverdueRequests = this.sleep.wake();
    if (this.accumulator.waiting.isEmpty || this.expiry.isSuspended) return;
    if (this.isRunning || hasOverdueRequests) {
      this.wakeUp.setIn(0);
      return;
    }
    this.isRunning = true;
    while (this.sendToReadyLeader());
    this.isRunning = false;
  }

  /** While the sender deals with a request to a coordinator, it neither sends nor expires any batch. */
  *whileHeld<T>(task: Task<T>): Task<T> {
    assert(!this.expiry.isSuspended, "a producer has two requests out to its coordinators");
    this.expiry.isSuspended = true;
    this.sleep.wake();
    const result = yield* task;
    this.expiry.resume();
    this.wakeUp.setIn(0);
    return result;
  }

  private sendToReadyLeader(): boolean {
    const { nowUs } = this.environment.context;
    const { wakeUp } = this;
    const { waiting } = this.accumulator;
    for (const queue of waiting.inSight) {
      const { leaderId } = queue.partition;
      if (leaderId === NO_BROKER) {
        this.client.requestMetadataUpdate();
        waiting.setAside(queue);
        continue;
      }
      // In an outage thousands of partitions wait out a backoff, so the cheap tests come first.
      const readyAtUs = this.readyAtUs(queue);
      if (readyAtUs > nowUs) {
        if ((!wakeUp.armed || readyAtUs < wakeUp.dueUs) && this.mayDrain(queue)) wakeUp.setAt(readyAtUs);
        continue;
      }
      if (!this.mayDrain(queue)) {
        if (!waiting.isFirstInLine(queue)) continue;
        waiting.recall(leaderId);
        return true;
      }
      const connection = this.client.ready(leaderId);
      if (connection === undefined) {
        const head = queue.batches[0] as ProducerBatch;
        const staysReady = Math.max(head.createdUs + this.lingerUs, head.retryAtUs) <= nowUs;
        if (staysReady) waiting.setAside(queue);
        continue;
      }
      this.send(connection, this.drain(leaderId));
      return true;
    }
    return false;
  }

  /** Fails the batches that have never been sent or, with `all`, every one. */
  abortBatches(all: boolean, error: SendError = "TransactionAbortedException"): void {
    for (const queue of all ? this.accumulator.queues.values() : []) {
      for (const batch of queue.inFlight) this.finish(queue, batch, error, NO_OFFSET);
    }
    this.accumulator.waiting.recall();
    for (const queue of [...this.accumulator.waiting.inSight]) {
      for (const batch of this.accumulator.extract(queue, ({ stamp }) => all || stamp === undefined)) {
        this.finish(queue, batch, error, NO_OFFSET);
      }
    }
  }

  private mayDrain(queue: PartitionQueue): boolean {
    const { session } = this;
    if (queue.muted) return false;
    return (
      session === undefined ||
      (session.mayWriteTo(queue.partition.name) && session.sequences.mayDrain(queue, queue.batches[0] as ProducerBatch))
    );
  }

  private readyAtUs(queue: PartitionQueue): number {
    const { batches } = queue;
    const head = batches[0] as ProducerBatch;
    const mayLinger = !head.isFull && batches.length === 1 && !this.accumulator.isExhausted && this.flushes === 0;
    return mayLinger ? Math.min(head.createdUs + this.lingerUs, NEVER_US) : this.retryAtUs(queue, head);
  }

  private retryAtUs({ partition }: PartitionQueue, batch: ProducerBatch): number {
    const hasNewLeader = this.environment.switches.leaderHintInResponse && partition.leaderEpoch > batch.leaderEpoch;
    return hasNewLeader ? 0 : batch.retryAtUs;
  }

  /** One batch from each of the leader's partitions, lingering or not, so batches grow under load even with no linger. */
  private drain(leaderId: number): DrainedBatch[] {
    const { accumulator } = this;
    const drained: DrainedBatch[] = [];
    let sizeBytes = 0;
    accumulator.waiting.recall(leaderId);
    for (const queue of accumulator.waiting.inSight) {
      const batch = queue.batches[0] as ProducerBatch;
      if (queue.partition.leaderId !== leaderId) continue;
      if (
        this.retryAtUs(queue, batch) > this.environment.context.nowUs &&
        this.environment.switches.drainHonoursBackoff
      )
        continue;
      if (!this.mayDrain(queue)) continue;
      sizeBytes += batch.sizeBytes;
      if (sizeBytes > this.maxRequestBytes && drained.length > 0) break;
      drained.push({ queue, batch });
    }
    const { context, produced } = this.environment;
    for (const { queue, batch } of drained) {
      produced.records += batch.records.length;
      produced.batches++;
      produced.bytes += batch.sizeBytes;
      produced.rawBytes += batch.rawBytes;
      accumulator.removeFirst(queue);
      this.session?.sequences.assign(queue, batch);
      if (batch.attempts > 0 && queue.partition.leaderEpoch > batch.leaderEpoch)
        context.probe("retry-under-new-leader-epoch", queue.partition.name);
      assert(!this.mustFail(batch), "a batch that may be in the log was sent as new");
      batch.isRenumbered = false;
      batch.leaderEpoch = queue.partition.leaderEpoch;
      queue.inFlight.push(batch);
      queue.muted = this.mutesPartitions;
      // Going to the back lets the partitions that did not fit lead the next request.
      if (queue.batches.length > 0) {
        accumulator.waiting.add(queue);
        this.expiry.watch(queue, queue.batches[0] as ProducerBatch);
      }
    }
    return drained;
  }

  private send(connection: BrokerConnection, drained: readonly DrainedBatch[]): void {
    assert(drained.length > 0, "a produce request has no batch");
    assert(connection.inFlightCount < this.maxInFlight, "a connection has too many requests in flight");
    for (const each of drained) this.assertMaySend(connection, each);
    const partitions = drained.map(({ queue, batch }) => ({ partition: queue.partition.name, batch: batch.close() }));
    const request: ProduceRequest = {
      api: "Produce",
      transactionalId: this.transactionalId,
      acks: this.acks,
      timeoutMs: this.timeoutMs,
      partitions,
      newestAllowedVersion: this.session?.newestAllowedVersion?.("Produce"),
    };
    assert(request.acks === this.environment.config.acks, "a produce request asks for other acks than its producer's");
    if (connection.refuses(request)) {
      for (const each of drained) this.settle(each, "UNSUPPORTED_VERSION", undefined);
      return;
    }
    if (this.acks === 0) {
      const bufferBytes = this.environment.config["send.buffer.bytes"];
      connection.post(request, bufferBytes < 0 ? OS_SOCKET_BUFFER_BYTES : bufferBytes, (written) => {
        for (const each of drained) this.settle(each, written ? "NONE" : this.errorOfSilence(connection), undefined);
      });
      return;
    }
    connection.send(request, (response) => {
      for (let index = 0; index < drained.length; index++) {
        const result = response?.partitions[index];
        this.settle(drained[index] as DrainedBatch, result?.error ?? this.errorOfSilence(connection), result);
      }
    });
  }

  private assertMaySend({ brokerId }: BrokerConnection, { queue, batch }: DrainedBatch): void {
    const { session } = this;
    const { producer, records } = batch.close();
    assert(!batch.isDone, "a batch was sent after its outcome was reported");
    assert(brokerId === queue.partition.leaderId, "a batch was sent to a broker that is not taken to lead");
    assert(batch.attempts <= this.environment.config.retries, "a batch was sent more often than retries allows");
    assert(records.length === batch.callbacks.length, "a batch was sent without all its records");
    assert(producer === batch.stamp, "a batch was sent under sequences that it no longer has");
    assert(
      (producer === undefined) === (session === undefined),
      "a batch's having sequences disagrees with enable.idempotence",
    );
    if (this.mutesPartitions)
      assert(queue.inFlight.length === 1, "a partition that keeps its order has two batches in flight");
    if (!session?.isTransactional) return;
    assert(producer?.isTransactional, "a transaction's batch is not marked as one");
    assert(session.hasStarted, "a batch was sent with no transaction open");
    assert(session.mayWriteTo(queue.partition.name), "a batch was sent to a partition that is not in the transaction");
  }

  private errorOfSilence({ hasTimedOut }: BrokerConnection): ErrorName {
    return hasTimedOut && this.environment.switches.produceTimeoutIsNamed ? "REQUEST_TIMED_OUT" : "NETWORK_EXCEPTION";
  }

  private get maySplit(): boolean {
    const { config, switches } = this.environment;
    const wouldBreakOrder = config.retries === 0 && !this.mutesPartitions;
    return switches.splitOversizedBatch && !(switches.splitNeedsRetries && wouldBreakOrder);
  }

  private settle({ queue, batch }: DrainedBatch, error: ErrorName, result: ProducePartitionResponse | undefined): void {
    const { context, config, switches } = this.environment;
    const sequences = this.session?.sequences;
    const hasRetriesLeft = error !== "NONE" && batch.attempts < config.retries;
    assert(queue.inFlight.includes(batch), "an answer came for a batch that is not in flight");
    assert(result === undefined || result.partition === queue.partition.name, "a batch got another partition's answer");
    remove(queue.inFlight, batch);
    queue.muted = false;
    batch.isInDoubt ||= error !== "NONE" && !REFUSALS.includes(error);
    if (error === "NONE") {
      if (batch.isDone) context.probe("failed-batch-acknowledged", queue.partition.name);
      else if (batch.attempts > 0) context.probe("retry-acknowledged", queue.partition.name);
      assert(
        this.acks === 0 || (result?.error === "NONE" && result.baseOffset >= 0),
        "a batch succeeded with no offset from its leader",
      );
      sequences?.onSuccess(queue, batch, result?.baseOffset ?? NO_OFFSET);
      this.finish(queue, batch, error, result?.baseOffset ?? NO_OFFSET);
    } else if (batch.isDone) {
      // It expired in flight. The application has been told, but the sequences are put right as for any failure.
      if (!switches.expiredBatchFailsOnce) this.fail(queue, batch, error, hasRetriesLeft);
    } else if (error === "MESSAGE_TOO_LARGE" && this.maySplit && batch.records.length > 1) {
      context.probe("batch-split", queue.partition.name);
      context.emit({ kind: "retry", partition: queue.partition.name, error, records: batch.close().records });
      this.accumulator.splitAndRequeue(queue, batch, sequences, switches.repeatedSplitHalves);
    } else if (
      hasRetriesLeft &&
      !this.expiry.isUndeliverable(batch) &&
      (sequences?.shouldRetry(queue, batch, error, result?.logStartOffset ?? NO_OFFSET) ?? isRetriable(error))
    ) {
      context.emit({ kind: "retry", partition: queue.partition.name, error, records: batch.close().records });
      if (result === undefined) context.probe("retry-without-answer", queue.partition.name);
      if (queue.inFlight.length > 0) context.probe("retry-with-others-in-flight", queue.partition.name);
      batch.retryAtUs = context.nowUs + growingBackoffUs(this.environment, batch.attempts++);
      this.accumulator.requeue(queue, batch);
    } else {
      context.probe(isRetriable(error) ? "batch-out-of-retries" : "batch-refused-for-good", queue.partition.name);
      this.fail(queue, batch, error, hasRetriesLeft);
    }
    if (error !== "NONE") this.failRenumberedInDoubt(queue);
    if (batch.isDone && this.session?.failure?.severity !== "fatal")
      assert(!sequences?.isOutstanding(queue, batch), "a batch with an outcome still holds up its partition");
    if (queue.batches[0] !== undefined) this.expiry.watch(queue, queue.batches[0]);
    if (error === "NONE" || (error === "UNKNOWN_TOPIC_OR_PARTITION" && !switches.unknownPartitionRefreshesMetadata))
      return;
    this.client.learnLeader(queue.partition.name, result?.currentLeader);
    if (invalidatesMetadata(error)) this.client.requestMetadataUpdate();
  }

  /** A leader cannot know a renumbered batch for a repeat. */
  private mustFail({ isInDoubt, isRenumbered }: ProducerBatch): boolean {
    return (
      isInDoubt &&
      isRenumbered &&
      this.environment.switches.epochBumpFailsBatchesInDoubt &&
      this.transactionalId === null
    );
  }

  /** Each failure leaves a gap in the new sequences, so the epoch is raised again for the batches that remain. */
  private failRenumberedInDoubt(queue: PartitionQueue): void {
    if (!queue.batches.some((batch) => this.mustFail(batch))) return;
    for (const batch of this.accumulator.extract(queue, (each) => this.mustFail(each)))
      this.fail(queue, batch, "OUT_OF_ORDER_SEQUENCE_NUMBER", true);
  }

  private fail(queue: PartitionQueue, batch: ProducerBatch, error: SendError, closesGap: boolean): void {
    if (closesGap) {
      assert(error !== "TimeoutException", "a batch that expired was taken not to be in the log");
      assert(
        batch.attempts < this.environment.config.retries || this.mustFail(batch),
        "a batch that ran out of retries was taken not to be in the log",
      );
    }
    this.session?.onSendFailed(error);
    this.session?.sequences.onFailure(queue, batch, error, closesGap);
    this.finish(queue, batch, error, NO_OFFSET);
  }

  private finish(queue: PartitionQueue, batch: ProducerBatch, error: SendError, baseOffset: number): void {
    if (batch.isDone) return;
    this.hasFailedBatch ||= error !== "NONE";
    batch.complete(queue.partition.name, error, baseOffset);
    this.accumulator.release(batch);
    this.onChange();
  }
}
