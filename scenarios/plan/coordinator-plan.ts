// What groups and transactions need of the cluster: the internal topics.

import type { BrokerConfig, ProducerConfig } from "../../model/config/settings.ts";
import { coordinatorPartition, internalTopic } from "../../model/coordinator/internal-topics.ts";
import type { NewTopic } from "../../model/protocol/admin-messages.ts";
import type { CoordinatorType } from "../../model/protocol/group-messages.ts";
import { OFFSETS_TOPIC, type TopicPartition, TRANSACTION_TOPIC } from "../../model/protocol/names.ts";
import { LIMITS } from "../schema/limits.ts";
import type { ConsumerPlan } from "./consumer-plan.ts";
import type { ExternalClientPlan } from "./external-client-plan.ts";
import type { ProducerPlan } from "./producer-plan.ts";
import type { Review } from "./review.ts";
import type { ServerPlan } from "./server-plan.ts";

export interface Clients {
  readonly producers: readonly ProducerPlan[];
  readonly consumers: readonly ConsumerPlan[];
  readonly externalClients?: readonly ExternalClientPlan[];
}

/** A Kafka producer: an application's own, or a worker's. */
export interface Writer {
  readonly name: string;
  readonly topics: readonly string[];
  readonly config: ProducerConfig;
}

const KEYS = {
  group: {
    topic: OFFSETS_TOPIC,
    replicas: "offsets.topic.replication.factor",
    partitions: "offsets.topic.num.partitions",
  },
  transaction: {
    topic: TRANSACTION_TOPIC,
    replicas: "transaction.state.log.replication.factor",
    partitions: "transaction.state.log.num.partitions",
  },
} as const;

export function writersOf({ producers, consumers }: Clients): Writer[] {
  const writers: Writer[] = [...producers];
  for (const { name, output } of consumers)
    if (output) writers.push({ name, topics: [output.topic], config: output.config });
  return writers;
}

/** The groups, or the transactional ids, that a broker coordinates. */
export function coordinatedKeys(type: CoordinatorType, clients: Clients): string[] {
  const { consumers, externalClients = [] } = clients;
  if (type === "transaction")
    return writersOf(clients)
      .flatMap(({ config }) => config["transactional.id"] ?? [])
      .concat(externalClients.flatMap(({ transactionalIds }) => transactionalIds));
  return consumers
    .filter(({ config, profile }) => profile.switches.brokerGroupCoordinator || config["offsets.storage"] === "kafka")
    .flatMap(({ config }) => config["group.id"] ?? [])
    .concat(externalClients.flatMap(({ groups }) => groups));
}

export function partitionOfKey(type: CoordinatorType, key: string, brokers: readonly ServerPlan[]): TopicPartition {
  return coordinatorPartition(internalTopic(type, brokers[0]?.config as BrokerConfig), key);
}

function isUsed(type: CoordinatorType, clients: Clients): boolean {
  return coordinatedKeys(type, clients).length > 0 || Boolean(clients.externalClients?.length);
}

/** The internal topics that are not listed, and that the cluster made before any of its brokers went down. */
export function earlierInternalTopics(
  brokers: readonly ServerPlan[],
  clients: Clients,
  topics: readonly NewTopic[],
  { switches }: Review,
): NewTopic[] {
  if (!brokers.some(({ isDown }) => isDown)) return [];
  return (["group", "transaction"] as const).flatMap((type) => {
    const topic = internalTopic(type, brokers[0]?.config as BrokerConfig);
    const isRefused = topic.replicas > brokers.length && switches.offsetsTopicNeedsAllReplicas;
    if (!isUsed(type, clients) || isRefused || topics.some(({ name }) => name === topic.name)) return [];
    return { ...topic, replicas: Math.min(topic.replicas, brokers.length) };
  });
}

/** An internal topic that needs more brokers than there are is no error. The run shows what Kafka does about it. */
export function checkInternalTopics(
  brokers: readonly ServerPlan[],
  clients: Clients,
  topics: readonly NewTopic[],
  review: Review,
): void {
  const { offsetsTopicNeedsAllReplicas } = review.switches;
  for (const type of ["group", "transaction"] as const) {
    if (!isUsed(type, clients)) continue;
    const { replicas, partitions } = KEYS[type];
    const partitionCounts = brokers.map(({ config }) => config[partitions]);
    if (Math.max(...partitionCounts) > LIMITS.partitions)
      review.refuse(["config", partitions], `is past the limit of ${LIMITS.partitions}`);
    if (new Set(partitionCounts).size > 1) review.refuse(["brokers"], `${partitions} must be the same on every broker`);
    const fewest = Math.min(...brokers.map(({ config }) => config[replicas]));
    const exists = topics.some(({ name }) => name === KEYS[type].topic);
    if (fewest > brokers.length && offsetsTopicNeedsAllReplicas && !exists)
      review.notes.add(
        `${replicas} is ${fewest}, which is more than there are brokers. As in Kafka, no ${type} can have a coordinator.`,
      );
  }
}
