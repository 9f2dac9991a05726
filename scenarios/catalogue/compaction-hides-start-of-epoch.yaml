title: Compaction removes the start of an epoch, and a returning replica keeps a record that was never committed
description: >
  Broker 1 is cut off with a record that nobody else has, and crashes. Broker 2 takes over, and its
  cleaner removes the first batches of its epoch. Broker 3 copies that log, so it takes the epoch to start
  later than it did. When broker 3 leads, it tells broker 1 that there is nothing to truncate.
  It has been seen on real Kafka 4.1.2 and 4.4.0.
source: https://github.com/apache/kafka/blob/4.1/storage/src/main/java/org/apache/kafka/storage/internals/log/Cleaner.java
category: found-by-highwater
release: "2.8"
duration: 90s
brokers: 4
controller: broker-4
config: { log.cleaner.enable: true, log.cleaner.backoff.ms: 2000, unclean.leader.election.enable: false }
topics:
  orders: { replicas: [[1, 2, 3]], config: { cleanup.policy: compact, segment.ms: 2000, segment.bytes: 1048576 } }
producers:
  shop: { topic: orders, rate: 2, keys: 5, config: { acks: all, retries: 0, metadata.max.age.ms: 1000 } }
faults:
  - { at: 5s, do: partition, target: broker-1, from: followers(orders-0), for: 40s }
  - { at: 6.9s, do: kill, target: broker-1, for: 63s }
  - { at: 6.9s, do: kill, target: broker-3, for: 43s }
  - { at: 60s, do: stop, target: broker-2, for: 25s }
expect: [diverged-replicas]
