title: A commit for a deleted topic is stored for its successor, and the group never reads that
description: >
  The topic is deleted and created again while the consumer works on a record. The commit names the topic, so it is
  accepted, with a leader epoch that the new topic has not reached. Whoever resumes from that offset takes all metadata
  for the partition to be stale, and never finds its leader. It has been seen on real Kafka 4.4.0.
source: https://github.com/apache/kafka/blob/4.1/clients/src/main/java/org/apache/kafka/clients/Metadata.java
category: found-by-highwater
release: "4.4"
duration: 40s
brokers: 2
config: { offsets.topic.replication.factor: 1, offsets.topic.num.partitions: 1, auto.leader.rebalance.enable: false }
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop: { topic: orders, rate: 1, start: 6s, records: 1, config: { acks: all, retries: 0, metadata.max.age.ms: 3000 } }
  kiosk:
    { topic: orders, rate: 1, start: 16s, records: 2, config: { acks: all, retries: 0, metadata.max.age.ms: 3000 } }
consumers:
  billing:
    topic: orders
    processingTime: 15s
    commit: sync
    config: { group.id: billing, auto.offset.reset: earliest, session.timeout.ms: 10000, metadata.max.age.ms: 3000 }
faults:
  - { at: 1s, do: reassign, partition: orders-0, replicas: [2] }
  - { at: 12s, do: delete-topic, topic: orders }
  - { at: 13s, do: stop, target: shop, for: 1s }
  - { at: 15s, when: offset-commit, do: kill, target: billing, for: 1s }
expect: [no-progress, skipped-record]
