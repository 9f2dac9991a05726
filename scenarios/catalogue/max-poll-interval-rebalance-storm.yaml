title: Slow consumers are evicted before they can commit, for ever
description: >
  A poll returns 500 records, and at 700 ms each they take longer than the 300 s allowed between
  polls. Each member leaves the group before it finishes, its commit is refused, and the records
  are handed out again. The group is always busy, and its offsets never move.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-62%3A+Allow+consumer+to+send+heartbeats+from+a+background+thread
category: by-design
release: "2.8"
duration: 20s
topics:
  orders: { partitions: 2, replicas: 3 }
producers:
  shop: { topic: orders, rate: 200, records: 1200, keys: [a, d], config: { acks: all } }
consumers:
  billing:
    topic: orders
    instances: 2
    start: 10s
    processingTime: 700ms
    commit: sync
    sink: plain
    config: { group.id: billing, auto.offset.reset: earliest }
expect: [duplicate-processing, no-progress]
safeConfig: { max.poll.records: 100 }
