// What a coordinator tells an admin client of its groups, and the deleting of one or of its offsets.

import type { Shards } from "../coordinator/shards.ts";
import type {
  DescribeGroupsResponse,
  GroupAdminApis,
  ListedGroup,
  OffsetDeleteRequest,
  PartitionOutcome,
} from "../protocol/admin-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { Response } from "../protocol/messages.ts";
import { topicOf } from "../protocol/names.ts";
import type { MetadataCache } from "../replica/metadata-cache.ts";
import type { Group } from "./group.ts";
import { type GroupEntry, type GroupShard, isSubscribed, onceCommitted } from "./group-shard.ts";

export type GroupAdminRequest = GroupAdminApis[keyof GroupAdminApis][0];

export function administerGroups(
  shards: Shards<GroupShard>,
  metadata: MetadataCache,
  request: GroupAdminRequest,
  respond: (response: Response) => void,
): void {
  if (request.api === "ListGroups") {
    const entries = [...shards.loaded.values()].flatMap(({ entries }) => [...entries.values()]);
    const passes = (filter: readonly string[], word: string): boolean =>
      filter.length === 0 || filter.some((each) => each.trim().toLowerCase() === word.toLowerCase());
    const groups = entries
      .map(listed)
      .filter(({ state, type }) => passes(request.states, state) && passes(request.types, type));
    respond({ api: request.api, error: shards.isLoading ? "COORDINATOR_LOAD_IN_PROGRESS" : "NONE", groups });
    return;
  }
  const shard = shards.shardOf(request.groupId);
  if (request.api === "DescribeGroups") respond(describe(shard, request.groupId));
  else if (request.api === "OffsetDelete") deleteOffsets(shard, metadata, request, respond);
  else remove(shard, request.groupId, (error) => respond({ api: "DeleteGroups", error }));
}

function listed({ group, consumerGroup }: GroupEntry): ListedGroup {
  return consumerGroup === undefined
    ? { groupId: group.id, protocolType: protocolTypeOf(group), state: group.state, type: "classic" }
    : { groupId: group.id, protocolType: "consumer", state: consumerGroup.describe().state, type: "consumer" };
}

/** A group that only stores offsets, and has never had a member, has none. */
function protocolTypeOf({ members, generationId }: Group): string {
  const [first] = members.values();
  return first === undefined && generationId === 0 ? "" : (first?.protocols[0]?.type ?? "consumer");
}

function describe(shard: GroupShard | ErrorName, groupId: string): DescribeGroupsResponse {
  const api = "DescribeGroups";
  const blank = { protocolType: "", protocolName: "", members: [] };
  if (typeof shard === "string") return { api, error: shard, state: "", ...blank };
  const { group, consumerGroup } = shard.entries.get(groupId) ?? {};
  if (group === undefined || consumerGroup !== undefined) return { api, error: "NONE", state: "Dead", ...blank };
  const isStable = group.state === "Stable";
  return {
    api,
    error: "NONE",
    state: group.state,
    protocolType: protocolTypeOf(group),
    protocolName: isStable ? group.protocolName : "",
    members: Array.from(
      group.members.values(),
      ({ memberId, groupInstanceId, clientId, protocols, assignment, assignmentBytes }) => ({
        memberId,
        groupInstanceId,
        clientId,
        protocol: isStable ? protocols.find(({ name }) => name === group.protocolName) : undefined,
        assignment: isStable ? { partitions: assignment, bytes: assignmentBytes } : undefined,
      }),
    ),
  };
}

function remove(shard: GroupShard | ErrorName, groupId: string, done: (error: ErrorName) => void): void {
  if (typeof shard === "string") done(shard);
  else if (!shard.entries.has(groupId)) done("GROUP_ID_NOT_FOUND");
  else if (!shard.deleteIfEmpty(groupId)) done("NON_EMPTY_GROUP");
  else onceCommitted(shard, done);
}

/** KIP-496: the offsets of a topic that a member subscribes to must stay. */
function deleteOffsets(
  shard: GroupShard | ErrorName,
  metadata: MetadataCache,
  { api, groupId, partitions }: OffsetDeleteRequest,
  respond: (response: Response) => void,
): void {
  const refuse = (error: ErrorName): void => respond({ api, error, results: [] });
  const entry = typeof shard === "string" ? undefined : shard.entries.get(groupId);
  if (typeof shard === "string" || entry === undefined) {
    refuse(groupId === "" ? "INVALID_GROUP_ID" : typeof shard === "string" ? shard : "GROUP_ID_NOT_FOUND");
    return;
  }
  if (entry.group.members.size > 0 && protocolTypeOf(entry.group) !== "consumer") {
    refuse("NON_EMPTY_GROUP");
    return;
  }
  const results = partitions.map((partition): PartitionOutcome => {
    if (metadata.state(partition) === undefined) return { partition, error: "UNKNOWN_TOPIC_OR_PARTITION" };
    return { partition, error: isSubscribed(entry, topicOf(partition)) ? "GROUP_SUBSCRIBED_TO_TOPIC" : "NONE" };
  });
  shard.deleteOffsets(
    groupId,
    results.filter(({ error }) => error === "NONE").map(({ partition }) => partition),
  );
  onceCommitted(shard, (error) => (error === "NONE" ? respond({ api, error, results }) : refuse(error)));
}
