title: A retried batch lands behind one that was sent after it
description: >
  One batch is refused while the ISR is too small, and the next is accepted once it has grown.
  Both are in flight at once, so the producer learns of the refusal too late, and its retry
  lands behind. Without idempotence nothing keeps them in order. All are acknowledged.
source: https://kafka.apache.org/documentation/#producerconfigs
category: by-design
release: "2.8"
duration: 40s
controller: broker-3
topics:
  orders: { replicas: [[1, 2]], config: { min.insync.replicas: 2 } }
producers:
  shop:
    topic: orders
    rate: 0.25
    config: { acks: all, retries: 2147483647, max.in.flight.requests.per.connection: 5, enable.idempotence: false }
faults:
  - { at: 10.5s, do: stop, target: broker-2, for: 3s }
  - { at: 10.5s, do: delay, target: shop, responses: [Produce], for: 19s }
expect: [reordered-write]
safeConfig: { max.in.flight.requests.per.connection: 1 }
