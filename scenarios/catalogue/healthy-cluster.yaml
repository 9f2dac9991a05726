title: Three brokers and no faults
description: >
  Nothing goes wrong here. Every record is acknowledged by all three replicas
  and read once, in order. Copy this file as the start of a scenario of your own.
source: https://kafka.apache.org/documentation/#replication
release: "2.8"
duration: 30s
brokers: 3
topics:
  orders: { partitions: 3, replicas: 3, config: { min.insync.replicas: 2 } }
producers:
  shop: { topic: orders, rate: 100, keys: 12, config: { acks: all } }
consumers:
  billing: { topic: orders, config: { auto.offset.reset: earliest } }
