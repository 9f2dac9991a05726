import { memoized } from "../../sim/memoized.ts";

/** A partition's full name, such as `orders-0`. It is also the name of its folder on a broker's disk. */
export type TopicPartition = string;

/** The id of "no leader", and of "not a replica" in a request. */
export const NO_BROKER = -1;
export const NO_EPOCH = -1;
export const NO_OFFSET = -1;

export const ZOOKEEPER_HOST = "zookeeper";

export const OFFSETS_TOPIC = "__consumer_offsets";
export const TRANSACTION_TOPIC = "__transaction_state";

/** Takes a topic or a partition. */
export function isInternal(name: string): boolean {
  return name.startsWith("__");
}

/** Only brokers write to these. */
export function isCoordinatorTopic(topic: string): boolean {
  return topic === OFFSETS_TOPIC || topic === TRANSACTION_TOPIC;
}

/** The name of KRaft's own log is taken. */
export function isLegalTopicName(name: string): boolean {
  return /^[\w.-]{1,249}$/.test(name) && !/^(\.\.?|__proto__|__cluster_metadata)$/.test(name);
}

export function topicPartition(topic: string, index: number): TopicPartition {
  return `${topic}-${index}`;
}

/** More than the largest cluster has. */
const MAX_PARSED_PARTITIONS = 2 ** 17;

// Names are keys of maps on every path, and a string that is made afresh has to be hashed afresh.
const partsOf = memoized((partition: TopicPartition) => {
  const dash = partition.lastIndexOf("-");
  return { topic: partition.slice(0, dash), index: Number(partition.slice(dash + 1)) };
}, MAX_PARSED_PARTITIONS);

export function topicOf(partition: TopicPartition): string {
  return partsOf(partition).topic;
}

export function indexOf(partition: TopicPartition): number {
  return partsOf(partition).index;
}

export const brokerHost: (brokerId: number) => string = memoized((brokerId) => `broker-${brokerId}`);

/** A dedicated controller's node id is above this, and a broker's never is. */
export const MAX_BROKER_ID = 1_000_000;

const controllerHost = memoized((nodeId: number) => `controller-${nodeId - MAX_BROKER_ID}`);

/** The host of a broker, or of a dedicated controller. */
export function nodeHost(nodeId: number): string {
  return nodeId > MAX_BROKER_ID ? controllerHost(nodeId) : brokerHost(nodeId);
}

/** Where a KRaft controller listens. A combined node's broker listens on the default port. */
export const CONTROLLER_PORT = 1;
export const TLS_PORT = 2;

/** The port of a broker's listener for a security protocol. Only whether it encrypts makes a difference. */
export function listenerPort(securityProtocol: string): number | undefined {
  return securityProtocol.endsWith("SSL") ? TLS_PORT : undefined;
}

/** The folder of KRaft's own log. */
export const METADATA_PARTITION = "__cluster_metadata-0";
