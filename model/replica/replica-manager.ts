// Gives a broker's replicas their roles, and keeps a fetcher running for each that follows.
// Follows ReplicaManager and ReplicaFetcherManager.

import { assert } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { msToUs } from "../../sim/time.ts";
import type { BrokerThreads } from "../capacity/threads.ts";
import type { LogManager } from "../log/log-manager.ts";
import type { PartitionState, StopReplicaPartition } from "../protocol/control-messages.ts";
import { absInt32, javaHashCode } from "../protocol/hashes.ts";
import { indexOf, isInternal, NO_BROKER, NO_EPOCH, type TopicPartition, topicOf } from "../protocol/names.ts";
import type { BrokerEnvironment } from "./environment.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import { Partition } from "./partition.ts";
import { ReplicaFetcher } from "./replica-fetcher.ts";

export class ReplicaManager {
  private readonly environment: BrokerEnvironment;
  private readonly fetchers = new Map<string, ReplicaFetcher>();
  private checkpointer: Timer | undefined = undefined;

  constructor(
    private readonly hosted: HostedPartitions,
    private readonly logs: LogManager,
    private readonly threads: BrokerThreads | undefined,
    /** Called when a replica of an internal topic has been given a role, or deleted. */
    private readonly onInternalRole: (partition: Partition) => void,
  ) {
    this.environment = hosted.environment;
  }

  /** From a controller on ZooKeeper. A state counts only if its leader epoch is strictly higher than the one held. */
  applyStates(states: readonly PartitionState[]): void {
    const { brokerId } = this.environment;
    if (this.hosted.isShuttingDown) return;
    for (const state of states) {
      if (!state.replicas.includes(brokerId)) continue;
      const partition = this.host(state);
      if (state.leaderEpoch <= partition.leaderEpoch) continue;
      if (state.leader === brokerId || this.hosted.metadata.broker(state.leader) !== undefined)
        this.takeRole(partition, state);
      else if (state.leader >= 0)
        this.environment.context.emit({ kind: "leader-not-live", partition: state.partition, leader: state.leader });
    }
    this.finishChanges();
  }

  /** From the metadata log. A broker in controlled shutdown stops copying each partition whose ISR it has left. */
  applyDelta(states: readonly PartitionState[], isStopping: boolean): void {
    const { brokerId } = this.environment;
    if (this.hosted.isShuttingDown) return;
    for (const state of states) {
      if (!state.replicas.includes(brokerId)) {
        if (this.logs.logs.has(state.partition)) this.delete(state.partition);
        continue;
      }
      const partition = this.host(state);
      // The answer to its own change of the ISR can come before the record of an earlier one.
      if (state.partitionEpoch < partition.partitionEpoch) {
        partition.log.probe("metadata-behind-isr-answer");
        continue;
      }
      if (state.leaderEpoch > partition.leaderEpoch) this.takeRole(partition, state);
      else if (partition.isLeader) partition.makeLeader(state);
      assert(partition.leaderEpoch === state.leaderEpoch, "a replica passed over a leader epoch");
      assert(!partition.isLeader || partition.partitionEpoch >= state.partitionEpoch, "a leader passed over new state");
      if (isStopping && !state.isr.includes(brokerId)) this.stopFetching(partition.name);
    }
    this.finishChanges();
  }

  /** Without deletion, this only stops the fetcher: the replica keeps its role. */
  stopReplicas(stops: readonly StopReplicaPartition[]): void {
    const { stopReplicaEpochFencing, stopReplicaInSameEpoch } = this.environment.switches;
    for (const { partition: name, leaderEpoch, deletePartition } of stops) {
      const heldEpoch = this.hosted.byName.get(name)?.leaderEpoch ?? NO_EPOCH;
      const isStale = stopReplicaInSameEpoch ? leaderEpoch < heldEpoch : leaderEpoch <= heldEpoch;
      if (leaderEpoch !== NO_EPOCH && isStale) this.environment.context.probe("stop-replica-of-older-epoch", name);
      if (stopReplicaEpochFencing && leaderEpoch !== NO_EPOCH && isStale) continue;
      assert(
        !stopReplicaEpochFencing || leaderEpoch === NO_EPOCH || leaderEpoch >= heldEpoch,
        "a replica was stopped by a request of an earlier leader epoch",
      );
      this.stopFetching(name);
      if (deletePartition) this.delete(name);
    }
    this.closeIdleFetchers();
  }

  /** From the metadata log, which a broker reads again at each start. By then the name may be a later topic's. */
  deleteTopic(topic: string, topicId: number): void {
    if (this.hosted.isShuttingDown) return;
    for (const { partition: name } of this.logs.logsOf(topic))
      if (this.logs.topicIdOf(name) === topicId) this.delete(name);
    this.closeIdleFetchers();
  }

  shutDown(): void {
    this.hosted.isShuttingDown = true;
    for (const fetcher of this.fetchers.values()) fetcher.close();
  }

  private host({ partition: name, topicId }: PartitionState): Partition {
    const { byName, metadata } = this.hosted;
    return getOrCreate(
      byName,
      name,
      () => new Partition(this.environment, metadata, this.logs.host(name, topicId), topicId),
    );
  }

  private takeRole(partition: Partition, state: PartitionState): void {
    const { log } = partition;
    const { logEndOffset, highWatermark } = log;
    const hasEpoch = log.epochs.entries.length > 0;
    if (state.leader === this.environment.brokerId) {
      this.stopFetching(partition.name);
      partition.makeLeader(state);
    } else {
      this.follow(partition, state);
    }
    assert(log.logEndOffset >= logEndOffset || !hasEpoch, "a replica cut its log before it had asked its leader");
    assert(log.highWatermark >= highWatermark, "a change of role lowered a high watermark");
    const fetcherCount = partition.fetchers.length;
    if (partition.isLeader || state.leader === NO_BROKER)
      assert(fetcherCount === 0, "a replica with no leader to follow is being fetched");
    else if (this.environment.switches.followerReconcilesEveryEpoch)
      assert(fetcherCount === 1, "a follower does not have one fetcher");
    if (isInternal(partition.name)) this.onInternalRole(partition);
  }

  private delete(name: TopicPartition): void {
    const partition = this.hosted.byName.get(name);
    this.stopFetching(name);
    this.hosted.byName.delete(name);
    partition?.delete();
    if (partition !== undefined && isInternal(name)) this.onInternalRole(partition);
    this.logs.deleteLog(name);
    assert(!partition?.fetchers.length, "a deleted replica is being fetched");
  }

  private finishChanges(): void {
    const { context, config } = this.environment;
    this.closeIdleFetchers();
    this.checkpointer ??= context.chore(msToUs(config["replica.high.watermark.checkpoint.interval.ms"]), () => {
      this.logs.checkpoint("highWatermark");
      context.emit({ kind: "hw-checkpoint" });
    });
  }

  private follow(partition: Partition, state: PartitionState): void {
    const { config, switches } = this.environment;
    const hasSameLeader = partition.leaderId === state.leader;
    partition.makeFollower(state);
    if (hasSameLeader && !switches.followerReconcilesEveryEpoch) return;
    this.stopFetching(partition.name);
    if (state.leader === NO_BROKER) return;
    const hash = (Math.imul(31, javaHashCode(topicOf(partition.name))) + indexOf(partition.name)) | 0;
    const thread = `${state.leader}/${absInt32(hash) % config["num.replica.fetchers"]}`;
    getOrCreate(this.fetchers, thread, () => new ReplicaFetcher(this.hosted, state.leader, this.threads)).add(
      partition,
    );
  }

  private stopFetching(name: TopicPartition): void {
    for (const fetcher of this.hosted.byName.get(name)?.fetchers ?? []) fetcher.remove(name);
  }

  private closeIdleFetchers(): void {
    for (const [thread, fetcher] of this.fetchers) {
      if (!fetcher.isIdle) continue;
      fetcher.close();
      this.fetchers.delete(thread);
    }
  }
}
