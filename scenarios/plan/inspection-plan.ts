import { OFFSETS_TOPIC, type TopicPartition, TRANSACTION_TOPIC, topicOf } from "../../model/protocol/names.ts";
import { NEVER_US } from "../../sim/time.ts";
import type { Path } from "../schema/errors.ts";
import type { InspectionSpec } from "../schema/scenario.ts";
import { unknownWord } from "../schema/spelling.ts";
import { durationUs } from "../schema/units.ts";
import { checkReplicaList } from "./cluster-plan.ts";
import type { ConsumerPlan } from "./consumer-plan.ts";
import type { Names } from "./names.ts";
import type { Review } from "./review.ts";
import type { ServerPlan } from "./server-plan.ts";

export interface InspectionPlan extends Omit<InspectionSpec, "at"> {
  /** NEVER_US stands for the end of the run. */
  readonly atUs: number;
  readonly partition?: TopicPartition;
}

export interface InspectionScope {
  readonly review: Review;
  readonly names: Names;
  readonly brokers: readonly ServerPlan[];
  readonly consumers: readonly ConsumerPlan[];
}

export function planInspection(
  { at, ...spec }: InspectionSpec,
  path: Path,
  { review, names, brokers, consumers }: InspectionScope,
): InspectionPlan {
  const { topic, group, partition, broker } = spec;
  const isKafkas = (name: string): boolean => name === OFFSETS_TOPIC || name === TRANSACTION_TOPIC;
  if ([topic, group, partition].filter((each) => each !== undefined).length !== 1)
    review.refuse(path, 'needs exactly one of "topic", "group" and "partition"');
  for (const field of ["broker", "offset"] as const)
    if (spec[field] !== undefined && partition === undefined) review.refuse([...path, field], 'needs a "partition"');
  if (topic !== undefined && !isKafkas(topic)) names.topic(topic, [...path, "topic"]);
  if (broker !== undefined) checkReplicaList([broker], [...path, "broker"], brokers, review);
  const groups = [...new Set(consumers.flatMap(({ config }) => config["group.id"] ?? []))];
  if (group !== undefined && !groups.includes(group))
    review.refuse([...path, "group"], unknownWord("group", group, groups));
  const isOwn = partition !== undefined && !isKafkas(topicOf(partition));
  return {
    ...spec,
    atUs: at === undefined ? NEVER_US : durationUs(at),
    partition: isOwn ? names.partition(partition, [...path, "partition"]) : partition,
  };
}
