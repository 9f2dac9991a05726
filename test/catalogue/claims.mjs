import { RELEASES } from "../../dist/cli/library.js";

const between = (first, last) => RELEASES.slice(RELEASES.indexOf(first), RELEASES.indexOf(last) + 1);
const from = (first) => RELEASES.slice(RELEASES.indexOf(first));
const words = (text) => text.trim().split(/\s+/);

/** The releases on which each claim is true, from a reading of Kafka's source that made no use of the simulator. */
export const TRUE_ON = [
  [
    [],
    `ack-waits-for-all-followers acks-all-waits-for-every-follower ack-means-on-disk acks-one-at-least-once
     acks-one-plus-idempotence acks-zero-broker-replies-early acks-two-or-three acks-counts-replicas
     acks-in-server-properties min-isr-rejects-writes under-min-isr-partition-down min-isr-blocks-partition
     followers-send-acks hw-is-min-leo hw-truncation-keeps-replicas-equal brokers-must-exceed-rf placement-round-robin
     racks-never-shared new-leader-random-or-earliest new-leader-leo-is-committed new-leader-waits-before-serving
     rf-one-crash-loses-all visible-only-after-flush page-cache-flush-at-ten-percent producer-asks-zookeeper
     misspelt-idempotence-key misspelt-max-poll-records request-required-acks-key transaction-resumes-after-restart
     commit-each-record-stops-repeats poll-tops-up-to-500`,
  ],
  [
    RELEASES,
    `acks-one-can-lose acks-zero-at-most-once lag-timeout-default slow-isr-member-slows-writes
     n-replicas-tolerate-n-minus-one new-leader-from-isr segments-named-by-base-offset
     sparse-index-binary-search retention-ignores-consumption sequential-beats-random zero-copy-reads
     million-tps-from-batching partitions-from-throughput throughput-tuning-recipe same-key-same-partition
     send-pipeline-order idempotence-ends-at-restart longer-timeout-fewer-duplicates one-consumer-per-partition
     groups-are-independent commit-gap-repeats-or-loses offsets-in-database unique-id-dedup range-assignor-rule
     round-robin-assignor-rule keyed-worker-pool backlog-fan-out delay-queue-by-relay`,
  ],
  [
    ["0.8.2"],
    "broker-recompresses offsets-in-zookeeper round-robin-needs-equal-subscriptions retries-absorb-transient-errors",
  ],
  [between("0.8.2", "0.10.2"), "restart-truncates-to-hw failover-truncates-to-hw unclean-is-default"],
  [between("0.8.2", "0.11.0"), "rejoin-at-hw order-costs-throughput"],
  [between("0.8.2", "2.3"), "only-leader-serves-clients keyless-round-robin"],
  [between("0.8.2", "2.4"), "in-sync-needs-zk-session lag-timeout-ten-seconds"],
  [between("0.8.2", "2.6"), "leader-writes-isr-to-zk"],
  [between("0.8.2", "2.8"), "acks-all-can-duplicate retries-cause-duplicates"],
  [between("0.8.2", "3.2"), "controller-is-one-broker"],
  [[...between("0.8.2", "3.2"), ...from("3.9")], "unclean-tradeoff"],
  [between("0.10.2", "2.6"), "isr-change-broadcast-timing"],
  [
    from("0.10.2"),
    "isr-check-every-half-lag one-in-flight-keeps-order auto-commit-every-five-seconds membership-change-rebalances",
  ],
  [
    from("0.11.0"),
    "no-loss-recipe idempotence-dedups-retries transactions-span-partitions consumers-may-see-part-of-transaction",
  ],
  [from("2.1"), "shrink-needs-leo-gap-and-timeout controller-epoch-stops-split-brain"],
  [from("4.1"), "safe-recipe-never-loses"],
].flatMap(([releases, ids]) => words(ids).map((id) => [id, releases]));
