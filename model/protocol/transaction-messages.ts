// The requests of the transaction protocol: producer to coordinator, and coordinator to partition leader.

import type { ErrorName } from "./errors.ts";
import type { CommittedOffset, GroupMetadata, StatusResponse } from "./group-messages.ts";
import type { TopicPartition } from "./names.ts";
import type { Marker, ProducerIdAndEpoch } from "./records.ts";

export const NO_PRODUCER: ProducerIdAndEpoch = { producerId: -1, producerEpoch: -1 };

export type TransactionState =
  "Empty" | "Ongoing" | "PrepareCommit" | "PrepareAbort" | "CompleteCommit" | "CompleteAbort";

export interface ClientVersionFlag {
  /** The request's version is from before KIP-890 part 2. The client adds its own partitions, and keeps its epoch. */
  readonly isOlderClient?: boolean | undefined;
  /** The request's version has TRANSACTION_ABORTABLE. Any other is told INVALID_TXN_STATE instead. */
  readonly knowsAbortableError?: boolean | undefined;
}

/** With KIP-360, a producer that wants its epoch raised names the id and epoch that it has. */
export interface InitProducerIdRequest extends ProducerIdAndEpoch {
  readonly api: "InitProducerId";
  readonly transactionalId: string | null;
  readonly transactionTimeoutMs: number;
}

export interface InitProducerIdResponse extends StatusResponse<"InitProducerId">, ProducerIdAndEpoch {}

export interface TransactionHeader extends ProducerIdAndEpoch {
  readonly transactionalId: string;
}

export interface AddPartitionsToTxnRequest extends TransactionHeader {
  readonly api: "AddPartitionsToTxn";
  readonly partitions: readonly TopicPartition[];
  /** Set by a partition's leader that only asks whether they are in the transaction. */
  readonly verifyOnly: boolean;
}

export interface AddPartitionsToTxnResponse extends StatusResponse<"AddPartitionsToTxn"> {
  /** Where only some partitions fail a verification: the transaction's own, to which the error does not apply. */
  readonly verified?: readonly TopicPartition[];
}

export interface AddOffsetsToTxnRequest extends TransactionHeader {
  readonly api: "AddOffsetsToTxn";
  readonly groupId: string;
}

export interface TxnOffsetCommitRequest extends TransactionHeader, GroupMetadata, ClientVersionFlag {
  readonly api: "TxnOffsetCommit";
  readonly offsets: readonly CommittedOffset[];
}

export interface EndTxnRequest extends TransactionHeader, ClientVersionFlag {
  readonly api: "EndTxn";
  readonly committed: boolean;
}

/** It names the id and epoch for the next transaction. */
export interface EndTxnResponse extends StatusResponse<"EndTxn">, ProducerIdAndEpoch {}

export interface WriteTxnMarkersRequest extends ProducerIdAndEpoch, Marker {
  readonly api: "WriteTxnMarkers";
  readonly partitions: readonly TopicPartition[];
}

export interface WriteTxnMarkersResponse {
  readonly api: "WriteTxnMarkers";
  readonly partitions: readonly { readonly partition: TopicPartition; readonly error: ErrorName }[];
}

export interface TransactionApis {
  InitProducerId: [InitProducerIdRequest, InitProducerIdResponse];
  AddPartitionsToTxn: [AddPartitionsToTxnRequest, AddPartitionsToTxnResponse];
  AddOffsetsToTxn: [AddOffsetsToTxnRequest, StatusResponse<"AddOffsetsToTxn">];
  TxnOffsetCommit: [TxnOffsetCommitRequest, StatusResponse<"TxnOffsetCommit">];
  EndTxn: [EndTxnRequest, EndTxnResponse];
  WriteTxnMarkers: [WriteTxnMarkersRequest, WriteTxnMarkersResponse];
}
