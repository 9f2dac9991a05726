title: A million events, for the timeline
release: "2.8"
duration: 250s
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, rate: 500, config: { acks: 1, retries: 0 } }
consumers:
  billing: { topic: orders, config: { group.id: billing, auto.offset.reset: earliest } }
faults:
  - { at: 60s, do: partition, target: leader(orders-0), from: [brokers, metadata], for: 30s }
expect: [lost-write]
