// Serves the fetches of one connection, or of one session that a real client holds by id. Follows ReplicaManager.fetchMessages and DelayedFetch.
//
// Every release gets the incremental sessions of KIP-227, so that an idle partition costs nothing.
// They change no outcome: an entry is passed over only while a full fetch of it would do nothing
// but keep the follower's lag clock fresh, and that clock reads the session's instead.

import { assert } from "../../sim/assert.ts";
import { shorten } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { msToUs } from "../../sim/time.ts";
import type { FetchPartitionResponse, FetchRequest, FetchResponse } from "../protocol/messages.ts";
import { NO_BROKER, NO_EPOCH, type TopicPartition } from "../protocol/names.ts";
import { totalBytes } from "../protocol/records.ts";
import { carries, type Versioned } from "../protocol/versions.ts";
import { FetchEntry, needsAction } from "./fetch-entry.ts";
import { assertInStep } from "./fetch-invariants.ts";
import type { FetchClock } from "./follower-progress.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import type { IsrWriter } from "./partition.ts";

export class FetchSession implements FetchClock {
  replicaId = NO_BROKER;
  /** The fetch is from a follower's earlier process: its broker has registered again since. */
  isFromPastLife = false;
  rackId: string | null = null;
  needsLeader = true;
  readCommitted = false;
  /** The version of its requests. */
  spoken: Versioned = { api: "Fetch" };
  takesZstd = true;
  lastFetchUs = 0;
  isParked = false;
  minBytes = 0;
  private replicaEpoch = NO_EPOCH;
  private maxBytes = 0;
  /** Whether the last read found enough to answer with. */
  private isReady = false;
  private readonly entries = new Map<TopicPartition, FetchEntry>();
  /** The entries that a fetch has to look at, in the order in which they get to use its bytes. */
  private active: FetchEntry[] = [];
  private readonly maxWait: Timer;

  constructor(
    readonly hosted: HostedPartitions,
    private readonly isrWriter: IsrWriter,
    private readonly respond: (response: FetchResponse) => void,
  ) {
    this.maxWait = hosted.environment.context.timer(() => this.answer(this.read()), "liveness");
  }

  /** How many partitions it has. */
  get size(): number {
    return this.entries.size;
  }

  handle(request: FetchRequest): void {
    if (request.sessionEpoch <= 0) this.open(request);
    if (request.replicaEpoch !== NO_EPOCH) this.takeReplicaEpoch(request);
    if (request.forgottenPartitions.length > 0) this.forget(request.forgottenPartitions);
    for (const wanted of request.partitions) {
      let entry = this.entries.get(wanted.partition);
      if (entry === undefined) {
        entry = new FetchEntry(this, wanted);
        this.entries.set(wanted.partition, entry);
      }
      entry.update(wanted);
    }
    this.serve(request.maxWaitMs);
  }

  activate(entry: FetchEntry): void {
    this.active.push(entry);
  }

  /** A parked fetch reads afresh when it is answered, but does not count as a new fetch. */
  answerIfReady(): void {
    const results = this.read();
    if (this.isReady) this.answer(results);
  }

  answerNow(): void {
    if (this.isParked) this.answer(this.read());
  }

  isEmptiedBy({ partitions, forgottenPartitions }: FetchRequest): boolean {
    if (partitions.length > 0 || forgottenPartitions.length < this.entries.size) return false;
    const forgotten = new Set(forgottenPartitions);
    return [...this.entries.keys()].every((name) => forgotten.has(name));
  }

  close(): void {
    for (const entry of this.entries.values()) entry.detach();
    this.entries.clear();
    this.active = [];
  }

  /** Only a real client changes these within a session. */
  setOptions({
    api,
    version,
    newestAllowedVersion,
    replicaId,
    readCommitted,
    rackId,
    minBytes,
    maxBytes,
  }: FetchRequest): void {
    if (readCommitted !== this.readCommitted) for (const entry of this.entries.values()) entry.changed();
    this.spoken = { api, version, newestAllowedVersion };
    this.takesZstd = carries(this.spoken, "zstdCodec");
    this.replicaId = replicaId;
    this.readCommitted = readCommitted;
    this.minBytes = minBytes;
    this.maxBytes = maxBytes;
    this.needsLeader =
      replicaId !== NO_BROKER ||
      !this.hosted.environment.switches.fetchFromFollower ||
      !carries(this.spoken, "fetchFromFollower");
    this.rackId = this.needsLeader ? null : rackId;
  }

  private open(request: FetchRequest): void {
    this.close();
    this.setOptions(request);
  }

  private takeReplicaEpoch({ replicaId, replicaEpoch }: FetchRequest): void {
    const { metadata, environment } = this.hosted;
    const isFromPastLife =
      environment.switches.staleFetchRefused &&
      replicaEpoch < (metadata.unfenced.get(replicaId)?.brokerEpoch ?? NO_EPOCH);
    if (replicaEpoch === this.replicaEpoch && isFromPastLife === this.isFromPastLife) return;
    this.replicaEpoch = replicaEpoch;
    this.isFromPastLife = isFromPastLife;
    for (const entry of this.entries.values()) entry.changed();
  }

  private forget(names: readonly TopicPartition[]): void {
    for (const name of names) {
      this.entries.get(name)?.detach();
      this.entries.delete(name);
    }
    this.active = this.active.filter(({ request }) => this.entries.has(request.partition));
  }

  /** Reads first and records progress second, so an immediate answer has the high watermark from before this fetch. */
  private serve(maxWaitMs: number): void {
    const { hosted } = this;
    const isFollower = this.replicaId !== NO_BROKER;
    if (isFollower && hosted.locked.size > 0 && this.deferIfLocked(this.serve.bind(this, maxWaitMs))) return;
    const results = this.read();
    const isReady = this.isReady || maxWaitMs <= 0 || this.entries.size === 0;
    if (isFollower) {
      this.lastFetchUs = hosted.environment.context.awakeUs;
      this.recordProgress(results);
      // The thread that let this follower into an ISR is still waiting for ZooKeeper.
      if (hosted.locked.size > 0 && this.deferIfLocked(this.answerOrPark.bind(this, isReady, results, maxWaitMs, true)))
        return;
    }
    this.answerOrPark(isReady, results, maxWaitMs, false);
  }

  private answerOrPark(
    isReady: boolean,
    results: FetchPartitionResponse[],
    maxWaitMs: number,
    wasDeferred: boolean,
  ): void {
    if (isReady) {
      this.answer(results);
      return;
    }
    this.isParked = true;
    this.maxWait.setIn(msToUs(maxWaitMs));
    if (wasDeferred || this.hosted.environment.switches.followersToldOfHwAtOnce) this.answerIfReady();
  }

  /** Callers pass a bound method, since a closure would cost an allocation on every fetch. */
  private deferIfLocked(retry: () => void): boolean {
    return this.hosted.deferIfLocked((name) => this.entries.has(name), retry);
  }

  /** Returns one result for each active entry, in order. */
  private read(): FetchPartitionResponse[] {
    const { fetchAtLeastOneBatch, readReplicaNamedAtOnce } = this.hosted.environment.switches;
    const results = new Array<FetchPartitionResponse>(this.active.length);
    let count = 0;
    let bytes = 0;
    let isUrgent = false;
    for (const entry of this.active) {
      const result = fetchAtLeastOneBatch
        ? entry.read(this.maxBytes - bytes, bytes === 0)
        : entry.read(Number.MAX_SAFE_INTEGER, false);
      results[count++] = result;
      bytes += totalBytes(result.batches);
      isUrgent ||=
        needsAction(result) ||
        (readReplicaNamedAtOnce && result.preferredReadReplica !== NO_BROKER) ||
        entry.owesHighWatermark() ||
        (bytes < this.minBytes && result.batches.length > 0 && entry.lagsBySegment());
    }
    this.isReady = isUrgent || bytes >= this.minBytes;
    return results;
  }

  private recordProgress(results: readonly FetchPartitionResponse[]): void {
    for (let index = 0; index < results.length; index++) {
      const { partition, request } = this.active[index] as FetchEntry;
      const follower = partition?.follower(this.replicaId);
      if (partition === undefined || follower === undefined) continue;
      const { error, divergingEpoch } = results[index] as FetchPartitionResponse;
      if (error !== "NONE") partition.recordFailedFetch(follower);
      if (error !== "NONE" || divergingEpoch !== undefined) continue;
      assertInStep(partition, request, true);
      assert(!this.isFromEarlierProcess(), "a leader took a follower's position from its earlier process");
      follower.brokerEpoch = this.replicaEpoch;
      follower.logStartOffset = request.logStartOffset ?? 0;
      partition.recordFetch(follower, request.fetchOffset, this.isrWriter);
    }
  }

  private isFromEarlierProcess(): boolean {
    const { environment, metadata } = this.hosted;
    if (!environment.switches.staleFetchRefused || this.replicaEpoch === NO_EPOCH) return false;
    return (metadata.unfenced.get(this.replicaId)?.brokerEpoch ?? NO_EPOCH) > this.replicaEpoch;
  }

  /** Reuses `results` as the response's list. */
  private answer(results: FetchPartitionResponse[]): void {
    this.isParked = false;
    this.maxWait.cancel();
    const { active } = this;
    const partitions = results;
    const { leaderQuota } = this.hosted;
    const isMetered = this.replicaId !== NO_BROKER && leaderQuota.isSet;
    // Every answer to a follower is sampled, so a leader that has long been serving them allows a burst.
    if (this.replicaId !== NO_BROKER) leaderQuota.record(0);
    let sentCount = 0;
    let activeCount = 0;
    for (let index = 0; index < active.length; index++) {
      const entry = active[index] as FetchEntry;
      const result = results[index];
      if (isMetered && result && entry.partition && leaderQuota.covers(entry.partition.log))
        leaderQuota.record(totalBytes(result.batches) + (result.partialBatchBytes ?? 0));
      if (result !== undefined && entry.markSent(result)) partitions[sentCount++] = result;
      if (result === undefined || !entry.goIdleIfQuiet(result)) active[activeCount++] = entry;
    }
    shorten(partitions, sentCount);
    shorten(active, activeCount);
    // Rotating gives each partition its turn at the front, where it is sure of one batch.
    if (activeCount > 1) active.push(active.shift() as FetchEntry);
    this.respond({ api: "Fetch", partitions });
  }
}
