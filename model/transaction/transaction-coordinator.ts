// Hands out producer ids, and takes each transaction through its states. Follows TransactionCoordinator.
// EndTxn is answered once the decision is in the log, before any marker is written.
// A producer whose epochs have run out gets a new id.

import { present } from "../../sim/assert.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import { coordinatorPartition, internalTopic } from "../coordinator/internal-topics.ts";
import type { LocalWriter } from "../coordinator/local-writer.ts";
import { Shards } from "../coordinator/shards.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { TransactionStateEvent } from "../protocol/events.ts";
import type { Response, ResponseTo } from "../protocol/messages.ts";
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
import { assertAddGranted, assertAsStored, assertEndGranted, assertInitGranted } from "./invariants.ts";
import { Peers } from "./peers.ts";
import { LAST_EPOCH, renewed } from "./transaction-record.ts";
import { Transaction, TransactionShard } from "./transaction-shard.ts";

type TransactionRequest = InitProducerIdRequest | AddPartitionsToTxnRequest | AddOffsetsToTxnRequest | EndTxnRequest;

const IDS_PER_BLOCK = 100_000;

export class TransactionCoordinator {
  readonly shards: Shards<TransactionShard>;
  private readonly environment: BrokerEnvironment;
  private idsIssued = 0;

  constructor(
    private readonly hosted: HostedPartitions,
    writer: LocalWriter,
    private readonly idBlock: () => number,
  ) {
    const { environment } = hosted;
    const { context, config, switches } = environment;
    const peers = new Peers(hosted);
    this.environment = environment;
    environment.coordinatorInvariants.started(environment.brokerId);
    this.shards = new Shards(
      environment,
      internalTopic("transaction", config),
      (partition) => new TransactionShard(environment, writer, peers, partition, hosted.metadata),
      // On ZooKeeper, of any release, a broker tells its coordinators only of partitions that it did not already lead.
      switches.kraft,
      switches.transactionLoadAwaitsCommit,
    );
    if (!switches.recordBatches) return;
    context.chore(msToUs(config["transaction.abort.timed.out.transaction.cleanup.interval.ms"]), () =>
      this.sweep((shard, transaction) => {
        const { state, startMs, timeoutMs } = transaction.record;
        if (state === "Ongoing" && startMs + timeoutMs < shard.nowMs) spawn(this.fence(shard, transaction, "timeout"));
      }),
    );
    context.chore(msToUs(config["transaction.remove.expired.transaction.cleanup.interval.ms"]), () =>
      this.sweep((shard, transaction) => {
        const { state, updatedMs } = transaction.record;
        const isIdle = state !== "Ongoing" && !transaction.isEnding;
        if (isIdle && updatedMs <= shard.nowMs - config["transactional.id.expiration.ms"])
          spawn(shard.forget(transaction));
      }),
    );
  }

  /** By the time that its broker takes requests, it has its block of producer ids. */
  assertOwnsIdBlock(): void {
    const { coordinatorInvariants, context } = this.environment;
    coordinatorInvariants.serving(`${context.name} ${context.incarnation}`, this.idBlock());
  }

  *handle(request: TransactionRequest): Task<Response> {
    if (request.transactionalId === null) return yield* this.answer(request);
    const before = this.transactionOf(request.transactionalId)?.record;
    const response = yield* this.answer(request);
    const transaction = this.transactionOf(request.transactionalId);
    if (transaction !== undefined) assertAsStored(transaction, this.environment.switches);
    if (response.error !== "NONE") return response;
    const after = present(transaction, "the record of a request that was granted").record;
    const granted = "producerId" in response ? response : NO_PRODUCER;
    if (request.api === "InitProducerId") assertInitGranted(request, granted, before, after);
    else if (request.api === "EndTxn") assertEndGranted(request, granted, after);
    else assertAddGranted(request, this.partitionsOf(request), after);
    return response;
  }

  private transactionOf(transactionalId: string): Transaction | undefined {
    return this.shards.loaded.get(this.shards.partitionOf(transactionalId))?.transactions.get(transactionalId);
  }

  private partitionsOf(request: AddPartitionsToTxnRequest | AddOffsetsToTxnRequest): readonly TopicPartition[] {
    if (request.api === "AddPartitionsToTxn") return request.partitions;
    return [coordinatorPartition(internalTopic("group", this.environment.config), request.groupId)];
  }

  private *answer(request: TransactionRequest): Task<ResponseTo<TransactionRequest>> {
    switch (request.api) {
      case "InitProducerId":
        return { api: request.api, ...outcome(yield* this.initProducerId(request)) };
      case "EndTxn":
        return { api: request.api, ...outcome(yield* this.end(request)) };
      case "AddPartitionsToTxn": {
        const { api, partitions } = request;
        const unknown = partitions.filter((each) => !this.hosted.metadata.state(each));
        if (unknown.length > 0) return { api, error: "UNKNOWN_TOPIC_OR_PARTITION", unknown };
        return { api, ...(yield* this.addPartitions(request, partitions, request.verifyOnly)) };
      }
      case "AddOffsetsToTxn":
        return { api: request.api, ...(yield* this.addPartitions(request, this.partitionsOf(request), false)) };
    }
  }

  private sweep(visit: (shard: TransactionShard, transaction: Transaction) => void): void {
    for (const shard of this.shards.loaded.values()) {
      for (const transaction of shard.transactions.values()) if (!transaction.isChanging) visit(shard, transaction);
    }
  }

  private newProducerId(): number {
    const producerId = this.idBlock() * IDS_PER_BLOCK + this.idsIssued++;
    this.environment.coordinatorInvariants.issued(producerId, IDS_PER_BLOCK);
    return producerId;
  }

  /** Where each ending raises the epoch: the id that the producer is to go on with, if this one takes the last. */
  private successorId({ record }: Transaction): number | undefined {
    return record.producerEpoch >= LAST_EPOCH ? this.newProducerId() : undefined;
  }

  private fence(
    shard: TransactionShard,
    transaction: Transaction,
    reason: TransactionStateEvent["fence"],
  ): Task<ErrorName> {
    const bumps = this.environment.switches.epochBumpPerTransaction;
    return shard.fence(transaction, reason, bumps ? this.successorId(transaction) : undefined);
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
    if (transaction.isPending) {
      this.environment.context.probe("init-while-transaction-ends", transactionalId);
      return "CONCURRENT_TRANSACTIONS";
    }
    const isRenewed =
      producerId === record.previousProducerId && producerEpoch >= LAST_EPOCH && record.producerEpoch === 0;
    if (isSelfBump && producerId !== record.producerId && !isRenewed) return "PRODUCER_FENCED";
    if (record.state === "Ongoing") {
      const error = yield* this.fence(shard, transaction, "new-producer");
      return error === "NONE" ? "CONCURRENT_TRANSACTIONS" : error;
    }
    const isRetry = isSelfBump && producerEpoch !== record.producerEpoch;
    if (isSelfBump)
      this.environment.context.probe(isRetry ? "init-in-earlier-epoch" : "epoch-being-raised", transactionalId);
    if (isRetry && producerEpoch !== transaction.lastProducerEpoch) return "PRODUCER_FENCED";
    const next =
      !isRetry && record.producerEpoch >= LAST_EPOCH
        ? renewed(record, this.newProducerId())
        : { producerEpoch: record.producerEpoch + (isRetry ? 0 : 1) };
    const error = yield* shard.change(transaction, { state: "Empty", ...next, timeoutMs, startMs: 0 });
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
    const { context, switches } = this.environment;
    // With KIP-890 part 2 a change under way may be raising the epoch, so the request waits before its own is looked at.
    const waitsFirst = switches.epochBumpPerTransaction && !verifyOnly && transaction.isPending;
    if (header.producerEpoch !== record.producerEpoch && !waitsFirst) {
      context.probe("add-partitions-fenced", transaction.id);
      return { error: "PRODUCER_FENCED" };
    }
    if (verifyOnly ? transaction.isEnding : transaction.isPending) {
      context.probe("add-partitions-must-wait", transaction.id);
      return { error: "CONCURRENT_TRANSACTIONS" };
    }
    const isOngoing = record.state === "Ongoing";
    if (isOngoing && partitions.every((partition) => record.partitions.includes(partition))) return { error: "NONE" };
    if (verifyOnly) return { error: "TRANSACTION_ABORTABLE", verified: record.partitions };
    const all = [...new Set([...record.partitions, ...partitions])];
    const startMs = isOngoing ? record.startMs : shard.nowMs;
    return { error: yield* shard.change(transaction, { state: "Ongoing", partitions: all, startMs }) };
  }

  /** Unless the epoch rises with each transaction, nothing says which of the producer's transactions a request is for. */
  private *end(request: EndTxnRequest): Task<ProducerIdAndEpoch | ErrorName> {
    const isVersion1 = !carries(request, "epochBumpPerTransaction");
    const found = this.find(request, !isVersion1 && request.producerEpoch === LAST_EPOCH);
    if (typeof found === "string") return found;
    const [shard, transaction] = found;
    const { record } = transaction;
    const bump = isVersion1 ? 0 : 1;
    const [preparing, complete] = request.committed
      ? (["PrepareCommit", "CompleteCommit"] as const)
      : (["PrepareAbort", "CompleteAbort"] as const);
    // An abort by the coordinator raises the epoch just as the producer's own would, so the two cannot be told apart.
    const isOwnId = request.producerId === record.producerId;
    const isOneBehind = !isOwnId || request.producerEpoch + bump === record.producerEpoch;
    const isRetry = record.state !== "Ongoing" && record.state !== "Empty" && isOneBehind;
    const isCurrent = isOwnId && request.producerEpoch === record.producerEpoch;
    if (isRetry) this.environment.context.probe("end-txn-repeated", transaction.id);
    else if (!isCurrent) this.environment.context.probe("end-txn-fenced", transaction.id);
    if (transaction.isPending && !isVersion1) return "CONCURRENT_TRANSACTIONS";
    if (!isRetry && !isCurrent) return "PRODUCER_FENCED";
    if (transaction.isPending) return "CONCURRENT_TRANSACTIONS";
    if (isRetry) return record.state === complete ? record : "INVALID_TXN_STATE";
    const mayAbortNothing = !isVersion1 && !request.committed;
    if (record.state !== "Ongoing" && !mayAbortNothing) return "INVALID_TXN_STATE";
    if (record.state !== "Ongoing") this.environment.context.probe("abort-of-nothing", transaction.id);
    const nextProducerId = isVersion1 ? undefined : this.successorId(transaction);
    const error = yield* shard.change(transaction, {
      state: preparing,
      producerEpoch: record.producerEpoch + bump,
      startMs: record.state === "Ongoing" ? record.startMs : shard.nowMs,
      isVersion1,
      nextProducerId,
    });
    if (error !== "NONE") return error;
    if (!isVersion1) transaction.lastProducerEpoch = record.producerEpoch;
    return nextProducerId === undefined ? transaction.record : { producerId: nextProducerId, producerEpoch: 0 };
  }

  private find(
    { transactionalId, producerId }: TransactionHeader,
    takesPreviousId = false,
  ): readonly [TransactionShard, Transaction] | ErrorName {
    const shard = transactionalId === "" ? "INVALID_REQUEST" : this.shards.shardOf(transactionalId);
    if (typeof shard === "string") return shard;
    const transaction = shard.transactions.get(transactionalId);
    if (transaction === undefined) return "INVALID_PRODUCER_ID_MAPPING";
    const { record } = transaction;
    if (producerId === record.nextProducerId) return "CONCURRENT_TRANSACTIONS";
    const isJustRenewed = producerId === record.previousProducerId && record.producerEpoch === 0;
    const isKnown = producerId === record.producerId || (takesPreviousId && isJustRenewed);
    return isKnown ? [shard, transaction] : "INVALID_PRODUCER_ID_MAPPING";
  }
}

function outcome(result: ProducerIdAndEpoch | ErrorName): ProducerIdAndEpoch & { readonly error: ErrorName } {
  const { producerId, producerEpoch } = typeof result === "string" ? NO_PRODUCER : result;
  return { error: typeof result === "string" ? result : "NONE", producerId, producerEpoch };
}
