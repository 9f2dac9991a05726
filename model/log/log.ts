// One replica's log: its segments, its offsets and its epoch cache. Follows Kafka's Log.
// Assumes that the caller has checked its role. Omits the time index.

import { assert, present } from "../../sim/assert.ts";
import { floorIndex } from "../../sim/collections.ts";
import type { Directory } from "../../sim/disk.ts";
import { MS } from "../../sim/time.ts";
import { young } from "../../sim/young.ts";
import type { LogConfig } from "../config/log-config.ts";
import type { Switches } from "../config/switches.ts";
import type { Probe } from "../probes/probes.ts";
import type { LogStartEvent, ModelContext, TruncationRule } from "../protocol/events.ts";
import { NO_OFFSET, type TopicPartition } from "../protocol/names.ts";
import { NO_BATCHES, NO_TIMESTAMP, type RecordBatch, stampBatch, totalBytes } from "../protocol/records.ts";
import { LeaderEpochCache, storedEpochsOf } from "./epoch-cache.ts";
import { assertCutBack, assertFollowOn, assertOffsets, assertRecovered, assertSegments } from "./log-invariants.ts";
import { INDEX_ENTRY_BYTES } from "./offset-index.ts";
import { ProducerStates } from "./producer-states.ts";
import { recoverSegmentFiles } from "./recovery.ts";
import { Segment, segmentFileName } from "./segment.ts";

/** A wait for the disk from which an append is reported as slow. */
const SLOW_WRITE_US = 500_000;
const MAX_SLOW_APPEND_US = 20 * MS;

/** What the broker's checkpoint files last said of a log. */
export interface CheckpointedOffsets {
  readonly recoveryPoint: number;
  readonly logStartOffset: number;
  readonly highWatermark: number;
  readonly firstDirtyOffset: number;
}

/** Hears of each change before it is made, and asserts that it may be. */
export interface LogGuard {
  movingHighWatermark(offset: number): void;
  appending(last: RecordBatch, asLeader: boolean): void;
  truncating(): void;
}

/** Whoever keeps a broker's logs. */
export interface LogOwner {
  producerExpirationMs(): number;
  /** Its recovery point, its start or its first dirty offset may have changed. */
  onOffsetsMoved(log: Log): void;
  onTruncated(log: Log): void;
  onRolled(log: Log): void;
  onSegmentsDeleted(log: Log, sizeBytes: number): void;
}

/** When a log forgets a producer. */
class ProducerExpiry {
  constructor(
    private readonly context: ModelContext,
    private readonly partition: TopicPartition,
    private readonly owner: LogOwner | undefined,
  ) {}

  nowMs(): number {
    return this.context.nowUs / MS;
  }

  cutoffMs(): number {
    return this.nowMs() - (this.owner?.producerExpirationMs() ?? Number.POSITIVE_INFINITY);
  }

  onExpired(lastOffset: number): void {
    this.context.emit({ kind: "producer-id-expired", partition: this.partition, lastOffset });
  }
}

export class Log {
  /** Ascending and never empty. Only the last one takes appends. */
  readonly segments: Segment[];
  readonly epochs: LeaderEpochCache;
  readonly producers: ProducerStates;
  logStartOffset: number;
  logEndOffset: number;
  /** It never passes the end of the log. */
  highWatermark: number;
  /** Everything below this offset has been fsynced. */
  recoveryPoint: number;
  lastFlushUs: number;
  /** Everything below this offset has been compacted. */
  firstDirtyOffset: number;
  /** When the latest append returns to its caller. It is in the future while the disk is slow or flushing. */
  appendReturnsAtUs = 0;
  /** Set once the log is a replica's. */
  guard: LogGuard | undefined = undefined;
  replica: { onStartRaised(): void } | undefined = undefined;
  /** Says that a branch was taken for this partition. */
  readonly probe: Probe = young((name) => this.context.probe(name, this.partition));
  private activeSegment: Segment;
  /** No append returns before a slow one that went ahead of it. */
  private lockHeldUntilUs = 0;
  private readonly directory: Directory;
  /** It hears nothing of the log's recovery. */
  private readonly owner: LogOwner | undefined = undefined;

  /** Opens the partition's folder, recovering whatever is in it. */
  constructor(
    private readonly context: ModelContext,
    readonly partition: TopicPartition,
    public config: LogConfig,
    private readonly switches: Switches,
    checkpointed: CheckpointedOffsets,
    owner?: LogOwner,
  ) {
    this.directory = context.disk.directory(partition);
    const storedEpochs = storedEpochsOf(this.directory);
    this.epochs = new LeaderEpochCache(this.directory, switches, this.probe);
    this.producers = new ProducerStates(
      this.directory,
      switches,
      this.probe,
      new ProducerExpiry(context, partition, owner),
    );
    const baseOffsets = recoverSegmentFiles(this.directory);
    this.segments =
      baseOffsets.length > 0
        ? Array.from(baseOffsets, (baseOffset) => this.openSegment(baseOffset))
        : [this.openSegment(0)];
    this.activeSegment = present(this.segments.at(-1), "the active segment");
    this.logEndOffset = this.activeSegment.nextOffset;
    this.logStartOffset = Math.max(checkpointed.logStartOffset, baseOffsets[0] ?? 0);
    if (this.logEndOffset < this.logStartOffset) this.startAfresh(this.logStartOffset);
    this.recoveryPoint = Math.min(checkpointed.recoveryPoint, this.logEndOffset);
    this.highWatermark = Math.max(this.logStartOffset, Math.min(checkpointed.highWatermark, this.logEndOffset));
    this.lastFlushUs = context.nowUs;
    this.firstDirtyOffset = Math.min(checkpointed.firstDirtyOffset, this.activeSegment.baseOffset);
    if (checkpointed.highWatermark > this.logEndOffset) this.probe("recovery-below-high-watermark");
    if (this.highWatermark < this.logEndOffset) this.probe("recovery-with-uncommitted-tail");
    this.epochs.truncateFromEnd(this.logEndOffset);
    this.epochs.truncateFromStart(this.logStartOffset);
    // Recovery ends with a snapshot, and the state is then loaded from that.
    this.producers.rebuild(this);
    this.producers.rebuild(this);
    if (this.producers.hasOpenTransactions) this.probe("recovery-with-open-transaction");
    assertRecovered(this, storedEpochs);
    assertCutBack(this, this.directory);
    this.owner = owner;
  }

  /** Below this offset, every transaction has ended and its marker is committed. */
  get lastStableOffset(): number {
    return Math.max(this.logStartOffset, this.producers.firstUnstableOffset(this.highWatermark, this.highWatermark));
  }

  /** Every batch that holds this offset or a later one. */
  *batchesFrom(offset: number): Iterable<RecordBatch> {
    for (const segment of this.segments.slice(this.segmentIndexOf(offset)))
      yield* segment.batches.slice(segment.slotOf(offset));
  }

  get sizeBytes(): number {
    return this.segments.reduce((total, segment) => total + segment.sizeBytes, 0);
  }

  /** Gives the entries the next offsets and this epoch. */
  appendAsLeader(entries: readonly RecordBatch[], leaderEpoch: number): void {
    let nextOffset = this.logEndOffset;
    const batches = entries.map((entry) => {
      const batch = stampBatch(entry, nextOffset, leaderEpoch);
      nextOffset = batch.lastOffset + 1;
      return batch;
    });
    for (const { producer } of batches) if (producer !== undefined) this.producers.assertMayAppend(producer);
    const { producer } = batches[0] as RecordBatch;
    const endedOffset = producer?.marker === undefined ? NO_OFFSET : this.producers.transactionOffsetOf(producer);
    this.append(batches, true);
    if (endedOffset !== NO_OFFSET)
      assert(
        this.lastStableOffset <= Math.max(endedOffset, this.logStartOffset),
        "a transaction became stable before its marker was committed",
      );
  }

  appendAsFollower(batches: readonly RecordBatch[]): void {
    this.append(batches, false);
  }

  /**
   * Whole batches of one segment, from the one that holds `startOffset` up to `endOffset` or the
   * byte limit. With `atLeastOne`, the first batch comes whatever its size.
   */
  read(startOffset: number, endOffset: number, maxBytes: number, atLeastOne: boolean): readonly RecordBatch[] {
    if (startOffset >= endOffset) return NO_BATCHES;
    for (let index = this.segmentIndexOf(startOffset); index < this.segments.length; index++) {
      const segment = this.segments[index] as Segment;
      const { batches } = segment;
      const first = segment.slotOf(startOffset);
      if (first === batches.length) continue;
      assert((batches[first] as RecordBatch).lastOffset >= startOffset, "a read began too early");
      assert(first === 0 || (batches[first - 1] as RecordBatch).lastOffset < startOffset, "a read skipped a batch");
      let end = first;
      for (let bytes = 0; end < batches.length; end++) {
        const batch = batches[end] as RecordBatch;
        bytes += batch.sizeBytes;
        if (batch.lastOffset >= endOffset || (bytes > maxBytes && !(atLeastOne && end === first))) break;
      }
      return batches.slice(first, end);
    }
    return NO_BATCHES;
  }

  /** Whether the two offsets lie in different segments. */
  spansSegments(startOffset: number, endOffset: number): boolean {
    return this.segmentIndexOf(startOffset) !== this.segmentIndexOf(endOffset);
  }

  setHighWatermark(offset: number): void {
    if (offset === this.highWatermark) return;
    this.guard?.movingHighWatermark(offset);
    this.highWatermark = offset;
    assertOffsets(this);
    this.context.emit({ kind: "high-watermark", partition: this.partition, offset });
  }

  /** Removes the batch that holds the target offset, and all later ones. */
  truncateTo(targetOffset: number, rule: TruncationRule): void {
    assert(targetOffset >= 0, "a log was cut to a negative offset");
    this.guard?.truncating();
    if (targetOffset >= this.logEndOffset) {
      if (this.switches.truncationTrimsEpochCache) this.epochs.truncateFromEnd(this.logEndOffset);
      return;
    }
    if (targetOffset < (this.segments[0] as Segment).baseOffset) {
      this.truncateFullyAndStartAt(targetOffset, rule);
      return;
    }
    const previousEndOffset = this.logEndOffset;
    const lastKeptEpoch = this.epochs.epochAt(targetOffset - 1);
    const kept = this.segmentIndexOf(targetOffset) + 1;
    if (kept < this.segments.length) this.probe("truncation-across-segments");
    if (targetOffset < this.firstDirtyOffset) this.probe("truncation-of-compacted");
    this.removeSegments(kept, this.segments.length - kept);
    this.activeSegment = this.segments[kept - 1] as Segment;
    const firstRemoved = this.activeSegment.truncateTo(targetOffset);
    // As in Kafka, a cut inside a batch leaves the end at the target, beyond the last record kept.
    this.logEndOffset = targetOffset;
    this.logStartOffset = Math.min(this.logStartOffset, targetOffset);
    this.epochs.truncateFromEnd(targetOffset);
    this.finishTruncation(rule, firstRemoved, previousEndOffset);
    assert(this.epochs.epochAt(targetOffset - 1) === lastKeptEpoch, "a cut dropped the epoch of a record that it kept");
  }

  truncateFullyAndStartAt(newOffset: number, rule: TruncationRule): void {
    this.guard?.truncating();
    const { logStartOffset, logEndOffset } = this;
    // Moving on to the leader's log start is retention, applied late.
    if (newOffset > logEndOffset)
      this.context.emit({ kind: "log-start", partition: this.partition, offset: newOffset });
    this.startAfresh(newOffset);
    this.finishTruncation(rule, Math.min(logStartOffset, newOffset), logEndOffset);
  }

  raiseLogStartOffset(offset: number, cause?: Pick<LogStartEvent, "isRequested" | "isCopied">): void {
    if (offset <= this.logStartOffset) return;
    assert(
      offset <= this.highWatermark || !this.switches.retentionStopsAtHw,
      "the log start passed the high watermark",
    );
    const { latestEpoch } = this.epochs;
    const startEpoch = this.epochs.epochAt(offset);
    this.logStartOffset = offset;
    this.owner?.onOffsetsMoved(this);
    this.epochs.truncateFromStart(offset);
    assert(this.epochs.latestEpoch === latestEpoch, "a new log start changed the latest leader epoch");
    assert(this.epochs.epochAt(offset) === startEpoch, "a new log start changed the epoch of its record");
    this.producers.forgetBefore(offset);
    this.context.emit({ kind: "log-start", partition: this.partition, offset, ...cause });
    if (this.highWatermark < offset) this.setHighWatermark(offset);
    this.replica?.onStartRaised();
  }

  deleteOldestSegments(count: number): void {
    if (count === this.segments.length) {
      this.probe("retention-empties-log");
      this.roll(this.logEndOffset);
    }
    this.removeSegments(0, count);
    const { baseOffset } = this.segments[0] as Segment;
    this.producers.forgetAbortsBefore(baseOffset);
    this.raiseLogStartOffset(baseOffset);
    assertSegments(this, this.directory);
  }

  /** Puts one segment, made of these batches, in the place of a run of closed ones. It keeps their age. */
  replaceSegments(old: readonly Segment[], batches: readonly RecordBatch[]): void {
    const first = present(old[0], "a segment to replace");
    const index = this.segments.indexOf(first);
    assert(index >= 0 && index + old.length < this.segments.length, "the cleaner replaced the active segment");
    this.removeSegments(index, old.length);
    const file = this.directory.open<RecordBatch>(segmentFileName(first.baseOffset));
    file.fill(batches, (old.at(-1) ?? first).file.modifiedUs);
    this.segments.splice(index, 0, this.openSegment(first.baseOffset));
  }

  /** Starts an fsync of everything below the offset, and returns the time at which it ends. */
  flush(offset: number = this.logEndOffset): number {
    let doneAtUs = this.context.nowUs;
    if (offset <= this.recoveryPoint) return doneAtUs;
    for (const segment of this.segments.slice(this.segmentIndexOf(this.recoveryPoint))) {
      if (segment.baseOffset < offset) doneAtUs = segment.file.sync();
    }
    this.recoveryPoint = offset;
    this.owner?.onOffsetsMoved(this);
    this.lastFlushUs = this.context.nowUs;
    return doneAtUs;
  }

  private append(batches: readonly RecordBatch[], asLeader: boolean): void {
    const first = batches[0] as RecordBatch;
    const last = batches[batches.length - 1] as RecordBatch;
    assertFollowOn(batches, this.logEndOffset, asLeader);
    this.guard?.appending(last, asLeader);
    if (first.baseOffset > this.logEndOffset) this.probe("append-after-gap");
    const sizeBytes = totalBytes(batches);
    const { entries: epochEntries } = this.epochs;
    for (const batch of batches) this.epochs.assign(batch.leaderEpoch, batch.baseOffset);
    if (this.shouldRoll(sizeBytes, last.maxTimestampMs)) this.roll(first.baseOffset);
    this.activeSegment.append(batches, sizeBytes);
    this.logEndOffset = last.lastOffset + 1;
    for (const batch of batches) if (batch.producer !== undefined) this.producers.append(batch, batch.producer);
    assertOffsets(this);
    if (last.producer !== undefined)
      assert(this.producers.knows(last.producer), "a replica does not know the producer of its last batch");
    if (this.epochs.entries !== epochEntries)
      assert(storedEpochsOf(this.directory) === this.epochs.entries, "a new leader epoch is not on disk");
    if (this.switches.epochCachedOnElection) {
      assert(this.epochs.latestEpoch === last.leaderEpoch, "the epoch cache lacks the epoch of the last batch");
      assert(this.epochs.latestStartOffset <= last.baseOffset, "a leader epoch starts after one of its batches");
    }
    this.context.emit({ kind: "append", partition: this.partition, asLeader, batches });
    this.timeAppend(batches);
  }

  private timeAppend(batches: readonly RecordBatch[]): void {
    const { context } = this;
    const { disk, nowUs } = context;
    let returnsAtUs = Math.max(disk.writeReturnsAtUs(), disk.drive?.write(this.activeSegment.file, batches) ?? 0);
    if (this.logEndOffset - this.recoveryPoint >= this.config.flushMessages) returnsAtUs = this.flush();
    if (context.buggify("slow-append"))
      this.lockHeldUntilUs = Math.max(
        this.lockHeldUntilUs,
        nowUs + context.random("slow appends").below(MAX_SLOW_APPEND_US),
      );
    this.appendReturnsAtUs = Math.max(returnsAtUs, this.lockHeldUntilUs);
    const waitUs = this.appendReturnsAtUs - nowUs;
    if (waitUs >= SLOW_WRITE_US) this.context.emit({ kind: "slow-write", partition: this.partition, waitUs });
  }

  private shouldRoll(incomingBytes: number, incomingTimestampMs: number): boolean {
    const { activeSegment: segment, config } = this;
    const first = segment.batches[0];
    if (first === undefined) return false;
    const ageMs =
      this.switches.timestampRetention && first.maxTimestampMs !== NO_TIMESTAMP
        ? incomingTimestampMs - first.maxTimestampMs
        : this.context.nowUs / MS - segment.options.createdMs;
    return (
      segment.sizeBytes + incomingBytes > config.segmentBytes ||
      ageMs >
        Math.min(config.segmentMs, config.compacts ? config.maxCompactionLagMs : config.segmentMs) -
          segment.options.rollJitterMs ||
      (segment.index.entries.length + 1) * INDEX_ENTRY_BYTES > config.segmentIndexBytes ||
      this.context.buggify("tiny-segment")
    );
  }

  /** The closed segment is flushed in the background: the append that rolled it does not wait. */
  private roll(baseOffset: number): void {
    assert(baseOffset > this.activeSegment.baseOffset, "a roll would reopen the active segment");
    this.flush(this.logEndOffset);
    if (this.producers.hasOpenTransactions) this.probe("roll-with-open-transaction");
    this.producers.takeSnapshot(baseOffset);
    this.activeSegment = this.openSegment(baseOffset);
    this.segments.push(this.activeSegment);
    this.context.emit({ kind: "segment-roll", partition: this.partition });
    this.owner?.onRolled(this);
  }

  private startAfresh(offset: number): void {
    this.removeSegments(0, this.segments.length);
    this.activeSegment = this.openSegment(offset);
    this.segments.push(this.activeSegment);
    this.logStartOffset = offset;
    this.logEndOffset = offset;
    this.epochs.clear();
    this.producers.clear();
  }

  private finishTruncation(rule: TruncationRule, offset: number, previousEndOffset: number): void {
    const { partition, logStartOffset, logEndOffset } = this;
    if (logEndOffset < this.highWatermark) this.probe("truncation-below-high-watermark");
    this.recoveryPoint = Math.min(this.recoveryPoint, logEndOffset);
    this.producers.rebuild(this);
    if (this.producers.hasOpenTransactions) this.probe("truncation-leaves-open-transaction");
    this.firstDirtyOffset = Math.min(this.firstDirtyOffset, this.activeSegment.baseOffset);
    this.context.emit({ kind: "truncate", partition, rule, offset, previousEndOffset, logStartOffset, logEndOffset });
    this.setHighWatermark(Math.max(logStartOffset, Math.min(this.highWatermark, logEndOffset)));
    assertCutBack(this, this.directory);
    this.owner?.onTruncated(this);
  }

  private openSegment(baseOffset: number): Segment {
    const jitterBoundMs = Math.min(this.config.segmentJitterMs, this.config.segmentMs);
    return new Segment(baseOffset, this.directory.open<RecordBatch>(segmentFileName(baseOffset)), {
      indexIntervalBytes: this.config.indexIntervalBytes,
      indexByLastOffset: this.switches.indexByLastOffset,
      createdMs: Math.floor(this.context.nowUs / MS),
      rollJitterMs: jitterBoundMs > 0 ? this.context.random("segment jitter").below(jitterBoundMs) : 0,
    });
  }

  private removeSegments(start: number, count: number): void {
    let sizeBytes = 0;
    for (const segment of this.segments.splice(start, count)) {
      this.directory.delete(segmentFileName(segment.baseOffset));
      sizeBytes += segment.sizeBytes;
    }
    this.owner?.onSegmentsDeleted(this, sizeBytes);
  }

  private segmentIndexOf(offset: number): number {
    if (offset >= this.activeSegment.baseOffset) return this.segments.length - 1;
    return Math.max(
      0,
      floorIndex(this.segments, (segment) => segment.baseOffset, offset),
    );
  }
}
