// What compaction promises, checked against the batches from before and after it. A breach is a bug in the simulator.

import { assert } from "../../sim/assert.ts";
import type { Switches } from "../config/switches.ts";
import { NO_OFFSET } from "../protocol/names.ts";
import { type Bytes, offsetOf, type ProducerStamp, type RecordBatch } from "../protocol/records.ts";
import { AbortedFilter } from "./aborted-filter.ts";
import type { Log } from "./log.ts";

interface Latest {
  readonly offset: number;
  readonly isTombstone: boolean;
  readonly batch: RecordBatch;
}

/** The log has just been compacted from `dirtyOffset` up to its first dirty offset. `before` are the batches that it had below that. */
export function assertCompacted(
  log: Log,
  before: readonly RecordBatch[],
  dirtyOffset: number,
  switches: Switches,
  nowMs: number,
): void {
  const endOffset = log.firstDirtyOffset;
  assert(!switches.cleanerStopsAtHw || endOffset <= log.highWatermark, "the cleaner passed the high watermark");
  for (const { transactionOffset } of log.producers.describe())
    assert(
      transactionOffset === NO_OFFSET || transactionOffset >= endOffset,
      "the cleaner entered an open transaction",
    );

  const after = log.segments.flatMap(({ baseOffset, batches }) => (baseOffset < endOffset ? batches : []));
  const keptBatches = new Map(after.map((batch) => [batch.lastOffset, batch]));
  const lastOfProducer = new Map<number, ProducerStamp>();
  for (const batch of before) {
    const { producer, lastOffset, deleteHorizonMs = Number.POSITIVE_INFINITY } = batch;
    if (producer === undefined) continue;
    const previous = lastOfProducer.get(producer.producerId);
    lastOfProducer.set(producer.producerId, producer);
    if (keptBatches.get(lastOffset)?.producer !== undefined) continue;
    assert(!log.producers.isLastDataBatch(batch), "the cleaner removed a producer's last batch");
    if (producer.marker === undefined) continue;
    assert(
      !previous?.isTransactional || previous.marker,
      "the cleaner removed a marker ahead of its transaction's data",
    );
    assert(!switches.deleteHorizonInBatch || deleteHorizonMs <= nowMs, "a marker went before its horizon");
  }

  const [wanted, kept] = [latestByKey(before, log), latestByKey(after, log)];
  for (const [key, { offset }] of kept)
    assert(wanted.get(key)?.offset === offset, "compaction brought back an older value of a key");
  for (const [key, { offset, isTombstone, batch }] of wanted) {
    if (kept.has(key)) continue;
    assert(isTombstone, "compaction lost the latest value of a key");
    if (switches.deleteHorizonInBatch)
      assert((batch.deleteHorizonMs ?? Number.POSITIVE_INFINITY) <= nowMs, "a tombstone went before its horizon");
    else assert(offset < dirtyOffset || log.config.deleteRetentionMs === 0, "a tombstone went in its first compaction");
  }
}

/** What a reader of committed records would end up with. */
function latestByKey(batches: readonly RecordBatch[], log: Log): Map<Bytes, Latest> {
  const aborted = new AbortedFilter(log.producers.abortedBetween(0, log.logEndOffset));
  const latest = new Map<Bytes, Latest>();
  for (const batch of batches) {
    if (aborted.isAborted(batch) || batch.producer?.marker !== undefined) continue;
    for (const [index, { key, value }] of batch.records.entries())
      if (key !== null) latest.set(key, { offset: offsetOf(batch, index), isTombstone: value === null, batch });
  }
  return latest;
}
