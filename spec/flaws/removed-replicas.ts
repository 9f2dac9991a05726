// The flaw by which a replica that a reassignment has deleted stays on record as an eligible leader.

import { brokerHost } from "../../model/protocol/names.ts";
import type { AnomalyInstance } from "../detect/instances.ts";
import { lastCopy } from "../history/copies.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { Ruling, Run } from "../judge/ruling.ts";
import { minIsrAt } from "../judge/settings.ts";
import type { Span } from "../judge/stalls.ts";
import { firstWithout } from "./elections.ts";
import { isHeldUp, spanUntil } from "./stalls.ts";

type State = PartitionHistory["states"][number];

/**
 * Whether the broker is an eligible leader in this state only by the flaw. It has been one ever since it left the ISR.
 * Meanwhile a reassignment took it away while the ISR was below min ISR, and its replica was deleted before `untilId`
 * or, as its broker may be down, is still not assigned.
 */
function isEligibleThoughRemoved(
  brokerId: number,
  state: State,
  untilId: number,
  partition: PartitionHistory,
  run: Run,
): boolean {
  const { name, states, assignments } = partition;
  const inSync = states.findLast(({ id, event }) => id < state.id && event.state.isr.includes(brokerId));
  if (inSync === undefined) return false;
  const since = states.filter(({ id }) => id > inSync.id && id < state.id);
  if (!since.every(({ event }) => event.state.elr?.includes(brokerId))) return false;
  const deletions = run.history
    .all("replica-deleted")
    .filter(({ id, node, event }) => event.partition === name && node === brokerHost(brokerId) && id < untilId);
  const isUnassigned = !partition.assignmentAt(state.timeUs).includes(brokerId);
  return assignments.some(({ observation: { id, timeUs }, replicas }) => {
    const isGone = deletions.some((each) => each.id > id) || (isUnassigned && id < state.id);
    if (timeUs < inSync.timeUs || replicas.includes(brokerId) || !isGone) return false;
    const { isr = [] } = states.findLast((each) => each.timeUs <= timeUs)?.event.state ?? {};
    // The controller caps min ISR by the replicas that there were before the change.
    return isr.length < Math.max(...[timeUs - 1, timeUs].map((each) => minIsrAt(partition, each, run).value));
  });
}

/** The first leader without the entry was elected as an eligible leader, for a log with the entry that it had deleted since. */
export function electedAfterRemoval(_instance: AnomalyInstance, { drop }: Ruling, run: Run): boolean {
  if (!drop?.wasCommitted || drop.takeover === undefined) return false;
  const leadership = firstWithout(drop.entry, drop.takeover);
  const partition = run.history.partition(leadership.event.partition);
  const election = partition.states.findLast(
    ({ event: { state, previous } }) =>
      state.leaderEpoch <= leadership.event.leaderEpoch && state.leader !== previous?.leader,
  );
  if (election === undefined) return false;
  const { state, previous } = election.event;
  return (
    previous?.elr?.includes(state.leader) === true &&
    lastCopy(drop.entry, leadership.node, leadership.id)?.removal?.event.kind === "replica-deleted" &&
    isEligibleThoughRemoved(state.leader, election, leadership.id, partition, run)
  );
}

/** While any eligible leader is on record, the last known leader is not elected. */
export function waitsForRemovedReplica(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const spansOf = (partition: PartitionHistory): Span[] =>
    partition.states.flatMap((each, index) => {
      const { isr, elr = [] } = each.event.state;
      const next = partition.states[index + 1];
      const isGone = (id: number): boolean =>
        isEligibleThoughRemoved(id, each, next?.id ?? Number.POSITIVE_INFINITY, partition, run);
      return isr.length === 0 && elr.length > 0 && elr.every(isGone) ? spanUntil(each.timeUs, next) : [];
    });
  return isHeldUp(instance, spansOf, run);
}
