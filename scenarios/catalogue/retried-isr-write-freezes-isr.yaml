title: The controller repeats its own write to ZooKeeper, and the leader's ISR is frozen for good
description: >
  The controller records that a follower has rejoined, and loses its connection before it hears so. It
  sends the write again, which clashes with itself, and it tells the leader that its version is stale.
  The leader gives up and waits for new state that never comes, so it stays below min.insync.replicas.
source: https://github.com/apache/kafka/blob/2.8.2/core/src/main/scala/kafka/cluster/Partition.scala
category: found-by-highwater
release: "2.8"
duration: 20s
controller: broker-3
topics:
  orders: { replicas: [[1, 2]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, rate: 1, config: { acks: all, retries: 0, metadata.max.age.ms: 10000 } }
faults:
  - { at: 5s, do: stop, target: broker-2, for: 5s }
  - { at: 5s, when: isr-expand, do: disconnect, target: controller, from: metadata }
expect: [no-progress]
fixedIn: "4.0"
