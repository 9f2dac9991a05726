title: At the end of a reassignment, records commit without replicas that are still in the ISR
description: >
  To finish a move, the controller first tells the new leader that the old replicas are gone, and only
  then takes them out of the ISR. It dies in between. The new leader commits records without broker 1,
  which ZooKeeper still lists as assigned and in sync, and which the next controller elects.
source: https://github.com/apache/kafka/blob/2.8.2/core/src/main/scala/kafka/controller/KafkaController.scala
category: found-by-highwater
release: "2.8"
duration: 40s
settle: 30s
controller: broker-3
config: { unclean.leader.election.enable: false, zookeeper.session.timeout.ms: 6000, controlled.shutdown.enable: false }
topics:
  orders: { replicas: [[1]] }
producers:
  shop: { topic: orders, start: 5.5s, config: { acks: all, retries: 0 } }
faults:
  # The controller is far enough from ZooKeeper for its next write to come later than its message to the new leader.
  - { at: 4s, do: slow-network, target: broker-3, from: metadata, by: 10ms, for: 2s }
  - { at: 5s, do: reassign, partition: orders-0, replicas: [2] }
  - { at: 5s, when: { event: become-leader, node: broker-2 }, after: 5ms, do: kill, target: controller, for: 30s }
  - { at: 7s, do: stop, target: broker-2, for: 30s }
expect: [lost-write]
fixedIn: "4.0"
