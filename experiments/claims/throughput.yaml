sequential-beats-random:
  claim: A disk that appends at about 50 MB/s manages only about 300 kB/s of scattered writes, and Kafka appends.
  experiment: >-
    A disk seeks in 13 ms and transfers 50 MB/s. Producers offer it more than that in 4 KiB records: once as Kafka
    writes by default, and once with every record flushed to one of eight files.
  set:
    duration: 3s
    capacity: { seek: 13ms, transfer: 50MB/s, pageCache: 60MB }
    disk.fsync: 0
    topics.orders.replicas: [[1]]
    producers.shop: { topic: orders, valueBytes: 4096, config: { acks: 1, buffer.memory: 4000000 } }
  runs:
    appending: { producers.shop.rate: 15000, batch.size: 200000, linger.ms: 5 }
    scattered:
      topics.orders.replicas: [[1], [1], [1], [1], [1], [1], [1], [1]]
      producers.shop.rate: 200
      producers.shop.keys: 100
      batch.size: 0
      flush.messages: 1
  measures:
    bytes: { says: bytes written a second, first: result.metrics.BytesInPerSec }
  holds: [appending.bytes > 40000000, appending.bytes < 60000000, scattered.bytes > 200000, scattered.bytes < 400000]

zero-copy-reads:
  claim: A fetch goes from the page cache to the network without being copied through the broker's process.
  experiment: A consumer and two followers fetch in plain text in one run, and over TLS in another.
  remark: With TLS the broker must read the records to encrypt them. 0.8.2 has no TLS.
  use: [reader]
  set: { duration: 2s, capacity: true, producers.shop.rate: 500, producers.shop.valueBytes: 50000, acks: 1 }
  runs:
    plain: { network.bandwidth: 10Gbit/s }
    tls: { network.bandwidth: 10Gbit/s, security.protocol: SSL, security.inter.broker.protocol: SSL }
  measures:
    copies:
      { says: copies into or out of the process for each byte fetched, first: result.metrics.copies-per-fetched-byte }
    idle:
      { says: share of time that the network threads were idle, first: result.metrics.NetworkProcessorAvgIdlePercent }
  given: [read > 0]
  holds: [plain.copies == 0]

broker-recompresses:
  claim: A leader unpacks each compressed batch to give it offsets, and compresses it again.
  experiment: A producer sends gzip batches to a topic with default settings, and to one that asks for snappy.
  remark: From 0.10.0 it still unpacks a batch to validate it, but stores it as it came unless the topic names another codec.
  set:
    duration: 2s
    capacity: true
    producers.shop: { topic: orders, rate: 500, config: { compression.type: gzip, linger.ms: 100 } }
  runs:
    default: {}
    other-codec: { topics.orders.config.compression.type: snappy }
  measures:
    repacked: { says: batches that the leader compressed again, first: result.metrics.recompressed-batches }
    ratio: { says: sent size as a share of the original, first: result.metrics.compression-rate-avg }
  given: [ratio < 1]
  holds: [default.repacked > 0]

million-tps-from-batching:
  claim: One broker can take a million records a second, and batching is what makes that possible.
  experiment: Two producers offer 1.2 million records of 100 bytes a second to one broker on a 10 Gbit/s link, with no batching and with 1 ms of it.
  set:
    duration: 1.1s
    capacity: true
    brokers: 1
    controller: broker-1
    network.bandwidth: 10Gbit/s
    topics.orders.replicas: 1
    producers.shop: { topic: orders, start: 1s, rate: 600000, instances: 2, config: { acks: 1, linger.ms: 1 } }
  runs:
    single: { batch.size: 0, producers.shop.records: 5000 }
    batched: { batch.size: 131072 }
  holds: [batched.rate >= 1000000, 10 * single.rate < batched.rate]

partitions-from-throughput:
  claim: To keep up with 1 GB/s, when a consumer manages 50 MB/s, a group needs at least 20 partitions.
  experiment: Just under 1 GB/s arrives in 100 kB records, evenly spread. Twenty consumers take 2 ms over each, on 19 partitions and on 20.
  use: [group]
  set:
    duration: 5s
    network.bandwidth: 100Gbit/s
    switches.partitionerAskedOnce: true
    topics.orders: { replicas: 1, partitions: 19 }
    producers.shop:
      topic: orders
      start: 4s
      rate: 9900
      valueBytes: 100000
      config: { acks: 1, partitioner.class: RoundRobinPartitioner }
    consumers.billing.instances: 20
    consumers.billing.processingTime: 2ms
    consumers.billing.config.rebalance.backoff.ms: 200
    consumers.billing.config.rebalance.max.retries: 20
  runs:
    nineteen: {}
    twenty: { topics.orders.partitions: 20 }
  measures:
    lag: { says: records behind after a second, first: result.metrics.records-lag }
  holds: [nineteen.lag > 300, twenty.lag < 100]

order-costs-throughput:
  claim: Keeping records in order costs a producer most of its throughput.
  experiment: >-
    Over a 50 ms round trip, a producer has five requests in flight and no guarantee of order; or one in flight;
    or idempotence, with as many as that allows.
  remark: From 1.0 idempotence keeps the order with five in flight.
  set:
    duration: 3s
    producers.shop:
      { topic: orders, rate: 600, valueBytes: 4000, config: { acks: all, retries: 100, buffer.memory: 1000000 } }
    faults: [{ at: 0s, do: slow-network, target: shop, by: 25ms }]
  runs:
    unordered: { enable.idempotence: false }
    one-in-flight: { enable.idempotence: false, max.in.flight.requests.per.connection: 1 }
    idempotent: { enable.idempotence: true }
  holds:
    - 2 * one-in-flight.rate < unordered.rate
    - 2 * idempotent.rate < unordered.rate or idempotent.numbered == 0

throughput-tuning-recipe:
  claim: Batches of close to 1 MB, 50 ms of linger, a 64 MB buffer, snappy, acks=1, no retries and fetch.min.bytes=1024 raise throughput.
  experiment: >-
    A producer offers 50 MB/s over a 4 ms round trip, with default settings and with the recipe. Both also run under a light
    load, where the leader loses power.
  remark: The price is latency under a light load, the records that acks=1 loses, and idempotence.
  use: [quick, reader]
  set:
    duration: 1s
    capacity: true
    network.latency: 2ms
    producers.shop: { topic: orders, rate: 25000, valueBytes: 2000 }
  runs:
    default: { buffer.memory: 4000000 }
    tuned: &tuned
      batch.size: 900000
      linger.ms: 50
      buffer.memory: 67108864
      compression.type: snappy
      acks: 1
      retries: 0
      fetch.min.bytes: 1024
    default-light: &light
      duration: 10s
      producers.shop.rate: 20
      faults: [{ at: 8s, when: ack, do: power-loss, target: broker-1 }]
    tuned-light: { <<: [*tuned, *light] }
  shows: [latency, lost]
  holds: [tuned.rate > 1.5 * default.rate]
