// What holds of a group's members and of the changes to them, under each protocol.

import { assert } from "../../sim/assert.ts";
import { sameItems } from "../../sim/collections.ts";
import { msToUs } from "../../sim/time.ts";
import type { Switches } from "../config/switches.ts";
import { type GroupMetadata, JOIN_EPOCH } from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { StoredConsumerGroup } from "./consumer-group.ts";
import type { Group, GroupState } from "./group.ts";
import type { ConsumerGroupMember } from "./reconciliation.ts";

const PREVIOUS_STATES: Readonly<Record<GroupState, readonly GroupState[]>> = {
  Empty: ["PreparingRebalance"],
  PreparingRebalance: ["Empty", "CompletingRebalance", "Stable"],
  CompletingRebalance: ["PreparingRebalance"],
  Stable: ["CompletingRebalance"],
  Dead: ["Empty", "PreparingRebalance", "CompletingRebalance", "Stable"],
};

/** `generationLeft` is the generation that the group had when it entered its present state. */
export function assertMayEnter(group: Group, state: GroupState, generationLeft: number): void {
  assert(PREVIOUS_STATES[state].includes(group.state), "a group made an illegal change of state");
  const endsJoin = state === "Empty" || state === "CompletingRebalance";
  assert(
    group.generationId === generationLeft + Number(endsJoin),
    "a generation did not begin exactly as its join phase ended",
  );
  if (state === "Stable") assertAssignmentStored(group);
  if (state !== "CompletingRebalance") return;
  assert(
    group.members.get(group.leaderId)?.awaitingJoin !== undefined,
    "a generation began under a leader that had not joined",
  );
  for (const { awaitingJoin, groupInstanceId } of group.members.values())
    assert(
      awaitingJoin !== undefined || groupInstanceId !== null,
      "a generation began with a member that had not joined",
    );
}

function assertAssignmentStored({ stored, generationId, members, environment }: Group): void {
  assert(stored?.generationId === generationId, "a group became stable before its assignment was stored");
  // Before KAFKA-9801, a static member can change its id while the record is being written.
  if (!environment.switches.staticRejoinRestartsRebalance) return;
  for (const { memberId, assignment } of stored.members) {
    const member = members.get(memberId);
    assert(member && sameItems(member.assignment, assignment), "a member's assignment is not the one that was stored");
  }
}

/**
 * This holds between two requests or timers. With `memberId`, nothing but that member has been touched unless
 * the group has changed its state, so a rebalance walks the members a few times and not once for each of them.
 */
export function assertGroupAtRest(group: Group, memberId?: string): void {
  const { state, members } = group;
  if (state === "Dead") return;
  if (state === "PreparingRebalance") assert(group.hasDeadline, "a rebalance has no deadline");
  else assert((state === "Empty") === (members.size === 0), "a group's state disagrees with its number of members");
  assert(members.size === 0 || members.has(group.leaderId), "a group's leader is not one of its members");
  if (state === "Stable")
    assert(members.size === group.stored?.members.length, "a member came or went without a rebalance");
  // A static member that replaces itself in a stable group gets an id that its request does not have.
  if (memberId !== undefined && group.isCheckedInState && (state !== "Stable" || members.has(memberId))) {
    assertMemberAtRest(group, memberId);
    return;
  }
  const instanceIds = [...members.values()].flatMap(({ groupInstanceId }) => groupInstanceId ?? []);
  assert(new Set(instanceIds).size === instanceIds.length, "two members have one instance id");
  for (const id of members.keys()) assertMemberAtRest(group, id);
  group.isCheckedInState = true;
}

function assertMemberAtRest(group: Group, memberId: string): void {
  const member = group.members.get(memberId);
  if (member === undefined) return;
  const { awaitingJoin, awaitingSync } = member;
  assert(member.memberId === memberId, "a member is listed under another id");
  assert(!group.pending.has(memberId), "a group still waits for a member that has joined");
  assert(
    member.session.armed || awaitingJoin !== undefined || awaitingSync !== undefined,
    "a member's session can never end",
  );
  assert(
    awaitingSync === undefined || group.state === "CompletingRebalance",
    "a SyncGroup is held with no assignment to wait for",
  );
  if (group.state === "PreparingRebalance") return;
  assert(
    awaitingJoin === undefined || member.groupInstanceId !== null,
    "a JoinGroup is held with no rebalance to wait for",
  );
  assert(
    member.protocols.some(({ name }) => name === group.protocolName),
    "a member lacks its group's assignor",
  );
}

export function assertHeartbeatGranted(group: Group, { memberId, generationId }: GroupMetadata): void {
  const member = group.members.get(memberId);
  assert(member !== undefined, "a heartbeat was taken from outside the group");
  assert(generationId === group.generationId, "a heartbeat was taken from another generation");
  assert(group.state !== "PreparingRebalance", "a heartbeat's answer hid a rebalance");
  assert(
    member.session.dueUs >= group.environment.context.nowUs + msToUs(member.sessionTimeoutMs),
    "a heartbeat did not renew its session",
  );
}

export function assertConsumerGroupChange(
  before: StoredConsumerGroup,
  after: StoredConsumerGroup,
  switches: Switches,
): void {
  assert(after.groupEpoch >= before.groupEpoch, "a group's epoch fell");
  assert(after.assignmentEpoch >= before.assignmentEpoch, "a group's assignment epoch fell");
  assert(after.assignmentEpoch <= after.groupEpoch, "a group's targets are for an epoch that it has not reached");
  if (after.members.length !== before.members.length)
    assert(after.groupEpoch > before.groupEpoch, "a member came or went without a new group epoch");
  if (`${after.partitionCounts}` !== `${before.partitionCounts}`)
    assert(after.groupEpoch > before.groupEpoch, "a group's topics changed without a new epoch");
  // Most changes are to one member, and leave the others as the same objects in the same places.
  const changed = after.members.filter((member, index) => member !== before.members[index]);
  const replaced = before.members.filter((member, index) => member !== after.members[index]);
  const earlier = new Map(replaced.map((member) => [member.memberId, member]));
  if (changed.some((member) => hasGained(earlier.get(member.memberId), member))) assertNothingShared(after);
  for (const member of changed) {
    const was = earlier.get(member.memberId);
    if (member.memberEpoch <= JOIN_EPOCH || member === was) continue;
    assert(member.memberEpoch <= after.assignmentEpoch, "a member's epoch is ahead of its group's targets");
    assert(
      (member.state === "unrevoked") === member.revoking.length > 0,
      "a member's state disagrees with what it has to give up",
    );
    // A target that has been put off may still hold topics that the member has dropped.
    const isTargetStale = switches.unsubscribedRevokedAtOnce && after.assignmentEpoch < after.groupEpoch;
    if (member.state === "stable" && member.memberEpoch === after.assignmentEpoch && !isTargetStale)
      assert(member.assigned.length === member.target.length, "a member is stable without its whole target");
    if (was === undefined) continue;
    assertMemberChange(was, member, switches);
    if (after.groupEpoch === before.groupEpoch)
      assert(
        sameItems(was.target, member.target) || after.assignmentEpoch > before.assignmentEpoch,
        "a member's target changed within an epoch",
      );
  }
}

function hasGained(before: ConsumerGroupMember | undefined, after: ConsumerGroupMember): boolean {
  if (before === after) return false;
  if (after.groupInstanceId !== (before?.groupInstanceId ?? null)) return true;
  const had = new Set(before && heldBy(before));
  const held = heldBy(after);
  return held.length > had.size || held.some((partition) => !had.has(partition));
}

function heldBy({ assigned, revoking }: ConsumerGroupMember): TopicPartition[] {
  return [...assigned, ...revoking];
}

function assertNothingShared({ members }: StoredConsumerGroup): void {
  const held = members.flatMap(heldBy);
  assert(new Set(held).size === held.length, "two members hold one partition");
  const instanceIds = members.flatMap(({ groupInstanceId }) => groupInstanceId ?? []);
  assert(new Set(instanceIds).size === instanceIds.length, "two members have one instance id");
}

function assertMemberChange(
  before: ConsumerGroupMember,
  after: ConsumerGroupMember,
  { revocationKeepsEpoch }: Switches,
): void {
  assert(after.memberEpoch >= before.memberEpoch, "a member's epoch fell");
  const [had, target] = [new Set(before.assigned), new Set(after.target)];
  for (const partition of after.assigned) {
    if (had.has(partition)) {
      assert(
        after.assignmentEpochs[partition] === before.assignmentEpochs[partition],
        "a partition that a member kept changed its assignment epoch",
      );
      continue;
    }
    assert(target.has(partition), "a member was given a partition outside its target");
    assert(
      after.assignmentEpochs[partition] === after.memberEpoch,
      "a partition's assignment epoch is not the one in which it was given",
    );
  }
  if (after.memberEpoch === before.memberEpoch) return;
  assert(
    after.assigned.every((partition) => target.has(partition)),
    "a member moved to a new epoch with a partition outside its target",
  );
  if (revocationKeepsEpoch)
    assert(after.revoking.length === 0, "a member moved to a new epoch before giving partitions up");
  if (before.memberEpoch > JOIN_EPOCH)
    assert(after.previousEpoch === before.memberEpoch, "a member's previous epoch was not kept");
}
