title: A reassignment completes onto a broker that has died, and the partition never gets a leader again
description: >
  The request to add the new replica to the ISR arrives after that broker's session has ended. The controller grants
  it, cannot elect the new replica, and deletes the old one all the same. It still counts the partition as online,
  so it holds no election when the broker returns.
source: https://github.com/apache/kafka/blob/2.8.2/core/src/main/scala/kafka/controller/KafkaController.scala
category: found-by-highwater
release: "2.8"
duration: 30s
controller: broker-3
config: { zookeeper.session.timeout.ms: 6000 }
topics:
  orders: { replicas: [[1]] }
producers:
  shop: { topic: orders, rate: 1, config: { acks: all, retries: 0, metadata.max.age.ms: 10000 } }
faults:
  - { at: 5s, do: delay, target: broker-1, requests: [AlterIsr], for: 15s, optional: true }
  - { at: 5s, do: reassign, partition: orders-0, replicas: [2] }
  - { at: 8s, do: kill, target: broker-2, for: 17s }
expect: [no-progress]
fixedIn: "3.3"
