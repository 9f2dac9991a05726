title: An idempotent producer's second batch reaches a new leader before its first
description: >
  The first batch is held up on its way to the old leader. The second goes to the new one, which has no state for
  this producer and so, since KIP-360, accepts any sequence. The first is then refused as out of order, and the
  producer raises its epoch and sends it again. Both are acknowledged.
source: https://github.com/apache/kafka/blob/4.1/storage/src/main/java/org/apache/kafka/storage/internals/log/ProducerAppendInfo.java
release: "4.1"
duration: 20s
controller: broker-3
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop:
    { topic: orders, start: 2s, rate: 0.2, config: { acks: all, enable.idempotence: true, metadata.max.age.ms: 1000 } }
faults:
  - { at: 1s, do: delay, target: shop, from: broker-1, requests: [Produce], for: 9s }
  - { at: 3s, do: reassign, partition: orders-0, replicas: [2, 1] }
  - { at: 4s, do: elect-preferred }
expect: [reordered-write]
safeConfig: { max.in.flight.requests.per.connection: 1 }
