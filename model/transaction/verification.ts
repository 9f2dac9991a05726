// KIP-890: before the batch that would open a transaction on a partition, its leader goes to the coordinator.
// In part 1 it asks whether the partition is in a transaction. That stops a late batch from opening one that nobody
// will end, but not from joining the producer's next. In part 2 it adds the partition itself, under the batch's epoch.

import { assert } from "../../sim/assert.ts";
import type { Task } from "../../sim/task.ts";
import { MS } from "../../sim/time.ts";
import { LATE_THREAD_US } from "../buggify/client-choices.ts";
import { coordinatorPartition, internalTopic } from "../coordinator/internal-topics.ts";
import { type ErrorName, isRetriable } from "../protocol/errors.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { ProducerIdAndEpoch } from "../protocol/records.ts";
import type { AddPartitionsToTxnRequest, AddPartitionsToTxnResponse } from "../protocol/transaction-messages.ts";
import { carries, type Versioned } from "../protocol/versions.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import type { Peers } from "./peers.ts";

/** How often, and for how long, a leader asks again while the last transaction is still ending. */
const ADD_BACKOFF_US = 20 * MS;
const ADD_PATIENCE_US = 100 * MS;

export interface TransactionalWrite {
  readonly partition: TopicPartition;
  readonly stamp: (ProducerIdAndEpoch & { readonly baseSequence?: number }) | undefined;
}

/** Returns the error for each of these partitions that must not be appended to. */
export function* verifyPartitions(
  request: Versioned & { readonly transactionalId: string | null },
  writes: readonly TransactionalWrite[],
  hosted: HostedPartitions,
  peers: Peers,
): Task<Map<TopicPartition, ErrorName>> {
  const { context, config, switches } = hosted.environment;
  const refusals = new Map<TopicPartition, ErrorName>();
  const transactionalId = request.transactionalId ?? "";
  const verifyOnly = !carries(request, "epochBumpPerTransaction");
  if (verifyOnly && !config["transaction.partition.verification.enable"]) return refusals;
  const checks = writes
    .map(({ partition, stamp }) => {
      const producers = hosted.byName.get(partition)?.log.producers;
      if (stamp === undefined || producers === undefined || !hosted.byName.get(partition)?.isLeader) return undefined;
      if (switches.staleEpochSkipsVerification && producers.knowsLaterEpoch(stamp)) {
        refusals.set(partition, "INVALID_PRODUCER_EPOCH");
        return undefined;
      }
      const guard = producers.hasOpenTransaction(stamp)
        ? undefined
        : producers.verifications.begin(stamp, stamp.baseSequence ?? -1, !verifyOnly);
      return { partition, stamp, producers, guard };
    })
    .filter((check) => check !== undefined);
  const unverified = checks.filter(({ guard }) => guard !== undefined);
  if (unverified[0] === undefined) return refusals;
  const { producerId, producerEpoch } = unverified[0].stamp;
  const partitions = unverified.map(({ partition }) => partition);
  for (const partition of partitions) context.probe("batch-awaits-verification", partition);
  const { error, verified } = yield* ask(
    { api: "AddPartitionsToTxn", transactionalId, producerId, producerEpoch, partitions, verifyOnly },
    hosted,
    peers,
  );
  if (context.buggify("late-verification")) yield* context.sleep(LATE_THREAD_US);
  const isUnderstood =
    error !== "TRANSACTION_ABORTABLE" ||
    (switches.transactionAbortableError && carries(request, "transactionAbortableError"));
  for (const { partition, stamp, producers, guard } of checks) {
    // A marker that lands between the check and the append voids the check.
    const isVoid = !producers.hasOpenTransaction(stamp) && !producers.verifications.isCurrent(producerId, guard);
    if (guard !== undefined && error !== "NONE" && !verified?.includes(partition))
      refusals.set(partition, isUnderstood ? error : "INVALID_TXN_STATE");
    else if (isVoid && switches.staleEpochOutranksVoidCheck && producers.knowsLaterEpoch(stamp))
      refusals.set(partition, "INVALID_PRODUCER_EPOCH");
    else if (isVoid) refusals.set(partition, "INVALID_TXN_STATE");
    if (refusals.has(partition)) context.probe(isVoid ? "verification-voided" : "verification-refused", partition);
  }
  for (const { partition, stamp, producers, guard } of checks) {
    if (refusals.has(partition) || producers.hasOpenTransaction(stamp)) continue;
    assert(
      error === "NONE" || verified?.includes(partition),
      "a write may open a transaction without its coordinator's word",
    );
    assert(
      producers.verifications.isCurrent(producerId, guard),
      "a write may open a transaction on a check from before a marker",
    );
  }
  return refusals;
}

/** Returns the coordinator's answer, as the producer is to hear it. */
function* ask(
  request: AddPartitionsToTxnRequest,
  hosted: HostedPartitions,
  peers: Peers,
): Task<Omit<AddPartitionsToTxnResponse, "api">> {
  const { context, config } = hosted.environment;
  const statePartition = coordinatorPartition(internalTopic("transaction", config), request.transactionalId);
  for (const deadlineUs = context.nowUs + ADD_PATIENCE_US; ; yield* context.sleep(ADD_BACKOFF_US)) {
    const coordinator = peers.leaderOf(statePartition);
    const { error = "COORDINATOR_NOT_AVAILABLE", verified } = (coordinator && (yield* coordinator.call(request))) ?? {};
    // A coordinator of an older release cannot be asked, and the batch is appended unchecked.
    if (error === "UNSUPPORTED_VERSION") return { error: "NONE" };
    if (error === "UNKNOWN_TOPIC_OR_PARTITION") return { error };
    if (error === "PRODUCER_FENCED") return { error: "INVALID_PRODUCER_EPOCH" };
    if (error !== "CONCURRENT_TRANSACTIONS" || request.verifyOnly)
      return { error: isRetriable(error) ? "NOT_ENOUGH_REPLICAS" : error, verified };
    if (context.nowUs >= deadlineUs) return { error };
  }
}
