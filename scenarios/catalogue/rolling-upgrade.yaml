title: A cluster is upgraded from 3.9 to 4.4 under load, and no client is the worse
description: >
  Each controller and broker is shut down cleanly and comes back on the new release, while the 3.9 clients
  carry on. Nothing is lost or repeated. The new binaries keep to the old feature levels until the last step
  raises them. Compare upgrade-without-feature-levels, where that step was left out.
source: https://kafka.apache.org/documentation/#upgrade
release: "3.9"
duration: 70s
maxOutage: 5s
config: { offsets.topic.num.partitions: 3 }
topics:
  orders: { partitions: 3, replicas: 3, config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, start: 11s, rate: 10, keys: 12 }
consumers:
  billing: { topic: orders, sink: plain, commit: sync, config: { group.id: billing, auto.offset.reset: earliest } }
faults:
  - { at: 12s, do: upgrade, release: "4.4" }
  - { at: 60s, do: set-feature, release: "4.4" }
