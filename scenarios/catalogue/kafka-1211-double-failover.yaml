title: Two failovers in a row lose a record that every replica held
description: >
  Followers learn the high watermark one fetch late. When the first leader dies, broker 3
  cuts its log back to that stale mark before following the second. The second dies before
  broker 3 has fetched the record again, and broker 3, still in the ISR, is elected.
source: https://issues.apache.org/jira/browse/KAFKA-1211
category: published-bug
release: "0.10.2"
duration: 70s
controller: broker-3
config: { unclean.leader.election.enable: false }
topics:
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
faults:
  - { at: 12s, when: ack, do: kill, target: broker-1, for: 45s }
  - { at: 12s, when: { event: become-follower, node: broker-3 }, do: kill, target: broker-2, for: 25s }
expect: [lost-write]
fixedIn: "0.11.0"
fixedBy: truncateByLeaderEpoch
