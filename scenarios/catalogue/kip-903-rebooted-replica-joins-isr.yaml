title: A late request lets a broker with an empty disk into the ISR
description: >
  Broker 2 catches up, and the leader's request to add it to the ISR is held up. Meanwhile it comes
  back with a blank disk. The request does not say which life of broker 2 it is about, so the controller
  grants it. When the leader fails, broker 2 is elected with nothing.
source: https://issues.apache.org/jira/browse/KAFKA-14139
category: published-bug
release: "2.8"
duration: 80s
controller: broker-3
config: { unclean.leader.election.enable: false }
topics:
  orders: { replicas: [[1, 2]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
faults:
  - { at: 5s, do: stop, target: broker-2, for: 10s }
  - { at: 14s, do: delay, target: broker-1, requests: [AlterIsr], for: 29s, optional: true }
  - { at: 17s, do: wipe, target: broker-2, for: 22s }
  - { at: 18s, do: partition, target: broker-2, from: broker-1, for: 30s }
  - { at: 42s, when: isr-expand, do: kill, target: broker-1, for: 30s }
expect: [lost-write]
fixedIn: "4.0"
fixedBy: brokerEpochInIsrChange
# The report of a new disk raises the partition epoch, which makes the late request stale.
maskedBy: [directoryIds]
