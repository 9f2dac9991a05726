// What groups and transactions need of the cluster: room for the internal topics.

import type { BrokerConfig, ProducerConfig } from "../../model/config/settings.ts";
import { coordinatorPartition, internalTopic } from "../../model/coordinator/internal-topics.ts";
import type { CoordinatorType } from "../../model/protocol/group-messages.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import { LIMITS } from "../schema/limits.ts";
import type { Scenario } from "../schema/scenario.ts";
import type { BrokerPlan } from "./cluster-plan.ts";
import type { ConsumerPlan } from "./consumer-plan.ts";
import type { ExternalClientPlan } from "./external-client-plan.ts";
import type { ProducerPlan } from "./producer-plan.ts";
import type { Review } from "./review.ts";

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
  group: { counts: ["offsets.topic.replication.factor"], partitions: "offsets.topic.num.partitions" },
  transaction: {
    counts: ["transaction.state.log.replication.factor", "transaction.state.log.min.isr"],
    partitions: "transaction.state.log.num.partitions",
  },
} as const;

export function writersOf({ producers, consumers }: Clients): Writer[] {
  return [...producers, ...consumers.flatMap(({ name, output }) => (output ? [{ name, ...output }] : []))];
}

/** The groups, or the transactional ids, that a broker coordinates. */
export function coordinatedKeys(type: CoordinatorType, clients: Clients, hasGroupCoordinator: boolean): string[] {
  const { consumers, externalClients = [] } = clients;
  if (type === "transaction")
    return writersOf(clients)
      .flatMap(({ config }) => config["transactional.id"] ?? [])
      .concat(externalClients.flatMap(({ transactionalIds }) => transactionalIds));
  return consumers
    .filter(({ config }) => hasGroupCoordinator || config["offsets.storage"] === "kafka")
    .flatMap(({ config }) => config["group.id"] ?? [])
    .concat(externalClients.flatMap(({ groups }) => groups));
}

export function partitionOfKey(type: CoordinatorType, key: string, brokers: readonly BrokerPlan[]): TopicPartition {
  return coordinatorPartition(internalTopic(type, brokers[0]?.config as BrokerConfig), key);
}

/**
 * Kafka's defaults for the internal topics need three brokers, and the server.properties that it
 * ships lowers them for one. In the same way, a default that a small cluster cannot meet is lowered.
 */
export function fitInternalTopics(
  scenario: Scenario,
  brokers: readonly BrokerPlan[],
  clients: Clients,
  review: Review,
): BrokerPlan[] {
  const configs = [
    scenario.config,
    ...(typeof scenario.brokers === "object" ? scenario.brokers.map(({ config }) => config) : []),
  ];
  const most = (key: keyof BrokerConfig): number => Math.max(...brokers.map(({ config }) => Number(config[key])));
  const lowered: Record<string, number> = {};
  for (const type of ["group", "transaction"] as const) {
    const isUsed = coordinatedKeys(type, clients, review.switches.brokerGroupCoordinator).length > 0;
    if (!isUsed && !clients.externalClients?.length) continue;
    const { counts, partitions } = KEYS[type];
    if (most(partitions) > LIMITS.partitions)
      review.refuse(["config", partitions], `is past the limit of ${LIMITS.partitions}`);
    if (brokers.some(({ config }) => config[partitions] !== most(partitions)))
      review.refuse(["brokers"], `${partitions} must be the same on every broker`);
    let room = brokers.length;
    for (const key of counts) {
      if (most(key) > room && configs.some((config) => config?.[key] !== undefined)) {
        review.refuse(["config", key], `is ${most(key)}, but there can be only ${room} replicas`);
      } else if (most(key) > room) {
        lowered[key] = room;
        if (isUsed) review.notes.add(`${key} is taken as ${room}: its default of ${most(key)} needs more replicas.`);
      }
      room = Math.min(room, most(key));
    }
  }
  if (Object.keys(lowered).length === 0) return [...brokers];
  return brokers.map((broker) => ({ ...broker, config: { ...broker.config, ...lowered } }));
}
