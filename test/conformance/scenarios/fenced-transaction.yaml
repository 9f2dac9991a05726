title: A producer pauses in a transaction until its coordinator fences it
release: "4.1"
duration: 14s
settle: 25s
controllers: 1
controller: broker-3
zookeeper: { tickTime: 500ms }
config:
  broker.session.timeout.ms: 2000
  broker.heartbeat.interval.ms: 400
  zookeeper.session.timeout.ms: 2000
  replica.lag.time.max.ms: 3000
  replica.socket.timeout.ms: 3000
  controller.socket.timeout.ms: 3000
  transaction.state.log.num.partitions: 1
  transaction.abort.timed.out.transaction.cleanup.interval.ms: 500
topics:
  orders: { replicas: [[1, 2, 3], [2, 3, 1]] }
producers:
  shop:
    topic: orders
    rate: 10
    keys: 5
    transaction: { records: 10 }
    config:
      transactional.id: shop
      transaction.timeout.ms: 2000
      request.timeout.ms: 2000
      metadata.max.age.ms: 3000
consumers:
  billing:
    topic: orders
    config:
      isolation.level: read_committed
      auto.offset.reset: earliest
      session.timeout.ms: 2000
      heartbeat.interval.ms: 500
      request.timeout.ms: 4000
      metadata.max.age.ms: 3000
faults:
  - { at: 7s, when: txn-begin, after: 425ms, do: pause, target: shop, for: 4s }
