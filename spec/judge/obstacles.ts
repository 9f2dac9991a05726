// What holds a client up other than faults: settings, missing partitions, and waits.
// A setting alone is no obstacle. There must be an event in which it took effect.

import type { ConsumerError, SendError } from "../../model/protocol/errors.ts";
import type { ReplicaThrottledEvent, SessionExpiredEvent } from "../../model/protocol/events.ts";
import { brokerHost, topicOf, topicPartition } from "../../model/protocol/names.ts";
import type { Stall } from "../detect/instances.ts";
import { topicsOf } from "../detect/workload.ts";
import type { Observation } from "../history/events.ts";
import { appendOf, type PartitionHistory } from "../history/partition-history.ts";
import type { Send } from "../history/send.ts";
import { faultsAmong } from "./faults.ts";
import type { Excuse } from "./guarantees.ts";
import type { Needs } from "./needs.ts";
import type { Run } from "./ruling.ts";
import { changesTo, minIsrAt } from "./settings.ts";
import { downtimesOf, type Obstacle } from "./shortages.ts";
import { exceeds } from "./terms.ts";
import { waitsOf } from "./waits.ts";

const REJECTIONS: readonly SendError[] = [
  "MESSAGE_TOO_LARGE",
  "RECORD_LIST_TOO_LARGE",
  "RecordTooLargeException",
  "SerializationException",
  "InvalidPartitionException",
  "INVALID_RECORD",
  "INVALID_TIMESTAMP",
  "CORRUPT_MESSAGE",
  "UNSUPPORTED_COMPRESSION_TYPE",
];

const FOR_EVER = Number.POSITIVE_INFINITY;

function lasting(excuse: Excuse, fromUs: number, untilUs: number, ...evidence: (Observation | undefined)[]): Obstacle {
  return { excuse, fromUs, untilUs, needsRecovery: true, evidence };
}

/** Each of these sets the client back. They account for a stall only while they keep coming. */
function setbacks(excuse: Excuse, events: readonly Observation[]): Obstacle[] {
  return events.map((each) => lasting(excuse, each.timeUs, each.timeUs, each));
}

export function obstaclesTo(stall: Stall, needs: Needs, run: Run): Obstacle[] {
  return [
    clusterSettings,
    throttles,
    missingPartitions,
    stalePosition,
    orphanedSends,
    blockedSends,
    clientSettings,
    rejections,
    waitsOf,
  ]
    .flatMap((find) => find(stall, needs, run))
    .concat(versionMismatches(needs.hosts, run));
}

/** The rejection that ended a send, or that keeps it from being appended. */
export function rejectionOf(send: Send): Observation | undefined {
  const refusal = send.first("record-refused");
  if (REJECTIONS.includes(send.result ?? "NONE")) return send.callback;
  return refusal !== undefined && send.log === undefined && REJECTIONS.includes(refusal.event.error)
    ? refusal
    : undefined;
}

/** The times at which a partition's min ISR was more than it had replicas. */
export function minIsrAboveReplicas(
  partition: PartitionHistory,
  refusal: Observation | undefined,
  run: Run,
): Obstacle[] {
  const changes = [
    ...partition.assignments.slice(1).map(({ observation }) => observation),
    ...changesTo(partition, run.history),
  ];
  const timesUs = [0, ...changes.map(({ timeUs }) => timeUs).sort((left, right) => left - right)];
  return timesUs.flatMap((fromUs, index) => {
    const { value, change } = minIsrAt(partition, fromUs, run);
    if (value <= partition.assignmentAt(fromUs).length) return [];
    return lasting(
      "min-isr-above-replicas",
      fromUs,
      timesUs[index + 1] ?? FOR_EVER,
      change ?? partition.creation,
      refusal,
    );
  });
}

/** The client, or a broker that it needs, sent a request in a version that the other end does not have. */
export function versionMismatches(hosts: ReadonlySet<string>, { history }: Run): Obstacle[] {
  return history.all("unsupported-version").flatMap((each) => {
    const { sender, receiver } = each.event;
    if (!hosts.has(sender)) return [];
    const isBetweenServers = sender.startsWith("broker-");
    if (isBetweenServers && !hosts.has(receiver)) return [];
    const next = history
      .all("reinstalled")
      .find(({ id, node }) => id > each.id && (node === receiver || node === sender));
    return lasting("unsupported-version", each.timeUs, next?.timeUs ?? FOR_EVER, each);
  });
}

/** A throttle held a running follower back while the ISR was too small without it. */
function throttles(_stall: Stall, { partitions }: Needs, run: Run): Obstacle[] {
  const throttled = run.history.all("replica-throttled");
  if (throttled.length === 0) return [];
  const downtimes = downtimesOf(run.history.faultSpans);
  const isDown = (host: string, timeUs: number): boolean =>
    downtimes.some(({ start, endUs, hosts }) => hosts.includes(host) && start.timeUs <= timeUs && timeUs < endUs);
  const isNeeded = ({ id, timeUs, event }: Observation<ReplicaThrottledEvent>): boolean =>
    partitions.some(({ partition, needsMinIsr }) => {
      if (!needsMinIsr || partition.name !== event.partition) return false;
      const { isr = [] } = partition.states.findLast((state) => state.id < id)?.event.state ?? {};
      return isr.length < minIsrAt(partition, timeUs, run).value && !isDown(brokerHost(event.brokerId), timeUs);
    });
  return setbacks("replication-throttle", throttled.filter(isNeeded));
}

/** The expiries of sessions that no heartbeat could have kept alive. */
export function foregoneExpiries({ history, terms }: Run): Observation<SessionExpiredEvent>[] {
  return history.all("session-expired").filter(({ event }) => terms.shortSessions?.includes(event.host));
}

function clusterSettings({ sends }: Stall, needs: Needs, run: Run): Obstacle[] {
  const { history } = run;
  const unmet = needs.partitions.flatMap(({ partition, needsMinIsr }) =>
    needsMinIsr ? minIsrAboveReplicas(partition, sends[0]?.first("record-refused"), run) : [],
  );
  const refusals = needs.coordinatorTopics.flatMap((topic) => {
    const refusal = history.all("internal-topic-refused").find(({ event }) => event.topic === topic);
    if (refusal === undefined) return [];
    const createdUs = history.all("assignment").find(({ event }) => event.topic === topic)?.timeUs;
    const goneCount = [...history.removedServers].filter((name) => name.startsWith("broker-")).length;
    const isPossible = refusal.event.replicationFactor <= history.brokerCount - goneCount;
    return lasting("too-few-brokers", 0, createdUs ?? (isPossible ? history.healedUs : FOR_EVER), refusal);
  });
  const tooLarge = history
    .all("produce-refused")
    .filter(({ event }) => needs.partitions.some(({ partition }) => partition.name === event.partition));
  const expiries = foregoneExpiries(run).filter(({ event }) => needs.hosts.has(event.host));
  return [...unmet, ...refusals, ...setbacks("rejected-records", tooLarge), ...setbacks("short-session", expiries)];
}

function havePartitionsChanged({ history }: Run): boolean {
  const startUs = history.all("phase")[0]?.timeUs ?? 0;
  return history.lives.some(({ creation, deletion }) => deletion !== undefined || (creation?.timeUs ?? 0) > startUs);
}

/** The times at which a partition that the client reads or writes had yet to be created, or had been deleted. */
function missingPartitions({ partition, activity }: Stall, { producers }: Needs, run: Run): Obstacle[] {
  const { history } = run;
  if (!run.once(havePartitionsChanged)) return [];
  const written = producers.flatMap((each) =>
    topicsOf(each).map((topic) => topicPartition(topic, each.partition ?? 0)),
  );
  return [...new Set([partition.name, ...written])].flatMap((name) => {
    const lives = history.livesNamed(name);
    // Any partition of its topic will do for a producer that names none.
    const creation = activity === "writes" && !written.includes(name) ? undefined : lives[0]?.creation;
    const isLate = creation !== undefined && creation.timeUs > (history.all("phase")[0]?.timeUs ?? 0);
    return [
      ...(isLate ? [lasting("not-yet-created", 0, creation.timeUs, creation)] : []),
      ...lives.flatMap((life, index) => {
        const start = startOfDeletion(life, run);
        return start
          ? lasting("topic-deleted", start.timeUs, lives[index + 1]?.creation?.timeUs ?? FOR_EVER, start)
          : [];
      }),
    ];
  });
}

/** On ZooKeeper, a topic is out of use as soon as its deletion is asked for, and is gone only when every replica's broker has answered. */
function startOfDeletion({ name, creation, deletion }: PartitionHistory, { history }: Run): Observation | undefined {
  if (deletion === undefined) return undefined;
  const request = history
    .all("fault-start")
    .find(
      ({ id, event: { spec, index } }) =>
        spec.do === "delete-topic" &&
        spec.topic === topicOf(name) &&
        id > (creation?.id ?? 0) &&
        id < deletion.id &&
        !history.all("action-failed").some(({ event }) => event.index === index),
    );
  return request ?? deletion;
}

/** A consumer keeps its position when its topic comes back, and reads nothing until the new log has grown past that. */
function stalePosition({ partition, activity, client = "" }: Stall): Obstacle[] {
  const positionIn = ({ readers }: PartitionHistory): number => readers.get(client)?.position ?? -1;
  let life: PartitionHistory | undefined = partition;
  while (life !== undefined && positionIn(life) < 0) life = life.predecessor;
  return activity === "reads" &&
    life !== partition &&
    life?.deletion !== undefined &&
    positionIn(life) === partition.committedEndOffset
    ? [lasting("topic-deleted", life.deletion.timeUs, FOR_EVER, life.deletion)]
    : [];
}

/** A topic may come back with fewer partitions. A send that was meant for one of the others waits until it fails, and so does its transaction. */
function orphanedSends({ activity, sends }: Stall, { clientHosts }: Needs, run: Run): Obstacle[] {
  const { history, terms } = run;
  const gone = run.once(gonePartitions);
  if (gone.length === 0) return [];
  const inTransactions = history.sends.filter(
    ({ transaction, sender, isAcked }) => !isAcked && transaction !== undefined && clientHosts.includes(sender.name),
  );
  return [...(activity === "writes" ? sends : []), ...inTransactions].flatMap((send) => {
    const { deletion } =
      gone.find(({ name }) => topicOf(name) === send.topic && (send.partition ?? name) === name) ?? {};
    const isOrphaned = deletion !== undefined && !send.isAcked && send.sentUs <= deletion.timeUs + terms.recoveryUs;
    return isOrphaned ? lasting("topic-deleted", deletion.timeUs, send.callback?.timeUs ?? FOR_EVER, deletion) : [];
  });
}

/** A send that names one of those partitions holds up the application's thread, and so all its other sends. */
function blockedSends(_stall: Stall, { clientHosts }: Needs, { history }: Run): Obstacle[] {
  return history.all("send-blocked").flatMap((block) => {
    if (block.event.waitsFor !== "partition" || !clientHosts.includes(block.node)) return [];
    const { topic, callback, sender } = history.send(block.event.sendId);
    const { deletion } =
      history.livesOf(topic).find(({ name, deletion }) => deletion && !history.partitions.has(name)) ?? {};
    const untilUs = (callback ?? sender.end)?.timeUs ?? FOR_EVER;
    return deletion === undefined ? [] : lasting("topic-deleted", block.timeUs, untilUs, deletion, block);
  });
}

function excuseOfFailure({ exception, partition }: ConsumerError): Excuse {
  if (exception === "UnsupportedVersionException" || exception === "UnsupportedCompressionTypeException")
    return "unsupported-version";
  return partition === undefined ? "refused-by-coordinator" : "no-reset-policy";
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
      return lasting(excuseOfFailure(failure.event), failure.timeUs, restart?.timeUs ?? FOR_EVER, failure);
    });
  // A fault can make any application slow, so only what it does by itself counts.
  const followsNoFault = ({ timeUs }: Observation): boolean =>
    faultsAmong(run, needs.hosts, timeUs - terms.recoveryUs, timeUs).length === 0;
  const isUnprovoked = (each: Observation): boolean => (reader?.processingUs ?? 0) > 0 && followsNoFault(each);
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
    ...setbacks("no-rebootstrap", history.all("rebootstrap-declined").filter(isOwn)),
    ...setbacks(
      "max-poll-interval",
      history.all("poll-timeout").filter((each) => isOwn(each) && isUnprovoked(each)),
    ),
    ...setbacks("transaction-timeout", timedOut.filter(isUnprovoked)),
    ...timedOut.flatMap((timeout) => leftOpen(timeout, needs, run)),
    ...setbacks("guest-code", reader?.isExternal ? exits.filter(followsNoFault) : []),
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

function gonePartitions({ history }: Run): PartitionHistory[] {
  return history.lives.filter(({ name, deletion }) => deletion !== undefined && !history.partitions.has(name));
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
