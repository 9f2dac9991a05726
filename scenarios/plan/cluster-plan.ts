// The topics of a scenario, with defaults filled in and Kafka's own checks applied.

import { topicConfig } from "../../model/config/configs.ts";
import { releaseHasKey } from "../../model/config/resolve.ts";
import { type BrokerConfig, modelsKey } from "../../model/config/settings.ts";
import { internalTopic } from "../../model/coordinator/internal-topics.ts";
import type { NewTopic } from "../../model/protocol/admin-messages.ts";
import {
  isCoordinatorTopic,
  isInternal,
  OFFSETS_TOPIC,
  type TopicPartition,
  topicPartition,
} from "../../model/protocol/names.ts";
import type { Path } from "../schema/errors.ts";
import type { Scenario, TopicSpec } from "../schema/scenario.ts";
import type { Review } from "./review.ts";

interface Broker {
  readonly id: number;
  readonly config: BrokerConfig;
}

export function planTopic(
  name: string,
  spec: TopicSpec,
  path: Path,
  brokers: readonly Broker[],
  review: Review,
): NewTopic {
  const defaults = defaultsOf(name, (brokers[0] as Broker).config);
  const replicas = spec.replicas ?? defaults.replicas;
  const source = review.configSource([[...path, "config"], spec.config]);
  const own = topicConfig(source);
  // The model does not act on these, but a broker describes them.
  const others = [...source.raw].filter(
    ([key]) => !modelsKey("topic", key) && releaseHasKey(review.release, "topic", key),
  );
  const inherited = Object.entries(defaults.config).filter(([key]) => own[key as keyof typeof own] === null);
  const config = { ...own, ...Object.fromEntries([...inherited, ...others]) };
  if (isInternal(name) && !(isCoordinatorTopic(name) && path[0] === "topics"))
    review.refuse(path, "names that start with two underscores are kept for Kafka's own topics");
  if (typeof replicas === "number") {
    if (replicas > brokers.length)
      review.refuse(
        [...path, "replicas"],
        `${replicas} replicas need ${replicas} brokers, and there are ${brokers.length}`,
      );
    const racks = brokers.map(({ config }) => config["broker.rack"]);
    if (review.switches.rackAwarePlacement && !review.switches.kraft && racks.includes(null) && racks.some(Boolean)) {
      review.refuse(["brokers"], "to place replicas, Kafka needs a rack for every broker or for none");
    }
    return { name, partitions: spec.partitions ?? defaults.partitions, replicas, config };
  }
  if (replicas.length === 0) review.refuse([...path, "replicas"], "lists no partitions");
  if ((spec.partitions ?? replicas.length) !== replicas.length) {
    review.refuse([...path, "partitions"], `is ${spec.partitions}, but "replicas" lists ${replicas.length}`);
  }
  for (const [index, ids] of replicas.entries()) {
    checkReplicaList(ids, [...path, "replicas", index], brokers, review);
    // Only a reassignment makes them differ, so Kafka creates no such topic.
    if (ids.length !== replicas[0]?.length && path[0] !== "topics")
      review.refuse([...path, "replicas", index], "every partition must have the same number of replicas");
  }
  return { name, partitions: replicas.length, replicas, config };
}

export function planIsrs(topics: Scenario["topics"], review: Review): Map<TopicPartition, readonly number[]> {
  const isrs = new Map<TopicPartition, readonly number[]>();
  for (const [name, { replicas, isr = {} }] of Object.entries(topics)) {
    for (const [index, ids] of Object.entries(isr)) {
      const complaint = complaintAboutIsr(ids, Number(index), replicas);
      if (complaint !== undefined) review.refuse(["topics", name, "isr", index], complaint);
      isrs.set(topicPartition(name, Number(index)), ids);
    }
  }
  return isrs;
}

function complaintAboutIsr(ids: readonly number[], index: number, replicas: TopicSpec["replicas"]): string | undefined {
  if (typeof replicas !== "object")
    return 'needs "replicas" to list the brokers of each partition, such as [[1, 2, 3]]';
  const own = replicas[index];
  if (own === undefined) return `there is no partition ${index}: the last is ${replicas.length - 1}`;
  if (ids.length === 0)
    return 'names no broker; for a partition with no leader, name its last leader, and give that broker "down: true"';
  if (new Set(ids).size < ids.length) return "names a broker twice";
  const stranger = ids.find((id) => !own.includes(id));
  return stranger === undefined
    ? undefined
    : `broker ${stranger} is not one of the partition's replicas, ${own.join(", ")}`;
}

function defaultsOf(name: string, config: BrokerConfig): Omit<NewTopic, "name"> {
  if (isCoordinatorTopic(name)) return internalTopic(name === OFFSETS_TOPIC ? "group" : "transaction", config);
  return { partitions: config["num.partitions"], replicas: config["default.replication.factor"], config: {} };
}

/** The most replicas that any of a topic's partitions has. */
export function replicationFactorOf(replicas: NewTopic["replicas"]): number {
  return typeof replicas === "number" ? replicas : replicas.reduce((most, { length }) => Math.max(most, length), 1);
}

export function checkReplicaList(ids: readonly number[], path: Path, brokers: readonly Broker[], review: Review): void {
  if (ids.length === 0) review.refuse(path, "a partition needs at least one replica");
  if (new Set(ids).size < ids.length) review.refuse(path, "names a broker twice");
  for (const id of ids) {
    if (brokers.some((broker) => broker.id === id)) continue;
    review.refuse(path, `unknown broker ${id}; the ids are ${brokers.map((broker) => broker.id).join(", ")}`);
  }
}
