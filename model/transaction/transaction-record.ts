// What the transaction log holds of a transactional id.

import type { TopicPartition } from "../protocol/names.ts";
import type { Marker, ProducerIdAndEpoch } from "../protocol/records.ts";
import type { TransactionState } from "../protocol/transaction-messages.ts";

/** An epoch has 16 bits on the wire, and the last is kept for the marker that ends this one. */
export const LAST_EPOCH = 32_766;

export interface TransactionRecord extends ProducerIdAndEpoch, Pick<Marker, "isVersion1"> {
  readonly state: TransactionState;
  readonly partitions: readonly TopicPartition[];
  readonly timeoutMs: number;
  /** When the first partition was added, or 0 if this producer has had no transaction. Nothing since extends the timeout. */
  readonly startMs: number;
  readonly updatedMs: number;
  /** Where epochs have run out: the id that the producer gets once this transaction has ended, and the one that it had before. */
  readonly nextProducerId?: number | undefined;
  readonly previousProducerId?: number;
}

export function renewed(record: TransactionRecord, producerId: number): Partial<TransactionRecord> {
  return { producerId, producerEpoch: 0, previousProducerId: record.producerId, nextProducerId: undefined };
}
