// duplicate-write: one record is visible twice, or was until retention or compaction removed a copy.
// reordered-write: one producer process's sends are out of order in a partition, going by each one's first copy.

import type { History } from "../history/history.ts";
import type { Send, Sender } from "../history/send.ts";
import { Fate, type Fates } from "./fates.ts";
import { excuseForDamage, type Terms } from "./terms.ts";
import type { Copy, DuplicateWrite, Excuse, ReorderedWrite } from "./violation.ts";

export function duplicateAndReorderedWrites(
  history: History,
  terms: Terms,
  { logs }: Fates,
): (DuplicateWrite | ReorderedWrite)[] {
  const found: (DuplicateWrite | ReorderedWrite)[] = [];
  const firstOffsets = new Int32Array(history.sends.count).fill(-1);
  /** For each record, the first of its sends to be found. */
  const firstSendIds = new Int32Array(history.sends.count).fill(-1);
  const copyOf = (sendId: number): Copy => ({ send: history.send(sendId), offset: firstOffsets[sendId] as number });
  for (const [partition, { sendIds, fates }] of logs) {
    const { compacted } = history.partition(partition);
    const latest = new Map<Sender, Send>();
    for (let offset = 0; offset < sendIds.length; offset++) {
      const send = history.sends.get(sendIds[offset]);
      if (send === undefined || send.isHealthCheck || fates[offset] !== Fate.Visible) continue;
      const { id, recordId, sender } = send;
      const isRetry = (firstOffsets[id] as number) >= 0;
      const earlierId = isRetry ? id : (firstSendIds[recordId] as number);
      if (earlierId >= 0) found.push(duplicate(copyOf(earlierId), { send, offset }, history, terms));
      else firstSendIds[recordId] = id;
      if (isRetry) continue;
      firstOffsets[id] = offset;
      const overtakenBy = latest.get(sender);
      if (overtakenBy === undefined || overtakenBy.id < id) {
        latest.set(sender, send);
        continue;
      }
      // An earlier copy, in its right place, may have been removed before the last leader had it.
      const hasRemovedCopy =
        send.expiredOffset >= 0 ? send.expiredOffset < offset : compacted.has(id) && send.appends.length > 1;
      if (hasRemovedCopy) continue;
      const timeUs = send.appendAt(offset)?.timeUs ?? history.endUs;
      const excuse = excuseForReorder(send, history, terms);
      const overtakingOffset = firstOffsets[overtakenBy.id] as number;
      found.push({ kind: "reordered-write", partition, timeUs, excuse, send, offset, overtakenBy, overtakingOffset });
    }
  }
  return found;
}

function duplicate(one: Copy, other: Copy, history: History, terms: Terms): DuplicateWrite {
  const [first, again] = one.send.id <= other.send.id ? [one, other] : [other, one];
  const { send, offset } = again;
  const excuse = first.send.id === send.id ? excuseForRetry(send, history, terms) : "application-resend";
  const timeUs = send.appendAt(offset)?.timeUs ?? history.endUs;
  return { kind: "duplicate-write", partition: send.partition ?? "", timeUs, excuse, first, again };
}

/** Why one send may be in the log twice. */
export function excuseForRetry(send: Send, history: History, terms: Terms): Excuse | undefined {
  const producer = terms.producers.get(send.sender.name);
  if (producer?.isIdempotent) return excuseForDamage(history, terms, [send.partition], send.sentUs);
  return producer?.retries === 0 ? undefined : "retries";
}

/** Kafka promises order with idempotence, without retries, or with one request in flight, for a send whose outcome the producer knows. */
function excuseForReorder(send: Send, history: History, terms: Terms): Excuse | undefined {
  const producer = terms.producers.get(send.sender.name);
  if (producer === undefined || producer.acks === 0 || !send.isAcked) return "unconfirmed-send";
  if (producer.isIdempotent) return excuseForDamage(history, terms, [send.partition], 0);
  if (producer.retries > 0 && producer.maxInFlight > 1) return "retries-in-flight";
  // The copy that was acknowledged is gone, and this one is an earlier attempt that arrived late.
  return send.appends.length === 1 || producer.acks === -1 ? undefined : "acks-1";
}
