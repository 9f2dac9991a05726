title: A late commit marker commits part of the next transaction
description: >
  A commit marker is held up until the coordinator sends it again, and the transaction completes. The held
  copy arrives during the next one. It carries the very epoch that the producer now writes with, so the leader
  accepts it, and commits what it has of a transaction that the application goes on to abort.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-1228%3A+Add+Transaction+Version+to+WriteTxnMarkersRequest
category: published-bug
release: "4.1"
duration: 75s
config: { transaction.state.log.num.partitions: 1 }
topics:
  orders: { replicas: [[1, 2, 3], [2, 3, 1]] }
producers:
  shop:
    topic: orders
    rate: 0.1
    keys: [a, d]
    transaction: { records: 4, abortEvery: 2 }
    config: { transactional.id: shop }
consumers:
  billing: { topic: orders, config: { auto.offset.reset: earliest, isolation.level: read_committed } }
faults:
  - at: 25s
    do: delay
    target: brokers
    from: brokers
    requests: [WriteTxnMarkers]
    count: 1
    for: 40s
    optional: true
expect: [aborted-read, torn-transaction]
fixedIn: "4.2"
fixedBy: markerNeedsHigherEpoch
