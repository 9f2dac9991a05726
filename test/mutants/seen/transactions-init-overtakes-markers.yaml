change: InitProducerId does not wait for the markers of a transaction that is ending.
area: transactions
file: model/transaction/transaction-coordinator.ts
find: "if (transaction.isPending) {"
replace: "if (transaction.isChanging) {"
scenario:
  release: "4.4"
  duration: 12s
  topics:
    orders: { replicas: [[1, 2, 3]] }
    __transaction_state: { replicas: [[3, 2, 1]] }
  producers:
    shop: { topic: orders, rate: 2, transaction: { records: 4 }, config: { transactional.id: shop } }
  faults:
    - { at: 3s, do: delay, target: broker-3, requests: [WriteTxnMarkers], for: 4s }
    - { at: 3s, when: ack, do: kill, target: shop, for: 1s }
