title: The acknowledgement is lost, so the batch is written twice
description: >
  The leader appends a batch and its followers copy it, but the connection breaks before the
  answer arrives. The producer cannot tell this from a batch that never got there, and sends
  it again.
source: https://jack-vanlightly.com/blog/2018/10/25/testing-producer-deduplication-in-apache-kafka-and-apache-pulsar
category: by-design
release: "2.8"
duration: 20s
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, config: { acks: all, retries: 2147483647, enable.idempotence: false } }
faults:
  - { at: 10s, when: commit, do: disconnect, target: shop }
expect: [duplicate-write]
safeConfig: { enable.idempotence: true }
