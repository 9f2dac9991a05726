title: The last replica in the ISR loses its page cache
release: "4.1"
duration: 12s
settle: 25s
brokers: 4
controllers: 1
controller: broker-4
zookeeper: { tickTime: 500ms }
config:
  broker.session.timeout.ms: 2000
  broker.heartbeat.interval.ms: 400
  zookeeper.session.timeout.ms: 2000
  replica.lag.time.max.ms: 3000
  replica.socket.timeout.ms: 3000
  controller.socket.timeout.ms: 3000
  unclean.leader.election.enable: false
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
  - { at: 2s, do: stop, target: broker-3 }
  - { at: 3s, do: stop, target: broker-2 }
  - { at: 5s, do: power-loss, target: broker-1, loses: all, for: 3s }
