// The topics of a scenario, with defaults filled in and Kafka's own checks applied.

import { topicConfig } from "../../model/config/configs.ts";
import type { BrokerConfig } from "../../model/config/settings.ts";
import type { NewTopic } from "../../model/protocol/admin-messages.ts";
import type { Path } from "../schema/errors.ts";
import type { TopicSpec } from "../schema/scenario.ts";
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
  const defaults = brokers[0]?.config;
  const replicas = spec.replicas ?? defaults?.["default.replication.factor"] ?? 1;
  const config = topicConfig(review.configSource([[...path, "config"], spec.config]));
  if (name.startsWith("__"))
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
    return { name, partitions: spec.partitions ?? defaults?.["num.partitions"] ?? 1, replicas, config };
  }
  if (replicas.length === 0) review.refuse([...path, "replicas"], "lists no partitions");
  if ((spec.partitions ?? replicas.length) !== replicas.length) {
    review.refuse([...path, "partitions"], `is ${spec.partitions}, but "replicas" lists ${replicas.length}`);
  }
  for (const [index, ids] of replicas.entries()) {
    checkReplicaList(ids, [...path, "replicas", index], brokers, review);
    if (ids.length !== replicas[0]?.length)
      review.refuse([...path, "replicas", index], "every partition must have the same number of replicas");
  }
  return { name, partitions: replicas.length, replicas, config };
}

export function checkReplicaList(ids: readonly number[], path: Path, brokers: readonly Broker[], review: Review): void {
  if (ids.length === 0) review.refuse(path, "a partition needs at least one replica");
  if (new Set(ids).size < ids.length) review.refuse(path, "names a broker twice");
  for (const id of ids) {
    if (brokers.some((broker) => broker.id === id)) continue;
    review.refuse(path, `unknown broker ${id}; the ids are ${brokers.map((broker) => broker.id).join(", ")}`);
  }
}
