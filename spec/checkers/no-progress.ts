// no-progress: writes, reads or offset commits do not resume after healing.
//
// After healing, each producer sends a health check record to each of its partitions. Writes have resumed
// once one is confirmed and committed; reads, once each reader has reached the end; and commits,
// once a group's offset has covered what it has read.

import { topicOf } from "../../model/protocol/names.ts";
import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { Send } from "../history/send.ts";
import { type Client, excuseOfCalmRun, standingExcuse, termsOfClient } from "./availability.ts";
import type { Terms } from "./terms.ts";
import { hangingIn } from "./transactions.ts";
import type { Excuse, NoProgress } from "./violation.ts";

export interface Unwritten {
  readonly producer: string;
  readonly partition: PartitionHistory;
  /** Whether a health check to it is still on its way. */
  readonly isChecking: boolean;
}

export interface Laggard {
  readonly reader: string;
  readonly activity: "reads" | "commits";
}

/** The partitions to which a producer has yet to get a health check through. */
export function unwrittenPartitions(history: History, terms: Terms): Unwritten[] {
  // It is asked at every step of the settling, so the health checks that failed, which pile up, are passed over early.
  const hopeful: Send[] = [];
  for (const id of history.sends.healthCheckIds) {
    const healthCheck = history.send(id);
    if (healthCheck.result === undefined || healthCheck.isAcked) hopeful.push(healthCheck);
  }
  const healthChecks = groupBy(hopeful, (healthCheck) => healthCheck.partition);
  return [...terms.producers].flatMap(([producer, { topic, partition: only, isWorker }]) =>
    (isWorker ? [] : history.partitionsOf(topic)).flatMap((partition, index) => {
      const own = healthChecks.get(partition.name)?.filter((healthCheck) => healthCheck.sender.name === producer) ?? [];
      if (
        (only ?? index) !== index ||
        own.some((healthCheck) => healthCheck.isConfirmed && healthCheck.committedUs >= 0)
      )
        return [];
      return [
        {
          producer,
          partition,
          isChecking: own.some((healthCheck) => healthCheck.result === undefined && healthCheck.sender.endedUs < 0),
        },
      ];
    }),
  );
}

/** The readers that have yet to reach this offset of the partition, or to commit what they have read. */
export function readersBehind(partition: PartitionHistory, endOffset: number, terms: Terms): Laggard[] {
  const topic = topicOf(partition.name);
  return [...terms.readers].flatMap(([reader, { topics, commits }]): Laggard[] => {
    if (!topics.includes(topic)) return [];
    const {
      position = -1,
      lastReadOffset = -1,
      highestCommittedOffset = -1,
      committedOffset,
    } = partition.readers.get(reader) ?? {};
    if (commits !== "never" && commits !== "mixed" && lastReadOffset >= 0 && highestCommittedOffset <= lastReadOffset)
      return [{ reader, activity: "commits" }];
    // A zombie that takes up an old offset moves the position back, though the owner has committed the end.
    return position < endOffset && committedOffset !== endOffset ? [{ reader, activity: "reads" }] : [];
  });
}

export function noProgress(history: History, terms: Terms): NoProgress[] {
  const stuck = (partition: PartitionHistory, client: Client, activity: NoProgress["activity"]): NoProgress => ({
    kind: "no-progress",
    partition: partition.name,
    timeUs: history.endUs,
    excuse: standingExcuse(history, terms, partition, client) ?? excuseForDelay(history, terms, partition, client),
    client: client && ("reader" in client ? client.reader : client.producer),
    activity,
  });
  // A producer's next marker would end its hanging transaction, so it sends no health check there.
  const writes = unwrittenPartitions(history, terms)
    .filter(
      ({ producer, partition }) =>
        !(terms.producers.get(producer)?.coordinatorPartition && hangingIn(partition, history, terms)),
    )
    .map(({ producer, partition }) => stuck(partition, { producer }, "writes"));
  const reads = [...history.partitions.values()].flatMap((partition) =>
    partition.finalLog === undefined
      ? [stuck(partition, undefined, "reads")]
      : readersBehind(partition, partition.finalLog.highWatermark, terms).map(({ reader, activity }) =>
          stuck(partition, { reader }, activity),
        ),
  );
  return [...writes, ...reads];
}

function excuseForDelay(
  history: History,
  terms: Terms,
  partition: PartitionHistory,
  client: Client,
): Excuse | undefined {
  const { reader, producers } = termsOfClient(client, terms);
  const ids = producers.map(({ transactionalId }) => transactionalId);
  // Waiting for a database or a broker takes time too.
  const takesTime = reader !== undefined && (reader.processingUs > 0 || reader.destination !== undefined);
  for (const { event, node, timeUs } of takesTime ? history.milestones : []) {
    if (timeUs <= history.healedUs + terms.recoveryUs) continue;
    if (event.kind === "poll-timeout" && reader?.members.includes(node)) return "max-poll-interval";
    if (event.kind === "transaction-state" && event.fence === "timeout" && ids.includes(event.transactionalId))
      return "transaction-timeout";
  }
  if (terms.isSettleShort) return "short-settle";
  return (
    (reader?.readsCommitted ? hangingIn(partition, history, terms)?.excuse : undefined) ?? excuseOfCalmRun(history)
  );
}
