// Where a follower cuts its log, given the leader's answer about its last epoch.
// Follows AbstractFetcherThread.getOffsetTruncationState.

import type { EpochEndOffset } from "../protocol/messages.ts";
import { NO_EPOCH, NO_OFFSET } from "../protocol/names.ts";

export interface Truncation {
  readonly offset: number;
  readonly rule: "high-watermark" | "leader-epoch";
  /** False if the follower must ask again about what is then its last epoch. */
  readonly isFinal: boolean;
}

export interface FollowerLog {
  readonly logEndOffset: number;
  readonly highWatermark: number;
  readonly epochs: { endOffsetFor(epoch: number, logEndOffset: number): EpochEndOffset };
}

export function chooseCut(log: FollowerLog, leader: EpochEndOffset): Truncation {
  if (leader.endOffset === NO_OFFSET) return { offset: log.highWatermark, rule: "high-watermark", isFinal: true };
  // Before KIP-279 the answer names no epoch, so the follower cannot tell that it is about a different one.
  const own = log.epochs.endOffsetFor(leader.leaderEpoch, log.logEndOffset);
  const cutAt = (offset: number, isFinal: boolean): Truncation => ({
    offset: Math.min(offset, log.logEndOffset),
    rule: "leader-epoch",
    isFinal,
  });
  if (own.leaderEpoch === NO_EPOCH) return cutAt(leader.endOffset, true);
  if (own.leaderEpoch !== leader.leaderEpoch) return cutAt(own.endOffset, false);
  return cutAt(Math.min(own.endOffset, leader.endOffset), true);
}
