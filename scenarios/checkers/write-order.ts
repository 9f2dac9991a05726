// duplicate-write: one send is in the final log twice.
// reordered-write: one producer process's sends are out of order in it, going by each one's first copy.

import type { History } from "../history/history.ts";
import type { Send, Sender } from "../history/send.ts";
import type { ProducerTerms, Terms } from "./terms.ts";
import type { DuplicateWrite, Excuse, ReorderedWrite } from "./violation.ts";

export function duplicateAndReorderedWrites(history: History, terms: Terms): (DuplicateWrite | ReorderedWrite)[] {
  const found: (DuplicateWrite | ReorderedWrite)[] = [];
  const firstOffsets = new Int32Array(history.sends.count).fill(-1);
  for (const { name: partition, finalLog } of history.partitions.values()) {
    const latest = new Map<Sender, Send>();
    const sendIds = finalLog?.sendIds ?? [];
    for (let offset = 0; offset < sendIds.length; offset++) {
      const send = history.sends.get(sendIds[offset]);
      if (send === undefined || send.isProbe) continue;
      const firstOffset = firstOffsets[send.id] as number;
      const overtakenBy = latest.get(send.sender);
      if (firstOffset < 0) firstOffsets[send.id] = offset;
      if (firstOffset < 0 && (overtakenBy === undefined || overtakenBy.id < send.id)) {
        latest.set(send.sender, send);
        continue;
      }
      const producer = terms.producers.get(send.sender.name);
      const timeUs = send.appendAt(offset)?.timeUs ?? history.endUs;
      if (firstOffset >= 0) {
        const excuse = producer?.retries === 0 ? undefined : "retries";
        found.push({ kind: "duplicate-write", partition, timeUs, excuse, send, offsets: [firstOffset, offset] });
      } else if (overtakenBy !== undefined && send.expiredOffset < 0) {
        const overtakingOffset = firstOffsets[overtakenBy.id] as number;
        found.push({
          kind: "reordered-write",
          partition,
          timeUs,
          excuse: excuseForReorder(send, producer),
          send,
          offset,
          overtakenBy,
          overtakingOffset,
        });
      }
    }
  }
  return found;
}

/** Kafka promises order without retries, or with one request in flight, for a send whose outcome the producer knows. */
function excuseForReorder(send: Send, producer: ProducerTerms | undefined): Excuse | undefined {
  if (producer === undefined || producer.acks === 0 || !send.isAcked) return "unconfirmed-send";
  if (producer.retries > 0 && producer.maxInFlight > 1) return "retries-in-flight";
  // The copy that was acknowledged is gone, and this one is an earlier attempt that arrived late.
  return send.appends.length === 1 || producer.acks === -1 ? undefined : "acks-1";
}
