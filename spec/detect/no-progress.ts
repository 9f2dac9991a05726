// no-progress: writes, reads or offset commits do not resume after healing.
//
// After healing, each producer sends a health check record to each of its partitions. Writes have resumed
// once one is confirmed and committed; reads, once each reader has reached the end; and commits,
// once a group's offset has covered what it has read.

import { indexOf, topicOf } from "../../model/protocol/names.ts";
import { groupBy, listHas } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { ReaderHistory } from "../history/reader-history.ts";
import type { Send } from "../history/send.ts";
import { Fate, type Fates } from "./fates.ts";
import type { NoProgress } from "./instances.ts";
import { hangingIn } from "./transactions.ts";
import { topicsOf, type Workload } from "./workload.ts";

export interface Unwritten {
  readonly producer: string;
  readonly partition: PartitionHistory;
  /** Whether a health check to it is still on its way. */
  readonly isChecking: boolean;
  /** Those of its health checks that have not failed. */
  readonly healthChecks: readonly Send[];
}

export function isThrough({ isConfirmed, committedUs }: Send): boolean {
  return isConfirmed && committedUs >= 0;
}

export interface Laggard {
  readonly reader: string;
  readonly activity: "reads" | "commits";
}

/** The partitions to which a producer has yet to get a health check through. */
export function unwrittenPartitions(history: History, workload: Workload): Unwritten[] {
  // It is asked at every step of the settling, so the health checks that failed, which pile up, are passed over early.
  const hopeful: Send[] = [];
  for (const id of history.sends.healthCheckIds) {
    const healthCheck = history.send(id);
    if (healthCheck.result === undefined || healthCheck.isAcked) hopeful.push(healthCheck);
  }
  const byProducer = groupBy(hopeful, ({ sender }) => sender.name);
  const unwritten: Unwritten[] = [];
  for (const [producer, role] of workload.producers) {
    const healthChecks = groupBy(byProducer.get(producer) ?? [], ({ partition }) => partition);
    for (const partition of role.sendsHealthChecks ? history.partitionsOf(...topicsOf(role)) : []) {
      const own = healthChecks.get(partition.name) ?? [];
      if ((role.partition !== undefined && role.partition !== indexOf(partition.name)) || own.some(isThrough)) continue;
      const isChecking = own.some(({ result, sender }) => result === undefined && sender.end === undefined);
      unwritten.push({ producer, partition, healthChecks: own, isChecking });
    }
  }
  return unwritten;
}

/** The readers that have yet to reach this offset of the partition, or to commit what they have read. */
export function readersBehind(partition: PartitionHistory, endOffset: number, workload: Workload): Laggard[] {
  const topic = topicOf(partition.name);
  const laggards: Laggard[] = [];
  for (const [reader, { topics, commits, isOnWire }] of workload.readers) {
    if (isOnWire || !listHas(topics, topic)) continue;
    const {
      position = -1,
      highestPosition = -1,
      lastReadOffset = -1,
      highestCommittedOffset = -1,
      committedOffset,
    } = partition.readers.get(reader) ?? {};
    // A zombie that takes up an old offset moves the position back, though the owner has read and committed the end.
    const hasFinished = committedOffset === endOffset && highestPosition >= endOffset;
    if (commits !== "never" && commits !== "mixed" && lastReadOffset >= 0 && highestCommittedOffset <= lastReadOffset)
      laggards.push({ reader, activity: "commits" });
    else if (position < endOffset && !hasFinished) laggards.push({ reader, activity: "reads" });
  }
  return laggards;
}

/** A producer that is stuck on another partition sends health checks to the last, so a group that commits as it should still trails the latest. */
function isKeepingUp(reader: ReaderHistory | undefined, history: History, { recoveryUs }: Workload): boolean {
  if (reader === undefined || (reader.commits.at(-1)?.timeUs ?? 0) <= history.healedUs) return false;
  const { reads, highestCommittedOffset } = reader;
  const first = reads.offsets.values.findIndex((offset) => offset >= highestCommittedOffset);
  if (first < 1) return false;
  const isHealthCheck = (index: number): boolean => history.sends.healthCheckIds.has(reads.sendIds.at(index) as number);
  return isHealthCheck(first - 1) && isHealthCheck(first) && history.endUs - reads.at(first).timeUs < recoveryUs;
}

export function noProgress(history: History, workload: Workload, { logs }: Fates): NoProgress[] {
  const stuck = { kind: "no-progress", startUs: history.healedUs, timeUs: history.endUs } as const;
  // A producer's next marker would end its hanging transaction, so it sends no health check there.
  const unwritten = unwrittenPartitions(history, workload).filter(
    ({ producer, partition }) =>
      !(workload.producers.get(producer)?.transactionalId && hangingIn(partition, history, workload)),
  );
  const sent = groupBy(
    unwritten.length === 0 ? [] : history.sends.filter(() => true),
    ({ sender, partition }) => `${sender.name} ${partition}`,
  );
  const writes = unwritten.map(({ producer: client, partition }): NoProgress => {
    const own = sent.get(`${client} ${partition.name}`) ?? [];
    const last = own.findLastIndex(isThrough);
    return {
      ...stuck,
      partition,
      client,
      activity: "writes",
      servedUs: own[last]?.resultUs ?? 0,
      sends: own.slice(last + 1),
    };
  });
  const finalReadId = history.all("phase").find(({ event }) => event.phase === "final-read")?.id ?? history.eventCount;
  const reads = [...history.partitions.values()].flatMap((partition): NoProgress[] => {
    const { finalLog, readers } = partition;
    if (finalLog === undefined)
      return [{ ...stuck, partition, client: undefined, activity: "reads", servedUs: 0, sends: [] }];
    const log = logs.get(partition);
    const laggards = readersBehind(partition, finalLog.highWatermark, workload).filter(
      ({ reader, activity }) => activity !== "commits" || !isKeepingUp(readers.get(reader), history, workload),
    );
    return laggards.flatMap(({ reader: client, activity: lacking }) => {
      const { position = 0, highestPosition = 0, moves, reads, commits } = readers.get(client) ?? {};
      // One that still commits as it goes is only behind on its reads.
      const isCommitting = history.endUs - (commits?.at(-1)?.timeUs ?? 0) < (history.endUs - history.healedUs) / 2;
      const activity = isCommitting && position < finalLog.highWatermark ? "reads" : lacking;
      const next = log?.sendIds.find(
        (sendId, offset) => offset >= position && sendId >= 0 && log.fates[offset] !== Fate.Aborted,
      );
      // A rebalance once the waiting is over can take it back to its committed offset, which stops short of the last markers.
      const wasThrough = highestPosition >= finalLog.highWatermark && (moves?.at(-1)?.id ?? -1) > finalReadId;
      if (lacking === "reads" && next === undefined && wasThrough) return [];
      const servedUs = (activity === "reads" ? reads?.last : commits?.at(-1))?.timeUs ?? 0;
      return { ...stuck, partition, client, activity, servedUs, sends: next === undefined ? [] : [history.send(next)] };
    });
  });
  return [...writes, ...reads];
}
