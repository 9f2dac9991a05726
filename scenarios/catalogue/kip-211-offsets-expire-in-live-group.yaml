title: A running group's offsets expire while its topic is quiet
description: >
  The consumer commits only when it has processed something. Its offset grows older than
  offsets.retention.minutes (here 2; by default a day) and is dropped, although the group is alive.
  After the next restart it has no offset, and starts from the end.
source: https://issues.apache.org/jira/browse/KAFKA-4682
category: published-bug
release: "0.11.0"
duration: 220s
config: { offsets.retention.minutes: 2, offsets.retention.check.interval.ms: 30000 }
topics:
  orders: { replicas: 3 }
producers:
  day-shift: { topic: orders, start: 10s, records: 20, config: { acks: all } }
  night-shift: { topic: orders, start: 202s, records: 20, config: { acks: all } }
consumers:
  billing:
    topic: orders
    commit: sync
    # The last two keys are for the 0.8.2 consumer, whose offsets are otherwise in ZooKeeper.
    config: { group.id: billing, auto.offset.reset: latest, offsets.storage: kafka, dual.commit.enabled: false }
faults:
  - { at: 200s, do: stop, target: billing, for: 10s }
expect: [skipped-record]
fixedIn: "2.1"
fixedBy: offsetsKeptWhileGroupActive
