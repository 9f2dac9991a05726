title: The controller misses a broker's restart, and never gives it its partitions
description: >
  The leader restarts during a short pause of the controller, which then lists the brokers,
  finds the same ids as before, and does nothing. The restarted broker is still the leader on
  record, but has not been told so, and serves nothing.
source: https://issues.apache.org/jira/browse/KAFKA-7235
category: published-bug
release: "0.11.0"
duration: 30s
controller: broker-3
config: { controlled.shutdown.enable: false }
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
faults:
  - { at: 10s, do: pause, target: controller, for: 2s }
  - { at: 10.5s, do: stop, target: broker-1, for: 1s }
expect: [no-progress]
fixedIn: "2.2"
fixedBy: brokerEpochs
