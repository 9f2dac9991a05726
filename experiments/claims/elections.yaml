new-leader-from-isr:
  claim: A leader that fails is replaced by a member of the ISR.
  experiment: Broker 2, which is next in the assignment, is dropped from the ISR, and then the leader crashes.
  remark: With no member alive, it takes an eligible leader replica or an unclean election.
  use: [quick]
  set:
    faults:
      - { at: 2s, do: partition, target: broker-2, from: broker-1 }
      - { at: 8s, do: kill, target: broker-1 }
  holds: [newLeader == 3]

new-leader-random-or-earliest:
  claim: The new leader is picked from the ISR at random, or is the member that registered first.
  experiment: The replicas are assigned as 1, 3, 2. Broker 3 is restarted, so that it registered last, and then the leader crashes.
  remark: It is the first live member of the ISR in the order of the assignment.
  use: [quick]
  set:
    topics.orders.replicas: [[1, 3, 2]]
    producers.shop.rate: 1
    faults:
      - { at: 1s, do: stop, target: broker-3, for: 1s }
      - { at: 11s, do: kill, target: broker-1 }
  seeds: 6
  measures:
    second:
      { says: elections that broker 2 won, count: partition-state, where: { previous.leader: 1, state.leader: 2 } }
    third: { says: elections that broker 3 won, count: partition-state, where: { previous.leader: 1, state.leader: 3 } }
  given: [second == 6 - third]
  holds: [second > 0]

new-leader-leo-is-committed:
  claim: Everything in a new leader's log counts as committed from the moment that it takes over.
  experiment: Broker 3's fetches are held, so the high watermark stops. Writes go on with acks=1, and then the leader shuts down.
  remark: The new leader keeps its whole log, but consumers get it only once the ISR has copied it.
  use: [stalled-failover, reader]
  measures:
    logEnd:
      {
        says: the end of the new leader's log when it took over,
        first: become-leader.logEndOffset,
        where: { node: broker-2 },
      }
    watermark: { says: its high watermark 6 s later, last: high-watermark.offset, where: { node: broker-2 } }
    seen: { says: the last offset that a consumer got, max: read.offset }
  given: [newLeader == 2]
  holds: [watermark >= logEnd]

new-leader-waits-before-serving:
  claim: A new leader waits for its followers, or for a timeout, before it takes any write.
  experiment: The leader shuts down while broker 3's fetches are held, and a producer goes on with acks=1.
  use: [stalled-failover]
  measures:
    electedAt: { says: the second at which broker 2 took over, first: become-leader.at, where: { node: broker-2 } }
    servedAt:
      says: the second at which it first acknowledged a write
      first: response.at
      where: { api: Produce, from: broker-2, partitions.0.error: NONE }
  given: [servedAt > 0]
  holds: [servedAt - electedAt > 2]

unclean-tradeoff:
  claim: With the whole ISR down, waiting for it keeps every record, and electing another replica is quicker but loses some.
  experiment: The follower is down while the leader commits alone. Then the leader crashes for 25 s, and the follower returns.
  remark: Before 3.9 a KRaft controller ignores unclean.leader.election.enable, so only an operator can make that choice.
  use: [quick]
  set: &stale-follower
    duration: 40s
    topics.orders.replicas: [[1, 2]]
    producers.shop.config: { acks: all, retries: 2147483647 }
    faults:
      - { at: 3s, do: stop, target: broker-2, for: 8s }
      - { at: 8s, do: kill, target: broker-1, for: 25s }
  runs:
    wait: {}
    elect: { unclean.leader.election.enable: true }
  holds: [wait.lost == 0, elect.lost > 0, elect.outage < wait.outage]

unclean-is-default:
  claim: By default, when the whole ISR is down, Kafka elects whichever replica comes back first.
  experiment: With default settings, the follower is down while the leader commits alone. Then the leader crashes, and the follower returns.
  set: *stale-follower
  shows: [lost]
  given: [faults == 2]
  holds: [newLeader == 2]

controller-is-one-broker:
  claim: One broker is elected as the controller through ZooKeeper, and it is the controller that elects leaders.
  experiment: Broker 1 leads the partition and, on ZooKeeper, is the controller too. It crashes.
  remark: On KRaft a quorum of controllers does this work, with no ZooKeeper.
  use: [quick]
  set:
    duration: 15s
    controller: broker-1
    faults: [{ at: 3s, do: kill, target: broker-1 }]
  measures:
    controller:
      {
        says: the broker that ZooKeeper made controller,
        first: controller-elected.brokerId,
        where: { node: zookeeper },
      }
    controllerAt:
      { says: seconds from the crash until then, first: controller-elected.sinceFault, where: { node: zookeeper } }
    leaderAt:
      { says: seconds until there was a new leader, first: partition-state.sinceFault, where: { state.leader: 2 } }
  given: [leaderAt > 0]
  holds: [controller > 1, controllerAt < leaderAt]

controller-epoch-stops-split-brain:
  claim: A long pause can leave two controllers, and the controller epoch keeps the old one from doing any harm.
  experiment: >-
    The controller pauses as it starts on an election, another takes its place, and it then resumes. In one run its
    session runs out meanwhile. In the other it does not, and an operator has forced the change.
  remark: Brokers refuse its requests once they have heard from its successor, but before 2.1 ZooKeeper still takes its writes (KAFKA-6082).
  use: [quick]
  set:
    controllers: [4, 3, 5]
    brokers:
      - { id: 1 }
      - { id: 2 }
      - { id: 3 }
      - { id: 4, config: { auto.leader.rebalance.enable: true, leader.imbalance.check.interval.seconds: 4 } }
      - { id: 5 }
    config.auto.leader.rebalance.enable: false
    topics.orders.replicas: [[1, 2]]
    producers.shop.rate: 2
    faults:
      - { at: 1s, do: reassign, partition: orders-0, replicas: [2, 1] }
      - { when: preferred-election, do: pause, target: controller, for: 8s }
  runs:
    expired: {}
    forced:
      config.zookeeper.session.timeout.ms: 18000
      faults:
        - { at: 1s, do: reassign, partition: orders-0, replicas: [2, 1] }
        - { when: preferred-election, do: pause, target: controller, for: 8s }
        - { when: preferred-election, after: 500ms, do: move-controller }
  measures:
    successors: { says: controllers elected during the pause, count: controller-elected, where: { at: < 12 } }
    stale:
      {
        says: changes that the old controller recorded afterwards,
        count: partition-state,
        where: { writer: broker-4, at: "> 12" },
      }
  given: [expired.successors > 0, forced.successors > 0]
  holds: [expired.stale == 0, forced.stale == 0]
