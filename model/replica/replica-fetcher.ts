// One thread that copies partitions from one leader, with one request in flight for all of them.
// Follows AbstractFetcherThread and ReplicaFetcherThread.

import { assert } from "../../sim/assert.ts";
import { listHas } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { MS, msToUs } from "../../sim/time.ts";
import { young } from "../../sim/young.ts";
import type { BrokerThreads } from "../capacity/threads.ts";
import { UNDEFINED_EPOCH_END } from "../log/epoch-cache.ts";
import { chooseCut } from "../log/truncation.ts";
import { BrokerConnection } from "../protocol/connection.ts";
import type { ErrorName } from "../protocol/errors.ts";
import { FetchSet } from "../protocol/fetch-set.ts";
import {
  EARLIEST_TIMESTAMP,
  type EpochEndOffset,
  type FetchPartitionResponse,
  type FetchResponse,
  LATEST_TIMESTAMP,
  type ListOffsetsPartition,
} from "../protocol/messages.ts";
import { listenerPort, NO_EPOCH, type TopicPartition } from "../protocol/names.ts";
import { totalBytes } from "../protocol/records.ts";
import type { BrokerEnvironment } from "./environment.ts";
import { assertCutIsRight } from "./fetch-invariants.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import type { Partition } from "./partition.ts";

/** Without a backoff the thread spins. This stands for the time that one turn of it takes, logging included. */
const SPIN_US = 10 * MS;
const MAX_SLOW_TURN_US = 30 * MS;

interface PartitionFetchState {
  readonly partition: Partition;
  /** The epoch that requests name, or NO_EPOCH if they name none. */
  readonly currentLeaderEpoch: number;
  phase: "truncating" | "fetching" | "out-of-range";
  /** Set while the partition sits out after an error. */
  delayedUntilUs: number | undefined;
  /** Whether its last answer left it at the leader's high watermark. Only one that is not can be throttled. */
  isCaughtUp: boolean;
  /** Whether it has cut its log to match this leader's, if only by nothing. */
  hasTruncated: boolean;
}

export class ReplicaFetcher {
  private readonly environment: BrokerEnvironment;
  private readonly followed = new Map<TopicPartition, PartitionFetchState>();
  /** Those that need something other than a fetch. */
  private readonly unready = new Set<PartitionFetchState>();
  /** Those that the quota has kept out of the latest fetch. */
  private throttled: readonly PartitionFetchState[] = [];
  private readonly fetchSet: FetchSet;
  private readonly connection: BrokerConnection;
  private readonly wakeUp: Timer;
  private readonly backoffUs: number;
  private readonly partitionMaxBytes: number;
  private busy = false;
  private dead = false;

  constructor(
    private readonly hosted: HostedPartitions,
    private readonly leaderId: number,
    private readonly threads: BrokerThreads | undefined,
  ) {
    this.environment = hosted.environment;
    const { context, config, switches, brokerId } = this.environment;
    this.fetchSet = new FetchSet({
      replicaId: brokerId,
      readCommitted: false,
      rackId: null,
      maxWaitMs: config["replica.fetch.wait.max.ms"],
      minBytes: config["replica.fetch.min.bytes"],
      maxBytes: config["replica.fetch.response.max.bytes"],
    });
    this.connection = new BrokerConnection(context, leaderId, {
      requestTimeoutUs: msToUs(config["replica.socket.timeout.ms"]),
      port: listenerPort(config["security.inter.broker.protocol"]),
      apiRanges: this.environment.profile.interBrokerRanges,
    });
    this.wakeUp = context.timer(() => this.work());
    this.backoffUs = Math.max(SPIN_US, switches.fetcherBackoff ? msToUs(config["replica.fetch.backoff.ms"]) : 0);
    this.partitionMaxBytes = config["replica.fetch.max.bytes"];
  }

  get isIdle(): boolean {
    return this.followed.size === 0;
  }

  add(partition: Partition): void {
    const { switches, context } = this.environment;
    const currentLeaderEpoch = switches.fetchEpochFencing ? partition.leaderEpoch : NO_EPOCH;
    const followed: PartitionFetchState = {
      partition,
      currentLeaderEpoch,
      phase: "truncating",
      delayedUntilUs: undefined,
      isCaughtUp: false,
      hasTruncated: false,
    };
    this.followed.set(partition.name, followed);
    partition.fetchers = partition.fetchers.concat(this);
    if (partition.log.epochs.latestEpoch === NO_EPOCH) this.truncate(followed, UNDEFINED_EPOCH_END);
    else this.enter(followed, switches.truncateOnFetch ? "fetching" : "truncating");
    this.wakeUp.setNoLaterThan(context.nowUs);
  }

  remove(name: TopicPartition): void {
    const followed = this.followed.get(name);
    if (followed === undefined) return;
    this.followed.delete(name);
    followed.partition.fetchers = followed.partition.fetchers.filter((fetcher) => fetcher !== this);
    this.unready.delete(followed);
    this.fetchSet.drop(name);
  }

  restate(name: TopicPartition): void {
    const followed = this.followed.get(name);
    if (followed !== undefined && this.isReady(followed) && !listHas(this.throttled, followed)) this.want(followed);
  }

  close(): void {
    this.dead = true;
    this.connection.close();
  }

  /** One turn of the thread's loop: see to the partitions that cannot be fetched yet, then fetch the rest. */
  private work(): void {
    if (this.busy || this.dead) return;
    this.busy = true;
    if (this.unready.size === 0) this.fetch();
    else spawn(this.prepare(), () => this.fetch());
  }

  private *prepare(): Task {
    const { nowUs } = this.environment.context;
    for (const followed of [...this.unready]) {
      if (followed.delayedUntilUs === undefined || followed.delayedUntilUs > nowUs) continue;
      followed.delayedUntilUs = undefined;
      // The fetch that was out of range is tried again before anything else is done about it.
      this.enter(followed, followed.phase === "truncating" ? "truncating" : "fetching");
    }
    const due = [...this.unready].filter(({ delayedUntilUs }) => delayedUntilUs === undefined);
    for (const followed of due) if (followed.phase === "out-of-range") yield* this.recoverFromOutOfRange(followed);
    yield* this.askWhereEpochsEnd(
      due.filter((followed) => followed.phase === "truncating" && this.isCurrent(followed)),
    );
  }

  private fetch(): void {
    if (this.dead) return;
    if (this.throttled.length > 0 || this.hosted.followerQuota.isSet) this.applyQuota();
    if (this.fetchSet.size > 0) {
      if (this.connection.state === "disconnected")
        this.connection.connect(msToUs(this.environment.config["replica.socket.timeout.ms"]));
      const replicaEpoch = this.environment.switches.brokerEpochInIsrChange ? this.hosted.brokerEpoch() : NO_EPOCH;
      this.connection.send(this.fetchSet.nextRequest(this.connection.generation, replicaEpoch), this.onFetchResponse);
      return;
    }
    this.busy = false;
    for (const { delayedUntilUs } of this.unready) this.wakeUp.setNoLaterThan(delayedUntilUs ?? 0);
    if (this.throttled.length > 0) this.wakeUp.setNoLaterThan(this.environment.context.nowUs + this.backoffUs);
  }

  private applyQuota(): void {
    const { followerQuota: quota } = this.hosted;
    for (const followed of this.throttled) if (this.isReady(followed)) this.want(followed);
    this.throttled = [...this.followed.values()].filter(
      (followed) =>
        this.isReady(followed) &&
        !followed.isCaughtUp &&
        quota.holdsBack(followed.partition.log, this.environment.brokerId),
    );
    for (const { partition } of this.throttled) this.fetchSet.drop(partition.name);
  }

  private readonly onFetchResponse = young((response: FetchResponse | undefined): void => {
    const { context, switches } = this.environment;
    assert(this.busy, "a fetcher got an answer that it was not waiting for");
    let resumeAtUs = context.nowUs;
    if (response === undefined) {
      // An older thread waits out one backoff, and then delays its partitions by another.
      const backoffs = switches.fetcherBackoff && !switches.fetcherBacksOffOnce ? 2 : 1;
      for (const followed of this.followed.values()) this.delay(followed, backoffs);
    } else {
      for (const result of response.partitions) {
        const followed = this.followed.get(result.partition);
        if (followed === undefined || this.dead) continue;
        const { log, invariants } = followed.partition;
        const { highWatermark, logStartOffset } = log;
        invariants.offeredHighWatermark = result.highWatermark;
        this.accept(followed, result);
        invariants.offeredHighWatermark = 0;
        assert(
          log.logStartOffset <= Math.max(logStartOffset, result.logStartOffset),
          "a follower's log start passed its leader's",
        );
        assert(
          result.divergingEpoch === undefined ||
            !switches.divergingFetchOnlyTruncates ||
            log.highWatermark <= highWatermark,
          "a follower raised its high watermark over records that may have diverged",
        );
        resumeAtUs = Math.max(resumeAtUs, followed.partition.log.appendReturnsAtUs);
      }
      resumeAtUs = Math.max(resumeAtUs, this.threads?.replicateUntilUs(response) ?? 0);
      if (context.buggify("slow-follower")) resumeAtUs += context.random("slow turns").below(MAX_SLOW_TURN_US);
    }
    if (response !== undefined && resumeAtUs === context.nowUs) this.finishTurn();
    else context.timer(() => this.finishTurn()).setAt(resumeAtUs);
  });

  private finishTurn(): void {
    this.busy = false;
    this.work();
  }

  private accept(followed: PartitionFetchState, result: FetchPartitionResponse): void {
    const { partition } = followed;
    const { log } = partition;
    const asked = this.fetchSet.sent(partition.name);
    // The partition may have been given a new epoch, and truncated, while the request was out.
    if (
      followed.phase !== "fetching" ||
      followed.delayedUntilUs !== undefined ||
      asked?.fetchOffset !== log.logEndOffset
    ) {
      log.probe("fetch-answer-outdated");
      return;
    }
    const { switches } = this.environment;
    if (asked.currentLeaderEpoch !== followed.currentLeaderEpoch) log.probe("fetch-answer-of-earlier-epoch");
    if (switches.fetchResponseEpochChecked && asked.currentLeaderEpoch !== followed.currentLeaderEpoch) return;
    if (result.error === "OFFSET_OUT_OF_RANGE") {
      this.enter(followed, "out-of-range");
    } else if (result.error !== "NONE") {
      this.refused(followed, result.error, asked.currentLeaderEpoch);
    } else if (result.divergingEpoch !== undefined && switches.divergingFetchOnlyTruncates) {
      this.truncate(followed, result.divergingEpoch);
      partition.markChanged();
    } else if (result.batches.length === 0 || this.append(followed, result)) {
      log.setHighWatermark(Math.max(log.logStartOffset, Math.min(log.logEndOffset, result.highWatermark)));
      if (switches.recordBatches)
        log.raiseLogStartOffset(Math.min(result.logStartOffset, log.highWatermark), { isCopied: true });
      if (result.batches.length > 0 || !followed.isCaughtUp)
        followed.isCaughtUp = log.logEndOffset >= result.highWatermark;
      if (result.divergingEpoch !== undefined) this.truncate(followed, result.divergingEpoch);
      partition.markChanged();
      if (switches.followerWakesConsumers) partition.retestFetches();
    }
  }

  /** Returns false if the write fails, or if the leader's first batch starts inside this log, which only diverged logs bring about. */
  private append(followed: PartitionFetchState, { batches, partialBatchBytes = 0 }: FetchPartitionResponse): boolean {
    const { log, name } = followed.partition;
    this.assertMayAppend(followed);
    const { baseOffset } = batches[0] ?? { baseOffset: log.logEndOffset };
    if (baseOffset < log.logEndOffset) {
      if (log.logStartOffset < log.logEndOffset || !this.environment.switches.emptyLogRestartsAtBatch) {
        this.environment.context.emit({
          kind: "fetcher-failed",
          partition: name,
          baseOffset,
          logEndOffset: log.logEndOffset,
        });
        if (this.environment.switches.fetcherSurvivesPartitionFailure) this.remove(name);
        else this.close();
        return false;
      }
      log.truncateFullyAndStartAt(baseOffset, "out-of-range");
    }
    const { directory, followerQuota } = this.hosted;
    const sizeBytes = totalBytes(batches);
    if (!directory.write(sizeBytes)) {
      this.remove(name);
      return false;
    }
    if (followerQuota.isSet && followerQuota.covers(log)) followerQuota.record(sizeBytes + partialBatchBytes);
    log.appendAsFollower(batches);
    this.want(followed);
    return true;
  }

  private *askWhereEpochsEnd(truncating: readonly PartitionFetchState[]): Task {
    if (truncating.length === 0) return;
    const response = yield* this.connection.call({
      api: "OffsetForLeaderEpoch",
      replicaId: this.environment.brokerId,
      partitions: truncating.map(({ partition, currentLeaderEpoch }) => ({
        partition: partition.name,
        currentLeaderEpoch,
        leaderEpoch: partition.log.epochs.latestEpoch,
      })),
    });
    for (const [index, followed] of truncating.entries()) {
      const answer = response?.partitions[index];
      if (!this.isCurrent(followed)) continue;
      assert(
        (answer?.leaderEpoch ?? NO_EPOCH) <= followed.partition.log.epochs.latestEpoch,
        "a follower asked about a later epoch than its last",
      );
      if (answer?.error === "NONE") this.truncate(followed, answer);
      else this.refused(followed, answer?.error ?? "NETWORK_EXCEPTION", followed.currentLeaderEpoch);
    }
  }

  private truncate(followed: PartitionFetchState, leaderEnd: EpochEndOffset): void {
    const { log } = followed.partition;
    const cut = chooseCut(log, leaderEnd);
    const { offset, rule, isFinal } = cut;
    this.assertFollows(followed);
    assert(
      leaderEnd !== UNDEFINED_EPOCH_END || log.epochs.entries.length === 0,
      "a follower that has an epoch to ask about cut to its high watermark",
    );
    assertCutIsRight(log, cut, leaderEnd);
    if (rule === "high-watermark" && offset < log.logEndOffset) log.probe("truncation-to-high-watermark");
    log.truncateTo(offset, rule);
    assert(log.logEndOffset <= offset, "a follower did not cut its log");
    followed.hasTruncated = isFinal || log.epochs.entries.length === 0;
    const isDone = isFinal || this.environment.switches.truncateOnFetch || log.epochs.latestEpoch === NO_EPOCH;
    this.enter(followed, isDone ? "fetching" : "truncating");
  }

  private *recoverFromOutOfRange(followed: PartitionFetchState): Task {
    const { context, switches } = this.environment;
    const { log, name } = followed.partition;
    const leaderEnd = yield* this.lookUp(followed, LATEST_TIMESTAMP);
    if (leaderEnd === undefined) return;
    this.assertFollows(followed);
    if (leaderEnd < log.logEndOffset) {
      if (!switches.outOfRangeNeverFatal && !log.config.uncleanLeaderElectionEnable) {
        this.close();
        context.exit(
          `its log of ${name} ends at ${log.logEndOffset}, past the leader's ${leaderEnd}, and it may not truncate`,
        );
        return;
      }
      log.truncateTo(leaderEnd, "out-of-range");
    } else {
      const leaderStart = yield* this.lookUp(followed, EARLIEST_TIMESTAMP);
      if (leaderStart === undefined) return;
      const { logEndOffset } = log;
      if (leaderStart > log.logEndOffset) log.probe("follower-behind-log-start");
      if (leaderStart > log.logEndOffset || !switches.outOfRangeKeepsLog)
        log.truncateFullyAndStartAt(leaderStart, "out-of-range");
      assert(
        log.logEndOffset >= logEndOffset || !switches.outOfRangeKeepsLog,
        "a follower threw away a log that is in range",
      );
    }
    this.enter(followed, "fetching");
  }

  /** Returns undefined if the partition has gone meanwhile, or has been delayed for an error. */
  private *lookUp(
    followed: PartitionFetchState,
    timestamp: ListOffsetsPartition["timestamp"],
  ): Task<number | undefined> {
    const { partition, currentLeaderEpoch } = followed;
    const response = yield* this.connection.call({
      api: "ListOffsets",
      replicaId: this.environment.brokerId,
      partitions: [{ partition: partition.name, currentLeaderEpoch, timestamp }],
    });
    const answer = response?.partitions[0];
    if (!this.isCurrent(followed)) return undefined;
    if (answer?.error === "NONE") return answer.offset;
    this.refused(followed, answer?.error ?? "NETWORK_EXCEPTION", currentLeaderEpoch);
    return undefined;
  }

  /** A follower fenced in its current epoch waits for the controller to give it a new one. */
  private refused(followed: PartitionFetchState, error: ErrorName, askedEpoch: number): void {
    if (error === "FENCED_LEADER_EPOCH" && askedEpoch === followed.currentLeaderEpoch) {
      followed.partition.log.probe("follower-fenced");
      this.remove(followed.partition.name);
    } else {
      this.delay(followed, 1);
    }
  }

  private delay(followed: PartitionFetchState, backoffs: number): void {
    followed.delayedUntilUs ??= this.environment.context.nowUs + backoffs * this.backoffUs;
    this.unready.add(followed);
    this.fetchSet.drop(followed.partition.name);
  }

  private enter(followed: PartitionFetchState, phase: PartitionFetchState["phase"]): void {
    followed.phase = phase;
    if (this.environment.context.disk.stuckDirectories.has(followed.partition.name)) {
      this.delay(followed, 1);
    } else if (phase === "fetching") {
      this.unready.delete(followed);
      this.want(followed);
    } else {
      this.unready.add(followed);
      this.fetchSet.drop(followed.partition.name);
    }
  }

  private want({ partition: { name, log, topicId }, currentLeaderEpoch }: PartitionFetchState): void {
    this.fetchSet.want({
      partition: name,
      topicId: this.environment.switches.followersNameTopicIds ? topicId : undefined,
      fetchOffset: log.logEndOffset,
      partitionMaxBytes: this.partitionMaxBytes,
      currentLeaderEpoch,
      lastFetchedEpoch: this.environment.switches.truncateOnFetch ? log.epochs.latestEpoch : NO_EPOCH,
      logStartOffset: log.logStartOffset,
    });
  }

  private assertFollows({ partition, currentLeaderEpoch }: PartitionFetchState): void {
    assert(!partition.isLeader && !partition.deleted, "a fetcher changed the log of a replica that does not follow");
    assert(partition.leaderId === this.leaderId, "a follower went by a broker that is not its leader");
    assert(
      currentLeaderEpoch === partition.leaderEpoch || !this.environment.switches.fetchEpochFencing,
      "a follower went by an earlier leader epoch",
    );
  }

  private assertMayAppend(followed: PartitionFetchState): void {
    const { switches } = this.environment;
    const { log, name, leaderEpoch } = followed.partition;
    const asked = this.fetchSet.sent(name);
    this.assertFollows(followed);
    assert(followed.hasTruncated || switches.truncateOnFetch, "a follower appended before it had truncated");
    assert(asked?.fetchOffset === log.logEndOffset, "a follower appended the answer to a fetch from another offset");
    if (!switches.fetchEpochFencing || !switches.fetchResponseEpochChecked) return;
    assert(asked.currentLeaderEpoch === leaderEpoch, "a follower appended the answer to a fetch of another epoch");
    if (!switches.truncateOnFetch) return;
    assert(asked.lastFetchedEpoch === log.epochs.latestEpoch, "a follower did not name its last epoch in a fetch");
  }

  private isReady(followed: PartitionFetchState): boolean {
    return this.isCurrent(followed) && !this.unready.has(followed);
  }

  private isCurrent(followed: PartitionFetchState): boolean {
    return this.followed.get(followed.partition.name) === followed;
  }
}
