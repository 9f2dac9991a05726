clientRequestTimeout:
  seen: The producer gives up on a request to a silent leader only with the switch.
  set: { producers.p.config.request.timeout.ms: 2000 }
  faults: [partition p from broker-1 at 3s]
  measure: { count: request-timeout, where: { node: p } }
  holds: off == 0, on > 0

drainHonoursBackoff:
  seen: Without it, a refused batch goes again with each request for a healthy partition, long before its backoff ends.
  set:
    topics.t: { replicas: [[1, 2], [1, 3]], config: { min.insync.replicas: 2 } }
    producers.p: { topic: t, rate: 4, keys: 10, config: { acks: all, retries: 1000, retry.backoff.ms: 5000 } }
  faults: [stop broker-3 at 1s]
  measure: { count: retry }
  holds: off > 3 * on, on > 0

backoffFromDisconnect:
  seen: After an old connection breaks, the producer waits its three seconds of backoff only with the switch.
  set: { reconnect.backoff.ms: 3000 }
  faults: [disconnect p from broker-1 at 5.2s]
  measure: { first: request.sinceFault, where: { api: Produce, sinceFault: "> 0" } }
  holds: off < 1, on >= 3

randomMetadataNode:
  seen: An idle producer asks each of its three leaders for metadata, where it always asked the same one.
  set:
    topics.t.replicas: [[1], [2], [3]]
    producers.p: { topic: t, rate: 10, records: 12, keys: 12, config: { metadata.max.age.ms: 200 } }
  measure: { distinct: request.node, where: { api: Metadata, from: p, at: "> 3" } }
  holds: off == 1, on == 3

mutePartitionWhenOneInFlight:
  seen: Without it, later records reach a new leader while one is still on its way to the old, and the order breaks.
  use: [handover]
  set: { duration: 12s, retries: 5, max.in.flight.requests.per.connection: 1, metadata.max.age.ms: 500 }
  faults: [delay p from broker-1 requests Produce at 5s for 4s]
  anomaly: reordered-write

unknownPartitionRefreshesMetadata:
  seen: Without it, the producer goes on sending to a broker whose replica has moved away.
  use: [leader-moved-away]
  measure: { count: produce-refused, where: { error: UNKNOWN_TOPIC_OR_PARTITION } }
  holds: off > 10, on == 1

idlePartitionNeedsNoLeader:
  seen: Without it, the producer asks for metadata ten times a second because of a partition that it does not write to.
  use: [idle-partition-offline]
  measure: { count: request, where: { api: Metadata, from: p } }
  holds: off > 50, on < 10

refreshWhileLeaderless:
  seen: The producer asks for metadata ten times a second while any partition has no leader.
  use: [idle-partition-offline]
  measure: { count: request, where: { api: Metadata, from: p } }
  holds: off < 10, on > 50

oneMetadataConnectAtATime:
  seen: A producer on a slow network opens a second connection only once its first is made, where it opened one to each of four brokers.
  set: { duration: 3.1s, producers.p.start: 2s }
  faults: [slow-network p by 200ms at 1s]
  measure: { distinct: request.node, where: { api: ApiVersions, from: p } }
  holds: off == 4, on <= 2

apiVersionsHandshake:
  seen: The producer sends ApiVersions only with the switch.
  measure: { count: request, where: { api: ApiVersions, from: p } }
  holds: off == 0, on > 0

splitOversizedBatch:
  seen: A large record and a tombstone, too large as one batch, are acknowledged only with the switch.
  use: [one-batch]
  set:
    producers.p.records: 2
    producers.p.valueBytes: 1000
    producers.p.keys: [a-key-that-is-long-enough-to-take-the-batch-over-the-limit]
    producers.p.tombstoneEvery: 2
    producers.p.config.compression.type: gzip
    batch.size: 100
    topics.t.config: { compression.type: uncompressed, max.message.bytes: 1160 }
  measure: { count: send-result, where: { error: NONE } }
  holds: off == 0, on == 2
  undecided: none of its sends was acknowledged

resetDoesNotBlockPoll:
  seen: While one partition's ListOffsets is held up, the consumer reads the other only with the switch.
  use: [reader]
  set: { topics.t.replicas: [[1], [2]], producers.p.partition: 0, consumers.c.start: 2s }
  faults: [delay c from broker-2 requests ListOffsets at 1s]
  measure: { count: read }
  holds: off == 0, on > 0

failRequestsOldestFirst:
  seen: Four requests that are lost with one connection are retried out of order only with the switch.
  set: { retries: 5 }
  faults: [delay p requests Produce at 2.8s for 2s, disconnect p from broker-1 at 4.7s]
  anomaly: reordered-write
  holds: off == 0, on > 0

deliveryTimeout:
  seen: A send to an unreachable leader fails after the six seconds of delivery.timeout.ms, not by the one of request.timeout.ms.
  set:
    duration: 12s
    producers.p.config: { acks: all, retries: 1000, request.timeout.ms: 1000, delivery.timeout.ms: 6000 }
  faults: [partition p from broker-1 at 2.2s]
  measure: { first: record.latencyMs, where: { error: TimeoutException } }
  holds: off < 3000, on >= 6000

clientsIgnoreStaleEpochs:
  seen: Without it, a broker with old metadata keeps sending the producer back to the old leader.
  use: [handover]
  set:
    duration: 15s
    topics.t.replicas: [[1, 2, 3], [2, 3, 4]]
    producers.p: { topic: t, rate: 10, keys: 10, config: { acks: all, retries: 0, metadata.max.age.ms: 300 } }
  faults: [delay broker-1 requests UpdateMetadata at 4s]
  measure: { count: produce-refused, where: { at: "> 9" } }

leastLoadedPrefersConnected:
  seen: Without it, a producer whose one connection is busy asks another broker for metadata.
  set: { producers.p.rate: 5, metadata.max.age.ms: 2000 }
  faults: [slow-network p from broker-1 by 200ms at 1s]
  measure: { count: request, where: { api: Metadata, from: p, node: not broker-1, at: "> 3" } }

consumerDetectsTruncation:
  seen: Without it, a consumer reads on past a truncation, and skips the records written in its place.
  entry: kip-320-consumer-misses-truncation
  anomaly: skipped-record

stickyPartitioner:
  seen: Most records without a key go to the partition of the one before, where none did.
  set: { duration: 5s, topics.t: { partitions: 3, replicas: 3 }, producers.p.rate: 10, linger.ms: 1000 }
  measure: { count: record, where: { isWithPrevious: true } }
  holds: off == 0, on > 30

clientsKnowTopicIds:
  seen: The producer finds the leader of a topic that was created again only with the switch.
  set: { duration: 14s, auto.create.topics.enable: false, metadata.max.age.ms: 1000 }
  faults:
    - stop broker-3 at 1s for 1s
    - delete-topic t at 5s
    - { at: 6s, do: create-topic, topic: t, replicas: [[2]] }
  measure: { count: send-result, where: { error: NONE, at: "> 7" } }
  holds: off == 0, on > 0

failedFetchForgetsReplica:
  seen: Without it, a consumer stalls for as long as its preferred replica is unreachable.
  test: model/client-switches.test.ts

leaderlessPositionStaysValid:
  seen: Without it, a consumer leaves an offline partition out of its commits.
  test: model/client-switches.test.ts

produceTimeoutIsNamed:
  seen: A send to a silent leader fails as REQUEST_TIMED_OUT only with the switch.
  set: { producers.p.config.request.timeout.ms: 2000 }
  faults: [partition p from broker-1 at 3s]
  measure: { count: send-result, where: { error: REQUEST_TIMED_OUT } }
  holds: off == 0, on > 0

leaderHintInResponse:
  seen: A batch that meets a deposed leader is acknowledged without its second of backoff.
  use: [handover]
  set: { retries: 5, retry.backoff.ms: 1000 }
  measure: { max: record.latencyMs, where: { at: "> 5" } }
  holds: off >= 1000, on < 500

partitionerAskedOnce:
  seen: Round robin uses both of two partitions, where it used one.
  set: { topics.t.replicas: [[1], [2]], partitioner.class: RoundRobinPartitioner }
  measure: { distinct: record.partition }
  holds: off == 1, on == 2

rebootstrap:
  seen: Without it, a client that knows only dead brokers stays cut off.
  entry: kip-899-client-knows-only-dead-brokers
  anomaly: outage

repeatedSplitHalves:
  seen: A batch that fits batch.size, and is too large for its topic, is acknowledged only with the switch.
  use: [one-batch]
  set:
    {
      topics.t.config: { max.message.bytes: 600 },
      producers.p.config.delivery.timeout.ms: 2000,
      producers.p.config.request.timeout.ms: 1000,
    }
  measure: { count: send-result, where: { error: NONE } }
  holds: off == 0, on == 10
  undecided: none of its sends was acknowledged

splitNeedsRetries:
  seen: Without it, the parts of a split batch are stored behind a later one, though retries=0.
  entry: split-batch-overtaken-without-retries
  anomaly: reordered-write

commitsCarrySequence:
  seen: Without it, a commit that timed out takes the group's offset back, and records are processed twice.
  entry: late-commit-moves-offset-back
  anomaly: duplicate-processing

metadataAvoidsFailingNodes:
  seen: Without it, a producer waits on three dead leaders for metadata, and never asks the live broker.
  entry: dead-leaders-starve-metadata
  anomaly: outage

consumerKnowsEpochStarts:
  seen: Without it, a consumer skips the records that replaced those of an epoch that the new leader lacks.
  entry: consumer-misses-divergence-in-older-epoch
  anomaly: skipped-record
