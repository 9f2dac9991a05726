// A consumer's fetches: one in flight to each broker, for the partitions that have a good position
// and nothing buffered. Follows Fetcher.

import { assert } from "../../sim/assert.ts";
import { appended, getOrCreate, remove } from "../../sim/collections.ts";
import { spawn } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import { young } from "../../sim/young.ts";
import { bytesNs } from "../capacity/costs.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import type { NetworkClient } from "../client/network-client.ts";
import type { ConsumerConfig } from "../config/settings.ts";
import { AbortedFilter } from "../log/aborted-filter.ts";
import { FetchSet } from "../protocol/fetch-set.ts";
import type { FetchPartitionResponse, FetchResponse } from "../protocol/messages.ts";
import { NO_BROKER, NO_EPOCH, type TopicPartition } from "../protocol/names.ts";
import { type Compression, type KafkaRecord, offsetOf, type RecordBatch, recordAt } from "../protocol/records.ts";
import type { AssignedPartition } from "./assigned-partition.ts";
import { assertHandedOver } from "./invariants.ts";
import type { Subscription } from "./subscription.ts";

export interface ConsumedRecord {
  readonly partition: TopicPartition;
  readonly offset: number;
  /** Undefined where the position has moved past this offset with nothing to hand over: a marker, or an aborted batch. */
  readonly record: KafkaRecord | undefined;
}

interface BrokerFetchState {
  readonly brokerId: number;
  readonly fetchSet: FetchSet;
  /** How many brokers the consumer had fetched from before this one. */
  readonly rank: number;
  /** With KAFKA-14379: a leader has sent the consumer here, and no fetch has failed since. */
  isPreferred: boolean;
}

/** Stands for the generation of a connection that is not yet open. */
const NEXT_CONNECTION = -1;

export class Fetcher {
  private readonly sources = new Map<number, BrokerFetchState>();
  /** The partitions with buffered records, in order of arrival. */
  private readonly completed: AssignedPartition[] = [];
  private readonly partitionMaxBytes: number;
  /** The sources with no fetch in flight, by rank. */
  private readonly resting: BrokerFetchState[] = [];
  /** What unpacking the records handed over so far has cost, and nobody has yet waited for. */
  private unpackingNs = 0;

  constructor(
    private readonly environment: ClientEnvironment<ConsumerConfig>,
    private readonly client: NetworkClient,
    private readonly subscription: Subscription,
    private readonly backOff: (partition: AssignedPartition) => void,
  ) {
    this.partitionMaxBytes = environment.config["max.partition.fetch.bytes"];
  }

  /** Includes the partition in the next fetch. It must have a position and a leader. */
  include(partition: AssignedPartition): void {
    if (partition.hasBuffered || partition.isPaused || partition.status !== "fetching") return;
    if (this.environment.context.nowUs >= partition.preferredUntilUs) partition.preferredReplica = NO_BROKER;
    const brokerId = partition.preferredReplica === NO_BROKER ? partition.leaderId : partition.preferredReplica;
    assert(brokerId !== NO_BROKER, "a partition with no leader was fetched");
    if (this.environment.switches.consumerDetectsTruncation && partition.positionEpoch !== NO_EPOCH)
      assert(
        partition.checkedInEpoch === partition.leaderEpoch,
        "a position was used under a new leader without a check",
      );
    if (brokerId !== partition.fetchingFrom) this.exclude(partition);
    partition.fetchingFrom = brokerId;
    this.source(brokerId).fetchSet.want({
      partition: partition.name,
      fetchOffset: partition.position,
      partitionMaxBytes: this.partitionMaxBytes,
      currentLeaderEpoch: this.subscription.requestEpoch(partition),
      lastFetchedEpoch: NO_EPOCH,
    });
  }

  exclude(partition: AssignedPartition): void {
    if (partition.fetchingFrom === NO_BROKER) return;
    this.source(partition.fetchingFrom).fetchSet.drop(partition.name);
    partition.fetchingFrom = NO_BROKER;
  }

  sendFetches(): void {
    for (let index = 0; index < this.resting.length; index++) {
      const source = this.resting[index] as BrokerFetchState;
      if (source.fetchSet.size === 0) continue;
      const connection = this.client.ready(source.brokerId);
      if (connection === undefined && !source.isPreferred) continue;
      remove(this.resting, source);
      index--;
      const request = source.fetchSet.nextRequest(connection?.generation ?? NEXT_CONNECTION);
      const receive = (response: FetchResponse | undefined): void => this.receive(source, response);
      // A fetch from a preferred replica waits for the connection, so that it fails if that does.
      if (connection === undefined) spawn(this.client.call(source.brokerId, request), receive);
      else connection.send(request, receive);
    }
  }

  /** A replica that has left the cluster, or whose lease has run out, is given up for the leader. */
  abandonPreferredReplicas(isUsable: (brokerId: number) => boolean): void {
    for (const partition of this.subscription.partitions.values()) {
      const isGood =
        isUsable(partition.preferredReplica) && this.environment.context.nowUs < partition.preferredUntilUs;
      if (partition.preferredReplica === NO_BROKER || isGood) continue;
      partition.preferredReplica = NO_BROKER;
      this.subscription.unsettle(partition);
    }
  }

  /** Hands over buffered records, using up one partition's before starting on the next. */
  collect(maxPollRecords: number): ConsumedRecord[] {
    const records: ConsumedRecord[] = [];
    let maxRecords = maxPollRecords;
    const isShort = this.completed.length > 0 && this.environment.context.buggify("short-poll");
    while (this.completed.length > 0 && records.length < maxRecords) {
      const partition = this.completed[0] as AssignedPartition;
      while (partition.hasBuffered && records.length < maxRecords) {
        const batch = partition.buffered[partition.bufferedIndex] as RecordBatch;
        const before = records.length;
        const { position } = partition;
        drainBatch(partition, batch, records, maxRecords);
        const isPadded = records.length > before && records[records.length - 1]?.record === undefined;
        assertHandedOver(partition, batch, position, records.length - before - Number(isPadded));
        partition.checkedInEpoch = partition.leaderEpoch;
        if (batch.compression !== undefined)
          this.noteUnpacking(batch.compression, (records.length - before) / Math.max(1, batch.records.length));
        if (isShort && records.length > 0) maxRecords = records.length;
      }
      if (partition.hasBuffered) break;
      partition.discardBuffered();
      this.completed.shift();
      if (!this.subscription.unsettled.has(partition)) this.include(partition);
    }
    return records;
  }

  /** How long the application's thread has still to spend on unpacking what it has been handed. */
  takeUnpackingUs(): number {
    const durationUs = Math.floor(this.unpackingNs / 1000);
    this.unpackingNs -= 1000 * durationUs;
    return durationUs;
  }

  private noteUnpacking({ codec, rawBytes }: Compression, share: number): void {
    const { isTimed, codecs } = this.environment;
    if (isTimed) this.unpackingNs += bytesNs(share * rawBytes, codecs[codec].decompressBytesPerSecond);
  }

  private source(brokerId: number): BrokerFetchState {
    return getOrCreate(this.sources, brokerId, this.newSource);
  }

  private readonly newSource = young((brokerId: number): BrokerFetchState => {
    const { config } = this.environment;
    const fetchSet = new FetchSet({
      replicaId: NO_BROKER,
      readCommitted: config["isolation.level"] === "read_committed",
      rackId: this.environment.switches.fetchFromFollower ? config["client.rack"] : null,
      maxWaitMs: config["fetch.max.wait.ms"],
      minBytes: config["fetch.min.bytes"],
      maxBytes: config["fetch.max.bytes"],
    });
    const source = { brokerId, fetchSet, rank: this.sources.size, isPreferred: false };
    this.resting.push(source);
    return source;
  });

  private rest(source: BrokerFetchState): void {
    const { resting } = this;
    let index = resting.length;
    for (; index > 0 && (resting[index - 1] as BrokerFetchState).rank > source.rank; index--)
      resting[index] = resting[index - 1] as BrokerFetchState;
    resting[index] = source;
  }

  private receive(source: BrokerFetchState, response: FetchResponse | undefined): void {
    this.rest(source);
    if (response === undefined && source.isPreferred) {
      source.isPreferred = false;
      this.abandonPreferredReplicas((brokerId) => brokerId !== source.brokerId);
    }
    for (const result of response?.partitions ?? []) {
      const partition = this.subscription.partitions.get(result.partition);
      // The position or the leader may have changed while the request was out.
      const isWanted =
        partition?.fetchingFrom === source.brokerId &&
        partition.position === source.fetchSet.sent(partition.name)?.fetchOffset;
      if (isWanted) this.accept(partition, result);
      else if (result.batches.length > 0) this.environment.context.probe("stale-fetch-dropped", result.partition);
    }
  }

  private accept(
    partition: AssignedPartition,
    { error, batches, abortedTransactions, preferredReadReplica, currentLeader }: FetchPartitionResponse,
  ): void {
    const { context, config, switches } = this.environment;
    if (error !== "NONE") {
      context.probe(
        error === "FENCED_LEADER_EPOCH" || error === "UNKNOWN_LEADER_EPOCH"
          ? "consumer-fetch-in-wrong-epoch"
          : "consumer-fetch-refused",
        partition.name,
      );
      const wasLeader = partition.preferredReplica === NO_BROKER;
      if (error === "OFFSET_OUT_OF_RANGE" || (switches.failedFetchForgetsReplica && error !== "UNKNOWN_LEADER_EPOCH"))
        partition.preferredReplica = NO_BROKER;
      if (error === "OFFSET_OUT_OF_RANGE" && wasLeader)
        this.subscription.resetByPolicy(partition, "OffsetOutOfRangeException");
      else if (error === "UNSUPPORTED_COMPRESSION_TYPE")
        this.subscription.error ??= { exception: "UnsupportedCompressionTypeException", partition: partition.name };
      else this.backOff(partition);
      this.client.learnLeader(partition.name, currentLeader);
    } else if (batches.length > 0) {
      const asked = this.source(partition.fetchingFrom).fetchSet.sent(partition.name);
      assert(asked?.fetchOffset === partition.position, "records were taken from a fetch at another position");
      assert(partition.status === "fetching", "records were taken for a position that is not known to be good");
      assert(!partition.hasBuffered, "fetched records replaced others that were not yet handed over");
      assert(
        !abortedTransactions?.length || config["isolation.level"] === "read_committed",
        "a read_uncommitted consumer was told to drop records",
      );
      if (abortedTransactions?.length || partition.unendedAborts.length > 0)
        partition.unendedAborts = [...(abortedTransactions ?? [])];
      this.exclude(partition);
      partition.buffered = batches;
      partition.bufferedIndex = 0;
      partition.aborted = abortedTransactions?.length ? new AbortedFilter(abortedTransactions) : undefined;
      if (partition.aborted !== undefined) context.probe("fetch-with-aborted-transactions", partition.name);
      if ((batches[0] as RecordBatch).baseOffset < partition.position)
        context.probe("fetch-starts-inside-batch", partition.name);
      if ((batches[0] as RecordBatch).baseOffset > partition.position)
        context.probe("fetch-starts-after-gap", partition.name);
      this.completed.push(partition);
    } else if (preferredReadReplica !== NO_BROKER) {
      context.probe("consumer-sent-to-follower", partition.name);
      partition.preferredReplica = preferredReadReplica;
      partition.preferredUntilUs = context.nowUs + msToUs(config["metadata.max.age.ms"]);
      this.source(preferredReadReplica).isPreferred = switches.failedFetchForgetsReplica;
      this.include(partition);
    }
  }
}

/** Moves the position through the partition's first buffered batch, or as far as there is room. */
function drainBatch(
  partition: AssignedPartition,
  batch: RecordBatch,
  records: ConsumedRecord[],
  maxRecords: number,
): void {
  const isHidden = partition.aborted?.isAborted(batch) || batch.producer?.marker !== undefined;
  if (batch.leaderEpoch !== partition.positionEpoch)
    partition.epochStarts = appended(partition.epochStarts, { epoch: batch.leaderEpoch, offset: partition.position });
  let index = batch.offsets === undefined ? Math.max(0, partition.position - batch.baseOffset) : 0;
  for (; !isHidden && index < batch.records.length && records.length < maxRecords; index++) {
    const offset = offsetOf(batch, index);
    if (offset < partition.position) continue;
    records.push({ partition: partition.name, offset, record: recordAt(batch, index) });
    partition.position = offset + 1;
  }
  partition.positionEpoch = batch.leaderEpoch;
  if (!isHidden && index < batch.records.length) return;
  if (partition.position <= batch.lastOffset)
    records.push({ partition: partition.name, offset: batch.lastOffset, record: undefined });
  partition.position = batch.lastOffset + 1;
  partition.bufferedIndex++;
}
