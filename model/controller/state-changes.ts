// The steps from which the controller's reactions are built. Each records its decisions in
// ZooKeeper and then tells the brokers. Follows PartitionStateMachine and ReplicaStateMachine.

import { assert } from "../../sim/assert.ts";
import type { Task } from "../../sim/task.ts";
import type { Switches } from "../config/switches.ts";
import type { LeaderAndIsr } from "../protocol/control-messages.ts";
import type { ModelContext } from "../protocol/events.ts";
import type { ClusterView, PartitionView } from "./cluster-view.ts";
import { type ElectionResult, electForOffline, removeFromIsr } from "./election.ts";
import type { Messenger } from "./messenger.ts";
import type { StateStore } from "./state-store.ts";

export class StateChanges {
  constructor(
    private readonly context: ModelContext,
    private readonly switches: Switches,
    private readonly view: ClusterView,
    private readonly store: StateStore,
    private readonly messenger: Messenger,
  ) {}

  /** Gives a leader to every partition that has none, where the rules allow it. */
  *electForLeaderless(): Task {
    const { view } = this;
    yield* this.initializeNew();
    yield* this.elect(
      view.where(({ status }) => status === "offline"),
      ({ isr }, { replicas, config }) =>
        electForOffline(replicas, isr, view.isLive, config.uncleanLeaderElectionEnable),
    );
  }

  electUnclean(partitions: readonly PartitionView[]): Task {
    return this.elect(
      partitions,
      ({ isr }, { replicas }) => electForOffline(replicas, isr, this.view.isLive, true),
      true,
    );
  }

  /** `isForced` says that an operator has asked for an unclean election. */
  *elect(
    partitions: readonly PartitionView[],
    decide: (current: LeaderAndIsr, partition: PartitionView) => ElectionResult,
    isForced = false,
  ): Task {
    const checked = (current: LeaderAndIsr, partition: PartitionView): ElectionResult => {
      const result = decide(current, partition);
      if (result !== undefined) this.checkElection(partition, current, result, isForced);
      return result;
    };
    for (const { partition, changed } of yield* this.store.update(partitions, checked)) {
      if (!changed) continue;
      this.context.probe("state-written-and-unsent", partition.name);
      const recipients =
        partition.status === "offline" ? partition.replicas.filter(this.view.isLive) : partition.replicas;
      partition.status = "online";
      this.messenger.addLeaderAndIsr(recipients, partition);
    }
    this.messenger.flush();
  }

  /** Tells a broker its role in each of these partitions. */
  bringReplicasOnline(brokerId: number, partitions: readonly PartitionView[]): void {
    for (const partition of partitions) this.messenger.addLeaderAndIsr([brokerId], partition);
  }

  /** Stops a broker's replicas and takes them out of the ISR, which raises the leader epoch even if the leader stays. */
  *takeReplicasOffline(brokerId: number, partitions: readonly PartitionView[]): Task {
    for (const partition of partitions) this.messenger.addStopReplica(brokerId, partition, false);
    const outcomes = yield* this.store.update(partitions, (state, { config }) =>
      removeFromIsr(state, brokerId, this.switches.alwaysKeepLastIsrMember || !config.uncleanLeaderElectionEnable),
    );
    for (const { partition, current, changed } of outcomes) {
      assert(current.leader !== brokerId, "a replica that was taken offline still leads");
      assert(
        current.isr.length === 1 || !current.isr.includes(brokerId),
        "a replica that was taken offline is still in sync",
      );
      assert(
        current.isr.length > 0 || !this.switches.alwaysKeepLastIsrMember || !changed,
        "the controller took away an ISR's last member",
      );
      partition.leadership = { ...current, controllerEpoch: this.store.controllerEpoch };
      this.messenger.addLeaderAndIsr(
        partition.replicas.filter((replica) => replica !== brokerId),
        partition,
      );
    }
  }

  /** A new partition starts with its live replicas in sync, led by the first of them. */
  *initializeNew(): Task {
    const writes = this.view.uninitialized().flatMap((partition) => {
      const isr = partition.replicas.filter(this.view.isLive);
      const leader = isr[0];
      return leader === undefined
        ? []
        : [{ partition, next: { leader, leaderEpoch: 0, isr }, expectedVersion: undefined }];
    });
    for (const group of this.store.inGroups(writes)) {
      const clashed = yield* this.store.writeStates(group);
      for (const { partition, next } of group) {
        if (clashed.has(partition)) {
          this.context.emit({ kind: "state-exists", partition: partition.name });
          continue;
        }
        partition.status = "online";
        this.messenger.addLeaderAndIsr(next.isr, partition);
      }
    }
    this.messenger.flush();
  }

  private checkElection(
    { replicas, config }: PartitionView,
    current: LeaderAndIsr,
    { leader, isr }: NonNullable<ElectionResult>,
    isForced: boolean,
  ): void {
    const { brokers, shuttingDown } = this.view;
    assert(!shuttingDown.has(leader), "a broker that is shutting down was elected");
    if (this.switches.shutdownElectsInAssignmentOrder) {
      assert(brokers.has(leader), "a broker that is not registered was elected");
      assert(replicas.includes(leader), "a broker that is not a replica was elected");
    }
    assert(
      isr.every((id) => id === leader || current.isr.includes(id)),
      "an election put a follower into the ISR",
    );
    if (current.isr.includes(leader)) {
      assert(
        current.isr.every((id) => isr.includes(id) || !this.view.isLive(id)),
        "an election dropped a live member of the ISR",
      );
      return;
    }
    assert(
      isForced || config.uncleanLeaderElectionEnable,
      "a replica outside the ISR was elected though nothing allowed that",
    );
    assert(
      !replicas.some((id) => current.isr.includes(id) && this.view.isLive(id)),
      "a replica outside the ISR was elected over one in it",
    );
    assert(isr.length === 1, "an unclean election kept the old ISR");
  }
}
