title: A delayed commit request commits half of the next transaction
description: >
  The request to commit one transaction is held up, and a retry does its work. The held request
  arrives in the middle of the next transaction, with the same producer id and epoch, and commits
  what there is of it. The application goes on, and then aborts what it believes is the whole.
source: https://issues.apache.org/jira/browse/KAFKA-17754
category: published-bug
release: "2.8"
duration: 30s
topics:
  orders: { partitions: 2, replicas: 3 }
producers:
  shop:
    topic: orders
    rate: 1
    keys: [a, d]
    transaction: { records: 2, abortEvery: 2 }
    config: { transactional.id: shop, request.timeout.ms: 8000 }
consumers:
  billing: { topic: orders, config: { auto.offset.reset: earliest, isolation.level: read_committed } }
faults:
  - { at: 4.5s, when: ack, do: delay, target: shop, requests: [EndTxn], count: 1, until: ack, optional: true }
expect: [aborted-read, torn-transaction]
fixedIn: "4.0"
fixedBy: epochBumpPerTransaction
