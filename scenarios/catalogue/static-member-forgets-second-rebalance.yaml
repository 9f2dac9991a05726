title: A static member restarts between the two rounds of a cooperative rebalance, and a partition is never read
description: >
  The first round takes a partition from its owner, and gives it to nobody. That owner is to ask for the second round, and
  crashes first. It returns within its session, so there is no rebalance. Its new process has given nothing up, and asks for none.
  It has been seen on real Kafka 4.4.0.
source: https://github.com/apache/kafka/blob/4.3.1/clients/src/main/java/org/apache/kafka/clients/consumer/internals/ConsumerCoordinator.java
category: found-by-highwater
release: "4.4"
duration: 30s
topics:
  orders: { partitions: 2, replicas: 3 }
producers:
  shop: { topic: orders, rate: 2, partition: all, config: { acks: all, retries: 0 } }
consumers:
  billing:
    topic: orders
    config:
      group.id: billing
      group.instance.id: billing
      partition.assignment.strategy: CooperativeStickyAssignor
      auto.offset.reset: earliest
      max.poll.interval.ms: 20000
  relief:
    topic: orders
    start: 10s
    config:
      group.id: billing
      group.instance.id: relief
      partition.assignment.strategy: CooperativeStickyAssignor
      auto.offset.reset: earliest
      max.poll.interval.ms: 20000
faults:
  - { at: 10s, when: group-stable, do: kill, target: billing, for: 2s }
expect: [no-progress]
