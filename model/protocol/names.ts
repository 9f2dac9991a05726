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

export function topicOf(partition: TopicPartition): string {
  return partition.slice(0, partition.lastIndexOf("-"));
}

export function indexOf(partition: TopicPartition): number {
  return Number(partition.slice(partition.lastIndexOf("-") + 1));
}

export function brokerHost(brokerId: number): string {
  return `broker-${brokerId}`;
}

/** A dedicated controller's node id is above this, and a broker's never is. */
export const MAX_BROKER_ID = 1_000_000;

/** The host of a broker, or of a dedicated controller. */
export function nodeHost(nodeId: number): string {
  return nodeId > MAX_BROKER_ID ? `controller-${nodeId - MAX_BROKER_ID}` : brokerHost(nodeId);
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
