// Where Kafka's source rules each failure out, read with no use of runs. Everywhere else a release is taken to have it.
// An entry's `fixedBy` rules it out too.

import { isAtLeast } from "../../dist/model/config/releases.js";
import { resolveSwitches } from "../../dist/model/config/switches.js";

/**
 * `needs`, `from`: the switches, or the release, that brought the code or the feature in which it lies.
 * `onKRaftNeeds`: the same, for that mode alone.
 * `unless`: the switches that took that code away. `until`: the release that changed the default which it rests on.
 * `before`: the entry whose cause makes the same scenario fail where this one's is not yet there.
 */
export const CONDITIONS = {
  "commit-for-deleted-topic-strands-group": { needs: ["clientsIgnoreStaleEpochs"] },
  "compaction-hides-start-of-epoch": { needs: ["truncateByLeaderEpoch"] },
  "compaction-removes-unseen-marker": { needs: ["recordBatches"] },
  "consumer-misses-divergence-in-older-epoch": { needs: ["consumerDetectsTruncation"] },
  "coordinator-acts-on-uncommitted-state": { needs: ["recordBatches"] },
  "decommission-throttled-below-write-rate": { from: "0.10.1" },
  "epoch-bump-resends-late-batch": { needs: ["producerEpochBump"] },
  "expired-tail-acknowledges-retry": { needs: ["producerStateOutlivesRetention"] },
  "first-batch-overtaken-on-new-leader": { needs: ["unknownProducerAnySequence"], before: "retry-reorders-batches" },
  "forgotten-eligible-leaders-strand-partition": { needs: ["eligibleLeaderReplicas"] },
  "jepsen-2013-isr-shrinks-to-leader": { until: "0.11.0" },
  "kafka-13435-static-leader-stops-watching": { needs: ["staticMembership"] },
  "kafka-14372-consumer-sent-to-stale-follower": { needs: ["fetchFromFollower"] },
  "kafka-14397": { needs: ["producerEpochBump"] },
  "kafka-14808-replaced-move-deletes-leader": { needs: ["reassignmentsRunSideBySide"], unless: ["kraft"] },
  // A batch can fail twice from when it can expire in flight, though the producer renumbers nothing before 2.5.
  "kafka-14884-expired-batch-fails-twice": { needs: ["deliveryTimeout"] },
  "kafka-17754-delayed-endtxn": { needs: ["recordBatches"] },
  "kafka-7415-unknown-epoch-truncation": { needs: ["truncateByLeaderEpoch"], before: "kafka-1211-double-failover" },
  "kip-1228-late-marker": { needs: ["recordBatches"] },
  "kip-279-fast-failover-divergence": { needs: ["truncateByLeaderEpoch"] },
  "kip-360-producer-state-deleted": { needs: ["unknownProducerIdError"] },
  "kip-447-zombie-commits-after-rebalance": { needs: ["recordBatches"], before: "at-least-once-pipeline" },
  "kip-890-hanging-transaction": { needs: ["recordBatches"] },
  "kip-966-last-known-leader": { needs: ["eligibleLeaderReplicas"], before: "kip-966-last-replica-standing" },
  // The KRaft controller takes an ISR change only from the leader on record.
  "late-isr-change-hits-recreated-topic": { needs: ["isrViaController"], unless: ["kraft"] },
  "late-metadata-misleads-coordinator": { needs: ["recordBatches"], unless: ["kraft"] },
  "late-registration-strands-broker": { needs: ["kraft"] },
  "max-poll-interval-rebalance-storm": { from: "0.10.1" },
  "min-isr-raised-live": { from: "1.1" },
  "new-disk-waits-for-an-election": { needs: ["directoryIds"] },
  "reassignment-commits-without-old-replicas": { unless: ["kraft"] },
  "reassignment-ends-on-dead-broker": { unless: ["isrEligibilityCheck"] },
  "removed-replica-stays-eligible-leader": { needs: ["eligibleLeaderReplicas", "reassignmentWaitsOnlyToShrink"] },
  // Before 4.0 a KRaft controller also leaves a broker in its ISRs if it registers again without having been fenced.
  "restart-unseen-by-new-controller": { unless: ["heartbeatTracker"] },
  "restarted-coordinator-writes-in-old-epoch": { needs: ["publishBeforeRegistration"] },
  "restarted-leader-knows-one-batch": { needs: ["producerEpochBump"] },
  "retried-create-leaves-partition-new": { unless: ["kraft"] },
  "retried-isr-write-freezes-isr": { needs: ["isrViaController"], unless: ["kraft"] },
  "split-batch-overtaken-without-retries": { needs: ["splitOversizedBatch"] },
  "static-leader-away-as-partitions-are-added": { needs: ["staticMembership"] },
  "static-member-forgets-second-rebalance": { needs: ["staticMembership", "cooperativeRebalance"] },
  "unclean-election": { onKRaftNeeds: ["kraftUncleanElection"] },
  "upgrade-without-feature-levels": { needs: ["eligibleLeaderReplicas"], before: "kip-966-last-replica-standing" },
};

export function isRuledOut({ id, fixedBy }, release, mode) {
  const { needs = [], onKRaftNeeds = [], unless = [], from = "0", until } = CONDITIONS[id] ?? {};
  const switches = resolveSwitches(release, {}, mode);
  return (
    [...needs, ...(mode === "kraft" ? onKRaftNeeds : [])].some((name) => !switches[name]) ||
    [...unless, fixedBy].some((name) => switches[name]) ||
    !isAtLeast(release, from) ||
    (until !== undefined && isAtLeast(release, until))
  );
}
