// Routes each group request to the group's state, if this broker holds it. Follows GroupCoordinator.

import { msToUs } from "../../sim/time.ts";
import { internalTopic } from "../coordinator/internal-topics.ts";
import type { LocalWriter } from "../coordinator/local-writer.ts";
import { coordinatorError, Shards } from "../coordinator/shards.ts";
import type { ErrorName } from "../protocol/errors.ts";
import {
  type ConsumerGroupHeartbeatRequest,
  type GroupApis,
  JOIN_EPOCH,
  type JoinGroupRequest,
  type OffsetCommitRequest,
  type OffsetFetchRequest,
  type OffsetFetchResponse,
  UNKNOWN_MEMBER,
} from "../protocol/group-messages.ts";
import type { Response } from "../protocol/messages.ts";
import { NO_OFFSET } from "../protocol/names.ts";
import type { TxnOffsetCommitRequest } from "../protocol/transaction-messages.ts";
import { carries } from "../protocol/versions.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import type { MetadataCache } from "../replica/metadata-cache.ts";
import { type Group, joinRefusal } from "./group.ts";
import { GroupShard } from "./group-shard.ts";
import { heartbeat, join, leave, sync } from "./membership-requests.ts";

type GroupRequest = GroupApis[Exclude<keyof GroupApis, "FindCoordinator">][0] | TxnOffsetCommitRequest;
type CommitRequest = OffsetCommitRequest | TxnOffsetCommitRequest;

/** The default of `offset.metadata.max.bytes`. */
const MAX_METADATA_LENGTH = 4096;

export class GroupCoordinator {
  readonly shards: Shards<GroupShard>;
  private readonly environment: BrokerEnvironment;
  private readonly metadata: MetadataCache;

  constructor(hosted: HostedPartitions, writer: LocalWriter) {
    const { environment } = hosted;
    this.environment = environment;
    this.metadata = hosted.metadata;
    const { context, config } = environment;
    this.shards = new Shards(
      environment,
      internalTopic("group", config),
      (partition) => new GroupShard(hosted, writer, partition),
    );
    context.every(msToUs(config["offsets.retention.check.interval.ms"]), () => {
      for (const shard of this.shards.loaded.values()) shard.expire();
    });
  }

  handle(request: GroupRequest, respond: (response: Response) => void): void {
    const shard = this.shards.shardOf(request.groupId);
    const refusal = typeof shard === "string" ? shard : undefined;
    const group = typeof shard === "string" ? undefined : shard.entries.get(request.groupId)?.group;
    const isLoading = refusal === "COORDINATOR_LOAD_IN_PROGRESS";
    const absence = refusal ?? "UNKNOWN_MEMBER_ID";
    switch (request.api) {
      case "JoinGroup":
        this.join(shard, request, respond);
        return;
      case "SyncGroup":
        if (group !== undefined) sync(group, request, respond);
        else respond({ api: "SyncGroup", error: isLoading ? "REBALANCE_IN_PROGRESS" : absence, partitions: [] });
        return;
      case "Heartbeat":
        respond({ api: "Heartbeat", error: group ? heartbeat(group, request) : isLoading ? "NONE" : absence });
        return;
      case "LeaveGroup":
        respond({ api: "LeaveGroup", error: group ? leave(group, request) : absence });
        return;
      case "ConsumerGroupHeartbeat":
        this.consumerGroupHeartbeat(shard, request, respond);
        return;
      case "OffsetFetch":
        onceCommitted(shard, (error) => {
          const response = fetchOffsets(error === "NONE" ? shard : error, request);
          if (response.error === "NONE") this.reportFetch(request, response);
          respond(response);
        });
        return;
      default: {
        const receivedUs = this.environment.context.nowUs;
        this.commitKnown(shard, request, (error) => {
          if (error === "NONE") this.reportCommit(request, receivedUs);
          respond({ api: request.api, error });
        });
      }
    }
  }

  private reportCommit(request: CommitRequest, receivedUs: number): void {
    const { groupId: group, memberId, generationId: generation, offsets } = request;
    const producerId = request.api === "OffsetCommit" ? undefined : request.producerId;
    const { context } = this.environment;
    context.emit({ kind: "commit-answered", group, memberId, generation, producerId, offsets, receivedUs });
  }

  private reportFetch({ groupId: group, partitions }: OffsetFetchRequest, response: OffsetFetchResponse): void {
    const found = new Map(response.offsets.map(({ partition, offset }) => [partition, offset]));
    const offsets = (partitions ?? []).map((partition) => ({ partition, offset: found.get(partition) ?? NO_OFFSET }));
    this.environment.context.emit({ kind: "offsets-fetched", group, offsets });
  }

  /** Offsets of partitions that this broker has not heard of are refused, and the others are stored. */
  private commitKnown(shard: GroupShard | ErrorName, request: CommitRequest, done: (error: ErrorName) => void): void {
    const offsets = request.offsets.filter(({ partition }) => this.metadata.state(partition) !== undefined);
    if (request.offsets.length === 0) done("NONE");
    else if (offsets.some(({ metadata = "" }) => metadata.length > MAX_METADATA_LENGTH))
      done("OFFSET_METADATA_TOO_LARGE");
    else if (offsets.length === request.offsets.length || !this.environment.switches.brokerGroupCoordinator)
      commit(shard, request, done);
    else if (offsets.length === 0) done("UNKNOWN_TOPIC_OR_PARTITION");
    else
      commit(shard, { ...request, offsets }, (error) => done(error === "NONE" ? "UNKNOWN_TOPIC_OR_PARTITION" : error));
  }

  private consumerGroupHeartbeat(
    found: GroupShard | ErrorName,
    request: ConsumerGroupHeartbeatRequest,
    respond: (response: Response) => void,
  ): void {
    const { api, groupId } = request;
    const shard = this.environment.switches.consumerGroupProtocol ? found : "UNSUPPORTED_VERSION";
    const isKnown =
      typeof shard !== "string" && (request.memberEpoch === JOIN_EPOCH || shard.entries.get(groupId)?.consumerGroup);
    const outcome = isKnown
      ? shard.consumerGroup(groupId).heartbeat(request)
      : typeof shard === "string"
        ? shard
        : "GROUP_ID_NOT_FOUND";
    const { memberEpoch, assigned } = typeof outcome === "string" ? { memberEpoch: JOIN_EPOCH, assigned: [] } : outcome;
    const heartbeatIntervalMs = this.environment.config["group.consumer.heartbeat.interval.ms"];
    onceCommitted(typeof outcome === "string" ? outcome : shard, (error) =>
      respond({ api, error, memberEpoch, heartbeatIntervalMs, assignment: assigned }),
    );
  }

  private join(shard: GroupShard | ErrorName, request: JoinGroupRequest, respond: (response: Response) => void): void {
    const { config, switches } = this.environment;
    const { groupId, memberId, sessionTimeoutMs } = request;
    const isTimeoutValid =
      sessionTimeoutMs >= config["group.min.session.timeout.ms"] &&
      sessionTimeoutMs <= config["group.max.session.timeout.ms"];
    if (request.groupInstanceId !== null && !switches.staticMembership)
      respond(joinRefusal("UNSUPPORTED_VERSION", memberId));
    else if (groupId === "") respond(joinRefusal("INVALID_GROUP_ID", memberId));
    else if (typeof shard === "string") respond(joinRefusal(shard, memberId));
    else if (!isTimeoutValid) respond(joinRefusal("INVALID_SESSION_TIMEOUT", memberId));
    else if (memberId !== UNKNOWN_MEMBER && !shard.entries.has(groupId))
      respond(joinRefusal("UNKNOWN_MEMBER_ID", memberId));
    else join(shard.entry(groupId).group, request, respond);
  }
}

function onceCommitted(shard: GroupShard | ErrorName, done: (error: ErrorName) => void): void {
  if (typeof shard === "string") done(shard);
  else shard.writer.whenCommitted(shard.writer.inTime((error) => done(coordinatorError(error))));
}

function commit(shard: GroupShard | ErrorName, request: CommitRequest, done: (error: ErrorName) => void): void {
  const { group, consumerGroup } = (typeof shard === "string" ? undefined : shard.entries.get(request.groupId)) ?? {};
  const transaction = request.api === "OffsetCommit" ? undefined : request;
  const error =
    consumerGroup?.commitRefusal(request, transaction !== undefined) ??
    (request.api === "OffsetCommit" ? commitRefusal(group, request) : txnCommitRefusal(group, request));
  if (typeof shard === "string") done(shard);
  else if (error !== "NONE") done(error);
  else shard.storeOffsets(request.groupId, request.offsets, transaction, shard.writer.inTime(done));
}

/** A commit is accepted while a rebalance is being prepared, and counts as a heartbeat. */
function commitRefusal(group: Group | undefined, request: OffsetCommitRequest): ErrorName {
  if (request.generationId < 0 && (group === undefined || group.state === "Empty")) return "NONE";
  const member = group?.authenticate(request) ?? "ILLEGAL_GENERATION";
  if (typeof member === "string") return member;
  if (group?.state === "CompletingRebalance") return "REBALANCE_IN_PROGRESS";
  group?.touch(member);
  return "NONE";
}

/** Before KIP-447, or from an application that passes only the group's id, the request names no member, and nothing is checked. */
function txnCommitRefusal(group: Group | undefined, request: TxnOffsetCommitRequest): ErrorName {
  if (request.memberId === UNKNOWN_MEMBER && request.generationId < 0) return "NONE";
  const member = group?.authenticate(request) ?? "UNKNOWN_MEMBER_ID";
  return typeof member === "string" ? member : "NONE";
}

function fetchOffsets(shard: GroupShard | ErrorName, request: OffsetFetchRequest): OffsetFetchResponse {
  const { groupId, partitions: wanted } = request;
  const requireStable = request.requireStable && carries(request, "stableOffsetFetch");
  if (typeof shard === "string") return { api: "OffsetFetch", error: shard, offsets: [] };
  const stored = shard.entries.get(groupId)?.offsets;
  const partitions = wanted ?? [...(stored?.committed.keys() ?? [])];
  if (requireStable && partitions.some((partition) => stored?.hasPending(partition))) {
    return { api: "OffsetFetch", error: "UNSTABLE_OFFSET_COMMIT", offsets: [] };
  }
  const found = partitions.flatMap((partition) => stored?.committed.get(partition) ?? []);
  return {
    api: "OffsetFetch",
    error: "NONE",
    offsets: found.map(({ partition, offset, leaderEpoch, metadata }) => ({
      partition,
      offset,
      leaderEpoch,
      metadata,
    })),
  };
}
