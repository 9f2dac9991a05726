// outage: writes or reads stopped for longer than the scenario's `maxOutage`.
//
// Writes have stopped while a producer has sends to a partition waiting or failing, and none
// succeeds. Reads have stopped while a consumer's next record is committed, and it gets nothing.

import { topicOf } from "../../model/protocol/names.ts";
import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { ReaderHistory } from "../history/reader-history.ts";
import type { Send } from "../history/send.ts";
import {
  type Client,
  excuseOfCalmRun,
  hadTimeToRecover,
  type Need,
  standingExcuse,
  termsOfClient,
} from "./availability.ts";
import { Fate, type Fates } from "./fates.ts";
import { minIsrOf, type Terms } from "./terms.ts";
import type { Outage } from "./violation.ts";

type Interval = readonly [startUs: number, endUs: number];

export function outages(history: History, terms: Terms, fates: Fates): Outage[] {
  const { maxOutageUs } = terms;
  if (maxOutageUs === undefined) return [];
  const found: Outage[] = [];
  const judge = (partition: PartitionHistory, client: NonNullable<Client>, stalls: Iterable<Interval>): void => {
    const long = [...stalls].filter(([startUs, endUs]) => endUs - startUs > maxOutageUs);
    if (long.length === 0) return;
    const [name, activity] =
      "producer" in client ? [client.producer, "writes" as const] : [client.reader, "reads" as const];
    const isSlow = activity === "reads" && (terms.readers.get(name)?.processingUs ?? 0) > 0;
    const standing =
      standingExcuse(history, terms, partition, client) ?? (isSlow ? "slow-consumer" : excuseOfCalmRun(history));
    const needs = needsOf(client, partition, history, terms);
    for (const [startUs, endUs] of long) {
      const excuse =
        standing ?? (needs && hadTimeToRecover(history, terms, needs, startUs, endUs) ? undefined : "faults-in-force");
      found.push({ kind: "outage", partition: partition.name, timeUs: endUs, excuse, client: name, activity, startUs });
    }
  };
  for (const [{ name }, sends] of groupBy(
    history.sends.filter(() => true),
    (send) => send.sender,
  )) {
    const byPartition = groupBy(sends, (send) => send.partition);
    // A send that never got as far as a partition held up the sends to all of them.
    const unrouted = byPartition.get(undefined) ?? [];
    for (const partition of history.topics.get(terms.producers.get(name)?.topic ?? "") ?? []) {
      const own = byPartition.get(partition.name);
      if (own !== undefined)
        judge(partition, { producer: name }, writeStalls([...own, ...unrouted], history.endUs, terms.recoveryUs));
    }
  }
  for (const partition of history.partitions.values()) {
    for (const reader of partition.readers.values())
      judge(partition, { reader: reader.name }, readStalls(history, partition, reader, fates));
  }
  return found;
}

/** Undefined if the client's coordinator never came to exist. */
function needsOf(
  client: NonNullable<Client>,
  partition: PartitionHistory,
  history: History,
  terms: Terms,
): Need[] | undefined {
  const { reader, hosts, producers } = termsOfClient(client, terms);
  const forWrites = (each: PartitionHistory, acks = -1): Need => ({
    partition: each,
    replicas: acks === -1 ? minIsrOf(each, terms) : 1,
  });
  // A read_committed consumer waits for the coordinator of any transaction that is open ahead of it.
  const upstream = reader?.readsCommitted
    ? [...terms.producers.values()].filter(({ topic }) => topic === topicOf(partition.name))
    : [];
  // A worker's transaction waits for its group's coordinator, and holds up its writes meanwhile.
  const groups = [...terms.readers.values()].filter(
    ({ commits, members }) => commits === "in-transaction" && members.some((member) => hosts.includes(member)),
  );
  const names = [reader, ...groups, ...producers, ...upstream].flatMap((each) => each?.coordinatorPartition ?? []);
  const coordinators = names.flatMap((name) => history.allPartitions.get(name) ?? []);
  if (coordinators.length < names.length) return undefined;
  // An offsets topic with fewer replicas than were asked for is no reason to be down.
  const isShort = ({ name, assignment }: PartitionHistory): boolean =>
    name === reader?.coordinatorPartition && assignment.length < terms.offsetsReplicationFactor;
  // A marker is written as with acks=all.
  const waitsForMinIsr = terms.hasStrictMinIsr || upstream.some((each) => each.coordinatorPartition !== undefined);
  return [
    forWrites(partition, reader !== undefined && waitsForMinIsr ? -1 : 1),
    ...coordinators.filter((each) => !isShort(each)).map((each) => forWrites(each)),
    // A transaction, or a worker's batch, waits for every partition that it writes to.
    ...producers.flatMap(({ topic, acks, isWorker, coordinatorPartition }) =>
      (isWorker || coordinatorPartition ? history.partitionsOf(topic) : [partition]).map((each) =>
        forWrites(each, acks),
      ),
    ),
  ];
}

/** Time with no send waiting counts only between two that failed, and only up to `maxIdleUs`: silence is no evidence. */
function* writeStalls(sends: readonly Send[], endUs: number, maxIdleUs: number): Iterable<Interval> {
  const moments = sends.flatMap((send) => {
    const finishedUs = [send.resultUs, send.sender.endedUs, endUs].find((timeUs) => timeUs >= 0) ?? endUs;
    return [
      { timeUs: send.sentUs, waiting: 1, isSuccess: false, willSucceed: send.isAcked },
      { timeUs: finishedUs, waiting: -1, isSuccess: send.isAcked, willSucceed: false },
    ];
  });
  let waiting = 0;
  let startUs: number | undefined;
  let lastUs = 0;
  for (const moment of moments.sort((left, right) => left.timeUs - right.timeUs)) {
    if (startUs !== undefined && waiting === 0 && (moment.willSucceed || moment.timeUs - lastUs > maxIdleUs)) {
      yield [startUs, lastUs];
      startUs = undefined;
    }
    startUs ??= moment.timeUs;
    waiting += moment.waiting;
    if (moment.isSuccess) {
      yield [startUs, moment.timeUs];
      startUs = waiting > 0 ? moment.timeUs : undefined;
    }
    lastUs = moment.timeUs;
  }
  if (startUs !== undefined) yield [startUs, lastUs];
}

function* readStalls(
  history: History,
  { name, repeatCommitsUs }: PartitionHistory,
  { reads, moves, position }: ReaderHistory,
  { logs }: Fates,
): Iterable<Interval> {
  // A retry can put a second copy in the log long after the first was committed.
  const readableUs = (sendId: number, offset: number): number => {
    const send = history.send(sendId);
    return Math.max(
      send.committedUs,
      repeatCommitsUs.get(offset) ?? send.appendAt(offset)?.timeUs ?? 0,
      send.transaction?.intentUs ?? 0,
    );
  };
  let lastUs = moves[0]?.timeUs ?? 0;
  for (const [index, readUs] of reads.timesUs.values.entries()) {
    yield [Math.max(lastUs, readableUs(reads.sendIds.at(index) as number, reads.offsets.at(index) as number)), readUs];
    lastUs = readUs;
  }
  const log = logs.get(name);
  const unread =
    log?.sendIds.findIndex(
      (sendId, offset) => offset >= position && sendId >= 0 && log.fates[offset] === Fate.Visible,
    ) ?? -1;
  if (unread >= 0 && position >= 0)
    yield [Math.max(lastUs, readableUs(log?.sendIds[unread] as number, unread)), history.endUs];
}
