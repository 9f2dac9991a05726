title: An upgraded cluster has the fix for the last replica standing, but nobody has turned it on
description: >
  The binaries are new, and the feature levels are still those of 3.9, as a rolling upgrade leaves them. So there
  are no eligible leader replicas. The last replica in the ISR loses power, leads again with a shorter log, and
  its followers cut theirs to match. To see the upgrade finished first, add --fault "set-feature release 4.4 at 1s".
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-966%3A+Eligible+Leader+Replicas
category: published-bug
release: "4.4"
features: { metadata.version: "3.9" }
duration: 70s
settle: 30s
topics:
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
faults:
  - { at: 5s, do: stop, target: broker-3, for: 50s }
  - { at: 10s, do: stop, target: broker-2, for: 45s }
  - { at: 15s, do: power-loss, target: broker-1, loses: all, for: 30s }
expect: [lost-write]
