// lost-write: the producer reported success, and the final log lacks the record.
//
// In a transaction, success is the commit's, and a record that ends up aborted is lost too. A record
// is not lost if retention or compaction rightly removed it, or if the leader still holds it above a
// stuck high watermark. Where the partition cannot be read at all, only a record that no replica holds is lost.

import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import type { Send } from "../history/send.ts";
import { Fate, type Fates } from "./fates.ts";
import { excuseForLostRecord, removalTimes, type Terms } from "./terms.ts";
import { excuseForTransaction } from "./transactions.ts";
import type { Excuse, LostWrite } from "./violation.ts";

export function lostWrites(history: History, terms: Terms, { bySend }: Fates): LostWrite[] {
  const missing = history.sends.filter(
    (send) => (bySend[send.id] as number) < Fate.Undecided && send.isConfirmed && !send.isHealthCheck,
  );
  return [...groupBy(missing, (send) => history.partition(send.partition ?? ""))].flatMap(([partition, sends]) => {
    const removedUs = removalTimes(partition, history.endUs);
    return sends.map((send): LostWrite => {
      const excuse = excuseForLostWrite(send, history, terms);
      return { kind: "lost-write", partition: partition.name, timeUs: removedUs(send.id), excuse, send };
    });
  });
}

export function excuseForLostWrite(send: Send, history: History, terms: Terms): Excuse | undefined {
  const acks = terms.producers.get(send.sender.name)?.acks;
  if (acks !== -1) return acks === 0 ? "acks-0" : "acks-1";
  const { transaction } = send;
  return (
    excuseForLostRecord(send, history.partition(send.partition ?? ""), terms) ??
    (transaction && excuseForTransaction(transaction, history, terms))
  );
}
