# What every experiment starts from. Broker 4 holds no replica, so on ZooKeeper the controller outlives the faults.
scenario:
  release: "4.1"
  duration: 20s
  brokers: 4
  controller: broker-4
  topics:
    orders: { replicas: [[1, 2, 3]] }
  producers:
    shop: { topic: orders }

presets:
  # The same short timeouts on every release, for claims that are not about the defaults.
  quick:
    config.replica.lag.time.max.ms: 2000
    config.zookeeper.session.timeout.ms: 4000
    config.broker.session.timeout.ms: 4000
    config.broker.heartbeat.interval.ms: 1000
    config.unclean.leader.election.enable: false
  reader:
    consumers.billing: { topic: orders, config: { auto.offset.reset: earliest } }
  group:
    config.offsets.topic.num.partitions: 1
    config.group.initial.rebalance.delay.ms: 500
    consumers.billing:
      topic: orders
      config: { group.id: billing, auto.offset.reset: earliest, session.timeout.ms: 6000, heartbeat.interval.ms: 1000 }
  transactions:
    config.transaction.state.log.num.partitions: 1
    producers.shop.config.transactional.id: shop
    consumers.billing: { topic: orders, config: { auto.offset.reset: earliest, isolation.level: read_committed } }
  # Broker 2 takes over at 8 s with records that broker 3 lacks, so its high watermark is below the end of its log.
  stalled-failover:
    duration: 14s
    config.replica.lag.time.max.ms: 30000
    config.replica.high.watermark.checkpoint.interval.ms: 500
    config.broker.session.timeout.ms: 3000
    config.broker.heartbeat.interval.ms: 500
    producers.shop.config: { acks: 1, retries: 10 }
    faults:
      - { at: 6s, do: delay, target: broker-3, from: [broker-1, broker-2], responses: [Fetch] }
      - { at: 8s, do: stop, target: broker-1 }

measures:
  refused: { says: settings refused (1 is yes), first: result.refused }
  acked: { says: records acknowledged, first: result.records.acked }
  failed: { says: sends that failed, first: result.records.failed }
  read: { says: records read, first: result.records.read }
  lost: { says: acknowledged records lost, first: result.anomalies.lost-write }
  doubled: { says: extra copies in the log, first: result.anomalies.duplicate-write }
  reordered: { says: records out of order, first: result.anomalies.reordered-write }
  skipped: { says: records never processed, first: result.anomalies.skipped-record }
  repeated: { says: records processed twice, first: result.anomalies.duplicate-processing }
  retried: { says: times that a record was sent again, first: result.metrics.record-retry-total }
  rate: { says: records acknowledged a second, first: result.metrics.records-acked-rate }
  readRate: { says: records processed a second, first: result.metrics.records-consumed-rate }
  latency: { says: median send latency in ms, first: result.metrics.send-latency-p50-ms }
  outage: { says: longest stop in writes in ms, first: result.metrics.write-outage-ms }
  faults: { says: faults that fired, count: fault-start }
  numbered:
    says: produce requests with sequence numbers
    count: request
    where: { api: Produce, partitions.0.batch.producer.baseSequence: ">= 0" }
  askedAcks: { says: acks in the produce requests (-1 is all), first: request.acks, where: { api: Produce } }
  committed: { says: transactions committed, count: transaction, where: { step: committed, phase: any } }
  newLeader:
    says: the broker that took over
    first: partition-state.state.leader
    where: { partition: orders-0, state.leader: "> 1" }
  shrinks:
    says: times that broker 3 left the ISR
    count: partition-state
    where: { partition: orders-0, previous.isr: has 3, state.isr: lacks 3 }
  shrinkAfter:
    says: seconds from the fault until broker 3 left the ISR
    first: partition-state.sinceFault
    where: { partition: orders-0, state.isr: lacks 3 }
