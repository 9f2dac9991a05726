// What holds a client up other than faults: its own settings, its own work, and waits that are part of Kafka's design.
// A setting alone is no obstacle. There must be an event in which it took effect.

import type { SendError } from "../../model/protocol/errors.ts";
import { topicOf, topicPartition } from "../../model/protocol/names.ts";
import { floorIndex } from "../../sim/collections.ts";
import type { Stall } from "../detect/instances.ts";
import { markersAfter } from "../detect/markers.ts";
import type { Observation } from "../history/events.ts";
import { appendOf } from "../history/partition-history.ts";
import { readerName } from "../history/reader-history.ts";
import type { Send } from "../history/send.ts";
import { faultsAmong } from "./faults.ts";
import type { Excuse } from "./guarantees.ts";
import type { Needs, Obstacle } from "./needs.ts";
import type { Run } from "./ruling.ts";
import { exceeds } from "./terms.ts";

const REJECTIONS: readonly SendError[] = [
  "MESSAGE_TOO_LARGE",
  "RECORD_LIST_TOO_LARGE",
  "RecordTooLargeException",
  "SerializationException",
  "InvalidPartitionException",
  "INVALID_RECORD",
  "CORRUPT_MESSAGE",
];

const FOR_EVER = Number.POSITIVE_INFINITY;

function lasting(excuse: Excuse, fromUs: number, untilUs: number, ...evidence: (Observation | undefined)[]): Obstacle {
  return { excuse, fromUs, untilUs, needsRecovery: true, evidence };
}

function wait(excuse: Excuse, fromUs: number, untilUs: number, ...evidence: (Observation | undefined)[]): Obstacle {
  return { excuse, fromUs, untilUs, needsRecovery: false, evidence };
}

/** Each of these sets the client back. They account for a stall only while they keep coming. */
function setbacks(excuse: Excuse, events: readonly Observation[]): Obstacle[] {
  return events.map((each) => lasting(excuse, each.timeUs, each.timeUs, each));
}

export function obstaclesTo(stall: Stall, needs: Needs, run: Run): Obstacle[] {
  return [
    clusterSettings,
    missingPartitions,
    staleMetadata,
    clientSettings,
    rejections,
    slowDisks,
    batching,
    ownWork,
    rebalances,
    openTransactions,
  ].flatMap((find) => find(stall, needs, run));
}

/** The rejection that ended a send, or that keeps it from being appended. */
export function rejectionOf(send: Send): Observation | undefined {
  const refusal = send.first("record-refused");
  if (REJECTIONS.includes(send.result ?? "NONE")) return send.callback;
  return refusal !== undefined && send.log === undefined && REJECTIONS.includes(refusal.event.error)
    ? refusal
    : undefined;
}

function clusterSettings({ sends }: Stall, needs: Needs, { history }: Run): Obstacle[] {
  const unmet = needs.partitions.filter(({ partition, replicas }) => replicas > partition.assignment.length);
  const refusals = needs.coordinatorTopics.flatMap((topic) => {
    const refusal = history.all("internal-topic-refused").find(({ event }) => event.topic === topic);
    if (refusal === undefined) return [];
    const createdUs = history.all("assignment").find(({ event }) => event.topic === topic)?.timeUs;
    const isPossible = refusal.event.replicationFactor <= history.brokerCount;
    return lasting("too-few-brokers", 0, createdUs ?? (isPossible ? history.healedUs : FOR_EVER), refusal);
  });
  return [
    ...unmet.map(({ partition }) =>
      lasting("min-isr-above-replicas", 0, FOR_EVER, partition.creation, sends[0]?.first("record-refused")),
    ),
    ...refusals,
  ];
}

/** The times at which a partition that the client reads or writes had yet to be created, or had been deleted. */
function missingPartitions({ partition, activity }: Stall, { producers }: Needs, { history }: Run): Obstacle[] {
  const written = producers.map(({ topic, partition: index }) => topicPartition(topic, index ?? 0));
  return [...new Set([partition.name, ...written])].flatMap((name) => {
    const lives = history.livesOf(topicOf(name)).filter((each) => each.name === name);
    // Any partition of its topic will do for a producer that names none.
    const creation = activity === "writes" && !written.includes(name) ? undefined : lives[0]?.creation;
    const isLate = creation !== undefined && creation.timeUs > (history.all("phase")[0]?.timeUs ?? 0);
    return [
      ...(isLate ? [lasting("not-yet-created", 0, creation.timeUs, creation)] : []),
      ...lives.flatMap(({ deletion }, index) =>
        deletion === undefined
          ? []
          : lasting("topic-deleted", deletion.timeUs, lives[index + 1]?.creation?.timeUs ?? FOR_EVER, deletion),
      ),
    ];
  });
}

/** A reader learns of a new partition, or of a new topic, only when it next refreshes its metadata. */
function staleMetadata(
  { partition: { creation, readers }, client = "" }: Stall,
  { reader }: Needs,
  { history }: Run,
): Obstacle[] {
  if (reader === undefined || creation === undefined) return [];
  if (!history.all("subscribe").some(({ id, node }) => id < creation.id && reader.members.includes(node))) return [];
  const [move] = readers.get(client)?.moves ?? [];
  const refreshedUs = Math.min(move?.timeUs ?? 0, creation.timeUs + reader.metadataAgeUs);
  return move === undefined ? [] : [wait("metadata-age", creation.timeUs, refreshedUs, creation)];
}

function clientSettings({ partition, activity, sends }: Stall, needs: Needs, run: Run): Obstacle[] {
  const { history, terms } = run;
  const { reader, producers, clientHosts } = needs;
  const isOwn = ({ node }: Observation): boolean => clientHosts.includes(node);
  const exits = history.all("exit").filter((each) => isOwn(each) && each.event.reason !== "stopped");
  const failures = history.all("consumer-failed").filter(isOwn);
  const haveAllFailed = clientHosts.every((host) => failures.some(({ node }) => node === host));
  const stops = failures
    .filter(({ event }) => haveAllFailed || event.partition === partition.name)
    .map((failure) => {
      const restart = history.all("process-down").find(({ id, node }) => node === failure.node && id > failure.id);
      const excuse = failure.event.partition === undefined ? "refused-by-coordinator" : "no-reset-policy";
      return lasting(excuse, failure.timeUs, restart?.timeUs ?? FOR_EVER, failure);
    });
  // A fault can make any application slow, so only what it does by itself counts.
  const isUnprovoked = ({ timeUs }: Observation): boolean =>
    (reader?.processingUs ?? 0) > 0 && faultsAmong(run, needs.hosts, timeUs - terms.recoveryUs, timeUs).length === 0;
  const timedOut = history
    .all("transaction-state")
    .filter(
      ({ event }) =>
        event.fence === "timeout" && producers.some((each) => each.transactionalId === event.transactionalId),
    );
  const expiries = history.all("transaction-error").flatMap((error) => {
    const { transactionalId } = terms.producers.get(error.node) ?? {};
    const isForgotten = isOwn(error) && error.event.error === "INVALID_PRODUCER_ID_MAPPING";
    const expiry =
      isForgotten &&
      history
        .all("transactional-id-expired")
        .findLast(({ id, event }) => id < error.id && event.transactionalId === transactionalId);
    return expiry ? lasting("transactional-id-expired", expiry.timeUs, error.timeUs, expiry, error) : [];
  });
  const [next] = activity === "reads" ? sends : [];
  const tooLarge =
    reader && next && exceeds(terms.producers.get(next.sender.name), reader.maxFetchBytes)
      ? next.appends[0]
      : undefined;
  return [
    ...stops,
    ...expiries,
    ...setbacks(
      "refused-by-coordinator",
      exits.filter(({ event }) => event.reason.includes("INVALID_TRANSACTION_TIMEOUT")),
    ),
    ...setbacks(
      "shared-id",
      exits.filter(({ node }) => terms.rivals.includes(node)),
    ),
    ...setbacks(
      "short-timeout",
      [reader, ...producers].some((each) => each?.isTimeoutTooShort)
        ? history.all("request-timeout").filter(isOwn)
        : [],
    ),
    ...setbacks(
      "max-poll-interval",
      history.all("poll-timeout").filter((each) => isOwn(each) && isUnprovoked(each)),
    ),
    ...setbacks("transaction-timeout", timedOut.filter(isUnprovoked)),
    ...timedOut.flatMap((timeout) => leftOpen(timeout, needs, run)),
    ...setbacks(
      "guest-code",
      reader?.isExternal
        ? exits.filter(({ timeUs }) => faultsAmong(run, needs.hosts, timeUs - terms.recoveryUs, timeUs).length === 0)
        : [],
    ),
    ...(tooLarge === undefined ? [] : [lasting("fetch-size", tooLarge.timeUs, FOR_EVER, appendOf(tooLarge))]),
  ];
}

/** A transaction that timed out with no fault, while a producer that is no worker had yet to ask for its end. Its later sends fail. */
function leftOpen(timeout: Observation, { clientHosts, reader, hosts }: Needs, run: Run): Obstacle[] {
  const {
    begin,
    firstCall,
    sender,
    outcomeUs = -1,
  } = run.history.sends.transactions.findLast(
    (each) => clientHosts.includes(each.sender.name) && each.begin.id < timeout.id,
  ) ?? {};
  if (begin === undefined || reader !== undefined || (firstCall?.id ?? FOR_EVER) < timeout.id) return [];
  if (faultsAmong(run, hosts, begin.timeUs, timeout.timeUs).length > 0) return [];
  const untilUs = outcomeUs >= 0 ? outcomeUs : (sender?.end?.timeUs ?? timeout.timeUs);
  return [lasting("transaction-timeout", timeout.timeUs, Math.max(untilUs, timeout.timeUs), begin, timeout)];
}

function rejectedSends({ history }: Run): Send[] {
  return history.sends.filter((send) => !send.isAcked && rejectionOf(send) !== undefined);
}

/** A worker stops reading when its output is rejected. A batch that is too large is split and sent again, holding up those behind it. */
function rejections({ activity, partition }: Stall, { clientHosts }: Needs, run: Run): Obstacle[] {
  return run
    .once(rejectedSends)
    .filter(
      (send) =>
        clientHosts.includes(send.sender.name) &&
        (activity !== "writes" || (send.partition ?? partition.name) === partition.name),
    )
    .map((send) =>
      lasting(
        "rejected-records",
        send.sentUs,
        send.callback?.timeUs ?? send.sender.end?.timeUs ?? FOR_EVER,
        rejectionOf(send),
      ),
    );
}

function slowDisks(_stall: Stall, { partitions }: Needs, { history }: Run): Obstacle[] {
  return history
    .all("slow-write")
    .filter(({ node }) => partitions.some(({ partition }) => partition.replicas.has(node)))
    .map((write) => wait("slow-disk", write.timeUs, write.timeUs + write.event.waitUs, write));
}

function batching({ activity, startUs, sends: [send] }: Stall, { reader, producers }: Needs): Obstacle[] {
  const waitUs = (activity === "writes" ? producers[0]?.lingerUs : reader?.fetchWaitUs) ?? 0;
  const entry = send?.appends[0];
  const evidence = activity === "writes" ? send?.sent : entry && appendOf(entry);
  return waitUs > 0 && evidence !== undefined ? [wait("batching", startUs, startUs + waitUs, evidence)] : [];
}

/** A record is reported as read when the application has finished with it. The last may not have been, when the run ends. */
function ownWork({ client = "", startUs, timeUs }: Stall, { reader }: Needs, { history }: Run): Obstacle[] {
  if (reader === undefined || reader.processingUs === 0) return [];
  const { processingUs } = reader;
  return history.livesOf(...reader.topics).flatMap((partition) => {
    const { reads, moves = [] } = partition.readers.get(client) ?? {};
    if (reads === undefined) return [];
    const timesUs = reads.timesUs.values;
    const last = floorIndex(timesUs, (each) => each, timeUs);
    const waits: Obstacle[] = [];
    for (let index = last; index >= 0 && (timesUs[index] as number) >= startUs; index--) {
      const read = reads.at(index);
      waits.push(wait("slow-consumer", read.timeUs - processingUs, read.timeUs, read));
    }
    const latest = last >= 0 ? reads.at(last) : moves[0];
    if (latest !== undefined && timeUs === history.endUs)
      waits.push(wait("slow-consumer", timeUs - processingUs, timeUs, latest));
    return waits;
  });
}

/** Only a rebalance that ends counts. */
function rebalances({ client }: Stall, { reader }: Needs, { history }: Run): Obstacle[] {
  const isOwn = ({ event }: Observation & { event: { group: string } }): boolean =>
    readerName("", event.group) === client;
  const starts = reader === undefined ? [] : history.all("rebalance-start").filter(isOwn);
  return (starts.length === 0 ? [] : history.all("group-stable").filter(isOwn)).flatMap((stable) => {
    const start = starts[floorIndex(starts, ({ id }) => id, stable.id)];
    return start === undefined ? [] : wait("rebalance", start.timeUs, stable.timeUs, start, stable);
  });
}

/** A transaction that is open at or before the reader's next record holds it up until its marker, for as long as a transaction may last. */
function openTransactions(
  { partition, startUs, sends: [next] }: Stall,
  { reader }: Needs,
  { history, terms }: Run,
): Obstacle[] {
  const nextOffset = reader?.readsCommitted ? next?.appends.at(-1)?.offset : undefined;
  if (nextOffset === undefined) return [];
  const { transactions } = history.sends;
  const waits: Obstacle[] = [];
  for (let index = floorIndex(transactions, ({ begin }) => begin.timeUs, startUs); index >= 0; index--) {
    const { sendIds, producerId, begin } = transactions[index] as (typeof transactions)[number];
    if (begin.timeUs < startUs - 2 * terms.transactionLifetimeUs) break;
    const first = sendIds.flatMap((id) => history.send(id).appends).find((entry) => entry.partition === partition);
    if (first === undefined || first.offset > nextOffset) continue;
    const [marker] = markersAfter(first, producerId);
    const untilUs = Math.min(marker?.timeUs ?? FOR_EVER, first.timeUs + terms.transactionLifetimeUs);
    waits.push(wait("open-transaction", first.timeUs, untilUs, appendOf(first), marker && appendOf(marker)));
  }
  return waits;
}
