// What a coordinator tells an admin client of its groups, and the deleting of one.

import { coordinatorError, type Shards } from "../coordinator/shards.ts";
import type { DescribeGroupsResponse, GroupAdminApis } from "../protocol/admin-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { Response } from "../protocol/messages.ts";
import type { Group } from "./group.ts";
import type { GroupShard } from "./group-shard.ts";

export type GroupAdminRequest = GroupAdminApis[keyof GroupAdminApis][0];

export function administerGroups(
  shards: Shards<GroupShard>,
  request: GroupAdminRequest,
  respond: (response: Response) => void,
): void {
  if (request.api === "ListGroups") {
    const entries = [...shards.loaded.values()].flatMap(({ entries }) => [...entries.values()]);
    const states = new Set(request.states.map((state) => state.toLowerCase()));
    const groups = entries
      .map(({ group }) => ({ groupId: group.id, protocolType: protocolTypeOf(group), state: group.state }))
      .filter(({ state }) => states.size === 0 || states.has(state.toLowerCase()));
    respond({ api: request.api, error: shards.isLoading ? "COORDINATOR_LOAD_IN_PROGRESS" : "NONE", groups });
    return;
  }
  const shard = shards.shardOf(request.groupId);
  if (request.api === "DescribeGroups") respond(describe(shard, request.groupId));
  else remove(shard, request.groupId, (error) => respond({ api: "DeleteGroups", error }));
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
  const group = shard.entries.get(groupId)?.group;
  if (group === undefined) return { api, error: "NONE", state: "Dead", ...blank };
  const isStable = group.state === "Stable";
  return {
    api,
    error: "NONE",
    state: group.state,
    protocolType: protocolTypeOf(group),
    protocolName: isStable ? group.protocolName : "",
    members: Array.from(group.members.values(), ({ memberId, clientId, protocols, assignment, assignmentBytes }) => ({
      memberId,
      clientId,
      protocol: isStable ? protocols.find(({ name }) => name === group.protocolName) : undefined,
      assignment: isStable ? { partitions: assignment, bytes: assignmentBytes } : undefined,
    })),
  };
}

function remove(shard: GroupShard | ErrorName, groupId: string, done: (error: ErrorName) => void): void {
  if (typeof shard === "string") done(shard);
  else if (!shard.entries.has(groupId)) done("GROUP_ID_NOT_FOUND");
  else if (!shard.deleteIfEmpty(groupId)) done("NON_EMPTY_GROUP");
  else shard.writer.whenCommitted(shard.writer.inTime((error) => done(coordinatorError(error))));
}
