change: A reassignment that completes puts every target replica in the ISR.
area: controller
file: model/kraft/partition-change.ts
find: "isDone ? { replicas, isr, "
replace: "isDone ? { replicas, isr: replicas, "
scenario:
  release: "4.4"
  duration: 20s
  brokers: 4
  config: { replica.lag.time.max.ms: 4000 }
  topics:
    orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
  producers:
    shop: { topic: orders, rate: 2 }
  faults:
    - { at: 2s, do: partition, target: broker-2, from: broker-1, for: 15s }
    - { at: 12s, do: reassign, partition: orders-0, replicas: [2, 3, 4] }
