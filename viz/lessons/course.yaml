# Each lesson is a catalogue entry, perhaps with changes. course.ts describes the fields.
# test/viz/lessons.test.ts works out each answer from the run, and fails if it is not the one given here.

- id: watermark
  entry: healthy-cluster
  fields:
    title: A follower pauses, and the high watermark waits for it
    description: The leader goes on appending, but nothing is committed until the follower fetches again.
    duration: 14s
    controller: broker-2
    topics: { orders: { replicas: [[1, 2, 3]] } }
    producers: { shop: { topic: orders, rate: 2, config: { acks: 1 } } }
    faults: [{ at: 5.25s, do: pause, target: broker-3, for: 5s }]
  stops:
    healthy: { event: Read }
    ask: { event: fault-start }
    gap: { event: Append, nth: 6 }
    resume: { event: fault-end }
    rise: { event: HighWatermark, node: broker-1 }
    read: { event: Read }
  answer: nothing
  contrast: { settings: { acks: all } }

- id: isr
  entry: healthy-cluster
  # In 2.8 a shrink does not move the high watermark by itself (KAFKA-13091), which would hide the point.
  release: "2.3"
  fields:
    title: A follower is cut off, and leaves the ISR
    description: Writes with acks=all wait until the leader gives up on the follower.
    duration: 40s
    controller: broker-2
    config: { replica.lag.time.max.ms: 10000 }
    topics: { orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } } }
    producers: { shop: { topic: orders, rate: 2, config: { acks: all, retries: 0 } } }
    faults: [{ at: 5.25s, do: partition, target: broker-3, from: broker-1, for: 25s }]
  stops:
    ask: { event: fault-start }
    waiting: { event: Append }
    shrink: { event: partition-state }
    acknowledged: { event: Result }
    heal: { event: fault-end }
    grow: { event: partition-state }
  answer: stall
  contrast: { settings: { min.insync.replicas: 3 } }

- id: acks
  entry: vanlightly-leader-isolated
  stops:
    ask: { event: fault-start }
    acknowledged: { event: Result, isExample: true }
    expiry: { event: session-expired }
    election: { event: become-leader }
    heal: { event: fault-end }
    truncation: { event: truncate }
  answer: lost
  contrast: { settings: { acks: all } }

- id: truncation
  entry: kip-101-restart-truncation-loss
  stops:
    acknowledged: { event: Result, isExample: true }
    crash: { event: fault-start }
    ask: { event: fault-end }
    truncation: { event: truncate }
    leaderCrash: { event: fault-start }
    election: { event: partition-state, leader: 2 }
  answer: lost
  contrast: { release: "0.11.0" }

- id: unclean
  entry: unclean-election
  stops:
    stop: { event: fault-start }
    acknowledged: { event: Result, isExample: true }
    ask: { event: fault-start, fault: kill }
    restart: { event: fault-end }
    election: { event: partition-state, leader: 2 }
    truncation: { event: truncate, node: broker-1 }
  answer: lost
  contrast: { settings: { unclean.leader.election.enable: false } }

- id: controller
  entry: kafka-6082-deposed-controller-elects
  stops:
    pause: { event: fault-start, fault: pause }
    ask: { event: controller-elected, nth: 2 }
    write: { event: partition-state }
    refusal: { event: control-refused, node: broker-2 }
    crash: { event: fault-start, fault: kill }
    leaderless: { event: partition-state, leader: -1 }
  answer: split
  contrast: { release: "2.3" }

- id: standing
  entry: kip-966-last-replica-standing
  release: "3.9"
  stops:
    stop: { event: fault-start }
    alone: { event: partition-state }
    ask: { event: fault-start, fault: power-loss }
    restart: { event: logs-loaded, node: broker-1 }
    election: { event: partition-state, leader: 1 }
    truncation: { event: truncate, node: broker-2 }
  answer: lost
  contrast: { release: "4.1" }

- id: commits
  entry: healthy-cluster
  fields:
    title: A consumer crashes between processing and committing
    description: The member that takes over starts from the committed offset.
    duration: 35s
    topics: { orders: { replicas: 3 } }
    producers: { shop: { topic: orders, rate: 4, config: { acks: all, linger.ms: 1900 } } }
    consumers:
      billing:
        topic: orders
        instances: 2
        processingTime: 100ms
        commit: sync
        sink: plain
        config: { group.id: billing, auto.offset.reset: earliest }
    faults: [{ when: { event: store, nth: 44 }, do: kill, target: subject }]
    expect: [duplicate-processing]
  stops:
    commit: { event: Commit }
    stored: { event: Store, isExample: true }
    ask: { event: fault-start }
    eviction: { event: member-removed }
    handover: { event: position }
    again: { event: Store, isExample: true }
  answer: twice
  contrast:
    fields:
      consumers:
        billing:
          topic: orders
          instances: 2
          processingTime: 100ms
          commit: before
          sink: plain
          config: { group.id: billing, auto.offset.reset: earliest }
      expect: [skipped-record]

- id: idempotence
  entry: retry-duplicates-batch
  fields:
    title: The acknowledgement is lost, and an idempotent producer sends the batch again
    description: The leader knows the batch by its producer id and sequence number, and does not append it twice.
    expect: []
  settings: { enable.idempotence: true }
  stops:
    appended: { event: Append }
    ask: { event: fault-start }
    retry: { event: Retry }
    acknowledged: { event: Result }
  answer: once
  contrast: { settings: { enable.idempotence: false } }

- id: transactions
  entry: healthy-cluster
  fields:
    title: A producer crashes in the middle of a transaction
    description: A read_committed consumer waits at the last stable offset until the coordinator aborts the transaction.
    topics: { orders: { replicas: 3 } }
    consumers:
      billing: { topic: orders, config: { auto.offset.reset: earliest, isolation.level: read_committed } }
    producers:
      shop:
        topic: orders
        rate: 1
        transaction: { records: 4 }
        config: { transactional.id: shop, transaction.timeout.ms: 10000 }
      kiosk: { topic: orders, rate: 1, start: 500ms, config: { acks: all } }
    faults: [{ when: { event: ack, node: shop, nth: 6 }, do: kill, target: shop }]
  stops:
    open: { event: Append }
    ask: { event: fault-start }
    behind: { event: Append, nth: 4 }
    timeout: { event: transaction-state }
    marker: { event: Append, isMarker: true }
    read: { event: Read }
  answer: waits
  contrast: { settings: { isolation.level: read_uncommitted } }
