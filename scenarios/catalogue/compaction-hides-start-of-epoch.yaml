title: Compaction removes the start of an epoch, and a failed write replaces an acknowledged value
description: >
  Broker 1 appends a new value for a key, which fails because nobody copies it, and crashes. Broker 2 takes over,
  and its cleaner removes the first batches of its epoch. Broker 4 is added and copies that log, so it takes the
  epoch to start later than it did. As leader, it tells broker 1 that there is nothing to truncate. Broker 1 keeps
  the failed write, compacts the acknowledged value away, and later leads. Min ISR is 2, every election is clean,
  and only one broker is ever down. It has been seen on real Kafka 4.1.2 and 4.4.0.
source: https://github.com/apache/kafka/blob/4.1/storage/src/main/java/org/apache/kafka/storage/internals/log/Cleaner.java
category: found-by-highwater
release: "4.4"
duration: 110s
brokers: 4
controller: broker-3
config: { log.cleaner.enable: true, log.cleaner.backoff.ms: 2000, unclean.leader.election.enable: false }
topics:
  orders:
    replicas: [[1, 2, 3]]
    config: { min.insync.replicas: 2, cleanup.policy: compact, segment.ms: 2000, segment.bytes: 1048576 }
producers:
  rare:
    topic: orders
    start: 2s
    rate: 0.25
    records: 2
    keys: [price]
    config: { acks: all, enable.idempotence: false, retries: 0 }
  busy: { topic: orders, start: 30s, rate: 2, keys: [stock], config: { acks: all, retries: 0 } }
faults:
  - { at: 5s, do: partition, target: broker-1, from: followers(orders-0), for: 5s }
  - { at: 6.9s, do: kill, target: broker-1, for: 80s }
  - { at: 50s, do: reassign, partition: orders-0, replicas: [4, 1, 2, 3] }
  - { at: 65s, do: elect-preferred }
  - { at: 95s, do: stop, target: broker-4, for: 10s }
expect: [lost-write, diverged-replicas]
