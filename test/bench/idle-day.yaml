title: A day that is almost idle, on KRaft
release: "4.1"
duration: 1d
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, rate: 0.01 }
consumers:
  billing: { topic: orders, config: { group.id: billing, auto.offset.reset: earliest } }
