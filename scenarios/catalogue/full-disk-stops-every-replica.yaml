title: A topic fills the disks of all its replicas at once
description: >
  By default retention goes by age alone, and nothing holds a producer back as a disk fills. A broker whose only
  log directory is full halts. Its followers hold the same records on disks of the same size, so replication is
  no help: each halts in turn. A limit on each partition's size prevents it, if segments are small enough to delete.
source: https://kafka.apache.org/documentation/#topicconfigs_retention.bytes
category: by-design
release: "4.4"
duration: 100s
disk: { size: 20MB }
config: { log.retention.check.interval.ms: 5000 }
topics:
  traces: { replicas: 3 }
producers:
  agent: { topic: traces, rate: 6, valueBytes: 50000, config: { acks: all, retries: 0 } }
expect: [no-progress, stuck-replica]
safeConfig: { retention.bytes: 5000000, segment.bytes: 1048576 }
