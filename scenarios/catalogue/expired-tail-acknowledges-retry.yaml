title: A leader acknowledges a retry as a duplicate of a record that was never replicated
description: >
  Broker 1 is cut off, and appends a record that nobody copies. Broker 2 takes over, writes another at that offset, and retention
  removes that. When broker 1 returns, its log ends where broker 2's starts, so it truncates nothing and keeps its producer state.
  Once it leads again, it takes the first producer's retry for a duplicate, and acknowledges a record that no consumer could ever get.
  It has been seen on real Kafka 4.4.0.
source: https://github.com/apache/kafka/blob/4.3.1/storage/src/main/java/org/apache/kafka/storage/internals/epoch/LeaderEpochFileCache.java
category: found-by-highwater
release: "4.4"
duration: 60s
controller: broker-3
config:
  unclean.leader.election.enable: false
  log.retention.check.interval.ms: 1000
topics:
  orders:
    replicas: [[1, 2, 3]]
    config: { min.insync.replicas: 2, retention.ms: 5000 }
producers:
  shop:
    topic: orders
    start: 2s
    rate: 0.5
    records: 2
    config: { acks: all, enable.idempotence: true }
  till:
    topic: orders
    start: 23s
    records: 1
    config: { acks: all }
faults:
  - { at: 3s, do: partition, target: broker-1, from: [broker-2, broker-3, controller, till], for: 37s }
  - { at: 3s, do: partition, target: shop, from: [broker-2, broker-3], for: 53s }
  - { at: 52s, do: elect-preferred }
expect: [lost-write]
