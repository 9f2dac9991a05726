// What one replica knows of each idempotent producer, and of the transactions in its log. It is a
// function of the log: after a truncation or a restart it is rebuilt from a snapshot and the
// batches since. Follows ProducerStateManager and TransactionIndex. Sequences do not wrap.

import { assert } from "../../sim/assert.ts";
import { appended, floorIndex } from "../../sim/collections.ts";
import type { Directory } from "../../sim/disk.ts";
import { LazySet } from "../../sim/lazy-collections.ts";
import type { Switches } from "../config/switches.ts";
import type { Probe } from "../probes/probes.ts";
import type { ActiveProducer } from "../protocol/admin-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { AbortedTransaction } from "../protocol/messages.ts";
import { NO_OFFSET } from "../protocol/names.ts";
import type { ProducerIdAndEpoch, ProducerStamp, RecordBatch } from "../protocol/records.ts";
import {
  assertIsNoRepeat,
  assertMayAppend,
  assertOpenInOrder,
  assertRebuilt,
  assertReflects,
} from "./producer-invariants.ts";
import { Verifications } from "./verifications.ts";

export interface KnownBatch {
  readonly firstSequence: number;
  readonly firstOffset: number;
  readonly lastOffset: number;
}

export interface ProducerEntry {
  epoch: number;
  coordinatorEpoch: number;
  /** The latest batches of this epoch, oldest first. */
  batches: KnownBatch[];
  lastOffset: number;
  lastTimestampMs: number;
  /** Where its open transaction starts, or NO_OFFSET. */
  transactionOffset: number;
}

interface Expiry {
  nowMs(): number;
  /** A producer whose last record has this timestamp, or an earlier one, has been idle for too long. */
  cutoffMs(): number;
  /** `lastOffset` ends the last batch that is no longer known. */
  onExpired(lastOffset: number): void;
}

interface EndedTransaction extends AbortedTransaction {
  readonly markerOffset: number;
}

interface IndexedAbort extends EndedTransaction {
  /** No transaction that is aborted later starts before this offset. */
  readonly stableOffset: number;
}

interface Snapshot {
  readonly offset: number;
  readonly entries: readonly (readonly [producerId: number, entry: ProducerEntry])[];
}

export interface ReplayableLog {
  readonly logStartOffset: number;
  readonly logEndOffset: number;
  batchesFrom(offset: number): Iterable<RecordBatch>;
  read(startOffset: number, endOffset: number, maxBytes: number, atLeastOne: boolean): readonly RecordBatch[];
}

/** As many as an idempotent producer may have in flight. */
const WINDOW_BATCHES = 5;
const SNAPSHOTS_FILE = "producer.snapshots";
const ABORTED_FILE = "aborted.txnindex";

function copyOf(entry: ProducerEntry, batchCount: number): ProducerEntry {
  const { epoch, coordinatorEpoch, batches, lastOffset, lastTimestampMs, transactionOffset } = entry;
  return {
    epoch,
    coordinatorEpoch,
    batches: batches.slice(-batchCount),
    lastOffset,
    lastTimestampMs,
    transactionOffset,
  };
}

export class ProducerStates {
  readonly verifications: Verifications;
  private readonly entries = new Map<number, ProducerEntry>();
  /** The entries with an open transaction, in the order in which those began. */
  private readonly open = new LazySet<ProducerEntry>();
  /** Transactions whose markers may not be committed yet, in order of marker. */
  private unreplicated: EndedTransaction[] = [];
  /** In order of marker. It is on disk as soon as it changes. */
  private readonly aborted: IndexedAbort[];

  constructor(
    private readonly directory: Directory,
    private readonly switches: Switches,
    private readonly probe: Probe,
    private readonly expiry: Expiry,
  ) {
    this.verifications = new Verifications(expiry);
    this.aborted = directory.read<IndexedAbort[]>(ABORTED_FILE) ?? [];
    directory.replace(ABORTED_FILE, this.aborted);
  }

  get hasOpenTransactions(): boolean {
    return this.open.size > 0;
  }

  /** That of the latest snapshot, or NO_OFFSET. */
  get snapshotOffset(): number {
    return this.snapshots().at(-1)?.offset ?? NO_OFFSET;
  }

  /** What the leader makes of a batch: the earlier one that it repeats, or whether it may be appended. */
  validate(batch: RecordBatch, stamp: ProducerStamp): KnownBatch | ErrorName {
    const { producerEpoch, baseSequence, marker } = stamp;
    const entry = this.entries.get(stamp.producerId);
    const { unknownProducerAnySequence, unknownProducerIdError, transactionStartsAtSequenceZero } = this.switches;
    const isUnknown = entry === undefined || (entry.epoch === producerEpoch && entry.batches.length === 0);
    if (isUnknown && baseSequence > 0) this.probe("unknown-producer-mid-sequence");
    if (isUnknown && baseSequence > 0 && !unknownProducerAnySequence)
      return unknownProducerIdError ? "UNKNOWN_PRODUCER_ID" : "OUT_OF_ORDER_SEQUENCE_NUMBER";
    const isOutOfTurn =
      stamp.isTransactional && this.verifications.isOutOfTurn(stamp, isUnknown && transactionStartsAtSequenceZero);
    if (isOutOfTurn) this.probe("batch-overtakes-unverified");
    if (entry === undefined) return isOutOfTurn ? "OUT_OF_ORDER_SEQUENCE_NUMBER" : "NONE";
    const isLateMarker =
      marker !== undefined &&
      !marker.isVersion1 &&
      this.switches.markerNeedsHigherEpoch &&
      this.hasOpenTransaction(stamp);
    if (producerEpoch < entry.epoch || isLateMarker) {
      this.probe("batch-of-old-producer-epoch");
      return "INVALID_PRODUCER_EPOCH";
    }
    if (marker !== undefined) {
      if (marker.coordinatorEpoch >= entry.coordinatorEpoch) return "NONE";
      this.probe("marker-of-old-coordinator");
      return "TRANSACTION_COORDINATOR_FENCED";
    }
    if (baseSequence >= 0) {
      const known = producerEpoch === entry.epoch ? entry.batches : [];
      const repeat = known.find(
        (each) =>
          each.firstSequence === baseSequence && each.lastOffset - each.firstOffset + 1 === batch.records.length,
      );
      if (repeat !== undefined) return repeat;
      const last = known.at(-1);
      if (
        isOutOfTurn ||
        baseSequence !== (last === undefined ? 0 : last.firstSequence + last.lastOffset - last.firstOffset + 1)
      ) {
        assertIsNoRepeat(entry, stamp, batch.records.length);
        this.probe(baseSequence < (last?.firstSequence ?? 0) ? "sequence-behind-known" : "sequence-ahead-of-known");
        return "OUT_OF_ORDER_SEQUENCE_NUMBER";
      }
    }
    return entry.transactionOffset !== NO_OFFSET && !stamp.isTransactional ? "INVALID_TXN_STATE" : "NONE";
  }

  assertMayAppend(stamp: ProducerStamp): void {
    assertMayAppend(this.entries.get(stamp.producerId), stamp, this.switches);
    assert(
      !stamp.isTransactional || stamp.baseSequence < 0 || !this.verifications.isOutOfTurn(stamp, false),
      "a batch overtook one whose verification failed",
    );
  }

  /** Takes a batch into account. A follower does this with no check. */
  append(batch: RecordBatch, stamp: ProducerStamp): void {
    const entry = this.entries.get(stamp.producerId) ?? this.addEntry(stamp.producerId);
    const { transactionOffset, lastOffset } = entry;
    const knownCount = entry.epoch === stamp.producerEpoch ? entry.batches.length : 0;
    const abortCount = this.aborted.length;
    assert(batch.baseOffset > lastOffset, "a producer's batch was taken into account twice");
    this.update(entry, batch, stamp);
    assertReflects(entry, batch, stamp);
    if (stamp.isTransactional) this.verifications.assertSpent(stamp);
    assert(
      entry.batches.length ===
        Math.min(knownCount + Number(stamp.baseSequence >= 0), this.switches.fiveBatchWindow ? 5 : 1),
      "a replica does not remember a producer's latest batches, and no others",
    );
    const wasOpen = transactionOffset !== NO_OFFSET;
    assert(
      this.open.has(entry) === (entry.transactionOffset !== NO_OFFSET),
      "an open transaction is not listed as one",
    );
    assert(!wasOpen || stamp.marker || entry.transactionOffset === transactionOffset, "a transaction's start moved");
    assert(
      this.aborted.length === abortCount + Number(wasOpen && stamp.marker?.isCommit === false),
      "the index of aborted transactions does not match the markers",
    );
  }

  private update(entry: ProducerEntry, batch: RecordBatch, stamp: ProducerStamp): void {
    const { producerId, producerEpoch, baseSequence, isTransactional, marker } = stamp;
    if (isTransactional) this.verifications.onAppend(stamp);
    const { baseOffset, lastOffset } = batch;
    if (producerEpoch !== entry.epoch) entry.batches = [];
    entry.epoch = producerEpoch;
    entry.lastOffset = lastOffset;
    entry.lastTimestampMs = batch.maxTimestampMs;
    if (marker !== undefined) {
      entry.coordinatorEpoch = marker.coordinatorEpoch;
      if (!this.open.has(entry)) this.probe("marker-without-transaction");
      if (this.open.delete(entry))
        this.end({ producerId, firstOffset: entry.transactionOffset, markerOffset: lastOffset }, marker.isCommit);
      entry.transactionOffset = NO_OFFSET;
      return;
    }
    if (baseSequence >= 0)
      entry.batches = appended(entry.batches, { firstSequence: baseSequence, firstOffset: baseOffset, lastOffset });
    if (entry.batches.length > (this.switches.fiveBatchWindow ? WINDOW_BATCHES : 1)) entry.batches.shift();
    if (isTransactional && entry.transactionOffset === NO_OFFSET) {
      if (this.open.size > 0) this.probe("transactions-interleaved");
      entry.transactionOffset = baseOffset;
      this.open.add(entry);
    }
  }

  /** The first offset of the earliest transaction that is open or whose marker is not committed, or `atMost` if that is lower. */
  firstUnstableOffset(highWatermark: number, atMost: number): number {
    let offset = this.firstOpenOffset(atMost);
    while (this.unreplicated[0] !== undefined && this.unreplicated[0].markerOffset < highWatermark)
      this.unreplicated.shift();
    for (const { firstOffset } of this.unreplicated) offset = Math.min(offset, firstOffset);
    return offset;
  }

  describe(): ActiveProducer[] {
    return Array.from(
      this.entries,
      ([producerId, { epoch, batches, lastTimestampMs, coordinatorEpoch, transactionOffset }]) => {
        const last = batches.at(-1);
        const lastSequence = last === undefined ? -1 : last.firstSequence + last.lastOffset - last.firstOffset;
        return { producerId, producerEpoch: epoch, lastSequence, lastTimestampMs, coordinatorEpoch, transactionOffset };
      },
    );
  }

  /** The aborted transactions that overlap these offsets. */
  abortedBetween(firstOffset: number, lastOffset: number): AbortedTransaction[] {
    const found: AbortedTransaction[] = [];
    const first = floorIndex(this.aborted, (each) => each.markerOffset, firstOffset - 1) + 1;
    assert(
      first === 0 || (this.aborted[first - 1] as IndexedAbort).markerOffset < firstOffset,
      "a search for aborted transactions began late",
    );
    for (let index = first; index < this.aborted.length; index++) {
      const abort = this.aborted[index] as IndexedAbort;
      assert(abort.markerOffset >= firstOffset, "a search for aborted transactions began early");
      if (abort.firstOffset <= lastOffset) found.push({ producerId: abort.producerId, firstOffset: abort.firstOffset });
      if (abort.stableOffset > lastOffset) {
        assert(
          (this.aborted[index + 1]?.firstOffset ?? Number.POSITIVE_INFINITY) > lastOffset,
          "a search for aborted transactions ended early",
        );
        break;
      }
    }
    return found;
  }

  knows({ producerId }: ProducerIdAndEpoch): boolean {
    return this.entries.has(producerId);
  }

  /** Where the producer's last batch ends, or NO_OFFSET. */
  lastKnownOffset({ producerId }: ProducerIdAndEpoch): number {
    return this.entries.get(producerId)?.batches.at(-1)?.lastOffset ?? NO_OFFSET;
  }

  knowsLaterEpoch({ producerId, producerEpoch }: ProducerIdAndEpoch): boolean {
    return producerEpoch < (this.entries.get(producerId)?.epoch ?? producerEpoch);
  }

  hasOpenTransaction({ producerId, producerEpoch }: ProducerIdAndEpoch): boolean {
    const entry = this.entries.get(producerId);
    return entry !== undefined && entry.epoch === producerEpoch && entry.transactionOffset !== NO_OFFSET;
  }

  /** Where the producer's open transaction starts, in whatever epoch, or NO_OFFSET. */
  transactionOffsetOf({ producerId }: ProducerIdAndEpoch): number {
    return this.entries.get(producerId)?.transactionOffset ?? NO_OFFSET;
  }

  /** The cleaner must keep this batch, even empty, or the producer's sequence would be lost with it. */
  isLastDataBatch({ producer, lastOffset }: RecordBatch): boolean {
    return producer !== undefined && this.entries.get(producer.producerId)?.batches.at(-1)?.lastOffset === lastOffset;
  }

  /** Forgets the producers that have been idle for too long, unless they have a transaction open. */
  expire(): void {
    this.verifications.expire(this.expiry.cutoffMs());
    for (const [producerId, entry] of this.entries) {
      const isUnheld = !this.switches.producerStateOutlivesRetention && this.lastHoldingOffset(entry) === NO_OFFSET;
      if ((isUnheld && !this.open.has(entry)) || this.expires(entry)) this.entries.delete(producerId);
    }
    const kept = [...this.entries.values()].filter((entry) => this.open.has(entry));
    assert(kept.length === this.open.size, "a producer expired with a transaction open");
  }

  /** Says whether the entry is to be forgotten for its age, and reports it if so. */
  private expires({ lastTimestampMs, transactionOffset, batches }: ProducerEntry): boolean {
    if (transactionOffset !== NO_OFFSET || lastTimestampMs > this.expiry.cutoffMs()) return false;
    const last = batches.at(-1);
    if (last !== undefined) this.expiry.onExpired(last.lastOffset);
    return true;
  }

  /** An abort goes with its marker's segment. A crash can take the log start back to anywhere in the segments that remain. */
  forgetAbortsBefore(offset: number): void {
    const firstKept = this.aborted.find(({ markerOffset }) => markerOffset >= offset);
    this.aborted.splice(0, floorIndex(this.aborted, (each) => each.markerOffset, offset - 1) + 1);
    assert(this.aborted[0] === firstKept, "an abort did not go with its marker's segment");
  }

  /** The cleaner drops from the index each abort whose batches have all gone. */
  forgetAborts(markerOffsets: ReadonlySet<number>): void {
    let count = 0;
    for (const abort of this.aborted) if (!markerOffsets.has(abort.markerOffset)) this.aborted[count++] = abort;
    this.aborted.length = count;
  }

  /** Drops the snapshots from before the log start. Before KIP-360, a producer goes too, along with its last record. */
  forgetBefore(logStartOffset: number): void {
    const snapshots = this.snapshots().filter(({ offset }) => offset >= logStartOffset);
    this.directory.replace(SNAPSHOTS_FILE, snapshots);
    if (this.firstOpenOffset(logStartOffset) < logStartOffset) this.probe("log-start-passes-open-transaction");
    if (this.switches.producerStateOutlivesRetention) return;
    for (const [producerId, entry] of this.entries) {
      if (this.lastHoldingOffset(entry) >= logStartOffset) continue;
      this.probe("producer-forgotten-with-records");
      this.entries.delete(producerId);
      this.open.delete(entry);
    }
  }

  /** Kafka's snapshot holds only each producer's last batch, so loading one shrinks the window of known batches. */
  takeSnapshot(offset: number): void {
    const kept = this.switches.snapshotKeepsFiveBatches ? WINDOW_BATCHES : 1;
    const entries: Snapshot["entries"][number][] = [];
    for (const [producerId, entry] of this.entries) entries.push([producerId, copyOf(entry, kept)]);
    const snapshots = this.snapshots();
    while ((snapshots.at(-1)?.offset ?? NO_OFFSET) >= offset) snapshots.pop();
    this.directory.replace(SNAPSHOTS_FILE, appended(snapshots, { offset, entries }));
  }

  rebuild(log: ReplayableLog): void {
    const { logStartOffset, logEndOffset } = log;
    const before = new Map(this.entries);
    const usable = this.snapshots().filter(({ offset }) => offset > logStartOffset && offset <= logEndOffset);
    const snapshot = usable.at(-1) ?? { offset: logStartOffset, entries: [] };
    if (snapshot.entries.length > 0 && snapshot.offset < logEndOffset) this.probe("replay-from-producer-snapshot");
    const keptAbort = this.aborted.findLast(({ markerOffset }) => markerOffset < snapshot.offset);
    this.reset(snapshot.offset);
    assert(this.aborted.at(-1) === keptAbort, "a rebuild did not keep just the aborts from before its snapshot");
    this.directory.replace(SNAPSHOTS_FILE, usable);
    for (const [producerId, entry] of snapshot.entries)
      if (!this.expires(entry)) this.entries.set(producerId, copyOf(entry, WINDOW_BATCHES));
    const open = [...this.entries.values()].filter(({ transactionOffset }) => transactionOffset !== NO_OFFSET);
    for (const entry of open.sort((left, right) => left.transactionOffset - right.transactionOffset))
      this.open.add(entry);
    this.forgetBefore(logStartOffset);
    for (const batch of log.batchesFrom(snapshot.offset))
      if (batch.producer !== undefined) this.append(batch, batch.producer);
    this.takeSnapshot(logEndOffset);
    assertRebuilt(this.entries, before, log, this.switches, this.expiry.cutoffMs());
    assertOpenInOrder(this.entries, this.open);
    assert(this.directory.read(ABORTED_FILE) === this.aborted, "the index of aborted transactions is not on disk");
    assert((this.aborted.at(-1)?.markerOffset ?? NO_OFFSET) < logEndOffset, "an abort outlived its marker");
  }

  clear(): void {
    this.reset(0);
    this.directory.delete(SNAPSHOTS_FILE);
  }

  /** Forgets every producer, and the aborts whose markers are at or after this offset. */
  private reset(offset: number): void {
    this.entries.clear();
    this.open.clear();
    this.unreplicated = [];
    if ((this.aborted.at(-1)?.markerOffset ?? NO_OFFSET) >= offset) this.probe("aborted-index-cut");
    this.aborted.length = floorIndex(this.aborted, (each) => each.markerOffset, offset - 1) + 1;
  }

  /** From 1.0 until KIP-360 only data keeps a producer known, so one fenced by a marker alone is soon forgotten. */
  private lastHoldingOffset(entry: ProducerEntry): number {
    if (!this.switches.fiveBatchWindow || this.open.has(entry)) return entry.lastOffset;
    return entry.batches.at(-1)?.lastOffset ?? NO_OFFSET;
  }

  private snapshots(): Snapshot[] {
    return this.directory.read<Snapshot[]>(SNAPSHOTS_FILE) ?? [];
  }

  private addEntry(producerId: number): ProducerEntry {
    const entry = {
      epoch: -1,
      coordinatorEpoch: -1,
      batches: [],
      lastOffset: NO_OFFSET,
      lastTimestampMs: 0,
      transactionOffset: NO_OFFSET,
    };
    this.entries.set(producerId, entry);
    return entry;
  }

  private end(transaction: EndedTransaction, isCommit: boolean): void {
    const lastAbort = this.aborted.at(-1);
    assert(transaction.markerOffset > (lastAbort?.markerOffset ?? NO_OFFSET), "aborts are indexed out of order");
    assert(transaction.firstOffset >= (lastAbort?.stableOffset ?? 0), "an offset was stable inside a transaction");
    this.unreplicated.push(transaction);
    if (!isCommit)
      this.aborted.push({ stableOffset: this.firstOpenOffset(transaction.markerOffset + 1), ...transaction });
  }

  private firstOpenOffset(atMost: number): number {
    for (const { transactionOffset } of this.open) return Math.min(transactionOffset, atMost);
    return atMost;
  }
}
