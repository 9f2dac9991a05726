// A release is a row of behaviour switches, one for each KIP or fix. The model asks for a switch,
// never for a version, and "off" always means that the older rule is in force.

import { getOrCreate } from "../../sim/collections.ts";
import { isAtLeast, type Release } from "./releases.ts";

export interface SwitchInfo {
  /** The KIP or ticket that brought the behaviour in. */
  readonly origin: string;
  /** The first Kafka version that has it. */
  readonly since: string;
  /** What happens when it is on. */
  readonly effect: string;
  /** Switches that it builds on. */
  readonly needs: readonly string[];
}

function from(since: string, origin: string, effect: string, ...needs: string[]): SwitchInfo {
  return { since, origin, effect, needs };
}

// biome-ignore format: one switch to a line reads as a table
export const SWITCHES = {
  // The log
  relativeOffsets: from("0.10.0", "KIP-31", "a leader gives offsets to a compressed batch without compressing it again"),
  compactAndDelete: from("0.10.1", "KIP-71", "cleanup.policy=compact,delete does both, where a topic only compacted and a broker only deleted"),
  timestampRetention: from("0.10.1", "KIP-33", "segments roll and expire by record time, not file time"),
  recordBatches: from("0.11.0", "KIP-98", "a batch is stored, fetched and cut as a whole (message format 2)"),
  retentionStopsAtHw: from("0.11.0.1", "KAFKA-5634", "retention spares segments that reach past the high watermark"),
  zstdCodec: from("2.1.0", "KIP-110", "batches may be compressed with zstd"),
  indexByLastOffset: from("2.0.0", "KAFKA-6530", "an index entry holds the last offset of its append, not the first"),

  // Replication
  lagByTimeOnly: from("0.9.0", "KAFKA-1546", "a follower is out of sync by time behind, not by message count"),
  isrChangePropagation: from("0.9.0", "KAFKA-1367", "leaders tell the controller of the ISR changes that they make"),
  brokerMinIsrApplies: from("0.9.0", "KAFKA-2114", "a broker's min.insync.replicas applies to topics that do not set their own"),
  fetcherBackoff: from("0.9.0", "KAFKA-1461", "a follower waits after a failed fetch"),
  outOfRangeKeepsLog: from("0.9.0.1", "KAFKA-2143", "a follower keeps its log if it turns out to be in range after all"),
  followerCompletesParkedRequests: from("0.10.0", "KAFKA-2960", "a deposed leader fails its parked requests at once, not at their timeouts"),
  fetchAtLeastOneBatch: from("0.10.1", "KIP-74", "a fetch returns its first batch whatever its size"),
  caughtUpByPreviousFetch: from("0.10.2", "KAFKA-4485", "lag is judged across two fetches, twice as often, and the high watermark waits for a follower about to rejoin", "lagByTimeOnly"),
  truncateByLeaderEpoch: from("0.11.0", "KIP-101", "a follower truncates to where its last epoch ends on the leader, not to its own high watermark"),
  epochReplyNamesEpoch: from("2.0.0", "KIP-279", "a follower backs up until it shares an epoch with the leader", "truncateByLeaderEpoch"),
  emptyLogRestartsAtBatch: from("1.1.1", "KAFKA-6975", "a follower with an empty log accepts a batch that starts before it"),
  notLeaderForUnhostedPartition: from("2.0.0", "KAFKA-6796", "a broker with no replica of a partition that it knows says it is not the leader"),
  isrJoinNeedsCurrentEpoch: from("2.0.1", "KAFKA-7128", "a follower joins the ISR only once it reaches the start of the leader's epoch"),
  epochCachedOnElection: from("2.0.1", "KAFKA-7415", "a new leader records its epoch at once, not at its first append", "truncateByLeaderEpoch"),
  outOfRangeNeverFatal: from("2.0.1", "KAFKA-7414", "a follower that is ahead of its leader truncates instead of exiting"),
  followerReconcilesEveryEpoch: from("2.0.1", "KAFKA-7164", "a follower truncates on each new epoch, even under the same leader"),
  fetchEpochFencing: from("2.1.0", "KIP-320", "a fetch names the leader epoch, and a leader refuses any other", "followerReconcilesEveryEpoch"),
  idleFollowerStaysInIsr: from("2.1.0", "KAFKA-7152", "a follower that has the whole log is never out of sync"),
  monotonicListOffsets: from("2.2.0", "KIP-207", "a new leader withholds the end offset until its high watermark reaches its epoch"),
  fetcherSurvivesPartitionFailure: from("2.3.0", "KIP-461", "a batch that cannot be appended stops one partition, not the fetcher thread"),
  failedFetchKeepsPosition: from("2.4.0", "KAFKA-8400", "a leader keeps what it knows of a follower whose fetch fails"),
  compactionNeedsKeys: from("0.9.0", "KAFKA-1755", "a compacted topic refuses a record with no key, which used to stop the cleaner"),
  cleanerStopsAtHw: from("3.1.0", "KAFKA-13194", "the cleaner leaves uncommitted records alone"),
  invalidRecordError: from("2.4.0", "KIP-467", "a record with no key for a compacted topic is refused for good, not as corrupt and worth a retry"),
  hwRecheckOnlyOnProgress: from("2.4.0", "KAFKA-8841", "a fetch recomputes the high watermark only if the follower has advanced"),
  unassignedIsrMemberIgnored: from("2.4.0", "KAFKA-8841", "a leader no longer drops from its ISR a member that a reassignment has removed"),
  stopReplicaCompletesParkedRequests: from("2.4.0", "KAFKA-9198", "a leader whose replica is deleted fails its parked requests at once, not at their timeouts", "followerCompletesParkedRequests"),
  fetchFromFollower: from("2.4.0", "KIP-392", "a consumer may read from a replica in its rack", "fetchEpochFencing"),
  isrViaController: from("2.7.0", "KIP-497", "a leader asks the controller to change the ISR, instead of writing to ZooKeeper", "isrChangePropagation"),
  truncateOnFetch: from("2.8.0", "KAFKA-10554", "divergence is found in the fetch itself, with no separate request", "epochReplyNamesEpoch"),
  truncationTrimsEpochCache: from("2.7.0", "KAFKA-10706", "a truncation that removes no records still drops epochs that have none"),
  hwRecheckOnIsrCommit: from("3.1.0", "KAFKA-13091", "a confirmed ISR change moves the high watermark at once, not at the next append", "isrViaController"),
  fetcherBacksOffOnce: from("3.1.0", "KAFKA-8529", "a follower whose fetch gets no answer waits for one backoff, not two", "fetcherBackoff"),
  strangerFetchRefused: from("3.3.0", "KAFKA-13837", "a follower that the leader has yet to hear of gets an error, not an empty answer", "fetchEpochFencing"),
  followerWakesConsumers: from("3.4.0", "KAFKA-14334", "a consumer parked at a follower is answered as soon as there are records", "fetchFromFollower"),
  strictMinIsrHw: from("3.7.0", "KAFKA-15583", "the high watermark stands still while the ISR is below min.insync.replicas, which is capped at the replica count"),

  // ZooKeeper and the controller
  registrationConflictAborts: from("0.9.0", "KAFKA-1387", "a broker exits if its last registration is still there, instead of waiting"),
  rackAwarePlacement: from("0.10.0", "KIP-36", "replicas are spread across racks"),
  shutdownElectsInAssignmentOrder: from("0.10.1", "KAFKA-3670", "a stopping leader hands over to the first live replica in sync, not to the first in the ISR list"),
  quickControllerRetry: from("0.10.1", "KAFKA-3916", "the controller tries an unreachable broker again after 100 ms, not 300"),
  reassignToDeadBrokers: from("0.10.2", "KAFKA-4214", "a reassignment waits for a target broker that is down, instead of being dropped"),
  controllerEventQueue: from("0.11.0", "KAFKA-5028", "the controller has its own thread, so a broker registers again without waiting for it"),
  failureReelectsAllLeaderless: from("1.0.0", "KAFKA-4763", "any broker's failure also brings an election where the leader is only shutting down"),
  shutdownWaitsForController: from("1.1.0", "KAFKA-6320", "a stopping broker that finds no controller tries again, instead of stopping at once"),
  pipelinedControllerWrites: from("1.1.0", "KAFKA-5642", "the controller reads and writes many partitions at once"),
  alwaysKeepLastIsrMember: from("1.1.0", "KAFKA-5642", "the last ISR member stays on record even with unclean election on"),
  resignBeforeNewSession: from("1.1.0", "KAFKA-5642", "ZooKeeper calls fail when the session expires, and the controller resigns before a new one opens", "controllerEventQueue"),
  registerBeforeController: from("1.1.0", "KAFKA-5473", "a starting broker registers before it stands for controller"),
  serveAfterRegistration: from("1.1.1", "KAFKA-6772", "a starting broker handles no request until it has registered", "registerBeforeController"),
  controllerZkFencing: from("2.1.0", "KAFKA-6082", "ZooKeeper refuses writes from a deposed controller"),
  brokerEpochs: from("2.2.0", "KIP-380", "each registration has an epoch, so the controller notices a quick restart"),
  takeoverRemovesDeadReplicas: from("2.3.0", "KAFKA-3143", "a new controller takes dead brokers out of every ISR"),
  stopReplicaEpochFencing: from("2.6.0", "KIP-570", "a broker obeys StopReplica only for a newer leader epoch"),

  // KRaft
  kraft: from("3.3.0", "KIP-500", "a Raft quorum of controllers takes the place of ZooKeeper, and brokers read its log", "isrViaController"),
  isrEligibilityCheck: from("3.3.0", "KIP-841", "a fenced or stopping broker cannot join an ISR", "kraft"),
  brokerEpochInIsrChange: from("3.5.0", "KIP-903", "a follower cannot join the ISR on a fetch that its earlier process made", "isrEligibilityCheck"),
  noEpochBumpOnShrink: from("3.6.0", "KAFKA-15021", "an ISR that loses a follower keeps its leader epoch", "kraft"),
  staleFetchRefused: from("3.7.0", "KAFKA-15221", "a leader refuses a fetch from a follower's earlier process", "brokerEpochInIsrChange"),
  raftCheckQuorum: from("3.7.0", "KAFKA-15489", "a quorum leader that no majority fetches from resigns", "kraft"),
  raftPreVote: from("4.0.0", "KIP-996", "a voter asks whether it could win before it raises the epoch", "raftCheckQuorum"),
  heartbeatTracker: from("4.0.0", "KAFKA-17793", "broker sessions are checked eight times a timeout, and outlast a clean shutdown, so a quick restart waits", "kraft"),
  raftAnnouncesCommits: from("4.1.0", "KIP-1166", "a fetch of the metadata log is answered as soon as there is a new high watermark to tell of", "kraft"),
  eligibleLeaderReplicas: from("4.1.0", "KIP-966", "a replica that leaves a short ISR can still be elected, and one that stopped uncleanly cannot (an option in 4.0)", "kraft", "strictMinIsrHw"),

  // Clients
  clientRequestTimeout: from("0.9.0", "KIP-19", "the producer gives up on a silent broker, and expires queued batches"),
  drainHonoursBackoff: from("0.9.0", "KAFKA-2138", "a batch that is backing off does not ride along with another partition's request"),
  backoffFromDisconnect: from("0.9.0", "KAFKA-2459", "the wait before reconnecting runs from the failure, not from the start of the attempt"),
  randomMetadataNode: from("0.9.0.1", "KAFKA-3014", "each search for a broker to ask for metadata starts at a random one"),
  mutePartitionWhenOneInFlight: from("0.10.0", "KAFKA-3197", "with one request in flight, order holds across a leader change"),
  unknownPartitionRefreshesMetadata: from("0.9.0", "KAFKA-2246", "the producer refreshes metadata when a broker does not know the partition"),
  idlePartitionNeedsNoLeader: from("0.10.1", "KAFKA-2948", "the producer stops asking about a leaderless partition for which it has no batch"),
  oneMetadataConnectAtATime: from("0.10.2", "KAFKA-4024", "a client opens no connection for metadata while another is being opened"),
  apiVersionsHandshake: from("0.10.2", "KIP-97", "a client uses a connection only after the broker has answered on it"),
  splitOversizedBatch: from("0.11.0", "KIP-126", "a batch refused as too large is split and sent again", "recordBatches"),
  resetDoesNotBlockPoll: from("1.1.0", "KAFKA-6397", "a consumer reads its other partitions while one waits for an offset reset"),
  failRequestsOldestFirst: from("2.0.0", "PR 4642", "a broken connection fails its requests oldest first, so their retries queue in reverse"),
  deliveryTimeout: from("2.1.0", "KIP-91", "a batch expires after delivery.timeout.ms, queued or in flight", "clientRequestTimeout"),
  clientsIgnoreStaleEpochs: from("2.2.0", "KAFKA-7738", "a client ignores metadata older than the leader epoch that it knows"),
  refreshWhileLeaderless: from("2.3.0", "KAFKA-7831", "a client keeps asking for metadata while any of its partitions has no leader"),
  leastLoadedPrefersConnected: from("2.3.0", "KAFKA-8376", "a client asks for metadata on a connection that it has before it opens another"),
  consumerDetectsTruncation: from("2.3.0", "KIP-320", "after a leader change a consumer checks its position against the end of its epoch", "epochReplyNamesEpoch", "epochCachedOnElection", "fetchEpochFencing", "clientsIgnoreStaleEpochs"),
  stickyPartitioner: from("2.4.0", "KIP-480", "records without a key stay on one partition for a whole batch"),
  clientsKnowTopicIds: from("2.8.2", "KAFKA-12257", "a client forgets the leader epochs that it knows when a topic is deleted and created again", "clientsIgnoreStaleEpochs"),
  produceTimeoutIsNamed: from("3.5.0", "KAFKA-14317", "a produce request that the client gives up on fails as timed out, not as a network error", "clientRequestTimeout"),
  leaderHintInResponse: from("3.7.0", "KIP-951", "a broker that is not the leader names the one that is, and a batch goes there without backing off", "clientsIgnoreStaleEpochs"),
  partitionerAskedOnce: from("4.0.0", "KAFKA-9965", "a partitioner is not asked a second time for a record that opens a batch, which made round robin skip partitions"),
  rebootstrap: from("4.0.0", "KIP-899", "a client that can reach none of the brokers in its metadata goes back to bootstrap.servers (an option from 3.8)"),

  // Groups
  brokerGroupCoordinator: from("0.9.0", "KAFKA-1326", "a broker coordinates each group, where consumers used to rebalance through ZooKeeper"),
  offsetsTopicNeedsAllReplicas: from("0.11.0", "KIP-115", "the offsets topic is not created until there are brokers for all its replicas"),
  disabledDeletionClearsMark: from("0.10.1", "KAFKA-3175", "with deletion disabled the controller removes a topic's mark, which would otherwise hide the topic after a failover"),
  topicDeletionDropsOffsets: from("0.10.2", "KAFKA-2000", "the offsets of a deleted topic are deleted too"),
  initialRebalanceDelay: from("0.11.0", "KIP-134", "an empty group waits for more members before its first rebalance"),
  coordinatorLoadsToLogEnd: from("0.11.0", "KAFKA-5059", "a new group coordinator loads its whole log, even a segment with nothing below its high watermark"),
  disconnectsDeadCoordinator: from("1.0.0", "KAFKA-5730", "a consumer that gives up on its coordinator fails the requests in flight to it"),
  commitRetriesUnknownTopic: from("2.0.0", "KAFKA-6829", "commitSync tries again when the coordinator does not know a partition", "boundedConsumerCalls"),
  boundedConsumerCalls: from("2.0.0", "KIP-266", "commitSync gives up after default.api.timeout.ms"),
  offsetsKeptWhileGroupActive: from("2.1.0", "KIP-211", "offsets expire only once their group is empty", "brokerGroupCoordinator"),
  memberIdRequired: from("2.2.0", "KIP-394", "a new member must join a second time, with the id that it is given"),
  staticMembersSortFirst: from("2.4.0", "KAFKA-8355", "Range and RoundRobin order static members by instance id"),
  unsubscribedOffsetsExpire: from("2.4.0", "KIP-496", "a live group's offsets still expire for topics that it no longer reads", "offsetsKeptWhileGroupActive"),
  cooperativeRebalance: from("2.4.0", "KIP-429", "members can keep their partitions through a rebalance, and a member that has lost them does not commit"),
  pollReturnsWithoutCoordinator: from("2.5.0", "KAFKA-8421", "with no coordinator, poll still hands over records once it has timed out"),
  staticRejoinRestartsRebalance: from("2.5.0", "KAFKA-9801", "a static member that returns while the group waits for its assignment starts a rebalance, instead of getting nothing"),
  stickyQuotas: from("2.5.1", "KAFKA-9987", "where all members read the same topics, the sticky assignors fill quotas instead of moving partitions one by one"),
  staticRejoinIsStored: from("2.6.1", "KAFKA-10284", "a returning static member's new id is written to the log"),
  heartbeatOkWhileCompleting: from("2.6.1", "KAFKA-10134", "a heartbeat succeeds while the group waits for its assignment"),
  syncGroupTimeout: from("2.8.1", "KAFKA-12890", "a member that joins and never syncs is removed"),
  stickySurplusFirst: from("3.0.0", "KAFKA-12464", "the sticky assignors decide who keeps a partition over the quota before they deal out the rest", "stickyQuotas"),
  stickyRereadsClaims: from("3.0.0", "KAFKA-12675", "where members read different topics, the sticky assignors no longer forget what the first few of them had", "stickyQuotas"),
  staticLeaderStaysLeader: from("3.2.0", "KIP-814", "a static leader that returns is told that it leads, so it goes on watching for new partitions"),
  stickyKeepsOlderClaims: from("3.4.1", "KAFKA-14639", "a member that missed a rebalance keeps the partitions that no later generation claims", "stickyQuotas"),
  rejoinUpdatesTimeouts: from("3.4.0", "KAFKA-14009", "a member that joins again gets the session and rebalance timeouts that it now asks for"),
  coordinatorRuntime: from("4.0.0", "KIP-848", "a group coordinator acts on a write as it is appended, and holds its answers until that is committed", "brokerGroupCoordinator", "isrViaController"),
  consumerGroupProtocol: from("4.0.0", "KIP-848", "brokers offer group.protocol=consumer, in which they assign partitions and no rebalance stops the whole group", "coordinatorRuntime"),

  // Idempotence and transactions
  fiveBatchWindow: from("1.0.0", "KAFKA-5494", "a broker knows a producer's last five batches, not one, so five may be in flight"),
  unknownProducerIdError: from("1.0.0", "KAFKA-5793", "a broker says when it has no state for a producer, which may then start again at sequence 0"),
  txnOffsetCommitRetriesLoad: from("2.0.1", "KAFKA-7296", "sending offsets to a coordinator that is loading is tried again, instead of being fatal"),
  boundedTransactionCalls: from("2.3.0", "KAFKA-7763", "the calls of a transaction give up after max.block.ms"),
  producerStateOutlivesRetention: from("2.4.0", "KIP-360", "a producer's state stays when retention deletes its records"),
  unknownProducerAnySequence: from("2.5.0", "KIP-360", "a broker accepts any sequence from a producer that it does not know"),
  producerEpochBump: from("2.5.0", "KIP-360", "after a gap in its sequences a producer raises its epoch and carries on"),
  txnCommitChecksGeneration: from("2.5.0", "KIP-447", "offsets in a transaction carry the group generation, so an evicted worker cannot commit them"),
  stableOffsetFetch: from("2.5.0", "KIP-447", "a consumer waits for pending transactional offsets before it takes up a partition"),
  staleEpochOnProduceIsAbortable: from("2.7.0", "KIP-588", "a produce refused for an old epoch lets the transaction abort, instead of being fatal"),
  idempotenceByDefault: from("3.0.1", "KIP-679", "a producer is idempotent with acks=all, unless a conflicting setting silently turns that off", "fiveBatchWindow"),
  anyFailedSendAbortsTxn: from("3.2.0", "KAFKA-9279", "a transaction cannot commit after a send that failed before it was queued"),
  expiredBatchFailsOnce: from("3.6.0", "KAFKA-14884", "a batch that expired in flight is not failed again when its request ends, which renumbered the batches behind it"),
  verifyTxnPartition: from("3.6.0", "KIP-890 part 1", "before a transaction's first append, the leader asks its coordinator whether the partition is in it"),
  verifyTxnOffsetCommit: from("3.7.0", "KAFKA-15449", "the same check comes before offsets are written in a transaction", "verifyTxnPartition"),
  inFlightConflictRefused: from("4.0.0", "KAFKA-13673", "more than five requests in flight is an error, unless idempotence has been turned off", "idempotenceByDefault"),
  epochBumpPerTransaction: from("4.0.0", "KIP-890 part 2", "the producer's epoch rises at the end of every transaction, so a late request cannot join the next, and leaders add the partitions", "producerEpochBump", "verifyTxnOffsetCommit"),
  markerNeedsHigherEpoch: from("4.2.0", "KIP-1228", "a marker ends only a transaction of a lower epoch than its own, so a late copy cannot end the next", "epochBumpPerTransaction"),
} as const satisfies Record<string, SwitchInfo>;

export type SwitchName = keyof typeof SWITCHES;
export type Switches = Readonly<Record<SwitchName, boolean>>;

export const SWITCH_NAMES = Object.keys(SWITCHES) as readonly SwitchName[];

/** Every switch that this one builds on, directly or not. */
export function prerequisitesOf(name: SwitchName): SwitchName[] {
  return (SWITCHES[name].needs as readonly SwitchName[]).flatMap((need) => [need, ...prerequisitesOf(need)]);
}

/**
 * The release's row, with overrides. Turning a switch on turns on what it builds on, and turning
 * one off turns off what builds on it. Where two overrides conflict, off wins.
 */
export function resolveSwitches(release: Release, overrides: Partial<Switches> = {}): Switches {
  if (ROWS.size >= MAX_ROWS) ROWS.clear();
  return getOrCreate(ROWS, release + JSON.stringify(overrides), () => Object.freeze(rowOf(release, overrides)));
}

/** A search asks for the same few rows in every run. */
const ROWS = new Map<string, Switches>();
const MAX_ROWS = 256;

function rowOf(release: Release, overrides: Partial<Switches>): Switches {
  const needed = new Set(SWITCH_NAMES.filter((name) => overrides[name]).flatMap(prerequisitesOf));
  const isOn = (name: SwitchName): boolean =>
    prerequisitesOf(name).every((need) => overrides[need] !== false) &&
    (overrides[name] ?? (needed.has(name) || isAtLeast(release, SWITCHES[name].since)));
  return Object.fromEntries(SWITCH_NAMES.map((name) => [name, isOn(name)])) as Switches;
}
