title: The ISR shrinks to the leader alone, and then the leader is lost
description: >
  Cut off from its followers, the leader drops them all from the ISR and goes on
  acknowledging acks=all writes that only it holds. When it loses ZooKeeper too, a
  follower that lacks them is elected. Unclean election was on by default until 0.11.0.
source: https://aphyr.com/posts/293-jepsen-kafka
category: by-design
release: "0.8.2"
duration: 100s
brokers: 5
controller: broker-5
topics:
  orders: { replicas: [[1, 2, 3, 4, 5]] }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
faults:
  - { at: 5s, do: partition, target: broker-1, from: brokers, for: 85s }
  - { at: 60s, do: partition, target: broker-1, from: metadata, for: 30s }
expect: [lost-write]
fixedIn: "0.11.0"
safeConfig: { min.insync.replicas: 2, unclean.leader.election.enable: false }
