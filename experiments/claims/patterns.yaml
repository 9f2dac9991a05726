keyed-worker-pool:
  claim: Handing records to threads by key, and pausing while their queue is full, drains a partition faster and keeps each key in order.
  experiment: >-
    Records arrive four times as fast as one thread can process them, and go to one thread or to eight. The pool then
    crashes with a full queue, under auto commit and while committing only up to its first unfinished record.
  remark: Auto commit covers what has been polled, so the crash loses what was queued.
  use: [group]
  set:
    duration: 12s
    producers.shop: { topic: orders, rate: 80, records: 480, keys: 40 }
    consumers.billing.sink: unique-key
    consumers.billing.processingTime: 50ms
    consumers.billing.start: 3s
    consumers.billing.config.auto.commit.interval.ms: 200
    consumers.billing.config.max.poll.records: 20
  runs:
    one-thread: {}
    pool: &pool
      consumers.billing.pool: { threads: 8, queue: 100 }
      consumers.billing.commit: finished
    crash-auto-commit: &crash
      <<: *pool
      consumers.billing.commit: auto
      faults: [{ when: { event: store, nth: 120 }, do: kill, target: billing, for: 1s }]
    crash-finished: { <<: *crash, consumers.billing.commit: finished }
  measures:
    drainedAt:
      &drainedAt {
        says: the second at which the last record was stored,
        last: store.at,
        where: { phase: any, isHealthCheck: false },
      }
    overtaken:
      {
        says: records read after a later one of their key (rereads included),
        count: read,
        where: { phase: any, isOutOfKeyOrder: true },
      }
  given: [crash-auto-commit.faults == 1]
  holds:
    [2 * pool.drainedAt < one-thread.drainedAt, pool.overtaken == 0, pool.skipped == 0, crash-finished.skipped == 0]

backlog-fan-out:
  claim: A backlog drains faster if it is copied to a topic with ten times the partitions and consumers.
  experiment: >-
    A backlog of 400 slow records on two partitions is read by 2 consumers, by 20, and by 20 through a copy with 20 partitions.
    The copier then crashes, having committed before it writes, and after.
  remark: More consumers than partitions gain nothing. A copier that commits last repeats records, which a unique key absorbs.
  use: [group]
  set:
    duration: 8s
    topics: { orders: { partitions: 2, replicas: 3 }, wide: { partitions: 20, replicas: 1 } }
    producers.shop: { topic: orders, rate: 400, records: 400, keys: 400 }
    consumers.billing.start: 2s
    consumers.billing.instances: 2
    consumers.billing.sink: unique-key
    consumers.billing.commit: sync
    consumers.billing.processingTime: 100ms
    consumers.billing.config.rebalance.backoff.ms: 200
    consumers.billing.config.rebalance.max.retries: 20
  runs:
    narrow: {}
    crowded: { consumers.billing.instances: 20 }
    fanned-out: &fanned
      consumers.billing.instances: 20
      consumers.billing.topic: wide
      consumers.copier:
        topic: orders
        start: 2s
        commit: sync
        output: { topic: wide, config: { acks: all } }
        config: { group.id: copier, auto.offset.reset: earliest, session.timeout.ms: 6000, max.poll.records: 100 }
    crash-commit-first:
      <<: *fanned
      consumers.copier.commit: before
      faults: [{ when: { event: read, node: copier, nth: 150 }, do: kill, target: copier, for: 1s }]
    crash-commit-last:
      <<: *fanned
      faults: [{ when: { event: ack, node: copier, nth: 150 }, do: kill, target: copier, for: 1s }]
  measures:
    drainedAt: *drainedAt
    stored: { says: records stored, count: store, where: { phase: any, isHealthCheck: false } }
  shows: [skipped]
  holds: [2 * fanned-out.drainedAt < narrow.drainedAt, fanned-out.stored == 400, crash-commit-last.stored == 400]

delay-queue-by-relay:
  claim: A delay can be built from a topic for that delay and a relay that holds each record, in memory or in a local store, until it is due.
  experiment: >-
    A relay holds records for 10 s. It keeps them in memory, and then crashes; keeps them in a local store, and crashes;
    or sleeps between polls for longer than max.poll.interval.ms.
  remark: A relay that has committed what it holds only in memory loses it in a crash.
  use: [group]
  set:
    duration: 30s
    topics.delay-10s: { replicas: 3 }
    producers.shop: { topic: delay-10s, rate: 5, records: 50 }
    consumers.relay:
      topic: delay-10s
      delay: 10s
      pool: { threads: 1 }
      output: { topic: orders, config: { acks: all } }
      config: { group.id: relay, auto.offset.reset: earliest, session.timeout.ms: 6000 }
  runs:
    memory: {}
    crash-memory: &relay-crash
      faults: [{ at: 8s, do: kill, target: relay, for: 1s }]
    crash-store: { <<: *relay-crash, consumers.relay.pool.store: disk }
    sleeping: { consumers.relay.pool: null, consumers.relay.config.max.poll.interval.ms: 7000 }
  measures:
    earliest: { says: the shortest delay in ms, min: read.ageMs, where: { node: billing, phase: any } }
    latest: { says: the longest delay in ms, max: read.ageMs, where: { node: billing, phase: any } }
    evicted: { says: times that the relay was too long between polls, count: poll-timeout }
  holds: [earliest >= 9999, memory.latest < 11000, memory.skipped == 0, crash-store.skipped == 0]
