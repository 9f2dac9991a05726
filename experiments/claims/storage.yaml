rf-one-crash-loses-all:
  claim: With one replica, a crash of its broker loses all of a partition's records.
  experiment: After 45 s of writes the only replica's process is killed, or its power is cut, or its disk is wiped.
  use: [quick]
  set:
    duration: 55s
    topics.orders.replicas: [[1]]
    producers.shop: { topic: orders, rate: 2, records: 90, config: { acks: 1 } }
  runs:
    crash: { faults: [{ at: 45s, do: kill, target: broker-1, for: 7s }] }
    power-cut: { faults: [{ at: 45s, do: power-loss, target: broker-1, loses: all, for: 7s }] }
    lost-disk: { faults: [{ at: 45s, do: wipe, target: broker-1, for: 7s }] }
  given: [acked > 0]
  holds: [crash.lost == crash.acked]

visible-only-after-flush:
  claim: A consumer can read a record only once it has been flushed to disk.
  experiment: With default settings, the first read of a record is timed against the first flush of any replica.
  remark: The high watermark decides what can be read.
  use: [reader]
  set: { duration: 40s, producers.shop.rate: 1 }
  measures:
    readAt: { says: the second of the first read, first: read.at }
    flushedAt: &flushedAt { says: the second of the first flush, first: flush.at, where: { partition: orders-0 } }
  given: [readAt > 0, flushedAt > 0]
  holds: [flushedAt <= readAt]

page-cache-flush-at-ten-percent:
  claim: Writes stay in the page cache, and reach the disk only when dirty pages come to a tenth of memory.
  experiment: A broker with 100 MB of page cache takes 100 bytes a second in one run, and 5 MB a second in another.
  remark: That is one of Linux's triggers. A page's age is another, and Kafka flushes each segment that it closes.
  set: { capacity: { pageCache: 100MB }, topics.orders.replicas: [[1]] }
  runs:
    trickle: { duration: 40s, producers.shop.rate: 1 }
    flood: { duration: 4s, producers.shop.rate: 100, producers.shop.valueBytes: 50000 }
  measures:
    flushes: { says: flushes, count: flush, where: { partition: orders-0 } }
    flushedAt: *flushedAt
  given: [flood.flushes > 0]
  holds: [trickle.flushes == 0]

segments-named-by-base-offset:
  claim: A partition is a folder of segments of up to 1 GiB, each named after its first offset and with an index of up to 10 MiB.
  experiment: With default settings, 1.2 GB are written to one partition, and its files are listed.
  set:
    duration: 3s
    network.bandwidth: 10Gbit/s
    topics.orders.replicas: [[1]]
    producers.shop: { topic: orders, rate: 450, valueBytes: 900000, config: { acks: 1 } }
    inspect: [{ partition: orders-0 }]
  measures:
    segments: { says: segments, count: segment }
    misnamed: { says: those not named after their first offset, count: segment, where: { isNamedByFirstOffset: false } }
    largest: { says: bytes in the largest, max: segment.sizeBytes }
    entries: { says: 8-byte entries in the largest index, max: segment.index.length }
  holds: [segments > 1, misnamed == 0, largest <= 1073741824, largest > 1070000000, 8 * entries <= 10485760]

sparse-index-binary-search:
  claim: A segment's index has entries for only some records, and an offset is found in it by binary search.
  experiment: 2,000 small batches are written, and three offsets are looked up.
  remark: A short scan of the log follows the search.
  set:
    duration: 5s
    topics.orders.replicas: [[1]]
    producers.shop: { topic: orders, rate: 500, records: 2000, valueBytes: 30, config: { acks: 1, batch.size: 0 } }
    inspect:
      - { partition: orders-0, offset: 40 }
      - { partition: orders-0, offset: 1234 }
      - { partition: orders-0, offset: 1999 }
  measures:
    batches: { says: batches in the segment, max: segment.batches }
    entries: { says: entries in its index, max: segment.index.length }
    probes: { says: the most entries that a search looked at, max: lookup.probes.length }
    scanned: { says: the most batches that a scan passed over, max: lookup.skippedBatches }
  given: [entries > 16, entries < 64]
  holds: [10 * entries < batches, probes <= 6]

retention-ignores-consumption:
  claim: Records are deleted by age or by the size of their partition, whether or not anyone has read them.
  experiment: A consumer stops reading. The topic keeps 10 s of records in one run, and 5,000 bytes in another.
  remark: Whole segments are deleted, so a record can outlive either limit.
  use: [reader]
  set:
    duration: 40s
    topics.orders.config.segment.bytes: 2000
    producers.shop.rate: 5
    faults: [{ at: 2s, do: pause-reading, target: billing }]
  runs:
    by-age: { retention.ms: 10000 }
    by-size: { retention.bytes: 5000 }
    default: {}
  given: [default.skipped == 0]
  holds: [by-age.skipped > 0, by-size.skipped > 0]
