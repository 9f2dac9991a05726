kraft:
  seen: When a leader stops, brokers get their roles in LeaderAndIsr requests only without the switch.
  faults: [stop broker-1 at 2s]
  measure: { count: request, where: { api: LeaderAndIsr } }

brokerEpochInIsrChange:
  seen: Without it, a late AlterPartition puts a wiped broker in the ISR, and it is elected.
  entry: kip-903-rebooted-replica-joins-isr
  set: { release: "3.5" }
  anomaly: lost-write

publishBeforeRegistration:
  seen: A restarted broker that waits out its old session takes up its role meanwhile only with the switch.
  set: { duration: 8s }
  faults: [kill broker-3 at 3s for 1s]
  measure: { count: become-follower, where: { node: broker-3, at: "> 3" } }
  holds: off == 0, on > 0

noEpochBumpOnShrink:
  seen: A follower's stop leaves the leader epoch at 0.
  faults: [stop broker-3 at 2s]
  measure: { last: partition-state.state.leaderEpoch }
  holds: off == 1, on == 0

staleFetchRefused:
  seen: Without it, a late fetch of its earlier process makes a paused follower seem to lag, and it is dropped from the ISR.
  set: { duration: 16s, replica.lag.time.max.ms: 2000, producers.p.records: 10 }
  faults:
    - delay broker-3 from broker-1 requests Fetch count 1 at 3s for 9s
    - stop broker-3 at 4s for 2s
    - pause broker-3 at 10s
  measure: { count: partition-state, where: { state.isr: lacks 3, at: "> 10" } }

raftCheckQuorum:
  seen: An isolated quorum leader resigns only with the switch.
  faults: [partition controller at 2s]
  measure: { count: quorum-role, where: { role: resigned } }
  holds: off == 0, on > 0

directoryIds:
  seen: A partition's only replica is unfenced before it has reported its new disk, and is elected only without the switch.
  set: { duration: 20s, topics.t.replicas: [[1]] }
  faults:
    - wipe broker-1 at 2s for 12s
    - delay broker-1 requests AssignReplicasToDirs at 13s for 3s optional true
  measure: { count: partition-state, where: { state.leader: 1 } }

reassignmentWaitsForAllReplicas:
  seen: Without it, a move drops the old replica though a replica that stays is down.
  use: [move-beside-dead-replica]
  measure: { count: replica-deleted, where: { node: broker-2 } }

reassignmentWaitsOnlyToShrink:
  seen: A move that keeps the number of replicas ends while one that stays is down only with the switch.
  use: [move-beside-dead-replica]
  measure: { count: replica-deleted, where: { node: broker-2 } }
  holds: off == 0, on > 0

kraftUncleanElection:
  seen: With unclean elections allowed, a replica outside the ISR is elected only with the switch.
  use: [only-outsider-left]
  set: { unclean.leader.election.enable: true, broker.session.timeout.ms: 2500, broker.heartbeat.interval.ms: 500 }
  measure: { count: partition-state, where: { state.leader: 2 } }
  holds: off == 0, on > 0

registrationKeepsEpoch:
  seen: Without it, a late copy of its registration gets a running broker's heartbeats refused as STALE_BROKER_EPOCH.
  set: { duration: 15s }
  faults: [stop broker-3 at 2s for 2s, delay broker-3 requests BrokerRegistration count 1 at 2s for 9s]
  measure: { count: response, where: { api: BrokerHeartbeat, error: STALE_BROKER_EPOCH } }

raftVotersSeekLeader:
  seen: The leader of a healthy quorum goes on sending BeginQuorumEpoch only with the switch.
  measure: { count: request, where: { api: BeginQuorumEpoch, at: "> 2" } }
  holds: off == 0, on > 0

steadyHeartbeatRetry:
  seen: A broker whose registration is refused tries once in its first two seconds, not five times.
  set: { duration: 5.9s }
  faults: [kill broker-3 at 3s for 1s]
  measure: { count: response, where: { api: BrokerRegistration, error: DUPLICATE_BROKER_REGISTRATION } }
  holds: off == 5, on == 1

raftPreVote:
  seen: Without it, an isolated voter stands again and again, each time in a higher epoch.
  set: { duration: 15s }
  faults: [partition controller-1 at 2s]
  measure: { count: quorum-role, where: { node: controller-1, role: candidate } }
  holds: off > 2, on == 0

heartbeatTracker:
  seen: After a clean stop of one second, a broker waits out its old session before it is unfenced.
  set: { duration: 16s }
  faults: [stop broker-3 at 2s for 1s]
  measure: { first: broker-registered.sinceFault }
  holds: off < 4, on > 9

raftAnnouncesCommits:
  seen: Brokers act on a reassignment within milliseconds, where they used to wait for their next fetch of the metadata log.
  set: { duration: 4s }
  faults: ["reassign t-0 replicas 2,1,3 at 2s"]
  measure: { max: metadata-applied.sinceFault }
  seeds: 3
  holds: off > 5 * on

eligibleLeaderReplicas:
  seen: Without it, the last ISR member is elected after it has lost its page cache.
  entry: kip-966-last-replica-standing
  set: { release: "4.1" }
  anomaly: lost-write

autoCreationUsesControllerDefaults:
  seen: A deleted topic that the producer brings back gets the controller's three partitions, not the broker's one.
  set: { controllers: [{ config: { num.partitions: 3 } }], metadata.max.age.ms: 1000 }
  faults: [delete-topic t at 2s]
  measure: { first: assignment.replicas.length, where: { topic: t } }
  holds: off == 1, on == 3

directoryReportKeepsElr:
  seen: Without it, a wiped follower's report empties the list of eligible leader replicas.
  set: { duration: 20s, topics.t.config.min.insync.replicas: 2 }
  faults: [wipe broker-3 at 2s for 14s, partition broker-3 from broker-1 at 3s, stop broker-2 at 13s]
  measure: { last: partition-state.state.elr.length }
  holds: off == 0, on == 1

controllersRegister:
  seen: A level that one controller's release lacks is refused only with the switch.
  set: { release: "3.9", controllers: [{}, {}, { release: "3.7" }] }
  faults: [set-feature metadata.version level 3.9 at 3s optional true]
  measure: { count: features-changed }
  holds: off > on
  undecided: it cannot start

promptDirectoryReport:
  seen: A broker that is back with an empty disk reports it sooner.
  set: { duration: 20s, topics.t.replicas: [[1]] }
  faults: [wipe broker-1 at 2s for 12s]
  measure: { first: request.at, where: { api: AssignReplicasToDirs } }
  holds: off > 14.5, on < 14.5

lastKnownLeaderMustBeActive:
  seen: Without it, a partition with no eligible replica is given its last leader though that is down.
  set: { duration: 45s, topics.t.replicas: [[1, 2]] }
  faults: [stop broker-2 at 1s for 39s, kill broker-1 at 3s for 12s, "delay broker-1 requests BrokerHeartbeat at 14s"]
  measure: { count: partition-state, where: { state.leader: 1, state.leaderEpoch: 2 } }

directoryReportElects:
  seen: Without it, a partition stays offline for minutes after its broker has reported a new disk.
  entry: new-disk-waits-for-an-election
  anomaly: outage

emptyIsrKeepsElr:
  seen: Without it, replicas that have every record come back to a partition that none of them may lead.
  entry: forgotten-eligible-leaders-strand-partition
  anomaly: no-progress

staleBrokerRegistersAgain:
  seen: Without it, a running broker stays fenced for good.
  entry: late-registration-strands-broker
  anomaly: stuck-replica

skippedEpochResetsFollowers:
  seen: Without it, a leader acknowledges records that it alone has.
  entry: leader-misses-its-own-deposal
  anomaly: lost-write

elrDropsRemovedReplicas:
  seen: Without it, a replica with an empty log is elected, and every record is lost.
  entry: removed-replica-stays-eligible-leader
  anomaly: lost-write

rolesAwaitRegistration:
  seen: Without it, a coordinator that has lost the end of its log writes other entries there in the same epoch.
  entry: restarted-coordinator-writes-in-old-epoch
  anomaly: lost-commit

transactionLoadAwaitsCommit:
  seen: Without it, a committed transaction gets no marker in one of its partitions.
  entry: coordinator-acts-on-uncommitted-state
  anomaly: hanging-transaction

lastIsrMemberKeepsEpoch:
  seen: Without it, a partition's only replica that stops raises the leader epoch as it hands over, and again as it is fenced.
  set: { release: "3.5", topics.t.replicas: [[1]] }
  faults: [stop broker-1 at 2s]
  measure: { last: partition-state.state.leaderEpoch }
  holds: off == 2, on == 1

raftAnnouncesOnlyToSilent:
  seen: The leader of a healthy quorum stops sending BeginQuorumEpoch.
  measure: { count: request, where: { api: BeginQuorumEpoch, at: "> 2" } }

observerStaysWithLeader:
  seen: A broker that cannot reach the quorum's leader asks another voter only once after each fetch that fails.
  set: { duration: 30s }
  faults: [partition broker-1 from controller-1 at 3s]
  seeds: 3
  measure: { count: response, where: { api: QuorumFetch, node: broker-1, error: NOT_LEADER_OR_FOLLOWER } }
  holds: off > on
