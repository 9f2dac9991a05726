// The producer's queues of batches, one for each partition, and the memory that they share.
// Follows RecordAccumulator and BufferPool.

import { assert } from "../../sim/assert.ts";
import { getOrCreate, remove } from "../../sim/collections.ts";
import type { PartitionInfo } from "../client/cluster-metadata.ts";
import type { ProducerConfig } from "../config/settings.ts";
import {
  batchHeaderBytes,
  type KafkaRecord,
  type Magic,
  type Packing,
  type ProducerIdAndEpoch,
  recordBytes,
} from "../protocol/records.ts";
import { NO_RECORDS, ProducerBatch } from "./producer-batch.ts";
import type { SendCallback } from "./records.ts";
import type { Sequences } from "./sequences.ts";
import { WaitingQueues } from "./waiting-queues.ts";

export class PartitionQueue {
  /** Waiting to be sent, oldest first, except that a retried batch goes to the front. */
  readonly batches: ProducerBatch[] = [];
  readonly inFlight: ProducerBatch[] = [];
  /** A muted partition sends nothing until its batch in flight is answered. */
  muted = false;

  /** The id and epoch under which a batch was last numbered. Only assertions read it. */
  lastNumberedAs: ProducerIdAndEpoch | undefined = undefined;

  /** Its place among those that have a batch to send. */
  turn = 0;

  constructor(readonly partition: PartitionInfo) {}
}

function newQueue(partition: PartitionInfo): PartitionQueue {
  return new PartitionQueue(partition);
}

/** `parts` are in the order in which they will be sent. */
function assertSplit(batch: ProducerBatch, parts: readonly ProducerBatch[]): void {
  let index = 0;
  for (const { records, callbacks, stamp, createdUs } of parts) {
    assert(createdUs === batch.createdUs, "a split put off a batch's delivery timeout");
    assert(
      stamp?.baseSequence === (batch.stamp && batch.stamp.baseSequence + index),
      "a split changed the sequence of a record",
    );
    assert(stamp?.producerEpoch === batch.stamp?.producerEpoch, "a split changed the epoch of a record");
    for (const [place, record] of records.entries()) {
      assert(record === batch.records[index], "a split changed the order of records");
      assert(callbacks[place] === batch.callbacks[index++], "a split gave a record another's callback");
    }
  }
  assert(index === batch.records.length, "a split changed the number of records");
}

export class Accumulator {
  readonly queues = new Map<PartitionInfo, PartitionQueue>();
  /** The queues that have a batch waiting. */
  readonly waiting = new WaitingQueues<PartitionQueue>();
  /** Batches that have neither succeeded nor failed. */
  incompleteCount = 0;
  /** While a `send` waits for memory, every batch is ready to go. */
  isExhausted = false;
  readonly headerBytes: number;
  private freeBytes: number;
  private readonly totalBytes: number;
  private readonly batchSizeBytes: number;

  constructor(
    config: ProducerConfig,
    private readonly magic: Magic,
    private readonly packing: Packing | undefined,
  ) {
    this.headerBytes = batchHeaderBytes(magic);
    this.freeBytes = config["buffer.memory"];
    this.totalBytes = this.freeBytes;
    this.batchSizeBytes = config["batch.size"];
  }

  queueOf(partition: PartitionInfo): PartitionQueue {
    return getOrCreate(this.queues, partition, newQueue);
  }

  /** The size of a batch that holds this record alone. */
  sizeAlone(record: KafkaRecord): number {
    return this.headerBytes + recordBytes(this.magic, record, NO_RECORDS);
  }

  /** Returns undefined if there is no memory for it. */
  openBatch(
    queue: PartitionQueue,
    record: KafkaRecord,
    callback: SendCallback,
    nowUs: number,
  ): ProducerBatch | undefined {
    const bufferBytes = Math.max(this.batchSizeBytes, this.sizeAlone(record));
    if (bufferBytes > this.freeBytes) return undefined;
    this.freeBytes -= bufferBytes;
    this.incompleteCount++;
    const batch = new ProducerBatch(this.magic, this.packing, bufferBytes, bufferBytes, nowUs, record, callback);
    if (queue.batches.push(batch) === 1) this.waiting.add(queue);
    return batch;
  }

  removeFirst(queue: PartitionQueue): ProducerBatch | undefined {
    this.waiting.recall(queue.partition.leaderId);
    const batch = queue.batches.shift();
    if (queue.batches.length === 0) this.waiting.delete(queue);
    return batch;
  }

  /** A batch with a sequence goes in behind those with lower ones. */
  requeue(queue: PartitionQueue, batch: ProducerBatch): void {
    assert(!batch.isDone, "a batch was queued again after its outcome was reported");
    this.waiting.recall(queue.partition.leaderId);
    const sequence = batch.stamp?.baseSequence ?? -1;
    const ahead = queue.batches.filter(({ stamp }) => stamp !== undefined && stamp.baseSequence < sequence).length;
    queue.batches.splice(ahead, 0, batch);
    if (batch.stamp === undefined) assert(queue.batches[0] === batch, "a retry was queued behind a later batch");
    else assert(ahead === 0 || queue.batches[ahead - 1]?.stamp !== undefined, "a retry was queued behind a new batch");
    if (queue.batches.length === 1) this.waiting.add(queue);
  }

  /** Takes the matching batches out of a queue. */
  extract(queue: PartitionQueue, matches: (batch: ProducerBatch) => boolean): ProducerBatch[] {
    this.waiting.recall(queue.partition.leaderId);
    const extracted = queue.batches.filter(matches);
    for (const batch of extracted) remove(queue.batches, batch);
    if (queue.batches.length === 0) this.waiting.delete(queue);
    return extracted;
  }

  splitAndRequeue(
    queue: PartitionQueue,
    batch: ProducerBatch,
    sequences: Sequences | undefined,
    mayHalve: boolean,
  ): void {
    const parts = batch.split(mayHalve && batch.isSplit ? Math.floor(batch.sizeBytes / 2) : this.batchSizeBytes);
    sequences?.split(queue, batch, parts);
    this.incompleteCount += parts.length;
    for (const part of parts.reverse()) this.requeue(queue, part);
    assertSplit(
      batch,
      queue.batches.filter((each) => parts.includes(each)),
    );
    this.release(batch);
  }

  release(batch: ProducerBatch): void {
    this.freeBytes += batch.pooledBytes;
    this.incompleteCount--;
    assert(this.incompleteCount >= 0, "more batches were released than were opened");
    if (this.incompleteCount > 0) return;
    assert(this.waiting.isEmpty, "a batch is queued though all have an outcome");
    assert(this.freeBytes === this.totalBytes, "buffer memory is in use though all batches have an outcome");
  }
}
