change: A stable group's subscriptions are searched for a partition's name, so the offsets of an idle partition expire.
area: groups
file: model/group/group-shard.ts
find: "!isSubscribed(entry, topicOf(partition));"
replace: "!isSubscribed(entry, partition);"
scenario:
  release: "4.4"
  duration: 85s
  config: { offsets.retention.minutes: 1, offsets.retention.check.interval.ms: 5000 }
  topics:
    orders: { replicas: [[1, 2, 3]] }
    __consumer_offsets: { replicas: [[3, 2, 1]] }
  producers:
    shop: { topic: orders, rate: 1, records: 6 }
  consumers:
    billing: { topic: orders, commit: sync, sink: plain, config: { group.id: billing, auto.offset.reset: earliest } }
  faults:
    - { at: 75s, do: stop, target: billing, for: 1s }
