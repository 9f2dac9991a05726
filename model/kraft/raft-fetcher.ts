// How a node that is not the leader copies the metadata log, and looks for the leader when it has none that answers.

import { assert } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { chooseCut } from "../log/truncation.ts";
import type { QuorumFetchResponse, QuorumResponse } from "../protocol/kraft-messages.ts";
import type { EpochEndOffset } from "../protocol/messages.ts";
import type { NodeEnvironment } from "./environment.ts";
import type { MetadataLog } from "./metadata-log.ts";
import type { QuorumState } from "./quorum-state.ts";
import type { RaftPeers } from "./raft-peers.ts";

export interface FetcherHost {
  /** Takes note of the leader and epoch that a response names. Returns whether the rest of it counts. */
  hear(response: QuorumResponse): boolean;
  /** A fetch from the leader has succeeded. */
  onFetched(): void;
  raiseHighWatermark(offset: number): void;
}

export class RaftFetcher {
  /** Set on an observer whose leader has been silent for the fetch timeout. It then asks any voter. */
  hasLostLeader = false;
  private hasLeaderFailed = false;
  /** A voter's fetch offset vouches for what is on its disk, so it sends none until its fsync has ended. */
  private readonly next: Timer;
  private readonly isVoter: boolean;

  constructor(
    private readonly environment: NodeEnvironment,
    private readonly state: QuorumState,
    private readonly log: MetadataLog,
    private readonly peers: RaftPeers,
    private readonly host: FetcherHost,
  ) {
    this.next = environment.context.timer(() => this.fetch(), "relay");
    this.isVoter = environment.voterIds.includes(environment.brokerId);
    if (this.isVoter) log.flush();
  }

  /** Called at each change of role. */
  restart(): void {
    const { role } = this.state;
    this.hasLostLeader = false;
    this.hasLeaderFailed = false;
    if ((role === "follower" || (role === "unattached" && this.asksAnyVoter)) && this.peers.ids.length > 0)
      this.next.setAt(this.log.flushedAtUs);
    else this.next.cancel();
  }

  private get asksAnyVoter(): boolean {
    return !this.isVoter || this.environment.switches.raftVotersSeekLeader;
  }

  private fetch(): void {
    const { environment, state, log, peers } = this;
    assert(
      !this.isVoter || log.file.durableCount === log.file.items.length,
      "Raft: a voter's fetch vouches for more than is on its disk",
    );
    const goesToLeader = state.role === "follower" && !this.hasLostLeader && !this.hasLeaderFailed;
    const voterId = goesToLeader ? state.leaderId : (environment.context.random("quorum").pick(peers.ids) as number);
    const request = {
      api: "QuorumFetch",
      replicaId: environment.brokerId,
      currentLeaderEpoch: state.epoch,
      fetchOffset: log.logEndOffset,
      lastFetchedEpoch: log.lastEpoch,
      highWatermark: log.highWatermark,
    } as const;
    peers.send(voterId, request, (response) => {
      this.hasLeaderFailed = goesToLeader && response === undefined && this.asksAnyVoter;
      // Kafka asks again at once after an error. Here each turn of that loop takes one backoff.
      this.next.setIn(peers.backoffUs);
      if (response !== undefined && this.host.hear(response)) this.accept(response);
    });
  }

  private accept({ divergingEpoch, batches, highWatermark }: QuorumFetchResponse): void {
    const { log, host } = this;
    const { context } = this.environment;
    if (divergingEpoch !== undefined) this.truncate(divergingEpoch);
    assert(this.state.role === "follower", "Raft: a node that follows nobody took a fetch's answer");
    for (const batch of batches) log.append(batch);
    assert(log.lastEpoch <= this.state.epoch, "Raft: a log has a batch of a later epoch than its node");
    if (batches.length > 0 && this.isVoter) log.flush();
    else if (batches.length > 0) log.flushedAtUs = context.disk.writeReturnsAtUs();
    this.hasLostLeader = false;
    host.onFetched();
    const offset = Math.min(highWatermark, log.logEndOffset);
    if (divergingEpoch === undefined && offset > log.highWatermark) host.raiseHighWatermark(offset);
    this.next.setAt(log.flushedAtUs);
  }

  private truncate(leaderEnd: EpochEndOffset): void {
    const { log } = this;
    const { context, invariants } = this.environment;
    const { logEndOffset, highWatermark } = log;
    const { offset } = chooseCut({ logEndOffset, highWatermark, epochs: log }, leaderEnd);
    invariants.truncating(log.file, log.countBelow(offset));
    log.truncateTo(offset);
    assert(log.logEndOffset < logEndOffset, "Raft: a log that had diverged was not cut");
    context.emit({ kind: "quorum-truncate", offset: log.logEndOffset, previousEndOffset: logEndOffset });
  }
}
