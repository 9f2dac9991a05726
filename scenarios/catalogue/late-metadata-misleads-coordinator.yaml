title: A late UpdateMetadata request takes a broker back to an old leader, and its transactions never end
description: >
  The controller's request is held up, times out and is sent again. The leadership then moves. When the first copy
  arrives, each broker takes it as news, since it checks only the controller's and its own epoch. A transaction
  coordinator goes on sending its markers to the old leader.
source: https://github.com/apache/kafka/blob/2.8.2/core/src/main/scala/kafka/server/MetadataCache.scala
category: found-by-highwater
release: "2.8"
duration: 20s
settle: 3m
controller: broker-3
config:
  { controller.socket.timeout.ms: 3000, transaction.state.log.num.partitions: 3, auto.leader.rebalance.enable: false }
topics:
  orders: { replicas: [[1, 2]] }
producers:
  shop: { topic: orders, instances: 2, rate: 0.25, config: { transactional.id: shop, transaction.timeout.ms: 10000 } }
faults:
  - at: 5s
    do: delay
    target: controller
    from: brokers
    requests: [UpdateMetadata]
    count: 1
    for: 10s
    optional: true
  - { at: 5s, do: reassign, partition: orders-0, replicas: [2, 1] }
  - { at: 9s, do: elect-preferred }
expect: [hanging-transaction]
fixedIn: "4.0"
