// Moves partitions between brokers: first the new replicas are added and catch up, and only when
// all of them are in the ISR are the old ones removed.

import { assert } from "../../sim/assert.ts";
import { sameItems } from "../../sim/collections.ts";
import type { Task } from "../../sim/task.ts";
import type { Reassignments } from "../protocol/admin-messages.ts";
import type { LeaderAndIsr } from "../protocol/control-messages.ts";
import type { Watcher } from "../zookeeper/client.ts";
import { ANY_VERSION } from "../zookeeper/messages.ts";
import { REASSIGN_PARTITIONS, statePath, type TopicZnode, topicPath } from "../zookeeper/paths.ts";
import type { PartitionView } from "./cluster-view.ts";
import { electAmong } from "./election.ts";
import type { Term } from "./term.ts";

/** The replicas that a partition had before the reassignment that is under way. */
export function originOf({ replicas, addingReplicas }: PartitionView): number[] {
  return replicas.filter((id) => !addingReplicas.includes(id));
}

export class Reassigner {
  /** The reassignments under way. */
  readonly targets = new Map<PartitionView, readonly number[]>();
  /** Those of them that add and remove nothing. */
  private readonly reorderings = new Set<PartitionView>();
  /** The request is cleared only if nothing has been added to it since it was read. */
  private requestVersion = ANY_VERSION;
  /** Only an assertion reads it. */
  private lastReadIsr: readonly number[] = [];
  private readonly requestWatcher: Watcher;
  private readonly isrWatcher: Watcher;

  constructor(private readonly term: Term) {
    this.requestWatcher = term.handler(() => this.serveRequest());
    this.isrWatcher = term.handler(() => this.finishThoseInSync());
  }

  /** Takes up an operator's request, or one that an earlier controller left unfinished. */
  *serveRequest(): Task {
    const request = yield* this.term.zk.get<Reassignments>(REASSIGN_PARTITIONS, this.requestWatcher);
    if (request === undefined) return;
    this.requestVersion = request.version;
    for (const [name, target] of Object.entries(request.data)) {
      const partition = this.term.view.partitions.get(name);
      if (partition === undefined || sameItems(target, this.targets.get(partition) ?? partition.replicas)) continue;
      if (!this.term.environment.switches.reassignToDeadBrokers && !target.every(this.term.view.isLive)) continue;
      const isReplacement = this.targets.has(partition);
      if (isReplacement) this.term.environment.context.probe("reassignment-replaced", name);
      this.targets.set(partition, target);
      this.reorderings.delete(partition);
      const isReordering =
        !isReplacement &&
        target.length === partition.replicas.length &&
        target.every((id) => partition.replicas.includes(id));
      if (isReordering && this.term.environment.switches.reorderingEndsAtOnce) this.reorderings.add(partition);
      if (!(yield* this.isInSync(partition, target))) yield* this.addReplicas(partition, target);
    }
    yield* this.targets.size === 0 ? this.clearRequest() : this.finishThoseInSync();
  }

  /** A move that waits for one of these brokers is announced again, under a new leader epoch. */
  *resumeFor(brokerIds: readonly number[]): Task {
    for (const [partition, target] of this.targets) {
      const isWaiting =
        target.some((replica) => brokerIds.includes(replica)) && !(yield* this.isInSync(partition, target));
      if (isWaiting) yield* this.addReplicas(partition, target);
    }
    yield* this.finishThoseInSync();
  }

  /** Ends a move with these replicas, in sync or not. */
  *finish(partition: PartitionView, replicas: readonly number[]): Task {
    yield* this.removeOldReplicas(partition, replicas);
    this.targets.delete(partition);
    this.reorderings.delete(partition);
  }

  private *finishThoseInSync(): Task {
    for (const [partition, target] of this.targets) {
      if (!(yield* this.isInSync(partition, target))) continue;
      const holders = this.reorderings.has(partition) ? partition.replicas : this.lastReadIsr;
      for (const id of target) assert(holders.includes(id), "a reassignment ends before its replicas are in sync");
      yield* this.finish(partition, target);
      if (this.targets.size === 0) yield* this.clearRequest();
    }
  }

  private *isInSync(partition: PartitionView, target: readonly number[]): Task<boolean> {
    if (this.reorderings.has(partition)) return true;
    const { name } = partition;
    const state = yield* this.term.zk.get<LeaderAndIsr>(statePath(name), this.isrWatcher);
    this.lastReadIsr = state?.data.isr ?? [];
    return target.every((replica) => state?.data.isr.includes(replica));
  }

  /** A replica that only a replaced move was adding is deleted at once. */
  private *addReplicas(partition: PartitionView, target: readonly number[]): Task {
    const origin = originOf(partition);
    const unneeded = partition.addingReplicas.filter((id) => !target.includes(id));
    partition.replicas = [...new Set([...target, ...origin])];
    partition.addingReplicas = partition.replicas.filter((id) => !origin.includes(id));
    assert(
      origin.every((id) => partition.replicas.includes(id)),
      "a reassignment removed a replica as it began",
    );
    yield* this.storeAssignment(partition);
    yield* this.deleteReplicas(partition, unneeded);
    this.term.environment.context.probe("reassignment-under-way", partition.name);
    const { store, messenger } = this.term;
    yield* store.update([partition], ({ leader, isr }) => ({ leader, isr }));
    messenger.addLeaderAndIsr(partition.replicas, partition);
    messenger.flush();
  }

  private *removeOldReplicas(partition: PartitionView, target: readonly number[]): Task {
    const { view, changes, messenger } = this.term;
    const removed = partition.replicas.filter((replica) => !target.includes(replica));
    partition.replicas = target;
    partition.addingReplicas = [];
    yield* changes.elect([partition], ({ leader, isr }) =>
      electAmong(target.includes(leader) ? [leader, ...target] : target, isr, view.isLive),
    );
    if (removed.length > 0) this.term.environment.context.probe("old-replicas-being-removed", partition.name);
    yield* this.deleteReplicas(partition, removed);
    yield* this.storeAssignment(partition);
    messenger.sendMetadata([partition]);
  }

  private *deleteReplicas(partition: PartitionView, brokerIds: readonly number[]): Task {
    const { changes, messenger } = this.term;
    for (const brokerId of brokerIds) {
      yield* changes.takeReplicasOffline(brokerId, [partition]);
      messenger.addStopReplica(brokerId, partition, true);
    }
    messenger.flush();
  }

  /** Changes one partition's replicas in its topic's znode, keeping partitions that an operator has just added. */
  private *storeAssignment(partition: PartitionView): Task {
    const { zk, view, store } = this.term;
    const path = topicPath(partition.topic);
    const index = view.topics.get(partition.topic)?.indexOf(partition) ?? 0;
    for (;;) {
      const node = yield* zk.get<TopicZnode>(path);
      if (node === undefined) break;
      const data: TopicZnode = {
        replicas: node.data.replicas.with(index, partition.replicas),
        addingReplicas: { ...node.data.addingReplicas, [index]: partition.addingReplicas },
      };
      const [result] = yield* store.write([{ op: "set", path, data, version: node.version }]);
      if (result?.code === "OK") break;
    }
    this.term.invariants.stored(partition, partition.replicas);
  }

  private *clearRequest(): Task {
    yield* this.term.store.write([{ op: "delete", path: REASSIGN_PARTITIONS, version: this.requestVersion }]);
  }
}
