title: With acks=1, the leader is cut off from the cluster but not from its producer
description: >
  Nothing tells the leader that it has been replaced. It acknowledges records that
  nobody copies, until its attempt to shrink the ISR blocks on ZooKeeper. When the
  network heals it truncates them all.
source: https://jack-vanlightly.com/blog/2018/9/14/how-to-lose-messages-on-a-kafka-cluster-part1
category: by-design
release: "2.3"
duration: 60s
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, rate: 100, config: { acks: 1, retries: 0 } }
faults:
  - { at: 10s, do: partition, target: leader(orders-0), from: [brokers, metadata], for: 45s }
expect: [lost-write]
safeConfig: { acks: all }
