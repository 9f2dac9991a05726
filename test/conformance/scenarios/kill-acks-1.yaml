title: With acks=1, the leader is killed a second ahead of its followers
release: "4.1"
duration: 8s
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
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop:
    topic: orders
    rate: 20
    config:
      acks: 1
      retries: 0
      enable.idempotence: false
      request.timeout.ms: 2000
      metadata.max.age.ms: 3000
consumers:
  billing:
    topic: orders
    config:
      auto.offset.reset: earliest
      session.timeout.ms: 2000
      heartbeat.interval.ms: 500
      request.timeout.ms: 4000
      metadata.max.age.ms: 3000
faults:
  - { at: 2s, do: partition, target: leader(orders-0), from: followers(orders-0), for: 4s }
  - { at: 3025ms, do: kill, target: leader(orders-0), for: 3s }
