// The controller's decision about one partition, as a pure function of its state. Follows PartitionChangeBuilder.
// It never compares the lengths of the replicas' logs.

import { sameItems } from "../../sim/collections.ts";
import type { Switches } from "../config/switches.ts";
import type { PartitionRecord } from "../protocol/metadata-records.ts";
import { NO_BROKER } from "../protocol/names.ts";

export interface Change
  extends Partial<Pick<PartitionRecord, "isr" | "replicas" | "removingReplicas" | "addingReplicas" | "directories">> {
  readonly election: "preferred" | "online" | "unclean";
  /** A broker that may have lost records, and so is not to be an eligible leader. */
  readonly uncleanBrokerId?: number;
  /** The change is made as if the cluster kept no eligible leader replicas. */
  readonly forgetsElr?: boolean;
}

type Assignment = Pick<PartitionRecord, "isr" | "replicas" | "removingReplicas" | "addingReplicas">;

export interface ElectionRules {
  readonly switches: Switches;
  readonly minIsr: number;
  readonly controllerEpoch: number;
  isAcceptableLeader(brokerId: number): boolean;
}

/** Returns undefined if nothing would change. */
export function changePartition(
  before: PartitionRecord,
  change: Change,
  rules: ElectionRules,
): PartitionRecord | undefined {
  const { eligibleLeaderReplicas: hasElr, noEpochBumpOnShrink } = rules.switches;
  const target = completeReassignment(before, change, rules.switches);
  const { replicas, removingReplicas, addingReplicas } = target;
  const directories = change.directories ?? before.directories;
  // The high watermark stands still below min ISR, so whoever leaves such an ISR has every committed record.
  const candidates =
    target.isr.length < rules.minIsr ? new Set([...(before.elr ?? []), ...(hasElr ? before.isr : [])]) : [];
  const eligible = [...candidates]
    .filter((id) => !target.isr.includes(id) && id !== change.uncleanBrokerId)
    .filter((id) => !rules.switches.elrDropsRemovedReplicas || replicas.includes(id))
    .sort((left, right) => left - right);
  const lastKnownLeader = hasElr && replicas.includes(before.lastKnownLeader) ? before.lastKnownLeader : NO_BROKER;
  const { leader, isUnclean } = elect(
    { replicas, isr: target.isr, elr: eligible, leader: before.leader, lastKnownLeader },
    change.election,
    rules,
  );

  const isNewLeader = leader !== before.leader;
  const isOutsider = isNewLeader && leader !== NO_BROKER && (isUnclean || !target.isr.includes(leader));
  const isr = isOutsider ? [leader] : target.isr.length > 0 || hasElr ? target.isr : before.isr;
  // Eligible leaders that have outlasted a lowering of min ISR go as soon as the new leader can commit without them.
  const canCommit = rules.switches.emptyIsrKeepsElr && isr.length >= rules.minIsr;
  const elr =
    (isNewLeader && isUnclean) || change.forgetsElr || !hasElr || canCommit
      ? []
      : eligible.filter((id) => id !== leader);
  const loses = (old: readonly number[], now: readonly number[]): boolean => old.some((id) => !now.includes(id));
  const shrinks = !noEpochBumpOnShrink && loses(before.isr, rules.switches.lastIsrMemberKeepsEpoch ? isr : target.isr);
  const isNewEpoch = isNewLeader || shrinks || loses(before.replicas, replicas);
  const isUnchanged =
    !isNewEpoch &&
    directories === before.directories &&
    sameItems(isr, before.isr) &&
    sameItems(elr, before.elr ?? []) &&
    sameItems(replicas, before.replicas) &&
    sameItems(removingReplicas, before.removingReplicas) &&
    sameItems(addingReplicas, before.addingReplicas);
  if (isUnchanged) return undefined;

  // Written out in the order of a new partition's record, so that all have one hidden class: see `uniform`.
  return {
    type: "Partition",
    partition: before.partition,
    topicId: before.topicId,
    replicas,
    removingReplicas,
    addingReplicas,
    leader,
    isr,
    elr: hasElr ? elr : undefined,
    lastKnownLeader: !hasElr || leader !== NO_BROKER ? NO_BROKER : isNewLeader ? before.leader : before.lastKnownLeader,
    directories,
    leaderEpoch: before.leaderEpoch + Number(isNewEpoch),
    partitionEpoch: before.partitionEpoch + 1,
    controllerEpoch: rules.controllerEpoch,
  };
}

/** The old replicas go in the same record that brings the last new one into the ISR. */
function completeReassignment(before: PartitionRecord, change: Change, switches: Switches): Assignment {
  const { removingReplicas = before.removingReplicas, addingReplicas = before.addingReplicas } = change;
  const partition = {
    replicas: change.replicas ?? before.replicas,
    isr: change.isr ?? before.isr,
    removingReplicas,
    addingReplicas,
  };
  const staying = (ids: readonly number[]): number[] => ids.filter((id) => !removingReplicas.includes(id));
  const [replicas, isr] = [staying(partition.replicas), staying(partition.isr)];
  const waitsForAll =
    switches.reassignmentWaitsForAllReplicas &&
    (!switches.reassignmentWaitsOnlyToShrink || addingReplicas.length < removingReplicas.length);
  const isUnderWay = removingReplicas.length + addingReplicas.length > 0;
  // A replica that one move adds and the next removes is on both lists. Where the added ones are awaited, that never ends.
  const waitsForAdded = !waitsForAll || switches.reassignmentWaitsOnlyToShrink;
  const awaited = [...(waitsForAll ? replicas : []), ...(waitsForAdded ? addingReplicas : [])];
  const isDone = isUnderWay && isr.length > 0 && awaited.every((id) => isr.includes(id));
  return isDone ? { replicas, isr, removingReplicas: [], addingReplicas: [] } : partition;
}

function elect(
  {
    replicas,
    isr,
    elr = [],
    leader,
    lastKnownLeader,
  }: Pick<PartitionRecord, "replicas" | "isr" | "elr" | "leader" | "lastKnownLeader">,
  election: Change["election"],
  { isAcceptableLeader, switches }: ElectionRules,
): { readonly leader: number; readonly isUnclean: boolean } {
  const electable = isr.length > 0 ? isr : elr;
  const inOrder = [...(election === "preferred" ? replicas.slice(0, 1) : []), leader, ...replicas];
  const clean = inOrder.find((id) => electable.includes(id) && isAcceptableLeader(id));
  if (clean !== undefined) return { leader: clean, isUnclean: false };
  // With nobody left who is sure to have everything, the last leader is the best guess, even with unclean election off.
  if (electable.length === 0 && lastKnownLeader !== NO_BROKER && !switches.lastKnownLeaderMustBeActive)
    return { leader: lastKnownLeader, isUnclean: true };
  const guesses = [...(electable.length === 0 ? [lastKnownLeader] : []), ...(election === "unclean" ? replicas : [])];
  const guess = guesses.find(isAcceptableLeader);
  return { leader: guess ?? NO_BROKER, isUnclean: guess !== undefined };
}
