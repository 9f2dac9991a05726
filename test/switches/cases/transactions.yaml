fiveBatchWindow:
  seen: Without it, an idempotent producer with five requests in flight is refused.
  set: { producers.p.config: { enable.idempotence: true, max.in.flight.requests.per.connection: 5 } }
  measure: { max: result.refused }

unknownProducerIdError:
  seen: A producer whose records retention has deleted gets UNKNOWN_PRODUCER_ID only with the switch.
  set:
    duration: 42s
    topics.t.config.retention.ms: 5000
    producers.p: { topic: t, rate: 0.025, config: { enable.idempotence: true } }
  measure: { count: produce-refused, where: { error: UNKNOWN_PRODUCER_ID } }
  holds: off == 0, on > 0

txnOffsetCommitRetriesLoad:
  seen: Without it, offsets that reach a new coordinator in the millisecond of its loading are fatal to the worker.
  use: [worker]
  set:
    duration: 12s
    network: { latency: 10us, jitter: 10us }
    consumers.a.output.config.retry.backoff.ms: 1
    consumers.a.output.config.reconnect.backoff.ms: 1
  faults: [delay a requests TxnOffsetCommit at 3s for 1s, kill coordinator(g) at 3.9s]
  seeds: 2
  measure: { count: transaction-error, where: { error: COORDINATOR_LOAD_IN_PROGRESS, severity: fatal } }

boundedTransactionCalls:
  seen: A commit gives up at 4.5 s, just before its answer, so the application hears of it only when it calls again at 4.6 s.
  use: [transactions]
  set: { max.block.ms: 1000 }
  faults: [delay p responses EndTxn count 1 at 3s for 1.51s]
  measure: { first: transaction.at, where: { step: committed, at: "> 4" } }
  holds: off < 4.55, on >= 4.6

producerStateOutlivesRetention:
  seen: Without it, a batch is appended twice when retention has deleted its first copy.
  entry: kip-360-producer-state-deleted
  anomaly: duplicate-write

unknownProducerAnySequence:
  seen: A leader that has lost its disk takes a batch from the middle of a producer's sequence only with the switch.
  set: { duration: 15s, topics.t.replicas: [[1]], producers.p.config: { enable.idempotence: true } }
  faults: [wipe broker-1 at 2s for 9s]
  measure: { count: sequence-unchecked }
  holds: off == 0, on > 0

producerEpochBump:
  seen: After batches have expired, the producer writes under a higher epoch only with the switch.
  set:
    duration: 12s
    producers.p.config: { enable.idempotence: true, request.timeout.ms: 1000, delivery.timeout.ms: 3000 }
  faults: [delay p requests Produce at 2s for 5s]
  measure: { max: request.partitions.0.batch.producer.producerEpoch, where: { api: Produce } }
  holds: off == 0, on > 0

txnCommitChecksGeneration:
  seen: Without it, a worker that was evicted while paused commits its work, which is then done twice.
  entry: kip-447-zombie-commits-after-rebalance
  anomaly: duplicate-processing

stableOffsetFetch:
  seen: A member that takes over from a worker with offsets pending is told UNSTABLE_OFFSET_COMMIT only with the switch.
  use: [worker]
  set:
    duration: 14s
    consumers.b: { topic: t, start: 5s, config: { group.id: g }, output: { topic: u, config: { transactional.id: b } } }
    session.timeout.ms: 6000
  faults: [kill a when txn-offsets-sent at 2s]
  measure: { count: response, where: { api: OffsetFetch, error: UNSTABLE_OFFSET_COMMIT } }
  holds: off == 0, on > 0

staleEpochOnProduceIsAbortable:
  seen: A send into a transaction that has timed out is an abortable error only with the switch.
  use: [transactions]
  set:
    {
      producers.p.rate: 0.2,
      transaction.timeout.ms: 2000,
      transaction.abort.timed.out.transaction.cleanup.interval.ms: 1000,
    }
  measure: { count: transaction-error, where: { error: INVALID_PRODUCER_EPOCH, severity: abortable } }
  holds: off == 0, on > 0
  undecided: none of its sends was acknowledged

epochBumpRestartsAllPartitions:
  seen: Without it, a producer of three partitions is still being refused long after the fault.
  test: model/client-switches.test.ts

idempotenceByDefault:
  seen: Without it, a producer with no settings appends a batch twice when its answer is lost.
  set: { producers.p.config: {} }
  faults: [delay p responses Produce at 2.8s for 1s, disconnect p at 3.2s]
  anomaly: duplicate-write

anyFailedSendAbortsTxn:
  seen: Without it, a transaction commits though its records were too large to be queued.
  use: [transactions]
  set: { producers.p.valueBytes: 2000, max.request.size: 1000 }
  measure: { count: transaction, where: { step: committed } }
  undecided: none of its sends was acknowledged

expiredBatchFailsOnce:
  seen: Without it, the batch behind one that expired in flight is renumbered, and appended twice.
  set:
    duration: 30s
    producers.p: { topic: t, rate: 0.2, records: 3, config: { request.timeout.ms: 4000, delivery.timeout.ms: 10000 } }
  faults: [delay p responses Produce at 4s for 20s]
  anomaly: duplicate-write

verifyTxnPartition:
  seen: Without it, a late batch opens a transaction that nothing ends.
  entry: kip-890-hanging-transaction
  anomaly: hanging-transaction

verifyTxnOffsetCommit:
  seen: Offsets that arrive after a late EndTxn has ended their transaction are refused only with the switch.
  use: [worker]
  set: { duration: 12s, consumers.a.output.config.request.timeout.ms: 2000 }
  faults: [delay a requests EndTxn count 1 at 3s for 6s, delay a requests TxnOffsetCommit count 1 at 7.8s for 1.7s]
  measure: { count: response, where: { api: TxnOffsetCommit, error: INVALID_TXN_STATE } }
  holds: off == 0, on > 0

transactionAbortableError:
  seen: Offsets that fail the check get TRANSACTION_ABORTABLE, where they got a fatal INVALID_TXN_STATE.
  test: model/client-switches.test.ts

inFlightConflictRefused:
  seen: A producer with six requests in flight is refused only with the switch.
  set: { producers.p.config: { max.in.flight.requests.per.connection: 6 } }
  measure: { max: result.refused }
  holds: off == 0, on > 0

expiredTransactionalIdIsFatal:
  seen: INVALID_PRODUCER_ID_MAPPING is fatal, where it was abortable.
  test: model/client-switches.test.ts

epochBumpPerTransaction:
  seen: Without it, a late EndTxn ends the next transaction, and an aborted record is read.
  entry: kafka-17754-delayed-endtxn
  anomaly: aborted-read

transactionStartsAtSequenceZero:
  seen: Without it, a transaction's second batch overtakes its first on a new leader.
  test: model/client-switches.test.ts

markerNeedsHigherEpoch:
  seen: Without it, a late marker ends the next transaction, and an aborted record is read.
  entry: kip-1228-late-marker
  anomaly: aborted-read

epochBumpFailsBatchesInDoubt:
  seen: Without it, a batch whose first attempt arrives late is stored under both epochs.
  entry: epoch-bump-resends-late-batch
  anomaly: duplicate-write

failedFenceKeepsEpoch:
  seen: Without it, each try to abort a transaction that has timed out raises the epoch, while the coordinator's log is under its min ISR.
  use: [transactions]
  set:
    duration: 14s
    topics.t.replicas: [[1]]
    topics.__transaction_state: { replicas: [[1, 2]], config: { min.insync.replicas: 2 } }
    config.transaction.abort.timed.out.transaction.cleanup.interval.ms: 1000
    producers.p.transaction.records: 4
    producers.p.config.transaction.timeout.ms: 4000
  faults: [kill p at 3s, stop broker-2 at 3s for 7s]
  measure: { max: transaction-state.producerEpoch }
  holds: off > 2, on == 1

staleEpochOutranksVoidCheck:
  seen: Without it, a batch whose transaction times out while its check is being answered gets INVALID_TXN_STATE.
  use: [transactions]
  set:
    topics.__transaction_state: { replicas: [[2, 3]] }
    config.transaction.abort.timed.out.transaction.cleanup.interval.ms: 500
    producers.p.config.transaction.timeout.ms: 2000
  faults: [delay broker-1 responses AddPartitionsToTxn count 1 at 3s for 5s]
  measure: { count: produce-refused, where: { error: INVALID_TXN_STATE } }

staleEpochSkipsVerification:
  seen: Without it, a leader asks the coordinator about a batch that arrives after its transaction has ended.
  use: [transactions]
  set: { producers.p.config.request.timeout.ms: 1000 }
  faults: [delay p requests Produce count 1 at 3s for 5s]
  measure: { count: response, where: { api: AddPartitionsToTxn, error: PRODUCER_FENCED } }
