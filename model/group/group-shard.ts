// The groups whose state is in one partition of the offsets topic: loaded from its log, and written
// back to it. Follows GroupMetadataManager.

import { assert } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { MS } from "../../sim/time.ts";
import type { LocalWriter } from "../coordinator/local-writer.ts";
import { coordinatorError, type Shard } from "../coordinator/shards.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { CommittedOffset } from "../protocol/group-messages.ts";
import { type TopicPartition, topicOf } from "../protocol/names.ts";
import {
  decodeStateRecord,
  offsetOf,
  type ProducerIdAndEpoch,
  type RecordBatch,
  type StateRecord,
} from "../protocol/records.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import type { Partition } from "../replica/partition.ts";
import { ConsumerGroup, NEW_CONSUMER_GROUP, type StoredConsumerGroup } from "./consumer-group.ts";
import { Group } from "./group.ts";
import { GroupOffsets, type StoredOffset } from "./group-offsets.ts";
import type { StoredGroup } from "./member.ts";
import { assertBuried, assertLoaded, assertMarkerApplied, assertMayExpire } from "./offset-invariants.ts";
import { ShardWriter } from "./shard-writer.ts";

/** A group's own record has no partition in its key. */
type Key = readonly [groupId: string, partition?: TopicPartition];

export interface GroupEntry {
  readonly group: Group;
  readonly offsets: GroupOffsets;
  /** Set if the group uses KIP-848's protocol. Its classic self then stays empty. */
  consumerGroup?: ConsumerGroup;
  /** What was last written of that group. Only assertions read it. */
  written?: StoredConsumerGroup;
}

export class GroupShard implements Shard {
  readonly entries = new Map<string, GroupEntry>();
  /** By member id, that of the last commit that was taken, where commits carry one. It is not written to the log. */
  readonly commitSequences = new Map<string, number>();
  readonly writer: ShardWriter;

  constructor(
    private readonly hosted: HostedPartitions,
    writer: LocalWriter,
    private readonly partition: Partition,
  ) {
    this.writer = new ShardWriter(hosted.environment, writer, partition);
    this.load();
  }

  get logEndOffset(): number {
    return this.partition.log.logEndOffset;
  }

  batchAt(offset: number): RecordBatch | undefined {
    const [batch] = this.partition.log.batchesFrom(offset);
    return batch;
  }

  get isLed(): boolean {
    return this.partition.isLeader;
  }

  keys(): Iterable<string> {
    return this.entries.keys();
  }

  unload(): void {
    for (const { group, consumerGroup } of this.entries.values()) (consumerGroup ?? group).unload();
    this.writer.isLoaded = false;
  }

  entry(groupId: string): GroupEntry {
    return getOrCreate(this.entries, groupId, () => ({
      offsets: new GroupOffsets(),
      group: new Group(this.hosted.environment, groupId, (stored, done) => {
        const answer = this.writer.inTime(done);
        this.writer.write([[[groupId], stored]], undefined, (error, baseOffset) => {
          if (error === "NONE" && this.writer.isLoaded) {
            this.writer.assertCommitted(baseOffset + 1);
            const group = this.entries.get(groupId)?.group;
            if (group !== undefined) group.stored = stored;
          }
          answer(error === "REQUEST_TIMED_OUT" ? "REBALANCE_IN_PROGRESS" : coordinatorError(error));
        });
      }),
    }));
  }

  consumerGroup(groupId: string, stored: StoredConsumerGroup = NEW_CONSUMER_GROUP): ConsumerGroup {
    const entry = this.entry(groupId);
    assert(entry.group.members.size === 0, "a group has members under both protocols");
    if (entry.consumerGroup === undefined) entry.written = stored;
    entry.consumerGroup ??= new ConsumerGroup(this.hosted, groupId, stored, (state) => {
      entry.written = state;
      this.writer.write([[[groupId], state]], undefined, () => undefined);
    });
    return entry.consumerGroup;
  }

  /** Returns false, and does nothing, if the group has members under KIP-848. */
  becomeClassic(groupId: string): boolean {
    const entry = this.entry(groupId);
    if (entry.consumerGroup === undefined) return true;
    if (!hasNoMembers(entry)) return false;
    entry.consumerGroup = undefined;
    this.writer.write([[[groupId], null]], undefined, () => undefined);
    return true;
  }

  /** Nothing checks that the member owns the partitions, or that the offsets are in their logs. */
  storeOffsets(
    groupId: string,
    commits: readonly CommittedOffset[],
    transaction: ProducerIdAndEpoch | undefined,
    done: (error: ErrorName) => void,
  ): void {
    const { offsets } = this.entry(groupId);
    const { context, switches } = this.hosted.environment;
    const commitMs = Math.floor(context.nowUs / MS);
    const unplaced = commits.map(
      ({ partition, offset, leaderEpoch, metadata }, index): StoredOffset => ({
        partition,
        offset,
        leaderEpoch,
        metadata,
        commitMs,
        logOffset: switches.coordinatorRuntime ? this.logEndOffset + index : -1,
      }),
    );
    const records = unplaced.map(
      ({ partition, offset, leaderEpoch, metadata }): StateRecord => [
        [groupId, partition],
        { offset, leaderEpoch, commitMs, metadata },
      ],
    );
    const producer = transaction && {
      producerId: transaction.producerId,
      producerEpoch: transaction.producerEpoch,
      baseSequence: -1,
      isTransactional: true,
      marker: undefined,
    };
    // The new coordinator undoes a write that fails, so what the transaction had written before stays pending.
    const earlier = producer !== undefined && switches.coordinatorRuntime ? offsets.pendingOf(producer.producerId) : [];
    if (producer !== undefined) for (const offset of unplaced) offsets.stage(producer.producerId, offset);
    if (offsets.writesInFlight.size > 0) context.probe("commits-overlap", groupId);
    offsets.writesInFlight.add(unplaced);
    this.writer.write(records, producer, (error, baseOffset) => {
      offsets.writesInFlight.delete(unplaced);
      if (error !== "NONE") context.probe("offsets-write-failed", groupId);
      else if (producer !== undefined) context.probe("offsets-await-marker", groupId);
      for (const [index, offset] of unplaced.entries()) {
        const placed = { ...offset, logOffset: baseOffset + index };
        if (producer === undefined) {
          if (error === "NONE" && offsets.commit(placed)) this.announce(groupId, placed);
        } else if (offsets.isStaged(producer.producerId, offset)) {
          const kept = error === "NONE" ? placed : earlier.find(({ partition }) => partition === offset.partition);
          if (kept !== undefined) offsets.stage(producer.producerId, kept);
          else offsets.unstage(producer.producerId, offset);
        }
      }
      done(error === "REQUEST_TIMED_OUT" ? error : coordinatorError(error));
    });
  }

  /** For the new coordinator, a marker ends just the offsets that are before it in the log. */
  onMarkerAppended(producerId: number, isCommit: boolean): void {
    const last = this.batchAt(this.logEndOffset - 1);
    assert(
      last?.producer?.producerId === producerId && last.producer.marker?.isCommit === isCommit,
      "a transaction's offsets were ended by a marker that is not in the log",
    );
    const key = -1 - this.logEndOffset;
    const ending = [...this.entries.values()].map(({ offsets }) => [offsets, offsets.pendingOf(producerId)] as const);
    for (const { offsets } of this.entries.values()) offsets.seal(producerId, key);
    this.writer.whenCommitted((error) => {
      if (error !== "NONE") return;
      this.writer.assertCommitted(last.lastOffset + 1);
      this.completeTransaction(key, isCommit);
    });
    for (const { offsets } of this.entries.values())
      assert(offsets.pendingOf(producerId).length === 0, "offsets stayed in a transaction past its marker");
    if (last.lastOffset < this.partition.log.highWatermark) return;
    for (const [offsets, staged] of ending)
      assert(
        staged.every(({ partition }) => offsets.hasPending(partition)),
        "a transaction's offsets stopped being pending before its marker was committed",
      );
  }

  completeTransaction(producerId: number, isCommit: boolean): void {
    for (const [groupId, entry] of this.entries) {
      const { offsets } = entry;
      const staged = offsets.pendingOf(producerId);
      const displaced = staged.map(({ partition }) => offsets.committed.get(partition));
      if (!isCommit && staged.length > 0) this.hosted.environment.context.probe("pending-offsets-aborted", groupId);
      for (const offset of offsets.completeTransaction(producerId, isCommit)) this.announce(groupId, offset);
      assertMarkerApplied(entry, staged, displaced, isCommit);
      assert(offsets.pendingOf(producerId).length === 0, "offsets stayed pending after their transaction ended");
    }
  }

  /** Deletes offsets past their retention that are not about to be replaced, and then any empty group that has none left. */
  expire(): void {
    for (const [groupId, entry] of this.entries) this.deleting(entry, () => this.expireGroup(groupId, entry));
  }

  private expireGroup(groupId: string, entry: GroupEntry): void {
    const { context, config, switches } = this.hosted.environment;
    const cutoffMs = context.nowUs / MS - config["offsets.retention.minutes"] * 60_000;
    const { committed } = entry.offsets;
    const partitions = [...committed.values()]
      .filter((offset) => this.retainedSinceMs(entry, offset) <= cutoffMs)
      .map(({ partition }) => partition)
      .filter((partition) => !entry.offsets.isBeingWritten(partition))
      .filter((partition) => !(switches.coordinatorRuntime && entry.offsets.hasPending(partition)));
    for (const partition of partitions)
      assertMayExpire(entry, committed.get(partition) as StoredOffset, cutoffMs, switches);
    for (const partition of partitions) committed.delete(partition);
    if (partitions.length > 0)
      context.emit({ kind: "offsets-expired", group: groupId, partitions, wasAbandoned: isAbandoned(entry) });
    this.bury(groupId, entry, partitions, true);
  }

  dropOffsetsOf(topic: string): void {
    const { coordinatorRuntime } = this.hosted.environment.switches;
    for (const [groupId, entry] of this.entries)
      this.deleting(entry, () => {
        const partitions = entry.offsets.drop((name) => topicOf(name) === topic);
        this.bury(groupId, entry, partitions, !coordinatorRuntime);
      });
  }

  /** Returns false, and does nothing, if the group has members. */
  deleteIfEmpty(groupId: string): boolean {
    const entry = this.entry(groupId);
    if (!hasNoMembers(entry)) return false;
    this.deleting(entry, () => this.dropOnRequest(groupId, () => true, true));
    return true;
  }

  deleteOffsets(groupId: string, partitions: readonly TopicPartition[]): void {
    this.deleting(this.entry(groupId), () => this.dropOnRequest(groupId, (name) => partitions.includes(name), false));
  }

  private dropOnRequest(group: string, isDropped: (partition: TopicPartition) => boolean, mayEnd: boolean): void {
    const entry = this.entry(group);
    const partitions = entry.offsets.drop(isDropped);
    if (partitions.length > 0)
      this.hosted.environment.context.emit({
        kind: "offsets-expired",
        group,
        partitions,
        wasAbandoned: isAbandoned(entry),
        isRequested: true,
      });
    this.bury(group, entry, partitions, mayEnd);
  }

  /** Runs an action that may delete some of the group's offsets, and checks that it leaves the log saying the same. */
  private deleting(entry: GroupEntry, action: () => void): void {
    const had = [...entry.offsets.committed.keys()];
    assertBuried(entry, had, this.writer.recordsOf(action));
  }

  /** Writes tombstones for these offsets, and for the group if it may end and nothing is left of it. */
  private bury(groupId: string, entry: GroupEntry, partitions: readonly TopicPartition[], mayEnd: boolean): void {
    const keys = partitions.map((partition): Key => [groupId, partition]);
    if (mayEnd && hasNoMembers(entry) && entry.offsets.isEmpty) {
      if (isAbandoned(entry)) keys.push([groupId]);
      this.hosted.environment.context.probe("group-deleted", groupId);
      entry.group.unload();
      assert(
        entry.group.members.size + (entry.consumerGroup?.state.members.length ?? 0) === 0,
        "a group was deleted with members",
      );
      assert(entry.offsets.committed.size === 0 && !entry.offsets.hasAnyPending, "a group was deleted with offsets");
      this.entries.delete(groupId);
    }
    const records = keys.map((key): StateRecord => [key, null]);
    if (records.length > 0) this.writer.write(records, undefined, () => undefined);
  }

  /** When the offset's retention began. Before KIP-211 that is its commit, whatever its group is doing. */
  private retainedSinceMs(entry: GroupEntry, { partition, commitMs }: StoredOffset): number {
    const { group, consumerGroup } = entry;
    if (consumerGroup !== undefined)
      return isSubscribed(entry, topicOf(partition)) ? Number.POSITIVE_INFINITY : commitMs;
    if (!this.hosted.environment.switches.offsetsKeptWhileGroupActive) return commitMs;
    if (group.state === "Empty") return group.generationId > 0 ? group.stateChangedMs : commitMs;
    const isUnwanted =
      group.state === "Stable" &&
      this.hosted.environment.switches.unsubscribedOffsetsExpire &&
      !isSubscribed(entry, topicOf(partition));
    return isUnwanted ? commitMs : Number.POSITIVE_INFINITY;
  }

  private announce(group: string, { partition, offset }: StoredOffset): void {
    this.hosted.environment.context.emit({ kind: "offset-commit", group, partition, offset });
  }

  private load(): void {
    const { log } = this.partition;
    const { context, switches } = this.hosted.environment;
    // An old coordinator looks at the high watermark only between reads, and a read runs to the end of its segment.
    const unread = log.segments.find(({ baseOffset }) => baseOffset >= log.highWatermark);
    const endOffset = switches.coordinatorLoadsToLogEnd ? log.logEndOffset : (unread?.baseOffset ?? log.logEndOffset);
    const stored = new Map<string, StoredGroup | StoredConsumerGroup | null>();
    for (const batch of log.batchesFrom(log.logStartOffset)) {
      const { producer } = batch;
      if (batch.lastOffset >= endOffset) break;
      if (producer?.marker !== undefined) {
        for (const { offsets } of this.entries.values())
          offsets.completeTransaction(producer.producerId, producer.marker.isCommit);
        continue;
      }
      for (const [index, record] of batch.records.entries()) {
        const [[groupId, partition], value] = decodeStateRecord(record) as [Key, object | null];
        if (partition === undefined) {
          stored.set(groupId, value as StoredGroup | StoredConsumerGroup | null);
          continue;
        }
        const { offsets } = this.entry(groupId);
        const offset = { partition, ...value, logOffset: offsetOf(batch, index) } as StoredOffset;
        if (value === null && switches.coordinatorRuntime) offsets.drop((name) => name === partition);
        else if (value === null) offsets.committed.delete(partition);
        else if (producer === undefined) offsets.commit(offset);
        else offsets.stage(producer.producerId, offset);
      }
    }
    for (const [groupId, group] of stored) {
      if (group !== null && "groupEpoch" in group) this.consumerGroup(groupId, group);
      else if (group !== null) this.entry(groupId).group.restore(group);
    }
    for (const [groupId, { offsets }] of this.entries)
      if (offsets.isEmpty && !stored.get(groupId)) this.entries.delete(groupId);
    if (switches.coordinatorLoadsToLogEnd) assertLoaded(this.entries, [...log.batchesFrom(log.logStartOffset)]);
    for (const [groupId, { offsets }] of this.entries) {
      if (offsets.hasAnyPending) context.probe("pending-offsets-loaded", groupId);
      for (const offset of offsets.committed.values()) this.announce(groupId, offset);
    }
  }
}

export function onceCommitted(shard: GroupShard | ErrorName, done: (error: ErrorName) => void): void {
  if (typeof shard === "string") done(shard);
  else shard.writer.whenCommitted(shard.writer.inTime((error) => done(coordinatorError(error))));
}

export function isSubscribed({ group, consumerGroup }: GroupEntry, topic: string): boolean {
  const subscriptions =
    consumerGroup?.state.members ??
    [...group.members.values()].flatMap(({ protocols }) => protocols.map(({ subscription }) => subscription));
  return subscriptions.some(({ topics }) => topics.includes(topic));
}

function hasNoMembers({ group, consumerGroup }: GroupEntry): boolean {
  return consumerGroup ? consumerGroup.state.members.length === 0 : group.state === "Empty";
}

/** It once had members, and has none now. */
function isAbandoned(entry: GroupEntry): boolean {
  return hasNoMembers(entry) && (entry.consumerGroup !== undefined || entry.group.generationId > 0);
}
