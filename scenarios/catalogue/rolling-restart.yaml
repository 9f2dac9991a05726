title: Every controller and broker is restarted in turn, and no client is the worse
description: >
  Each node is shut down cleanly, and the next waits until it is back in sync. Leaders hand over before they
  go, the idempotent producer retries, and the group follows its coordinator. Nothing is lost or repeated,
  and no client waits for as long as five seconds.
source: https://kafka.apache.org/documentation/#basic_ops_restarting
release: "4.1"
duration: 60s
maxOutage: 5s
config: { offsets.topic.num.partitions: 3 }
topics:
  orders: { partitions: 3, replicas: 3, config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, start: 11s, rate: 20, keys: 12 }
consumers:
  billing:
    topic: orders
    instances: 2
    sink: plain
    commit: sync
    config: { group.id: billing, group.protocol: consumer, auto.offset.reset: earliest }
faults:
  - { at: 12s, do: rolling-restart, target: [controllers, brokers] }
