title: A zone is lost with both in-sync replicas, and the forced election drops acknowledged records
description: >
  Three replicas are spread over two zones, so one zone has two of them. While the third is down, those two
  satisfy min.insync.replicas=2, which counts replicas and not zones. Their zone is then destroyed. The partition
  has no leader until an operator forces the election of the third, which lacks all that was written without it.
source: https://kafka.apache.org/documentation/#basic_ops_racks
category: by-design
release: "4.4"
duration: 80s
brokers: [{ id: 1, rack: a }, { id: 2, rack: a }, { id: 3, rack: b }]
topics:
  orders: { replicas: [[1, 3, 2]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, rate: 2, config: { acks: all, retries: 0 } }
faults:
  - { at: 10s, do: stop, target: broker-3, for: 15s }
  - { at: 20s, do: destroy, target: rack(a) }
  - { at: 55s, do: elect-unclean, topic: orders, optional: true }
  - { at: 56s, do: set-config, topic: orders, config: { min.insync.replicas: 1 } }
expect: [lost-write]
# A third zone, with one replica in each, would also do, and would not stop writes while a broker is down.
safeConfig: { min.insync.replicas: 3 }
