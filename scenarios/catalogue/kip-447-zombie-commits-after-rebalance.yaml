title: A paused worker commits its transaction after losing its partition
description: >
  Each worker has its own transactional id, so neither fences the other. One pauses in the middle
  of a transaction until the group evicts it, and the other processes the same records. The first
  then wakes and commits, because its offsets carry no generation for the coordinator to refuse.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-447%3A+Producer+scalability+for+exactly+once+semantics
category: published-bug
release: "2.3"
duration: 45s
topics:
  orders: { replicas: 3 }
  invoices: { replicas: 3 }
producers:
  shop: { topic: orders, config: { acks: all, enable.idempotence: true } }
consumers:
  worker:
    topic: orders
    instances: 2
    config: { group.id: billing, auto.offset.reset: earliest, isolation.level: read_committed }
    output: { topic: invoices, config: { transactional.id: billing, acks: all } }
faults:
  - { at: 10s, when: { event: send, node: worker }, do: pause, target: subject, for: 25s }
expect: [duplicate-processing]
fixedIn: "2.5"
fixedBy: txnCommitChecksGeneration
