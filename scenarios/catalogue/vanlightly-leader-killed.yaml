title: With acks=1, the leader is killed a little ahead of its followers
description: >
  The leader acknowledges each record as soon as it has appended it. Its followers
  are a few milliseconds behind when it dies, and one of them takes over without the
  records that it had not fetched.
source: https://jack-vanlightly.com/blog/2018/9/14/how-to-lose-messages-on-a-kafka-cluster-part1
category: by-design
release: "2.3"
duration: 20s
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, rate: 500, config: { acks: 1, retries: 0 } }
faults:
  - { at: 2s, do: slow-network, target: brokers, from: brokers, by: 25ms }
  - { at: 5s, when: ack, do: kill, target: leader(orders-0) }
expect: [lost-write]
safeConfig: { acks: all }
