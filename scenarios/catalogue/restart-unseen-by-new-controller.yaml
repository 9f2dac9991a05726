title: A leader loses its page cache while there is no controller, and goes on leading
description: >
  The controller dies a little after the leader loses power. The leader is back and registered before
  the next controller takes over, and that one has no earlier registration to compare it with. So the
  leader keeps its place and its epoch with a shorter log, and its followers cut theirs to match.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-966%3A+Eligible+Leader+Replicas
category: found-by-highwater
release: "2.8"
duration: 40s
settle: 30s
brokers: 4
controller: broker-4
config: { unclean.leader.election.enable: false, zookeeper.session.timeout.ms: 6000 }
topics:
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, records: 90, config: { acks: all, retries: 0 } }
faults:
  - { at: 10s, do: power-loss, target: broker-1, loses: all, for: 9s }
  - { at: 15s, do: kill, target: controller, for: 20s }
expect: [lost-write, diverged-replicas]
fixedIn: "4.0"
