// What an operator does with Kafka's command-line tools. The plan has checked that each action's fields are there.

import type { Admin } from "../../model/admin/admin.ts";
import { brokerResource, CLUSTER_DEFAULT, type ConfigResource } from "../../model/config/dynamic-config.ts";
import type { ErrorName } from "../../model/protocol/errors.ts";
import { type TopicPartition, topicOf } from "../../model/protocol/names.ts";
import { present } from "../../sim/assert.ts";
import type { Task } from "../../sim/task.ts";
import type { OperatorAction } from "../../spec/history/faults.ts";
import type { FaultPlan } from "../plan/fault-plan.ts";
import type { ServerPlan } from "../plan/server-plan.ts";
import { evacuation } from "./evacuation.ts";
import { ReplicaMoves } from "./replica-moves.ts";
import { POLL_US, type SystemUnderTest } from "./system-under-test.ts";

export class Operator {
  readonly moves: ReplicaMoves;
  /** The brokers that are being decommissioned. */
  private readonly leaving = new Set<number>();

  constructor(
    private readonly cluster: SystemUnderTest,
    /** Shuts a broker down for good. */
    private readonly retire: (fault: FaultPlan, name: string) => void,
  ) {
    this.moves = new ReplicaMoves(cluster);
  }

  /** `brokers` are those that the action is aimed at. */
  act(action: OperatorAction, fault: FaultPlan, brokers: readonly ServerPlan[], admin: Admin): Task<ErrorName> {
    const { spec, newTopic, reassignments, throttle, levels } = fault;
    switch (action) {
      case "create-topic":
        return admin.createTopic(present(newTopic, "the topic to create"));
      case "delete-topic":
        return admin.deleteTopic(present(spec.topic, "the topic"));
      case "add-partitions":
        return admin.addPartitions(present(spec.topic, "the topic"), present(spec.partitions, "the partition count"));
      case "reassign":
        return this.moves.carryOut(admin, present(reassignments, "the moves"), throttle);
      case "decommission":
        return this.decommission(fault, brokers, admin);
      case "move-controller":
        return present(admin.moveController?.(), "a way to move the controller");
      case "elect-preferred":
        return admin.electPreferred(chosenPartitions(fault, this.cluster.history.partitions));
      case "elect-unclean":
        return admin.electUnclean(chosenPartitions(fault, this.cluster.history.allPartitions));
      case "set-config":
        return this.setConfig(fault, brokers, admin);
      case "set-feature":
        return present(admin.updateFeatures?.(present(levels, "the levels")), "a way to change a feature");
    }
  }

  /** A topic that is created meanwhile can put replicas on the broker, so it looks again until there are none. */
  private *decommission(fault: FaultPlan, brokers: readonly ServerPlan[], admin: Admin): Task<ErrorName> {
    const { plan, history, operator } = this.cluster;
    const ids = brokers.map(({ id }) => id);
    for (const id of ids) this.leaving.add(id);
    for (;;) {
      const partitions = [...history.allPartitions.values()];
      if (!partitions.some(({ assignment }) => assignment.some((id) => ids.includes(id)))) break;
      const staying = plan.brokers.filter(({ id, name }) => !this.leaving.has(id) && this.isRunning(name));
      const planned = partitions.map(({ name, assignment }) => ({
        name,
        assignment: this.moves.targetOf(name) ?? assignment,
      }));
      const targets = evacuation(planned, ids, staying);
      if (targets !== undefined && Object.keys(targets).length === 0) {
        yield* operator.sleep(POLL_US);
        continue;
      }
      const error =
        targets === undefined
          ? "INVALID_REPLICATION_FACTOR"
          : yield* this.moves.carryOut(admin, targets, fault.throttle);
      if (error === "NONE") continue;
      for (const id of ids) this.leaving.delete(id);
      return error;
    }
    for (const { id, name } of brokers) {
      this.retire(fault, name);
      while (this.isRunning(name)) yield* operator.sleep(POLL_US);
      if (admin.unregisterBroker !== undefined) yield* admin.unregisterBroker(id);
    }
    return "NONE";
  }

  /** A broker's own config is sent to that very broker. */
  private *setConfig(
    { spec, configChanges = {} }: FaultPlan,
    brokers: readonly ServerPlan[],
    admin: Admin,
  ): Task<ErrorName> {
    if (spec.target === undefined) {
      const resource: ConfigResource = spec.topic === undefined ? CLUSTER_DEFAULT : { type: "topic", name: spec.topic };
      return yield* admin.alterConfigs(resource, configChanges);
    }
    for (const { id, name } of brokers) {
      const error = this.isRunning(name)
        ? yield* admin.alterConfigs(brokerResource(id), configChanges)
        : "REQUEST_TIMED_OUT";
      if (error !== "NONE") return error;
    }
    return "NONE";
  }

  private isRunning(name: string): boolean {
    return this.cluster.node(name).host.process !== undefined;
  }
}

function chosenPartitions({ spec, partition }: FaultPlan, all: ReadonlyMap<TopicPartition, unknown>): TopicPartition[] {
  if (partition !== undefined) return [partition];
  return [...all.keys()].filter((name) => topicOf(name) === (spec.topic ?? topicOf(name)));
}
