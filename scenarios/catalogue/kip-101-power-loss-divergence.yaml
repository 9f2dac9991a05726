title: After a power cut, two in-sync replicas hold different records
description: >
  Both brokers lose power. Broker 1 had flushed its log and broker 2 had not, but broker 2
  boots first, leads, and reuses the lost offsets. Broker 1 truncates to its high watermark,
  which keeps the old records. Leader epochs make the logs agree; the records stay lost.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-101+-+Alter+Replication+Protocol+to+use+Leader+Epoch+rather+than+High+Watermark+for+Truncation
category: published-bug
release: "0.10.2"
duration: 80s
brokers:
  - { id: 1, config: { log.flush.interval.messages: 1 } }
  - { id: 2 }
config: { unclean.leader.election.enable: false }
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0, batch.size: 0 } }
faults:
  - { at: 42s, do: power-loss, target: broker-1, for: 35s }
  - { at: 42s, do: power-loss, target: broker-2, loses: all, for: 21s }
expect: [diverged-replicas, lost-write]
fixedIn: "0.11.0"
fixedBy: truncateByLeaderEpoch
