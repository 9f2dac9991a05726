title: The large run for memory
release: "2.8"
duration: 100s
brokers: 30
topics:
  orders: { partitions: 1000, replicas: 3, config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, rate: 10000, keys: 100000, config: { acks: all } }
consumers:
  billing: { topic: orders, config: { auto.offset.reset: earliest } }
faults:
  - { at: 20s, do: kill, target: leader(orders-0), for: 25s }
expect: [duplicate-write, reordered-write]
