title: A client outlives every broker that it knows of, and never asks its bootstrap servers again
description: >
  The producer last heard of the cluster while broker 1 was alone in it. The others return and take over,
  and broker 1 stops. They are in bootstrap.servers, but that list is used only once, so the producer
  goes on calling the one dead broker beside a healthy cluster.
source: https://issues.apache.org/jira/browse/KAFKA-8206
category: published-bug
release: "2.8"
duration: 130s
maxOutage: 60s
config: { zookeeper.session.timeout.ms: 6000, replica.lag.time.max.ms: 10000 }
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop: { topic: orders, start: 5s, rate: 1, config: { acks: all, retries: 0 } }
faults:
  - { at: 2s, do: stop, target: [broker-2, broker-3], for: 8s }
  - { at: 20.5s, do: kill, target: broker-1 }
expect: [outage]
fixedIn: "4.0"
fixedBy: rebootstrap
