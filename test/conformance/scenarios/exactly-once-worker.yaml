title: A transactional worker dies after it has sent its offsets
release: "4.1"
duration: 10s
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
  offsets.topic.num.partitions: 1
  group.min.session.timeout.ms: 1000
  group.initial.rebalance.delay.ms: 300
  transaction.state.log.num.partitions: 1
  transaction.abort.timed.out.transaction.cleanup.interval.ms: 500
topics:
  orders: { replicas: [[1, 2, 3], [2, 3, 1]] }
  invoices: { replicas: [[3, 1, 2]] }
producers:
  shop:
    topic: orders
    rate: 4
    keys: 5
    config:
      acks: all
      enable.idempotence: true
      request.timeout.ms: 2000
      metadata.max.age.ms: 3000
consumers:
  worker:
    topic: orders
    instances: 2
    output: { topic: invoices, config: { transactional.id: invoicing, transaction.timeout.ms: 4000 } }
    config:
      group.id: billing
      auto.offset.reset: earliest
      session.timeout.ms: 2000
      heartbeat.interval.ms: 500
faults:
  - { at: 6s, when: txn-offsets-sent, do: kill, target: subject, for: 1s }
