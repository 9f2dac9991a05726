title: An idempotent producer renumbers batches that are already in the log
description: >
  Several batches are committed, and their answers are held up. The oldest expires in the producer, and is
  failed a second time when its request times out. That makes the producer raise its epoch and renumber
  those behind it, so the leader takes their retries for new ones.
source: https://github.com/apache/kafka/pull/13787
category: published-bug
release: "2.8"
duration: 30s
topics:
  orders: { replicas: 3 }
producers:
  shop:
    topic: orders
    rate: 0.2
    records: 3
    config: { acks: all, enable.idempotence: true, request.timeout.ms: 4000, delivery.timeout.ms: 10000 }
faults:
  - { at: 4s, do: delay, target: shop, responses: [Produce], for: 20s }
expect: [duplicate-write]
fixedIn: "3.6"
fixedBy: expiredBatchFailsOnce
