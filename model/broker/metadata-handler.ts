import { spawn, type Task } from "../../sim/task.ts";
import type { Admin } from "../admin/admin.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { MetadataRequest, MetadataResponse, TopicMetadata } from "../protocol/messages.ts";
import { unlessExpired } from "../zookeeper/client.ts";
import type { BrokerEnvironment } from "./environment.ts";
import type { MetadataCache } from "./metadata-cache.ts";

/** Answers from the broker's cache, and creates a topic that is asked for and missing, if it may. */
export class MetadataHandler {
  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly cache: MetadataCache,
    private readonly admin: Admin,
  ) {}

  handle(request: MetadataRequest, respond: (response: MetadataResponse) => void): void {
    spawn(this.describe(request), respond);
  }

  private *describe({ topics: names, allowAutoTopicCreation }: MetadataRequest): Task<MetadataResponse> {
    const topics: TopicMetadata[] = [];
    for (const name of names) {
      const partitions = this.cache.describe(name);
      if (partitions !== undefined) topics.push({ name, error: "NONE", partitions });
      else topics.push({ name, error: yield* this.createMissing(name, allowAutoTopicCreation), partitions: [] });
    }
    return { api: "Metadata", brokers: this.cache.brokers, controllerId: this.cache.controllerId, topics };
  }

  private *createMissing(name: string, isAllowed: boolean): Task<ErrorName> {
    const { config } = this.environment;
    if (!isAllowed || !config["auto.create.topics.enable"]) return "UNKNOWN_TOPIC_OR_PARTITION";
    const topic = {
      name,
      partitions: config["num.partitions"],
      replicas: config["default.replication.factor"],
      config: {},
    };
    const error = yield* unlessExpired(this.admin.createTopic(topic));
    return error === "INVALID_REPLICATION_FACTOR" ? error : "LEADER_NOT_AVAILABLE";
  }
}
