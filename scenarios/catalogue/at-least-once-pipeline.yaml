title: A pipeline without transactions repeats work
description: >
  The workers of exactly-once-pipeline, with the same faults, but committing their offsets after
  writing their output. Whatever a worker wrote before it crashed or was evicted is written again.
source: https://kafka.apache.org/28/documentation.html#semantics
category: by-design
release: "2.8"
duration: 120s
config: { min.insync.replicas: 2 }
topics:
  orders: { partitions: 4, replicas: 3 }
  invoices: { partitions: 2, replicas: 3 }
producers:
  shop: { topic: orders, rate: 20, keys: 16, config: { acks: all, enable.idempotence: true } }
consumers:
  worker:
    topic: orders
    instances: 2
    processingTime: 2ms
    config: { group.id: billing, auto.offset.reset: earliest, isolation.level: read_committed }
    output: { topic: invoices, config: { enable.idempotence: true, acks: all } }
  ledger:
    topic: invoices
    sink: with-offsets
    config: { group.id: ledger, auto.offset.reset: earliest, isolation.level: read_committed }
faults:
  - { at: 10s, when: { event: ack, node: worker }, do: kill, target: subject, for: 2s }
  - { at: 25s, when: { event: ack, node: worker }, do: kill, target: coordinator(billing), for: 10s, optional: true }
  - { at: 45s, when: { event: ack, node: worker }, do: pause, target: subject, for: 20s }
  - { at: 55s, when: store, do: kill, target: ledger, for: 1s }
  - { at: 70s, do: pause, target: leader(invoices-0), for: 25s }
  # Between them, the three brokers hold every coordinator.
  - { at: 100s, do: kill, target: broker-1, for: 2s }
  - { at: 106s, do: kill, target: broker-2, for: 2s }
  - { at: 112s, do: kill, target: broker-3, for: 2s }
expect: [duplicate-processing]
safeConfig: { transactional.id: invoicing }
