title: Leadership moves away and back before the old leader has truncated
description: >
  Each broker appends records of its own at the same offsets, in different epochs. Broker 2
  then asks broker 1 where an epoch ends that broker 1 never saw. The answer is an offset
  with no epoch, so broker 2 cannot tell, keeps its own records, and rejoins the ISR.
source: https://issues.apache.org/jira/browse/KAFKA-6361
category: published-bug
release: "0.11.0"
duration: 60s
controller: broker-3
config: { unclean.leader.election.enable: false }
topics:
  orders: { replicas: [[1, 2]] }
producers:
  # One record to a batch, so that the two logs can be cut at any offset.
  shop: { topic: orders, config: { acks: all, retries: 0, batch.size: 0 } }
faults:
  - { at: 7s, do: reassign, partition: orders-0, replicas: [2, 1] }
  - {
      at: 10s,
      do: delay,
      target: broker-1,
      from: broker-2,
      responses: [Fetch, OffsetForLeaderEpoch],
      until: { event: become-leader, node: broker-1 },
    }
  - { at: 11s, do: elect-preferred }
  - { at: 12s, do: kill, target: broker-2, for: 30s }
expect: [diverged-replicas]
fixedIn: "2.0"
fixedBy: epochReplyNamesEpoch
