followers-send-acks:
  claim: A follower sends the leader an acknowledgement once it has stored a record.
  experiment: Every request from a follower to the leader is counted while a producer writes with acks=all.
  remark: The offset in the follower's next fetch is what tells the leader.
  set: { duration: 5s, acks: all }
  measures:
    fetches:
      {
        says: fetches from broker 2 to the leader,
        count: request,
        where: { from: broker-2, node: broker-1, api: Fetch, at: "> 1" },
      }
    others:
      { says: its other requests, count: request, where: { from: broker-2, node: broker-1, api: not Fetch, at: "> 1" } }
  given: [acked > 0, fetches > 0]
  holds: [others > 0]

only-leader-serves-clients:
  claim: Every read and write goes to the leader, and followers are only there as backups.
  experiment: A consumer is in the same rack as a follower. The brokers have the rack-aware replica selector in one run, and their defaults in another.
  remark: Writes always go to the leader, and by default so do reads. KIP-392 lets a follower serve them from 2.4.
  use: [reader]
  set:
    duration: 5s
    brokers: [{ id: 1, rack: east }, { id: 2, rack: west }, { id: 3, rack: north }, { id: 4, rack: south }]
    consumers.billing.config.client.rack: west
  runs:
    rack-aware: { config.replica.selector.class: RackAwareReplicaSelector }
    default: {}
  measures:
    served:
      says: fetches that a follower answered with records
      count: response
      where: { api: Fetch, node: billing, from: not broker-1, partitions.0.batches.length: "> 0" }
    written: { says: produce requests to a follower, count: request, where: { api: Produce, node: not broker-1 } }
  given: [read > 0]
  holds: [served == 0, written == 0]

hw-is-min-leo:
  claim: The high watermark is the lowest log end offset among all of a partition's replicas.
  experiment: Broker 3 is cut off from the leader, and writes go on.
  remark: Only the replicas in the ISR count, and those about to rejoin it.
  use: [quick]
  set:
    duration: 12s
    # With acks=all the writes would wait, and 3.0 moves the high watermark past a dropped replica only at the next one.
    producers.shop.config.acks: 1
    faults: [{ at: 3s, do: partition, target: broker-3, from: broker-1 }]
  measures:
    watermark: { says: the leader's high watermark, last: high-watermark.offset, where: { node: broker-1 } }
    held: { says: the last offset on broker 3, last: append.batches.0.lastOffset, where: { node: broker-3 } }
  given: [held > 0]
  holds: [watermark - 1 <= held]

lag-timeout-default:
  claim: A follower that stays behind is dropped from the ISR, by default after 10 s or 30 s.
  experiment: Under load, with default settings, broker 3 is cut off from the leader alone.
  remark: The limit is replica.lag.time.max.ms, and the leader's check comes up to half as long after it (a whole period in 0.8.2).
  set: &lagging
    duration: 50s
    producers.shop: { topic: orders, rate: 2, config: { acks: 1 } }
    faults: [{ at: 3s, do: partition, target: broker-3, from: broker-1 }]
  holds: [shrinkAfter >= 9.5, shrinkAfter <= 45.5]

lag-timeout-ten-seconds:
  claim: The default limit on a follower's lag is 10 s.
  experiment: Under load, with default settings, broker 3 is cut off from the leader alone.
  remark: It became 30 s in 2.5.
  set: *lagging
  given: [shrinks > 0]
  holds: [shrinkAfter >= 9.5, shrinkAfter <= 20]

isr-check-every-half-lag:
  claim: A leader looks for lagging followers twice in each replica.lag.time.max.ms.
  experiment: With a limit of 4 s, broker 3 is cut off from the leader at four moments a second apart. A check every 2 s drops it within 6 s of each.
  set:
    duration: 15s
    config.replica.lag.time.max.ms: 4000
    acks: 1
    faults: [{ at: 2.5s, do: partition, target: broker-3, from: broker-1 }]
  runs:
    first: {}
    second: { faults.0.at: 3.5s }
    third: { faults.0.at: 4.5s }
    fourth: { faults.0.at: 5.5s }
  given: [shrinks > 0]
  holds: [shrinkAfter <= 6.2]

shrink-needs-leo-gap-and-timeout:
  claim: A follower leaves the ISR only if it has both timed out and lacks some of the leader's log.
  experiment: Broker 3 is cut off from the leader, once after the last write and once while writes go on.
  use: [quick]
  set:
    duration: 12s
    faults: [{ at: 3s, do: partition, target: broker-3, from: broker-1 }]
  runs:
    idle: { producers.shop.records: 5 }
    busy: {}
  given: [busy.shrinks > 0]
  holds: [idle.shrinks == 0]

rejoin-at-hw:
  claim: A follower is let back into the ISR as soon as it has fetched up to the high watermark.
  experiment: >-
    A new leader's high watermark is stuck below the end of its log. A replica that is outside the ISR then fetches
    at exactly that high watermark, and is given nothing more.
  remark: From 2.0.1 it must also reach the start of the leader's epoch (KAFKA-7128).
  use: [stalled-failover]
  set:
    duration: 16s
    brokers: 5
    controller: broker-5
    topics.orders.replicas: [[1, 2, 3, 4]]
    producers.shop.records: 10
    producers.later: { topic: orders, start: 6.5s, records: 5, config: { acks: 1 } }
    faults:
      - { at: 4s, do: stop, target: broker-4, for: 6s }
      - { at: 6s, do: delay, target: [broker-3, broker-4], from: [broker-1, broker-2], responses: [Fetch] }
      - { at: 8s, do: stop, target: broker-1 }
  measures:
    watermark: { says: the new leader's high watermark, last: high-watermark.offset, where: { node: broker-2 } }
    logEnd: { says: the end of its log when it took over, first: become-leader.logEndOffset, where: { node: broker-2 } }
    fetchedAt:
      says: the offset that broker 4 fetched at
      last: request.partitions.0.fetchOffset
      where: { api: Fetch, from: broker-4, node: broker-2 }
    admitted:
      { says: times that it was let in, count: partition-state, where: { previous.isr: lacks 4, state.isr: has 4 } }
  given: [fetchedAt == watermark, watermark < logEnd]
  holds: [admitted > 0]

in-sync-needs-zk-session:
  claim: A replica stays in sync only while its broker has a ZooKeeper session, which by default runs out after 6 s.
  experiment: With default settings, broker 3 pauses for 9.5 s on an idle partition.
  remark: The session lasts 18 s from 2.5. On KRaft the controller fences a broker after 9 s without a heartbeat.
  set:
    producers.shop.records: 5
    faults: [{ at: 3s, do: pause, target: broker-3, for: 9.5s }]
  measures:
    expired: { says: sessions that ZooKeeper ended, count: session-expired, where: { node: zookeeper, host: broker-3 } }
  given: [faults == 1]
  holds: [expired > 0, shrinks > 0]

slow-isr-member-slows-writes:
  claim: A slow follower holds up acks=all writes while it is in the ISR, and no longer once it has been dropped.
  experiment: Broker 3's link to the leader gets 200 ms slower in one run. In another it gets 3 s slower, which takes it out of the ISR.
  use: [quick]
  set:
    duration: 15s
    producers.shop.config.acks: all
    # On 2.8 a smaller ISR moves the high watermark only at the next write, so this keeps some coming.
    producers.ticker: { topic: orders, rate: 1, config: { acks: 1 } }
  runs:
    healthy: {}
    in-sync: { faults: [{ at: 1s, do: slow-network, target: broker-3, from: broker-1, by: 200ms }] }
    dropped: { faults: [{ at: 1s, do: slow-network, target: broker-3, from: broker-1, by: 3s }] }
  measures:
    late: { says: median send latency in ms from 10 s on, median: record.latencyMs, where: { node: shop, at: "> 10" } }
  given: [in-sync.shrinks == 0, dropped.shrinks > 0]
  holds: [in-sync.late > 200, dropped.late < 2 * healthy.late]

leader-writes-isr-to-zk:
  claim: A leader writes each change of the ISR to ZooKeeper itself.
  experiment: Broker 3 is cut off from the leader until it is dropped.
  remark: From 2.7 the leader asks the controller (KIP-497).
  use: [quick]
  set: &shrinking
    faults: [{ at: 3s, do: partition, target: broker-3, from: broker-1 }]
  measures:
    own:
      {
        says: changes that the leader wrote to ZooKeeper,
        count: partition-state,
        where: { node: zookeeper, writer: broker-1 },
      }
  given: [shrinks > 0]
  holds: [own == shrinks]

isr-change-broadcast-timing:
  claim: Other brokers hear of a change of the ISR once a 2.5 s task finds that 5 s have passed without another.
  experiment: Broker 3 is dropped from the ISR, and the controller's next update to broker 2 is timed.
  remark: In 0.8.2 they hear only when the controller next changes that partition, or fails over. From 2.7 the controller makes the change itself, and tells them at once.
  use: [quick]
  set: *shrinking
  measures:
    toldAfter:
      says: seconds from the fault until an UpdateMetadata told broker 2
      first: request.sinceFault
      where: { api: UpdateMetadata, node: broker-2, partitionStates.0.isr: lacks 3 }
  given: [shrinks > 0]
  holds: [toldAfter - shrinkAfter >= 5, toldAfter - shrinkAfter <= 7.6]

restart-truncates-to-hw:
  claim: A follower that restarts cuts its log back to its saved high watermark, and copies the rest again.
  experiment: Broker 2 crashes under load, some seconds after its last checkpoint, and restarts.
  remark: From 0.11.0 it asks the leader where its last epoch ends (KIP-101).
  use: [quick]
  set:
    faults: [{ at: 8s, do: kill, target: broker-2, for: 7s }]
  measures:
    cuts:
      { says: cuts by broker 2 to its high watermark, count: truncate, where: { node: broker-2, rule: high-watermark } }
    starts:
      {
        says: times that it became a follower again,
        count: become-follower,
        where: { node: broker-2, sinceFault: "> 0" },
      }
  given: [starts > 0]
  holds: [cuts > 0]

failover-truncates-to-hw:
  claim: When the leader changes, the remaining followers cut their logs back to the high watermark.
  experiment: The leader crashes as a write is acknowledged, which is before its followers hear of the new high watermark.
  use: [quick]
  set:
    duration: 15s
    acks: all
    faults: [{ at: 3s, when: ack, do: kill, target: broker-1 }]
  measures:
    cuts:
      { says: cuts by broker 3 to its high watermark, count: truncate, where: { node: broker-3, rule: high-watermark } }
  given: [newLeader == 2]
  holds: [cuts > 0]

hw-truncation-keeps-replicas-equal:
  claim: Cutting back to the high watermark keeps the replicas' logs the same.
  experiment: >-
    Leader epochs are turned off, so that every release cuts that way. Both replicas lose power, only one has flushed,
    and the other returns first and takes new writes.
  use: [quick]
  set:
    duration: 35s
    switches.truncateByLeaderEpoch: false
    switches.eligibleLeaderReplicas: false
    brokers: [{ id: 1, config: { log.flush.interval.messages: 1 } }, { id: 2 }, { id: 4 }]
    config.unclean.leader.election.enable: true
    topics.orders.replicas: [[1, 2]]
    producers.shop.config: { acks: all, retries: 0, batch.size: 0 }
    faults:
      - { at: 7s, do: power-loss, target: broker-1, for: 23s }
      - { at: 7s, do: power-loss, target: broker-2, loses: all, for: 8s }
      - { at: 16s, do: disconnect, target: shop }
  measures:
    rewritten:
      { says: records that the second replica took as leader, count: append, where: { node: broker-2, asLeader: true } }
    diverged: { says: committed offsets at which in-sync replicas differ, first: result.anomalies.diverged-replicas }
  given: [rewritten > 70]
  holds: [diverged == 0]

n-replicas-tolerate-n-minus-one:
  claim: A partition with n replicas survives the failure of n - 1, if the one that is left is in sync.
  experiment: Brokers 1 and 2 crash together. In a second run, broker 3 has been dropped from the ISR first.
  remark: acks=all writes go on only while min.insync.replicas are left.
  use: [quick]
  set: { duration: 25s, acks: all }
  runs:
    in-sync: { faults: [{ at: 8s, do: kill, target: [broker-1, broker-2] }] }
    lagging:
      faults:
        - { at: 1s, do: partition, target: broker-3, from: broker-1, for: 8s }
        - { at: 8s, do: kill, target: [broker-1, broker-2] }
  measures:
    taken: { says: batches that broker 3 took as leader, count: append, where: { node: broker-3, asLeader: true } }
  holds: [in-sync.taken > 0, in-sync.lost == 0]

brokers-must-exceed-rf:
  claim: A cluster needs more brokers than a topic has replicas.
  experiment: On four brokers, topics are created with four replicas and with five.
  set: { duration: 2s }
  runs:
    equal: { topics.orders.replicas: 4 }
    more: { topics.orders.replicas: 5 }
  shows: [acked]
  holds: [equal.refused == 1]

placement-round-robin:
  claim: Leaders are dealt to the brokers in turn, each partition's followers go on the next brokers along, and no broker gets two of its replicas.
  experiment: Kafka places ten partitions of three replicas on five brokers.
  remark: The leaders are even and the brokers distinct, but followers are shifted or shuffled.
  set: { duration: 1s, brokers: 5, topics.orders: { partitions: 10, replicas: 3 } }
  measures:
    leaders: { says: brokers that lead a partition, distinct: placement.leader }
    shared: { says: partitions with two replicas on one broker, count: placement, where: { brokers: < 3 } }
    scattered:
      { says: partitions whose followers are not the next brokers, count: placement, where: { isAdjacent: false } }
  holds: [leaders == 5, shared == 0, scattered == 0]

racks-never-shared:
  claim: Once brokers have racks, no two replicas of a partition are in the same rack.
  experiment: Kafka places six partitions of three replicas on six brokers, in two racks and in three.
  remark: It spreads them as far as the racks allow, from 0.10.0.
  set: { duration: 1s, topics.orders: { partitions: 6, replicas: 3 } }
  runs:
    two-racks:
      brokers:
        [
          { id: 1, rack: a },
          { id: 2, rack: a },
          { id: 3, rack: a },
          { id: 4, rack: b },
          { id: 5, rack: b },
          { id: 6, rack: b },
        ]
    three-racks:
      brokers:
        [
          { id: 1, rack: a },
          { id: 2, rack: a },
          { id: 3, rack: b },
          { id: 4, rack: b },
          { id: 5, rack: c },
          { id: 6, rack: c },
        ]
  measures:
    shared: { says: partitions with two replicas in one rack, count: placement, where: { racks: < 3 } }
  holds: [shared == 0]
