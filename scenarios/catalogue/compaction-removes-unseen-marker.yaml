title: Compaction removes an abort marker that a replica never saw, and aborted records are read
description: >
  Broker 2 copies the start of a transaction, and is then away for longer than delete.retention.ms. The transaction aborts,
  and the leader's cleaner removes its records and then its marker. Broker 2 comes back and copies the gap, so it takes
  those records for part of the producer's next transaction, which commits. Once it leads, a read_committed consumer gets them.
  It has been seen on real Kafka 4.4.0.
source: https://www.redpanda.com/blog/kafka-log-compaction-bug-fix-streaming
category: published-bug
release: "4.4"
duration: 70s
brokers: 4
controller: broker-4
config:
  log.cleaner.enable: true
  log.cleaner.backoff.ms: 1000
  unclean.leader.election.enable: false
  transaction.state.log.num.partitions: 1
topics:
  __transaction_state: { replicas: [[4, 3, 1]] }
  orders:
    replicas: [[1, 2, 3]]
    config:
      min.insync.replicas: 2
      cleanup.policy: compact
      segment.ms: 1000
      segment.bytes: 1048576
      min.cleanable.dirty.ratio: 0.01
      delete.retention.ms: 2000
producers:
  shop:
    topic: orders
    start: 2s
    rate: 1
    records: 15
    keys: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o]
    transaction: { records: 5, abortEvery: 2 }
    config: { transactional.id: shop, retries: 1000 }
  # Before 3.1 a marker ages with its segment, so these records keep the segments too large to merge.
  busy: { topic: orders, rate: 2, records: 80, keys: 1000, valueBytes: 300000, config: { acks: all, retries: 0 } }
consumers:
  billing:
    topic: orders
    start: 60s
    config: { auto.offset.reset: earliest, isolation.level: read_committed }
faults:
  - { at: 8.5s, do: stop, target: broker-2, for: 35s }
  - { at: 55s, do: stop, target: broker-1 }
expect: [aborted-read, torn-transaction]
