// The flaw by which a replica never learns how a transaction ended.

import { type AnomalyInstance, sendIdOf } from "../detect/instances.ts";
import { GAP, markerOf } from "../history/replica-history.ts";
import type { Transaction } from "../history/transaction.ts";
import type { Ruling, Run } from "../judge/ruling.ts";

interface MissedMarker {
  readonly transaction: Transaction;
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
            missed.push({ transaction, hasLed });
            break;
          }
    }
  return missed;
}

/** The instance is about a transaction whose marker a replica missed. Only a consumer can get its records from a follower. */
export function markerCompactedUnseen(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const own = run.history.sends.get(sendIdOf(instance))?.transaction;
  return (
    instance.kind !== "diverged-replicas" &&
    run
      .once(missedMarkers)
      .some(({ transaction, hasLed }) => transaction === own && (hasLed || instance.kind === "aborted-read"))
  );
}
