// Kafka's Java producer, as the application's thread sees it. `send` blocks while it waits for the
// topic's metadata or for memory; here that is `isBlocked`, and later sends queue behind it.

import type { Timer } from "../../sim/scheduler.ts";
import { type Task, wait } from "../../sim/task.ts";
import { MS, msToUs, NEVER_US, SECOND } from "../../sim/time.ts";
import { bytesNs } from "../capacity/costs.ts";
import type { TopicInfo } from "../client/cluster-metadata.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import type { ProducerConfig } from "../config/settings.ts";
import type { SendError } from "../protocol/errors.ts";
import type { SendBlockedEvent } from "../protocol/events.ts";
import { NO_OFFSET, type TopicPartition } from "../protocol/names.ts";
import { type KafkaRecord, magicOf } from "../protocol/records.ts";
import { Accumulator, type PartitionQueue } from "./accumulator.ts";
import { BuiltInPartitioner } from "./built-in-partitioner.ts";
import { IdempotentSession } from "./idempotence.ts";
import { instantiatePlugins, type Plugins, type ProducerPlugins } from "./plugins.ts";
import type { ProducerRecord, SendCallback } from "./records.ts";
import { Sender } from "./sender.ts";
import { TransactionalSession } from "./transactions.ts";

interface PendingSend {
  readonly source: ProducerRecord;
  readonly callback: SendCallback;
  readonly startedUs: number;
  /** Set once the record has been serialized and given a partition. */
  routed: { readonly record: KafkaRecord; readonly queue: PartitionQueue } | undefined;
}

export class Producer {
  /** Set if the producer has a `transactional.id`. A transaction begins with its first send. */
  readonly transactions: TransactionalSession | undefined;
  private readonly plugins: ProducerPlugins;
  private readonly accumulator: Accumulator;
  private readonly builtIn: BuiltInPartitioner;
  private readonly sender: Sender;
  private readonly blocked: PendingSend[] = [];
  private readonly blockTimeout: Timer;
  private readonly retryBlocked: Timer;
  private readonly maxRecordBytes: number;
  private readonly compressBytesPerSecond: number | undefined;
  private compressesUntilNs = 0;
  private nextReportUs = 0;
  private waiters: { readonly isMet: () => boolean; readonly resume: () => void }[] = [];

  constructor(
    private readonly environment: ClientEnvironment<ProducerConfig>,
    plugins: Plugins,
  ) {
    const { context, config, switches, codecs, isTimed } = environment;
    const codec = config["compression.type"];
    const packing = codec === "none" ? undefined : { codec, ratio: codecs[codec].ratio };
    this.compressBytesPerSecond = packing && isTimed ? codecs[packing.codec].compressBytesPerSecond : undefined;
    this.plugins = instantiatePlugins(environment, plugins);
    this.accumulator = new Accumulator(config, magicOf(switches), packing);
    this.builtIn = new BuiltInPartitioner(config, this.accumulator, context.random("partitioner"));
    this.maxRecordBytes = Math.min(config["max.request.size"], config["buffer.memory"]);
    this.retryBlocked = context.timer(() => this.resumeBlocked());
    this.sender = new Sender(environment, this.accumulator, () => {
      if (this.accumulator.isExhausted || this.blocked.length > 0 || this.waiters.length > 0)
        this.retryBlocked.setIn(0);
    });
    const transactionalId = config["transactional.id"];
    this.transactions =
      transactionalId === null
        ? undefined
        : new TransactionalSession(environment, transactionalId, this.sender, () => this.flush());
    if (config["enable.idempotence"])
      this.sender.session = this.transactions ?? new IdempotentSession(environment, this.sender);
    this.blockTimeout = context.timer(() => {
      const send = this.blocked.shift();
      context.probe("send-blocked-too-long", send?.routed?.queue.partition.name);
      if (send !== undefined) this.fail(send, "TimeoutException");
      this.resumeBlocked();
    });
  }

  get isBlocked(): boolean {
    return this.blocked.length > 0;
  }

  /** Compressing is done inside `send`, so the application's thread cannot send again before this. */
  get freeAtUs(): number {
    return Math.floor(this.compressesUntilNs / 1000);
  }

  send(record: ProducerRecord, callback: SendCallback): void {
    let source = record;
    for (const interceptor of this.plugins.interceptors)
      source = ignoringErrors(() => interceptor.onSend?.(source)) ?? source;
    const send = {
      source,
      callback: this.intercepted(callback),
      startedUs: this.environment.context.nowUs,
      routed: undefined,
    };
    if (this.isBlocked || !this.advance(send)) this.blocked.push(send);
  }

  /** Has the next Metadata request ask for all these topics, so that the first send to each need not wait for its own. */
  expectTopics(topics: readonly string[]): void {
    for (const topic of topics) this.sender.client.metadata.topic(topic);
  }

  *untilUnblocked(): Task {
    yield* this.until(() => !this.isBlocked);
  }

  /** Waits until every send so far has succeeded or failed. */
  *flush(): Task {
    this.sender.flushes++;
    this.sender.run();
    yield* this.until(() => !this.isBlocked && this.accumulator.incompleteCount === 0);
    this.sender.flushes--;
  }

  private *until(isMet: () => boolean): Task {
    if (!isMet()) yield* wait((resume) => this.waiters.push({ isMet, resume }));
  }

  private resumeBlocked(): void {
    this.blockTimeout.cancel();
    this.accumulator.isExhausted = false;
    let count = 0;
    while (count < this.blocked.length && this.advance(this.blocked[count] as PendingSend)) count++;
    this.blocked.splice(0, count);
    const waiters = this.waiters;
    this.waiters = [];
    for (const waiter of waiters) {
      if (waiter.isMet()) waiter.resume();
      else this.waiters.push(waiter);
    }
  }

  /** Takes the send as far as it can go. Returns false if it has to wait. */
  private advance(send: PendingSend): boolean {
    const { context, config, switches } = this.environment;
    const failure = this.sender.session?.failure;
    if (failure !== undefined)
      return this.fail(send, this.transactions ? "TransactionAbortedException" : failure.error);
    if (send.routed === undefined) {
      const topic = this.sender.client.metadata.topic(send.source.topic);
      if (topic.partitions.length <= (send.source.partition ?? 0)) {
        this.sender.client.requestMetadataUpdate();
        if (topic.partitions.length > 0) this.reportBlocked(send, "partition");
        return this.block(send, switches.clientRequestTimeout && config["block.on.buffer.full"]);
      }
      if (this.routeAndJoin(send, topic)) return true;
    }
    const { record, queue } = send.routed as NonNullable<PendingSend["routed"]>;
    if (this.join(queue, record, send.callback)) return true;
    const batch = this.accumulator.openBatch(queue, record, send.callback, context.nowUs);
    if (batch !== undefined) {
      this.transactions?.noteWrite(queue.partition.name);
      this.sender.notice(queue, batch);
      return true;
    }
    if (!switches.clientRequestTimeout && !config["block.on.buffer.full"])
      return this.fail(send, "BufferExhaustedException");
    context.probe("send-waits-for-memory", queue.partition.name);
    this.reportBlocked(send, "memory");
    this.accumulator.isExhausted = true;
    this.sender.run();
    return this.block(send, config["block.on.buffer.full"]);
  }

  /** Serializes the record and chooses its partition. Returns true if that settles it: it failed, or joined an open batch. */
  private routeAndJoin(send: PendingSend, topic: TopicInfo): boolean {
    const { partitions, available } = topic;
    const { context, switches } = this.environment;
    const { source } = send;
    const { partitioner } = this.plugins;
    const record = this.serialize(source, Math.floor(context.nowUs / MS));
    if (record === undefined) return this.fail(send, "SerializationException");
    if (this.accumulator.sizeAlone(record) > this.maxRecordBytes) return this.fail(send, "RecordTooLargeException");
    if (this.compressBytesPerSecond !== undefined) this.chargeForCompressing(record, this.compressBytesPerSecond);
    const layout = { partitionCount: partitions.length, available };
    const isAskedTwice =
      partitioner !== undefined &&
      switches.stickyPartitioner &&
      (!switches.partitionerAskedOnce || partitioner.onNewBatch !== undefined);
    for (let isFirstChoice = isAskedTwice; ; isFirstChoice = false) {
      const index =
        source.partition ??
        (partitioner
          ? partitioner.partition(source, record.key, layout)
          : this.builtIn.partition(source.topic, topic, record));
      const partition = partitions[index];
      if (partition === undefined) return this.fail(send, "InvalidPartitionException");
      const queue = this.accumulator.queueOf(partition);
      if (!isFirstChoice) {
        send.routed = { record, queue };
        return false;
      }
      if (this.join(queue, record, send.callback)) return true;
      partitioner?.onNewBatch?.(source.topic, index, layout);
    }
  }

  private chargeForCompressing(record: KafkaRecord, bytesPerSecond: number): void {
    const { accumulator, environment } = this;
    this.compressesUntilNs =
      Math.max(this.compressesUntilNs, 1000 * environment.context.nowUs) +
      bytesNs(accumulator.sizeAlone(record) - accumulator.headerBytes, bytesPerSecond);
  }

  private serialize({ sendId, topic, key, value }: ProducerRecord, timestampMs: number): KafkaRecord | undefined {
    const { keySerializer, valueSerializer } = this.plugins;
    try {
      return {
        sendId,
        key: key === null ? null : keySerializer(key, topic),
        value: value === null ? null : valueSerializer(value, topic),
        timestampMs,
      };
    } catch {
      return undefined;
    }
  }

  private join(queue: PartitionQueue, record: KafkaRecord, callback: SendCallback): boolean {
    const last = queue.batches[queue.batches.length - 1];
    if (!last?.tryAppend(record, callback, this.environment.context.nowUs)) return false;
    if (last.isFull) this.sender.notice(queue, last);
    return true;
  }

  private reportBlocked({ source: { sendId } }: PendingSend, waitsFor: SendBlockedEvent["waitsFor"]): void {
    const { context } = this.environment;
    if (context.nowUs < this.nextReportUs) return;
    this.nextReportUs = context.nowUs + SECOND;
    context.emit({ kind: "send-blocked", sendId, waitsFor });
  }

  /** The waits for metadata and for memory share one `max.block.ms`. */
  private block({ startedUs }: PendingSend, isUnbounded: boolean): false {
    const deadlineUs = startedUs + msToUs(this.environment.config["max.block.ms"]);
    if (!isUnbounded && deadlineUs < NEVER_US) this.blockTimeout.setAt(deadlineUs);
    return false;
  }

  private fail({ source, callback, routed }: PendingSend, error: SendError): true {
    const partition: TopicPartition | undefined = routed?.queue.partition.name;
    if (this.environment.switches.anyFailedSendAbortsTxn && this.transactions?.failure === undefined)
      this.transactions?.onSendFailed(error);
    callback({ sendId: source.sendId, error, partition, offset: NO_OFFSET });
    return true;
  }

  private intercepted(callback: SendCallback): SendCallback {
    const { interceptors } = this.plugins;
    if (interceptors.length === 0) return callback;
    return (result) => {
      for (const interceptor of interceptors) ignoringErrors(() => interceptor.onAcknowledgement?.(result));
      callback(result);
    };
  }
}

function ignoringErrors<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}
