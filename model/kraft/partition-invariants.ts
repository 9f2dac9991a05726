// What must hold of each record that the active controller writes for a partition, given the one before it and the
// request that brought it about. It says what may change, and shares no logic with the code that decides.

import { assert } from "../../sim/assert.ts";
import { sameItems } from "../../sim/collections.ts";
import type { Switches } from "../config/switches.ts";
import type { IsrProposal } from "../protocol/control-messages.ts";
import type { ControllerRequest } from "../protocol/kraft-messages.ts";
import { isBeingReassigned, type PartitionRecord } from "../protocol/metadata-records.ts";
import { NO_BROKER, NO_EPOCH } from "../protocol/names.ts";
import type { MetadataImage } from "./image.ts";

export interface Circumstances {
  /** As it is before the record. */
  readonly image: MetadataImage;
  readonly switches: Switches;
  /** Undefined if a timer brought the record about. */
  readonly request: ControllerRequest | undefined;
  /** What that request proposes for this partition. */
  readonly proposal: IsrProposal | undefined;
  readonly minIsr: number;
  readonly allowsUnclean: boolean;
  /** The broker that is registering after an unclean shutdown, or NO_BROKER. */
  readonly uncleanBrokerId: number;
}

interface Transition extends Circumstances {
  readonly before: PartitionRecord;
  readonly after: PartitionRecord;
  /** Whether the record names a new leader that was not in sync. */
  readonly electsOutsider: boolean;
}

export function checkPartition(after: PartitionRecord, circumstances: Circumstances): void {
  const { image, proposal } = circumstances;
  const before = image.partitions.get(after.partition);
  checkShape(after, circumstances);
  if (before === undefined) {
    checkCreation(after, image);
    return;
  }
  const { leader } = after;
  const electsOutsider =
    leader !== NO_BROKER && leader !== before.leader && !(proposal?.newIsr ?? before.isr).includes(leader);
  const { switches, request, minIsr, allowsUnclean, uncleanBrokerId } = circumstances;
  const transition = {
    image,
    switches,
    request,
    proposal,
    minIsr,
    allowsUnclean,
    uncleanBrokerId,
    before,
    after,
    electsOutsider,
  };
  checkEpochs(transition);
  if (leader !== before.leader) checkElection(transition);
  checkIsr(transition);
  if (circumstances.request?.api === "AlterIsr") checkProposal(transition, circumstances.request.brokerId);
  checkEligibleLeaders(transition);
  checkAssignment(transition);
}

/** Whether the broker is unfenced, is not stopping, and has the directory that holds its replica. */
export function canLead({ brokers }: MetadataImage, { replicas, directories }: PartitionRecord, id: number): boolean {
  const broker = brokers.get(id);
  if (broker === undefined || broker.fenced || broker.inControlledShutdown) return false;
  return replicas.includes(id) && (directories[id] ?? broker.directoryId) === broker.directoryId;
}

function without(ids: readonly number[], ...others: (readonly number[])[]): number[] {
  return ids.filter((id) => !others.some((other) => other.includes(id)));
}

function isWithin(ids: readonly number[], ...others: (readonly number[])[]): boolean {
  return without(ids, ...others).length === 0;
}

function checkShape(record: PartitionRecord, { image }: Circumstances): void {
  const { replicas, isr, elr = [], leader } = record;
  assert(record.topicId === image.topicOf(record.partition).topicId, "a partition has another topic's id");
  assert(replicas.length > 0, "a partition has no replicas");
  assert(new Set(replicas).size === replicas.length, "a broker is assigned twice to one partition");
  assert(new Set([...isr, ...elr]).size === isr.length + elr.length, "a broker comes twice in an ISR and its ELR");
  assert(isWithin(isr, replicas), "an ISR has a member that is not a replica");
  assert(leader === NO_BROKER || isr.includes(leader), "a leader is not in its ISR");
  assert(
    leader === NO_BROKER || record.lastKnownLeader === NO_BROKER,
    "a partition with a leader has a last known one",
  );
  assert(isWithin(record.addingReplicas, replicas), "a replica that is being added is not assigned");
  assert(isWithin(record.removingReplicas, replicas), "a replica that is being removed is not assigned");
}

function checkCreation(record: PartitionRecord, image: MetadataImage): void {
  const active = record.replicas.filter((id) => canLead(image, record, id));
  assert(record.leaderEpoch === 0 && record.partitionEpoch === 0, "a new partition's epochs do not start at 0");
  assert(sameItems(record.isr, active), "a new partition's ISR is not its active replicas");
  assert(record.leader === active[0], "a new partition is not led by its first active replica");
}

function checkEpochs({ before, after, switches }: Transition): void {
  const raise = after.leaderEpoch - before.leaderEpoch;
  const mayRemoveLastAgain =
    !switches.noEpochBumpOnShrink &&
    !switches.lastIsrMemberKeepsEpoch &&
    before.leader === NO_BROKER &&
    before.isr.length === 1;
  assert(after.partitionEpoch === before.partitionEpoch + 1, "a change did not raise the partition epoch by one");
  if (after.leader !== before.leader) assert(raise === 1, "a change of leader did not raise the leader epoch by one");
  else if (!isWithin(before.replicas, after.replicas))
    assert(raise === 1, "a replica was removed within a leader epoch");
  else if (mayRemoveLastAgain) assert(raise === 0 || raise === 1, "a leader epoch rose by more than one");
  else if (switches.noEpochBumpOnShrink || isWithin(before.isr, after.isr))
    assert(raise === 0, "the leader epoch changed for no reason");
  else assert(raise === 1, "an ISR shrank within a leader epoch");
}

function checkElection(transition: Transition): void {
  const { before, after, image, switches, allowsUnclean, uncleanBrokerId, electsOutsider } = transition;
  const { leader, isr, elr = [] } = after;
  if (leader === NO_BROKER) {
    const successors = without(isr.length > 0 ? isr : elr, [before.leader]);
    assert(
      !successors.some((id) => canLead(image, before, id)),
      "a partition lost its leader though a replica could succeed it",
    );
    assert(
      !switches.eligibleLeaderReplicas || after.lastKnownLeader === before.leader,
      "the last known leader is not the one that led last",
    );
    return;
  }
  const eligible = without(before.elr ?? [], [uncleanBrokerId]);
  // The last member of a leaderless ISR, passed over for its directory, may be leaving as it is fenced.
  const passedOver = before.leader === NO_BROKER && before.isr.length === 1 ? before.isr : [];
  const leaving = [before.leader, uncleanBrokerId, ...passedOver.filter((id) => !canLead(image, before, id))];
  const isIsrSpent = isWithin(before.isr, leaving);
  const isLastResort = isIsrSpent && eligible.length === 0 && leader === before.lastKnownLeader;
  if (!isLastResort || switches.lastKnownLeaderMustBeActive) {
    assert(canLead(image, after, leader), "a broker that is fenced, stopping or without the replica was elected");
    assert(leader !== uncleanBrokerId, "a broker was elected as it registered after an unclean shutdown");
  }
  if (!electsOutsider) return;
  const isEligible = isIsrSpent && eligible.includes(leader);
  assert(isEligible || isLastResort || allowsUnclean, "an election was unclean though nothing allowed that");
  assert(isr.length === 1, "a leader from outside the ISR did not start a new one");
  const isReassigned =
    transition.request?.api === "AlterPartitionReassignments" || !isWithin(before.replicas, after.replicas);
  if (isEligible || isReassigned) return;
  const better = without(isIsrSpent ? eligible : before.isr, [before.leader]);
  assert(
    better.filter((id) => canLead(image, before, id)).length <= Number(!isIsrSpent),
    "an election was unclean though a clean one was possible",
  );
  assert(elr.length === 0, "eligible leaders outlasted an unclean election");
}

function checkIsr({ before, after, request, proposal, switches, allowsUnclean, electsOutsider }: Transition): void {
  assert(
    after.isr.length > 0 || before.isr.length === 0 || switches.eligibleLeaderReplicas,
    "an ISR lost its last member",
  );
  if (electsOutsider) return;
  if (proposal !== undefined) {
    const staying = proposal.newIsr.filter((id) => after.replicas.includes(id));
    assert(sameItems(after.isr, staying), "the controller wrote another ISR than the leader proposed");
    return;
  }
  const mayRevert = request?.api === "AlterPartitionReassignments" && allowsUnclean;
  assert(mayRevert || isWithin(after.isr, before.isr), "a replica joined an ISR though its leader had not asked");
  const dropped = without(before.isr, after.isr).filter((id) => after.replicas.includes(id));
  if (request === undefined) assert(dropped.length <= 1, "the controller dropped several members of an ISR at once");
  else
    assert(
      isWithin(dropped, "brokerId" in request ? [request.brokerId] : []),
      "a request dropped another broker from an ISR",
    );
}

function checkProposal({ before, proposal, image, switches }: Transition, senderId: number): void {
  assert(proposal !== undefined, "an ISR change touched a partition that it did not name");
  assert(senderId === before.leader, "an ISR was changed by other than its leader");
  assert(proposal.leaderEpoch === before.leaderEpoch, "an ISR was changed from another leader epoch");
  assert(proposal.partitionEpoch === before.partitionEpoch, "an ISR was changed from another partition epoch");
  if (!switches.isrEligibilityCheck) return;
  for (const [index, id] of proposal.newIsr.entries()) {
    const broker = image.brokers.get(id);
    const epoch = proposal.brokerEpochs?.[index] ?? NO_EPOCH;
    assert(broker?.fenced === false, "a fenced broker was let into an ISR");
    assert(!broker.inControlledShutdown, "a stopping broker was let into an ISR");
    assert(
      epoch === NO_EPOCH || epoch === broker.brokerEpoch,
      "a broker was let into an ISR for what another of its processes had",
    );
  }
}

function checkEligibleLeaders(transition: Transition): void {
  const { before, after, request, switches, minIsr, allowsUnclean, uncleanBrokerId, electsOutsider } = transition;
  const { elr = [], isr } = after;
  const { elr: oldElr = [] } = before;
  assert(isWithin(elr, oldElr, before.isr), "a replica became an eligible leader without having been in sync");
  assert(!elr.includes(uncleanBrokerId), "a broker is an eligible leader after an unclean shutdown");
  assert(
    elr.length === 0 || isr.length < minIsr || electsOutsider,
    "eligible leaders are kept beside an ISR that can commit",
  );
  assert(!switches.elrDropsRemovedReplicas || isWithin(elr, after.replicas), "an eligible leader is not a replica");
  const isConfigChange = request?.api === "AlterConfigs" || request?.api === "IncrementalAlterConfigs";
  if (switches.eligibleLeaderReplicas && before.leader === NO_BROKER && after.leader === NO_BROKER && !isConfigChange)
    assert(after.lastKnownLeader === before.lastKnownLeader, "a partition with no leader forgot its last");
  const mayForget =
    isConfigChange ||
    (request?.api === "AssignReplicasToDirs" && !switches.directoryReportKeepsElr) ||
    (electsOutsider && allowsUnclean);
  if (!switches.eligibleLeaderReplicas || isr.length >= minIsr || mayForget) return;
  assert(
    isWithin(
      [...before.isr, ...oldElr].filter((id) => after.replicas.includes(id)),
      isr,
      elr,
      [uncleanBrokerId],
    ),
    "a replica with every committed record is not an eligible leader",
  );
}

function checkAssignment({ before, after, request, proposal, switches, electsOutsider }: Transition): void {
  const isAskedFor = request?.api === "AlterPartitionReassignments";
  const removed = without(before.replicas, after.replicas);
  assert(
    isWithin(after.replicas, before.replicas, isAskedFor ? after.addingReplicas : []),
    "a replica was assigned without a reassignment",
  );
  if (isAskedFor && request.targets[after.partition] === null) {
    assert(
      sameItems(removed.toSorted(), before.addingReplicas.toSorted()),
      "a cancelled reassignment did not restore its replicas",
    );
    return;
  }
  assert(isAskedFor || isWithin(removed, before.removingReplicas), "a replica was removed without a reassignment");
  if (isBeingReassigned(after)) assert(removed.length === 0, "a replica was removed before its reassignment ended");
  if (isBeingReassigned(after) && proposal !== undefined && !electsOutsider)
    assert(
      !isWithin(after.replicas, after.isr, after.removingReplicas) ||
        after.addingReplicas.some((id) => after.removingReplicas.includes(id)),
      "a reassignment went on though all of its target was in sync",
    );
  if (isBeingReassigned(after) || electsOutsider) return;
  assert(
    isWithin(before.addingReplicas, after.isr, removed),
    "a reassignment ended before its new replicas were in sync",
  );
  const shrinks = removed.length > before.addingReplicas.length;
  const waitsForAll = switches.reassignmentWaitsForAllReplicas && (shrinks || !switches.reassignmentWaitsOnlyToShrink);
  assert(
    !waitsForAll || removed.length === 0 || isWithin(after.replicas, after.isr),
    "a reassignment ended before the replicas that it keeps were in sync",
  );
}
