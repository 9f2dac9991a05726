// The changes that a transaction's state may go through, and what must be on record before a request is granted.

import { assert } from "../../sim/assert.ts";
import type { Switches } from "../config/switches.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { ProducerIdAndEpoch } from "../protocol/records.ts";
import {
  type EndTxnRequest,
  type InitProducerIdRequest,
  NO_PRODUCER,
  type TransactionState,
} from "../protocol/transaction-messages.ts";
import { carries } from "../protocol/versions.ts";
import { LAST_EPOCH, type TransactionRecord } from "./transaction-record.ts";

const IDLE: readonly TransactionState[] = ["Empty", "CompleteCommit", "CompleteAbort"];

const PREVIOUS_STATES: Readonly<Record<TransactionState, readonly TransactionState[]>> = {
  Empty: IDLE,
  Ongoing: ["Ongoing", ...IDLE],
  PrepareCommit: ["Ongoing"],
  PrepareAbort: ["Ongoing", ...IDLE],
  CompleteCommit: ["PrepareCommit"],
  CompleteAbort: ["PrepareAbort"],
};

export function isIdle({ state }: TransactionRecord): boolean {
  return IDLE.includes(state);
}

export function assertTransition(before: TransactionRecord, after: TransactionRecord): void {
  assert(PREVIOUS_STATES[after.state].includes(before.state), "a transaction made an illegal change of state");
  const rise = after.producerEpoch - before.producerEpoch;
  if (after.producerId === before.producerId) assert(rise >= 0, "a producer's epoch fell");
  else assert(before.producerEpoch >= LAST_EPOCH, "a producer id was replaced before its epochs ran out");
  if (isIdle(after)) {
    assert(after.partitions.length === 0, "a transaction that is over kept its partitions");
    return;
  }
  assert(includesAll(after, before.partitions), "a transaction lost a partition before its markers were written");
  if (before.state === "Ongoing") assert(after.startMs === before.startMs, "an open transaction's start moved");
  else if (after.state === "Ongoing")
    assert(after.startMs === after.updatedMs, "a transaction did not start with its first partition");
  else assert(!after.isVersion1, "a transaction that was not open was aborted without a new epoch");
  const raisesEpoch = after.state !== "Ongoing" && !after.isVersion1;
  assert(rise === Number(raisesEpoch), "a transaction's epoch did not change as its version requires");
}

/** Only a fence before KIP-890 part 2 changes anything ahead of the log, and that is the epoch. */
export function assertAsStored(
  { record, stored }: { record: TransactionRecord; stored: string | null },
  { failedFenceKeepsEpoch }: Switches,
): void {
  if (stored === null) {
    assert(record.producerEpoch < 0, "a producer has an epoch though its transactional id was never stored");
    return;
  }
  if (JSON.stringify(record) === stored) return;
  const { producerEpoch } = JSON.parse(stored) as TransactionRecord;
  const rise = record.producerEpoch - producerEpoch;
  assert(failedFenceKeepsEpoch ? rise === 1 : rise > 0, "an epoch is not where fences would have left it");
  const unfenced = { ...record, producerEpoch };
  assert(
    record.state === "Ongoing" && JSON.stringify(unfenced) === stored,
    "a transaction's state is not the one last committed to its log",
  );
}

export function assertInitGranted(
  request: InitProducerIdRequest,
  granted: ProducerIdAndEpoch,
  before: TransactionRecord | undefined,
  after: TransactionRecord,
): void {
  assert(after.state === "Empty", "a producer was started with a transaction under way");
  assert(isSameProducer(granted, after), "a producer was given an id and epoch that are not on record");
  assert(after.timeoutMs === request.transactionTimeoutMs, "a producer's timeout is not on record");
  if (before === undefined || before.producerEpoch < 0) return;
  if (request.producerId === NO_PRODUCER.producerId) {
    assert(isLater(granted, before), "a new producer did not fence the last");
    return;
  }
  const isOwnId = request.producerId === before.producerId;
  assert(isOwnId || request.producerId === before.previousProducerId, "an epoch was raised for another's producer id");
  if (isOwnId && request.producerEpoch >= 0 && request.producerEpoch < LAST_EPOCH)
    assert(granted.producerEpoch === request.producerEpoch + 1, "a fenced producer had its epoch raised");
}

export function assertAddGranted(
  producer: ProducerIdAndEpoch,
  partitions: readonly TopicPartition[],
  record: TransactionRecord,
): void {
  assert(record.state === "Ongoing", "partitions were confirmed with no transaction open");
  assert(isSameProducer(producer, record), "partitions were confirmed for a fenced producer");
  assert(includesAll(record, partitions), "a partition was confirmed that is not in the transaction");
}

export function assertEndGranted(request: EndTxnRequest, granted: ProducerIdAndEpoch, record: TransactionRecord): void {
  const decided: readonly TransactionState[] = request.committed
    ? ["PrepareCommit", "CompleteCommit"]
    : ["PrepareAbort", "CompleteAbort"];
  assert(decided.includes(record.state), "a transaction's end was confirmed that is not on record");
  const raisesEpoch = carries(request, "epochBumpPerTransaction");
  if (request.producerId === record.producerId)
    assert(
      record.producerEpoch === request.producerEpoch + Number(raisesEpoch),
      "a fenced producer ended a transaction",
    );
  else assert(request.producerId === record.previousProducerId, "a transaction was ended under another's producer id");
  if (raisesEpoch)
    assert(isLater(granted, request), "a producer was left in the epoch of a transaction that has ended");
}

function includesAll(record: TransactionRecord, partitions: readonly TopicPartition[]): boolean {
  const included = new Set(record.partitions);
  return partitions.every((partition) => included.has(partition));
}

function isSameProducer(left: ProducerIdAndEpoch, right: ProducerIdAndEpoch): boolean {
  return left.producerId === right.producerId && left.producerEpoch === right.producerEpoch;
}

function isLater(later: ProducerIdAndEpoch, earlier: ProducerIdAndEpoch): boolean {
  return later.producerId !== earlier.producerId || later.producerEpoch > earlier.producerEpoch;
}
