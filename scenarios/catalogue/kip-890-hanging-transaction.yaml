title: A late write opens a transaction that nothing will end
description: >
  A transactional write is held up until its producer gives up and aborts. It then arrives after the
  abort marker, in the same epoch, and the leader takes it for the start of a new transaction. The
  coordinator knows of none, so no timeout applies, and read_committed consumers stop there for good.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-890%3A+Transactions+Server-Side+Defense
category: published-bug
release: "2.8"
duration: 40s
topics:
  orders: { replicas: 3 }
producers:
  shop:
    topic: orders
    rate: 1
    records: 5
    config: { transactional.id: shop, retries: 1, request.timeout.ms: 5000 }
  kiosk: { topic: orders, rate: 1, config: { acks: all } }
consumers:
  billing: { topic: orders, config: { auto.offset.reset: earliest, isolation.level: read_committed } }
faults:
  - { at: 3.5s, do: delay, target: shop, requests: [Produce], for: 25s }
expect: [hanging-transaction, no-progress]
fixedIn: "3.6"
fixedBy: verifyTxnPartition
