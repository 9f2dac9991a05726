// The flaws by which a consumer never gets some records, or gets them again.

import type { GroupStableEvent } from "../../model/protocol/events.ts";
import { indexOf, topicOf } from "../../model/protocol/names.ts";
import type { AnomalyInstance, SkippedRecord } from "../detect/instances.ts";
import type { Observation } from "../history/events.ts";
import type { History } from "../history/history.ts";
import { offsetIn, offsetLogs, offsetRecords } from "../history/offset-records.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { readerName } from "../history/reader-history.ts";
import type { Ruling, Run } from "../judge/ruling.ts";
import { accountsFor, spanUntil } from "./stalls.ts";

/** No assignment has had the partition, and the group's leader has taken it to be there. That lasts until the next generation. */
export function skippedByStaticLeader(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  if ((instance.kind !== "outage" && instance.kind !== "no-progress") || instance.activity !== "reads") return false;
  const { name, creation } = instance.partition;
  const isOwn = isAboutGroup(instance.client);
  const generations = run.history.all("group-stable").filter(isOwn);
  const skips = run.history.all("assignment-skipped").filter(isOwn);
  const spans = skips.flatMap(({ id, timeUs, event }) => {
    const isSeen = event.topics.some(({ topic, partitions }) => topic === topicOf(name) && partitions > indexOf(name));
    const earlier = generations.filter((each) => each.id > (creation?.id ?? 0) && each.id < id);
    const last = generations.findLast((each) => each.id < id);
    if (!isSeen || [...earlier, last].some((each) => ownerOf(name, each) !== undefined)) return [];
    return spanUntil(
      timeUs,
      generations.find((each) => each.id > id),
    );
  });
  return accountsFor(spans, instance, run);
}

function isAboutGroup(
  reader: string | undefined,
): (observation: { readonly event: { readonly group: string } }) => boolean {
  return ({ event }) => readerName("", event.group) === reader;
}

function ownerOf(name: string, generation: Observation<GroupStableEvent> | undefined): string | undefined {
  return generation?.event.members.find(({ partitions }) => partitions.includes(name))?.clientId;
}

/**
 * A generation took the partition from a member that it kept, and gave it to nobody. That member's process ended, and the next
 * subscribed with no rebalance begun meanwhile. That lasts until the next generation.
 */
export function strandedBetweenRounds(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  if ((instance.kind !== "outage" && instance.kind !== "no-progress") || instance.activity === "writes") return false;
  const { history } = run;
  const { name } = instance.partition;
  const isOwn = isAboutGroup(instance.client);
  const generations = history.all("group-stable").filter(isOwn);
  const spans = generations.flatMap((generation, index) => {
    const [before, next] = [generations[index - 1], generations[index + 1]];
    const owner = ownerOf(name, before);
    const isKept = generation.event.members.some(({ clientId }) => clientId === owner);
    if (before === undefined || !isKept || ownerOf(name, generation) !== undefined) return [];
    const back = history.all("subscribe").find(({ id, node }) => node === owner && id > generation.id);
    if (back === undefined) return [];
    const hadEnded = history
      .all("process-down")
      .some(({ id, node }) => node === owner && id > before.id && id < back.id);
    const start = history.all("rebalance-start").find((each) => isOwn(each) && each.id > generation.id);
    return hadEnded && (start?.id ?? back.id) >= back.id ? spanUntil(generation.timeUs, start, next) : [];
  });
  return accountsFor(spans, instance, run);
}

/**
 * The group last resumed from an offset that was committed for this topic with a leader epoch of a deleted one.
 * That lasts until the partition has reached that epoch.
 */
export function strandedByEpochOfDeletedTopic(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  if ((instance.kind !== "outage" && instance.kind !== "no-progress") || instance.activity === "writes") return false;
  const { name, states, readers } = instance.partition;
  const { moves = [], answeredCommits = [] } = readers.get(instance.client ?? "") ?? {};
  const spans = moves.flatMap(({ id, timeUs, event }, index) => {
    const commit = answeredCommits.findLast(({ answer, offset }) => answer.id < id && offset === event.offset);
    const epoch = commit?.answer.event.offsets.find(({ partition }) => partition === name)?.leaderEpoch;
    if (event.reason !== "committed" || epoch === undefined || !hadEpoch(instance.partition.predecessor, epoch))
      return [];
    const reached = states.find((each) => each.event.state.leaderEpoch >= epoch);
    return (reached?.id ?? id) < id ? [] : spanUntil(timeUs, reached, moves[index + 1]);
  });
  return accountsFor(spans, instance, run);
}

function hadEpoch(life: PartitionHistory | undefined, epoch: number): boolean {
  if (life === undefined) return false;
  return life.leaderships.some(({ event }) => event.leaderEpoch === epoch) || hadEpoch(life.predecessor, epoch);
}

/** The reader had got something else at that offset, in an epoch that the leader which it then asked never had. */
export function missedDivergence(instance: AnomalyInstance, _ruling: Ruling, { history }: Run): boolean {
  if (instance.kind !== "skipped-record" || instance.read?.event.sendId === instance.send.id) return false;
  const { partition, reader, offset, read } = instance;
  return history.all("older-epoch-accepted").some((check) => {
    const { event } = check;
    if (event.partition !== partition.name || history.readerOf(check.node) !== reader.name || event.offset <= offset)
      return false;
    const epochs =
      read === undefined
        ? epochsPassedUnread(instance, check, history)
        : [read.id < check.id ? history.sends.get(read.event.sendId)?.appendAt(offset)?.leaderEpoch : undefined];
    return epochs.some((epoch) => epoch !== undefined && event.leaderEpoch < epoch && epoch <= event.positionEpoch);
  });
}

/**
 * The epochs before the check in which a leader wrote, at the record's offset, what a consumer passes without reading:
 * a marker, or a record that may have been aborted or compacted away. There are none if it went back there after the check.
 */
function epochsPassedUnread(
  { partition, reader, send, offset }: SkippedRecord,
  check: Observation,
  history: History,
): number[] {
  const wentBack = reader.moves.some(
    (move) => move.node === check.node && move.id > check.id && move.event.offset <= offset,
  );
  if (wentBack) return [];
  return partition.leaderships.flatMap(({ id, node, endId, event }) => {
    const copy = partition.replica(node).copyAt(offset, Math.min(endId, check.id));
    if (copy === undefined || copy.appendId < id || copy.code === send.id) return [];
    const other = history.sends.get(copy.code);
    const isUnread = other === undefined || other.transaction !== undefined || partition.compacted.has(other.id);
    return isUnread ? event.leaderEpoch : [];
  });
}

/**
 * A member gave up on a commit before a later one was stored. A coordinator then wrote that very offset after the later one,
 * which took the group back over the record before it was read again, though no member had gone back.
 */
export function loweredByLateCommit(instance: AnomalyInstance, _ruling: Ruling, { history, terms }: Run): boolean {
  if (instance.kind !== "duplicate-processing") return false;
  const { partition, reader, again, reads } = instance;
  const { commits, moves } = reader;
  const offset = reads.findLast(({ id }) => id < again.act.id)?.event.offset ?? -1;
  const role = terms.readers.get(reader.name);
  if (role?.commits !== "before") return false;
  return commits.some(({ id, event }, index) => {
    const higher = commits[index - 1];
    if (higher === undefined || id > again.act.id || event.offset > offset || higher.event.offset <= offset)
      return false;
    const records = offsetRecords(offsetLogs(history), event.group, partition.name).filter((each) => each.id < id);
    const lastWriteId = (written: number): number => records.findLast((each) => offsetIn(each) === written)?.id ?? -1;
    const wasAbandoned = history
      .all("commit-abandoned")
      .some(
        (each) =>
          each.id < higher.id &&
          role.members.includes(each.node) &&
          each.event.offsets.some((own) => own.partition === partition.name && own.offset === event.offset),
      );
    return (
      wasAbandoned &&
      lastWriteId(event.offset) > lastWriteId(higher.event.offset) &&
      !moves.some((move) => move.id > higher.id && move.id < id && move.event.offset <= event.offset)
    );
  });
}
