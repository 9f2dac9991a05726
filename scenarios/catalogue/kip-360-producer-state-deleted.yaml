title: Retention deletes a producer's state along with its records
description: >
  A quiet producer's last batch is committed, but the answer is lost. Before the retry comes,
  retention deletes the batch, and the leader forgets the producer. The client takes
  UNKNOWN_PRODUCER_ID to mean that it may start again from sequence 0, and writes the batch twice.
  In 0.11.0 the same steps fail the send with an out-of-order error instead.
source: https://issues.apache.org/jira/browse/KAFKA-7190
category: published-bug
release: "2.3"
duration: 60s
config: { log.retention.check.interval.ms: 1000 }
topics:
  orders: { replicas: 3, config: { retention.ms: 5000 } }
producers:
  shop: { topic: orders, rate: 1, records: 5, config: { acks: all, enable.idempotence: true } }
faults:
  - { at: 3.5s, do: delay, target: shop, responses: [Produce], count: 1 }
expect: [duplicate-write]
fixedIn: "2.4"
fixedBy: producerStateOutlivesRetention
