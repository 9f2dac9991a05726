title: A deposed controller elects a leader that no broker hears of
description: >
  The controller stalls at the start of a preferred election, and an operator forces a new one.
  It then wakes and records its choice. Brokers refuse the news, so ZooKeeper names one leader
  while they follow another. When the one on record fails, the partition is left with none.
source: https://issues.apache.org/jira/browse/KAFKA-6082
category: published-bug
release: "0.11.0"
duration: 60s
brokers:
  - { id: 1 }
  - { id: 2 }
  - { id: 3 }
  - { id: 4, config: { auto.leader.rebalance.enable: true } }
controller: broker-4
config: { auto.leader.rebalance.enable: false }
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop: { topic: orders, rate: 2, config: { acks: all, retries: 0 } }
faults:
  - { at: 2s, do: reassign, partition: orders-0, replicas: [2, 1] }
  # Brokers 1 and 2 are further from ZooKeeper, so broker 3 wins the next controller election.
  - { at: 2s, do: slow-network, target: [broker-1, broker-2], from: metadata, by: 10ms, for: 10s }
  - { when: preferred-election, do: pause, target: controller, for: 2s, optional: true }
  - { when: preferred-election, after: 500ms, do: move-controller, optional: true }
  - { at: 20s, do: kill, target: broker-2, for: 30s }
expect: [no-progress, stuck-replica]
fixedIn: "2.1"
fixedBy: controllerZkFencing
