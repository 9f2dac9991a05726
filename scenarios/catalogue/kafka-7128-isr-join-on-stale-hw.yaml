title: A follower joins the ISR at a new leader's stale high watermark
description: >
  Broker 2 takes over with a high watermark that trails the committed records, and cannot
  raise it while broker 1 is silent. Broker 3 catches up to that mark, is let into the ISR
  one committed record short, and is elected when the other two fail.
source: https://issues.apache.org/jira/browse/KAFKA-7128
category: published-bug
release: "0.11.0"
duration: 90s
brokers: 4
controller: broker-4
config:
  unclean.leader.election.enable: false
  # A fetch brings one record, so broker 3 catches up a record at a time.
  replica.fetch.max.bytes: 200
  message.max.bytes: 200
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop: { topic: orders, records: 150, config: { acks: all, retries: 0, batch.size: 0 } }
faults:
  - { at: 6s, do: reassign, partition: orders-0, replicas: [2, 1, 3] }
  - { at: 7s, do: stop, target: broker-3, for: 9s }
  - {
      when: { event: ack, nth: 150 },
      do: delay,
      target: broker-1,
      from: broker-2,
      requests: [Fetch],
      responses: [Fetch],
      for: 10s,
    }
  - { at: 15s, do: elect-preferred }
  - { at: 15s, when: { event: isr-expand, node: broker-3 }, do: kill, target: [broker-1, broker-2], for: 40s }
expect: [lost-write]
fixedIn: "2.0"
fixedBy: isrJoinNeedsCurrentEpoch
