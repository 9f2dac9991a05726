// A coordinator's share of an internal topic: one shard of state for each partition that its broker
// leads, loaded from that partition's log and thrown away when the leadership goes.

import { assert } from "../../sim/assert.ts";
import { MS } from "../../sim/time.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { Partition } from "../replica/partition.ts";
import { coordinatorPartition, type InternalTopic } from "./internal-topics.ts";

/** Loading takes this long, plus a microsecond for each hundred bytes. */
const LOAD_US = 1 * MS;
/** One thread loads all of a coordinator's partitions, so one may have to wait for others. */
const SLOW_LOAD_US = 120 * MS;
const COMMIT_CHECK_US = 100 * MS;

export interface Shard {
  /** Its groups or transactional ids. */
  keys(): Iterable<string>;
  /** Stops all its work. */
  unload(): void;
}

export class Shards<S extends Shard> {
  readonly loaded = new Map<TopicPartition, S>();
  private readonly loadedEpochs = new Map<TopicPartition, number>();
  /** The leader epoch for which each partition is being loaded. */
  private readonly loading = new Map<TopicPartition, number>();

  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly topic: InternalTopic,
    private readonly load: (partition: Partition) => S,
    /** Whether a new epoch under the same leader loads the shard anew. */
    private readonly reloads = false,
    /** Whether a load lasts until the whole log is committed. */
    private readonly awaitsCommit = false,
  ) {}

  get isLoading(): boolean {
    return this.loading.size > 0;
  }

  partitionOf(key: string): TopicPartition {
    return coordinatorPartition(this.topic, key);
  }

  shardOf(key: string): S | ErrorName {
    const name = this.partitionOf(key);
    if (!this.loading.has(name)) return this.loaded.get(name) ?? "NOT_COORDINATOR";
    this.environment.context.probe("request-during-load", key);
    return "COORDINATOR_LOAD_IN_PROGRESS";
  }

  /** The broker is stopping, though it may still lead these partitions. */
  shutDown(): void {
    const shards = [...this.loaded.values()];
    this.loaded.clear();
    this.loading.clear();
    for (const shard of shards) shard.unload();
  }

  onRole(partition: Partition): void {
    const { context } = this.environment;
    const { name, isLeader, leaderEpoch, log } = partition;
    const shard = this.loaded.get(name);
    if (isLeader && shard !== undefined && !(this.reloads && this.loadedEpochs.get(name) !== leaderEpoch)) return;
    this.loaded.delete(name);
    this.loading.delete(name);
    for (const key of shard?.keys() ?? []) context.probe("coordinator-unloaded", key);
    shard?.unload();
    if (!isLeader) return;
    if (log.logEndOffset > log.logStartOffset) context.probe("coordinator-loading", name);
    this.loading.set(name, leaderEpoch);
    const loadUs = context.buggify("slow-coordinator-load") ? SLOW_LOAD_US : LOAD_US;
    const finish = (): void => {
      if (this.loading.get(name) !== leaderEpoch) return;
      if (this.awaitsCommit && log.highWatermark < log.logEndOffset) {
        context.after(COMMIT_CHECK_US, finish);
        return;
      }
      this.loading.delete(name);
      if (log.highWatermark < log.logEndOffset) context.probe("coordinator-loads-uncommitted", name);
      assert(partition.isLeader, "a coordinator loaded a partition that it does not lead");
      assert(!this.loaded.has(name), "a coordinator loaded a partition over its earlier state");
      const fresh = this.load(partition);
      this.loaded.set(name, fresh);
      this.loadedEpochs.set(name, leaderEpoch);
      const keys = [...fresh.keys()];
      if (keys.length > 0) context.emit({ kind: "coordinator-loaded", partition: name, keys });
    };
    context.after(loadUs + Math.floor(log.sizeBytes / 100), finish);
  }
}

/** What a coordinator tells its client when it could not write to its own log. */
export function coordinatorError(error: ErrorName): ErrorName {
  if (error === "NONE" || error === "INVALID_PRODUCER_EPOCH") return error;
  return error === "NOT_LEADER_OR_FOLLOWER" || error === "KAFKA_STORAGE_ERROR"
    ? "NOT_COORDINATOR"
    : "COORDINATOR_NOT_AVAILABLE";
}
