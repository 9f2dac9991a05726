title: Idempotence does not outlive the producer
description: >
  A record is committed, and the application crashes before it hears so. Its next process sends
  the record again. That producer has a new id, so the broker sees nothing in common between the two.
source: https://kafka.apache.org/23/javadoc/org/apache/kafka/clients/producer/KafkaProducer.html
category: by-design
release: "2.8"
duration: 20s
topics:
  orders: { replicas: 3 }
producers:
  shop: { topic: orders, resend: true, config: { acks: all, enable.idempotence: true } }
faults:
  - { at: 10.25s, when: commit, do: kill, target: shop, for: 2s }
expect: [duplicate-write]
# The restart aborts the open transaction. A crash inside the commit itself would still repeat records.
safeConfig: { transactional.id: shop }
