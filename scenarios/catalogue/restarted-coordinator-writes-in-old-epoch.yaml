title: A restarted coordinator writes in its old epoch before it has registered, and an acknowledged commit is lost
description: >
  The group's coordinator loses power and the end of its log, and is back before its session has run out. While it
  waits to register, it takes up its old leadership from the metadata log, and expires the group's member. That entry
  has the offset and epoch of a commit that the other replicas hold, so it is never truncated. When the broker leads
  again, the commit is gone. It has been seen on real Kafka 4.4.0.
source: https://github.com/apache/kafka/blob/4.1/core/src/main/scala/kafka/server/BrokerServer.scala
category: found-by-highwater
release: "4.4"
duration: 65s
controllers: 1
disk: { writebackAfter: 5s, writebackEvery: 1s }
config:
  broker.session.timeout.ms: 25000
  leader.imbalance.check.interval.seconds: 5
  min.insync.replicas: 2
  offsets.topic.num.partitions: 1
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, rate: 0.05, records: 2, config: { acks: all } }
consumers:
  billing:
    topic: orders
    commit: sync
    config: { group.id: billing, auto.offset.reset: earliest, session.timeout.ms: 6000, heartbeat.interval.ms: 2000 }
faults:
  - { at: 22s, do: power-loss, target: coordinator(billing), loses: all, for: 1s }
expect: [lost-commit, diverged-replicas]
