title: The last replica in the ISR loses its page cache, and is elected again
description: >
  Both followers leave the ISR, each holding every committed record. The leader then loses power
  before its log is flushed. It is still the only replica on record as in sync, so it leads again
  with a shorter log, and the followers cut theirs to match. One power cut is enough.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-966%3A+Eligible+Leader+Replicas
category: published-bug
release: "2.8"
duration: 70s
settle: 30s
brokers: 4
controller: broker-4
config: { unclean.leader.election.enable: false }
topics:
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
faults:
  - { at: 5s, do: stop, target: broker-3, for: 50s }
  - { at: 10s, do: stop, target: broker-2, for: 45s }
  - { at: 15s, do: power-loss, target: broker-1, loses: all, for: 30s }
expect: [lost-write]
fixedIn: "4.1"
fixedBy: eligibleLeaderReplicas
