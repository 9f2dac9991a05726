title: The only replica in sync dies, and an operator has one that is behind elected
release: "4.4"
duration: 13s
settle: 25s
controllers: 1
config:
  broker.session.timeout.ms: 2000
  broker.heartbeat.interval.ms: 400
  replica.lag.time.max.ms: 3000
  replica.socket.timeout.ms: 3000
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop:
    topic: orders
    rate: 20
    config:
      acks: all
      retries: 0
      enable.idempotence: false
      request.timeout.ms: 2000
      metadata.max.age.ms: 3000
consumers:
  billing:
    topic: orders
    config:
      auto.offset.reset: earliest
      request.timeout.ms: 4000
      metadata.max.age.ms: 3000
faults:
  - { at: 2s, do: stop, target: broker-2, for: 2s }
  - { at: 4s, do: kill, target: broker-1 }
  - { at: 11s, do: elect-unclean, partition: orders-0 }
