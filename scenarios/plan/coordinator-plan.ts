// What groups and transactions need of the cluster: the internal topics.

import type { BrokerConfig, ProducerConfig } from "../../model/config/settings.ts";
import { coordinatorPartition, internalTopic } from "../../model/coordinator/internal-topics.ts";
import type { CoordinatorType } from "../../model/protocol/group-messages.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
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
  readonly topic: string;
  readonly config: ProducerConfig;
}

const KEYS = {
  group: { replicas: "offsets.topic.replication.factor", partitions: "offsets.topic.num.partitions" },
  transaction: {
    replicas: "transaction.state.log.replication.factor",
    partitions: "transaction.state.log.num.partitions",
  },
} as const;

export function writersOf({ producers, consumers }: Clients): Writer[] {
  return [...producers, ...consumers.flatMap(({ name, output }) => (output ? [{ name, ...output }] : []))];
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

/** An internal topic that needs more brokers than there are is no error. The run shows what Kafka does about it. */
export function checkInternalTopics(brokers: readonly ServerPlan[], clients: Clients, review: Review): void {
  const { offsetsTopicNeedsAllReplicas } = review.switches;
  for (const type of ["group", "transaction"] as const) {
    if (coordinatedKeys(type, clients).length === 0 && !clients.externalClients?.length) continue;
    const { replicas, partitions } = KEYS[type];
    const partitionCounts = brokers.map(({ config }) => config[partitions]);
    if (Math.max(...partitionCounts) > LIMITS.partitions)
      review.refuse(["config", partitions], `is past the limit of ${LIMITS.partitions}`);
    if (new Set(partitionCounts).size > 1) review.refuse(["brokers"], `${partitions} must be the same on every broker`);
    const fewest = Math.min(...brokers.map(({ config }) => config[replicas]));
    if (fewest > brokers.length && offsetsTopicNeedsAllReplicas)
      review.notes.add(
        `${replicas} is ${fewest}, which is more than there are brokers. As in Kafka, no ${type} can have a coordinator.`,
      );
  }
}
