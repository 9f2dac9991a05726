title: A consumer does not notice that the log was replaced under it
description: >
  An unclean election discards records that the consumer has read, and new ones take their
  offsets before it fetches again. Its position is in range, so it carries on and never sees
  them. The loss is by design on every release; a newer consumer notices it and rewinds.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-320%3A+Allow+fetchers+to+detect+and+handle+log+truncation
category: published-bug
release: "0.11.0"
duration: 70s
controller: broker-3
topics:
  orders: { replicas: [[1, 2]], config: { unclean.leader.election.enable: true } }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
consumers:
  billing: { topic: orders, config: { auto.offset.reset: earliest } }
faults:
  - { at: 10s, do: stop, target: broker-2, for: 5s }
  - { at: 12s, do: kill, target: broker-1 }
  - { at: 12s, do: pause, target: billing, for: 30s }
expect: [skipped-record, vanished-read, lost-write]
fixedIn: "2.3"
fixedBy: consumerDetectsTruncation
