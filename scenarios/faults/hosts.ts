// The names of a run's hosts, by role. A role is resolved when the fault fires, from the state on record then.

import { brokerHost, type TopicPartition } from "../../model/protocol/names.ts";
import type { History } from "../../spec/history/history.ts";
import type { PARTITION_ROLES, Target } from "../plan/targets.ts";

export class Hosts {
  constructor(
    private readonly history: History,
    private readonly brokers: readonly string[],
    private readonly clients: readonly string[],
    private readonly backends: readonly string[],
    /** ZooKeeper, or KRaft's voters. */
    private readonly metadata: readonly string[],
  ) {}

  /** Every host that a fault can touch. */
  get everyone(): string[] {
    return [...this.brokers, ...this.clients, ...this.backends];
  }

  /** `subjects` are the nodes that the triggering event was about. */
  resolve(targets: readonly Target[], subjects: readonly string[]): string[] {
    return [...new Set(targets.flatMap((target) => this.resolveOne(target, subjects)))];
  }

  private resolveOne(target: Target, subjects: readonly string[]): readonly string[] {
    switch (target.role) {
      case "node":
        return [target.name];
      case "controller":
        return this.history.controller === undefined ? [] : [this.history.controller];
      case "brokers":
        return this.brokers;
      case "clients":
        return this.clients;
      case "metadata":
        return this.metadata;
      case "subject":
        return subjects.filter((name) => this.everyone.includes(name));
      default:
        return this.replicasInRole(target.role, target.partition).map(brokerHost);
    }
  }

  /** One follower is the first in the assignment that is in sync, or failing that the first of all. */
  private replicasInRole(role: (typeof PARTITION_ROLES)[number], name: TopicPartition): number[] {
    const partition = this.history.allPartitions.get(name);
    const state = partition?.state;
    if (partition === undefined || state === undefined) return [];
    if (role === "leader") return state.leader < 0 ? [] : [state.leader];
    const followers = partition.assignment.filter((brokerId) => brokerId !== state.leader);
    return role === "followers"
      ? followers
      : [...followers.filter((id) => state.isr.includes(id)), ...followers].slice(0, 1);
  }
}
