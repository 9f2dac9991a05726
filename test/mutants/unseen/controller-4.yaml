change: The leader epoch does not rise when a partition that had no leader gets one.
area: controller
file: model/kraft/partition-change.ts
find: "isNewEpoch = isNewLeader ||"
replace: "isNewEpoch = (isNewLeader && before.leader !== NO_BROKER) ||"
scenario:
  release: "4.4"
  duration: 12s
  topics:
    orders: { replicas: [[1, 2]], config: { min.insync.replicas: 1 } }
  producers:
    shop: { topic: orders, rate: 1 }
  faults:
    - { at: 2s, do: stop, target: broker-2, for: 4s }
    - { at: 4s, do: stop, target: broker-1, for: 5s }
