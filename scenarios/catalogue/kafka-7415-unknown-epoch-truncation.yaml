title: A new leader has no answer about an epoch, so its follower falls back to the high watermark
description: >
  Broker 3 is elected and appends nothing, so its last epoch on file is older than the one
  that broker 2 asks about. With no answer, broker 2 cuts back to its stale high watermark,
  dropping a committed record, and is elected before it can fetch the record again.
source: https://issues.apache.org/jira/browse/KAFKA-7415
category: published-bug
release: "0.11.0"
duration: 90s
brokers: 4
controller: broker-4
config: { unclean.leader.election.enable: false, replica.lag.time.max.ms: 30000 }
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
faults:
  - { at: 12s, when: ack, do: kill, target: broker-1, for: 70s }
  - {
      at: 12s,
      when: ack,
      do: delay,
      target: broker-3,
      from: broker-2,
      direction: outbound,
      requests: [Fetch, OffsetForLeaderEpoch],
      for: 45s,
    }
  - { at: 13s, when: { event: append, node: broker-2 }, do: partition, target: shop, for: 25s }
  - { at: 13s, when: { event: append, node: broker-2 }, do: reassign, partition: orders-0, replicas: [3, 2] }
  - { at: 13s, when: { event: append, node: broker-2 }, after: 1s, do: elect-preferred }
  - { at: 13s, when: { event: truncate, node: broker-2 }, do: kill, target: broker-3, for: 30s }
expect: [lost-write]
fixedIn: "2.0"
fixedBy: epochCachedOnElection
