relativeOffsets:
  seen: Large gzip batches are acknowledged sooner, since the leader does not compress them again.
  set:
    capacity: { codecs: { gzip: { compress: 1MB/s } } }
    producers.p.valueBytes: 100000
    producers.p.config.compression.type: gzip
  measure: { median: record.latencyMs }
  holds: off - on > 80

compactAndDelete:
  seen: Retention moves the start of a topic with both policies only with the switch.
  set:
    duration: 16s
    producers.p.records: 6
    producers.p.keys: 2
    topics.t.config: { cleanup.policy: "compact,delete", retention.ms: 2000, segment.ms: 2000 }
  measure: { count: log-start }
  holds: off == 0, on > 0

timestampRetention:
  seen: A replica that has just copied old records deletes them at once, where it used to go by the age of its own file.
  set: { duration: 35s, producers.p.records: 3, topics.t.config.retention.ms: 20000 }
  faults: ["reassign t-0 replicas 1,2,3,4 at 25s"]
  measure: { count: log-start, where: { node: broker-4 } }
  holds: off == 0, on > 0

recordBatches:
  seen: The size limit applies to a whole batch, which is refused though each of its records would fit.
  use: [one-batch]
  set: { topics.t.config.max.message.bytes: 500 }
  measure: { count: produce-refused, where: { error: MESSAGE_TOO_LARGE } }
  holds: off == 0, on > 0
  undecided: none of its sends was acknowledged

retentionStopsAtHw:
  seen: Without it, retention deletes records that were never committed.
  use: [nothing-committed]
  set: { topics.t.config.retention.ms: 2000 }
  measure: { count: log-start, where: { node: broker-1 } }

zstdCodec:
  seen: Without it, a producer set to zstd is refused.
  set: { producers.p.config.compression.type: zstd }
  measure: { max: result.refused }

indexByLastOffset:
  seen: The index entry for the batch of offsets 10 to 19 holds 19, where it held 10.
  use: [one-batch]
  set:
    producers.q: { topic: t, start: 2s, rate: 100, records: 10, config: { linger.ms: 500 } }
    topics.t.config.index.interval.bytes: 100
    inspect: [{ at: 5s, partition: t-0 }]
  measure: { first: segment.index.0.offset }
  holds: off == 10, on == 19

compactionNeedsKeys:
  seen: A compacted topic refuses records with no key only with the switch.
  set: { topics.t.config.cleanup.policy: compact }
  measure: { count: produce-refused }
  holds: off == 0, on > 0
  undecided: none of its sends was acknowledged

invalidRecordError:
  seen: Without it, the producer retries a record with no key, which is refused as CORRUPT_MESSAGE.
  set: { topics.t.config.cleanup.policy: compact, retries: 2 }
  measure: { count: retry, where: { error: CORRUPT_MESSAGE } }
  undecided: none of its sends was acknowledged

cleanerStopsAtHw:
  seen: Without it, the cleaner compacts records that were never committed.
  use: [nothing-committed]
  set: { duration: 10s, producers.p.keys: 1, topics.t.config.cleanup.policy: compact, log.cleaner.backoff.ms: 1000 }
  measure: { count: compact, where: { node: broker-1 } }

deleteHorizonInBatch:
  seen: A tombstone that has only just been compacted survives the next pass, where it went for the age of its segment.
  use: [one-broker, reader]
  set:
    duration: 12s
    producers.p: { topic: t, rate: 4, keys: 100, tombstoneEvery: 2 }
    consumers.c.start: 11s
    topics.t.config: { segment.bytes: 300, delete.retention.ms: 5000, min.cleanable.dirty.ratio: 0.01 }
    log.cleaner.backoff.ms: 1000
  faults: [{ at: 7.5s, do: set-config, topic: t, config: { cleanup.policy: compact } }]
  measure: { count: read, where: { offset: 1 } }
  holds: off == 0, on == 1

cleanerKeepsLastBatch:
  seen: When a topic of records with no key is made compacted, the cleaner leaves one batch in its closed segments, where it left none.
  use: [one-broker]
  set:
    producers.p.records: 6
    topics.t.config.segment.ms: 1
    log.cleaner.backoff.ms: 1000
    inspect: [{ at: 8s, partition: t-0 }]
  faults: [{ at: 5s, do: set-config, topic: t, config: { cleanup.policy: compact } }]
  measure: { first: segment.batches }
  holds: off == 0, on == 1

cleanerKeepsEpochStart:
  seen: Without it, a failed write replaces an acknowledged value.
  entry: compaction-hides-start-of-epoch
  anomaly: lost-write

snapshotKeepsFiveBatches:
  seen: Without it, an idempotent producer's records are stored twice across a clean restart.
  entry: restarted-leader-knows-one-batch
  anomaly: duplicate-write
