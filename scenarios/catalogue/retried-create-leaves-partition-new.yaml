title: The controller repeats its creation of a partition's state, and never tells the leader
description: >
  The controller records a new partition's leader in ZooKeeper, and loses its connection before it hears so.
  It sends the request again, gets NODEEXISTS, and takes that for a failure. The partition stays new in its
  memory, so no broker is told of it until another controller takes over.
source: https://github.com/apache/kafka/blob/2.8.2/core/src/main/scala/kafka/controller/PartitionStateMachine.scala
category: found-by-highwater
release: "2.8"
duration: 10s
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, rate: 1, config: { acks: all, retries: 0, metadata.max.age.ms: 10000 } }
faults:
  - { at: 5s, do: add-partitions, topic: orders, partitions: 2 }
  - { at: 5s, when: leader-elected, do: disconnect, target: controller, from: metadata }
expect: [no-progress]
fixedIn: "4.0"
