title: A live group waits out the default retention of its offsets
release: "0.11.0"
duration: 2d
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, records: 100, config: { acks: all } }
  later: { topic: orders, start: 47h, records: 100, config: { acks: all } }
consumers:
  billing: { topic: orders, commit: sync, sink: plain, config: { group.id: billing, auto.offset.reset: earliest } }
faults:
  - { at: 46h, do: stop, target: billing, for: 10s }
expect: [duplicate-processing]
