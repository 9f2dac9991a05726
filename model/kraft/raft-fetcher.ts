// How a node that is not the leader copies the metadata log, and looks for the leader when it has none that answers.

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
  private flushedAtUs: number;
  private readonly next: Timer;
  private readonly isVoter: boolean;

  constructor(
    private readonly environment: NodeEnvironment,
    private readonly state: QuorumState,
    private readonly log: MetadataLog,
    private readonly peers: RaftPeers,
    private readonly host: FetcherHost,
  ) {
    this.next = environment.context.timer(() => this.fetch());
    this.isVoter = environment.voterIds.includes(environment.brokerId);
    this.flushedAtUs = this.isVoter ? log.file.sync() : 0;
  }

  /** Called at each change of role. */
  restart(): void {
    const { role } = this.state;
    this.hasLostLeader = false;
    this.hasLeaderFailed = false;
    if ((role === "follower" || (role === "unattached" && this.asksAnyVoter)) && this.peers.ids.length > 0)
      this.next.setAt(this.flushedAtUs);
    else this.next.cancel();
  }

  private get asksAnyVoter(): boolean {
    return !this.isVoter || this.environment.switches.raftVotersSeekLeader;
  }

  private fetch(): void {
    const { environment, state, log, peers } = this;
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
    for (const batch of batches) log.file.append(batch);
    if (batches.length > 0) this.flushedAtUs = this.isVoter ? log.file.sync() : context.disk.writeReturnsAtUs();
    this.hasLostLeader = false;
    host.onFetched();
    const offset = Math.min(highWatermark, log.logEndOffset);
    if (divergingEpoch === undefined && offset > log.highWatermark) host.raiseHighWatermark(offset);
    this.next.setAt(this.flushedAtUs);
  }

  private truncate(leaderEnd: EpochEndOffset): void {
    const { log } = this;
    const { context, invariants } = this.environment;
    const { logEndOffset, highWatermark } = log;
    const { offset } = chooseCut({ logEndOffset, highWatermark, epochs: log }, leaderEnd);
    invariants.truncating(log.file, log.countBelow(offset));
    log.truncateTo(offset);
    context.emit({ kind: "quorum-truncate", offset: log.logEndOffset, previousEndOffset: logEndOffset });
  }
}
