title: A partition of 2 MB moves to another broker at 150 kB a second
release: "4.4"
duration: 22s
settle: 25s
controllers: 1
config:
  broker.session.timeout.ms: 2000
  broker.heartbeat.interval.ms: 400
  replica.lag.time.max.ms: 3000
  replica.socket.timeout.ms: 3000
  replica.fetch.max.bytes: 65536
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
  backfill:
    topic: orders
    rate: 20
    records: 40
    valueBytes: 50000
    config: { acks: 1 }
faults:
  - { at: 4s, do: reassign, partition: orders-0, replicas: [1, 3], throttle: 150kB/s }
