// The faults of a scenario, with their times in microseconds and their names checked.

import type { NewTopic } from "../../model/protocol/admin-messages.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import { DATABASE_HOST } from "../../spec/history/faults.ts";
import type { Path } from "../schema/errors.ts";
import type { FaultSpec, Trigger } from "../schema/scenario.ts";
import type { TriggerName } from "../schema/triggers.ts";
import { durationUs } from "../schema/units.ts";
import { type BrokerPlan, checkReplicaList } from "./cluster-plan.ts";
import type { Names } from "./names.ts";
import type { Review } from "./review.ts";
import type { Target } from "./targets.ts";

export interface TriggerPlan {
  readonly event: TriggerName;
  readonly nodes: readonly Target[] | undefined;
  readonly partition: TopicPartition | undefined;
  readonly nth: number;
}

export interface FaultPlan {
  /** Its place in the scenario's list. */
  readonly index: number;
  readonly spec: FaultSpec;
  readonly atUs: number;
  readonly when: TriggerPlan | undefined;
  readonly afterUs: number;
  readonly forUs: number | undefined;
  readonly until: TriggerPlan | undefined;
  readonly targets: readonly Target[];
  /** Undefined means everything else. */
  readonly from: readonly Target[] | undefined;
  readonly partition: TopicPartition | undefined;
  readonly newTopic: NewTopic | undefined;
}

export interface FaultScope {
  readonly review: Review;
  readonly names: Names;
  readonly brokers: readonly BrokerPlan[];
  /** The topics that faults create, by the index of the fault. */
  readonly newTopics: ReadonlyMap<number, NewTopic>;
}

export function planFault(
  spec: FaultSpec,
  index: number,
  { review, names, brokers, newTopics }: FaultScope,
): FaultPlan {
  const at = (field: keyof FaultSpec): Path => ["faults", index, field];
  const target = spec.target ?? (spec.do === "rolling-restart" ? "brokers" : undefined);
  const targets = target === undefined ? [] : names.targets(target, at("target"));
  const from = spec.from === undefined ? undefined : names.targets(spec.from, at("from"));
  if (spec.when === undefined && [...targets, ...(from ?? [])].some(({ role }) => role === "subject")) {
    review.refuse(at("target"), '"subject" is the node that an event is about, so it needs "when"');
  }
  if (spec.do === "wipe" && targets.some(({ role }) => role === "metadata")) {
    review.refuse(
      at("target"),
      `${review.switches.kraft ? "the controller quorum" : "ZooKeeper"} is simulated as never losing data, so it cannot be wiped`,
    );
  }
  for (const each of targets) {
    const name = each.role === "node" ? each.name : each.role;
    if (spec.do === "wipe" && name === DATABASE_HOST && !names.consumers.has(name))
      review.refuse(at("target"), "the database is simulated as one that never loses data, so it cannot be wiped");
    const isConsumer = names.consumers.has(name) || name === "subject" || name === "clients";
    if ((spec.do === "seek" || spec.do === "pause-reading") && !isConsumer)
      review.refuse(at("target"), `${spec.do} needs a consumer`);
  }
  if (spec.topic !== undefined) names.topic(spec.topic, at("topic"));
  if (spec.do === "reassign") {
    if (typeof spec.replicas === "object") checkReplicaList(spec.replicas, at("replicas"), brokers, review);
    else review.refuse(at("replicas"), "must list the brokers, such as [2, 3, 4]");
  }
  return {
    index,
    spec,
    atUs: durationUs(spec.at ?? "0"),
    when: spec.when && planTrigger(spec.when, at("when"), names),
    afterUs: durationUs(spec.after ?? "0"),
    forUs: spec.for === undefined ? undefined : durationUs(spec.for),
    until: spec.until && planTrigger(spec.until, at("until"), names),
    targets,
    from,
    partition: spec.partition && names.partition(spec.partition, at("partition")),
    newTopic: newTopics.get(index),
  };
}

function planTrigger(trigger: Trigger, path: Path, names: Names): TriggerPlan {
  if (typeof trigger === "string") return planTrigger({ event: trigger }, path, names);
  return {
    event: trigger.event,
    nodes: trigger.node === undefined ? undefined : names.targets(trigger.node, [...path, "node"]),
    partition: trigger.partition && names.partition(trigger.partition, [...path, "partition"]),
    nth: trigger.nth ?? 1,
  };
}
