// What a broker does for an admin client about topics: it checks a change, and passes it on to whoever makes it.
// Follows AdminManager on ZooKeeper, and the checks of ReplicationControlManager on KRaft.

import type { Task } from "../../sim/task.ts";
import { type TopicOverrides, topicSettings } from "../config/log-config.ts";
import { kafkaKeys } from "../config/resolve.ts";
import { settingsOfScope } from "../config/settings.ts";
import type { NewTopic } from "../protocol/admin-messages.ts";
import {
  type CreatePartitionsRequest,
  type CreateTopicsRequest,
  type DescribeConfigsRequest,
  type DescribeConfigsResponse,
  type TopicChange,
  withDefaultSizes,
} from "../protocol/admin-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { Response } from "../protocol/messages.ts";
import { isCoordinatorTopic, isLegalTopicName } from "../protocol/names.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";

/** KRaft's limit on the records of one operation. */
const MAX_PARTITIONS = 10_000;

/** Each returns undefined if the outcome is not known. */
export interface TopicRegistry {
  changeTopic(change: TopicChange): Task<ErrorName | undefined>;
  overridesOf(topic: string): Task<TopicOverrides | undefined>;
}

type Refusal = readonly [error: ErrorName, message: string];

export class AdminHandler {
  constructor(
    private readonly hosted: HostedPartitions,
    private readonly registry: TopicRegistry,
  ) {}

  *change(request: TopicChange): Task<Response> {
    const { api } = request;
    const { environment, metadata } = this.hosted;
    if (!environment.switches.kraft && metadata.controllerId !== environment.brokerId)
      return { api, error: "NOT_CONTROLLER" };
    const change = this.checked(request);
    if (!("api" in change)) return { api, error: change[0], message: change[1] };
    if (request.api !== "DeleteTopics" && request.validateOnly) return { api, error: "NONE" };
    return { api, error: (yield* this.registry.changeTopic(change)) ?? "REQUEST_TIMED_OUT" };
  }

  *describeConfigs({ api, topic }: DescribeConfigsRequest): Task<DescribeConfigsResponse> {
    const { environment, metadata } = this.hosted;
    if (topic !== null && metadata.describe(topic) === undefined)
      return { api, error: "UNKNOWN_TOPIC_OR_PARTITION", entries: [] };
    const own: Readonly<Record<string, unknown>> | undefined =
      topic === null ? {} : yield* this.registry.overridesOf(topic);
    if (own === undefined) return { api, error: "REQUEST_TIMED_OUT", entries: [] };
    const values = topic === null ? environment.config : topicSettings(environment.config, own);
    const entries = Object.entries(values).map(([name, value]) => ({
      name,
      value: value === null ? null : value === Number.MAX_SAFE_INTEGER ? "9223372036854775807" : String(value),
      isTopicsOwn: (own[name] ?? null) !== null,
    }));
    return { api, error: "NONE", entries };
  }

  private checked(request: TopicChange): TopicChange | Refusal {
    const name = request.api === "CreateTopics" ? request.topic.name : request.topic;
    if (isCoordinatorTopic(name)) return ["INVALID_REQUEST", `The simulator does not let a client change ${name}.`];
    if (request.api === "CreateTopics") return this.checkedCreation(request);
    if (request.api === "CreatePartitions") return this.checkedGrowth(request);
    const isAllowed = this.hosted.environment.config["delete.topic.enable"];
    return isAllowed ? request : ["TOPIC_DELETION_DISABLED", "delete.topic.enable is false."];
  }

  private checkedCreation({ api, topic, rawConfig = {} }: CreateTopicsRequest): TopicChange | Refusal {
    const { environment, metadata } = this.hosted;
    const { name } = topic;
    if (!isLegalTopicName(name))
      return ["INVALID_TOPIC_EXCEPTION", "A topic's name has 1 to 249 letters, digits, dots, underscores and hyphens."];
    if (metadata.describe(name) !== undefined) return ["TOPIC_ALREADY_EXISTS", `Topic '${name}' already exists.`];
    const config = parsedConfig(rawConfig);
    if (typeof config === "string") return ["INVALID_CONFIG", config];
    const filled = withDefaultSizes({ ...topic, config }, environment.config);
    return this.layoutRefusal(filled) ?? { api, topic: filled };
  }

  private layoutRefusal({ partitions, replicas }: NewTopic): Refusal | undefined {
    const known = this.hosted.metadata.knownBrokerIds;
    if (partitions < 1 || partitions > MAX_PARTITIONS)
      return ["INVALID_PARTITIONS", `A topic has from 1 to ${MAX_PARTITIONS} partitions.`];
    if (typeof replicas === "number")
      return replicas >= 1 && replicas <= known.length
        ? undefined
        : ["INVALID_REPLICATION_FACTOR", `${replicas} replicas cannot be placed on ${known.length} brokers.`];
    const isSound = (ids: readonly number[]): boolean =>
      ids.length > 0 &&
      ids.length === replicas[0]?.length &&
      new Set(ids).size === ids.length &&
      ids.every((id) => known.includes(id));
    return replicas.every(isSound)
      ? undefined
      : ["INVALID_REPLICA_ASSIGNMENT", `Each partition needs as many different brokers, out of ${known.join(", ")}.`];
  }

  private checkedGrowth(request: CreatePartitionsRequest): TopicChange | Refusal {
    const count = this.hosted.metadata.describe(request.topic)?.length;
    if (count === undefined) return ["UNKNOWN_TOPIC_OR_PARTITION", `Topic '${request.topic}' does not exist.`];
    return request.count > count && request.count <= MAX_PARTITIONS
      ? request
      : ["INVALID_PARTITIONS", `The topic has ${count} partitions, and can grow to at most ${MAX_PARTITIONS}.`];
  }
}

/** A real key that the model does not act on is kept as text. Returns what is wrong, if anything is. */
function parsedConfig(raw: Readonly<Record<string, string>>): TopicOverrides | string {
  const values: Record<string, unknown> = {};
  for (const [key, text] of Object.entries(raw)) {
    if (!kafkaKeys("topic").includes(key)) return `Unknown topic config name: ${key}`;
    if (key === "message.timestamp.type" && text.trim() !== "CreateTime")
      return `The simulator has no ${key} but CreateTime.`;
    const setting = settingsOfScope("topic")[key];
    values[key] = setting === undefined ? text : setting.parse(text.trim());
    if (values[key] === undefined) return `${key} must be ${setting?.expected}`;
  }
  return values;
}
