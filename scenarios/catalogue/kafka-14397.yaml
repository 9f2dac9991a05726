title: An idempotent producer gives up on one batch, and writes the next one twice
description: >
  Two batches are committed, and their answers are held up. The producer notices the request's timeout only as the
  first batch expires. It fails that one, raises its epoch, and sends the second as new, though it never
  learned whether the leader had it. It has been seen on real Kafka 4.1.2 and 4.4.0.
source: https://issues.apache.org/jira/browse/KAFKA-14397
category: published-bug
release: "4.4"
duration: 30s
topics:
  orders: { replicas: 3, config: { min.insync.replicas: 2 } }
producers:
  shop:
    topic: orders
    rate: 0.2
    records: 3
    config: { acks: all, enable.idempotence: true, request.timeout.ms: 6000, delivery.timeout.ms: 9000 }
faults:
  - { at: 3s, do: delay, target: shop, responses: [Produce], count: 1, for: 20s }
expect: [duplicate-write]
safeConfig: { max.in.flight.requests.per.connection: 1 }
