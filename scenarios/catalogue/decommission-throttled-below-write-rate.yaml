title: A decommission is throttled below the write rate, and the broker is removed before its replica has moved
description: >
  The throttle limits all that a new replica copies, new records included, so broker 4 falls ever further behind.
  Broker 3 is removed as planned, which leaves two replicas in sync. The next routine restart leaves one, and
  writes stop. With a throttle well above the write rate, the move ends in time and the restart goes unnoticed.
source: https://kafka.apache.org/documentation/#rep-throttle
category: by-design
release: "4.4"
duration: 100s
maxOutage: 15s
brokers: 4
topics:
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, rate: 4, valueBytes: 50000, config: { acks: all, retries: 0 } }
faults:
  # It is not meant to finish while the load goes on.
  - { at: 20s, do: decommission, target: broker-3, throttle: 100KB/s, optional: true }
  - { at: 50s, do: destroy, target: broker-3, optional: true }
  - { at: 70s, do: stop, target: broker-2, for: 25s }
expect: [outage]
