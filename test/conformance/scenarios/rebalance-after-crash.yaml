title: A member of a group dies, and the other takes over its partition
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
topics:
  orders: { replicas: [[1, 2, 3], [2, 3, 1]] }
producers:
  shop:
    topic: orders
    rate: 20
    keys: 5
    config:
      acks: all
      request.timeout.ms: 2000
      metadata.max.age.ms: 3000
consumers:
  billing:
    topic: orders
    instances: 2
    commit: sync
    config:
      group.id: billing
      max.poll.interval.ms: 3000
      auto.offset.reset: earliest
      session.timeout.ms: 2000
      heartbeat.interval.ms: 500
      request.timeout.ms: 4000
      metadata.max.age.ms: 3000
faults:
  - { at: 5s, do: kill, target: billing-1 }
