// Appends a produce request's batches, and parks the request until they are committed if it asks
// for that. An error after the append leaves the records in the log, where they may still commit.
// Follows ReplicaManager.appendRecords and DelayedProduce.

import { assert, present } from "../../sim/assert.ts";
import { shorten } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { MS, msToUs } from "../../sim/time.ts";
import type { Log } from "../log/log.ts";
import { type ErrorName, TOO_LARGE_ERRORS } from "../protocol/errors.ts";
import type { ProducePartitionResponse, ProduceRequest } from "../protocol/messages.ts";
import {
  isCoordinatorTopic,
  isInternal,
  NO_EPOCH,
  NO_OFFSET,
  type TopicPartition,
  topicOf,
} from "../protocol/names.ts";
import { logEntriesOf, type Magic, magicOf, NO_SEND, type RecordBatch } from "../protocol/records.ts";
import { carries } from "../protocol/versions.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import { assertCommitted, meetsMinIsr } from "./leader-invariants.ts";
import type { CommitWaiter, Partition } from "./partition.ts";
import { asStored } from "./recompression.ts";
import { hasInvalidTimestamp, withTimestampType } from "./timestamps.ts";

/** One partition's share of a request. */
class Append implements CommitWaiter {
  error: ErrorName = "NONE";
  baseOffset = NO_OFFSET;
  requiredOffset = NO_OFFSET;
  logStartOffset = NO_OFFSET;
  logAppendTimeMs: number | undefined = undefined;
  lastKnownOffset: number | undefined = undefined;
  /** Set once the records are in this partition's log. */
  target: Partition | undefined = undefined;
  /** The target's at that time. */
  leaderEpoch = NO_EPOCH;
  /** The offset after the last of the records, as the producer will work it out. */
  endOffset = NO_OFFSET;
  isCommitted = false;
  /** Set while the request waits for these records. */
  waiting: ProduceHandler | undefined = undefined;

  constructor(readonly partition: TopicPartition) {}

  settle(error: ErrorName): void {
    const handler = this.waiting;
    if (handler === undefined) return;
    this.waiting = undefined;
    this.error = error;
    this.isCommitted = error === "NONE";
    if (this.isCommitted)
      assertCommitted(present(this.target, "the partition written to"), this.endOffset, handler.hosted.environment);
    handler.settleOne();
  }
}

function isTooLarge(entries: readonly RecordBatch[], { config }: Log): boolean {
  for (const { sizeBytes } of entries) if (sizeBytes > config.maxMessageBytes) return true;
  return false;
}

function isRepeatOf(batch: RecordBatch, { producer, baseOffset, lastOffset }: RecordBatch): boolean {
  return (
    producer?.producerId === batch.producer?.producerId &&
    producer?.producerEpoch === batch.producer?.producerEpoch &&
    producer?.baseSequence === batch.producer?.baseSequence &&
    lastOffset - baseOffset === batch.lastOffset - batch.baseOffset
  );
}

/** Handles one request at a time. */
export class ProduceHandler {
  private readonly appends: Append[] = [];
  private unsettled = 0;
  private acks = 0;
  private version: number | undefined = undefined;
  private readonly timeout: Timer;
  private readonly magic: Magic;

  constructor(
    readonly hosted: HostedPartitions,
    private readonly respond: (partitions: ProducePartitionResponse[], acks: number) => void,
    /** Only a coordinator may write to its topic. */
    private readonly isCoordinators = false,
  ) {
    this.magic = magicOf(hosted.environment.switches);
    this.timeout = hosted.environment.context.timer(() => {
      for (const append of [...this.appends]) {
        if (append.waiting !== undefined) append.target?.log.probe("parked-write-timed-out");
        append.settle("REQUEST_TIMED_OUT");
      }
    });
  }

  /** `refusals` holds the errors already found for some of the partitions. */
  handle(request: ProduceRequest, refusals?: ReadonlyMap<TopicPartition, ErrorName>): void {
    const { hosted } = this;
    if (hosted.locked.size > 0) {
      const touches = (name: TopicPartition): boolean => request.partitions.some(({ partition }) => partition === name);
      if (hosted.deferIfLocked(touches, () => this.handle(request, refusals))) return;
    }
    assert(this.appends.length === 0, "a handler took a produce request before it had answered the last");
    const { context } = hosted.environment;
    let returnsAtUs = context.nowUs;
    this.acks = request.acks;
    this.version = request.version;
    for (const requested of request.partitions) {
      const { partition, batch } = requested;
      const append = new Append(partition);
      append.error = hosted.metadata.hasUnknownId(requested)
        ? "UNKNOWN_TOPIC_ID"
        : (refusals?.get(partition) ?? this.write(append, batch));
      const { error, lastKnownOffset } = append;
      // A coordinator's write may succeed later after any other refusal.
      if (error !== "NONE" && (!this.isCoordinators || TOO_LARGE_ERRORS.includes(error)))
        context.emit({
          kind: "produce-refused",
          partition,
          error,
          records: batch.records,
          ...(lastKnownOffset !== undefined && { lastKnownOffset }),
        });
      append.endOffset = append.baseOffset + batch.lastOffset - batch.baseOffset + 1;
      assert(append.error !== "NONE" || append.target !== undefined, "a write succeeded without reaching a log");
      this.appends.push(append);
      returnsAtUs = Math.max(returnsAtUs, append.target?.log.appendReturnsAtUs ?? 0);
    }
    if (returnsAtUs === context.nowUs) this.afterWrites(request.timeoutMs);
    else context.timer(() => this.afterWrites(request.timeoutMs)).setAt(returnsAtUs);
  }

  settleOne(): void {
    if (--this.unsettled > 0) return;
    this.timeout.cancel();
    if (this.acks === -1)
      for (const { error, isCommitted } of this.appends)
        assert(error !== "NONE" || isCommitted, "an acks=all write was acknowledged without waiting");
    const partitions = this.appends.map(({ partition, error, baseOffset, logStartOffset, logAppendTimeMs }) => ({
      partition,
      error,
      baseOffset,
      logStartOffset,
      logAppendTimeMs,
      currentLeader:
        error === "NONE"
          ? undefined
          : this.hosted.leaderHint(partition, error, { api: "Produce", version: this.version }),
    }));
    shorten(this.appends, 0);
    this.respond(partitions, this.acks);
  }

  private write(append: Append, batch: RecordBatch): ErrorName {
    if (this.acks < -1 || this.acks > 1) return "INVALID_REQUIRED_ACKS";
    if (!this.isCoordinators && isInternal(append.partition) && isCoordinatorTopic(topicOf(append.partition)))
      return "INVALID_TOPIC_EXCEPTION";
    if (
      batch.compression?.codec === "zstd" &&
      !(this.hosted.environment.switches.zstdCodec && carries({ api: "Produce", version: this.version }, "zstdCodec"))
    )
      return "UNSUPPORTED_COMPRESSION_TYPE";
    const partition = this.hosted.led(append.partition, NO_EPOCH);
    if (typeof partition === "string") return partition;
    const { log } = partition;
    append.leaderEpoch = partition.leaderEpoch;
    if (this.acks === -1 && partition.isr.length < partition.minIsr) {
      log.probe("write-refused-under-min-isr");
      return "NOT_ENOUGH_REPLICAS";
    }
    if (batch.lacksSpace) return "KAFKA_STORAGE_ERROR";
    const { switches, codecs, context } = this.hosted.environment;
    const nowMs = Math.floor(context.nowUs / MS);
    const stored = withTimestampType(asStored(batch, log.config, switches, codecs), log.config, nowMs);
    const entries = logEntriesOf(this.magic, stored);
    // The limit applies to what was sent, and again to what is stored.
    if (isTooLarge(entries, log) || (stored !== batch && isTooLarge(logEntriesOf(this.magic, batch), log)))
      return "MESSAGE_TOO_LARGE";
    if (stored.sizeBytes > log.config.segmentBytes) return "RECORD_LIST_TOO_LARGE";
    if (log.config.compacts && switches.compactionNeedsKeys && batch.records.some(({ key }) => key === null)) {
      return switches.invalidRecordError ? "INVALID_RECORD" : "CORRUPT_MESSAGE";
    }
    if (hasInvalidTimestamp(batch, log.config, nowMs)) return "INVALID_TIMESTAMP";
    append.logStartOffset = log.logStartOffset;
    const verdict = batch.producer === undefined ? "NONE" : log.producers.validate(batch, batch.producer);
    if (typeof verdict === "object") {
      // A repeat is not appended again, but it waits for the first copy to commit.
      log.probe(verdict.lastOffset < log.highWatermark ? "repeat-of-committed-batch" : "repeat-of-uncommitted-batch");
      append.baseOffset = verdict.firstOffset;
      append.requiredOffset = verdict.lastOffset + 1;
      const [firstCopy] = log.read(verdict.firstOffset, log.logEndOffset, 0, true);
      assert(verdict.lastOffset < log.logEndOffset, "a batch was taken for the repeat of one that has been cut");
      if (firstCopy?.baseOffset === verdict.firstOffset)
        assert(isRepeatOf(batch, firstCopy), "a batch was taken for the repeat of another");
      if (stored.isLogAppendTime) append.logAppendTimeMs = firstCopy?.maxTimestampMs;
      append.target = partition;
      return "NONE";
    }
    if (verdict === "OUT_OF_ORDER_SEQUENCE_NUMBER")
      append.lastKnownOffset = batch.producer && log.producers.lastKnownOffset(batch.producer);
    if (verdict !== "NONE") return verdict;
    if (!this.hosted.directory.write(stored.sizeBytes)) return "KAFKA_STORAGE_ERROR";
    const { producer, records } = batch;
    if (producer !== undefined && producer.baseSequence > 0 && !log.producers.knows(producer)) {
      const facts = { baseSequence: producer.baseSequence, sendId: records[0]?.sendId ?? NO_SEND };
      context.emit({ kind: "sequence-unchecked", partition: append.partition, ...facts });
    }
    if (log.highWatermark < partition.epochStartOffset) log.probe("append-before-epoch-start-commits");
    if (producer?.marker !== undefined && partition.isr.length < partition.followers.length + 1)
      log.probe("marker-appended-under-replicated");
    append.baseOffset = log.logEndOffset;
    if (stored.isLogAppendTime) append.logAppendTimeMs = nowMs;
    assert(
      this.acks !== -1 || meetsMinIsr(partition.isr.length, partition, this.hosted.environment),
      "an acks=all write was appended under the min ISR",
    );
    log.appendAsLeader(entries, partition.leaderEpoch);
    append.requiredOffset = log.logEndOffset;
    append.target = partition;
    partition.markChanged();
    return "NONE";
  }

  private afterWrites(timeoutMs: number): void {
    // The count starts at one, so that the request cannot be answered before the loop ends.
    this.unsettled = 1;
    for (const append of this.appends) {
      const partition = append.target;
      if (partition === undefined) continue;
      if (!partition.isLeader) partition.log.probe("deposed-during-append");
      partition.retestFetches();
      partition.raiseHighWatermark();
      if (this.acks !== -1) continue;
      this.unsettled++;
      append.waiting = this;
      // Kafka's change of role waits for the append, and then fails it, even if the broker is soon to lead again.
      if (partition.deposedInEpoch > append.leaderEpoch) append.settle("NOT_LEADER_OR_FOLLOWER");
      else partition.awaitCommit(append);
    }
    if (this.unsettled > 1) this.timeout.setIn(msToUs(timeoutMs));
    this.settleOne();
  }
}
