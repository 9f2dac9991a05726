title: A consumer is sent again and again to a follower that has left the ISR
description: >
  The consumer reads from the follower in its own rack. That follower is cut off from the leader, and drops out
  of the ISR. Each time the consumer goes back to the leader, the leader picks the same follower for its rack, so
  the consumer gets nothing new while the partition is healthy.
source: https://issues.apache.org/jira/browse/KAFKA-14372
category: published-bug
release: "3.2"
duration: 100s
maxOutage: 50s
brokers: [{ id: 1, rack: a }, { id: 2, rack: b }, { id: 3, rack: c }]
controller: broker-2
config:
  replica.selector.class: org.apache.kafka.common.replica.RackAwareReplicaSelector
  replica.lag.time.max.ms: 10000
topics:
  orders: { replicas: [[1, 2, 3]], config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, rate: 1, config: { acks: all, retries: 0 } }
consumers:
  billing: { topic: orders, config: { auto.offset.reset: earliest, client.rack: c, metadata.max.age.ms: 5000 } }
faults:
  - { at: 10s, do: partition, target: broker-3, from: broker-1, for: 85s }
expect: [outage]
fixedIn: "3.3"
fixedBy: readReplicaMustBeInIsr
