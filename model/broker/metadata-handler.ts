import { spawn, type Task } from "../../sim/task.ts";
import { coordinatorPartition, internalTopic } from "../coordinator/internal-topics.ts";
import { BROKER_DEFAULT, type NewTopic } from "../protocol/admin-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { FindCoordinatorRequest, FindCoordinatorResponse } from "../protocol/group-messages.ts";
import type { MetadataRequest, MetadataResponse, TopicMetadata } from "../protocol/messages.ts";
import { isCoordinatorTopic, isLegalTopicName, NO_BROKER, OFFSETS_TOPIC } from "../protocol/names.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { MetadataCache } from "../replica/metadata-cache.ts";

/** Returns undefined if the outcome is not known. */
export type TopicCreator = (topic: NewTopic) => Task<ErrorName | undefined>;

/** Answers from the broker's cache, and creates a topic that is asked for and missing, if it may. */
export class MetadataHandler {
  private readonly refusedTopics = new Set<string>();

  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly cache: MetadataCache,
    private readonly createTopic: TopicCreator,
  ) {}

  handle(request: MetadataRequest, respond: (response: MetadataResponse) => void): void {
    spawn(this.describe(request), respond);
  }

  /** A group's or a transactional id's coordinator is the leader of its partition of an internal topic. */
  findCoordinator(
    { keyType, key }: FindCoordinatorRequest,
    respond: (response: FindCoordinatorResponse) => void,
  ): void {
    const { config, switches } = this.environment;
    const topic = internalTopic(keyType, config);
    const partitions = this.cache.describe(topic.name);
    const name = coordinatorPartition(topic, key);
    const nodeId = partitions?.find(({ partition }) => partition === name)?.leaderId ?? NO_BROKER;
    const response = {
      api: "FindCoordinator",
      error: nodeId === NO_BROKER ? "COORDINATOR_NOT_AVAILABLE" : "NONE",
      nodeId,
    } as const;
    const liveCount = this.cache.brokers.length;
    const replicas =
      switches.offsetsTopicNeedsAllReplicas || liveCount === 0 ? topic.replicas : Math.min(topic.replicas, liveCount);
    const finish = (): void => respond(response);
    // A KRaft controller counts fenced brokers too, and its refusal does not reach the client.
    const usableCount = switches.kraft ? this.cache.knownBrokerIds.length : liveCount;
    if (partitions === undefined && replicas > usableCount) this.reportRefusal(topic.name, replicas);
    if (partitions !== undefined || (replicas > liveCount && !switches.kraft)) finish();
    else spawn(this.createTopic({ ...topic, replicas }), finish);
  }

  private reportRefusal(topic: string, replicationFactor: number): void {
    if (this.refusedTopics.has(topic)) return;
    this.refusedTopics.add(topic);
    this.environment.context.emit({ kind: "internal-topic-refused", topic, replicationFactor });
  }

  private *describe({ topics: names, allowAutoTopicCreation }: MetadataRequest): Task<MetadataResponse> {
    const topics: TopicMetadata[] = [];
    for (const name of names ?? this.cache.topicNames) {
      const partitions = this.cache.describe(name);
      if (partitions !== undefined) topics.push({ name, error: "NONE", partitions });
      else topics.push({ name, error: yield* this.createMissing(name, allowAutoTopicCreation), partitions: [] });
    }
    // On KRaft any broker forwards to the controller, so any is named as it.
    const { switches, brokerId } = this.environment;
    const controllerId = switches.kraft ? brokerId : this.cache.controllerId;
    return { api: "Metadata", brokers: this.cache.brokers, controllerId, topics };
  }

  private *createMissing(name: string, isAllowed: boolean): Task<ErrorName> {
    const { config, switches } = this.environment;
    // Both keys default to 1, which is taken to mean that the file does not set it.
    const own = (size: number): number =>
      size === 1 && switches.autoCreationUsesControllerDefaults ? BROKER_DEFAULT : size;
    if (!isLegalTopicName(name)) return "INVALID_TOPIC_EXCEPTION";
    if (!isAllowed || !config["auto.create.topics.enable"]) return "UNKNOWN_TOPIC_OR_PARTITION";
    const topic = isCoordinatorTopic(name)
      ? internalTopic(name === OFFSETS_TOPIC ? "group" : "transaction", config)
      : {
          name,
          partitions: own(config["num.partitions"]),
          replicas: own(config["default.replication.factor"]),
          config: {},
        };
    const error = yield* this.createTopic(topic);
    return error === "INVALID_REPLICATION_FACTOR" || error === "UNKNOWN_TOPIC_OR_PARTITION"
      ? error
      : "LEADER_NOT_AVAILABLE";
  }
}
