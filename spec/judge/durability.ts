// Whether Kafka allows the loss of an entry that it had committed. It does only if a permitted or forced unclean election chose a
// replica without it; or if faults destroyed every copy that was owed, the new leader's among them, and no in-sync
// replica that still had one had stayed running.

import type { PartitionStateEvent } from "../../model/protocol/events.ts";
import { brokerHost, topicOf } from "../../model/protocol/names.ts";
import { type Drop, dropsAt, lastCopy } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import { electable, type LogEntry, type PartitionHistory } from "../history/partition-history.ts";
import { GAP } from "../history/replica-history.ts";
import { lastFaultOn } from "./faults.ts";
import { allowed, broken, type Ruling, type Run, withEvidence } from "./ruling.ts";
import { leastMinIsr, uncleanElectionSetting } from "./settings.ts";
import { termsOfSender } from "./terms.ts";

const DESTRUCTIONS: readonly string[] = ["wipe", "power-loss", "disk-failure", "destroy"];

export function judgeDrop(drop: Drop, run: Run): Ruling {
  const { entry, holder, takeover } = drop;
  const { partition } = entry;
  const leader = (takeover ?? holder).node;
  const later = dropAfterGap(drop);
  if (later !== undefined) return judgeDrop(later, run);
  const election = electionOf(drop);
  const ownCopy = lastCopy(entry, leader, drop.id);
  const course = [
    lastFaultOn(run, holder.node, election?.timeUs ?? drop.timeUs),
    (ownCopy?.removal?.id ?? Number.POSITIVE_INFINITY) <= drop.id ? ownCopy?.removal : undefined,
    election ?? takeover,
  ];
  const ruling = drop.wasCommitted ? (uncleanElection(drop, run) ?? diskLoss(drop, election, run)) : undefined;
  const isrChange = partition.states.findLast(
    ({ id, event: { state, previous } }) =>
      id < (election ?? drop).id &&
      brokerHost(state.leader) === holder.node &&
      state.isr.length < (previous?.isr.length ?? 0),
  );
  const { startingLag } = partition;
  const { evidence, ...verdict } = withEvidence(ruling ?? broken(), startingLag, isrChange, ...course);
  // The changes that made the ISR what it was at the start are no part of the story.
  const isSetUp = ({ id, event }: Observation): boolean =>
    event.kind === "partition-state" && id < (startingLag?.id ?? 0);
  return { ...verdict, evidence: evidence.filter((each) => !isSetUp(each)), drop };
}

/** A new leader that had copied a compacted log never had the entry. What it has lost are the later ones. */
function dropAfterGap({ entry, takeover, id, timeUs, wasCommitted }: Drop): Drop | undefined {
  const { partition, offset, code } = entry;
  if (takeover === undefined || !wasCommitted || !partition.compacted.has(code)) return undefined;
  const copy = partition
    .replica(takeover.node)
    .copiesAt(offset)
    .findLast(({ appendId }) => appendId < id);
  if (copy?.timestampMs !== GAP || copy.removal?.event.kind !== "records-missing") return undefined;
  return dropsAt(partition, timeUs).findLast((each) => each.takeover === takeover && each.entry.offset > offset);
}

/** The ruling on the latest loss, by this time, of what had been committed at an offset. */
export function judgeLossAt(
  partition: PartitionHistory,
  offset: number,
  untilUs: number,
  run: Run,
): Ruling | undefined {
  const drop = dropsAt(partition, untilUs, offset).at(-1);
  return drop && judgeDrop(drop, run);
}

/** The rulings on each leader's committed records that a later one lacked, between these times. */
export function judgeLosses(partition: PartitionHistory, fromUs: number, untilUs: number, run: Run): Ruling[] {
  return dropsAt(partition, untilUs).flatMap((drop) => (drop.timeUs >= fromUs ? judgeDrop(drop, run) : []));
}

/** The cleaner may have removed a record for a later one, which was then lost. */
export function judgeCompacted(entry: LogEntry, untilUs: number, run: Run): Ruling | undefined {
  const { partition, code, timeUs, offset } = entry;
  const losses = partition.compacted.has(code) ? judgeLosses(partition, timeUs, untilUs, run) : [];
  return losses.findLast(({ drop }) => (drop?.entry.offset ?? 0) > offset);
}

/** Whether a leader lost it in a way that an entry not yet committed has no protection from. */
export function isOrdinaryLoss(drop: Drop, run: Run): boolean {
  return !drop.wasCommitted && (drop.takeover !== undefined || destructionOn(drop.holder.node, drop, run).length > 0);
}

/** The change on record that made the new leader. There is none if it only restarted. */
function electionOf({ entry, holder, takeover }: Drop): Observation | undefined {
  return entry.partition.states.findLast(
    ({ id, event: { state, previous } }) =>
      takeover !== undefined &&
      id < takeover.id &&
      state.leaderEpoch > holder.event.leaderEpoch &&
      state.leader !== previous?.leader &&
      brokerHost(state.leader) === takeover.node,
  );
}

function uncleanElection({ entry: { partition }, holder, takeover }: Drop, run: Run): Ruling | undefined {
  const election = partition.uncleanElections.findLast(
    ({ event: { state } }) =>
      brokerHost(state.leader) === takeover?.node &&
      state.leaderEpoch > holder.event.leaderEpoch &&
      state.leaderEpoch <= takeover.event.leaderEpoch,
  );
  if (election === undefined) return undefined;
  const order = orderFor(election, run);
  const setting = uncleanElectionSetting(partition, election.timeUs, run);
  if (order === undefined && setting === undefined) return undefined;
  const departure = partition.states.findLast(
    ({ id, event }) => id < election.id && event.previous?.isr.includes(election.event.state.leader),
  );
  return allowed("unclean-election", departure, order ?? setting?.change, election);
}

/** The operator's forced election that was under way for this partition, if one was. */
function orderFor(
  { id, event: { partition } }: Observation<PartitionStateEvent>,
  { history }: Run,
): Observation | undefined {
  const answers = [...history.all("action-done"), ...history.all("action-failed")];
  return history
    .all("fault-start")
    .findLast(
      ({ id: startId, event: { spec, index } }) =>
        spec.do === "elect-unclean" &&
        startId < id &&
        [partition, topicOf(partition), undefined].includes(spec.partition ?? spec.topic) &&
        !answers.some((answer) => answer.event.index === index && answer.id > startId && answer.id < id),
    );
}

function diskLoss(drop: Drop, election: Observation | undefined, run: Run): Ruling | undefined {
  const { entry, holder, takeover } = drop;
  const { partition } = entry;
  const copied = [...partition.replicas.keys()].filter((node) => lastCopy(entry, node, drop.id) !== undefined);
  const destroyed = new Map(
    copied.map((node) => [node, destructionOn(node, drop, run)] as const).filter(([, how]) => how.length > 0),
  );
  const evidence = [...destroyed.values()].flat();
  const { state } = partition.states.findLast(({ id }) => id < (election ?? drop).id)?.event ?? {};
  // With no takeover, a leader that was moved away has left the entry to the replica that is on record to lead.
  const wasMovedAway = lastCopy(entry, holder.node, drop.id)?.removal?.event.kind === "replica-deleted";
  const heir = partition.states.findLast(({ id, event }) => id < drop.id && event.state.leader >= 0)?.event.state;
  const leader = takeover?.node ?? (wasMovedAway && heir ? brokerHost(heir.leader) : holder.node);
  const [fault] = destroyed.get(leader) ?? [];
  const hasStayedUp = (node: string): boolean =>
    !run.history
      .all("process-down")
      .some((down) => down.node === node && down.id > (fault?.id ?? 0) && down.id < drop.id) &&
    run.history.isRunning(node, fault?.id ?? 0);
  const hasSurvivor = (state === undefined ? [] : electable(state)).map(brokerHost).some((node) => {
    const copy = lastCopy(entry, node, drop.id);
    const isHeld = copy !== undefined && (copy.removal?.id ?? Number.POSITIVE_INFINITY) > drop.id;
    // A leader that only restarted is deposed when it registers, unless an operator has taken the survivor away by then.
    const isTakenAway =
      election === undefined && (copy?.removal?.event.kind === "replica-deleted" || wasStoppedFirst(node, drop, run));
    return isHeld && !isTakenAway && !destroyed.has(node) && hasStayedUp(node);
  });
  const isBeyondPromise = fault !== undefined && destroyed.size >= owedCopies(drop, copied.length, run) && !hasSurvivor;
  return isBeyondPromise ? allowed("disk-loss", ...evidence) : broken(...evidence);
}

/** On KRaft, whether a broker's shutdown had taken it out of the ISR before the session of the restarted leader ran out. */
function wasStoppedFirst(node: string, { id, timeUs, entry, takeover }: Drop, { history, terms }: Run): boolean {
  const isSoon = (each: Observation): boolean => each.id > id && each.timeUs - timeUs < terms.recoveryUs;
  const expiry = history.all("session-expired").find((each) => isSoon(each) && each.event.host === takeover?.node);
  if (terms.voters.length === 0 || expiry === undefined) return false;
  const { state } = entry.partition.states.findLast((each) => each.id < expiry.id)?.event ?? {};
  return (
    state !== undefined &&
    !electable(state).map(brokerHost).includes(node) &&
    history.all("exit").some((each) => isSoon(each) && each.node === node && each.event.reason === "stopped")
  );
}

/** Only an acks=all success vouches for `min.insync.replicas` copies. A marker or a coordinator's record is written that way too. */
function owedCopies({ entry, timeUs }: Drop, copiesMade: number, run: Run): number {
  const { history, terms } = run;
  const send = history.sends.get(entry.code);
  const leaders = [...new Set([entry, ...(send?.appends ?? [])].map(({ node }) => node))];
  const untilUs = send?.isAcked ? send.resultUs : timeUs;
  const minIsr = leastMinIsr(entry.partition, leaders, send?.sentUs ?? entry.timeUs, untilUs, run);
  if (send === undefined) return Math.min(minIsr, copiesMade);
  return send.isAcked && termsOfSender(send.sender, terms)?.acks === -1 ? minIsr : 1;
}

/** The fault that had destroyed a replica's copy by the time of the drop, and the restart that found it gone; or nothing. */
function destructionOn(node: string, drop: Drop, run: Run): Observation[] {
  const { history } = run;
  const removal = lastCopy(drop.entry, node, drop.id)?.removal;
  if (removal?.event.kind !== "records-missing") return [];
  const startedId = history.all("logs-loaded").findLast((load) => load.node === node && load.id < removal.id)?.id ?? -1;
  const fault = history
    .all("fault-start")
    .find(({ id, event }) => id > startedId && event.targets.includes(node) && DESTRUCTIONS.includes(event.spec.do));
  const loss = history.all("ephemeral-disk-lost").find((each) => each.node === node && each.id > startedId);
  const isInTime = (cause: Observation | undefined): cause is Observation =>
    cause !== undefined && cause.id < Math.min(removal.id, drop.id);
  if (isInTime(loss)) return [lastFaultOn(run, node, loss.timeUs) ?? [], loss, removal].flat();
  return isInTime(fault) ? [fault, removal] : [];
}
