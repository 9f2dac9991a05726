title: A restarted follower truncates to its high watermark, and is then elected
description: >
  A follower's checkpointed high watermark trails the records that it holds. On
  restarting it cuts back to that point, and its leader dies before it can fetch them
  again. It was the controller, so nobody took it out of the ISR: the election is clean.
source: https://cwiki.apache.org/confluence/display/KAFKA/KIP-101+-+Alter+Replication+Protocol+to+use+Leader+Epoch+rather+than+High+Watermark+for+Truncation
category: published-bug
release: "0.10.2"
duration: 60s
brokers: 2
controller: broker-2
config: { unclean.leader.election.enable: false, replica.lag.time.max.ms: 30000 }
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop: { topic: orders, config: { acks: all, retries: 0 } }
faults:
  - { at: 13s, do: kill, target: broker-2, for: 10s }
  - { at: 13s, when: { event: become-follower, node: broker-2 }, do: kill, target: broker-1, for: 25s }
expect: [lost-write, diverged-replicas]
fixedIn: "0.11.0"
fixedBy: truncateByLeaderEpoch
