title: A day that is almost idle, on KRaft
release: "4.1"
duration: 1d
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, records: 100 }
  later: { topic: orders, start: 23h, records: 100 }
consumers:
  billing: { topic: orders, config: { group.id: billing, auto.offset.reset: earliest } }
