// What the checkers know of a scenario: the settings on which Kafka's promises depend. The release
// and its switches are not among them, so an old bug is never excused for being old.

import type { PartitionHistory } from "../history/partition-history.ts";
import type { Send } from "../history/send.ts";
import type { Excuse } from "./violation.ts";

export interface ProducerTerms {
  readonly topic: string;
  /** The one partition that it writes to, if it names one. */
  readonly partition: number | undefined;
  readonly acks: number;
  readonly retries: number;
  readonly maxInFlight: number;
  readonly valueBytes: number;
}

export interface ConsumerTerms {
  readonly topic: string;
  readonly maxFetchBytes: number;
  readonly processingUs: number;
}

export interface Terms {
  readonly producers: ReadonlyMap<string, ProducerTerms>;
  readonly consumers: ReadonlyMap<string, ConsumerTerms>;
  /** The weakest of the brokers' own settings. A topic's override takes their place. */
  readonly minInsyncReplicas: number;
  readonly uncleanLeaderElectionEnable: boolean;
  readonly maxOutageUs: number | undefined;
  /** How long the configured timeouts may take, one after another, to get over a single fault. */
  readonly recoveryUs: number;
  /** Whether the run waited less after healing than those timeouts and a metadata refresh may need. */
  readonly isSettleShort: boolean;
}

export function minIsrOf(partition: PartitionHistory, terms: Terms): number {
  return partition.config["min.insync.replicas"] ?? terms.minInsyncReplicas;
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

/** Only an acks=all success vouches for `min.insync.replicas` copies. Anything else may have been committed with one. */
export function excuseForLostRecord(send: Send, partition: PartitionHistory, terms: Terms): Excuse | undefined {
  const isConfirmed = send.isAcked && terms.producers.get(send.sender.name)?.acks === -1;
  const leaderEpoch = send.appends[0]?.leaderEpoch ?? -1;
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
