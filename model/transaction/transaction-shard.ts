// The transactional ids whose state is in one partition of the transaction log. A change takes
// effect only once its record is committed there. Follows TransactionStateManager and
// TransactionMarkerChannelManager.

import { assert } from "../../sim/assert.ts";
import { groupBy } from "../../sim/collections.ts";
import { spawn, type Task, wait } from "../../sim/task.ts";
import { MS } from "../../sim/time.ts";
import { LATE_THREAD_US } from "../buggify/client-choices.ts";
import type { LocalWriter } from "../coordinator/local-writer.ts";
import { coordinatorError, type Shard } from "../coordinator/shards.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { TransactionStateEvent } from "../protocol/events.ts";
import type { ProducePartitionResponse } from "../protocol/messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { decodeStateRecord } from "../protocol/records.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { MetadataCache } from "../replica/metadata-cache.ts";
import type { Partition } from "../replica/partition.ts";
import { assertAsStored, assertTransition, isIdle } from "./invariants.ts";
import type { Peers } from "./peers.ts";
import { LAST_EPOCH, renewed, type TransactionRecord } from "./transaction-record.ts";

const RETRY_US = 50 * MS;

export class Transaction {
  /** Set while a change is being written. Other requests get CONCURRENT_TRANSACTIONS meanwhile. */
  isChanging = false;
  /** The epoch that a producer had when it last had its own raised, by which its retry is known. It is not stored. */
  lastProducerEpoch = -1;
  /** Before KIP-890 part 2, a fence raises the epoch in memory before it is written, and it stays raised if that fails. */
  hasFailedFence = false;

  /** The epoch in which the latest transaction was opened, and the decision whose markers were last begun. Only assertions read them. */
  openedInEpoch: number;
  marking: TransactionRecord | undefined = undefined;
  /** Its last record that this coordinator has loaded or seen committed, as the log holds it. Only assertions read it. */
  stored: string | null = null;

  constructor(
    readonly id: string,
    public record: TransactionRecord,
  ) {
    this.openedInEpoch = record.producerEpoch;
  }

  get isEnding(): boolean {
    return this.record.state === "PrepareCommit" || this.record.state === "PrepareAbort";
  }

  /** Kafka counts a transaction's completion as a pending change from the moment of its decision. */
  get isPending(): boolean {
    return this.isChanging || this.isEnding;
  }
}

export class TransactionShard implements Shard {
  readonly transactions = new Map<string, Transaction>();
  private readonly coordinatorEpoch: number;
  private isLoaded = true;

  /** Loads the log, and resumes every transaction that an earlier coordinator had decided and not finished. */
  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly writer: LocalWriter,
    private readonly peers: Peers,
    private readonly partition: Partition,
    private readonly metadata: MetadataCache,
  ) {
    this.coordinatorEpoch = partition.leaderEpoch;
    for (const { records } of partition.log.batchesFrom(partition.log.logStartOffset)) {
      for (const [id, record] of records.map(decodeStateRecord) as [string, TransactionRecord | null][]) {
        if (record === null) this.transactions.delete(id);
        else this.transactions.set(id, new Transaction(id, record));
      }
    }
    this.assertLoaded();
    for (const transaction of this.transactions.values()) {
      if (transaction.record.state === "Ongoing") environment.context.probe("open-transaction-loaded", transaction.id);
      if (!transaction.isEnding) continue;
      environment.context.probe("decided-transaction-loaded", transaction.id);
      spawn(this.finish(transaction));
    }
    for (const { isEnding, marking, record } of this.transactions.values())
      assert(!isEnding || marking === record, "a decided transaction was loaded and not resumed");
  }

  get nowMs(): number {
    return Math.floor(this.environment.context.nowUs / MS);
  }

  keys(): Iterable<string> {
    return this.transactions.keys();
  }

  unload(): void {
    this.isLoaded = false;
  }

  /** After an error the state here is unchanged, though the record may be in the log for the next coordinator to find. */
  *change(
    transaction: Transaction,
    changes: Partial<TransactionRecord>,
    fence?: TransactionStateEvent["fence"],
  ): Task<ErrorName> {
    const record = { ...transaction.record, ...changes, updatedMs: this.nowMs };
    const { context } = this.environment;
    assertTransition(transaction.record, record);
    if (fence !== undefined)
      assert(record.producerEpoch > transaction.openedInEpoch, "a fence left the producer its epoch");
    if (changes.state === "PrepareCommit" || changes.state === "PrepareAbort")
      context.probe(fence === undefined ? "decision-being-written" : "fence-being-written", transaction.id);
    const error = yield* this.write(transaction, record);
    if (error !== "NONE") {
      context.probe("transaction-write-failed", transaction.id);
      return error;
    }
    if (transaction.record.state !== "Ongoing" && record.state === "Ongoing")
      transaction.openedInEpoch = record.producerEpoch;
    transaction.record = record;
    const { state, producerId, producerEpoch } = record;
    context.emit({
      kind: "transaction-state",
      transactionalId: transaction.id,
      state,
      producerId,
      producerEpoch,
      fence,
    });
    if (transaction.isEnding) context.after(0, () => spawn(this.finish(transaction)));
    return "NONE";
  }

  /** Aborts under a higher epoch, so that the producer that had the transaction can do no more. */
  *fence(transaction: Transaction, reason: TransactionStateEvent["fence"], nextProducerId?: number): Task<ErrorName> {
    const { record } = transaction;
    assert(record.state === "Ongoing", "a transaction that is not open was fenced");
    assert(
      reason !== "timeout" || this.nowMs - record.startMs > record.timeoutMs,
      "a transaction was aborted within its timeout",
    );
    if (this.environment.switches.epochBumpPerTransaction) {
      const error = yield* this.change(
        transaction,
        { state: "PrepareAbort", producerEpoch: record.producerEpoch + 1, isVersion1: false, nextProducerId },
        reason,
      );
      if (error === "NONE") transaction.lastProducerEpoch = record.producerEpoch;
      return error;
    }
    if (transaction.hasFailedFence) this.environment.context.probe("fence-tried-again", transaction.id);
    const isRaised = transaction.hasFailedFence && this.environment.switches.failedFenceKeepsEpoch;
    // Failed fences have used up the epochs, and Kafka throws.
    if (!isRaised && record.producerEpoch > LAST_EPOCH) return "UNKNOWN_SERVER_ERROR";
    if (!isRaised) transaction.record = { ...record, producerEpoch: record.producerEpoch + 1 };
    transaction.lastProducerEpoch = -1;
    const error = yield* this.change(transaction, { state: "PrepareAbort", isVersion1: true }, reason);
    transaction.hasFailedFence = error !== "NONE";
    return error;
  }

  *forget(transaction: Transaction): Task {
    const { record } = transaction;
    assert(isIdle(record), "a transactional id expired with a transaction under way");
    assert(
      this.nowMs - record.updatedMs >= this.environment.config["transactional.id.expiration.ms"],
      "a transactional id expired too soon",
    );
    if ((yield* this.write(transaction, null)) !== "NONE") return;
    this.transactions.delete(transaction.id);
    this.environment.context.emit({ kind: "transactional-id-expired", transactionalId: transaction.id });
  }

  /** Reads the log backwards: the first record of each id is the one that counts. */
  private assertLoaded(): void {
    const { log } = this.partition;
    const seen = new Set<string | null>();
    for (const record of [...log.batchesFrom(log.logStartOffset)].flatMap(({ records }) => records).reverse()) {
      if (seen.has(record.key)) continue;
      seen.add(record.key);
      const loaded = this.transactions.get(decodeStateRecord(record)[0] as string);
      if (loaded !== undefined) loaded.stored = record.value;
      assert(
        (loaded === undefined ? null : JSON.stringify(loaded.record)) === record.value,
        "a transactional id was not loaded as it was last stored",
      );
    }
  }

  private *write(transaction: Transaction, record: TransactionRecord | null): Task<ErrorName> {
    const write = {
      partitions: [this.partition.name],
      records: [[transaction.id, record] as const],
      acks: -1,
      timeoutMs: (record ?? transaction.record).timeoutMs,
    };
    assert(this.isLoaded, "a transaction coordinator wrote after it was unloaded");
    assert(this.partition.isLeader, "a transaction coordinator stayed loaded after it lost its partition");
    assert(!transaction.isChanging, "two changes of one transaction are being written");
    assertAsStored(transaction, this.environment.switches);
    transaction.isChanging = true;
    const [result] = yield* wait<readonly ProducePartitionResponse[]>((resume) => this.writer.write(write, resume));
    transaction.isChanging = false;
    if (this.isLoaded && result?.error === "NONE") {
      const { log } = this.partition;
      assert(result.baseOffset < log.highWatermark, "a transaction's change took effect before it was committed");
      const [batch] = log.batchesFrom(result.baseOffset);
      transaction.stored = batch?.records[0]?.value as string | null;
    }
    return this.isLoaded ? coordinatorError(result?.error ?? "NOT_LEADER_OR_FOLLOWER") : "NOT_COORDINATOR";
  }

  /** Writes a marker to every partition, however long that takes, and then records the transaction as complete. */
  private *finish(transaction: Transaction): Task {
    const { record } = transaction;
    assert(transaction.isEnding, "markers were begun for a transaction that is not decided");
    assert(transaction.marking !== record, "a transaction's markers were begun twice");
    assertAsStored(transaction, this.environment.switches);
    transaction.marking = record;
    const topicIds = record.partitions.map((partition) => this.topicIdOf(partition));
    const unmarked = new Set(record.partitions);
    const { context, coordinatorInvariants, brokerId } = this.environment;
    const stopWatching = coordinatorInvariants.ending(brokerId, record.producerId);
    context.probe(record.state === "PrepareCommit" ? "commit-markers-due" : "abort-markers-due", transaction.id);
    transaction.hasFailedFence = false;
    const isMarked = yield* wait<boolean>((resume) => {
      const late = record.partitions.filter(() => context.buggify("late-marker"));
      if (late.length > 0) context.after(LATE_THREAD_US, () => this.mark(record, late, unmarked, resume));
      this.mark(
        record,
        record.partitions.filter((partition) => !late.includes(partition)),
        unmarked,
        resume,
      );
    });
    context.probe(isMarked ? "markers-written" : "markers-abandoned", transaction.id);
    assert(!isMarked || unmarked.size === 0, "a transaction was completed with a marker missing");
    if (isMarked && this.isLoaded) this.assertMarked(record, topicIds);
    stopWatching();
    const state = record.state === "PrepareCommit" ? "CompleteCommit" : "CompleteAbort";
    const next = record.nextProducerId === undefined ? {} : renewed(record, record.nextProducerId);
    while (
      isMarked &&
      this.isLoaded &&
      (yield* this.change(transaction, { state, partitions: [], ...next })) !== "NONE"
    ) {
      yield* context.sleep(RETRY_US);
    }
  }

  /** Every partition needs a marker, unless its topic has been deleted since the markers were begun. */
  private assertMarked(record: TransactionRecord, topicIds: readonly (number | undefined)[]): void {
    const lasting = record.partitions.filter(
      (partition, index) => topicIds[index] !== undefined && topicIds[index] === this.topicIdOf(partition),
    );
    const { coordinatorInvariants, switches, brokerId } = this.environment;
    const coordinatorEpoch = switches.kraft ? this.partition.leaderEpoch : this.coordinatorEpoch;
    coordinatorInvariants.completing(brokerId, lasting, record, {
      isCommit: record.state === "PrepareCommit",
      coordinatorEpoch,
    });
  }

  private topicIdOf(partition: TopicPartition): number | undefined {
    return this.metadata.state(partition)?.topicId;
  }

  /** Each leader is asked separately, so partitions show the outcome at different moments. A fenced marker ends the attempt. */
  private mark(
    record: TransactionRecord,
    partitions: readonly TopicPartition[],
    unmarked: Set<TopicPartition>,
    done: (isMarked: boolean) => void,
  ): void {
    for (const partition of partitions) if (this.peers.isDeleted(partition)) unmarked.delete(partition);
    if (!this.isLoaded || unmarked.size === 0) {
      done(this.isLoaded);
      return;
    }
    const { producerId, producerEpoch, state, isVersion1 } = record;
    const marker = {
      // Before KIP-1228 the request cannot say that the epoch was raised.
      isVersion1: isVersion1 || !this.environment.switches.markerNeedsHigherEpoch,
      producerId,
      producerEpoch,
      isCommit: state === "PrepareCommit",
      coordinatorEpoch: this.coordinatorEpoch,
    };
    const { context } = this.environment;
    assert(
      state === (marker.isCommit ? "PrepareCommit" : "PrepareAbort"),
      "a marker contradicts its transaction's decision",
    );
    const retry = (rest: readonly TopicPartition[]): void => {
      context.probe("marker-tried-again", rest[0]);
      context.after(RETRY_US, () => this.mark(record, rest, unmarked, done));
    };
    const due = partitions.filter((partition) => unmarked.has(partition));
    for (const [leader, led] of groupBy(due, (partition) => this.peers.leaderOf(partition))) {
      if (leader === undefined) retry(led);
      leader?.send({ api: "WriteTxnMarkers", ...marker, partitions: led }, (response) => {
        const results = response?.partitions ?? [];
        for (const { partition, error } of results) if (error === "NONE") unmarked.delete(partition);
        const rest = led.filter((partition) => unmarked.has(partition));
        assert(
          rest.length === led.length - results.filter(({ error }) => error === "NONE").length,
          "a marker counted as written without its leader's word",
        );
        if (
          results.some(({ error }) => error === "INVALID_PRODUCER_EPOCH" || error === "TRANSACTION_COORDINATOR_FENCED")
        )
          done(false);
        else if (rest.length > 0) retry(rest);
        else if (unmarked.size === 0) done(true);
        else context.probe("transaction-partly-marked", [...unmarked][0]);
      });
    }
  }
}
