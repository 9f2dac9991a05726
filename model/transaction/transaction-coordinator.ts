// Hands out producer ids, and takes each transaction through its states. Follows TransactionCoordinator.
// EndTxn is answered once the decision is in the log, before any marker is written. Epochs never run out.

import { spawn, type Task } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import { coordinatorPartition, internalTopic } from "../coordinator/internal-topics.ts";
import type { LocalWriter } from "../coordinator/local-writer.ts";
import { Shards } from "../coordinator/shards.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { Response } from "../protocol/messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { ProducerIdAndEpoch } from "../protocol/records.ts";
import {
  type AddOffsetsToTxnRequest,
  type AddPartitionsToTxnRequest,
  type AddPartitionsToTxnResponse,
  type EndTxnRequest,
  type InitProducerIdRequest,
  NO_PRODUCER,
  type TransactionHeader,
} from "../protocol/transaction-messages.ts";
import { carries } from "../protocol/versions.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import { Peers } from "./peers.ts";
import { Transaction, TransactionShard } from "./transaction-shard.ts";

type TransactionRequest = InitProducerIdRequest | AddPartitionsToTxnRequest | AddOffsetsToTxnRequest | EndTxnRequest;

const IDS_PER_BLOCK = 100_000;

export class TransactionCoordinator {
  readonly shards: Shards<TransactionShard>;
  private readonly environment: BrokerEnvironment;
  private idsIssued = 0;

  constructor(
    hosted: HostedPartitions,
    writer: LocalWriter,
    private readonly idBlock: () => number,
  ) {
    const { environment } = hosted;
    const { context, config, switches } = environment;
    const peers = new Peers(hosted);
    this.environment = environment;
    this.shards = new Shards(
      environment,
      internalTopic("transaction", config),
      (partition) => new TransactionShard(environment, writer, peers, partition),
      // On ZooKeeper, of any release, a broker tells its coordinators only of partitions that it did not already lead.
      switches.kraft,
    );
    if (!switches.recordBatches) return;
    context.every(msToUs(config["transaction.abort.timed.out.transaction.cleanup.interval.ms"]), () =>
      this.sweep((shard, transaction) => {
        const { state, startMs, timeoutMs } = transaction.record;
        if (state === "Ongoing" && startMs + timeoutMs < shard.nowMs) spawn(shard.fence(transaction, "timeout"));
      }),
    );
    context.every(msToUs(config["transaction.remove.expired.transaction.cleanup.interval.ms"]), () =>
      this.sweep((shard, transaction) => {
        const { state, updatedMs } = transaction.record;
        const isIdle = state !== "Ongoing" && !transaction.isEnding;
        if (isIdle && updatedMs <= shard.nowMs - config["transactional.id.expiration.ms"])
          spawn(shard.forget(transaction));
      }),
    );
  }

  *handle(request: TransactionRequest): Task<Response> {
    switch (request.api) {
      case "InitProducerId":
        return { api: request.api, ...outcome(yield* this.initProducerId(request)) };
      case "EndTxn":
        return { api: request.api, ...outcome(yield* this.end(request)) };
      case "AddPartitionsToTxn":
        return { api: request.api, ...(yield* this.addPartitions(request, request.partitions, request.verifyOnly)) };
      case "AddOffsetsToTxn": {
        const offsetsPartition = coordinatorPartition(internalTopic("group", this.environment.config), request.groupId);
        return { api: request.api, ...(yield* this.addPartitions(request, [offsetsPartition], false)) };
      }
    }
  }

  private sweep(visit: (shard: TransactionShard, transaction: Transaction) => void): void {
    for (const shard of this.shards.loaded.values()) {
      for (const transaction of shard.transactions.values()) if (!transaction.isChanging) visit(shard, transaction);
    }
  }

  private newProducerId(): number {
    return this.idBlock() * IDS_PER_BLOCK + this.idsIssued++;
  }

  /** A new process never resumes its predecessor's transaction: that is aborted, and it must ask again. */
  private *initProducerId(request: InitProducerIdRequest): Task<ProducerIdAndEpoch | ErrorName> {
    const { transactionalId, transactionTimeoutMs: timeoutMs, producerId, producerEpoch } = request;
    if (transactionalId === null) return { producerId: this.newProducerId(), producerEpoch: 0 };
    if (transactionalId === "") return "INVALID_REQUEST";
    if (timeoutMs <= 0 || timeoutMs > this.environment.config["transaction.max.timeout.ms"])
      return "INVALID_TRANSACTION_TIMEOUT";
    const shard = this.shards.shardOf(transactionalId);
    if (typeof shard === "string") return shard;
    let transaction = shard.transactions.get(transactionalId);
    if (transaction === undefined) {
      const record = {
        producerId: this.newProducerId(),
        producerEpoch: -1,
        state: "Empty",
        partitions: [],
        timeoutMs,
        startMs: 0,
        updatedMs: shard.nowMs,
      } as const;
      transaction = new Transaction(transactionalId, record);
      shard.transactions.set(transactionalId, transaction);
    }
    const { record } = transaction;
    const isSelfBump = producerId !== NO_PRODUCER.producerId && record.producerEpoch >= 0;
    if (transaction.isChanging || transaction.isEnding) return "CONCURRENT_TRANSACTIONS";
    if (isSelfBump && producerId !== record.producerId) return "PRODUCER_FENCED";
    if (record.state === "Ongoing") {
      const error = yield* shard.fence(transaction, "new-producer");
      return error === "NONE" ? "CONCURRENT_TRANSACTIONS" : error;
    }
    const isRetry = isSelfBump && producerEpoch !== record.producerEpoch;
    if (isRetry && producerEpoch !== transaction.lastProducerEpoch) return "PRODUCER_FENCED";
    const error = yield* shard.change(transaction, {
      state: "Empty",
      producerEpoch: record.producerEpoch + (isRetry ? 0 : 1),
      timeoutMs,
    });
    if (error !== "NONE") return error;
    transaction.lastProducerEpoch = isSelfBump ? producerEpoch : -1;
    return transaction.record;
  }

  private *addPartitions(
    header: TransactionHeader,
    partitions: readonly TopicPartition[],
    verifyOnly: boolean,
  ): Task<Omit<AddPartitionsToTxnResponse, "api">> {
    if (verifyOnly && !this.environment.switches.verifyTxnPartition) return { error: "UNSUPPORTED_VERSION" };
    const found = this.find(header);
    if (typeof found === "string") return { error: found };
    const [shard, transaction] = found;
    const { record } = transaction;
    if (header.producerEpoch !== record.producerEpoch) return { error: "PRODUCER_FENCED" };
    if ((transaction.isChanging && !verifyOnly) || transaction.isEnding) return { error: "CONCURRENT_TRANSACTIONS" };
    const isOngoing = record.state === "Ongoing";
    if (isOngoing && partitions.every((partition) => record.partitions.includes(partition))) return { error: "NONE" };
    if (verifyOnly) return { error: "TRANSACTION_ABORTABLE", verified: record.partitions };
    const all = [...new Set([...record.partitions, ...partitions])];
    const startMs = isOngoing ? record.startMs : shard.nowMs;
    return { error: yield* shard.change(transaction, { state: "Ongoing", partitions: all, startMs }) };
  }

  /** Unless the epoch rises with each transaction, nothing says which of the producer's transactions a request is for. */
  private *end(request: EndTxnRequest): Task<ProducerIdAndEpoch | ErrorName> {
    const found = this.find(request);
    if (typeof found === "string") return found;
    const [shard, transaction] = found;
    const { record } = transaction;
    const isVersion1 = !carries(request, "epochBumpPerTransaction");
    const bump = isVersion1 ? 0 : 1;
    const [preparing, complete] = request.committed
      ? (["PrepareCommit", "CompleteCommit"] as const)
      : (["PrepareAbort", "CompleteAbort"] as const);
    // An abort by the coordinator raises the epoch just as the producer's own would, so the two cannot be told apart.
    const isRetry =
      record.state !== "Ongoing" && record.state !== "Empty" && request.producerEpoch + bump === record.producerEpoch;
    const isCurrent = request.producerEpoch === record.producerEpoch && !transaction.isEnding;
    if (transaction.isChanging && !isVersion1) return "CONCURRENT_TRANSACTIONS";
    if (!isRetry && !isCurrent) return "PRODUCER_FENCED";
    if (transaction.isChanging || record.state === preparing) return "CONCURRENT_TRANSACTIONS";
    if (isRetry) return record.state === complete ? record : "INVALID_TXN_STATE";
    const mayAbortNothing = !isVersion1 && !request.committed;
    if (record.state !== "Ongoing" && !mayAbortNothing) return "INVALID_TXN_STATE";
    const error = yield* shard.change(transaction, {
      state: preparing,
      producerEpoch: record.producerEpoch + bump,
      isVersion1,
    });
    return error === "NONE" ? transaction.record : error;
  }

  private find({
    transactionalId,
    producerId,
  }: TransactionHeader): readonly [TransactionShard, Transaction] | ErrorName {
    const shard = this.shards.shardOf(transactionalId);
    if (typeof shard === "string") return shard;
    const transaction = shard.transactions.get(transactionalId);
    return transaction?.record.producerId === producerId ? [shard, transaction] : "INVALID_PRODUCER_ID_MAPPING";
  }
}

function outcome(result: ProducerIdAndEpoch | ErrorName): ProducerIdAndEpoch & { readonly error: ErrorName } {
  const { producerId, producerEpoch } = typeof result === "string" ? NO_PRODUCER : result;
  return { error: typeof result === "string" ? result : "NONE", producerId, producerEpoch };
}
