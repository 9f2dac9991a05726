// The idempotent producer's numbering of its records, and what it does when a broker finds a gap.
// Follows the sequence half of TransactionManager.
//
// A batch gets its sequence when it is first drained, and keeps it on every retry.

import { assert } from "../../sim/assert.ts";
import { getOrCreate, remove } from "../../sim/collections.ts";
import { young } from "../../sim/young.ts";
import type { Switches } from "../config/switches.ts";
import type { SendError } from "../protocol/errors.ts";
import { type ErrorName, isRetriable } from "../protocol/errors.ts";
import type { ModelContext } from "../protocol/events.ts";
import { NO_OFFSET } from "../protocol/names.ts";
import { NO_SEND, type ProducerIdAndEpoch } from "../protocol/records.ts";
import { NO_PRODUCER } from "../protocol/transaction-messages.ts";
import type { PartitionQueue } from "./accumulator.ts";
import type { ProducerBatch } from "./producer-batch.ts";

interface PartitionSequence {
  readonly queue: PartitionQueue;
  /** A partition takes up a new epoch only once its batches under the old one are done. */
  identity: ProducerIdAndEpoch;
  next: number;
  /** The sequence after the last one acknowledged. */
  nextUnacked: number;
  lastAckedOffset: number;
  /** Batches that have a sequence and no outcome, in order of sequence. */
  outstanding: ProducerBatch[];
  /** A batch has expired after being sent, so nobody knows whether its sequences were used. This is the sequence after it. */
  unresolvedEnd: number | undefined;
  /** The leader does not know the producer, so the partition's next transaction starts at sequence 0. */
  isUnknownToLeader: boolean;
  /** Whether any numbered batch has failed. Only assertions read it. */
  hasFailed: boolean;
}

/** What the owner of the producer's id does when the numbering cannot go on. */
export interface SequenceOwner {
  readonly isTransactional: boolean;
  /** KIP-360. */
  readonly canBumpEpoch: boolean;
  /** A plain idempotent producer must get another id. A transaction cannot commit. */
  onBrokenSequence(): void;
}

function isCurrent(stamp: ProducerIdAndEpoch, { identity }: PartitionSequence): boolean {
  return stamp.producerId === identity.producerId && stamp.producerEpoch === identity.producerEpoch;
}

export class Sequences {
  identity: ProducerIdAndEpoch = NO_PRODUCER;
  private readonly partitions = new Map<PartitionQueue, PartitionSequence>();

  constructor(
    private readonly context: ModelContext,
    private readonly switches: Switches,
    private readonly owner: SequenceOwner,
  ) {}

  /** Whether a batch has been numbered under the present id and epoch. */
  get isUsed(): boolean {
    return [...this.partitions.keys()].some(({ lastNumberedAs }) => lastNumberedAs === this.identity);
  }

  /** Whether the producer raises its epoch by itself. */
  private get bumpsOwnEpoch(): boolean {
    return this.owner.canBumpEpoch && !this.owner.isTransactional;
  }

  /** Every partition starts again at sequence 0. */
  adopt({ producerId, producerEpoch }: ProducerIdAndEpoch): void {
    if (producerId === this.identity.producerId && producerId !== NO_PRODUCER.producerId)
      assert(producerEpoch > this.identity.producerEpoch, "sequences started again without a higher epoch");
    this.identity = { producerId, producerEpoch };
    this.partitions.clear();
  }

  isOutstanding(queue: PartitionQueue, batch: ProducerBatch): boolean {
    return this.partitions.get(queue)?.outstanding.includes(batch) ?? false;
  }

  /** A retry goes only when it is the oldest outstanding. A new batch waits while the numbering is in doubt. */
  mayDrain(queue: PartitionQueue, batch: ProducerBatch): boolean {
    if (this.identity.producerId === NO_PRODUCER.producerId) return false;
    const state = this.partitions.get(queue);
    if (state === undefined || state.outstanding.length === 0) return true;
    return batch.stamp === undefined
      ? state.unresolvedEnd === undefined && state.identity === this.identity
      : batch === state.outstanding[0];
  }

  assign(queue: PartitionQueue, batch: ProducerBatch): void {
    if (batch.stamp !== undefined) {
      assert(
        (this.partitions.get(queue)?.outstanding[0] ?? batch) === batch,
        "a retry went ahead of an earlier batch with no outcome",
      );
      return;
    }
    const last = this.partitions.get(queue);
    if (last?.isUnknownToLeader && last.outstanding.length === 0) this.partitions.delete(queue);
    const state = this.stateOf(queue);
    assert(state.unresolvedEnd === undefined, "a batch was numbered while its partition's sequence is in doubt");
    assert(
      state.identity === this.identity || state.outstanding.length === 0,
      "a partition took up a new epoch with batches out under the old",
    );
    if (state.identity !== this.identity) {
      this.context.probe("idle-partition-takes-new-epoch", queue.partition.name);
      if (this.switches.epochBumpRestartsAllPartitions) this.restart(state);
    }
    state.identity = this.identity;
    this.number(state, batch);
    state.outstanding.push(batch);
    this.assertNumbering(state);
  }

  /** The parts of a split batch share out its sequences. */
  split(queue: PartitionQueue, batch: ProducerBatch, parts: readonly ProducerBatch[]): void {
    const { stamp } = batch;
    const { outstanding } = this.stateOf(queue);
    if (stamp === undefined) return;
    let { baseSequence } = stamp;
    for (const part of parts) {
      part.restamp({ ...stamp, baseSequence });
      baseSequence += part.records.length;
    }
    if (outstanding.includes(batch)) outstanding.splice(outstanding.indexOf(batch), 1, ...parts);
    this.assertNumbering(this.stateOf(queue));
  }

  onSuccess(queue: PartitionQueue, batch: ProducerBatch, baseOffset: number): void {
    const state = this.stateOf(queue);
    if (batch.stamp === undefined || !isCurrent(batch.stamp, state)) return;
    state.nextUnacked = Math.max(state.nextUnacked, batch.stamp.baseSequence + batch.records.length);
    state.lastAckedOffset = Math.max(state.lastAckedOffset, baseOffset + batch.records.length - 1);
    this.retire(state, batch);
    // Before KAFKA-12152, nothing else restarts a partition that did not itself cause the new epoch.
    if (state.identity !== this.identity && state.outstanding.length === 0) this.restart(state);
    this.assertNumbering(state);
  }

  /** Whether to send the batch again. It may be renumbered on the way. */
  shouldRetry(queue: PartitionQueue, batch: ProducerBatch, error: ErrorName, logStartOffset: number): boolean {
    const state = this.stateOf(queue);
    // The producer has given up the id under which this batch was numbered.
    if (!state.outstanding.includes(batch)) return false;
    const mayBump = this.bumpsOwnEpoch;
    if (error === "UNKNOWN_PRODUCER_ID") {
      this.context.probe("producer-unknown-to-leader", queue.partition.name);
      if (logStartOffset === NO_OFFSET || batch.isRenumbered) return true;
      // If retention took the state, starting again is harmless, unless this batch is itself already in the log.
      const isRetention = state.lastAckedOffset < logStartOffset;
      if (mayBump) this.renumber(queue, batch, error);
      else if (isRetention) this.restart(state);
      return mayBump || isRetention;
    }
    if (error !== "OUT_OF_ORDER_SEQUENCE_NUMBER" || !this.switches.fiveBatchWindow) return isRetriable(error);
    const isKnockOn = batch.isRenumbered || batch.stamp?.baseSequence !== state.nextUnacked;
    this.context.probe(isKnockOn ? "batch-refused-behind-another" : "oldest-batch-out-of-order", queue.partition.name);
    if (isKnockOn && state.unresolvedEnd === undefined) return true;
    // The broker has lost what it acknowledged, or an expired batch never arrived. With KIP-360 the application hears nothing.
    const isAtGap = state.unresolvedEnd === undefined || state.unresolvedEnd === batch.stamp?.baseSequence;
    if (mayBump && isAtGap) this.renumber(queue, batch, error);
    return mayBump;
  }

  /**
   * With `closesGap`, Kafka takes the batch not to be in the log, and later ones take its sequences.
   * A batch that expires in flight comes here twice: then, and when its request fails.
   */
  onFailure(queue: PartitionQueue, batch: ProducerBatch, error: SendError, closesGap: boolean): void {
    const state = this.stateOf(queue);
    const { stamp } = batch;
    const { fiveBatchWindow, epochBumpRestartsAllPartitions } = this.switches;
    const { isTransactional, canBumpEpoch } = this.owner;
    const isOfOldEpoch = stamp?.producerEpoch !== this.identity.producerEpoch;
    const mayBump = this.bumpsOwnEpoch;
    if (stamp === undefined || !(mayBump || isCurrent(stamp, state))) return;
    state.hasFailed = true;
    remove(state.outstanding, batch);
    const isSequenceError = error === "OUT_OF_ORDER_SEQUENCE_NUMBER" || error === "UNKNOWN_PRODUCER_ID";
    const isUnresolved = error === "TimeoutException" && batch.attempts > 0 && (fiveBatchWindow || !isTransactional);
    if (isUnresolved) {
      this.context.probe("sequence-in-doubt", queue.partition.name);
      state.unresolvedEnd = Math.max(state.unresolvedEnd ?? 0, stamp.baseSequence + batch.records.length);
    }
    if (mayBump && (isSequenceError || closesGap)) {
      if (epochBumpRestartsAllPartitions || !isOfOldEpoch) this.renumber(queue, batch, error);
    } else if (isTransactional && error === "UNKNOWN_PRODUCER_ID" && this.switches.producerEpochBump) {
      state.isUnknownToLeader = true;
      state.unresolvedEnd = undefined;
    } else if (isTransactional ? isUnresolved && !canBumpEpoch : isSequenceError) {
      this.owner.onBrokenSequence();
      return;
    } else if (closesGap || (!fiveBatchWindow && !isUnresolved)) {
      // In 0.11.0 the sequence moves on only with a success.
      this.context.probe("sequences-given-back", queue.partition.name);
      this.giveBack(state, stamp.baseSequence, batch.records.length);
    }
    this.retire(state, batch);
    this.assertNumbering(state);
  }

  private giveBack(state: PartitionSequence, baseSequence: number, count: number): void {
    state.next -= count;
    for (const later of state.outstanding) {
      const { stamp } = later;
      if (stamp !== undefined && stamp.baseSequence > baseSequence)
        later.restamp({ ...stamp, baseSequence: stamp.baseSequence - count });
    }
  }

  private retire(state: PartitionSequence, batch: ProducerBatch): void {
    remove(state.outstanding, batch);
    if (state.unresolvedEnd === undefined || state.outstanding.length > 0) return;
    state.unresolvedEnd = undefined;
    const isResolved = state.next === state.nextUnacked;
    this.context.probe(isResolved ? "sequence-doubt-cleared" : "sequence-doubt-stays", state.queue.partition.name);
    if (isResolved) return;
    if (this.bumpsOwnEpoch) this.bumpEpoch(state);
    else this.owner.onBrokenSequence();
  }

  /** Because of this batch's error, all that are outstanding go again under a new epoch. */
  private renumber(queue: PartitionQueue, batch: ProducerBatch, error: SendError): void {
    const state = this.stateOf(queue);
    const { records, stamp, isRenumbered } = batch;
    if (error === "OUT_OF_ORDER_SEQUENCE_NUMBER" && state.outstanding.includes(batch))
      assert(
        stamp?.baseSequence === (state.unresolvedEnd ?? (isRenumbered ? undefined : state.nextUnacked)),
        "an epoch was raised for a batch that was only refused behind another",
      );
    const sendIds = state.outstanding.flatMap((each) => each.records.map(({ sendId }) => sendId));
    const cause = {
      error,
      failedSendId: records[0]?.sendId ?? NO_SEND,
      followsExpiry: state.unresolvedEnd !== undefined,
    };
    if (sendIds.length > 0)
      this.context.emit({ kind: "batches-renumbered", partition: queue.partition.name, sendIds, ...cause });
    this.bumpEpoch(state);
  }

  private bumpEpoch(state: PartitionSequence): void {
    assert(!this.owner.isTransactional, "a transactional producer raised its epoch without its coordinator");
    assert(this.switches.producerEpochBump, "a producer raised its epoch before KIP-360");
    this.context.probe(
      state.outstanding.length > 0 ? "epoch-raised-with-batches-out" : "epoch-raised-when-idle",
      state.queue.partition.name,
    );
    this.identity = { producerId: this.identity.producerId, producerEpoch: this.identity.producerEpoch + 1 };
    this.restart(state);
  }

  private restart(state: PartitionSequence): void {
    Object.assign(state, { identity: this.identity, next: 0, nextUnacked: 0, unresolvedEnd: undefined });
    for (const batch of state.outstanding) this.number(state, batch);
    this.assertNumbering(state);
  }

  private number(state: PartitionSequence, batch: ProducerBatch): void {
    const { producerId, producerEpoch } = state.identity;
    const last = state.queue.lastNumberedAs;
    assert(producerId !== NO_PRODUCER.producerId, "a batch was numbered without a producer id");
    assert(
      last?.producerId !== producerId || last.producerEpoch <= producerEpoch,
      "a batch was numbered under an earlier epoch",
    );
    if (last !== state.identity && (this.switches.epochBumpRestartsAllPartitions || !this.bumpsOwnEpoch))
      assert(state.next === 0, "a partition's first batch of an epoch does not start at sequence 0");
    if (batch.stamp !== undefined && this.bumpsOwnEpoch)
      assert(batch.stamp.producerEpoch < producerEpoch, "a batch got other sequences within one epoch");
    state.queue.lastNumberedAs = state.identity;
    batch.restamp({
      producerId,
      producerEpoch,
      baseSequence: state.next,
      isTransactional: this.owner.isTransactional,
      marker: undefined,
    });
    state.next += batch.records.length;
  }

  private assertNumbering(state: PartitionSequence): void {
    const { deliveryTimeout, expiredBatchFailsOnce } = this.switches;
    // A batch that fails twice can give back sequences that it no longer has.
    const isExact = this.bumpsOwnEpoch || expiredBatchFailsOnce || !deliveryTimeout;
    let end = 0;
    let createdUs = 0;
    for (const batch of state.outstanding) {
      const { stamp } = batch;
      assert(stamp !== undefined && isCurrent(stamp, state), "a partition has batches out under two epochs");
      assert(batch.createdUs >= createdUs, "a batch was numbered ahead of an earlier one");
      assert(!isExact || stamp.baseSequence >= end, "two batches share a sequence");
      end = stamp.baseSequence + batch.records.length;
      createdUs = batch.createdUs;
    }
    assert(!isExact || end <= state.next, "the next sequence is one that a batch already has");
    if (!state.hasFailed && state.outstanding.length === 0)
      assert(state.next === state.nextUnacked, "a sequence was skipped though every batch was acknowledged");
    if (this.bumpsOwnEpoch) assert(state.nextUnacked <= state.next, "the next sequence has already been acknowledged");
  }

  private stateOf(queue: PartitionQueue): PartitionSequence {
    return getOrCreate(this.partitions, queue, this.newState);
  }

  private readonly newState = young(
    (queue: PartitionQueue): PartitionSequence => ({
      queue,
      identity: this.identity,
      next: 0,
      nextUnacked: 0,
      lastAckedOffset: NO_OFFSET,
      outstanding: [],
      unresolvedEnd: undefined,
      isUnknownToLeader: false,
      hasFailed: false,
    }),
  );
}
