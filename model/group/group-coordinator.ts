// Routes each group request to the group's state, if this broker holds it. Follows GroupCoordinator.

import { assert } from "../../sim/assert.ts";
import { msToUs } from "../../sim/time.ts";
import { internalTopic } from "../coordinator/internal-topics.ts";
import type { LocalWriter } from "../coordinator/local-writer.ts";
import { Shards } from "../coordinator/shards.ts";
import type { ErrorName } from "../protocol/errors.ts";
import {
  type CommittedOffset,
  type ConsumerGroupHeartbeatRequest,
  type GroupApis,
  JOIN_EPOCH,
  type JoinGroupRequest,
  newMemberId,
  type OffsetFetchRequest,
  type OffsetFetchResponse,
  UNKNOWN_MEMBER,
} from "../protocol/group-messages.ts";
import type { Response } from "../protocol/messages.ts";
import { NO_OFFSET } from "../protocol/names.ts";
import type { TxnOffsetCommitRequest } from "../protocol/transaction-messages.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import type { MetadataCache } from "../replica/metadata-cache.ts";
import type { ConsumerGroup } from "./consumer-group.ts";
import { assertGenerationFences } from "./fencing-invariants.ts";
import { joinRefusal } from "./group.ts";
import { assertGroupAtRest, assertHeartbeatGranted } from "./group-invariants.ts";
import { GroupShard, onceCommitted } from "./group-shard.ts";
import { heartbeat, join, leave, sync } from "./membership-requests.ts";
import { type CommitRequest, commit, commitRefusal, fetchOffsets, txnCommitRefusal } from "./offset-requests.ts";

type GroupRequest = GroupApis[Exclude<keyof GroupApis, "FindCoordinator">][0] | TxnOffsetCommitRequest;

/** The default of `offset.metadata.max.bytes`. */
const MAX_METADATA_LENGTH = 4096;

const CHANGES_MEMBERS: readonly GroupRequest["api"][] = ["JoinGroup", "SyncGroup", "LeaveGroup"];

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
    context.chore(msToUs(config["offsets.retention.check.interval.ms"]), () => {
      for (const shard of this.shards.loaded.values()) shard.expire();
    });
  }

  handle(request: GroupRequest, respond: (response: Response) => void): void {
    const shard = this.shards.shardOf(request.groupId);
    assert(typeof shard === "string" || shard.isLed, "a group coordinator stayed loaded after it lost its partition");
    this.route(shard, request, respond);
    if (typeof shard === "string") return;
    const entry = shard.entries.get(request.groupId);
    if (entry?.consumerGroup !== undefined)
      assert(entry.consumerGroup.state === entry.written, "a change to a group was not written");
    else if (entry !== undefined && CHANGES_MEMBERS.includes(request.api))
      assertGroupAtRest(entry.group, "memberId" in request ? request.memberId : undefined);
    if (entry !== undefined && request.api === "SyncGroup")
      assertGenerationFences(entry.group, request.memberId, (commit, isTransactional) =>
        (isTransactional ? txnCommitRefusal : commitRefusal)(entry.group, commit),
      );
  }

  private route(shard: GroupShard | ErrorName, request: GroupRequest, respond: (response: Response) => void): void {
    const refusal = typeof shard === "string" ? shard : undefined;
    const { group, consumerGroup } = (typeof shard === "string" ? undefined : shard.entries.get(request.groupId)) ?? {};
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
      case "Heartbeat": {
        const error = group ? heartbeat(group, request) : isLoading ? "NONE" : absence;
        if (group !== undefined && error === "NONE") assertHeartbeatGranted(group, request);
        respond({ api: "Heartbeat", error });
        return;
      }
      case "LeaveGroup":
        respond({
          api: "LeaveGroup",
          error: consumerGroup?.evict(request) ?? (group ? leave(group, request) : absence),
        });
        return;
      case "ConsumerGroupHeartbeat":
        this.consumerGroupHeartbeat(shard, request, respond);
        return;
      case "ConsumerGroupDescribe":
        this.describe(shard, consumerGroup, respond);
        return;
      case "OffsetFetch": {
        const endOffset = typeof shard === "string" ? 0 : shard.logEndOffset;
        onceCommitted(shard, (error) => {
          if (error === "NONE") this.assertSettled(shard, endOffset);
          const response = fetchOffsets(error === "NONE" ? shard : error, request, this.metadata);
          if (response.error === "UNSTABLE_OFFSET_COMMIT")
            this.environment.context.probe("offset-fetch-meets-transaction", request.groupId);
          if (response.error === "NONE") this.reportFetch(request, response);
          respond(response);
        });
        return;
      }
      default:
        this.commitKnown(shard, request, respond);
    }
  }

  /** The new coordinator answers only once all that was in its log at the request is committed. */
  private assertSettled(shard: GroupShard | ErrorName, endOffset: number): void {
    assert(typeof shard !== "string", "a group's request was granted by a broker that does not coordinate it");
    if (this.environment.switches.coordinatorRuntime) shard.writer.assertCommitted(endOffset);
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

  /** An offset that is wrong in itself is refused, and the others are stored. */
  private commitKnown(
    shard: GroupShard | ErrorName,
    request: CommitRequest,
    respond: (response: Response) => void,
  ): void {
    const { api } = request;
    const receivedUs = this.environment.context.nowUs;
    const refusals = request.offsets.map((offset) => this.offsetRefusal(offset));
    const [firstRefusal] = refusals.filter((refusal) => refusal !== undefined);
    const sound = { ...request, offsets: request.offsets.filter((_, index) => refusals[index] === undefined) };
    const done = (error: ErrorName, preciseError?: ErrorName): void => {
      if (error === "NONE" && (sound.offsets.length > 0 || firstRefusal === undefined))
        this.reportCommit(sound, receivedUs);
      if (firstRefusal === undefined) respond({ api, error, preciseError });
      else {
        const errors = refusals.map((refusal) => refusal ?? error);
        respond({ api, error: error === "NONE" ? firstRefusal : error, preciseError, errors });
      }
    };
    if (sound.offsets.length === 0) done("NONE");
    else commit(shard, sound, this.environment, done);
  }

  private offsetRefusal(offset: CommittedOffset): ErrorName | undefined {
    if (this.metadata.hasUnknownId(offset)) return "UNKNOWN_TOPIC_ID";
    if (this.metadata.state(offset.partition) === undefined)
      return this.environment.switches.brokerGroupCoordinator ? "UNKNOWN_TOPIC_OR_PARTITION" : undefined;
    return (offset.metadata?.length ?? 0) > MAX_METADATA_LENGTH ? "OFFSET_METADATA_TOO_LARGE" : undefined;
  }

  private consumerGroupHeartbeat(
    shard: GroupShard | ErrorName,
    received: ConsumerGroupHeartbeatRequest,
    respond: (response: Response) => void,
  ): void {
    const { context, dynamicConfig, switches } = this.environment;
    const memberId = received.memberId || newMemberId(received.clientId, context.random("member ids"));
    const request = memberId === received.memberId ? received : { ...received, memberId };
    const group = switches.consumerGroupProtocol ? consumerGroupOf(shard, request) : "UNSUPPORTED_VERSION";
    const outcome = typeof group === "string" ? group : group.heartbeat(request);
    const { memberEpoch, assigned } = typeof outcome === "string" ? { memberEpoch: JOIN_EPOCH, assigned: [] } : outcome;
    const topicIds = this.metadata.topicIdsOf(assigned);
    const isAssignmentDue =
      typeof group !== "string" && typeof outcome !== "string" && group.isAssignmentDue(request, [assigned, topicIds]);
    const heartbeatIntervalMs = dynamicConfig.ofGroup(request.groupId, "group.consumer.heartbeat.interval.ms");
    const endOffset = typeof shard === "string" ? 0 : shard.logEndOffset;
    onceCommitted(typeof outcome === "string" ? outcome : shard, (error) => {
      if (error === "NONE") this.assertSettled(shard, endOffset);
      respond({
        api: request.api,
        error,
        memberId,
        memberEpoch,
        heartbeatIntervalMs,
        assignment: assigned,
        topicIds,
        isAssignmentDue,
      });
    });
  }

  private describe(
    shard: GroupShard | ErrorName,
    found: ConsumerGroup | undefined,
    respond: (response: Response) => void,
  ): void {
    const group = found?.describe();
    const topicIds = this.metadata.topicIdsOf(
      group?.members.flatMap(({ assigned, target }) => [...assigned, ...target]) ?? [],
    );
    onceCommitted(this.environment.switches.consumerGroupProtocol ? shard : "UNSUPPORTED_VERSION", (refusal) => {
      const error = refusal === "NONE" && group === undefined ? "GROUP_ID_NOT_FOUND" : refusal;
      respond({ api: "ConsumerGroupDescribe", error, group: error === "NONE" ? group : undefined, topicIds });
    });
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
    else if (!shard.becomeClassic(groupId)) respond(joinRefusal("INCONSISTENT_GROUP_PROTOCOL", memberId));
    else join(shard.entry(groupId).group, request, respond);
  }
}

/** A group changes its protocol only while it is empty, as with group.consumer.migration.policy=disabled. */
function consumerGroupOf(
  shard: GroupShard | ErrorName,
  { groupId, memberEpoch }: ConsumerGroupHeartbeatRequest,
): ConsumerGroup | ErrorName {
  if (typeof shard === "string") return shard;
  const { group, consumerGroup } = shard.entries.get(groupId) ?? {};
  const mayCreate = memberEpoch === JOIN_EPOCH && (group === undefined || group.state === "Empty");
  return consumerGroup ?? (mayCreate ? shard.consumerGroup(groupId) : "GROUP_ID_NOT_FOUND");
}
