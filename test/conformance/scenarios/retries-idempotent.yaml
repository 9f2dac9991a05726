title: Acknowledgements are held up, and an idempotent producer sends again
release: "4.1"
duration: 7s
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
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
producers:
  shop:
    topic: orders
    rate: 20
    config:
      acks: all
      retries: 1000
      enable.idempotence: true
      request.timeout.ms: 2000
      metadata.max.age.ms: 3000
faults:
  - { at: 2s, do: delay, target: shop, responses: Produce, for: 3s }
