change: A leader confirms a transaction marker before it is replicated.
area: transactions
file: model/broker/coordinators.ts
find: "acks: -1,"
replace: "acks: 1,"
scenario:
  release: "4.4"
  duration: 20s
  topics:
    orders: { replicas: [[1, 2]] }
    __transaction_state: { replicas: [[3, 2, 1]] }
  producers:
    shop: { topic: orders, rate: 2, records: 4, transaction: { records: 2 }, config: { transactional.id: shop } }
  faults:
    - { at: 0s, when: { event: txn-prepared, nth: 2 }, do: partition, target: broker-1, from: broker-2, for: 12s }
    - { at: 0s, when: { event: txn-prepared, nth: 2 }, after: 1s, do: kill, target: broker-1, for: 14s }
