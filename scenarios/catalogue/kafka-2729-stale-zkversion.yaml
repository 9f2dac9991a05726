title: A deposed controller's late write freezes the ISR
description: >
  The controller pauses while removing a dead follower from the ISR, and finishes the write after
  an operator has made another take over. The leader ignores its message, so the leader's version
  of the partition state is stale for good: it cannot shrink the ISR, and acks=all writes wait.
source: https://issues.apache.org/jira/browse/KAFKA-2729
category: published-bug
release: "0.11.0"
duration: 200s
maxOutage: 80s
brokers: 4
controller: broker-4
config: { replica.lag.time.max.ms: 20000 }
topics:
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, rate: 2, config: { acks: all, retries: 0, max.in.flight.requests.per.connection: 1 } }
faults:
  - { at: 6s, do: kill, target: broker-3 }
  - { when: broker-failure, do: pause, target: controller, for: 2s }
  - { when: broker-failure, after: 500ms, do: move-controller }
expect: [outage, stuck-replica]
fixedIn: "2.1"
fixedBy: controllerZkFencing
