// The requests that members of a consumer group send to its coordinator.

import type { Random } from "../../sim/random.ts";
import type { ErrorName } from "./errors.ts";
import type { TopicPartition } from "./names.ts";
import type { Bytes } from "./records.ts";
import type { Versioned } from "./versions.ts";

export const NO_GENERATION = -1;
export const UNKNOWN_MEMBER = "";

export function newMemberId(prefix: string, random: Random): string {
  return `${prefix}-${random
    .below(2 ** 32)
    .toString(16)
    .padStart(8, "0")}`;
}

export type CoordinatorType = "group" | "transaction";

/** A response that says nothing but how it went. */
export interface StatusResponse<Api extends string> {
  readonly api: Api;
  readonly error: ErrorName;
}

export interface FindCoordinatorRequest {
  readonly api: "FindCoordinator";
  readonly keyType: CoordinatorType;
  readonly key: string;
}

export interface FindCoordinatorResponse extends StatusResponse<"FindCoordinator"> {
  readonly nodeId: number;
}

/** Who a consumer takes itself to be. */
export interface GroupMetadata {
  readonly groupId: string;
  readonly generationId: number;
  readonly memberId: string;
  readonly groupInstanceId: string | null;
}

export interface MemberSubscription {
  readonly topics: readonly string[];
  /** What a sticky assignor should try to leave with the member, and the generation in which it got them. */
  readonly ownedPartitions: readonly TopicPartition[];
  readonly generationId: number;
  /** What a real client sent. A coordinator passes it on unchanged. */
  readonly bytes?: Bytes | undefined;
}

export interface MemberAssignment {
  readonly partitions: readonly TopicPartition[];
  /** What a real client sent. A coordinator passes it on unchanged. */
  readonly bytes?: Bytes | undefined;
}

export interface GroupProtocol {
  /** By default, `consumer`. */
  readonly type?: string;
  /** The name of an assignor. */
  readonly name: string;
  readonly subscription: MemberSubscription;
}

export interface JoinGroupRequest extends Omit<GroupMetadata, "generationId">, Versioned {
  readonly api: "JoinGroup";
  readonly clientId: string;
  readonly sessionTimeoutMs: number;
  readonly rebalanceTimeoutMs: number;
  /** In order of preference. */
  readonly protocols: readonly GroupProtocol[];
}

export interface JoinedMember {
  readonly memberId: string;
  readonly groupInstanceId: string | null;
  readonly subscription: MemberSubscription;
}

export interface JoinGroupResponse extends StatusResponse<"JoinGroup"> {
  readonly generationId: number;
  readonly protocolName: string;
  readonly leader: string;
  readonly memberId: string;
  /** Only the leader gets these. */
  readonly members: readonly JoinedMember[];
  /** Tells a static leader that has returned to a stable group to make no assignment. */
  readonly skipAssignment?: boolean;
}

export interface SyncGroupRequest extends GroupMetadata {
  readonly api: "SyncGroup";
  /** Only the leader sends these. */
  readonly assignments: readonly (MemberAssignment & { readonly memberId: string })[];
}

export interface SyncGroupResponse extends StatusResponse<"SyncGroup">, MemberAssignment {}

export interface HeartbeatRequest extends GroupMetadata {
  readonly api: "Heartbeat";
}

export interface LeaveGroupRequest extends GroupMetadata {
  readonly api: "LeaveGroup";
}

/** In place of a member epoch: the member is joining, is leaving, or is static and leaving for a while. */
export const JOIN_EPOCH = 0;
export const LEAVE_EPOCH = -1;
export const STATIC_LEAVE_EPOCH = -2;

/** KIP-848's one request. The member chooses its own id. */
export interface ConsumerGroupHeartbeatRequest extends Omit<GroupMetadata, "generationId"> {
  readonly api: "ConsumerGroupHeartbeat";
  readonly memberEpoch: number;
  readonly clientId: string;
  readonly rebalanceTimeoutMs: number;
  readonly topics: readonly string[];
  readonly serverAssignor: "uniform" | "range" | null;
  /** Null if they are as in its last heartbeat. */
  readonly ownedPartitions: readonly TopicPartition[] | null;
}

export interface ConsumerGroupHeartbeatResponse extends StatusResponse<"ConsumerGroupHeartbeat"> {
  readonly memberEpoch: number;
  readonly heartbeatIntervalMs: number;
  readonly assignment: readonly TopicPartition[];
}

export interface CommittedOffset {
  readonly partition: TopicPartition;
  /** The next offset to read. */
  readonly offset: number;
  readonly leaderEpoch: number;
  readonly metadata?: string | undefined;
}

export interface OffsetCommitRequest extends GroupMetadata {
  readonly api: "OffsetCommit";
  readonly offsets: readonly CommittedOffset[];
}

export interface OffsetFetchRequest extends Versioned {
  readonly api: "OffsetFetch";
  readonly groupId: string;
  /** Null asks for all. */
  readonly partitions: readonly TopicPartition[] | null;
  readonly requireStable: boolean;
}

export interface OffsetFetchResponse extends StatusResponse<"OffsetFetch"> {
  /** A partition with no offset is left out. */
  readonly offsets: readonly CommittedOffset[];
}

export interface GroupApis {
  FindCoordinator: [FindCoordinatorRequest, FindCoordinatorResponse];
  JoinGroup: [JoinGroupRequest, JoinGroupResponse];
  SyncGroup: [SyncGroupRequest, SyncGroupResponse];
  Heartbeat: [HeartbeatRequest, StatusResponse<"Heartbeat">];
  LeaveGroup: [LeaveGroupRequest, StatusResponse<"LeaveGroup">];
  ConsumerGroupHeartbeat: [ConsumerGroupHeartbeatRequest, ConsumerGroupHeartbeatResponse];
  OffsetCommit: [OffsetCommitRequest, StatusResponse<"OffsetCommit">];
  OffsetFetch: [OffsetFetchRequest, OffsetFetchResponse];
}
