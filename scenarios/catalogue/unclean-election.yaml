title: A replica that is out of sync is elected, and committed records go
description: >
  The follower is down while the leader commits alone. Then the leader dies and the
  follower returns. With unclean election on, Kafka prefers a leader that lacks those
  records to no leader, and the old leader later truncates to match it. Before 3.9
  a KRaft controller ignores the setting, and only an operator can force such an election.
source: https://kafka.apache.org/documentation/#design_uncleanleader
category: by-design
release: "2.8"
duration: 70s
controller: broker-3
topics:
  orders: { replicas: [[1, 2]], config: { unclean.leader.election.enable: true } }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
faults:
  - { at: 10s, do: stop, target: broker-2, for: 15s }
  - { at: 20s, do: kill, target: broker-1, for: 35s }
expect: [lost-write]
safeConfig: { unclean.leader.election.enable: false }
