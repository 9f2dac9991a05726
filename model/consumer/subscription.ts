// The partitions that a consumer reads, and every change to their positions other than by reading.

import { assert } from "../../sim/assert.ts";
import type { ClusterMetadata } from "../client/cluster-metadata.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import type { ConsumerConfig } from "../config/settings.ts";
import type { ConsumerError } from "../protocol/errors.ts";
import type { PositionEvent } from "../protocol/events.ts";
import type { CommittedOffset } from "../protocol/group-messages.ts";
import { NO_BROKER, NO_EPOCH, NO_OFFSET, type TopicPartition } from "../protocol/names.ts";
import { AssignedPartition, type ResetTarget } from "./assigned-partition.ts";

export class Subscription {
  readonly partitions = new Map<TopicPartition, AssignedPartition>();
  /** Those that cannot be fetched until something is found out or a backoff ends. */
  readonly unsettled = new Set<AssignedPartition>();
  error: ConsumerError | undefined = undefined;

  constructor(
    private readonly environment: ClientEnvironment<ConsumerConfig>,
    private readonly metadata: ClusterMetadata,
    /** Called when a partition must stop being fetched. */
    private readonly onUnsettled: (partition: AssignedPartition) => void,
  ) {}

  /** Returns those that are new. */
  add(names: readonly TopicPartition[]): TopicPartition[] {
    const added = names.filter((name) => !this.partitions.has(name));
    for (const name of added) {
      const partition = new AssignedPartition(this.metadata.partition(name));
      this.partitions.set(name, partition);
      this.unsettle(partition);
      this.followLeader(partition);
    }
    return added;
  }

  remove(names: readonly TopicPartition[]): void {
    for (const partition of this.named(names)) {
      partition.status = "revoked";
      partition.discardBuffered();
      this.onUnsettled(partition);
      this.unsettled.delete(partition);
      this.partitions.delete(partition.name);
    }
  }

  /** What a commit with no arguments commits. */
  positions(): CommittedOffset[] {
    const placed = [...this.partitions.values()].filter(({ status }) => status === "fetching");
    assert(
      placed.every(({ position }) => position !== NO_OFFSET),
      "a partition with no position was to be committed",
    );
    return placed.map(({ name, position, positionEpoch }) => ({
      partition: name,
      offset: position,
      leaderEpoch: positionEpoch,
    }));
  }

  /** Gives each of these partitions that has no position its committed offset, or else applies the reset policy. */
  placeAt(names: readonly TopicPartition[], committed: readonly CommittedOffset[]): void {
    const offsets = new Map(committed.map((each) => [each.partition, each]));
    for (const partition of this.named(names).filter(({ status }) => status === "unplaced")) {
      const offset = offsets.get(partition.name);
      // A deposed leader would not know the commit's epoch, and its answer would look like a truncation.
      if (offset !== undefined && this.metadata.learnEpoch(partition.name, offset.leaderEpoch))
        this.followLeader(partition);
      if (offset === undefined || offset.offset < 0) this.resetByPolicy(partition, "NoOffsetForPartitionException");
      else this.moveTo(partition, offset.offset, offset.leaderEpoch, "committed");
      if (offset !== undefined && offset.offset >= 0)
        assert(
          partition.position === offset.offset && partition.positionEpoch === offset.leaderEpoch,
          "a partition did not resume from its committed offset and epoch",
        );
    }
  }

  /** Forgets the positions, so that they start from the committed offsets again. */
  rewind(): void {
    const names = [...this.partitions.keys()];
    this.remove(names);
    this.add(names);
  }

  /** An offset given here has no epoch, so it is not checked for truncation. */
  seek(names: readonly TopicPartition[], to: number | ResetTarget, reason: "start" | "committed" | "seek"): void {
    for (const partition of this.named(names)) {
      if (typeof to === "number") this.moveTo(partition, to, NO_EPOCH, reason);
      else this.requestReset(partition, to, reason === "seek" ? reason : "start");
    }
  }

  /** A paused partition stays assigned and keeps its position, but is not fetched. */
  setPaused(names: readonly TopicPartition[], isPaused: boolean): void {
    for (const partition of this.named(names)) {
      partition.isPaused = isPaused;
      partition.discardBuffered();
      this.unsettle(partition);
    }
  }

  unsettle(partition: AssignedPartition): void {
    if (partition.status === "revoked") return;
    this.unsettled.add(partition);
    this.onUnsettled(partition);
  }

  private requestReset(
    partition: AssignedPartition,
    target: ResetTarget,
    reason: AssignedPartition["resetReason"],
  ): void {
    partition.resetReason = reason;
    partition.status = "resetting";
    partition.resetTo = target;
    this.dropLastLeader(partition);
    partition.discardBuffered();
    this.unsettle(partition);
  }

  /** Applies `auto.offset.reset`, which may be to throw. */
  resetByPolicy(partition: AssignedPartition, exception: ConsumerError["exception"]): void {
    if (exception === "OffsetOutOfRangeException")
      assert(partition.fetchingFrom === partition.leaderId, "a position was given up on the word of a follower");
    const policy = this.environment.config["auto.offset.reset"];
    if (policy === "none") this.error ??= { exception, partition: partition.name };
    else this.requestReset(partition, policy, partition.status === "unplaced" ? "start" : "out-of-range");
  }

  moveTo(partition: AssignedPartition, offset: number, epoch: number, reason: PositionEvent["reason"]): void {
    assert(this.partitions.get(partition.name) === partition, "a partition that is not assigned was given a position");
    assert(reason !== "truncation" || offset <= partition.position, "a truncation moved a position forwards");
    if (reason === "out-of-range") assert(partition.status === "resetting", "a reset moved a position that was good");
    partition.checkedInEpoch = reason === "truncation" ? partition.leaderEpoch : undefined;
    this.environment.context.emit({
      kind: "position",
      partition: partition.name,
      reason,
      offset,
      previousOffset: partition.position,
    });
    if (reason !== "truncation") this.dropLastLeader(partition);
    partition.position = offset;
    partition.positionEpoch = epoch;
    if (reason !== "truncation") partition.epochStarts = epoch === NO_EPOCH ? [] : [{ epoch, offset: NO_OFFSET }];
    const mustCheck =
      reason === "committed" && epoch !== NO_EPOCH && this.environment.switches.consumerDetectsTruncation;
    if (reason === "committed") this.environment.context.probe("resumed-from-commit", partition.name);
    // No answer about the position before this one is waited for.
    partition.isAsking = false;
    partition.status = mustCheck ? "validating" : "fetching";
    partition.discardBuffered();
    this.unsettle(partition);
  }

  /** After a change of leader, a position that came with an epoch must be checked before it is used. */
  followLeader(partition: AssignedPartition): void {
    const { leaderId, leaderEpoch } = partition.info;
    if (leaderId === partition.leaderId && leaderEpoch === partition.leaderEpoch) return;
    const { consumerDetectsTruncation, leaderlessPositionStaysValid } = this.environment.switches;
    const awaitsLeader = leaderlessPositionStaysValid && leaderId === NO_BROKER;
    // A position keeps the leader that it had, and that broker is still asked.
    if (awaitsLeader && (partition.status === "fetching" || partition.status === "validating")) return;
    partition.leaderId = leaderId;
    partition.leaderEpoch = leaderEpoch;
    partition.preferredReplica = NO_BROKER;
    const isCheckable = consumerDetectsTruncation && partition.positionEpoch !== NO_EPOCH;
    if (partition.status === "fetching" && isCheckable) {
      this.environment.context.probe(
        partition.hasBuffered ? "leader-changed-with-records-buffered" : "position-awaits-validation",
        partition.name,
      );
      partition.status = "validating";
      partition.discardBuffered();
    }
    if (partition.status === "validating") {
      partition.isAsking = false;
      partition.retryAtUs = 0;
    }
    this.unsettle(partition);
  }

  /** The leader epoch that requests about the partition name. */
  requestEpoch(partition: AssignedPartition): number {
    return this.environment.switches.consumerDetectsTruncation ? partition.leaderEpoch : NO_EPOCH;
  }

  /** A new position does not inherit a leader that the metadata no longer names. */
  private dropLastLeader(partition: AssignedPartition): void {
    if (partition.info.leaderId !== NO_BROKER) return;
    partition.leaderId = NO_BROKER;
    partition.leaderEpoch = partition.info.leaderEpoch;
  }

  private named(names: readonly TopicPartition[]): AssignedPartition[] {
    return names.flatMap((name) => this.partitions.get(name) ?? []);
  }
}
