one-consumer-per-partition:
  claim: A group gives each partition to one member, and members beyond the number of partitions sit idle.
  experiment: Five members share four partitions. In a second run one is paused past its session while it has records in hand.
  remark: A member that has been thrown out can still be working on records that its successor reads again.
  use: [group]
  set:
    duration: 25s
    topics.orders: { partitions: 4, replicas: 3 }
    producers.shop: { topic: orders, start: 10s, keys: 40 }
    consumers.billing.instances: 5
    consumers.billing.sink: plain
    consumers.billing.commit: sync
    consumers.billing.processingTime: 10ms
  runs:
    calm: {}
    paused: { faults: [{ at: 12s, when: read, do: pause, target: subject, for: 10s }] }
  measures:
    busy: { says: members that read anything, distinct: read.node }
    pairs: { says: pairs of a partition and a member that read it, distinct: read.partition+node }
  shows: [repeated]
  holds: [calm.busy == 4, calm.pairs == 4]

groups-are-independent:
  claim: Every group gets every record and keeps its own offsets, so one can read again without affecting another.
  experiment: Two groups read 50 records, and one of them then seeks to the beginning.
  use: [group]
  set:
    duration: 10s
    producers.shop.records: 50
    consumers.audit: { topic: orders, config: { group.id: audit, auto.offset.reset: earliest } }
    faults: [{ at: 8s, do: seek, target: audit, to: beginning }]
  measures:
    rewound: { says: records read by the group that went back, count: read, where: { node: audit } }
    other: { says: records read by the other, count: read, where: { node: billing } }
  given: [acked == 50]
  holds: [rewound == 100, other == 50]

offsets-in-zookeeper:
  claim: Consumers keep their offsets in ZooKeeper.
  experiment: A group with default settings commits after each poll.
  remark: Only the Scala consumer does, which is the only one in 0.8.2. The Java consumer commits to a broker.
  use: [group]
  set: { duration: 5s, consumers.billing.commit: sync }
  measures:
    there: { says: offsets stored in ZooKeeper, count: offset-commit, where: { node: zookeeper } }
    elsewhere: { says: offsets stored on a broker, count: offset-commit, where: { node: not zookeeper } }
  holds: [there > 0, elsewhere == 0]

auto-commit-every-five-seconds:
  claim: By default a consumer commits its offsets every 5 s.
  experiment: A consumer with default commit settings runs for 33 s. In a second run it spends 20 s over the records of one poll.
  remark: The commit is made inside poll, so it waits for the next one. The 0.8.2 consumer commits every 60 s.
  use: [group]
  set: { duration: 33s, producers.shop.rate: 2 }
  runs:
    quick: {}
    slow: { consumers.billing.start: 5s, consumers.billing.processingTime: 2s, producers.shop.records: 10 }
  measures:
    commits: { says: commits, count: offset-commit }
  given: [read > 0]
  holds: [quick.commits >= 5, quick.commits <= 7]

commit-gap-repeats-or-loses:
  claim: After a crash, records are repeated if the commit came after the work, in whatever style, and lost if it came before.
  experiment: A consumer crashes just after a database write under three ways of committing afterwards, and just after a commit that it makes first.
  use: [group]
  set: &crashing
    duration: 15s
    consumers.billing.sink: plain
    consumers.billing.processingTime: 10ms
    faults: [{ at: 3s, when: store, do: kill, target: billing, for: 1s }]
  runs:
    sync: { consumers.billing.commit: sync }
    async: { consumers.billing.commit: async }
    mixed: { consumers.billing.commit: async-sync-on-close }
    before: { consumers.billing.commit: before, faults.0.when: offset-commit }
  holds: [sync.repeated > 0, async.repeated > 0, mixed.repeated > 0, before.skipped > 0]

commit-each-record-stops-repeats:
  claim: Committing after every record puts an end to repeated processing.
  experiment: A consumer that commits each record crashes between a database write and its commit.
  remark: It narrows the repeat to one record.
  use: [group]
  set: { <<: *crashing, consumers.billing.commit: per-record }
  given: [faults == 1]
  holds: [repeated == 0]

offsets-in-database:
  claim: Storing each result and its offset in one database transaction, and seeking to that offset, processes every record once.
  experiment: Such a consumer crashes after a write, or is paused past its session. For comparison, one that commits to Kafka crashes too.
  remark: It must seek on every assignment, and the database must refuse an offset that it has passed.
  use: [group]
  set: { <<: *crashing, consumers.billing.sink: with-offsets }
  runs:
    crash: {}
    pause:
      duration: 20s
      consumers.billing.instances: 2
      faults: [{ at: 6s, when: read, do: pause, target: subject, for: 10s }]
    in-kafka: { consumers.billing.sink: plain, consumers.billing.commit: sync }
  given: [faults == 1, in-kafka.repeated > 0]
  holds: [crash.repeated == 0, pause.repeated == 0, skipped == 0]

unique-id-dedup:
  claim: An id in every record, and a unique key on it in the database, make at-least-once delivery take effect exactly once.
  experiment: A producer's retry doubles a record, and the consumer crashes before a commit. The database has a unique key, or none.
  remark: The id and the effect must be written together.
  use: [group]
  set:
    <<: *crashing
    consumers.billing.commit: sync
    producers.shop.config: { acks: all, retries: 100, enable.idempotence: false }
    faults:
      - { at: 2s, when: commit, do: disconnect, target: shop }
      - { at: 4s, when: store, do: kill, target: billing, for: 1s }
  runs:
    unique-key: { consumers.billing.sink: unique-key }
    plain: {}
  given: [doubled > 0, plain.repeated > 0]
  holds: [unique-key.repeated == 0, unique-key.skipped == 0]

membership-change-rebalances:
  claim: A group's coordinator notices a crashed member by its missing heartbeats, and each join or crash shares out the partitions again.
  experiment: With default settings, a second member joins at 8 s, and the first crashes at 16 s.
  remark: In 0.8.2 the members watch each other through ZooKeeper. A static member that returns in time causes no rebalance.
  set:
    duration: 70s
    config.offsets.topic.num.partitions: 1
    topics.orders: { partitions: 2, replicas: 3 }
    producers.shop: { topic: orders, rate: 2, keys: 10 }
    consumers.first: { topic: orders, config: { group.id: billing } }
    consumers.second: { topic: orders, start: 8s, config: { group.id: billing } }
    faults: [{ at: 16s, do: kill, target: first }]
  measures:
    evictedAfter:
      { says: seconds from the crash until the coordinator dropped the member, first: member-removed.sinceFault }
    shared:
      {
        says: partitions that the second member read before the crash,
        distinct: read.partition,
        where: { node: second, at: < 16 },
      }
    taken: { says: partitions that it read afterwards, distinct: read.partition, where: { node: second, at: "> 16" } }
  holds: [evictedAfter > 0, shared == 1, taken == 2]

range-assignor-rule:
  claim: By default each topic's partitions are split into equal runs among the members in order of name, and the first get any that are left over.
  experiment: Two members with default settings read two topics of three partitions each.
  remark: Under KIP-848's protocol the brokers' uniform assignor is the default.
  use: [group]
  set: &two-topics
    duration: 12s
    topics: { orders: { partitions: 3, replicas: 3 }, refunds: { partitions: 3, replicas: 3 } }
    producers:
      shop: { topic: orders, start: 9s, keys: 20 }
      desk: { topic: refunds, start: 9s, keys: 20 }
    consumers:
      alpha: { topic: [orders, refunds], config: { group.id: billing, auto.offset.reset: earliest } }
      beta: { topic: [orders, refunds], config: { group.id: billing, auto.offset.reset: earliest } }
  measures: &shares
    alpha: { says: partitions that the first member read, distinct: read.partition, where: { node: alpha } }
    beta: { says: partitions that the second read, distinct: read.partition, where: { node: beta } }
  holds: [alpha == 4, beta == 2]

round-robin-assignor-rule:
  claim: The round-robin assignor deals the partitions of all topics to the members in turn.
  experiment: Two members with that assignor read two topics of three partitions each.
  use: [group]
  set: { <<: *two-topics, partition.assignment.strategy: RoundRobinAssignor }
  measures: *shares
  holds: [alpha == 3, beta == 3]

round-robin-needs-equal-subscriptions:
  claim: The round-robin assignor works only if all members subscribe to the same topics.
  experiment: With that assignor, one member subscribes to two topics and the other to one.
  remark: Only the Scala consumer insists on it.
  use: [group]
  set: { <<: *two-topics, consumers.beta.topic: orders, partition.assignment.strategy: RoundRobinAssignor }
  measures: *shares
  conclusive: [alpha < 6 - beta]
  holds: [alpha < 6 - beta]

poll-tops-up-to-500:
  claim: A poll gathers 500 records, taking them from other partitions if one has too few.
  experiment: A consumer starts on three partitions with 3 records among them, and with 3,000.
  remark: 500 is only an upper limit on what has already been fetched. The 0.8.2 consumer hands over one record at a time.
  use: [group]
  set: &backlog
    duration: 6s
    topics.orders: { partitions: 3, replicas: 3 }
    producers.shop: { topic: orders, rate: 2000, records: 3000, keys: 50, config: { linger.ms: 20 } }
    consumers.billing.start: 2.5s
    consumers.billing.commit: sync
  runs:
    few: { producers.shop.records: 3 }
    many: {}
  measures:
    smallest: { says: records in the smallest poll that had any, min: poll.size }
    largest: &largest { says: records in the largest poll, max: poll.size }
  given: [read > 0]
  holds: [smallest == 500]

misspelt-max-poll-records:
  claim: max.pull.records, so spelt, sets how many records a poll returns.
  experiment: A consumer with a backlog has the misspelt key set to 10, or the real one.
  use: [group]
  set: { <<: *backlog, producers.shop.records: 600 }
  runs:
    misspelt: { consumers.billing.uncheckedConfig: { max.pull.records: 10 } }
    real: { consumers.billing.uncheckedConfig: { max.poll.records: 10 } }
  measures:
    largest: *largest
  given: [read > 0]
  holds: [misspelt.largest == 10]
