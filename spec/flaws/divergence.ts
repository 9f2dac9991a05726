// The flaws by which an in-sync follower keeps an entry that its leader lacks.

import { isInternal } from "../../model/protocol/names.ts";
import type { AnomalyInstance } from "../detect/instances.ts";
import type { History } from "../history/history.ts";
import type { Leadership, PartitionHistory } from "../history/partition-history.ts";
import { GAP } from "../history/replica-history.ts";
import type { Ruling, Run } from "../judge/ruling.ts";
import { crashBefore, isRestartUnseen, leadsWithout, roleAt } from "./elections.ts";

/** An offset at which replicas had different entries by the time of an event. */
interface Fork {
  readonly partition: PartitionHistory;
  readonly offset: number;
  readonly id: number;
}

/** A consumer can also get the entry from a replica that should have dropped it. */
function forkOf(instance: AnomalyInstance, { drop }: Ruling): Fork | undefined {
  if (instance.kind === "diverged-replicas") return instance;
  return drop && { partition: drop.entry.partition, offset: drop.entry.offset, id: drop.id };
}

/** Where the two entries are in batches of different lengths, the follower cannot append the leader's, and stops copying. */
function overlapOf(instance: AnomalyInstance, history: History): Fork | undefined {
  if (instance.kind !== "stuck-replica") return undefined;
  const { partition, node } = instance;
  const failure = history
    .all("fetcher-failed")
    .findLast((each) => each.node === node && each.event.partition === partition.name);
  if (failure?.event.logEndOffset !== partition.replica(node).sendIds.length) return undefined;
  return { partition, offset: failure.event.logEndOffset - 1, id: failure.id };
}

/** The times that a leader came back in the same epoch, having lost the offset from its disk, each with the load that found so. */
function returnsWithout({
  partition,
  offset,
  id,
}: Fork): { readonly leadership: Leadership; readonly loadId: number }[] {
  return partition.leaderships.flatMap((leadership, index) => {
    const { node, event } = leadership;
    const before = partition.leaderships[index - 1];
    if (leadership.id > id || before?.node !== node || before.event.leaderEpoch !== event.leaderEpoch) return [];
    const removal = partition.replica(node).copyAt(offset, before.endId)?.removal;
    return removal?.event.kind === "records-missing" && removal.id < leadership.id
      ? { leadership, loadId: removal.id }
      : [];
  });
}

/**
 * The record was acknowledged on a retry, once the broker that had appended it led again. That had kept it at an offset where
 * another leader had written, and whose log had since come to start past it.
 */
export function acknowledgedFromExpiredTail(instance: AnomalyInstance): boolean {
  if (instance.kind !== "lost-write") return false;
  const { send, partition } = instance;
  const entry = send.appendAt(send.offset);
  if (entry?.partition !== partition || send.first("record-retried") === undefined) return false;
  const replica = partition.replica(entry.node);
  const copy = replica.copyAt(entry.offset, send.callback?.id ?? 0);
  const last = partition.leaderships.findLast(({ timeUs }) => timeUs <= send.resultUs);
  const isBack = last?.node === entry.node && last.event.leaderEpoch > entry.leaderEpoch;
  return isBack && copy?.appendId === entry.id && replica.superseded.has(entry.offset);
}

/** A leader lost the offset from its disk, and wrote to it again in the same epoch. */
export function restartedInSameEpoch(instance: AnomalyInstance, ruling: Ruling, { history }: Run): boolean {
  const fork = forkOf(instance, ruling);
  if (fork === undefined) return false;
  return returnsWithout(fork).some(({ leadership: { node }, loadId }) =>
    isRestartUnseen(node, crashBefore(loadId, node, history), history),
  );
}

/** On KRaft, a coordinator lost the offset from its disk, and wrote to it again in the same epoch before its broker had finished starting. */
export function writtenBeforeRegistration(instance: AnomalyInstance, ruling: Ruling, { history, terms }: Run): boolean {
  const fork = forkOf(instance, ruling) ?? overlapOf(instance, history);
  if (fork === undefined || !isInternal(fork.partition.name) || terms.voters.length === 0) return false;
  return returnsWithout(fork).some(({ leadership: { id, node, endId }, loadId }) => {
    const copy = fork.partition.replica(node).copyAt(fork.offset, endId);
    const start = history.all("broker-started").find((each) => each.node === node && each.id > loadId);
    return copy !== undefined && copy.appendId > id && copy.appendId < Math.min(fork.id, start?.id ?? fork.id);
  });
}

/** A leader never had the offset nor any other of its epoch before it, since they had been compacted away when it copied the log. */
export function hiddenByCompaction(instance: AnomalyInstance, ruling: Ruling): boolean {
  const fork = forkOf(instance, ruling);
  if (fork === undefined) return false;
  const { partition, offset } = fork;
  const leaderships = partition.leaderships.filter(({ id }) => id <= fork.id);
  return leaderships.some((writer, index) => {
    const { logEndOffset: startOffset } = writer.event;
    const code = partition.replica(writer.node).copyAt(offset, writer.endId)?.code;
    if (startOffset > offset || code === undefined || !partition.wasCompacted(code, offset)) return false;
    return leaderships.slice(index + 1).some(({ node, id }) => {
      for (let each = startOffset; each <= offset; each++)
        if (partition.replica(node).copyAt(each, id)?.timestampMs !== GAP) return false;
      return true;
    });
  });
}

/**
 * The leader's high watermark passed the offset without the follower, which it had been told was no longer a replica.
 * The follower had copied nothing since that leader took over, so it had yet to truncate.
 */
export function passedOldReplica(instance: AnomalyInstance, _ruling: Ruling, { history }: Run): boolean {
  if (instance.kind !== "diverged-replicas") return false;
  const { partition, leader, follower, offset, id } = instance;
  const leaderships = partition.leaderships.filter((each) => each.id <= id);
  const passing = leaderships.findLast(
    ({ node, event }) => node === leader.node && (event.highWatermark ?? 0) <= offset,
  );
  if (passing === undefined || !leadsWithout(passing, follower.node, history)) return false;
  const deposed = leaderships.slice(0, leaderships.indexOf(passing)).findLast(({ node }) => node !== leader.node);
  const replica = partition.replica(follower.node);
  let lastOffset = offset;
  while (replica.copyAt(lastOffset + 1, id) !== undefined) lastOffset++;
  const role = roleAt(follower.node, partition, replica.copyAt(lastOffset, id)?.appendId ?? id, history);
  return deposed !== undefined && role !== undefined && role.leaderEpoch <= deposed.event.leaderEpoch;
}
