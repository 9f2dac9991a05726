// What Kafka's command-line tools can do to a cluster, on ZooKeeper or on KRaft.

import type { Task } from "../../sim/task.ts";
import type { ClusterLevels } from "../config/cluster-levels.ts";
import type { ConfigChanges, ConfigResource } from "../config/dynamic-config.ts";
import type { NewTopic, Reassignments } from "../protocol/admin-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { TopicPartition } from "../protocol/names.ts";

export interface Admin {
  createTopic(topic: NewTopic): Task<ErrorName>;
  deleteTopic(topic: string): Task<ErrorName>;
  /** Raises the topic's partition count to the total given. */
  addPartitions(topic: string, total: number): Task<ErrorName>;
  electPreferred(partitions: readonly TopicPartition[]): Task<ErrorName>;
  electUnclean(partitions: readonly TopicPartition[]): Task<ErrorName>;
  alterConfigs(resource: ConfigResource, changes: ConfigChanges): Task<ErrorName>;
  reassign(reassignments: Reassignments): Task<ErrorName>;
  /** Forces a controller election. KRaft has no tool for that. */
  moveController?(): Task<ErrorName>;
  /** Only KRaft has feature levels, and keeps a broker on record once it has stopped. */
  updateFeatures?(levels: ClusterLevels): Task<ErrorName>;
  unregisterBroker?(brokerId: number): Task<ErrorName>;
  /** Writes a record that changes nothing. On KRaft, that tells parked fetches of what has been committed. */
  touch?(): Task<ErrorName>;
  close(): void;
}
