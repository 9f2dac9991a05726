title: The leader shuts down in the controlled way, and leads again after a preferred election
release: "4.1"
duration: 13s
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
  auto.leader.rebalance.enable: false
topics:
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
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
faults:
  - { at: 2s, do: stop, target: leader(orders-0), for: 3s }
  - { at: 2s, when: isr-expand, after: 500ms, do: elect-preferred }
