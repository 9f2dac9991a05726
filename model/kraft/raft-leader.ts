// One node's time as the quorum's leader: its appends, the fetches that it serves, and the high watermark. Follows LeaderState.

import { assert } from "../../sim/assert.ts";
import { remove } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { MS, msToUs } from "../../sim/time.ts";
import type { DescribeQuorumResponse, QuorumReplica } from "../protocol/admin-messages.ts";
import type { QuorumFetchRequest, QuorumFetchResponse } from "../protocol/kraft-messages.ts";
import type { MetadataRecord } from "../protocol/metadata-records.ts";
import { NO_OFFSET } from "../protocol/names.ts";
import type { NodeEnvironment } from "./environment.ts";
import { type MetadataLog, NO_METADATA } from "./metadata-log.ts";

export const MAX_FETCH_WAIT_US = 500 * MS;

interface ParkedFetch {
  readonly request: QuorumFetchRequest;
  readonly respond: (response: QuorumFetchResponse) => void;
  /** What it gets if nothing happens in its time, however stale that is by then. */
  readonly emptyResponse: QuorumFetchResponse;
  /** On the `awakeUs` clock. */
  readonly dueUs: number;
}

export interface LeaderHost {
  raiseHighWatermark(offset: number): void;
  resign(): void;
}

export class RaftLeader {
  /** The offset that the next record will have. */
  nextOffset: number;
  /** Unknown until a record of this epoch is committed. Counting copies of an older one would not be safe. */
  private highWatermark = NO_OFFSET;
  private readonly epochStartOffset: number;
  /** How much each voter has on disk. */
  private readonly endOffsets = new Map<number, number>();
  /** The voters that have fetched since a majority last had. */
  private readonly heardFrom = new Set<number>();
  /** What each node's last fetch showed. */
  private readonly fetchers = new Map<number, QuorumReplica>();
  private accumulated: MetadataRecord[] = [];
  /** Oldest first. */
  private readonly parked: ParkedFetch[] = [];
  private readonly linger: Timer;
  private readonly fetchWait: Timer;
  private readonly checkQuorum: Timer;
  private hasEnded = false;

  constructor(
    private readonly environment: NodeEnvironment,
    private readonly log: MetadataLog,
    readonly epoch: number,
    private readonly host: LeaderHost,
  ) {
    const { context, voterIds } = environment;
    this.epochStartOffset = log.logEndOffset;
    this.nextOffset = log.logEndOffset;
    for (const voterId of voterIds) this.endOffsets.set(voterId, NO_OFFSET);
    this.linger = context.timer(() => this.drain(), "relay");
    this.fetchWait = context.timer(() => this.expireFetches(), "liveness");
    this.checkQuorum = context.timer(() => {
      context.probe("quorum-leader-lacks-majority");
      host.resign();
    }, "liveness");
    this.restartCheckQuorum();
    this.append({ type: "LeaderChange" });
    this.linger.setIn(0);
  }

  /** The other voters, the longest log first. */
  get successors(): number[] {
    const others = [...this.endOffsets].filter(([id]) => id !== this.environment.brokerId);
    return others.sort(([, left], [, right]) => right - left).map(([id]) => id);
  }

  describe(): NonNullable<DescribeQuorumResponse["quorum"]> {
    const { brokerId, voterIds, context } = this.environment;
    const own = {
      replicaId: brokerId,
      logEndOffset: this.log.logEndOffset,
      lastFetchUs: context.awakeUs,
      lastCaughtUpUs: context.awakeUs,
    };
    const replica = (id: number): QuorumReplica => (id === brokerId ? own : (this.fetchers.get(id) ?? unheard(id)));
    const observers = [...this.fetchers.keys()].filter((id) => !voterIds.includes(id)).map(replica);
    return {
      leaderId: brokerId,
      leaderEpoch: this.epoch,
      highWatermark: this.highWatermark,
      voters: voterIds.map(replica),
      observers,
    };
  }

  hasFetchedSince(voterId: number, timeUs: number): boolean {
    return (this.fetchers.get(voterId)?.lastFetchUs ?? timeUs) > timeUs;
  }

  append(record: MetadataRecord): void {
    assert(!this.hasEnded, "Raft: a record was written after its leader's time had ended");
    this.nextOffset++;
    if (this.accumulated.push(record) === 1)
      this.linger.setIn(msToUs(this.environment.config["controller.quorum.append.linger.ms"]));
  }

  fetch(request: QuorumFetchRequest, respond: (response: QuorumFetchResponse) => void): void {
    const { context, switches } = this.environment;
    assert(!this.hasEnded, "Raft: a former leader served a fetch");
    assert(request.currentLeaderEpoch === this.epoch, "Raft: a leader served a fetch of another epoch");
    const response = this.read(request);
    if (response.divergingEpoch === undefined) this.recordFetch(request);
    const isNews = switches.raftAnnouncesCommits && response.highWatermark > request.highWatermark;
    if (response.batches.length > 0 || response.divergingEpoch !== undefined || isNews) {
      respond(response);
      return;
    }
    const dueUs = context.awakeUs + MAX_FETCH_WAIT_US;
    if (this.parked.push({ request, respond, emptyResponse: response, dueUs }) === 1)
      this.fetchWait.setIn(MAX_FETCH_WAIT_US);
  }

  /** What has not been appended is lost. Returns how to answer the fetches that were parked. */
  end(): ((response: QuorumFetchResponse) => void)[] {
    if (this.accumulated.length > 0) this.environment.context.probe("quorum-leader-drops-records");
    this.hasEnded = true;
    for (const timer of [this.linger, this.fetchWait, this.checkQuorum]) timer.cancel();
    return this.parked.splice(0).map(({ respond }) => respond);
  }

  /** Followers get the batch while this node is still flushing it. A lone voter has committed it by the time that it answers. */
  private drain(): void {
    const { log, environment } = this;
    log.append({ baseOffset: log.logEndOffset, epoch: this.epoch, records: this.accumulated });
    this.accumulated = [];
    const { logEndOffset } = log;
    assert(logEndOffset === this.nextOffset, "Raft: a record did not get the offset that it was promised");
    const isAlone = this.endOffsets.size === 1;
    const flushed = (): void => {
      if (this.hasEnded) return;
      this.recordProgress(environment.brokerId, logEndOffset);
      if (isAlone) this.answerParked();
    };
    environment.context.timer(flushed, "relay").setAt(log.flush());
    if (!isAlone) this.answerParked();
  }

  private recordFetch({ replicaId, fetchOffset }: QuorumFetchRequest): void {
    const lastFetchUs = this.environment.context.awakeUs;
    const lastCaughtUpUs =
      fetchOffset >= this.log.logEndOffset ? lastFetchUs : this.fetchers.get(replicaId)?.lastCaughtUpUs;
    this.fetchers.set(replicaId, { replicaId, logEndOffset: fetchOffset, lastFetchUs, lastCaughtUpUs });
  }

  private read({ replicaId, fetchOffset, lastFetchedEpoch }: QuorumFetchRequest): QuorumFetchResponse {
    const end = this.log.endOffsetFor(lastFetchedEpoch);
    const hasDiverged = end.leaderEpoch !== lastFetchedEpoch || end.endOffset < fetchOffset;
    if (!hasDiverged && this.endOffsets.has(replicaId)) {
      if (2 * (this.heardFrom.add(replicaId).size + 1) > this.endOffsets.size) this.restartCheckQuorum();
      this.recordProgress(replicaId, fetchOffset);
    }
    const batches = hasDiverged ? NO_METADATA : this.log.read(fetchOffset);
    const isShort = batches.length > 1 && this.environment.context.buggify("short-metadata-fetch");
    return {
      api: "QuorumFetch",
      error: "NONE",
      leaderId: this.environment.brokerId,
      leaderEpoch: this.epoch,
      highWatermark: this.highWatermark,
      divergingEpoch: hasDiverged ? end : undefined,
      batches: isShort ? batches.slice(0, 1) : batches,
    };
  }

  /** The leader's one thread is in its fsync until that ends, so nothing commits before its own copy is safe. */
  private recordProgress(voterId: number, endOffset: number): void {
    const { endOffsets, environment } = this;
    assert(endOffsets.has(voterId), "Raft: an observer counts towards a commit");
    assert(endOffset <= this.log.logEndOffset, "Raft: a voter is counted as having more than its leader");
    if (endOffsets.get(voterId) === endOffset) return;
    environment.invariants.counted(voterId, this.epoch, this.log.file, this.log.countBelow(endOffset));
    endOffsets.set(voterId, endOffset);
    const ofMajority = [...endOffsets.values()].sort((left, right) => right - left)[endOffsets.size >> 1] as number;
    const offset = Math.min(ofMajority, endOffsets.get(environment.brokerId) as number);
    if (offset <= Math.max(this.epochStartOffset, this.highWatermark)) return;
    this.highWatermark = offset;
    this.host.raiseHighWatermark(offset);
    if (environment.switches.raftAnnouncesCommits) this.answerParked();
  }

  private restartCheckQuorum(): void {
    const { config, switches, voterIds } = this.environment;
    for (const id of this.heardFrom) assert(this.endOffsets.has(id), "Raft: an observer keeps a leader in office");
    this.heardFrom.clear();
    if (switches.raftCheckQuorum && voterIds.length > 1)
      this.checkQuorum.setIn(1.5 * msToUs(config["controller.quorum.fetch.timeout.ms"]));
  }

  private answerParked(): void {
    this.fetchWait.cancel();
    for (const { request, respond } of this.parked.splice(0)) respond(this.read(request));
  }

  private expireFetches(): void {
    const { parked } = this;
    for (let first = parked[0]; first !== undefined; first = parked[0]) {
      const leftUs = first.dueUs - this.environment.context.awakeUs;
      if (leftUs > 0) {
        this.fetchWait.setIn(leftUs);
        return;
      }
      remove(parked, first);
      first.respond(first.emptyResponse);
    }
  }
}

function unheard(replicaId: number): QuorumReplica {
  return { replicaId, logEndOffset: NO_OFFSET, lastFetchUs: undefined, lastCaughtUpUs: undefined };
}
