// The flaws by which a replica comes to lead without an entry that had been committed. Each rule asks why that very
// replica lacked that very entry, and how it could be elected all the same.

import type { RoleEvent } from "../../model/protocol/events.ts";
import { brokerHost } from "../../model/protocol/names.ts";
import type { AnomalyInstance } from "../detect/instances.ts";
import { isCopyOf, lastCopy } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import type { History } from "../history/history.ts";
import type { Leadership, LogEntry, PartitionHistory } from "../history/partition-history.ts";
import type { Ruling, Run } from "../judge/ruling.ts";

type State = PartitionHistory["states"][number];

/** A takeover by a replica that had lost the entry from its disk. */
interface ShortLeader {
  readonly leadership: Leadership;
  readonly partition: PartitionHistory;
  /** The end of the process that had the entry. */
  readonly downId: number;
  /** The states on record, from the one in force at that end to the one under which it leads. */
  readonly states: readonly State[];
}

export function electedAsLastKnownLeader(_instance: AnomalyInstance, ruling: Ruling, { history }: Run): boolean {
  const short = shortLeaderBehind(ruling, history);
  if (short === undefined) return false;
  const { leadership, partition, states } = short;
  const election = states.findLast(({ event }) => event.state.leader !== event.previous?.leader);
  const { isr, elr } = election?.event.previous ?? {};
  if (election === undefined || isr?.length !== 0 || elr === undefined) return false;
  const lastLed = partition.states.findLast(({ id, event }) => id < election.id && event.state.leader >= 0);
  // The registration that rules out the last eligible leader brings the election with it.
  const isRuledOut = (brokerId: number): boolean => history.hadUncleanShutdown(brokerId, lastLed?.id ?? 0, election.id);
  return elr.every(isRuledOut) && brokerHost(lastLed?.event.state.leader ?? -1) === leadership.node;
}

/** The process that had the entry had followed the leader that asked for the addition, and had caught up with it. */
export function joinedIsrAfterRestart(_instance: AnomalyInstance, ruling: Ruling, { history }: Run): boolean {
  const short = shortLeaderBehind(ruling, history);
  if (short === undefined) return false;
  const { leadership, partition, downId, states } = short;
  const { node } = leadership;
  const join = states[states.findLastIndex((each) => !isInIsr(node, each)) + 1];
  const previous = join?.event.previous;
  if (join === undefined || previous === undefined || join.id < downId) return false;
  return (
    previous.leaderEpoch === states[0]?.event.state.leaderEpoch &&
    !partition.uncleanElections.includes(join) &&
    roleAt(node, partition, downId, history)?.leader === previous.leader &&
    hadCaughtUp(short, brokerHost(previous.leader), join, history)
  );
}

/** A leader that has asked for an addition commits no record beyond what that replica had. */
function hadCaughtUp({ leadership, partition }: ShortLeader, leader: string, join: State, history: History): boolean {
  const losses = partition.diskLosses.filter(({ id, node }) => node === leadership.node && id < leadership.id);
  for (let offset = Math.max(0, ...losses.map(({ event }) => event.previousEndOffset)); ; offset++) {
    const copy = partition.replicas.get(leader)?.copyAt(offset, join.id);
    if (copy === undefined) return true;
    const send = history.sends.get(copy.code);
    // One that was appended twice may have been committed at its other offset.
    if (send?.appends.length === 1) return send.committedUs < 0 || send.committedUs >= join.timeUs;
  }
}

/** The role that a broker had last taken up before this event. */
export function roleAt(node: string, { name }: PartitionHistory, id: number, history: History): RoleEvent | undefined {
  return [...history.all("become-leader"), ...history.all("become-follower")]
    .filter((role) => role.node === node && role.event.partition === name && role.id < id)
    .sort((left, right) => left.id - right.id)
    .at(-1)?.event;
}

export function electedAsLastInIsr(_instance: AnomalyInstance, ruling: Ruling, { history }: Run): boolean {
  const short = shortLeaderBehind(ruling, history);
  return short !== undefined && hasStayedInIsr(short) && short.states.some(({ event }) => event.state.isr.length === 1);
}

export function restartedUnseen(_instance: AnomalyInstance, ruling: Ruling, { history }: Run): boolean {
  const short = shortLeaderBehind(ruling, history);
  return short !== undefined && hasStayedInIsr(short) && isRestartUnseen(short.leadership.node, short.downId, history);
}

/** Whether, from the end of a broker's process until it led or followed again, the controller changed. */
export function isRestartUnseen(node: string, downId: number, history: History): boolean {
  const roles = [...history.all("become-leader"), ...history.all("become-follower")];
  const backId = Math.min(...roles.flatMap((role) => (role.node === node && role.id > downId ? role.id : [])));
  return history.all("controller-elected").some(({ id }) => id > downId && id < backId);
}

/** The entry was committed by a leader that had been told to do without the replica, which never had it. */
export function committedWithoutOldReplica(_instance: AnomalyInstance, { drop }: Ruling, { history }: Run): boolean {
  if (!drop?.wasCommitted || drop.takeover === undefined) return false;
  const { entry } = drop;
  const { node, id: takeoverId } = firstWithout(entry, drop.takeover);
  const committer = committerOf(entry);
  return (
    lastCopy(entry, node, takeoverId) === undefined && committer !== undefined && leadsWithout(committer, node, history)
  );
}

export function leadsWithout(
  { event: { partition, leaderEpoch } }: Leadership,
  node: string,
  history: History,
): boolean {
  return history
    .all("isr-members-unassigned")
    .some(
      ({ event }) =>
        event.partition === partition &&
        event.leaderEpoch === leaderEpoch &&
        event.brokerIds.map(brokerHost).includes(node),
    );
}

/**
 * The entry was committed by a leader that went from one of its epochs to another, and never heard of the other broker's
 * in between. The replica had copied the entry, and then truncated it to match that broker.
 */
export function committedOnOldPosition(_instance: AnomalyInstance, { drop }: Ruling, { history }: Run): boolean {
  if (!drop?.wasCommitted || drop.takeover === undefined) return false;
  const { entry, takeover } = drop;
  const { leaderships } = entry.partition;
  const committer = committerOf(entry);
  const removal = lastCopy(entry, takeover.node, takeover.id)?.removal;
  if (committer === undefined || removal?.event.kind !== "truncate") return false;
  const before = leaderships.findIndex(({ node, endId }) => node === committer.node && endId === committer.id);
  const missed = before < 0 ? [] : leaderships.slice(before + 1, leaderships.indexOf(committer));
  const role = history
    .all("become-follower")
    .findLast(
      ({ id, node, event }) => id < removal.id && node === takeover.node && event.partition === entry.partition.name,
    );
  return missed.some((each) => each.event.leaderEpoch === role?.event.leaderEpoch && !holds(each, entry));
}

function committerOf(entry: LogEntry): Leadership | undefined {
  return entry.partition.leaderships.find((each) => each.highWatermark > entry.offset && holds(each, entry));
}

function shortLeaderBehind({ drop }: Ruling, history: History): ShortLeader | undefined {
  if (!drop?.wasCommitted || drop.takeover === undefined) return undefined;
  const { entry } = drop;
  const { partition } = entry;
  const leadership = firstWithout(entry, drop.takeover);
  const removal = lastCopy(entry, leadership.node, leadership.id)?.removal;
  if (removal === undefined || removal.id > leadership.id) return undefined;
  const load = removal.event.kind === "records-missing" ? removal : loadBehindCut(removal, entry, history);
  if (load === undefined) return undefined;
  const downId = crashBefore(load.id, leadership.node, history);
  const known = partition.states.filter(
    ({ id, event }) => id < leadership.id && event.state.leaderEpoch <= leadership.event.leaderEpoch,
  );
  const first = known.findLastIndex(({ id }) => id < downId);
  return { leadership, partition, downId, states: known.slice(Math.max(0, first)) };
}

/**
 * A crash can take back the log start of a replica whose records had all expired, and leave it no epochs. It then cuts its log
 * to an old high watermark. This gives the load that took the start back over the entry, if that is why it was cut.
 */
function loadBehindCut(cut: Observation, { partition, offset }: LogEntry, history: History): Observation | undefined {
  if (cut.event.kind !== "truncate" || cut.event.rule !== "high-watermark") return undefined;
  const expiry = history.expiries(partition.name).findLast(({ id, node }) => node === cut.node && id < cut.id);
  if (expiry === undefined || expiry.event.offset <= offset) return undefined;
  const load = history.all("logs-loaded").find(({ id, node }) => node === cut.node && id > expiry.id && id < cut.id);
  return load?.event.cleanShutdown ? undefined : load;
}

/** The end of the last process of a broker that had loaded its logs before this load. */
export function crashBefore(loadId: number, node: string, history: History): number {
  const startId = history.all("logs-loaded").findLast((load) => load.node === node && load.id < loadId)?.id ?? -1;
  return history.all("process-down").find((down) => down.node === node && down.id > startId)?.id ?? loadId;
}

/** A leader may lack an entry only because it followed an earlier one that did. */
export function firstWithout(entry: LogEntry, leadership: Leadership): Leadership {
  const { leaderships } = entry.partition;
  const removal = lastCopy(entry, leadership.node, leadership.id)?.removal;
  if (removal?.event.kind === "records-missing") return leadership;
  const earlier = leaderships.slice(
    leaderships.findIndex((each) => holds(each, entry)),
    leaderships.indexOf(leadership),
  );
  const followed = earlier.findLast((each) => each.id < (removal ?? leadership).id && !holds(each, entry));
  return followed === undefined ? leadership : firstWithout(entry, followed);
}

function holds({ node, endId }: Leadership, entry: LogEntry): boolean {
  return isCopyOf(entry, entry.partition.replicas.get(node)?.copyAt(entry.offset, endId));
}

function hasStayedInIsr({ leadership, states }: ShortLeader): boolean {
  return states.every((each) => isInIsr(leadership.node, each));
}

function isInIsr(node: string, { event }: State): boolean {
  return event.state.isr.map(brokerHost).includes(node);
}
