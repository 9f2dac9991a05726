// What a coordinator does with OffsetCommit, TxnOffsetCommit and OffsetFetch. Follows OffsetMetadataManager.

import { assert } from "../../sim/assert.ts";
import type { ErrorName } from "../protocol/errors.ts";
import {
  type OffsetCommitRequest,
  type OffsetFetchRequest,
  type OffsetFetchResponse,
  UNKNOWN_MEMBER,
} from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { TxnOffsetCommitRequest } from "../protocol/transaction-messages.ts";
import { carries } from "../protocol/versions.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { MetadataCache } from "../replica/metadata-cache.ts";
import type { Commit } from "./fencing-invariants.ts";
import type { Group } from "./group.ts";
import type { GroupShard } from "./group-shard.ts";
import { assertAppended, assertMayCommit } from "./offset-invariants.ts";

export type CommitRequest = OffsetCommitRequest | TxnOffsetCommitRequest;

export function commit(
  shard: GroupShard | ErrorName,
  request: CommitRequest,
  { context, switches }: BrokerEnvironment,
  done: (error: ErrorName, preciseError?: ErrorName) => void,
): void {
  const { group, consumerGroup } = (typeof shard === "string" ? undefined : shard.entries.get(request.groupId)) ?? {};
  const transaction = request.api === "OffsetCommit" ? undefined : request;
  const error =
    consumerGroup?.commitRefusal(request, transaction !== undefined) ??
    (request.api === "OffsetCommit" ? commitRefusal(group, request) : txnCommitRefusal(group, request));
  const member = consumerGroup?.state.members.find(({ memberId }) => memberId === request.memberId);
  if (member !== undefined && member.memberEpoch !== request.generationId)
    context.probe("commit-in-other-member-epoch", request.groupId);
  if (group !== undefined && error !== "NONE")
    context.probe(transaction ? "transactional-commit-fenced" : "commit-fenced", group.id);
  else if (group?.state === "PreparingRebalance") context.probe("commit-during-rebalance", group.id);
  if (typeof shard === "string") done(shard);
  else if (error === "NONE" && !takeSequence(shard, request)) done("REQUEST_TIMED_OUT");
  else if (error === "NONE") store(shard, request, transaction, done);
  else if (group === undefined && switches.coordinatorRuntime) done("ILLEGAL_GENERATION", "GROUP_ID_NOT_FOUND");
  else done(error, consumerGroup && error === "ILLEGAL_GENERATION" ? "STALE_MEMBER_EPOCH" : undefined);
}

/** False if a later commit of the same member has come first. A consumer that is no member has no id to go by. */
function takeSequence({ commitSequences }: GroupShard, request: CommitRequest): boolean {
  if (request.api !== "OffsetCommit" || request.sequence === undefined || request.generationId < 0) return true;
  if (request.sequence < (commitSequences.get(request.memberId) ?? 0)) return false;
  commitSequences.set(request.memberId, request.sequence);
  return true;
}

function store(
  shard: GroupShard,
  request: CommitRequest,
  transaction: TxnOffsetCommitRequest | undefined,
  done: (error: ErrorName) => void,
): void {
  const entry = shard.entry(request.groupId);
  const startOffset = shard.logEndOffset;
  assertMayCommit(entry, request, transaction !== undefined);
  const answer = shard.writer.inTime((error) => {
    if (error === "NONE" && shard.writer.isLoaded) {
      shard.writer.assertCommitted(startOffset + request.offsets.length);
      for (const { partition } of request.offsets) {
        const isInEffect = (entry.offsets.committed.get(partition)?.logOffset ?? -1) >= startOffset;
        assert(isInEffect || transaction !== undefined, "a commit was acknowledged that did not take effect");
      }
    }
    done(error);
  });
  shard.storeOffsets(request.groupId, request.offsets, transaction, answer);
  if (shard.logEndOffset > startOffset) assertAppended(shard, entry, request, transaction, startOffset);
}

/** A commit is accepted while a rebalance is being prepared, and counts as a heartbeat. */
export function commitRefusal(group: Group | undefined, request: Commit): ErrorName {
  if (request.generationId < 0 && (group === undefined || group.state === "Empty")) return "NONE";
  const member = group?.authenticate(request) ?? "ILLEGAL_GENERATION";
  if (typeof member === "string") return member;
  if (group?.state === "CompletingRebalance") return "REBALANCE_IN_PROGRESS";
  group?.touch(member);
  return "NONE";
}

/** Before KIP-447, or from an application that passes only the group's id, the request names no member, and nothing is checked. */
export function txnCommitRefusal(group: Group | undefined, request: Commit): ErrorName {
  const namesNoMember = request.memberId === UNKNOWN_MEMBER && request.groupInstanceId === null;
  if (request.generationId < 0 && (namesNoMember || group === undefined || group.state === "Empty")) return "NONE";
  const member = group?.authenticate(request) ?? "UNKNOWN_MEMBER_ID";
  return typeof member === "string" ? member : "NONE";
}

export function fetchOffsets(
  shard: GroupShard | ErrorName,
  request: OffsetFetchRequest,
  cache: MetadataCache,
): OffsetFetchResponse {
  const { api, groupId, partitions: wanted, member } = request;
  if (typeof shard === "string") return { api, error: shard, offsets: [] };
  const { offsets: stored, consumerGroup } = shard.entries.get(groupId) ?? {};
  const refusal = (member && consumerGroup?.fetchRefusal(member.memberId, member.memberEpoch)) ?? "NONE";
  if (refusal !== "NONE") return { api, error: refusal, offsets: [] };
  const requireStable = request.requireStable && carries(request, "stableOffsetFetch");
  const isUnstable = (partition: TopicPartition): boolean => requireStable && stored?.hasPending(partition) === true;
  const partitions = wanted ?? [...(stored?.committed.keys() ?? [])];
  const unstable = partitions.filter(isUnstable);
  const found = partitions.flatMap((partition) =>
    isUnstable(partition) ? [] : (stored?.committed.get(partition) ?? []),
  );
  if (request.requireStable && carries(request, "stableOffsetFetch"))
    assert(
      found.every(({ partition }) => !stored?.hasPending(partition)),
      "an offset was given as stable while a transaction holds another",
    );
  return {
    api,
    error: unstable.length > 0 ? "UNSTABLE_OFFSET_COMMIT" : "NONE",
    offsets: found.map(({ partition, offset, leaderEpoch, metadata }) => ({
      partition,
      offset,
      leaderEpoch,
      metadata,
    })),
    unstable,
    topicIds: cache.topicIdsOf(partitions),
  };
}
