// What the checkers know of a scenario: the settings on which Kafka's promises depend. The release
// and its switches are not among them, so an old bug is never excused for being old.

import type { TopicPartition } from "../../model/protocol/names.ts";
import type { Sink } from "../../scenarios/schema/scenario.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { Send } from "../history/send.ts";
import type { Excuse } from "./violation.ts";

export interface ProducerTerms {
  readonly topic: string;
  /** The one partition that it writes to, if it names one. */
  readonly partition: number | undefined;
  /** A worker writes only what it reads, so it sends no health checks of its own. */
  readonly isWorker: boolean;
  readonly acks: number;
  readonly retries: number;
  readonly maxInFlight: number;
  readonly valueBytes: number;
  readonly isIdempotent: boolean;
  readonly transactionalId: string | undefined;
  /** For a transactional producer, the partition that holds its state. */
  readonly coordinatorPartition: TopicPartition | undefined;
  /** Its requests time out even on a healthy network. */
  readonly isTimeoutTooShort: boolean;
  /** Its topic refuses a full batch, which the producer splits into one of the same size and sends again. */
  readonly isBatchTooLarge: boolean;
}

/** A consumer without a group, or a whole group. */
export interface ReaderTerms {
  readonly members: readonly string[];
  readonly topics: readonly string[];
  readonly maxFetchBytes: number;
  readonly processingUs: number;
  readonly readsCommitted: boolean;
  /** Where its records take effect, if anywhere. */
  readonly destination: Sink | "topic" | undefined;
  /** When it commits, against when it processes. Members that differ make it `mixed`. */
  readonly commits: "never" | "before" | "after" | "mixed" | "in-transaction";
  readonly sendsGroupIdOnly: boolean;
  /** The 0.8.2 consumer has no generations, by design, so nothing refuses a zombie's commit. */
  readonly isUnfenced: boolean;
  /** The partition that holds its offsets, if a broker does. */
  readonly coordinatorPartition: TopicPartition | undefined;
  readonly isTimeoutTooShort: boolean;
  /** It is real code. The run has waited for it to go quiet, so nothing that it has read is still on its way. */
  readonly isExternal?: boolean;
  /** The records that it may rightly leave without effect. */
  readonly unowedIds?: readonly number[];
}

export interface Terms {
  readonly producers: ReadonlyMap<string, ProducerTerms>;
  readonly readers: ReadonlyMap<string, ReaderTerms>;
  /** The clients whose `transactional.id` or `group.instance.id` another has too. They fence each other. */
  readonly rivals: readonly string[];
  readonly offsetsReplicationFactor: number;
  /** How long a coordinator may rightly leave a transaction open. */
  readonly transactionLifetimeUs: number;
  /** The weakest of the brokers' own settings. A topic's override takes their place. */
  readonly minInsyncReplicas: number;
  readonly uncleanLeaderElectionEnable: boolean;
  /** As Kafka documents it from 3.7: min ISR is capped at the replica count, and below it no new record can be read. */
  readonly hasStrictMinIsr: boolean;
  /** The hosts of KRaft's voters. No leader changes without a majority of them. */
  readonly voters: readonly string[];
  readonly maxOutageUs: number | undefined;
  /** How long the configured timeouts may take, one after another, to get over a single fault. */
  readonly recoveryUs: number;
  /** Whether the run waited less after healing than those timeouts and a metadata refresh may need. */
  readonly isSettleShort: boolean;
}

export function coordinatorPartitionsOf({ readers, producers }: Terms): TopicPartition[] {
  return [...readers.values(), ...producers.values()].flatMap((each) => each.coordinatorPartition ?? []);
}

export function minIsrOf(partition: PartitionHistory, terms: Terms): number {
  const minIsr = partition.config["min.insync.replicas"] ?? terms.minInsyncReplicas;
  return terms.hasStrictMinIsr ? Math.min(minIsr, partition.replicationFactor) : minIsr;
}

/**
 * The two things after which Kafka no longer vouches for what a partition had committed in the
 * given epoch: an unclean election that was allowed, and as many lost copies as were required.
 */
export function excuseForLoss(
  partition: PartitionHistory,
  terms: Terms,
  since: { readonly leaderEpoch: number; readonly timeUs: number; readonly copies: number },
): Excuse | undefined {
  const isUncleanAllowed = partition.config["unclean.leader.election.enable"] ?? terms.uncleanLeaderElectionEnable;
  if (isUncleanAllowed && partition.uncleanElections.some(({ event }) => event.state.leaderEpoch > since.leaderEpoch)) {
    return "unclean-election";
  }
  const losers = new Set(partition.diskLosses.filter(({ timeUs }) => timeUs >= since.timeUs).map(({ node }) => node));
  return losers.size >= since.copies ? "disk-loss" : undefined;
}

/**
 * Whether any of these partitions lost, after this time, more than Kafka vouches for. A promise
 * that spans partitions, as a transaction's or a group's does, holds only while all of them do.
 */
export function excuseForDamage(
  history: History,
  terms: Terms,
  names: Iterable<TopicPartition | undefined>,
  sinceUs: number,
): Excuse | undefined {
  for (const name of new Set(names)) {
    const partition = history.allPartitions.get(name ?? "");
    if (partition === undefined) continue;
    const leaderEpoch = partition.states.findLast(({ timeUs }) => timeUs <= sinceUs)?.event.state.leaderEpoch ?? -1;
    // A deposed leader can go on taking writes, so the election may have come first.
    const excuse = excuseForLoss(partition, terms, {
      leaderEpoch: leaderEpoch - 1,
      timeUs: sinceUs,
      copies: minIsrOf(partition, terms),
    });
    if (excuse !== undefined) return excuse;
  }
  return undefined;
}

/** Only an acks=all success vouches for `min.insync.replicas` copies. Anything else may have been committed with one. */
export function excuseForLostRecord(
  send: Send,
  partition: PartitionHistory,
  terms: Terms,
  leaderEpoch: number = send.appends[0]?.leaderEpoch ?? -1,
): Excuse | undefined {
  const isConfirmed = send.isAcked && terms.producers.get(send.sender.name)?.acks === -1;
  return excuseForLoss(partition, terms, {
    leaderEpoch,
    timeUs: send.sentUs,
    copies: isConfirmed ? minIsrOf(partition, terms) : 1,
  });
}

/** When the record was last removed from a replica, or else when the final log was read. */
export function removalTimes(partition: PartitionHistory, endUs: number): (sendId: number) => number {
  const times = new Map<number, number>();
  for (const { sendIds, timeUs } of partition.removals) for (const sendId of sendIds) times.set(sendId, timeUs);
  return (sendId) => times.get(sendId) ?? endUs;
}
