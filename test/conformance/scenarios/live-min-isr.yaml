title: With a follower down, min.insync.replicas is raised and lowered, for the topic and for the cluster
release: "4.4"
duration: 10s
settle: 25s
controllers: 1
config:
  broker.session.timeout.ms: 2000
  broker.heartbeat.interval.ms: 400
  replica.lag.time.max.ms: 3000
  replica.socket.timeout.ms: 3000
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop:
    topic: orders
    rate: 4
    config:
      acks: all
      retries: 0
      enable.idempotence: false
      request.timeout.ms: 2000
      metadata.max.age.ms: 3000
faults:
  - { at: 1s, do: stop, target: broker-3 }
  # Each change turns the sends from accepted to refused, or back. It falls between two sends, since a write
  # that is waiting for its followers as the minimum rises holds up the connection until it times out.
  - { at: 3050ms, do: set-config, topic: orders, config: { min.insync.replicas: 3 } }
  - { at: 4050ms, do: set-config, topic: orders, unset: min.insync.replicas }
  - { at: 5050ms, do: set-config, config: { min.insync.replicas: 3 } }
  - { at: 6050ms, do: set-config, topic: orders, config: { min.insync.replicas: 2 } }
  - { at: 7050ms, do: set-config, topic: orders, unset: min.insync.replicas }
  - { at: 8050ms, do: set-config, config: { min.insync.replicas: 2 } }
