title: A reassignment replaces another and deletes the leader that the first had added, and no election follows
description: >
  A replica that the first move added is in sync, and has become the leader. The second move has no use for it, so the
  controller deletes it at once. It would elect a leader when the move ends, but the new replica has nobody to copy from.
  It has been seen on real Kafka 3.9.2.
source: https://issues.apache.org/jira/browse/KAFKA-14808
category: published-bug
release: "2.8"
duration: 30s
controller: broker-1
topics:
  orders: { replicas: [[1]] }
producers:
  shop: { topic: orders, rate: 1, config: { acks: all, retries: 0, metadata.max.age.ms: 10000 } }
faults:
  - { at: 2s, do: delay, target: broker-3, requests: [Fetch], for: 20s }
  - { at: 5s, do: reassign, partition: orders-0, replicas: [2, 3] }
  - { at: 10s, do: elect-preferred }
  - { at: 13s, do: reassign, partition: orders-0, replicas: [3, 1], optional: true }
expect: [no-progress, stuck-replica]
fixedIn: "4.0"
