title: A late registration from a broker's earlier process keeps the running one fenced for good
description: >
  A broker crashes again while its request to register is held up. Its next process registers, and has no
  session until its first heartbeat arrives. The held request comes first, and the controller takes it for
  a newer process. Every heartbeat then gets STALE_BROKER_EPOCH, and the broker never registers again.
source: https://github.com/apache/kafka/blob/4.1/metadata/src/main/java/org/apache/kafka/controller/ClusterControlManager.java
category: found-by-highwater
release: "4.1"
duration: 30s
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop: { topic: orders, rate: 1, config: { acks: all, retries: 0, metadata.max.age.ms: 10000 } }
faults:
  - { at: 5s, do: kill, target: broker-2, for: 12s }
  - { at: 16s, do: delay, target: broker-2, requests: [BrokerRegistration], count: 1, for: 6s, optional: true }
  - { at: 18s, do: kill, target: broker-2, for: 3s }
  - { at: 20s, do: delay, target: broker-2, requests: [BrokerHeartbeat], for: 2.5s, optional: true }
expect: [stuck-replica]
