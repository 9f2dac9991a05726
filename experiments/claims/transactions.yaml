transactions-span-partitions:
  claim: A transaction's writes to several partitions appear all together or not at all, even if its producer crashes.
  experiment: A producer writes transactions to two partitions, and crashes in the middle of one, as it commits, and as the coordinator decides.
  remark: >-
    It needs 0.11.0 and a read_committed consumer. A request that arrives very late can still break it: see
    kafka-17754-delayed-endtxn and kip-1228-late-marker in the catalogue.
  use: [transactions]
  set:
    duration: 8s
    topics.orders: { partitions: 2, replicas: 3 }
    producers.shop.keys: 10
  runs:
    midway: { faults: [{ at: 2.5s, when: ack, do: kill, target: shop, for: 1s }] }
    at-commit: { faults: [{ at: 2.5s, when: txn-commit, do: kill, target: shop, for: 1s }] }
    at-decision: { faults: [{ at: 2.5s, when: txn-prepared, do: kill, target: shop, for: 1s }] }
  measures:
    torn: { says: transactions visible only in part, first: result.anomalies.torn-transaction }
    dirty: { says: reads of records that were not committed, first: result.anomalies.aborted-read }
  conclusive: [committed == 0]
  holds: [committed > 0, faults == 1, torn == 0, dirty == 0]

transaction-resumes-after-restart:
  claim: A producer that restarts under the same transactional.id carries on with its open transaction.
  experiment: In the middle of one long transaction the producer restarts, or else its coordinator does.
  remark: It keeps its producer id, but the transaction is aborted. A transaction does outlive its coordinator.
  use: [quick, transactions]
  set:
    producers.shop.records: 60
    producers.shop.transaction: { records: 60 }
    producers.shop.start: 1s
  runs:
    producer: { faults: [{ at: 4s, do: kill, target: shop, for: 1s }] }
    coordinator: { faults: [{ at: 4s, do: stop, target: coordinator(shop), for: 1s }] }
  measures:
    kept:
      {
        says: records from before the restart that a read_committed consumer got,
        count: read,
        where: { phase: any, sendId: < 25 },
      }
  conclusive: [committed == 0]
  holds: [producer.committed > 0, producer.kept > 0]

consumers-may-see-part-of-transaction:
  claim: A read_committed consumer can get only part of a committed transaction.
  experiment: One transaction of 50 records spans several segments. Retention deletes the oldest, and then a consumer starts from the beginning.
  use: [transactions]
  set:
    duration: 35s
    topics.orders.config: { segment.bytes: 2000, retention.bytes: 3000 }
    producers.shop.records: 50
    producers.shop.transaction: { records: 50 }
    consumers.billing.start: 32s
  holds: [committed > 0, read > 0, read < 50]
