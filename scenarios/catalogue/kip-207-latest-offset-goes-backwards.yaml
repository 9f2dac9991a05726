title: A client is told a lower end offset by the new leader than by the old
description: >
  A new leader starts from the high watermark that it had as a follower, and cannot raise it
  until the rest of the ISR has fetched. A client that asks for the latest offset meanwhile
  sees the log shrink. No record is lost.
source: https://issues.apache.org/jira/browse/KAFKA-2334
category: published-bug
release: "0.11.0"
duration: 50s
controller: broker-3
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
consumers:
  monitor: { topic: orders, endOffsetsEvery: 100ms, config: { auto.offset.reset: earliest } }
faults:
  - { at: 10s, when: ack, do: delay, target: brokers, from: brokers, requests: [Fetch], responses: [Fetch], for: 25s }
  - { at: 12s, do: kill, target: broker-1, for: 30s }
expect: [watermark-regression]
fixedIn: "2.2"
fixedBy: monotonicListOffsets
