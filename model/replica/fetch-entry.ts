// One partition in a fetch session: what the reader asked for, what it was last told, and what it may read now.

import { assert } from "../../sim/assert.ts";
import { remove } from "../../sim/collections.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { EpochEndOffset, FetchPartition, FetchPartitionResponse } from "../protocol/messages.ts";
import { NO_BROKER, NO_EPOCH, NO_OFFSET } from "../protocol/names.ts";
import { NO_BATCHES, type RecordBatch, totalBytes } from "../protocol/records.ts";
import { assertDescribes, assertInStep, assertReadable } from "./fetch-invariants.ts";
import type { FetchSession } from "./fetch-session.ts";
import type { FollowerProgress } from "./follower-progress.ts";
import type { Partition, PartitionWatcher } from "./partition.ts";

export class FetchEntry implements PartitionWatcher {
  /** Whether the session has it on its list of entries to look at. */
  active = false;
  partition: Partition | undefined = undefined;
  private sentHighWatermark = NO_OFFSET;
  /** The same, but kept when the reader asks for another offset. */
  private toldHighWatermark = 0;
  private sentLogStartOffset = NO_OFFSET;
  private idleFollower: FollowerProgress | undefined = undefined;

  constructor(
    private readonly session: FetchSession,
    public request: FetchPartition,
  ) {}

  update(request: FetchPartition): void {
    this.request = request;
    this.sentHighWatermark = NO_OFFSET;
    this.changed();
  }

  changed(): void {
    if (this.active) return;
    this.wakeFollower();
    this.active = true;
    this.session.activate(this);
  }

  retest(): void {
    if (!this.session.isParked) return;
    const { partition, request } = this;
    if (
      partition === undefined ||
      this.refusal(partition) !== "NONE" ||
      request.fetchOffset < this.readableEnd(partition) ||
      this.owesHighWatermark()
    ) {
      this.session.answerIfReady();
    }
  }

  /** A consumer's session can outlast it by far, and would keep the whole log in memory. */
  onDeleted(): void {
    if (this.session.replicaId === NO_BROKER) this.detach();
  }

  detach(): void {
    this.wakeFollower();
    if (this.partition !== undefined) remove(this.partition.watchers, this);
    this.partition = undefined;
  }

  read(maxBytes: number, atLeastOne: boolean): FetchPartitionResponse {
    const response = this.respond(maxBytes, atLeastOne);
    if (response.error === "NONE") assertDescribes((this.partition as Partition).log, this.request, response);
    return response;
  }

  private respond(maxBytes: number, atLeastOne: boolean): FetchPartitionResponse {
    const { request, session } = this;
    if (session.replicaId === NO_BROKER && session.hosted.metadata.hasUnknownId(request))
      return this.failure("UNKNOWN_TOPIC_ID");
    const partition = this.partition?.deleted === false ? this.partition : this.attach();
    if (partition === undefined) return this.failure(session.hosted.missingError(request.partition));
    if ((request.topicId ?? partition.topicId) !== partition.topicId) return this.failure("UNKNOWN_TOPIC_ID");
    const error = this.refusal(partition);
    if (error !== "NONE") return this.failure(error);

    const isStranger = session.replicaId !== NO_BROKER && partition.follower(session.replicaId) === undefined;
    if (isStranger) partition.log.probe("fetch-by-unassigned-replica");
    if (isStranger && session.hosted.environment.switches.strangerFetchRefused)
      return this.failure("UNKNOWN_LEADER_EPOCH");
    const { log } = partition;
    if (session.isFromPastLife) {
      log.probe("fetch-by-earlier-process");
      return this.failure("NOT_LEADER_OR_FOLLOWER");
    }

    if (request.fetchOffset < log.logStartOffset) {
      log.probe("fetch-below-log-start");
      return this.failure("OFFSET_OUT_OF_RANGE");
    }
    if (request.lastFetchedEpoch !== NO_EPOCH && request.lastFetchedEpoch !== log.epochs.latestEpoch) {
      const end = log.epochs.endOffsetFor(request.lastFetchedEpoch, log.logEndOffset);
      if (end.leaderEpoch === NO_EPOCH) return this.failure("OFFSET_OUT_OF_RANGE");
      if (end.leaderEpoch < request.lastFetchedEpoch || end.endOffset < request.fetchOffset) {
        log.probe("fetch-diverges");
        return this.success(partition, NO_BATCHES, end, NO_BROKER);
      }
    }
    if (request.fetchOffset > log.logEndOffset) {
      log.probe("fetch-past-log-end");
      if (request.lastFetchedEpoch === NO_EPOCH) return this.failure("OFFSET_OUT_OF_RANGE");
      return this.success(
        partition,
        NO_BATCHES,
        { leaderEpoch: request.lastFetchedEpoch, endOffset: log.logEndOffset },
        NO_BROKER,
      );
    }
    assertInStep(partition, request, session.needsLeader);
    const preferred = session.rackId === null ? NO_BROKER : this.preferredReadReplica(partition, session.rackId);
    if (preferred !== NO_BROKER) log.probe("consumer-sent-to-follower");
    if (preferred !== NO_BROKER || isStranger || this.isThrottled(partition))
      return this.success(partition, NO_BATCHES, undefined, preferred);
    const limitBytes = Math.min(maxBytes, request.partitionMaxBytes);
    const fitting = log.read(request.fetchOffset, this.readableEnd(partition), limitBytes, atLeastOne);
    const batches = fitting.length > 1 ? this.sometimesFewer(fitting) : fitting;
    if (!session.takesZstd && batches.some(({ compression }) => compression?.codec === "zstd"))
      return this.failure("UNSUPPORTED_COMPRESSION_TYPE");
    const response = this.success(partition, batches, undefined, NO_BROKER);
    if (batches.length > 0) assertReadable(log, response, session);
    if ((response.abortedTransactions?.[0]?.firstOffset ?? request.fetchOffset) < request.fetchOffset)
      log.probe("fetch-inside-aborted-transaction");
    const nextOffset = (batches.at(-1)?.lastOffset ?? log.logEndOffset) + 1;
    const isCut =
      batches === fitting &&
      session.replicaId !== NO_BROKER &&
      nextOffset < this.readableEnd(partition) &&
      !log.spansSegments(nextOffset - 1, nextOffset);
    return isCut ? { ...response, partialBatchBytes: Math.max(0, limitBytes - totalBytes(batches)) } : response;
  }

  /** For two releases, a follower's fetch does not wait while there is a high watermark that it has not been told of. */
  owesHighWatermark(): boolean {
    const { partition, session } = this;
    if (session.replicaId === NO_BROKER || !session.hosted.environment.switches.followersToldOfHwAtOnce) return false;
    return (partition?.log.highWatermark ?? 0) > this.toldHighWatermark;
  }

  /** A parked fetch that has reached the end of a closed segment is answered whatever its size. */
  lagsBySegment(): boolean {
    const { partition } = this;
    return partition?.log.spansSegments(this.request.fetchOffset, this.readableEnd(partition)) ?? false;
  }

  /** Notes the response as sent, and says whether it tells the reader anything. */
  markSent(response: FetchPartitionResponse): boolean {
    const isNews =
      needsAction(response) ||
      response.batches.length > 0 ||
      response.preferredReadReplica !== NO_BROKER ||
      response.highWatermark !== this.sentHighWatermark ||
      response.logStartOffset !== this.sentLogStartOffset;
    this.sentHighWatermark = response.highWatermark;
    if (response.error === "NONE") this.toldHighWatermark = response.highWatermark;
    this.sentLogStartOffset = response.logStartOffset;
    return isNews;
  }

  /** Goes inactive if, until the partition changes, every further fetch would do and say nothing. */
  goIdleIfQuiet(response: FetchPartitionResponse): boolean {
    const { partition, request, session } = this;
    if (partition === undefined || needsAction(response) || request.fetchOffset < this.readableEnd(partition))
      return false;
    const { log } = partition;
    if (log.highWatermark !== this.sentHighWatermark || log.logStartOffset !== this.sentLogStartOffset) return false;
    if (this.refusal(partition) !== "NONE") return false;
    if (session.replicaId !== NO_BROKER) {
      const follower = partition.follower(session.replicaId);
      const isRecorded = follower?.logEndOffset === request.fetchOffset;
      const isSettled =
        isRecorded && request.fetchOffset === log.highWatermark && partition.isr.includes(session.replicaId);
      // A late fetch on an abandoned connection can give a follower two sessions. Only one may stand for its clock.
      if (!isSettled || follower.isIdle) return false;
      assert(follower.logEndOffset === log.logEndOffset, "a follower that is behind was left to idle");
      follower.idle(session);
      this.idleFollower = follower;
    }
    this.active = false;
    return true;
  }

  /** A real read also ends early at the end of a segment, and where its bytes run out. It never leaves the fetch waiting for more. */
  private sometimesFewer(batches: readonly RecordBatch[]): readonly RecordBatch[] {
    const { context } = this.session.hosted.environment;
    if (!context.buggify("short-fetch")) return batches;
    const fewer = batches.slice(0, 1 + context.random("short fetches").below(batches.length - 1));
    return totalBytes(fewer) >= this.session.minBytes ? fewer : batches;
  }

  private isThrottled({ log, isr }: Partition): boolean {
    const { replicaId, hosted } = this.session;
    const { leaderQuota: quota } = hosted;
    return replicaId !== NO_BROKER && quota.isSet && !isr.includes(replicaId) && quota.holdsBack(log, replicaId);
  }

  private attach(): Partition | undefined {
    this.partition = this.session.hosted.byName.get(this.request.partition);
    this.partition?.watchers.push(this);
    return this.partition;
  }

  private wakeFollower(): void {
    this.idleFollower?.wake(this.session);
    this.idleFollower = undefined;
  }

  private refusal(partition: Partition): ErrorName {
    return partition.refusal(this.request.currentLeaderEpoch, this.session.needsLeader || partition.deleted);
  }

  /** Followers read to the end of the log; consumers, to the high watermark or the last stable offset. Flushing plays no part. */
  private readableEnd({ log }: Partition): number {
    if (this.session.replicaId !== NO_BROKER) return log.logEndOffset;
    return this.session.readCommitted ? log.lastStableOffset : log.highWatermark;
  }

  /** The most caught-up follower in the consumer's rack that has the offset, unless the leader is in that rack. */
  private preferredReadReplica(partition: Partition, rackId: string): number {
    const { metadata, environment } = this.session.hosted;
    const { config, switches } = environment;
    if (!partition.isLeader || config["replica.selector.class"] !== "rack" || config["broker.rack"] === rackId)
      return NO_BROKER;
    const candidates = partition.followers.filter(
      ({ brokerId, logStartOffset, logEndOffset }) =>
        metadata.broker(brokerId)?.rack === rackId &&
        logStartOffset <= this.request.fetchOffset &&
        logEndOffset >= this.request.fetchOffset &&
        (!switches.readReplicaMustBeInIsr || partition.isr.includes(brokerId)),
    );
    return candidates.sort((left, right) => right.logEndOffset - left.logEndOffset)[0]?.brokerId ?? NO_BROKER;
  }

  private success(
    { log }: Partition,
    batches: readonly RecordBatch[],
    divergingEpoch: EpochEndOffset | undefined,
    preferredReadReplica: number,
  ): FetchPartitionResponse {
    const { partition, topicId } = this.request;
    const { highWatermark, logStartOffset } = log;
    const last = this.session.readCommitted ? batches.at(-1) : undefined;
    const abortedTransactions = last && log.producers.abortedBetween(this.request.fetchOffset, last.lastOffset);
    return {
      partition,
      topicId,
      error: "NONE",
      highWatermark,
      lastStableOffset: this.session.replicaId === NO_BROKER ? log.lastStableOffset : NO_OFFSET,
      logStartOffset,
      abortedTransactions,
      divergingEpoch,
      preferredReadReplica,
      currentLeader: undefined,
      batches,
    };
  }

  private failure(error: ErrorName): FetchPartitionResponse {
    return {
      partition: this.request.partition,
      topicId: this.request.topicId,
      error,
      highWatermark: NO_OFFSET,
      lastStableOffset: NO_OFFSET,
      logStartOffset: NO_OFFSET,
      abortedTransactions: undefined,
      divergingEpoch: undefined,
      preferredReadReplica: NO_BROKER,
      currentLeader: this.session.hosted.leaderHint(this.request.partition, error, this.session.spoken),
      batches: NO_BATCHES,
    };
  }
}

/** Such a response is sent at once. */
export function needsAction({ error, divergingEpoch }: FetchPartitionResponse): boolean {
  return error !== "NONE" || divergingEpoch !== undefined;
}
