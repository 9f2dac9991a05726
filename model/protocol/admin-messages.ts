// The requests that only an admin client sends to a broker. Each is about one topic, group or broker.

import type { TopicOverrides } from "../config/log-config.ts";
import type { BrokerConfig } from "../config/settings.ts";
import type { ErrorName } from "./errors.ts";
import type { GroupProtocol, MemberAssignment, StatusResponse } from "./group-messages.ts";
import type { TopicPartition } from "./names.ts";

/** In place of a partition count or a replication factor: the broker's own default. */
export const BROKER_DEFAULT = -1;

export interface CreateTopicsRequest {
  readonly api: "CreateTopics";
  readonly topic: NewTopic;
  /** A client's settings, as text. The broker checks them, and puts them in the topic that it passes on. */
  readonly rawConfig?: Readonly<Record<string, string>>;
  readonly validateOnly?: boolean;
}

export interface DeleteTopicsRequest {
  readonly api: "DeleteTopics";
  readonly topic: string;
}

export interface CreatePartitionsRequest {
  readonly api: "CreatePartitions";
  readonly topic: string;
  /** The new total. */
  readonly count: number;
  readonly validateOnly?: boolean;
}

export type TopicChange = CreateTopicsRequest | DeleteTopicsRequest | CreatePartitionsRequest;

export interface ElectLeadersRequest {
  readonly api: "ElectLeaders";
  readonly electionType: "preferred" | "unclean";
  readonly partitions: readonly TopicPartition[];
}

/** The one error for an unclean election: how many of its partitions had no leader before it, and how many after. */
export function uncleanElectionError(leaderlessBefore: number, leaderlessAfter: number): ErrorName {
  if (leaderlessBefore === 0) return "ELECTION_NOT_NEEDED";
  return leaderlessAfter < leaderlessBefore ? "NONE" : "ELIGIBLE_LEADERS_NOT_AVAILABLE";
}

export interface AdminResponse<Api extends string> extends StatusResponse<Api> {
  readonly message?: string | undefined;
}

export interface DescribeConfigsRequest {
  readonly api: "DescribeConfigs";
  /** Null for the broker's own. */
  readonly topic: string | null;
}

export interface ConfigEntry {
  readonly name: string;
  readonly value: string | null;
  readonly isTopicsOwn: boolean;
}

export interface DescribeConfigsResponse extends StatusResponse<"DescribeConfigs"> {
  readonly entries: readonly ConfigEntry[];
}

export interface GroupIdRequest<Api extends string> {
  readonly api: Api;
  readonly groupId: string;
}

export interface DescribedMember {
  readonly memberId: string;
  readonly clientId: string;
  /** Both are known only while the group is stable. */
  readonly protocol: GroupProtocol | undefined;
  readonly assignment: MemberAssignment | undefined;
}

export interface DescribeGroupsResponse extends StatusResponse<"DescribeGroups"> {
  readonly state: string;
  readonly protocolType: string;
  readonly protocolName: string;
  readonly members: readonly DescribedMember[];
}

export interface ListGroupsRequest {
  readonly api: "ListGroups";
  /** None means any. */
  readonly states: readonly string[];
}

export interface ListGroupsResponse extends StatusResponse<"ListGroups"> {
  readonly groups: readonly { readonly groupId: string; readonly protocolType: string; readonly state: string }[];
}

export interface GroupAdminApis {
  DescribeGroups: [GroupIdRequest<"DescribeGroups">, DescribeGroupsResponse];
  ListGroups: [ListGroupsRequest, ListGroupsResponse];
  DeleteGroups: [GroupIdRequest<"DeleteGroups">, StatusResponse<"DeleteGroups">];
}

export interface ConfigApis {
  DescribeConfigs: [DescribeConfigsRequest, DescribeConfigsResponse];
}

/** The replicas of each of a topic's partitions. */
export type TopicAssignment = readonly (readonly number[])[];

/** The replicas that each partition is to end up with. */
export type Reassignments = Readonly<Record<TopicPartition, readonly number[]>>;

export interface NewTopic {
  readonly name: string;
  readonly partitions: number;
  /** The replication factor, or the assignment itself. */
  readonly replicas: number | TopicAssignment;
  readonly config: TopicOverrides;
}

export function withDefaultSizes(topic: NewTopic, config: BrokerConfig): NewTopic {
  const { partitions, replicas } = topic;
  return {
    ...topic,
    partitions: partitions === BROKER_DEFAULT ? config["num.partitions"] : partitions,
    replicas: replicas === BROKER_DEFAULT ? config["default.replication.factor"] : replicas,
  };
}
