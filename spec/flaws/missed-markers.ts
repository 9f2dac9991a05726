// The flaw by which a replica never learns how a transaction ended.

import { type AnomalyInstance, sendIdOf } from "../detect/instances.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { GAP, markerOf } from "../history/replica-history.ts";
import type { Transaction } from "../history/transaction.ts";
import type { Ruling, Run } from "../judge/ruling.ts";

interface MissedMarker {
  readonly transaction: Transaction;
  readonly partition: PartitionHistory;
  /** Whether the replica led afterwards. */
  readonly hasLed: boolean;
}

/** Each time that a replica had a transaction's record, and then copied a log from which the cleaner had removed its marker. */
function missedMarkers({ history }: Run): MissedMarker[] {
  const missed: MissedMarker[] = [];
  for (const partition of history.lives)
    for (const [offset, code] of partition.compactedMarkers) {
      const producer = markerOf(code)?.producer ?? -1;
      for (const replica of partition.replicas.values())
        for (const { appendId } of replica.copiesAt(offset).filter(({ timestampMs }) => timestampMs === GAP))
          for (let earlier = offset - 1; earlier >= 0; earlier--) {
            const held = replica.copyAt(earlier, appendId + 1)?.code ?? -1;
            if (markerOf(held)?.producer === producer) break;
            const transaction = history.sends.get(held)?.transaction;
            if (transaction === undefined || transaction.producerId !== partition.producerIds.values[producer])
              continue;
            const hasLed = partition.leaderships.some(({ id, node }) => node === replica.node && id > appendId);
            missed.push({ transaction, partition, hasLed });
            break;
          }
    }
  return missed;
}

/** What can come of taking a transaction to be open, or to have ended as the next one did. */
const CONSEQUENCES: readonly AnomalyInstance["kind"][] = [
  "aborted-read",
  "torn-transaction",
  "hanging-transaction",
  "lost-write",
  "skipped-record",
  "duplicate-write",
  "duplicate-processing",
];

/**
 * The instance is about a transaction whose marker a replica of that partition missed, and comes of no lost entry.
 * Only a consumer can get its records from a follower.
 */
export function markerCompactedUnseen(instance: AnomalyInstance, { drop }: Ruling, run: Run): boolean {
  if (!CONSEQUENCES.includes(instance.kind) || drop !== undefined) return false;
  const own = run.history.sends.get(sendIdOf(instance))?.transaction;
  return run
    .once(missedMarkers)
    .some(
      ({ transaction, partition, hasLed }) =>
        transaction === own &&
        (partition === instance.partition || instance.kind === "torn-transaction") &&
        (hasLed || instance.kind === "aborted-read"),
    );
}
