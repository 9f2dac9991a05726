// aborted-read: a read_committed consumer got a record of a transaction that did not commit.
// torn-transaction: some of a transaction's records are visible, and others are not, or it was never committed.
// hanging-transaction: a partition's last stable offset is stuck, long after any transaction there has timed out.

import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { Transaction } from "../history/transaction.ts";
import { Fate, type Fates } from "./fates.ts";
import { excuseForDamage, type Terms } from "./terms.ts";
import type { AbortedRead, Excuse, HangingTransaction, TornTransaction } from "./violation.ts";

/** Lost markers and lost coordinator state leave marks on a producer's later transactions, so any damage so far counts. */
export function excuseForTransaction(
  { sender, sendIds }: Transaction,
  history: History,
  terms: Terms,
): Excuse | undefined {
  const partitions = sendIds.map((sendId) => history.send(sendId).partition);
  return excuseForDamage(history, terms, [...partitions, terms.producers.get(sender.name)?.coordinatorPartition], 0);
}

export function abortedReads(history: History, terms: Terms, { logs }: Fates): AbortedRead[] {
  const found: AbortedRead[] = [];
  for (const partition of history.sends.transactions.length > 0 ? history.partitions.values() : []) {
    const log = logs.get(partition.name);
    for (const { name, reads } of partition.readers.values()) {
      for (let index = 0; index < reads.length && terms.readers.get(name)?.readsCommitted; index++) {
        const { timeUs, consumer, offset, sendId } = reads.at(index);
        const send = history.send(sendId);
        const { transaction } = send;
        if (transaction === undefined || send.isHealthCheck) continue;
        if (transaction.wasCommitAsked && !(log?.sendIds[offset] === sendId && log.fates[offset] === Fate.Aborted))
          continue;
        const excuse = excuseForTransaction(transaction, history, terms);
        found.push({ kind: "aborted-read", partition: partition.name, timeUs, excuse, consumer, send, offset });
      }
    }
  }
  return found;
}

export function tornTransactions(history: History, terms: Terms, { bySend }: Fates): TornTransaction[] {
  return history.sends.transactions.flatMap((transaction): TornTransaction[] => {
    const visible = history.sends.get(transaction.sendIds.find((sendId) => bySend[sendId] === Fate.Visible));
    const hidden = history.sends.get(transaction.sendIds.find((sendId) => (bySend[sendId] as number) < Fate.Undecided));
    if (visible === undefined || visible.isHealthCheck || (hidden === undefined && transaction.wasCommitAsked))
      return [];
    const excuse = excuseForTransaction(transaction, history, terms);
    const timeUs = Math.max(
      transaction.intentUs,
      ...[visible, hidden].map((send) => send?.appends.at(-1)?.timeUs ?? 0),
    );
    return [
      { kind: "torn-transaction", partition: visible.partition ?? "", timeUs, excuse, transaction, visible, hidden },
    ];
  });
}

export function hangingTransactions(history: History, terms: Terms): HangingTransaction[] {
  return [...history.partitions.values()].flatMap((partition) => hangingIn(partition, history, terms) ?? []);
}

export function hangingIn(
  { name, finalLog, replicas }: PartitionHistory,
  history: History,
  terms: Terms,
): HangingTransaction | undefined {
  if (finalLog?.lastStableOffset === undefined || finalLog.lastStableOffset >= finalLog.highWatermark) return undefined;
  const { lastStableOffset: offset, highWatermark, node } = finalLog;
  const send = history.sends.get(replicas.get(node)?.at(offset));
  const appendedUs = send?.appendAt(offset)?.timeUs ?? 0;
  if (
    send?.transaction === undefined ||
    history.endUs - Math.max(appendedUs, history.healedUs) < terms.transactionLifetimeUs
  )
    return undefined;
  const excuse = excuseForTransaction(send.transaction, history, terms);
  return { kind: "hanging-transaction", partition: name, timeUs: history.endUs, excuse, send, offset, highWatermark };
}
