title: A late ISR change for a deleted topic is applied to its successor, which is left with no working leader
description: >
  A leader's AlterIsr request is held up while its topic is deleted and created again on another broker. The request
  names the topic, and its epochs are the new partition's too, so the controller writes its sender down as leader.
  Clients are sent to a broker that has no replica, and no election follows. It has been seen on real Kafka 2.8.2.
source: https://github.com/apache/kafka/blob/2.8.2/core/src/main/scala/kafka/controller/KafkaController.scala
category: found-by-highwater
release: "2.8"
mode: zookeeper
duration: 30s
controller: broker-3
config: { replica.lag.time.max.ms: 2000, auto.create.topics.enable: false }
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop: { topic: orders, rate: 1, config: { acks: all, retries: 0, metadata.max.age.ms: 5000 } }
faults:
  - { at: 3s, do: delay, target: broker-1, requests: [AlterIsr], for: 20s, optional: true }
  - { at: 4s, do: pause, target: broker-2, for: 5s }
  - { at: 12s, do: delete-topic, topic: orders }
  - { at: 18s, do: create-topic, topic: orders, replicas: [[2]] }
expect: [no-progress, stuck-replica]
fixedIn: "3.3"
fixedBy: isrChangeNamesTopicId
