// outage: writes or reads stopped for longer than the scenario's `maxOutage`.
//
// Writes have stopped while a producer has sends to a partition waiting or failing, and none
// succeeds. Reads have stopped while a consumer's next record is committed, and it gets nothing.

import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { ReaderHistory } from "../history/reader-history.ts";
import type { Send } from "../history/send.ts";
import { hadTimeToRecover, standingExcuse } from "./availability.ts";
import { minIsrOf, type Terms } from "./terms.ts";
import type { Outage } from "./violation.ts";

type Interval = readonly [startUs: number, endUs: number];

export function outages(history: History, terms: Terms): Outage[] {
  const { maxOutageUs } = terms;
  if (maxOutageUs === undefined) return [];
  const found: Outage[] = [];
  const judge = (
    partition: PartitionHistory,
    client: string,
    activity: Outage["activity"],
    stalls: Iterable<Interval>,
  ): void => {
    const replicas = terms.producers.get(client)?.acks === -1 ? minIsrOf(partition, terms) : 1;
    for (const [startUs, endUs] of stalls) {
      if (endUs - startUs <= maxOutageUs) continue;
      const isOwed = hadTimeToRecover(history, terms, partition, { replicas, startUs, endUs });
      const excuse = standingExcuse(history, terms, partition, client) ?? (isOwed ? undefined : "faults-in-force");
      found.push({ kind: "outage", partition: partition.name, timeUs: endUs, excuse, client, activity, startUs });
    }
  };
  for (const [sender, sends] of groupBy(
    history.sends.filter(() => true),
    (send) => send.sender,
  )) {
    const byPartition = groupBy(sends, (send) => send.partition);
    // A send that never got as far as a partition held up the sends to all of them.
    const unrouted = byPartition.get(undefined) ?? [];
    for (const partition of history.topics.get(sender.topic) ?? []) {
      const own = byPartition.get(partition.name);
      if (own !== undefined) judge(partition, sender.name, "writes", writeStalls([...own, ...unrouted], history.endUs));
    }
  }
  for (const partition of history.partitions.values()) {
    for (const reader of partition.readers.values())
      judge(partition, reader.consumer, "reads", readStalls(history, partition, reader));
  }
  return found;
}

function* writeStalls(sends: readonly Send[], endUs: number): Iterable<Interval> {
  const moments = sends.flatMap((send) => {
    const finishedUs = [send.resultUs, send.sender.endedUs, endUs].find((timeUs) => timeUs >= 0) ?? endUs;
    return [
      { timeUs: send.sentUs, waiting: 1, isSuccess: false },
      { timeUs: finishedUs, waiting: -1, isSuccess: send.isAcked },
    ];
  });
  let waiting = 0;
  let startUs: number | undefined;
  let lastUs = 0;
  for (const moment of moments.sort((left, right) => left.timeUs - right.timeUs)) {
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

function* readStalls(history: History, { finalLog }: PartitionHistory, reader: ReaderHistory): Iterable<Interval> {
  let lastUs = reader.moves[0]?.timeUs ?? 0;
  for (const [index, readUs] of reader.timesUs.values.entries()) {
    yield [Math.max(lastUs, history.send(reader.sendIds.at(index) as number).committedUs), readUs];
    lastUs = readUs;
  }
  const unread = history.sends.get(finalLog?.sendIds[reader.position]);
  if (unread !== undefined) yield [Math.max(lastUs, unread.committedUs), history.endUs];
}
