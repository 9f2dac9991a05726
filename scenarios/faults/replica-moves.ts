// Reassignments, done as kafka-reassign-partitions does them: set the throttle, start the moves, wait until they
// have finished, and clear the throttle.

import type { Admin } from "../../model/admin/admin.ts";
import { brokerResource, type ConfigChanges, type ConfigResource } from "../../model/config/dynamic-config.ts";
import type { Reassignments } from "../../model/protocol/admin-messages.ts";
import type { ErrorName } from "../../model/protocol/errors.ts";
import { brokerHost, indexOf, type TopicPartition, topicOf } from "../../model/protocol/names.ts";
import { groupBy, sameItems } from "../../sim/collections.ts";
import type { Task } from "../../sim/task.ts";
import { POLL_US, type SystemUnderTest } from "./system-under-test.ts";

interface Move {
  readonly partition: TopicPartition;
  readonly target: readonly number[];
  /** The brokers that had a replica before, and those that get one. */
  readonly sources: readonly number[];
  readonly destinations: readonly number[];
}

export class ReplicaMoves {
  /** The brokers that were down when a throttle was to be set on them. */
  readonly unthrottled = new Set<string>();
  /** A partition's later move takes the place of its earlier one. */
  private readonly underWay = new Map<TopicPartition, Move>();
  /** What a throttle has set, by resource. */
  private readonly throttled = new Map<string, readonly [ConfigResource, ConfigChanges]>();

  constructor(private readonly cluster: SystemUnderTest) {}

  targetOf(partition: TopicPartition): readonly number[] | undefined {
    return this.underWay.get(partition)?.target;
  }

  *carryOut(admin: Admin, targets: Reassignments, bytesPerSecond: number | undefined): Task<ErrorName> {
    const { history, operator } = this.cluster;
    const moves = Object.entries(targets).map(([partition, target]): Move => {
      const sources = this.underWay.get(partition)?.sources ?? history.allPartitions.get(partition)?.assignment ?? [];
      return { partition, target, sources, destinations: target.filter((id) => !sources.includes(id)) };
    });
    for (const move of moves) this.underWay.set(move.partition, move);
    if (bytesPerSecond !== undefined) yield* this.throttle(admin, bytesPerSecond);
    const error = yield* admin.reassign(targets);
    const isOwn = (move: Move): boolean => this.underWay.get(move.partition) === move;
    for (let left = moves; error === "NONE" && left.length > 0; ) {
      yield* operator.sleep(POLL_US);
      left = left.filter((move) => isOwn(move) && !this.hasFinished(move));
    }
    for (const move of moves.filter(isOwn)) this.underWay.delete(move.partition);
    if (this.underWay.size === 0) yield* this.clearThrottle(admin);
    return error;
  }

  private hasFinished({ partition, target, destinations }: Move): boolean {
    const { assignment, state } = this.cluster.history.allPartitions.get(partition) ?? {};
    if (assignment === undefined) return true;
    return sameItems(assignment, target) && destinations.every((id) => state?.isr.includes(id));
  }

  /** It covers every move that is under way, on the brokers that have the data and on those that get it. */
  private *throttle(admin: Admin, bytesPerSecond: number): Task {
    const moves = [...this.underWay.values()];
    const replicas = (own: readonly Move[], side: "sources" | "destinations"): string[] =>
      own.flatMap((move) => move[side].map((id) => `${indexOf(move.partition)}:${id}`));
    const topics = Array.from(
      groupBy(moves, ({ partition }) => topicOf(partition)),
      ([name, own]) => {
        const changes = {
          "leader.replication.throttled.replicas": replicas(own, "sources"),
          "follower.replication.throttled.replicas": replicas(own, "destinations"),
        };
        return [{ type: "topic", name }, changes] as const;
      },
    );
    const rates = {
      "leader.replication.throttled.rate": bytesPerSecond,
      "follower.replication.throttled.rate": bytesPerSecond,
    };
    const involved = new Set(moves.flatMap(({ sources, destinations }) => [...sources, ...destinations]));
    const brokerIds = [...involved].filter((id) => this.cluster.node(brokerHost(id)).host.process !== undefined);
    for (const id of involved) if (!brokerIds.includes(id)) this.unthrottled.add(brokerHost(id));
    for (const [resource, changes] of [...topics, ...brokerIds.map((id) => [brokerResource(id), rates] as const)]) {
      this.throttled.set(`${resource.type} ${resource.name}`, [resource, changes]);
      yield* admin.alterConfigs(resource, changes);
    }
  }

  private *clearThrottle(admin: Admin): Task {
    for (const [key, [resource, changes]] of this.throttled) {
      if (this.underWay.size > 0) return;
      this.throttled.delete(key);
      yield* admin.alterConfigs(resource, Object.fromEntries(Object.keys(changes).map((name) => [name, null])));
    }
  }
}
