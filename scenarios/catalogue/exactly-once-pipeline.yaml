title: A transactional pipeline comes through crashes and pauses
description: >
  Two workers turn orders into invoices in transactions, and a ledger stores each invoice along
  with its offset. Workers, the ledger, coordinators and leaders crash and pause, and every order
  still takes effect once. Compare at-least-once-pipeline, which has the same faults.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-98+-+Exactly+Once+Delivery+and+Transactional+Messaging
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
    output: { topic: invoices, config: { transactional.id: invoicing, acks: all } }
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
