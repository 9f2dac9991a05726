lagByTimeOnly:
  seen: Without it, a follower that is four seconds and many messages behind is dropped from the ISR.
  set: { release: 0.8.2, duration: 12s, config.replica.lag.max.messages: 3, acks: 1 }
  faults: [partition broker-3 from broker-1 at 6s]
  measure: { count: partition-state, where: { state.isr: lacks 3 } }

isrChangePropagation:
  seen: After a leader shrinks its ISR, the controller sends UpdateMetadata only with the switch.
  set: { duration: 25s }
  faults: [partition broker-3 from broker-1 at 1s]
  measure: { count: request, where: { api: UpdateMetadata, at: "> 5" } }
  holds: off == 0, on > 0

brokerMinIsrApplies:
  seen: With one replica down, the broker's min.insync.replicas of 3 fails sends only with the switch.
  set: { config.min.insync.replicas: 3 }
  faults: [stop broker-3 at 2s]
  measure: { count: send-result, where: { error: NOT_ENOUGH_REPLICAS } }
  holds: off == 0, on > 0

fetcherBackoff:
  seen: Without it, a follower floods a leader that has yet to hear of its election with fetches.
  faults: [delay broker-2 requests LeaderAndIsr at 2s for 3s, stop broker-1 at 3s]
  measure: { count: response, where: { api: Fetch, node: broker-3, partitions.0.error: NOT_LEADER_OR_FOLLOWER } }
  holds: off > 20 * on, on > 0

outOfRangeKeepsLog:
  seen: Without it, a follower that was ahead of an unclean leader throws its whole log away, though the leader has since passed it.
  use: [two-replicas, abrupt-stops]
  set: { duration: 20s, unclean.leader.election.enable: true }
  faults: [stop broker-2 at 2s for 6s, stop broker-1 at 6s for 3s, delay broker-1 requests ListOffsets at 7s for 10s]
  measure: { count: truncate, where: { node: broker-1, rule: out-of-range, logEndOffset: 0 } }

followerCompletesParkedRequests:
  seen: A send that waits at a leader fails in the second of its deposal only with the switch.
  use: [followers-cut-off, handover]
  measure: { count: send-result, where: { error: NOT_LEADER_OR_FOLLOWER, at: "< 7" } }
  holds: off == 0, on > 0

fetchAtLeastOneBatch:
  seen: A consumer whose fetch size is below that of a record reads only with the switch.
  use: [reader]
  set: { duration: 2s, producers.p.valueBytes: 1000, max.partition.fetch.bytes: 100 }
  measure: { count: read }
  holds: off == 0, on > 0

caughtUpByPreviousFetch:
  seen: Without it, a distant follower that keeps up with a steady load is dropped from the ISR.
  set: { replica.lag.time.max.ms: 2000, producers.p.rate: 20, acks: 1 }
  faults: [slow-network broker-3 from broker-1 by 100ms at 1s]
  measure: { count: partition-state, where: { state.isr: lacks 3 } }

truncateByLeaderEpoch:
  seen: Without it, a restarted follower cuts off a committed record and is then elected.
  entry: kip-101-restart-truncation-loss
  anomaly: lost-write

epochReplyNamesEpoch:
  seen: Without it, two quick failovers leave the replicas with different records.
  entry: kip-279-fast-failover-divergence
  anomaly: diverged-replicas

emptyLogRestartsAtBatch:
  seen: Without it, a follower whose log retention has emptied fails on a batch that starts before its end.
  use: [overlapping-batch]
  set: { topics.t.config.retention.ms: 20000 }
  measure: { count: fetcher-failed }

fetcherSurvivesPartitionFailure:
  seen: After one partition has failed on an overlapping batch, the follower goes on copying another only with the switch.
  use: [overlapping-batch]
  set: { topics.u: { replicas: [[2, 1]] }, producers.r: { topic: u, start: 40s, rate: 2 } }
  measure: { count: append, where: { node: broker-1, partition: u-0 } }
  holds: off == 0, on > 0

notLeaderForUnhostedPartition:
  seen: A broker whose replica has moved away answers NOT_LEADER_OR_FOLLOWER only with the switch.
  use: [leader-moved-away]
  measure: { count: produce-refused, where: { error: NOT_LEADER_OR_FOLLOWER } }
  holds: off == 0, on > 0

isrJoinNeedsCurrentEpoch:
  seen: Without it, a follower joins the ISR on a new leader's stale high watermark, and is elected without a committed record.
  entry: kafka-7128-isr-join-on-stale-hw
  anomaly: lost-write

epochCachedOnElection:
  seen: Without it, a follower asks about an epoch that the leader has not recorded, and cuts off a committed record.
  entry: kafka-7415-unknown-epoch-truncation
  anomaly: lost-write

outOfRangeNeverFatal:
  seen: Without it, a follower exits on finding that its leader has lost records.
  use: [two-replicas]
  set: { release: 0.10.2, duration: 18s, producers.p.records: 6 }
  faults: [stop broker-2 at 4s for 11s, power-loss broker-1 loses all at 5s for 9s]
  measure: { count: exit, where: { node: broker-2, at: "> 15" } }

followerReconcilesEveryEpoch:
  seen: When the epoch rises under the same leader, a follower sends OffsetForLeaderEpoch only with the switch.
  faults: [stop broker-3 at 3s]
  measure: { count: request, where: { api: OffsetForLeaderEpoch, from: broker-2, at: "> 3" } }
  holds: off == 0, on > 0

fetchEpochFencing:
  seen: Without it, a follower that missed two elections goes on fetching, and its log diverges.
  entry: kip-320-zombie-follower
  anomaly: diverged-replicas

idleFollowerStaysInIsr:
  seen: Without it, a silent follower is dropped from the ISR though it has the whole log.
  set: { duration: 20s, producers.p.records: 1 }
  faults: [partition broker-3 from broker-1 at 2s]
  measure: { count: partition-state, where: { state.isr: lacks 3 } }

monotonicListOffsets:
  seen: Without it, the latest offset that a client is told goes backwards after an election.
  entry: kip-207-latest-offset-goes-backwards
  anomaly: watermark-regression

failedFetchKeepsPosition:
  seen: Without it, one fenced fetch makes the leader forget that a follower has the whole log, and it drops that follower.
  set: { duration: 22s, producers.p.records: 1 }
  faults:
    - delay broker-2 requests LeaderAndIsr at 2s
    - delay broker-2 requests Fetch at 2s for 2s
    - stop broker-3 at 3s
  measure: { count: partition-state, where: { state.isr: lacks 2 } }

hwRecheckOnlyOnProgress:
  seen: Without it, the next idle fetch commits a record that an ISR shrink has freed.
  use: [shrink-frees-record]
  set: { release: "2.8" }
  measure: { count: send-result, where: { error: NONE } }

hwRecheckOnIsrCommit:
  seen: A record that an ISR shrink has freed is acknowledged only with the switch.
  use: [shrink-frees-record]
  measure: { count: send-result, where: { error: NONE } }
  holds: off == 0, on > 0

unassignedIsrMemberIgnored:
  seen: With the controller paused halfway through a move, the new leader drops the old replica from its ISR only without the switch.
  set: { topics.t.replicas: [[1]], replica.lag.time.max.ms: 2000 }
  faults:
    - slow-network broker-4 from metadata by 10ms at 4s
    - reassign t-0 replicas 2 at 5s
    - { when: { event: become-leader, node: broker-2 }, after: 2ms, do: pause, target: controller, for: 3s }
  measure: { count: partition-state, where: { writer: broker-2, state.isr: lacks 1 } }

followersToldOfHwAtOnce:
  seen: A follower learns that a lone record is committed half a second sooner.
  set: { producers.p.start: 2s, producers.p.records: 1 }
  measure: { first: high-watermark.at, where: { node: broker-2, offset: 1 } }
  holds: off - on > 0.4

stopReplicaCompletesParkedRequests:
  seen: A send that waits at a leader fails in the second of its topic's deletion only with the switch.
  use: [followers-cut-off]
  faults: [delete-topic t at 6s]
  measure: { count: send-result, where: { error: not NONE, at: "< 7" } }
  holds: off == 0, on > 0

fetchFromFollower:
  seen: A consumer fetches from the follower in its rack only with the switch.
  use: [reader-by-follower]
  measure: { count: request, where: { api: Fetch, from: c, node: broker-2 } }
  holds: off == 0, on > 0

readReplicaNamedAtOnce:
  seen: Without it, a consumer learns of its follower only when its first fetch has waited out its five seconds.
  use: [reader-by-follower]
  set: { fetch.max.wait.ms: 5000, consumers.c.start: 2s }
  measure: { first: request.at, where: { api: Fetch, from: c, node: broker-2 } }
  holds: off > 7, on < 3

followerWakesConsumers:
  seen: Without it, records reach a consumer at a follower only when its fetch has waited out its five seconds.
  use: [reader-by-follower]
  set: { duration: 20s, fetch.max.wait.ms: 5000 }
  measure: { max: read.ageMs, where: { at: "> 8" } }
  holds: off > 4000, on < 1000

readReplicaMustBeInIsr:
  seen: Without it, a consumer is sent to a follower that has left the ISR.
  use: [reader-by-follower]
  set: { replica.lag.time.max.ms: 2000, consumers.c.start: 8s }
  faults: [partition broker-2 from broker-1 at 2s]
  measure: { count: request, where: { api: Fetch, from: c, node: broker-2 } }

isrViaController:
  seen: A returning follower is put in the ISR by the controller, where the leader used to write it.
  faults: [stop broker-3 at 2s for 2s]
  measure: { count: partition-state, where: { writer: broker-4, state.isr: has 3 } }
  holds: off == 0, on > 0

truncateOnFetch:
  seen: A deposed leader hears where its log diverges in the answer to a fetch only with the switch.
  use: [handover]
  set: { acks: 1 }
  faults: [{ at: 3.75s, do: partition, target: broker-1, from: [broker-2, broker-3], for: 4s }]
  measure: { count: response, where: { api: Fetch, node: broker-1, partitions.0.divergingEpoch.endOffset: 8 } }
  holds: off == 0, on > 0

truncationTrimsEpochCache:
  seen: Without it, a follower that once led and wrote nothing asks where that epoch ends over and over.
  use: [two-replicas]
  set:
    network: { latency: 5ms }
    producers.p.records: 2
    producers.q: { topic: t, start: 4s, records: 1, config: { acks: 1 } }
  faults:
    - partition broker-1 from broker-2 at 2s for 5s
    - reassign t-0 replicas 2,1 at 2.5s
    - elect-preferred at 3s
    - reassign t-0 replicas 1,2 at 5s
    - elect-preferred at 5.5s
    - reassign t-0 replicas 2,1 at 6s
    - elect-preferred at 6.5s
  measure: { count: request, where: { api: OffsetForLeaderEpoch, from: broker-1 } }
  holds: off > 100, on < 5

fetcherBacksOffOnce:
  seen: A follower whose connection breaks at 5 s fetches again at 6 s, not at 7 s.
  faults: [disconnect broker-2 from broker-1 at 5.2s]
  measure: { first: request.at, where: { api: Fetch, from: broker-2, sinceFault: "> 0.1" } }
  holds: off > 7, on < 6.5

strangerFetchRefused:
  seen: A new replica that fetches before its leader has heard of it gets UNKNOWN_LEADER_EPOCH only with the switch.
  faults: [partition broker-1 from metadata at 4s for 4s, "reassign t-0 replicas 1,2,3,4 at 5s"]
  measure: { count: response, where: { api: Fetch, node: broker-4, partitions.0.error: UNKNOWN_LEADER_EPOCH } }
  holds: off == 0, on > 0

isrEligibilityCheck:
  seen: Without it, a fenced broker that still fetches gets back into the ISR.
  set: { release: "3.6", duration: 15s }
  faults: [partition broker-3 from metadata at 1s]
  measure: { count: partition-state, where: { state.isr: has 3 } }

divergingFetchOnlyTruncates:
  seen: Without it, a deposed leader raises its high watermark to 12, over the four records that it then cuts.
  use: [handover]
  set:
    duration: 15s
    replica.lag.time.max.ms: 4000
    producers.p: { topic: t, rate: 2, records: 12, config: { acks: 1 } }
    producers.q: { topic: t, start: 7s, records: 10 }
  faults: [{ at: 3.75s, do: partition, target: broker-1, from: [broker-2, broker-3], for: 10s }]
  measure: { count: high-watermark, where: { node: broker-1, offset: 12 } }

hwIgnoresIneligibleFollower:
  seen: Without it, sends wait for a stopped follower until replica.lag.time.max.ms has passed.
  set: { duration: 15s }
  faults: [stop broker-3 at 2.2s]
  measure: { max: record.latencyMs }
  holds: off > 8000, on < 1000

fetchResponseEpochChecked:
  seen: A follower drops an answer that was held up across a new epoch, and so has its records one round trip later.
  set: { mode: zookeeper, producers.p.rate: 10 }
  faults:
    - slow-network broker-2 from broker-1 by 200ms at 1s
    - delay broker-2 from broker-1 responses Fetch at 4s for 3s
    - stop broker-3 at 5s
  measure: { first: append.at, where: { node: broker-2, at: "> 6" } }
  holds: on - off > 0.3

strictMinIsrHw:
  seen: Without it, the high watermark goes on rising while the ISR is below min.insync.replicas.
  set: { topics.t.config.min.insync.replicas: 3, acks: 1 }
  faults: [stop broker-3 at 2s]
  measure: { count: high-watermark, where: { node: broker-1, at: "> 5" } }

clusterWideThrottle:
  seen: A rate that is stored for the whole cluster holds a new replica back only with the switch.
  set:
    producers.p.valueBytes: 10000
    config.replica.fetch.max.bytes: 20000
    topics.t.config: { follower.replication.throttled.replicas: "*" }
  faults: [set-config follower.replication.throttled.rate 5000 at 1s, "reassign t-0 replicas 1,2,4 at 5s"]
  measure: { count: replica-throttled }
  holds: off == 0, on > 0

followersNameTopicIds:
  seen: Without it, a follower that has not heard of its topic's deletion cuts its log to match the new topic of that name.
  set: { release: "3.9", mode: kraft, duration: 12s, config.default.replication.factor: 3, producers.p.rate: 4 }
  faults:
    - { at: 0.5s, do: partition, target: broker-3, from: metadata, for: 7s }
    - { at: 1s, do: delete-topic, topic: t }
    - { at: 1.001s, do: create-topic, topic: t, replicas: [[1, 2, 3]] }
  measure: { count: truncate, where: { node: broker-3, at: "< 7" } }
  holds: off > 0, on == 0

isrChangeOutlivesNewState:
  seen: An ISR change that waits behind another is still sent after its partition has been given a new epoch.
  set:
    duration: 12s
    config.replica.lag.time.max.ms: 2000
    topics.t.replicas: [[1, 2], [1, 3]]
    producers.p.partition: 0
    producers.q: { topic: t, partition: 1, rate: 2, config: { acks: 1 } }
    producers.p.config.acks: 1
  faults:
    - partition broker-2 from broker-1 at 1s
    - partition broker-3 from broker-1 at 3s
    - { at: 1s, do: delay, target: broker-1, requests: [AlterIsr], for: 9s }
    - stop broker-3 at 8s
  measure: { count: request, where: { api: AlterIsr, from: broker-1, partitions.0.partition: t-1 } }
  holds: off == 0, on == 1

isrChangeNamesTopicId:
  seen: Without it, a late ISR change for a deleted topic shrinks the ISR of the new one.
  set: { release: "3.9", mode: kraft, duration: 12s, config.replica.lag.time.max.ms: 2000 }
  faults:
    - { at: 1s, do: partition, target: broker-3, from: broker-1, for: 4s }
    - { at: 1s, do: delay, target: broker-1, requests: [AlterIsr], for: 7s }
    - { at: 6s, do: delete-topic, topic: t }
    - { at: 6.001s, do: create-topic, topic: t, replicas: [[1, 2, 3]] }
  measure: { count: partition-state, where: { state.isr: lacks 3 } }
  holds: off > 0, on == 0
