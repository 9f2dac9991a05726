title: A follower misses two leader changes, and never truncates
description: >
  Broker 2 stops hearing from the controller but keeps fetching from broker 1, which is
  deposed, truncates records that broker 2 has, and is elected again. Broker 2's fetch names
  no epoch, so it is served: the old records stay, under a matching tail, in the ISR.
source: https://issues.apache.org/jira/browse/KAFKA-6880
category: published-bug
release: "0.11.0"
duration: 60s
brokers: 4
controller: broker-4
config: { unclean.leader.election.enable: false }
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0, batch.size: 0 } }
faults:
  - { at: 7s, do: reassign, partition: orders-0, replicas: [3, 1, 2] }
  - { at: 10s, do: delay, target: broker-2, requests: [LeaderAndIsr], for: 45s, optional: true }
  - { at: 10s, do: delay, target: broker-3, from: broker-1, direction: inbound, responses: [Fetch], for: 2s }
  - { at: 11s, do: elect-preferred }
  - { at: 14s, do: stop, target: broker-3, for: 30s }
expect: [diverged-replicas]
fixedIn: "2.1"
fixedBy: fetchEpochFencing
