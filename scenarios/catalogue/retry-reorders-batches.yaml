title: A retried batch lands behind one that was sent after it
description: >
  The connection breaks with batches on their way, and the producer queues them again.
  With several requests in flight and no idempotence, nothing keeps them in the order in
  which they were sent. All of them are acknowledged.
source: https://kafka.apache.org/documentation/#producerconfigs
release: "2.8"
duration: 20s
topics:
  orders: { replicas: 3 }
producers:
  shop:
    topic: orders
    rate: 100
    config: { acks: all, retries: 2147483647, max.in.flight.requests.per.connection: 5 }
faults:
  - { at: 10s, when: ack, do: delay, target: shop, requests: [Produce], for: 200ms }
  - { at: 10.1s, do: disconnect, target: shop }
expect: [reordered-write]
safeConfig: { max.in.flight.requests.per.connection: 1 }
