title: A cluster goes from 3.9 to 4.4 under load, and then has eligible leader replicas
release: "3.9"
duration: 54s
settle: 25s
controllers: 3
config:
  broker.session.timeout.ms: 2000
  broker.heartbeat.interval.ms: 400
  replica.lag.time.max.ms: 3000
  replica.socket.timeout.ms: 3000
topics:
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
producers:
  shop:
    topic: orders
    rate: 10
    config:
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
  - { at: 1s, do: upgrade, target: controllers, release: "4.4" }
  - { at: 20s, do: upgrade, target: brokers, release: "4.4" }
  - { at: 47s, do: set-feature, release: "4.4" }
  # Only with the new levels is the second of these still eligible to lead. They come back one by one.
  - { at: 49s, do: stop, target: broker-2 }
  - { at: 50s, do: stop, target: broker-3, for: 1s }
