title: The offsets topic is created with one replica
description: >
  The first consumer arrives while two of three brokers are down, and the offsets topic is created
  with one replica instead of the three configured. When that broker later fails, the data is still
  online, but no group has a coordinator, and a consumer that restarts cannot get going.
source: https://issues.apache.org/jira/browse/KAFKA-3959
category: published-bug
release: "0.10.2"
duration: 200s
maxOutage: 60s
config: { offsets.topic.replication.factor: 3, offsets.topic.num.partitions: 5, unclean.leader.election.enable: false }
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop: { topic: orders, rate: 1, config: { acks: all, retries: 100 } }
consumers:
  billing:
    topic: orders
    start: 3s
    config:
      group.id: billing
      auto.offset.reset: earliest
      request.timeout.ms: 30000
      # For the 0.8.2 consumer, whose offsets are otherwise in ZooKeeper.
      offsets.storage: kafka
      dual.commit.enabled: false
faults:
  - { at: 1.5s, do: stop, target: [broker-2, broker-3], for: 8s }
  - { at: 30.5s, do: stop, target: broker-1 }
  - { at: 35s, do: kill, target: billing, for: 1s }
expect: [outage]
fixedIn: "0.11.0"
fixedBy: offsetsTopicNeedsAllReplicas
