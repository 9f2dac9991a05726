// The groups whose state is in one partition of the offsets topic: loaded from its log, and written
// back to it. Follows GroupMetadataManager.

import { getOrCreate } from "../../sim/collections.ts";
import { MS } from "../../sim/time.ts";
import type { BrokerEnvironment } from "../broker/environment.ts";
import { decodeStateRecord, type LocalWriter, type StateRecord } from "../broker/local-writer.ts";
import type { Partition } from "../broker/partition.ts";
import { coordinatorError, type Shard } from "../broker/shards.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { CommittedOffset } from "../protocol/group-messages.ts";
import { type TopicPartition, topicOf } from "../protocol/names.ts";
import { offsetOf, type ProducerIdAndEpoch, type ProducerStamp } from "../protocol/records.ts";
import { Group } from "./group.ts";
import { GroupOffsets, type StoredOffset } from "./group-offsets.ts";
import type { StoredGroup } from "./member.ts";

/** A group's own record has no partition in its key. */
type Key = readonly [groupId: string, partition?: TopicPartition];

export interface GroupEntry {
  readonly group: Group;
  readonly offsets: GroupOffsets;
}

export class GroupShard implements Shard {
  readonly entries = new Map<string, GroupEntry>();

  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly writer: LocalWriter,
    private readonly partition: Partition,
  ) {
    this.load();
  }

  keys(): Iterable<string> {
    return this.entries.keys();
  }

  unload(): void {
    for (const { group } of this.entries.values()) group.unload();
  }

  entry(groupId: string): GroupEntry {
    return getOrCreate(this.entries, groupId, () => ({
      offsets: new GroupOffsets(),
      group: new Group(this.environment, groupId, (stored, done) =>
        this.write([[[groupId], stored]], undefined, (error) =>
          done(error === "REQUEST_TIMED_OUT" ? "REBALANCE_IN_PROGRESS" : coordinatorError(error)),
        ),
      ),
    }));
  }

  /** Nothing checks that the member owns the partitions, or that the offsets are in their logs. */
  storeOffsets(
    groupId: string,
    commits: readonly CommittedOffset[],
    transaction: ProducerIdAndEpoch | undefined,
    done: (error: ErrorName) => void,
  ): void {
    const { offsets } = this.entry(groupId);
    const commitMs = Math.floor(this.environment.context.nowUs / MS);
    const unplaced = commits.map(
      ({ partition, offset, leaderEpoch }): StoredOffset => ({
        partition,
        offset,
        leaderEpoch,
        commitMs,
        logOffset: -1,
      }),
    );
    const records = unplaced.map(
      ({ partition, offset, leaderEpoch }): StateRecord => [[groupId, partition], { offset, leaderEpoch, commitMs }],
    );
    const producer = transaction && {
      producerId: transaction.producerId,
      producerEpoch: transaction.producerEpoch,
      baseSequence: -1,
      isTransactional: true,
      marker: undefined,
    };
    if (producer !== undefined) for (const offset of unplaced) offsets.stage(producer.producerId, offset);
    offsets.writesInFlight++;
    this.write(records, producer, (error, baseOffset) => {
      offsets.writesInFlight--;
      for (const [index, offset] of unplaced.entries()) {
        const placed = { ...offset, logOffset: baseOffset + index };
        if (producer === undefined) {
          if (error === "NONE" && offsets.commit(placed)) this.announce(groupId, placed);
        } else if (offsets.isStaged(producer.producerId, offset)) {
          if (error === "NONE") offsets.stage(producer.producerId, placed);
          else offsets.unstage(producer.producerId, offset);
        }
      }
      done(error === "REQUEST_TIMED_OUT" ? error : coordinatorError(error));
    });
  }

  completeTransaction(producerId: number, isCommit: boolean): void {
    for (const [groupId, { offsets }] of this.entries) {
      for (const offset of offsets.completeTransaction(producerId, isCommit)) this.announce(groupId, offset);
    }
  }

  /** Deletes offsets past their retention, and then any empty group that has none left. */
  expire(): void {
    const { context, config } = this.environment;
    const cutoffMs = context.nowUs / MS - config["offsets.retention.minutes"] * 60_000;
    for (const [groupId, { group, offsets }] of this.entries) {
      const wasAbandoned = group.state === "Empty" && group.generationId > 0;
      const partitions = [...offsets.committed.values()]
        .filter((offset) => this.retainedSinceMs(group, offset) <= cutoffMs)
        .map(({ partition }) => partition);
      for (const partition of partitions) offsets.committed.delete(partition);
      if (partitions.length > 0) context.emit({ kind: "offsets-expired", group: groupId, partitions, wasAbandoned });
      const isDead = group.state === "Empty" && offsets.isEmpty;
      if (isDead) {
        group.unload();
        this.entries.delete(groupId);
      }
      const keys: Key[] = [
        ...partitions.map((partition): Key => [groupId, partition]),
        ...(isDead && wasAbandoned ? [[groupId] as const] : []),
      ];
      if (keys.length > 0)
        this.write(
          keys.map((key) => [key, null]),
          undefined,
          () => undefined,
        );
    }
  }

  /** When the offset's retention began. Before KIP-211 that is its commit, whatever its group is doing. */
  private retainedSinceMs(group: Group, { partition, commitMs }: StoredOffset): number {
    if (!this.environment.switches.offsetsKeptWhileGroupActive) return commitMs;
    if (group.state === "Empty") return group.generationId > 0 ? group.stateChangedMs : commitMs;
    const topics = [...group.members.values()].flatMap(({ protocols }) =>
      protocols.flatMap(({ subscription }) => subscription.topics),
    );
    const isUnwanted =
      group.state === "Stable" &&
      this.environment.switches.unsubscribedOffsetsExpire &&
      !topics.includes(topicOf(partition));
    return isUnwanted ? commitMs : Number.POSITIVE_INFINITY;
  }

  private announce(group: string, { partition, offset }: StoredOffset): void {
    this.environment.context.emit({ kind: "offset-commit", group, partition, offset });
  }

  private write(
    records: readonly StateRecord[],
    producer: ProducerStamp | undefined,
    done: (error: ErrorName, baseOffset: number) => void,
  ): void {
    const { config } = this.environment;
    const write = {
      partitions: [this.partition.name],
      records,
      producer,
      acks: config["offsets.commit.required.acks"],
      timeoutMs: config["offsets.commit.timeout.ms"],
    };
    this.writer.write(write, ([result]) => done(result?.error ?? "NOT_LEADER_OR_FOLLOWER", result?.baseOffset ?? -1));
  }

  private load(): void {
    const { log } = this.partition;
    // An old coordinator looks at the high watermark only between reads, and a read runs to the end of its segment.
    const unread = log.segments.find(({ baseOffset }) => baseOffset >= log.highWatermark);
    const endOffset = this.environment.switches.coordinatorLoadsToLogEnd
      ? log.logEndOffset
      : (unread?.baseOffset ?? log.logEndOffset);
    const stored = new Map<string, StoredGroup | null>();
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
          stored.set(groupId, value as StoredGroup | null);
          continue;
        }
        const { offsets } = this.entry(groupId);
        const offset = { partition, ...value, logOffset: offsetOf(batch, index) } as StoredOffset;
        if (value === null) offsets.committed.delete(partition);
        else if (producer === undefined) offsets.commit(offset);
        else offsets.stage(producer.producerId, offset);
      }
    }
    for (const [groupId, group] of stored) if (group !== null) this.entry(groupId).group.restore(group);
    for (const [groupId, { offsets }] of this.entries)
      for (const offset of offsets.committed.values()) this.announce(groupId, offset);
  }
}
