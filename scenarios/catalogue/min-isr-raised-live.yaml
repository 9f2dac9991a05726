title: Min ISR is raised for the whole cluster, and a topic with two replicas stops at the next restart
description: >
  The change needs no restart, and nothing fails when it is made. But it reaches every topic that has no value
  of its own, and one with two replicas now has none to spare. When a broker is next stopped, orders carries on
  and clicks refuses every write. A topic's own value outranks the cluster's; a third replica is the safer cure.
source: https://kafka.apache.org/documentation/#dynamicbrokerconfigs
category: by-design
release: "4.4"
duration: 60s
maxOutage: 15s
topics:
  orders: { replicas: [[1, 2, 3]] }
  clicks: { replicas: [[1, 2]] }
producers:
  shop: { topic: orders, rate: 2, config: { acks: all, retries: 0 } }
  site: { topic: clicks, rate: 2, config: { acks: all, retries: 0 } }
faults:
  - { at: 10s, do: set-config, config: { min.insync.replicas: 2 } }
  - { at: 20s, do: stop, target: broker-2, for: 30s }
expect: [outage]
safeConfig: { min.insync.replicas: 1 }
