// lost-commit: an offset commit that was answered with success is gone, or one that should have been fenced was accepted.
// A commit is gone if its record left the offsets topic, or if the coordinator later gave out another offset that nobody had committed since.

import type { CommitAnsweredEvent } from "../../model/protocol/events.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import { floorIndex, groupBy, listHas } from "../../sim/collections.ts";
import { dropOf } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import type { History } from "../history/history.ts";
import { offsetIn, offsetLogs, offsetRecords } from "../history/offset-records.ts";
import type { ControlEntry, PartitionHistory } from "../history/partition-history.ts";
import type { ReaderHistory } from "../history/reader-history.ts";
import type { LostCommit } from "./instances.ts";

type Answer = Observation<CommitAnsweredEvent>;

export function lostCommits(history: History): LostCommit[] {
  const logs = offsetLogs(history);
  const changes = [...history.all("group-stable"), ...history.all("member-removed")].sort(
    (left, right) => left.id - right.id,
  );
  const changesByGroup = groupBy(changes, ({ event }) => event.group);
  return history.lives.flatMap((partition) =>
    [...partition.readers.values()].flatMap((reader) => {
      const group = reader.answeredCommits[0]?.answer.event.group;
      if (group === undefined) return [];
      const records = offsetRecords(logs, group, partition.name);
      return lostCommitsOf(partition, reader, records, changesByGroup.get(group) ?? [], history);
    }),
  );
}

function lostCommitsOf(
  partition: PartitionHistory,
  reader: ReaderHistory,
  records: readonly ControlEntry[],
  changes: readonly Observation[],
  history: History,
): LostCommit[] {
  const { answeredCommits, servedOffsets } = reader;
  return answeredCommits.flatMap(({ answer, offset }, index): LostCommit[] => {
    const event = { kind: "offset-accepted", group: answer.event.group, partition: partition.name, offset } as const;
    const found = (timeUs: number, how: Partial<LostCommit>): LostCommit[] =>
      isInEffect(answer, history)
        ? [
            {
              kind: "lost-commit",
              partition,
              timeUs: Math.max(timeUs, answer.timeUs),
              reader,
              commit: { ...answer, event },
              ...how,
            },
          ]
        : [];
    const fence = fenceOf(answer, partition.name, changes, history);
    if (fence !== undefined) return found(answer.timeUs, { fence });

    const place = placeOf(answer, offset, records);
    const record = records[place];
    const drop = record !== undefined && record.partition.leaderships.length > 1 ? dropOf(record) : undefined;
    if (drop?.takeover !== undefined) {
      const survivor = records.findLast((each, at) => at < place && dropOf(each) === undefined);
      return survivor !== undefined && offsetIn(survivor) === offset ? [] : found(drop.timeUs, { drop });
    }

    // A transaction's offsets take effect only with its marker, some time after the answer.
    if (answer.event.producerId !== undefined) return [];
    const untilId = answeredCommits[index + 1]?.answer.id ?? Number.POSITIVE_INFINITY;
    const countUpTo = (id: number): number => floorIndex(servedOffsets, (each) => each.id, id) + 1;
    const served = servedOffsets
      .slice(countUpTo(answer.id), countUpTo(untilId - 1))
      .find(
        (each) =>
          each.event.offset !== offset &&
          isOnRecord(each, record?.partition) &&
          !records.some(
            (later) => later.id > (record ?? answer).id && later.id < each.id && offsetIn(later) === each.event.offset,
          ),
      );
    return served === undefined ? [] : found(served.timeUs, { served });
  });
}

/** Where the record that the coordinator wrote for this commit is among those of its key, or -1. */
function placeOf({ id, node, event }: Answer, offset: number, records: readonly ControlEntry[]): number {
  for (let place = floorIndex(records, (each) => each.id, id); place >= 0; place--) {
    const record = records[place] as ControlEntry;
    if (record.timeUs < event.receivedUs) break;
    if (record.node === node && record.producerId === event.producerId && offsetIn(record) === offset) return place;
  }
  return -1;
}

/** A deposed coordinator answers from what it last knew, which says nothing of what is stored. */
function isOnRecord({ id, node }: Observation, log: PartitionHistory | undefined): boolean {
  return log === undefined || log.leaderships.findLast((each) => each.id < id)?.node === node;
}

function isInEffect({ id, event: { producerId } }: Answer, { sends }: History): boolean {
  if (producerId === undefined) return true;
  const transaction = sends.transactions.findLast((each) => each.producerId === producerId && each.begin.id < id);
  return transaction?.outcome === "committed" && id < (transaction.firstCall?.id ?? 0);
}

/** What this coordinator, since it loaded the group, had done to shut the committer out before the request came. */
function fenceOf(
  answer: Answer,
  partition: TopicPartition,
  changes: readonly Observation[],
  history: History,
): Observation | undefined {
  const { group, generation, memberId, receivedUs } = answer.event;
  if (generation < 0) return undefined;
  let fence: Observation | undefined;
  for (let index = floorIndex(changes, ({ timeUs }) => timeUs, receivedUs - 1); index >= 0; index--) {
    const change = changes[index] as Observation;
    const { event, node } = change;
    if (node !== answer.node) continue;
    if (
      event.kind === "member-removed" &&
      event.memberId === memberId &&
      generation <= (event.groupEpoch ?? generation)
    )
      fence = change;
    if (event.kind !== "group-stable") continue;
    // A later epoch does not shut a member out of a partition that it has kept (KIP-1251).
    const isKept = event.members.some((each) => each.memberId === memberId && listHas(each.partitions, partition));
    if (event.generation > generation && isKept) continue;
    // Under KIP-848 a member that was removed can join again with the same id, at a higher epoch.
    if (event.generation !== generation) fence = event.generation > generation ? change : undefined;
    break;
  }
  const isReloaded = (load: Observation): boolean =>
    load.node === answer.node && load.id > (fence as Observation).id && load.id < answer.id;
  const loads = fence === undefined ? [] : history.all("coordinator-loaded");
  return loads.some((load) => load.event.keys.includes(group) && isReloaded(load)) ? undefined : fence;
}
