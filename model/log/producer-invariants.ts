// Idempotence and transactions in one log, stated apart from the code that enforces them. A breach is a bug in the simulator.

import { assert } from "../../sim/assert.ts";
import type { LazySet } from "../../sim/lazy-collections.ts";
import type { Switches } from "../config/switches.ts";
import { NO_OFFSET } from "../protocol/names.ts";
import type { ProducerStamp, RecordBatch } from "../protocol/records.ts";
import type { KnownBatch, ProducerEntry, ReplayableLog } from "./producer-states.ts";

type Entries = ReadonlyMap<number, ProducerEntry>;

function nextSequenceOf({ firstSequence, firstOffset, lastOffset }: KnownBatch): number {
  return firstSequence + (lastOffset - firstOffset + 1);
}

/** A leader is about to append a batch with this stamp. */
export function assertMayAppend(entry: ProducerEntry | undefined, stamp: ProducerStamp, switches: Switches): void {
  const { producerEpoch, baseSequence, marker } = stamp;
  assert(marker === undefined || stamp.isTransactional, "a marker is not transactional");
  if (entry === undefined) {
    assert(baseSequence <= 0 || switches.unknownProducerAnySequence, "an unknown producer began in mid-sequence");
    return;
  }
  const isOpen = entry.transactionOffset !== NO_OFFSET;
  assert(producerEpoch >= entry.epoch, "a leader appended for a fenced producer");
  assert(!isOpen || stamp.isTransactional, "a leader appended a plain batch inside its producer's transaction");
  if (marker !== undefined) {
    assert(marker.coordinatorEpoch >= entry.coordinatorEpoch, "a leader appended a deposed coordinator's marker");
    assert(
      !(switches.markerNeedsHigherEpoch && isOpen) || marker.isVersion1 || producerEpoch > entry.epoch,
      "a late marker ended the producer's next transaction",
    );
  } else if (baseSequence >= 0) {
    const last = entry.batches[entry.batches.length - 1];
    if (last === undefined || producerEpoch > entry.epoch)
      assert(baseSequence === 0, "a producer's epoch began in mid-sequence");
    else assert(baseSequence === nextSequenceOf(last), "a leader appended a batch out of sequence");
  }
}

/** A leader is about to refuse this batch for its sequence. */
export function assertIsNoRepeat(entry: ProducerEntry, stamp: ProducerStamp, recordCount: number): void {
  for (const known of entry.epoch === stamp.producerEpoch ? entry.batches : []) {
    assert(
      known.firstSequence !== stamp.baseSequence || nextSequenceOf(known) !== stamp.baseSequence + recordCount,
      "a leader refused the repeat of a batch that it remembers",
    );
  }
}

/** The entry has just taken in this batch. */
export function assertReflects(entry: ProducerEntry, batch: RecordBatch, stamp: ProducerStamp): void {
  assert(entry.epoch === stamp.producerEpoch, "a producer's epoch is not that of its last batch");
  assert(entry.lastOffset === batch.lastOffset, "a producer's last offset is not that of its last batch");
  if (stamp.marker !== undefined) {
    assert(entry.transactionOffset === NO_OFFSET, "a transaction outlived its marker");
    assert(entry.coordinatorEpoch === stamp.marker.coordinatorEpoch, "a marker's coordinator epoch was not kept");
    return;
  }
  assert(!stamp.isTransactional || entry.transactionOffset !== NO_OFFSET, "a transactional batch is in no transaction");
  assert(entry.transactionOffset <= batch.baseOffset, "a transaction starts after one of its batches");
  if (stamp.baseSequence < 0) return;
  const last = entry.batches[entry.batches.length - 1];
  assert(last?.firstSequence === stamp.baseSequence, "a producer's last sequence was not kept");
  assert(last.lastOffset === batch.lastOffset, "a known batch is not where the log has it");
}

/** The entries have been rebuilt from a snapshot and the log. `before` are those from before the log was cut or the snapshot taken. */
export function assertRebuilt(
  entries: Entries,
  before: Entries,
  log: ReplayableLog,
  switches: Switches,
  cutoffMs: number,
): void {
  for (const [producerId, entry] of entries) {
    assert(entry.lastOffset < log.logEndOffset, "a producer's last batch is past the end of the log");
    const batch = batchEndingAt(entry.lastOffset, log);
    if (batch === undefined) continue;
    assert(batch.producer?.producerId === producerId, "a producer's last offset holds another's batch");
    assertReflects(entry, batch, batch.producer);
  }
  for (const [producerId, { lastOffset, lastTimestampMs, transactionOffset }] of before) {
    if (lastTimestampMs <= cutoffMs && transactionOffset === NO_OFFSET) continue;
    const stamp = batchEndingAt(lastOffset, log)?.producer;
    if (stamp === undefined || (stamp.baseSequence < 0 && !switches.producerStateOutlivesRetention)) continue;
    assert(entries.get(producerId)?.lastOffset === lastOffset, "a rebuild lost a producer's batch that the log has");
  }
}

/** The last stable offset goes by the first of `open` alone. */
export function assertOpenInOrder(entries: Entries, open: LazySet<ProducerEntry>): void {
  for (const entry of entries.values())
    assert(open.has(entry) === (entry.transactionOffset !== NO_OFFSET), "a rebuild did not list the open transactions");
  let previousOffset = NO_OFFSET;
  for (const { transactionOffset } of open) {
    assert(transactionOffset > previousOffset, "open transactions are not listed in the order in which they began");
    previousOffset = transactionOffset;
  }
}

/** Undefined if it has been cut, compacted away or passed by the log start. */
function batchEndingAt(offset: number, log: ReplayableLog): RecordBatch | undefined {
  const [batch] = offset < log.logStartOffset ? [] : log.read(offset, log.logEndOffset, 0, true);
  const isEmptiedMarker = batch?.records.length === 0 && batch.producer === undefined;
  return batch?.lastOffset === offset && !isEmptiedMarker ? batch : undefined;
}
