ack-waits-for-all-followers:
  aliases: [acks-all-waits-for-every-follower]
  claim: A write is acknowledged only once every follower has a copy.
  experiment: Broker 3 crashes while a producer writes with acks=all.
  remark: acks=all waits for the replicas that are in sync at that moment. acks=0 and acks=1 wait for no follower.
  use: [quick]
  set:
    acks: all
    config.replica.lag.time.max.ms: 10000
    faults: [{ at: 5s, do: kill, target: broker-3 }]
  measures:
    early:
      {
        says: records acknowledged while a replica lacked them,
        count: record,
        where: { error: NONE, copiesAtAck: < 3 },
      }
  given: [acked > 0]
  holds: [early == 0]

ack-means-on-disk:
  claim: When a write is acknowledged, the record is on disk.
  experiment: All three replicas lose power just after an acks=all write succeeds, with the default flush settings and with flush.messages=1.
  remark: By default the record is in each replica's page cache, and its safety comes from the copies.
  use: [quick]
  set:
    acks: all
    faults: [{ at: 5s, when: ack, do: power-loss, target: [broker-1, broker-2, broker-3], loses: all, for: 8s }]
  runs:
    default: {}
    flushed: { flush.messages: 1 }
  given: [faults == 1]
  holds: [default.lost == 0]

acks-one-can-lose:
  claim: With acks=1, an acknowledged record is lost if the leader fails before a follower copies it.
  experiment: The followers' fetches are held for half a second, and then the leader loses power.
  use: [quick]
  set: &unreplicated
    producers.shop.config.retries: 2147483647
    faults:
      - { at: 5s, do: delay, target: broker-1, from: [broker-2, broker-3], responses: [Fetch], for: 600ms }
      - { at: 5.5s, do: power-loss, target: broker-1, for: 8s }
  runs:
    acks-1: { acks: 1 }
    acks-all: { acks: all }
  holds: [acks-1.lost > 0]

acks-one-at-least-once:
  claim: acks=1 is at-least-once delivery, so no record goes missing.
  experiment: A producer with acks=1 and unlimited retries writes while the followers' fetches are held, and then the leader loses power.
  use: [quick]
  set: { <<: *unreplicated, acks: 1 }
  given: [acked > 0]
  holds: [lost == 0]

acks-one-plus-idempotence:
  claim: acks=1 together with enable.idempotence=true gives exactly-once delivery.
  experiment: The leader loses power before its followers have its last records. One producer has both settings, and one only acks=1.
  remark: From 0.11.0 the producer refuses the pair. Earlier it does not know the second key.
  use: [quick]
  set: { <<: *unreplicated, acks: 1 }
  runs:
    both: { enable.idempotence: true }
    acks-only: {}
  shows: [numbered]
  holds: [both.refused == 0, both.lost == 0]

acks-zero-broker-replies-early:
  claim: With acks=0 the broker answers as soon as a request arrives, before it writes the record.
  experiment: The broker's answers to a producer are counted, with acks=0 and with acks=1.
  remark: It does not answer at all.
  set: { duration: 5s }
  runs:
    acks-0: { acks: 0 }
    acks-1: { acks: 1 }
  measures:
    requests: { says: produce requests, count: request, where: { api: Produce } }
    answers: { says: produce responses, count: response, where: { api: Produce } }
  given: [requests > 0, acks-1.answers > 0]
  holds: [acks-0.answers > 0]

acks-zero-at-most-once:
  claim: acks=0 is the quickest setting, and it can lose records but never repeats one.
  experiment: Under each acks setting, with retries on, the leader's answers are held up and it then loses power.
  use: [quick]
  set:
    producers.shop.config: { retries: 2147483647, enable.idempotence: false }
    faults:
      - { at: 5s, do: delay, target: broker-1, from: shop, responses: [Produce], for: 600ms, optional: true }
      - { at: 5.5s, do: power-loss, target: broker-1, for: 8s }
  runs:
    acks-0: { acks: 0 }
    acks-1: { acks: 1 }
    acks-all: { acks: all }
  measures:
    calm: { says: median send latency in ms before the faults, median: record.latencyMs, where: { at: < 5 } }
  holds: [acks-0.calm < acks-1.calm, acks-0.calm < acks-all.calm, acks-0.lost > 0, acks-0.doubled == 0]

acks-two-or-three:
  aliases: [acks-counts-replicas]
  claim: acks can be 2, 3 or more, to wait for that many replicas.
  experiment: A producer is made with acks=2, and another with acks=all.
  remark: The Java producer refuses it on every release. A 0.8.2 broker still honours it from an older or third-party producer, which is not simulated.
  set: { duration: 2s }
  runs:
    acks-2: { acks: 2 }
    acks-all: { acks: all }
  given: [acks-all.acked > 0]
  holds: [acks-2.refused == 0]

acks-in-server-properties:
  claim: acks is set on the broker, in server.properties.
  experiment: The brokers are given acks=1 in one run and acks=all in another. In two more, the producer is given them.
  remark: It is a producer's setting, as is enable.idempotence. A broker ignores both.
  set: { duration: 2s }
  runs:
    broker-1: { uncheckedConfig.acks: 1 }
    broker-all: { uncheckedConfig.acks: all }
    producer-1: { acks: 1 }
    producer-all: { acks: all }
  given: [producer-1.askedAcks > producer-all.askedAcks]
  holds: [broker-1.askedAcks > broker-all.askedAcks]

min-isr-rejects-writes:
  claim: With min.insync.replicas=2, a write is stored only while the leader and at least one follower are in sync.
  experiment: Both followers are stopped, and a producer writes to the leader with acks=1 and with acks=all.
  remark: The setting binds only acks=all.
  use: [quick, reader]
  set: &leader-alone
    duration: 15s
    min.insync.replicas: 2
    retries: 0
    faults: [{ at: 3s, do: stop, target: [broker-2, broker-3] }]
  runs: &both-acks
    acks-1: { acks: 1 }
    acks-all: { acks: all }
  measures:
    stored:
      &stored { says: batches stored while the leader was alone, count: append, where: { node: broker-1, at: "> 9" } }
    rejected: { says: sends refused with NOT_ENOUGH_REPLICAS, count: record, where: { error: NOT_ENOUGH_REPLICAS } }
  given: [shrinks > 0]
  holds: [stored == 0]

under-min-isr-partition-down:
  aliases: [min-isr-blocks-partition]
  claim: A partition with fewer in-sync replicas than min.insync.replicas can be neither written nor read.
  experiment: Both followers are stopped. A consumer then starts from the beginning, while a producer writes with acks=1 and with acks=all.
  remark: Only acks=all is refused. From 3.7 the other writes stay unreadable until the ISR has grown again.
  use: [quick, reader]
  set: { <<: *leader-alone, consumers.billing.start: 9s }
  runs: *both-acks
  measures:
    stored: *stored
    old: { says: older records read meanwhile, count: read, where: { offset: < 30 } }
    fresh: { says: records both written and read meanwhile, count: read, where: { ageMs: < 1000 } }
  given: [shrinks > 0]
  holds: [stored == 0, old == 0]

safe-recipe-never-loses:
  claim: With three replicas, min.insync.replicas=2, acks=all and no unclean election, an acknowledged record is never lost.
  experiment: The followers stop one after the other, the leader loses power, and it is the first to return.
  remark: >-
    Eligible leader replicas (KIP-966) close this gap. No release survives the loss of unflushed records
    on min.insync.replicas brokers at once: see ack-means-on-disk.
  use: [quick]
  set:
    duration: 30s
    settle: 30s
    min.insync.replicas: 2
    acks: all
    retries: 0
    faults:
      - { at: 3s, do: stop, target: broker-3, for: 22s }
      - { at: 6s, do: stop, target: broker-2, for: 19s }
      - { at: 10s, do: power-loss, target: broker-1, loses: all, for: 8s }
  given: [acked > 0]
  conclusive: [lost > 0]
  holds: [lost == 0]

no-loss-recipe:
  claim: >-
    So long as an in-sync copy survives, three replicas, min.insync.replicas=2, acks=all, retries, no unclean election
    and committing after processing get every acknowledged record processed.
  experiment: In separate runs the leader crashes, is cut off, and crashes along with its successor, and the consumer crashes.
  remark: Before 0.11.0 a follower cuts its log back to a stale high watermark, and can then be elected (KAFKA-1211).
  use: [quick, group]
  set:
    duration: 25s
    topics.orders.config.min.insync.replicas: 2
    producers.shop.config: { acks: all, retries: 2147483647, max.in.flight.requests.per.connection: 1 }
    consumers.billing.commit: sync
    consumers.billing.sink: plain
  runs:
    crash: { faults: [{ at: 5s, when: ack, do: kill, target: broker-1, for: 10s }] }
    cut-off: { faults: [{ at: 5s, when: ack, do: partition, target: broker-1, for: 10s }] }
    two-failovers:
      faults:
        - { at: 5s, when: ack, do: kill, target: broker-1 }
        - { at: 5s, when: { event: become-follower, node: broker-3, partition: orders-0 }, do: kill, target: broker-2 }
    consumer: { faults: [{ at: 5s, when: read, do: kill, target: billing, for: 2s }] }
  seeds: 2
  given: [faults > 0, acked > 0]
  holds: [lost == 0, skipped == 0]
