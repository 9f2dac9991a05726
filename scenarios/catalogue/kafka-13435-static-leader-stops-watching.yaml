title: After its static leader restarts, a group never picks up new partitions
description: >
  A static member that returns to a stable group is told that some other member leads, so that it
  makes no assignment. But only the leader watches for new partitions. When a partition is added,
  nobody starts a rebalance, and its records are never read.
source: https://issues.apache.org/jira/browse/KAFKA-13435
category: published-bug
release: "2.8"
duration: 30s
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, rate: 2, config: { acks: all, retries: 0, metadata.max.age.ms: 5000 } }
consumers:
  billing:
    topic: orders
    config:
      group.id: billing
      group.instance.id: billing
      auto.offset.reset: earliest
      metadata.max.age.ms: 5000
      max.poll.interval.ms: 20000
faults:
  - { at: 10s, do: stop, target: billing, for: 1s }
  - { at: 15s, do: add-partitions, topic: orders, partitions: 2 }
expect: [no-progress]
fixedIn: "3.2"
fixedBy: staticLeaderStaysLeader
