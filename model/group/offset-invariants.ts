// Plain statements of who may commit an offset, when it may expire, and which of its records counts.

import { assert } from "../../sim/assert.ts";
import { listHas } from "../../sim/collections.ts";
import type { Switches } from "../config/switches.ts";
import { type CommittedOffset, UNKNOWN_MEMBER } from "../protocol/group-messages.ts";
import { type TopicPartition, topicOf } from "../protocol/names.ts";
import {
  decodeStateRecord,
  offsetOf,
  type ProducerIdAndEpoch,
  type RecordBatch,
  type StateRecord,
} from "../protocol/records.ts";
import type { Commit } from "./fencing-invariants.ts";
import type { StoredOffset } from "./group-offsets.ts";
import type { GroupEntry, GroupShard } from "./group-shard.ts";

export function assertMayCommit(
  { group, consumerGroup }: GroupEntry,
  { memberId, generationId, offsets }: Commit,
  isTransactional: boolean,
): void {
  const hasMembers = (consumerGroup?.state.members.length ?? group.members.size) > 0;
  if (generationId < 0 && (!hasMembers || (isTransactional && memberId === UNKNOWN_MEMBER))) return;
  if (consumerGroup === undefined) {
    assert(group.members.has(memberId), "offsets were taken from outside the group");
    assert(generationId === group.generationId, "offsets were taken from another generation");
    assert(
      isTransactional || group.state !== "CompletingRebalance",
      "offsets were taken from a generation with no assignment yet",
    );
    return;
  }
  const member = consumerGroup.state.members.find((each) => each.memberId === memberId);
  assert(member !== undefined, "offsets were taken from outside the group");
  assert(generationId <= member.memberEpoch, "offsets were taken from an epoch that the member has not reached");
  if (generationId === member.memberEpoch) return;
  assert(group.environment.switches.commitCheckedPerPartition, "offsets were taken from an earlier member epoch");
  for (const { partition } of offsets) {
    assert(
      listHas(member.assigned, partition) || listHas(member.revoking, partition),
      "an offset was taken from an earlier epoch for a partition that the member has lost",
    );
    const heldSinceEpoch = member.assignmentEpochs[partition] ?? Number.POSITIVE_INFINITY;
    assert(heldSinceEpoch <= generationId, "an offset was taken from before its partition was assigned");
  }
}

/** Call this as soon as a commit has been appended at `startOffset`. */
export function assertAppended(
  shard: GroupShard,
  { group, offsets }: GroupEntry,
  commit: Commit,
  transaction: ProducerIdAndEpoch | undefined,
  startOffset: number,
): void {
  // Before KIP-98 each record is an entry of its own.
  if (!group.environment.switches.recordBatches) return;
  const batch = shard.batchAt(startOffset);
  assert(batch?.records.length === commit.offsets.length, "a commit was not written whole");
  assert(batch.producer?.producerId === transaction?.producerId, "a commit was written under another producer id");
  assert(batch.producer?.producerEpoch === transaction?.producerEpoch, "a commit was written under another epoch");
  for (const [index, record] of batch.records.entries()) {
    const { partition, offset, leaderEpoch } = commit.offsets[index] as CommittedOffset;
    const written = decodeStateRecord(record)[1] as StoredOffset;
    assert(written.offset === offset && written.leaderEpoch === leaderEpoch, "a commit was not written as it was sent");
    if ((offsets.committed.get(partition)?.logOffset ?? -1) >= startOffset) {
      assert(transaction === undefined, "a transaction's offset took effect before its marker");
      shard.writer.assertCommitted(batch.lastOffset + 1);
    }
    if (transaction !== undefined && group.environment.switches.coordinatorRuntime)
      assert(offsets.hasPending(partition), "a transaction's offset is in the log and not pending");
  }
}

export function assertMayExpire(
  { group, consumerGroup }: GroupEntry,
  { partition, commitMs }: StoredOffset,
  cutoffMs: number,
  { offsetsKeptWhileGroupActive }: Switches,
): void {
  const isLeftEmpty = consumerGroup === undefined && group.state === "Empty" && group.generationId > 0;
  const sinceMs = offsetsKeptWhileGroupActive && isLeftEmpty ? group.stateChangedMs : commitMs;
  assert(sinceMs <= cutoffMs, "an offset expired within its retention");
  if (!offsetsKeptWhileGroupActive) return;
  const subscriptions =
    consumerGroup?.state.members ??
    [...group.members.values()].flatMap(({ protocols }) => protocols.map(({ subscription }) => subscription));
  assert(
    subscriptions.every(({ topics }) => !topics.includes(topicOf(partition))),
    "an offset expired while a member reads its topic",
  );
}

/** `had` are the partitions that had an offset before these records were written. With no tombstone, the next coordinator would load it. */
export function assertBuried(
  { group, offsets }: GroupEntry,
  had: readonly TopicPartition[],
  records: readonly StateRecord[],
): void {
  const buried = new Set(records.flatMap(([key, value]) => (value === null ? JSON.stringify(key) : [])));
  for (const partition of had) {
    if (offsets.committed.has(partition) && buried.size === 0) continue;
    const isBuried = buried.has(JSON.stringify([group.id, partition]));
    if (offsets.committed.has(partition)) assert(!isBuried, "an offset that is kept got a tombstone");
    else assert(isBuried, "an offset was deleted without a tombstone");
  }
}

/** `displaced` is what was committed, before the marker, for each of the transaction's partitions. */
export function assertMarkerApplied(
  { offsets }: GroupEntry,
  staged: readonly StoredOffset[],
  displaced: readonly (StoredOffset | undefined)[],
  isCommit: boolean,
): void {
  for (const [index, offset] of staged.entries()) {
    const before = displaced[index];
    const wins = isCommit && offset.logOffset > (before?.logOffset ?? -1);
    assert(
      offsets.committed.get(offset.partition) === (wins ? offset : before),
      "a marker left the wrong offset committed",
    );
  }
}

/** Reads the log backwards. The first record of each key that is not in an aborted or open transaction is the one that counts. */
export function assertLoaded(entries: ReadonlyMap<string, GroupEntry>, batches: readonly RecordBatch[]): void {
  // Before KIP-101 a follower's log can hold an offset twice.
  if (batches.some(({ baseOffset }, index) => baseOffset <= (batches[index - 1]?.lastOffset ?? -1))) return;
  const commits = new Map<number, boolean>();
  const settled = new Set<string | null>();
  for (const batch of batches.toReversed()) {
    const { producer, records } = batch;
    if (producer?.marker !== undefined) {
      commits.set(producer.producerId, producer.marker.isCommit);
      continue;
    }
    const isCommitted = producer === undefined || commits.get(producer.producerId);
    for (const [index, record] of [...records.entries()].reverse()) {
      if (settled.has(record.key)) continue;
      if (isCommitted) settled.add(record.key);
      const [[groupId, partition], value] = decodeStateRecord(record) as [[string, TopicPartition?], StoredValue];
      const entry = entries.get(groupId);
      if (partition === undefined) assertGroupLoaded(entry, value);
      else assertOffsetLoaded(entry, partition, offsetOf(batch, index), value as StoredOffset | null, isCommitted);
    }
  }
}

type StoredValue = { readonly generationId?: number; readonly groupEpoch?: number; readonly members?: object } | null;

function assertGroupLoaded(entry: GroupEntry | undefined, value: StoredValue): void {
  assert(
    entry?.consumerGroup?.state.groupEpoch === value?.groupEpoch,
    "a group was not loaded in its last stored epoch",
  );
  assert(
    (entry?.group.generationId ?? 0) === (value?.generationId ?? 0),
    "a group was not loaded in its last stored generation",
  );
  const loaded =
    entry?.consumerGroup?.state ??
    entry?.group.toStored(({ assignment, assignmentBytes }) => ({ partitions: assignment, bytes: assignmentBytes }));
  assert(
    JSON.stringify(loaded?.members ?? []) === JSON.stringify(value?.members ?? []),
    "a group was not loaded with the members that were last stored",
  );
}

/** `isCommitted` is undefined for a record whose transaction is still open. */
function assertOffsetLoaded(
  entry: GroupEntry | undefined,
  partition: TopicPartition,
  logOffset: number,
  value: StoredOffset | null,
  isCommitted: boolean | undefined,
): void {
  const loaded = entry?.offsets.committed.get(partition);
  // The old coordinator lets a transaction that was open at the tombstone bring the offset back.
  if (value === null)
    assert(
      loaded === undefined || !entry?.group.environment.switches.coordinatorRuntime,
      "a deleted offset was loaded",
    );
  else if (isCommitted) {
    assert(loaded?.logOffset === logOffset, "the last committed offset was not loaded");
    assert(
      loaded.offset === value.offset && loaded.leaderEpoch === value.leaderEpoch && loaded.commitMs === value.commitMs,
      "an offset was not loaded as it was stored",
    );
  } else assert(loaded?.logOffset !== logOffset, "an offset was loaded from a transaction that has not committed");
  if (isCommitted === undefined)
    assert(entry?.offsets.hasPending(partition), "an open transaction's offset was not loaded as pending");
}
