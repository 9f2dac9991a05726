// One node's part in the quorum: its elections, and its changes of role. Follows KafkaRaftClient, with a fixed set of voters.

import { assert } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { type Task, wait, within } from "../../sim/task.ts";
import { MS, msToUs, SECOND } from "../../sim/time.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type {
  EndQuorumEpochRequest,
  QuorumFetchRequest,
  QuorumFetchResponse,
  QuorumResponse,
  QuorumRole,
  VoteRequest,
} from "../protocol/kraft-messages.ts";
import type { LeaderAndEpoch, Response } from "../protocol/messages.ts";
import { METADATA_PARTITION, NO_BROKER, NO_EPOCH, NO_OFFSET } from "../protocol/names.ts";
import type { NodeEnvironment } from "./environment.ts";
import { MetadataLog, NO_METADATA } from "./metadata-log.ts";
import { QuorumState } from "./quorum-state.ts";
import { type FetcherHost, RaftFetcher } from "./raft-fetcher.ts";
import { type LeaderHost, RaftLeader } from "./raft-leader.ts";
import { type QuorumRequest, RaftPeers } from "./raft-peers.ts";

const ELECTION_BACKOFF_BASE_MS = 50;
const SHUTDOWN_TIMEOUT_US = 5 * SECOND;
const PRE_VOTE_UNSUPPORTED = {
  api: "Vote",
  error: "UNSUPPORTED_VERSION",
  leaderId: NO_BROKER,
  leaderEpoch: NO_EPOCH,
  voteGranted: false,
} as const;

export interface RaftListener {
  onRoleChange(): void;
  /** Called before the records are announced. */
  onCommit(): void;
}

export class RaftClient implements FetcherHost, LeaderHost {
  readonly log: MetadataLog;
  readonly state: QuorumState;
  leader: RaftLeader | undefined = undefined;
  private readonly isVoter: boolean;
  private readonly peers: RaftPeers;
  private readonly fetcher: RaftFetcher;
  /** The one timeout that each role has. */
  private readonly deadline: Timer;
  /** Counts the changes of role, so that a retry can tell that it is out of date. */
  private roleCount = 0;
  /** Without pre-vote: how many elections it has lost in a row, and whether it is waiting to stand again. */
  private lostElections = 0;
  private isBackingOff = false;
  /** Set once it has been asked to stop. */
  private onStopped: (() => void) | undefined = undefined;

  constructor(
    private readonly environment: NodeEnvironment,
    private readonly listener: RaftListener,
  ) {
    const { context, brokerId, voterIds, invariants } = environment;
    const directory = context.disk.directory(METADATA_PARTITION);
    this.isVoter = voterIds.includes(brokerId);
    this.log = new MetadataLog(directory);
    this.state = new QuorumState(directory, brokerId);
    this.peers = new RaftPeers(environment);
    this.fetcher = new RaftFetcher(environment, this.state, this.log, this.peers, this);
    this.deadline = context.timer(() => this.onDeadline(), "liveness");
    invariants.opened(brokerId, this.log.file);
  }

  start(): void {
    const { role, epoch, leaderId } = this.state;
    if (role === "resigned") this.environment.context.probe("voter-restarts-as-leader");
    if (role === "candidate") this.canvass(role, epoch);
    else if (this.isVoter && this.peers.ids.length === 0) this.canvass("candidate", epoch + 1);
    else if (role === "resigned") this.resign();
    else this.become(role, epoch, leaderId);
  }

  /** A leader hands over first, and a voter stays to vote until there is another. */
  *shutDown(): Task {
    const { context } = this.environment;
    if (!this.isVoter || this.peers.ids.length === 0 || this.hasRemoteLeader) return;
    if (this.leader !== undefined) context.probe("quorum-leader-hands-over");
    const stopped = wait((resume) => {
      this.onStopped = resume;
      if (this.leader !== undefined) this.resign();
    });
    yield* within(context, context.nowUs + SHUTDOWN_TIMEOUT_US, stopped);
  }

  handle(request: QuorumRequest, respond: (response: Response) => void): void {
    if (request.api === "QuorumFetch") {
      const error = this.fetchRefusal(request);
      if (error === undefined) this.leader?.fetch(request, respond);
      else respond(this.failedFetch(error));
      return;
    }
    if (request.api === "Vote" && request.preVote && !this.environment.switches.raftPreVote) {
      respond(PRE_VOTE_UNSUPPORTED);
      return;
    }
    const isStale = (request.api === "Vote" ? request.replicaEpoch : request.leaderEpoch) < this.state.epoch;
    if (isStale) this.environment.context.probe("quorum-request-in-old-epoch");
    const voteGranted = !isStale && request.api === "Vote" && this.vote(request);
    if (!isStale && request.api !== "Vote") this.learn(request);
    if (!isStale && request.api === "EndQuorumEpoch") this.prepareToSucceed(request);
    const { leaderId, epoch: leaderEpoch } = this.state;
    this.state.assertStored();
    if (voteGranted && !request.preVote) {
      assert(leaderEpoch === request.replicaEpoch, "Raft: a vote was granted for another epoch");
      assert(this.state.votedId === request.replicaId, "Raft: a vote was granted and not recorded");
    }
    const error = isStale ? "FENCED_LEADER_EPOCH" : "NONE";
    const { api } = request;
    respond(
      api === "Vote" ? { api, error, leaderId, leaderEpoch, voteGranted } : { api, error, leaderId, leaderEpoch },
    );
  }

  hear(response: QuorumResponse): boolean {
    const { epoch } = this.state;
    if (response.leaderEpoch >= epoch) this.learn(response);
    return response.leaderEpoch === epoch && response.error === "NONE";
  }

  onFetched(): void {
    this.state.hasFetchedFromLeader = true;
    this.deadline.setIn(msToUs(this.environment.config["controller.quorum.fetch.timeout.ms"]));
  }

  raiseHighWatermark(offset: number): void {
    const { log, state } = this;
    const { context, brokerId, invariants, announcer } = this.environment;
    const fresh = invariants.commit(
      brokerId,
      state.epoch,
      log.file,
      log.countBelow(log.highWatermark),
      log.countBelow(offset),
    );
    assert(offset <= log.logEndOffset, "Raft: a high watermark passed the end of its log");
    log.highWatermark = offset;
    this.listener.onCommit();
    for (const batch of fresh) announcer.announce(context, state.epoch, batch);
  }

  resign(): void {
    const { leaderId, epoch: leaderEpoch } = this.state;
    const request = {
      api: "EndQuorumEpoch",
      leaderId,
      leaderEpoch,
      preferredSuccessors: this.leader?.successors ?? [],
    } as const;
    const isCurrent = this.become("resigned", leaderEpoch, leaderId);
    for (const voterId of this.peers.ids)
      this.peers.sendUntilAnswered(voterId, request, isCurrent, (response) => this.hear(response));
  }

  private get hasRemoteLeader(): boolean {
    return this.state.leaderId !== NO_BROKER && this.state.leaderId !== this.environment.brokerId;
  }

  /** Returns a test of whether the role has lasted. */
  private become(role: QuorumRole, epoch: number, leaderId: number, votedId?: number): () => boolean {
    const { state, environment } = this;
    const { context, config } = environment;
    // A voter that keeps being pushed into new epochs by one that cannot win must still get its own turn to stand.
    const keepsDeadline =
      role === "unattached" &&
      epoch > state.epoch &&
      state.role !== "follower" &&
      state.role !== "leader" &&
      (state.role !== "resigned" || environment.switches.raftPreVote) &&
      this.deadline.armed;
    if (state.role === "leader" && epoch > state.epoch) context.probe("quorum-leader-deposed");
    const parked = this.leader?.end() ?? [];
    const count = ++this.roleCount;
    this.leader = undefined;
    this.isBackingOff = false;
    if (role !== "candidate") this.lostElections = 0;
    state.enter(role, epoch, leaderId, votedId);
    state.assertStored();
    environment.invariants.entered(environment.brokerId, state);
    this.peers.forgetAll();
    this.fetcher.restart();
    if (role === "follower") this.deadline.setIn(msToUs(config["controller.quorum.fetch.timeout.ms"]));
    else if (!this.isVoter) this.deadline.cancel();
    else if (!keepsDeadline) this.restartElectionTimeout();
    for (const respond of parked) respond(this.failedFetch("NOT_LEADER_OR_FOLLOWER"));
    if (this.isVoter) context.emit({ kind: "quorum-role", role, epoch, leaderId });
    this.listener.onRoleChange();
    if (this.hasRemoteLeader) this.onStopped?.();
    return () => count === this.roleCount;
  }

  private restartElectionTimeout(): void {
    const { context, config } = this.environment;
    const timeoutMs = config["controller.quorum.election.timeout.ms"];
    this.deadline.setIn(msToUs(timeoutMs + context.random("election").below(timeoutMs)));
  }

  private learn({ leaderId, leaderEpoch }: LeaderAndEpoch): void {
    const { state } = this;
    if (leaderEpoch > state.epoch || (leaderId !== NO_BROKER && state.leaderId === NO_BROKER))
      this.become(leaderId === NO_BROKER ? "unattached" : "follower", leaderEpoch, leaderId);
  }

  private onDeadline(): void {
    const { role, epoch } = this.state;
    const { raftPreVote } = this.environment.switches;
    if (this.onStopped !== undefined) return;
    if (!this.isVoter) this.environment.context.probe("observer-loses-leader");
    if (!this.isVoter) this.fetcher.hasLostLeader = !this.environment.switches.observerStaysWithLeader;
    else if (role === "leader") this.proclaim();
    else if (role === "prospective" || (role === "candidate" && !raftPreVote && !this.isBackingOff)) this.lose();
    else if (!raftPreVote) this.canvass("candidate", epoch + 1);
    else if (role === "resigned") this.become("unattached", epoch + 1, NO_BROKER);
    else this.canvass("prospective", epoch);
    // A node that has just become unattached keeps the timeout that has run out, so it stands again at once.
    if (raftPreVote && this.state.role === "unattached") this.deadline.setIn(0);
    assert(!this.isVoter || this.leader !== undefined || this.deadline.armed, "Raft: a voter will never stand again");
  }

  /** Asks for votes or, as a prospective candidate, whether it would get them. */
  private canvass(role: "prospective" | "candidate", epoch: number): void {
    const { log, peers, state } = this;
    const { brokerId, voterIds, invariants } = this.environment;
    const preVote = role === "prospective";
    if (!preVote) invariants.voted(brokerId, epoch, brokerId);
    const isCurrent = preVote
      ? this.become(role, epoch, state.leaderId)
      : this.become(role, epoch, NO_BROKER, brokerId);
    const request = {
      api: "Vote",
      replicaId: brokerId,
      replicaEpoch: epoch,
      lastOffsetEpoch: log.lastEpoch,
      lastOffset: log.logEndOffset,
      preVote,
    } as const;
    let [granted, rejected] = [0, 0];
    const isLost = (): boolean => 2 * rejected >= voterIds.length;
    const count = (isGranted: boolean): void => {
      if (isGranted) granted++;
      else rejected++;
      if (isLost()) this.lose();
      else if (2 * granted > voterIds.length && preVote) this.canvass("candidate", epoch + 1);
      else if (2 * granted > voterIds.length) this.lead();
    };
    count(true);
    for (const voterId of peers.ids) {
      peers.sendUntilAnswered(
        voterId,
        request,
        () => isCurrent() && !isLost(),
        (response) => {
          // One voter that is too old for a pre-vote is enough for the node to stand without one.
          if (response.error === "UNSUPPORTED_VERSION") this.canvass("candidate", epoch + 1);
          else if (this.hear(response) && isCurrent()) count(response.voteGranted);
        },
      );
    }
  }

  /** With pre-vote, a candidate that has lost waits out its election timeout. */
  private lose(): void {
    const { role, epoch, leaderId } = this.state;
    const { context, config, switches } = this.environment;
    context.probe("quorum-election-lost");
    if (role === "prospective") this.become(leaderId === NO_BROKER ? "unattached" : "follower", epoch, leaderId);
    if (switches.raftPreVote || this.isBackingOff) return;
    const random = context.random("election");
    const grownMs = ELECTION_BACKOFF_BASE_MS * (1 + random.below(2 << Math.min(10, this.lostElections++)));
    const maxMs = config["controller.quorum.election.backoff.max.ms"] + random.below(ELECTION_BACKOFF_BASE_MS);
    this.isBackingOff = true;
    this.deadline.setIn(Math.min(grownMs, maxMs) * MS);
  }

  private lead(): void {
    const { environment, log } = this;
    const { epoch } = this.state;
    environment.invariants.elected(environment.brokerId, epoch, log.file);
    if (log.logEndOffset > log.highWatermark) environment.context.probe("quorum-leader-inherits-records");
    this.become("leader", epoch, environment.brokerId);
    this.leader = new RaftLeader(environment, log, epoch, this);
    if (this.onStopped === undefined) this.proclaim();
    else this.resign();
  }

  /** A leader tells the voters of its epoch twice in each fetch timeout. An older one tells each only until it answers. */
  private proclaim(): void {
    const request = { api: "BeginQuorumEpoch", leaderId: this.state.leaderId, leaderEpoch: this.state.epoch } as const;
    const { peers, leader, environment } = this;
    const isRepeated = environment.switches.raftVotersSeekLeader;
    const periodUs = msToUs(environment.config["controller.quorum.fetch.timeout.ms"]) / 2;
    if (isRepeated) this.deadline.setIn(periodUs);
    else this.deadline.cancel();
    for (const voterId of peers.ids) {
      if (
        environment.switches.raftAnnouncesOnlyToSilent &&
        leader?.hasFetchedSince(voterId, environment.context.awakeUs - periodUs)
      )
        continue;
      if (isRepeated) peers.send(voterId, request, (response) => response && this.hear(response));
      else
        peers.sendUntilAnswered(
          voterId,
          request,
          () => this.leader === leader,
          (response) => this.hear(response),
        );
    }
  }

  private vote({ replicaId, replicaEpoch, lastOffsetEpoch, lastOffset, preVote }: VoteRequest): boolean {
    const { state, log, environment } = this;
    this.learn({ leaderId: NO_BROKER, leaderEpoch: replicaEpoch });
    const isLogUpToDate =
      lastOffsetEpoch === log.lastEpoch ? lastOffset >= log.logEndOffset : lastOffsetEpoch > log.lastEpoch;
    if (!state.canGrantVote(replicaId, isLogUpToDate, preVote)) {
      environment.context.probe(isLogUpToDate ? "vote-refused-for-state" : "vote-refused-for-log");
      return false;
    }
    if (preVote || state.votedId === NO_BROKER) {
      assert(lastOffsetEpoch >= log.lastEpoch, "Raft: a vote went to a log that ends in an older epoch");
      assert(lastOffsetEpoch > log.lastEpoch || lastOffset >= log.logEndOffset, "Raft: a vote went to a shorter log");
    }
    if (preVote) return true;
    environment.invariants.voted(environment.brokerId, state.epoch, replicaId);
    if (state.epoch > 1) environment.context.probe("vote-granted");
    if (state.votedId === NO_BROKER) this.restartElectionTimeout();
    state.enter(state.role, state.epoch, state.leaderId, replicaId);
    return true;
  }

  /** The first successor stands at once, and each other after twice as long as the last. */
  private prepareToSucceed({ leaderId, preferredSuccessors }: EndQuorumEpochRequest): void {
    if (this.state.role !== "follower" || this.state.leaderId !== leaderId) return;
    const maxMs = this.environment.config["controller.quorum.election.backoff.max.ms"];
    const position = preferredSuccessors.indexOf(this.environment.brokerId);
    const backoffMs =
      position <= 0 ? 0 : Math.min(maxMs, (maxMs >> (preferredSuccessors.length - 1)) << (position - 1));
    this.deadline.setIn(backoffMs * MS);
  }

  private fetchRefusal({ currentLeaderEpoch }: QuorumFetchRequest): ErrorName | undefined {
    const { epoch } = this.state;
    if (currentLeaderEpoch !== epoch)
      return currentLeaderEpoch < epoch ? "FENCED_LEADER_EPOCH" : "UNKNOWN_LEADER_EPOCH";
    return this.leader === undefined ? "NOT_LEADER_OR_FOLLOWER" : undefined;
  }

  private failedFetch(error: ErrorName): QuorumFetchResponse {
    const { leaderId, epoch: leaderEpoch } = this.state;
    return {
      api: "QuorumFetch",
      error,
      leaderId,
      leaderEpoch,
      highWatermark: NO_OFFSET,
      divergingEpoch: undefined,
      batches: NO_METADATA,
    };
  }
}
