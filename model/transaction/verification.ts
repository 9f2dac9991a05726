// KIP-890, part 1: before the batch that would open a transaction on a partition, its leader asks the
// coordinator whether the partition is in one. That stops a late batch from opening a transaction
// that nobody will end. It does not stop one from joining the producer's next transaction.

import type { Task } from "../../sim/task.ts";
import type { HostedPartitions } from "../broker/hosted-partitions.ts";
import { coordinatorPartition, internalTopic } from "../broker/internal-topics.ts";
import { type ErrorName, isRetriable } from "../protocol/errors.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { ProducerIdAndEpoch } from "../protocol/records.ts";
import type { Peers } from "./peers.ts";

export interface TransactionalWrite {
  readonly partition: TopicPartition;
  readonly stamp: ProducerIdAndEpoch | undefined;
}

/** Returns the error for each of these partitions that must not be appended to. */
export function* verifyPartitions(
  transactionalId: string,
  writes: readonly TransactionalWrite[],
  hosted: HostedPartitions,
  peers: Peers,
): Task<Map<TopicPartition, ErrorName>> {
  const statePartition = coordinatorPartition(internalTopic("transaction", hosted.environment.config), transactionalId);
  const refusals = new Map<TopicPartition, ErrorName>();
  const guards: (() => void)[] = [];
  for (const { partition, stamp } of writes) {
    const replica = hosted.byName.get(partition);
    if (stamp === undefined || !replica?.isLeader) continue;
    const { producers } = replica.log;
    const { producerId, producerEpoch } = stamp;
    const lastOffset = producers.lastOffsetOf(producerId);
    // A marker that lands between the check and the append voids the check.
    guards.push(() => {
      const isVoid = producers.lastOffsetOf(producerId) !== lastOffset && !producers.hasOpenTransaction(stamp);
      if (isVoid && !refusals.has(partition)) refusals.set(partition, "INVALID_TXN_STATE");
    });
    if (producers.hasOpenTransaction(stamp)) continue;
    const coordinator = peers.leaderOf(statePartition);
    const query = {
      api: "AddPartitionsToTxn",
      transactionalId,
      producerId,
      producerEpoch,
      partitions: [partition],
      verifyOnly: true,
    } as const;
    const error = (coordinator && (yield* coordinator.call(query)))?.error ?? "COORDINATOR_NOT_AVAILABLE";
    if (error !== "NONE")
      refusals.set(
        partition,
        isRetriable(error) ? "NOT_ENOUGH_REPLICAS" : error === "PRODUCER_FENCED" ? "INVALID_PRODUCER_EPOCH" : error,
      );
  }
  for (const guard of guards) guard();
  return refusals;
}
