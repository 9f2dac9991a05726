keyless-round-robin:
  claim: Records without a key go to the partitions in turn.
  experiment: 300 small records with no key are sent to six partitions, with 20 ms of linger.
  remark: From 2.4 they stay on one partition for a batch, and from 3.3 for batch.size bytes.
  set:
    duration: 3s
    topics.orders: { partitions: 6, replicas: 3 }
    producers.shop: { topic: orders, start: 1s, rate: 200, records: 300, config: { linger.ms: 20 } }
  measures:
    together: { says: records on the same partition as the one before, count: record, where: { isWithPrevious: true } }
  given: [acked == 300]
  holds: [together == 0]

same-key-same-partition:
  claim: A partition that the application names is used. Otherwise a key goes to the same partition each time, while their number stays the same.
  experiment: Twenty keys are sent again and again to three partitions; then with a partition named; then with a fourth added halfway.
  set:
    duration: 6s
    topics.orders: { partitions: 3, replicas: 3 }
    producers.shop: { topic: orders, rate: 20, keys: 20, config: { metadata.max.age.ms: 500 } }
  runs:
    by-key: {}
    named: { producers.shop.partition: 2 }
    grown: { faults: [{ at: 3s, do: add-partitions, topic: orders, partitions: 4 }] }
  measures:
    moved: { says: keys that changed partition, distinct: record.key, where: { hasMoved: true } }
    used: { says: partitions written to, distinct: record.partition }
  holds: [by-key.moved == 0, by-key.used == 3, named.used == 1]

producer-asks-zookeeper:
  claim: A producer finds a partition's leader by asking ZooKeeper.
  experiment: The producer is cut off from ZooKeeper, or from the controllers, and then the leader shuts down.
  remark: It asks any broker.
  set:
    duration: 8s
    retries: 10
    faults:
      - { at: 0s, do: partition, target: shop, from: metadata }
      - { at: 3s, do: stop, target: broker-1 }
  measures:
    found:
      { says: produce requests that reached the new leader, count: request, where: { api: Produce, node: broker-2 } }
  given: [newLeader == 2]
  holds: [found == 0]

send-pipeline-order:
  claim: A record is serialized, then given a partition, then put in a buffer, from which another thread sends it.
  experiment: >-
    The key 3 is sent as a string and as an integer: only a partitioner that sees the serialized bytes can tell them apart.
    The producer's requests are held from 1 s on, and it has memory for four batches.
  remark: Interceptors, where there are any, come before all of these.
  set:
    duration: 4s
    topics.orders: { partitions: 7, replicas: 3 }
    producers.shop:
      { topic: orders, rate: 50, keys: ["3"], valueBytes: 1000, config: { acks: 1, buffer.memory: 65536 } }
    faults: [{ at: 1s, do: delay, target: shop, requests: [Produce] }]
  runs:
    string: {}
    integer: { key.serializer: IntegerSerializer }
  measures:
    partition: { says: the partition chosen, first: record.partitionIndex }
    buffered: { says: calls to send while nothing got through, count: record, where: { at: "> 1" } }
  holds:
    - string.partition < integer.partition or string.partition > integer.partition
    - buffered > 1
    - buffered < 70

acks-all-can-duplicate:
  aliases: [retries-cause-duplicates]
  claim: If the leader dies after a record is replicated but before it answers, the producer's retry stores the record twice.
  experiment: The leader loses power as it commits a record. The producer has acks=all and retries, with idempotence left to its default, and turned off.
  remark: Idempotence prevents it, and is the default from 3.0.1.
  use: [quick]
  set: &lost-answer
    producers.shop.config: { acks: all, retries: 2147483647 }
    faults: [{ at: 3s, when: commit, do: power-loss, target: broker-1, for: 8s }]
  runs:
    default: {}
    not-idempotent: { enable.idempotence: false }
  given: [retried > 0]
  holds: [default.doubled > 0]

idempotence-dedups-retries:
  claim: With idempotence a broker knows a retried batch by its producer id and sequence number, and stores it once.
  experiment: The leader loses power as it commits a record, so the retry goes to its successor.
  remark: It needs 0.11.0. A broker remembers each producer's last five batches (one in 0.11.0).
  use: [quick]
  set: *lost-answer
  runs:
    idempotent: { enable.idempotence: true }
    not-idempotent: { enable.idempotence: false }
  given: [not-idempotent.doubled > 0, retried > 0]
  holds: [idempotent.doubled == 0]

idempotence-ends-at-restart:
  claim: Idempotence does not reach across a restart of the producer.
  experiment: An idempotent producer crashes as its record is committed, and its next process sends that record again.
  set:
    duration: 8s
    producers.shop: { topic: orders, resend: true, config: { acks: all, enable.idempotence: true } }
    faults: [{ at: 3s, when: commit, do: kill, target: shop, for: 1s }]
  holds: [doubled > 0]

retries-absorb-transient-errors:
  claim: With retries on, an application never sees an error that could have been retried.
  experiment: The only replica is down for 150 s, and the producer has unlimited retries.
  remark: Batches expire whatever retries says. The 0.8.2 producer has no expiry, and waits for ever.
  use: [quick]
  set:
    duration: 160s
    topics.orders.replicas: [[1]]
    producers.shop:
      { topic: orders, rate: 1, records: 10, config: { acks: all, retries: 2147483647, retry.backoff.ms: 1000 } }
    faults: [{ at: 5s, do: kill, target: broker-1, for: 150s }]
  given: [acked > 0, faults == 1]
  holds: [failed == 0]

longer-timeout-fewer-duplicates:
  claim: On a poor network, and without idempotence, a longer timeout makes duplicates rarer.
  experiment: Replication stalls three times, for up to 2 s. The producer's timeout is 300 ms, or 5 s.
  set:
    duration: 12s
    producers.shop.config: { acks: all, retries: 2147483647, enable.idempotence: false }
    faults:
      - { at: 2s, do: partition, target: broker-1, from: broker-2, for: 500ms }
      - { at: 5s, do: partition, target: broker-1, from: broker-3, for: 1s }
      - { at: 8s, do: partition, target: broker-1, from: broker-2, for: 2s }
  runs:
    short: { request.timeout.ms: 300, timeout.ms: 300 }
    long: { request.timeout.ms: 5000, timeout.ms: 5000 }
  holds: [long.doubled < short.doubled]

one-in-flight-keeps-order:
  claim: A key and max.in.flight.requests.per.connection=1 keep that key's records in order.
  experiment: One request to the leader is held up while the leader changes, and is then refused and sent again. Idempotence is off.
  remark: Before 0.10.0 the limit is only for each connection, so later batches overtake by way of the new leader.
  set:
    duration: 10s
    producers.shop:
      topic: orders
      keys: 1
      config: { acks: all, retries: 100, enable.idempotence: false, metadata.max.age.ms: 200 }
    faults:
      - { at: 1s, do: reassign, partition: orders-0, replicas: [2, 1, 3] }
      - { at: 3s, do: delay, target: shop, from: broker-1, requests: [Produce], for: 4s }
      - { at: 3.5s, do: elect-preferred }
  runs:
    one: { max.in.flight.requests.per.connection: 1 }
    five: { max.in.flight.requests.per.connection: 5 }
  given: [retried > 0, five.reordered > 0]
  holds: [one.reordered == 0]

misspelt-idempotence-key:
  claim: enable.idompotence=true, so spelt, turns idempotence on.
  experiment: The misspelt key is set to true and to false, and so is the real one.
  remark: Kafka ignores a key that it does not know. From 3.0.1 idempotence is on anyway, which hides the mistake.
  set: { duration: 2s }
  runs:
    misspelt-on: { producers.shop.uncheckedConfig: { enable.idompotence: true } }
    misspelt-off: { producers.shop.uncheckedConfig: { enable.idompotence: false } }
    real-on: { producers.shop.uncheckedConfig: { enable.idempotence: true } }
    real-off: { producers.shop.uncheckedConfig: { enable.idempotence: false } }
  given: [acked > 0]
  holds: [misspelt-on.numbered > 0, misspelt-off.numbered == 0]

request-required-acks-key:
  claim: request.required.acks=-1 makes a producer wait for replication.
  experiment: The Java producer is given request.required.acks=-1 and =1, and then acks=-1 and =1.
  remark: The key was the Scala producer's, which went in 2.0 and is not simulated.
  set: { duration: 2s }
  runs:
    old-all: { producers.shop.uncheckedConfig: { request.required.acks: -1 } }
    old-1: { producers.shop.uncheckedConfig: { request.required.acks: 1 } }
    acks-all: { producers.shop.uncheckedConfig: { acks: -1 } }
    acks-1: { producers.shop.uncheckedConfig: { acks: 1 } }
  given: [acks-all.askedAcks < acks-1.askedAcks]
  holds: [old-all.askedAcks < old-1.askedAcks]
