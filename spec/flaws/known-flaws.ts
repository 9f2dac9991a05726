// Kafka's known flaws that no switch cures on ZooKeeper, or none at all. Each is named by its catalogue entry, and has
// a rule that says whether its mechanism brought about one instance of a broken promise.

import type { AnomalyInstance } from "../detect/instances.ts";
import type { Ruling, Run } from "../judge/ruling.ts";
import {
  loweredByLateCommit,
  missedDivergence,
  skippedByStaticLeader,
  strandedBetweenRounds,
  strandedByEpochOfDeletedTopic,
} from "./consumers.ts";
import {
  acknowledgedFromExpiredTail,
  hiddenByCompaction,
  passedOldReplica,
  restartedInSameEpoch,
  writtenBeforeRegistration,
} from "./divergence.ts";
import {
  committedOnOldPosition,
  committedWithoutOldReplica,
  electedAsLastInIsr,
  electedAsLastKnownLeader,
  joinedIsrAfterRestart,
  restartedUnseen,
} from "./elections.ts";
import { eligibleLeadersForgotten, passedOverForNewDisk } from "./leaderless.ts";
import { markerCompactedUnseen } from "./missed-markers.ts";
import { electedAfterRemoval, waitsForRemovedReplica } from "./removed-replicas.ts";
import {
  forgottenByRestart,
  overtakenOnNewLeader,
  overtakenWhileSplit,
  renumberedUnanswered,
  renumberedWhileLate,
} from "./sequences.ts";
import {
  deletedByReplacingMove,
  followerTakenForDead,
  frozenIsr,
  leaderTakenForDead,
  misledByLateMetadata,
  neverInitialized,
  reassignedToDeadBroker,
  starvedOfMetadata,
  strandedByLateRegistration,
  usurpedByLateIsrChange,
} from "./stalls.ts";
import { actedOnUncommittedState } from "./transaction-state.ts";

interface KnownFlaw {
  /** As its catalogue entry has it. */
  readonly category: "published-bug" | "found-by-highwater";
  /** What goes wrong. */
  readonly mechanism: string;
  /** The ways in which it breaks a promise. */
  readonly rules: readonly ((instance: AnomalyInstance, ruling: Ruling, run: Run) => boolean)[];
}

/** The first that matches an instance is taken. */
export const KNOWN_FLAWS = {
  "kip-966-last-known-leader": {
    category: "found-by-highwater",
    mechanism: "with no eligible leader left, the last leader is elected whatever it has lost",
    rules: [electedAsLastKnownLeader],
  },
  "kip-903-rebooted-replica-joins-isr": {
    category: "published-bug",
    mechanism: "a replica joins the ISR for what it had before it restarted",
    rules: [joinedIsrAfterRestart],
  },
  "kip-966-last-replica-standing": {
    category: "published-bug",
    mechanism: "the last replica in the ISR leads again whatever it has lost",
    rules: [electedAsLastInIsr],
  },
  "restarted-coordinator-writes-in-old-epoch": {
    category: "found-by-highwater",
    mechanism:
      "a restarted coordinator writes in its old epoch before it has registered, where it has lost entries that other replicas hold",
    rules: [writtenBeforeRegistration],
  },
  "restart-unseen-by-new-controller": {
    category: "found-by-highwater",
    mechanism: "a replica that restarts while the controller changes stays in the ISR whatever it has lost",
    rules: [restartedUnseen, restartedInSameEpoch],
  },
  "reassignment-commits-without-old-replicas": {
    category: "found-by-highwater",
    mechanism: "at the end of a reassignment, records commit without replicas that can still be elected",
    rules: [committedWithoutOldReplica, passedOldReplica],
  },
  "leader-misses-its-own-deposal": {
    category: "found-by-highwater",
    mechanism: "a leader that never heard of another's epoch trusts a follower's position from before it",
    rules: [committedOnOldPosition],
  },
  "compaction-hides-start-of-epoch": {
    category: "found-by-highwater",
    mechanism: "a leader that copied a compacted log takes an epoch to start later than it did",
    rules: [hiddenByCompaction],
  },
  "expired-tail-acknowledges-retry": {
    category: "found-by-highwater",
    mechanism:
      "a replica keeps an unreplicated batch below its leader's log start, and later acknowledges its retry as a duplicate",
    rules: [acknowledgedFromExpiredTail],
  },
  "compaction-removes-unseen-marker": {
    category: "published-bug",
    mechanism: "the cleaner removes a transaction's marker before a replica that has its records has copied it",
    rules: [markerCompactedUnseen],
  },
  "retried-isr-write-freezes-isr": {
    category: "found-by-highwater",
    mechanism: "the controller's repeated write clashes with itself, and the leader stops changing its ISR",
    rules: [frozenIsr],
  },
  "retried-create-leaves-partition-new": {
    category: "found-by-highwater",
    mechanism:
      "the controller's repeated creation of a partition's state clashes with itself, and no broker is told to lead",
    rules: [neverInitialized],
  },
  "reassignment-ends-on-dead-broker": {
    category: "found-by-highwater",
    mechanism: "a reassignment completes onto a dead broker, and no election follows",
    rules: [reassignedToDeadBroker],
  },
  "kafka-14808-replaced-move-deletes-leader": {
    category: "published-bug",
    mechanism: "a reassignment that replaces another deletes the leader which that had added, and no election follows",
    rules: [deletedByReplacingMove],
  },
  "late-isr-change-hits-recreated-topic": {
    category: "found-by-highwater",
    mechanism: "a late ISR change from a deleted topic's leader puts that broker on record as leader of the new topic",
    rules: [usurpedByLateIsrChange],
  },
  "late-metadata-misleads-coordinator": {
    category: "found-by-highwater",
    mechanism: "a late UpdateMetadata request takes a broker back to an old leader",
    rules: [misledByLateMetadata, leaderTakenForDead, followerTakenForDead],
  },
  "dead-leaders-starve-metadata": {
    category: "found-by-highwater",
    mechanism:
      "a client that keeps connecting to several dead leaders waits on those for metadata, and asks no live broker",
    rules: [starvedOfMetadata],
  },
  "late-registration-strands-broker": {
    category: "found-by-highwater",
    mechanism:
      "a late registration from a broker's earlier process replaces that of the running one, which is never unfenced",
    rules: [strandedByLateRegistration],
  },
  "new-disk-waits-for-an-election": {
    category: "found-by-highwater",
    mechanism:
      "a broker is passed over as leader until it has reported its new disk, and that report starts no election",
    rules: [passedOverForNewDisk],
  },
  "forgotten-eligible-leaders-strand-partition": {
    category: "found-by-highwater",
    mechanism:
      "the controller forgets the eligible leader replicas and the last leader of a partition that has no leader, and can elect nobody",
    rules: [eligibleLeadersForgotten],
  },
  "removed-replica-stays-eligible-leader": {
    category: "found-by-highwater",
    mechanism: "a replica that a reassignment has deleted stays on record as an eligible leader",
    rules: [electedAfterRemoval, waitsForRemovedReplica],
  },
  "coordinator-acts-on-uncommitted-state": {
    category: "found-by-highwater",
    mechanism: "a new transaction coordinator acts on an entry that is not committed, and that the next one lacks",
    rules: [actedOnUncommittedState],
  },
  "restarted-leader-knows-one-batch": {
    category: "found-by-highwater",
    mechanism: "a leader that has reloaded its producer state refuses the retry of a batch that it has",
    rules: [forgottenByRestart],
  },
  "epoch-bump-resends-late-batch": {
    category: "found-by-highwater",
    mechanism: "a producer sends a batch as new while its first attempt is still on its way",
    rules: [renumberedWhileLate],
  },
  "kafka-14397": {
    category: "published-bug",
    mechanism: "having given up on one batch, a producer sends the next as new, though the broker has stored it",
    rules: [renumberedUnanswered],
  },
  "first-batch-overtaken-on-new-leader": {
    category: "published-bug",
    mechanism: "a leader with no state for a producer takes a later batch before the earlier ones",
    rules: [overtakenOnNewLeader],
  },
  "split-batch-overtaken-without-retries": {
    category: "found-by-highwater",
    mechanism: "a producer splits a batch that is too large and sends it again behind later ones, though retries=0",
    rules: [overtakenWhileSplit],
  },
  "static-leader-away-as-partitions-are-added": {
    category: "found-by-highwater",
    mechanism: "a group's static leader does not notice a partition that was added while it was down",
    rules: [skippedByStaticLeader],
  },
  "static-member-forgets-second-rebalance": {
    category: "found-by-highwater",
    mechanism:
      "a static member restarts before it has asked for the second round of a cooperative rebalance, so none follows",
    rules: [strandedBetweenRounds],
  },
  "commit-for-deleted-topic-strands-group": {
    category: "found-by-highwater",
    mechanism:
      "a group resumes from a commit with a deleted topic's leader epoch, and takes all metadata of the new topic to be stale",
    rules: [strandedByEpochOfDeletedTopic],
  },
  "consumer-misses-divergence-in-older-epoch": {
    category: "found-by-highwater",
    mechanism: "a consumer that checks its position ignores that the answer is about an older epoch",
    rules: [missedDivergence],
  },
  "late-commit-moves-offset-back": {
    category: "found-by-highwater",
    mechanism: "a commit that the consumer had given up on arrives after later ones, and takes the offset back",
    rules: [loweredByLateCommit],
  },
} as const satisfies Record<string, KnownFlaw>;

export type FlawId = keyof typeof KNOWN_FLAWS;

export const FLAW_IDS = Object.keys(KNOWN_FLAWS) as readonly FlawId[];
