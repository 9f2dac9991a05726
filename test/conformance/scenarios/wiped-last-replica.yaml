title: The only replica in sync loses its disk, and is elected again
release: "4.1"
duration: 12s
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
  unclean.leader.election.enable: false
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop:
    topic: orders
    rate: 20
    # A send that waited for the restart would race the cold JVM's taking up its partition.
    records: 70
    config:
      acks: all
      retries: 0
      enable.idempotence: false
      request.timeout.ms: 2000
      metadata.max.age.ms: 3000
faults:
  - { at: 2s, do: stop, target: broker-2 }
  - { at: 4s, do: wipe, target: broker-1, for: 3s }
