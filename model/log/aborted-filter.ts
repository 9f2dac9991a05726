import type { AbortedTransaction } from "../protocol/messages.ts";
import type { RecordBatch } from "../protocol/records.ts";

/**
 * Tells which batches of a stretch of log belong to aborted transactions: those of an aborted
 * transaction's producer, from its first offset to its marker. It must see every batch, in order.
 */
export class AbortedFilter {
  private readonly upcoming: AbortedTransaction[];
  private readonly aborting = new Set<number>();

  constructor(aborted: readonly AbortedTransaction[]) {
    this.upcoming = aborted.toSorted((left, right) => right.firstOffset - left.firstOffset);
  }

  isAborted({ producer, lastOffset }: RecordBatch): boolean {
    if (!producer?.isTransactional) return false;
    for (
      let next = this.upcoming.at(-1);
      next !== undefined && next.firstOffset <= lastOffset;
      next = this.upcoming.at(-1)
    ) {
      this.aborting.add(next.producerId);
      this.upcoming.pop();
    }
    if (producer.marker?.isCommit === false) this.aborting.delete(producer.producerId);
    return producer.marker === undefined && this.aborting.has(producer.producerId);
  }
}
