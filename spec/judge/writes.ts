// The rules for what became of a producer's records: lost, gone from under a reader, repeated or out of order.

import { floorIndex, groupBy } from "../../sim/collections.ts";
import type { LostWrite, Placed, ReorderedWrite } from "../detect/instances.ts";
import { dropOf } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import { appendOf, type LogEntry, type PartitionHistory } from "../history/partition-history.ts";
import type { Send, Sender } from "../history/send.ts";
import { isOrdinaryLoss, judgeCompacted, judgeDrop, judgeLossAt } from "./durability.ts";
import { faultsAmong } from "./faults.ts";
import { allowed, broken, type Ruling, type Run, withEvidence } from "./ruling.ts";
import { termsOfSender } from "./terms.ts";
import { judgeHidden } from "./transactions.ts";

export function judgeLostWrite({ send, partition, timeUs, replacement }: LostWrite, run: Run): Ruling {
  const { acks, isExternal } = termsOfSender(send.sender, run.terms) ?? {};
  const entry = send.appendAt(send.offset) ?? send.appends.at(-1);
  // kafkajs can report success for a record that no broker acknowledged. It sends nothing more to a broker that has answered a part of the call.
  if (isExternal && acks !== 0 && send.offset < 0)
    return allowed("guest-code", send.first("record-refused"), send.callback);
  if (entry === undefined) {
    const mishap = acks === 0 ? mishapOnTheWay(send, partition, run) : undefined;
    return mishap === undefined ? (misnumbering(send) ?? broken()) : allowed("acks-0", mishap, send.callback);
  }
  if (replacement !== undefined) return judgeLossAt(partition, replacement.offset, timeUs, run) ?? broken();
  const ruling = judgeAcknowledged(entry, send, timeUs, run);
  if (ruling !== undefined) return ruling;
  if (send.transaction !== undefined) return judgeHidden(send, send.transaction, timeUs, run);
  return judgeCompacted(entry, timeUs, run) ?? broken();
}

/** The ruling on the loss of a copy that was acknowledged, if it was lost. */
function judgeAcknowledged(entry: LogEntry, send: Send, untilUs: number, run: Run): Ruling | undefined {
  const drop = dropOf(entry, untilUs);
  if (drop === undefined) return undefined;
  const ruling = judgeDrop(drop, run);
  const acks = termsOfSender(send.sender, run.terms)?.acks ?? -1;
  if (acks === -1 || !isOrdinaryLoss(drop, run)) return ruling;
  return withEvidence({ ...ruling, excuse: acks === 0 ? "acks-0" : "acks-1" }, send.callback);
}

function misnumbering(send: Send): Ruling | undefined {
  const misuse = send.first("record-misnumbered");
  return misuse && allowed("guest-code", misuse);
}

function appendedSends({ history }: Run): Map<Sender, Map<PartitionHistory | undefined, Send[]>> {
  const bySender = groupBy(
    history.sends.filter(({ log }) => log !== undefined),
    ({ sender }) => sender,
  );
  return new Map(Array.from(bySender, ([sender, sends]) => [sender, groupBy(sends, ({ log }) => log)]));
}

function refusals({ history }: Run): Map<Sender, Observation[]> {
  const refused = [...history.sends.batchEvents.values()].flat().filter(({ event }) => event.kind === "record-refused");
  return groupBy(
    refused.sort((left, right) => left.id - right.id),
    ({ event }) => history.send(event.sendId).sender,
  );
}

/**
 * What befell the connection that carried an acks=0 record, after the producer's last record got through and before
 * its next did. A broker that refuses such a record closes the connection, and so drops those behind it.
 */
function mishapOnTheWay(send: Send, partition: PartitionHistory, run: Run): Observation | undefined {
  const { history, terms } = run;
  const { sender, resultUs } = send;
  const appended = run.once(appendedSends).get(sender)?.get(partition) ?? [];
  const index = floorIndex(appended, ({ id }) => id, send.id - 1);
  const next = appended[index + 1]?.id === send.id ? appended[index + 2] : appended[index + 1];
  const fromUs = Math.min(appended[index]?.appends[0]?.timeUs ?? 0, resultUs);
  const untilUs = Math.min(next?.appends[0]?.timeUs ?? history.endUs, resultUs + terms.recoveryUs);
  const hosts = new Set([sender.name, ...partition.leaderships.map(({ node }) => node)]);
  const isBetween = ({ timeUs }: Observation): boolean => timeUs >= fromUs && timeUs <= untilUs;
  const refused = run.once(refusals).get(sender) ?? [];
  const lastRefusal = refused[floorIndex(refused, ({ timeUs }) => timeUs, untilUs)];
  const faults = faultsAmong(run, hosts, fromUs, untilUs).filter(({ start }) => start.event.spec.do !== "slow-disk");
  return (
    send.first("record-refused") ??
    (faults.findLast(({ start }) => start.timeUs <= resultUs) ?? faults[0])?.start ??
    (lastRefusal !== undefined && isBetween(lastRefusal) ? lastRefusal : undefined) ??
    history.all("process-down").find((each) => hosts.has(each.node) && isBetween(each)) ??
    history.all("request-timeout").find((each) => each.node === sender.name && isBetween(each))
  );
}

export function judgeVanishedRead({ send, offset }: Placed, timeUs: number, run: Run): Ruling {
  const entry = send.appendAt(offset);
  const drop = entry && dropOf(entry, timeUs);
  return drop === undefined ? broken() : judgeDrop(drop, run);
}

/** The ruling on one send's being in the log twice. */
export function judgeRetry(send: Send, timeUs: number, run: Run): Ruling {
  const producer = termsOfSender(send.sender, run.terms);
  const retry = send.first("record-retried");
  if (retry === undefined || producer === undefined || producer.retries === 0) return broken(retry);
  if (!producer.isIdempotent) return allowed("retries", retry);
  const expiry =
    expiryBetweenCopies(send, timeUs, run) ??
    retentionBetweenCopies(send, timeUs, run) ??
    expiryBehindRenumbering(send, timeUs, run);
  return withEvidence(expiry ? allowed("producer-id-expired", expiry) : judgeSequences(send, timeUs, run), retry);
}

/** The batch was sent as new, since its leader had refused the retry of an earlier one which it had appended and then let expire. */
function expiryBehindRenumbering(send: Send, timeUs: number, { history }: Run): Observation | undefined {
  const [first, again] = send.appends.filter((entry) => entry.timeUs <= timeUs).slice(-2);
  if (first === undefined || again === undefined) return undefined;
  const renumbering = history
    .all("batches-renumbered")
    .findLast(({ id, event }) => id > first.id && id < again.id && event.sendIds.includes(send.id));
  if (renumbering?.event.error !== "OUT_OF_ORDER_SEQUENCE_NUMBER") return undefined;
  const refused = history.sends.get(renumbering.event.failedSendId)?.appends ?? [];
  return history
    .all("producer-id-expired")
    .findLast(
      ({ id, node, event }) =>
        id < first.id &&
        node === first.node &&
        event.partition === first.partition.name &&
        refused.some(
          (entry) => entry.partition === first.partition && entry.id < id && entry.offset <= event.lastOffset,
        ) &&
        appendedBy(send.sender, first.partition, event.lastOffset, history),
    );
}

function appendedBy(sender: Sender, partition: PartitionHistory, offset: number, history: Run["history"]): boolean {
  return [...partition.replicas.values()].some((replica) => history.sends.get(replica.at(offset))?.sender === sender);
}

/** Kafka documents that an id may expire early if retention takes its last write. That takes a restart, which reads no state from below the log's start. */
function retentionBetweenCopies(send: Send, timeUs: number, { history }: Run): Observation | undefined {
  const [first, again] = send.appends.filter((entry) => entry.timeUs <= timeUs).slice(-2);
  if (first === undefined || again === undefined) return undefined;
  const load = history.all("logs-loaded").findLast(({ id, node }) => node === again.node && id < again.id);
  return history
    .all("log-start")
    .findLast(
      ({ id, node, event }) =>
        node === again.node &&
        event.partition === first.partition.name &&
        event.offset > first.offset &&
        id > first.id &&
        id < (load?.id ?? 0),
    );
}

/** The broker that appended a later copy had, since an earlier one, forgotten the producer's batches up to that one or past it. */
function expiryBetweenCopies(send: Send, timeUs: number, run: Run): Observation | undefined {
  const own = run.once(appendedSends).get(send.sender)?.get(send.log) ?? [];
  const copies = send.appends.filter((entry) => entry.timeUs <= timeUs);
  return run.history
    .all("producer-id-expired")
    .findLast(
      ({ id, node, event }) =>
        event.partition === send.log?.name &&
        copies.some((entry) => entry.id < id && entry.offset <= event.lastOffset) &&
        copies.some((entry) => entry.id > id && entry.node === node) &&
        own.some((other) => (other.appendAt(event.lastOffset)?.id ?? id) < id),
    );
}

export function judgeResend(again: Send, first: Send, { history, terms }: Run): Ruling {
  if (terms.wire === undefined) return allowed("application-resend", first.sender.end, again.sent);
  const [sent, resent] = [first.sent, again.sent];
  const end = history.all("process-down").find(({ id, node }) => node === sent.node && id > sent.id && id < resent.id);
  if (end !== undefined) return allowed("application-resend", end, resent);
  const isRetry = !first.isAcked && [first, again].every(({ sender }) => !termsOfSender(sender, terms)?.isIdempotent);
  return allowed(isRetry ? "retries" : "guest-code", first.callback, resent);
}

/** Idempotence rests on the leader's having the producer's last batches. It does not hold for a send that was on its way when one of those was lost. */
function judgeSequences(send: Send, timeUs: number, run: Run): Ruling {
  const earlier = run.once(appendedSends).get(send.sender)?.get(send.log) ?? [];
  for (let index = floorIndex(earlier, ({ id }) => id, send.id); index >= 0; index--) {
    const other = earlier[index] as Send;
    const drop = other.appends.map((entry) => dropOf(entry, timeUs)).find((each) => each?.wasCommitted);
    if (drop !== undefined) return judgeDrop(drop, run);
    if (other.isAcked && other.resultUs < send.sentUs) break;
  }
  return misnumbering(send) ?? broken();
}

export function judgeReorderedWrite({ send, offset, overtaker, partition, timeUs }: ReorderedWrite, run: Run): Ruling {
  const producer = termsOfSender(send.sender, run.terms);
  const retry = send.first("record-retried");
  const isEarlier = (each: Observation | undefined): boolean => each !== undefined && each.timeUs <= timeUs;
  if (producer?.acks === 0) {
    const mishap = mishapOnTheWay(send, partition, run);
    return mishap === undefined ? broken() : allowed("unconfirmed-send", mishap, send.callback);
  }
  // Calls that overlap have no order, unless the client library gives them one, as Java's does.
  const doOverlap = (send.callback?.id ?? Number.POSITIVE_INFINITY) > overtaker.send.sent.id;
  if (producer?.isExternal && run.terms.wire === undefined && doOverlap)
    return allowed("guest-code", retry, overtaker.send.sent);
  if (!send.isAcked && isEarlier(send.callback)) return allowed("unconfirmed-send", send.callback);
  if (producer === undefined) return broken();
  if (producer.isIdempotent) return withEvidence(judgeSequences(send, timeUs, run), retry);
  if (isEarlier(retry) && producer.maxInFlight > 1 && producer.retries !== 0)
    return allowed("retries-in-flight", retry);
  // The copy that was acknowledged may be gone, and this one an earlier attempt that arrived late.
  const acknowledged = send.offset === offset ? undefined : send.appendAt(send.offset);
  const loss = acknowledged && judgeAcknowledged(acknowledged, send, run.history.endUs, run);
  return loss === undefined ? broken(retry) : withEvidence(loss, retry, appendOf(acknowledged as LogEntry));
}
