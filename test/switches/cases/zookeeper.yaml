registrationConflictAborts:
  seen: A broker that restarts within its old session exits only with the switch.
  faults: [kill broker-3 at 2s for 1s]
  measure: { count: exit, where: { reason: its last registration is still in ZooKeeper } }
  holds: off == 0, on > 0

rackAwarePlacement:
  seen: Without it, some partitions have both replicas in one rack.
  set:
    duration: 1s
    brokers: [{ id: 1, rack: a }, { id: 2, rack: a }, { id: 3, rack: b }, { id: 4, rack: b }]
    topics.t: { partitions: 12, replicas: 2 }
  measure: { count: placement, where: { racks: 1 } }

shutdownElectsInAssignmentOrder:
  seen: With the ISR in the order 1, 3, 2, a stopping leader hands over to broker 2, not to broker 3.
  faults: [stop broker-2 at 2s for 1s, stop broker-1 at 8s]
  measure: { last: partition-state.state.leader }
  holds: off == 3, on == 2

quickControllerRetry:
  seen: A request that is lost with the controller's connection comes again 200 ms sooner.
  faults:
    - slow-network broker-2 from broker-4 by 50ms at 4s
    - stop broker-3 at 5s
    - disconnect broker-2 from broker-4 at 5.04s
  measure: { first: request.at, where: { from: broker-4, node: broker-2, at: "> 5" } }
  holds: off - on > 0.19, off - on < 0.21

reassignToDeadBrokers:
  seen: A broker that was down when a partition was moved to it takes up the replica only with the switch.
  use: [two-replicas]
  faults: [stop broker-3 at 2s for 4s, "reassign t-0 replicas 1,3 at 4s"]
  measure: { count: become-follower, where: { node: broker-3 } }
  holds: off == 0, on > 0
  undecided: it had not been carried out

controllerEventQueue:
  seen: A lone broker whose session has expired registers again before it has taken over as controller, and so sooner.
  use: [one-broker]
  set: { duration: 15s }
  faults: [slow-network broker-1 from metadata by 50ms at 1s, pause broker-1 at 2s for 10s]
  measure: { first: broker-registered.at }
  holds: off - on > 0.5

failureReelectsAllLeaderless:
  seen: While a leader with no follower in sync is shutting down, another broker's stop brings an unclean election only with the switch.
  use: [two-replicas]
  set: { replica.lag.time.max.ms: 2000, unclean.leader.election.enable: true }
  faults: [partition broker-2 from broker-1 at 1s, stop broker-1 at 6s, stop broker-3 at 7s]
  measure: { count: partition-state, where: { state.leader: 2 } }
  holds: off == 0, on > 0

shutdownWaitsForController:
  seen: A broker that is stopped while there is no controller sends ControlledShutdown only with the switch.
  faults: [slow-network brokers from metadata by 100ms at 1s, move-controller at 2s, stop broker-1 at 2.05s]
  measure: { count: request, where: { api: ControlledShutdown } }
  holds: off == 0, on > 0

pipelinedControllerWrites:
  seen: A stopping broker's dozen partitions are dealt with in a fraction of the time.
  set: { duration: 4s, topics.t: { partitions: 16, replicas: 3 } }
  faults: [stop broker-1 at 2s, slow-network broker-4 from metadata by 10ms at 2s]
  measure: { last: partition-state.sinceFault }
  holds: off > 3 * on

alwaysKeepLastIsrMember:
  seen: Without it, the ISR of a topic that allows unclean elections is empty once its only replica stops.
  set: { topics.t.replicas: [[1]], unclean.leader.election.enable: true }
  faults: [stop broker-1 at 2s]
  measure: { last: partition-state.state.isr.length }
  holds: off == 0, on == 1

resignBeforeNewSession:
  seen: A controller whose session has expired resigns without waiting for a new session and a read, and so sooner.
  set: { duration: 15s }
  faults: [slow-network broker-4 from metadata by 100ms at 1s, pause broker-4 at 2s for 10s]
  measure: { first: controller-resigned.at }
  holds: off - on > 0.3

registerBeforeController:
  seen: A lone broker that restarts becomes controller later, by the round trip of its registration.
  use: [one-broker]
  faults: [stop broker-1 at 2s for 2s, slow-network broker-1 from metadata by 100ms at 3s]
  measure: { first: controller-elected.at }
  holds: on - off > 0.19

serveAfterRegistration:
  seen: A restarted broker gives its first answer to a client later, by the round trip of its registration.
  use: [one-broker]
  set: { duration: 12s, reconnect.backoff.ms: 50 }
  faults: [stop broker-1 at 2s for 2s, slow-network broker-1 from metadata by 250ms at 3s]
  measure: { first: response.at, where: { node: p, at: "> 4" } }
  holds: on - off > 0.4

controllerZkFencing:
  seen: Without it, a deposed controller's election reaches ZooKeeper, and the partition later stalls.
  entry: kafka-6082-deposed-controller-elects
  anomaly: no-progress

brokerEpochs:
  seen: Without it, the controller misses a quick restart, and the broker never gets its roles.
  entry: kip-380-missed-bounce
  anomaly: no-progress

takeoverRemovesDeadReplicas:
  seen: The controller's successor takes it out of the ISR only with the switch.
  use: [abrupt-stops]
  set: { controller: broker-3 }
  faults: [stop broker-3 at 2s]
  measure: { count: partition-state, where: { state.isr: lacks 3 } }
  holds: off == 0, on > 0

uncleanTopicElectsAtOnce:
  seen: Allowing unclean elections for an offline topic gives it a leader only with the switch.
  use: [only-outsider-left]
  faults: [set-config topic t unclean.leader.election.enable true at 16s]
  measure: { count: partition-state, where: { state.leader: 2 } }
  holds: off == 0, on > 0

reorderingEndsAtOnce:
  seen: A reassignment that reorders the replicas ends while one of them is down only with the switch.
  set: { switches.reassignmentsRunSideBySide: false }
  faults: [stop broker-3 at 2s, "reassign t-0 replicas 2,1,3 at 4s", "reassign t-0 replicas 2,1,4 at 6s"]
  measure: { count: become-follower, where: { node: broker-4 } }
  holds: off == 0, on > 0

shutdownAsksCachedController:
  seen: A stopping broker that is cut off from ZooKeeper reaches the controller at once, not when the network heals.
  faults: [partition broker-1 from metadata at 4s for 3s, stop broker-1 at 4.5s]
  measure: { first: request.at, where: { api: ControlledShutdown } }
  holds: off > 7, on < 5

rebalanceDuringReassignment:
  seen: While another topic's move is stuck, a restarted broker gets its leadership back only with the switch.
  use: [two-replicas]
  set: { mode: zookeeper, topics.u: { replicas: [[2]] }, leader.imbalance.check.interval.seconds: 2 }
  faults: [stop broker-3 at 1s, reassign u-0 replicas 3 at 2s, stop broker-1 at 3s for 1s]
  measure: { count: preferred-election }
  holds: off == 0, on > 0

stopReplicaEpochFencing:
  seen: A stopping follower ignores the StopReplica that names its present epoch, and goes on copying.
  use: [follower-slow-to-stop]
  measure: { count: append, where: { node: broker-3, at: "> 3.3" } }
  holds: off == 0, on > 0

stopReplicaInSameEpoch:
  seen: A stopping follower obeys the StopReplica that names its present epoch, and copies no more.
  use: [follower-slow-to-stop]
  set: { mode: zookeeper }
  measure: { count: append, where: { node: broker-3, at: "> 3.3" } }

reassignmentsRunSideBySide:
  seen: A move that waits for a dead broker can be replaced by another only with the switch.
  set: { brokers: 5 }
  faults: [stop broker-5 at 1s, "reassign t-0 replicas 1,2,5 at 3s", "reassign t-0 replicas 1,2,4 at 5s"]
  measure: { count: replica-deleted, where: { node: broker-3 } }
  holds: off == 0, on == 1
