// The evidence that a transaction was not atomic, or never ended.

import type { AbortedRead, HangingTransaction, TornTransaction } from "../spec/checkers/violation.ts";
import type { History } from "../spec/history/history.ts";
import { markerOf } from "../spec/history/replica-history.ts";
import type { Send } from "../spec/history/send.ts";
import type { Transaction } from "../spec/history/transaction.ts";
import { appends, type Moment } from "./moment.ts";
import { entryName, recordName } from "./words/phrases.ts";

export function transactionEvidence(
  violation: AbortedRead | TornTransaction | HangingTransaction,
  history: History,
): Moment[] {
  const { partition, timeUs } = violation;
  const written = (send: Send | undefined, offset = send?.appends.at(-1)?.offset): Moment[] =>
    send === undefined || offset === undefined ? [] : [...appends(send, [offset]), nextMarker(send, offset, history)];
  switch (violation.kind) {
    case "aborted-read": {
      const { send, offset, consumer } = violation;
      return [
        ...written(send, offset),
        ...ending(send.transaction),
        { timeUs, text: `${consumer} reads ${recordName(send)} with read_committed` },
      ];
    }
    case "torn-transaction": {
      const { transaction, visible, hidden } = violation;
      const rest =
        hidden === undefined
          ? "though its transaction was never committed"
          : `and ${recordName(hidden)} of the same transaction is not`;
      return [
        ...written(visible),
        ...written(hidden),
        ...ending(transaction),
        { timeUs: history.endUs, text: `${recordName(visible)} is visible, ${rest}` },
      ];
    }
    case "hanging-transaction": {
      const { send, offset, highWatermark } = violation;
      const text = `no marker follows ${recordName(send)}: the last stable offset of ${partition} is ${offset}, and its high watermark ${highWatermark}`;
      const sent = { timeUs: send.sentUs, text: `${send.sender.name} sends ${recordName(send)} in a transaction` };
      return [sent, ...ending(send.transaction), ...appends(send, [offset]), { timeUs, text }];
    }
  }
}

export function ending(transaction: Transaction | undefined): Moment[] {
  if (transaction?.intent === undefined) return [];
  const { sender, intent, intentUs, outcome } = transaction;
  return [
    {
      timeUs: intentUs,
      text: `${sender.name} ${outcome === undefined ? `asks to ${intent}` : `${intent}s`} that transaction`,
    },
  ];
}

/** The marker that decided a record. */
export function nextMarker(send: Send, offset: number, history: History): Moment {
  const { name, finalLog, producerIds, markerTimesUs } = history.partition(send.partition ?? "");
  const isOwn = (entry: number, at: number): boolean =>
    at > offset && producerIds.values[markerOf(entry)?.producer ?? -1] === send.transaction?.producerId;
  const at = finalLog?.sendIds.findIndex(isOwn) ?? -1;
  const text =
    at < 0
      ? `no marker follows ${recordName(send)} in ${name}`
      : `${entryName(finalLog?.sendIds[at], history.sends)} follows ${recordName(send)}, at offset ${at} of ${name}`;
  return { timeUs: markerTimesUs.get(at) ?? history.endUs, text };
}
