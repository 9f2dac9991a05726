// The brokers and topics of a scenario, with defaults filled in and Kafka's own checks applied.

import { brokerConfig, topicConfig } from "../../model/config/configs.ts";
import type { BrokerConfig } from "../../model/config/settings.ts";
import type { NewTopic } from "../../model/protocol/admin-messages.ts";
import { brokerHost, MAX_BROKER_ID } from "../../model/protocol/names.ts";
import type { Path } from "../schema/errors.ts";
import type { BrokerSpec, Scenario, TopicSpec } from "../schema/scenario.ts";
import { findWord, unknownWord } from "../schema/spelling.ts";
import type { Review } from "./review.ts";

const DEFAULT_BROKER_COUNT = 3;
const DEFAULT_VOTER_COUNT = 3;

export interface BrokerPlan {
  readonly id: number;
  readonly name: string;
  readonly config: BrokerConfig;
}

/** In the order in which they start. The first becomes the controller. */
export function planBrokers(scenario: Scenario, review: Review): BrokerPlan[] {
  const listed = scenario.brokers ?? DEFAULT_BROKER_COUNT;
  const specs =
    typeof listed === "number" ? Array.from({ length: listed }, (_, index): BrokerSpec => ({ id: index + 1 })) : listed;
  if (specs.length === 0) review.refuse(["brokers"], "there must be at least one broker");
  let common: BrokerConfig | undefined;
  const brokers = specs.map(({ id, rack, config }, index): BrokerPlan => {
    if (specs.findIndex((other) => other.id === id) < index)
      review.refuse(["brokers", index, "id"], `two brokers have the id ${id}`);
    const resolve = (): BrokerConfig =>
      brokerConfig(review.configOf([], scenario, [["brokers", index, "config"], config]));
    if (config === undefined) common ??= resolve();
    const values = config === undefined && common !== undefined ? common : resolve();
    return { id, name: brokerHost(id), config: rack === undefined ? values : { ...values, "broker.rack": rack } };
  });
  if (scenario.controller === undefined) return brokers;
  const names = brokers.map(({ name }) => name);
  const first = findWord(
    /^\d+$/.test(scenario.controller) ? `broker-${scenario.controller}` : scenario.controller,
    names,
  );
  if (first === undefined) review.refuse(["controller"], unknownWord("broker", scenario.controller, names));
  return [...brokers.filter(({ name }) => name === first), ...brokers.filter(({ name }) => name !== first)];
}

/** The node ids of KRaft's voters, the first leader first. A ZooKeeper cluster has none. */
export function planVoters(
  { controllers, controller }: Scenario,
  brokers: readonly BrokerPlan[],
  review: Review,
): number[] {
  if (!review.switches.kraft) {
    if (controllers !== undefined) review.notes.add('The cluster runs on ZooKeeper, so "controllers" is ignored.');
    return [];
  }
  if (typeof controllers !== "object")
    return Array.from({ length: controllers ?? DEFAULT_VOTER_COUNT }, (_, index) => MAX_BROKER_ID + index + 1);
  if (controllers.length === 0) review.refuse(["controllers"], "there must be at least one controller");
  else checkReplicaList(controllers, ["controllers"], brokers, review);
  if (controller !== undefined && !controllers.includes(brokers[0]?.id ?? -1))
    review.refuse(["controller"], 'must be one of "controllers"');
  return brokers.map(({ id }) => id).filter((id) => controllers.includes(id));
}

export function planTopic(
  name: string,
  spec: TopicSpec,
  path: Path,
  brokers: readonly BrokerPlan[],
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

export function checkReplicaList(
  ids: readonly number[],
  path: Path,
  brokers: readonly BrokerPlan[],
  review: Review,
): void {
  if (ids.length === 0) review.refuse(path, "a partition needs at least one replica");
  if (new Set(ids).size < ids.length) review.refuse(path, "names a broker twice");
  for (const id of ids) {
    if (brokers.some((broker) => broker.id === id)) continue;
    review.refuse(path, `unknown broker ${id}; the ids are ${brokers.map((broker) => broker.id).join(", ")}`);
  }
}
