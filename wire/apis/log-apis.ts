// Writing to partitions, reading them, and asking about their offsets. Whatever it claims, a client is never taken for a follower.

import type { ErrorName } from "../../model/protocol/errors.ts";
// biome-ignore format: one line reads better than ten
import { EARLIEST_TIMESTAMP, type FetchRequest, LATEST_TIMESTAMP, type LeaderAndEpoch, type ListOffsetsPartition, MAX_TIMESTAMP, type ProducePartitionResponse, type ProduceRequest, type RequestedPartition } from "../../model/protocol/messages.ts";
import { NO_BROKER, NO_EPOCH, NO_OFFSET } from "../../model/protocol/names.ts";
import { MalformedError } from "../encoding/bytes.ts";
import type { ResponseToWrite } from "../encoding/envelope.ts";
import { dateOf, decodeBatch, encodeBatches, MemoryBudget } from "../encoding/record-batch.ts";
import { byTopic, partitionName } from "../encoding/topics.ts";
import { type Api, answerAtOnce, api, ask, type ClusterInfo, codeOf } from "./api.ts";
import { byIdentifiedTopic, partitionsOf } from "./partition-fields.ts";

const NO_RECORDS = Buffer.alloc(0);
const READ_COMMITTED = 1;

/** The versions from which a client knows KAFKA_STORAGE_ERROR. An older one is sent to look for another leader. */
const FIRST_WITH_STORAGE_ERROR = { Produce: 4, Fetch: 6 } as const;
const FIRST_FETCH_WITH_BATCHES = 4;
/** The default of a broker's `fetch.max.bytes` (KIP-541). It also keeps a response within what its length can say. */
const MAX_FETCH_BYTES = 55 * 1024 * 1024;

function logErrorCode(error: ErrorName, name: "Produce" | "Fetch", version: number): number {
  const isTooNew = error === "KAFKA_STORAGE_ERROR" && version < FIRST_WITH_STORAGE_ERROR[name];
  return codeOf(isTooNew ? "NOT_LEADER_OR_FOLLOWER" : error);
}

/** KIP-951: the address of each leader that a response points to. */
function endpointsOf(
  partitions: readonly { readonly currentLeader?: LeaderAndEpoch | undefined }[],
  clusterInfo: ClusterInfo,
): ResponseToWrite<"Produce">["nodeEndpoints"] {
  const ids = new Set(partitions.flatMap(({ currentLeader }) => currentLeader?.leaderId ?? []));
  return Array.from(ids, (nodeId) => ({ nodeId, ...clusterInfo.addressOf(nodeId), rack: clusterInfo.rackOf(nodeId) }));
}

/** Versions 0 to 2 carry only older message formats, which are refused. */
const Produce = api({
  name: "Produce",
  translate({ transactionalId, acks, timeoutMs, topicData }, { version, clusterInfo }) {
    const sound: ProduceRequest["partitions"][number][] = [];
    const refused: (ProducePartitionResponse & RequestedPartition)[] = [];
    const budget = new MemoryBudget();
    for (const { name, topicId: uuid, partitionData } of topicData) {
      const identify = partitionsOf(name, uuid, clusterInfo);
      for (const { index, records } of partitionData) {
        const { partition, topicId } = identify(index);
        const decoded = decodeBatch(records ?? NO_RECORDS, clusterInfo.epochMs, budget);
        const lacksId = typeof decoded !== "string" && decoded.producer?.isTransactional && transactionalId === null;
        const batch = lacksId ? "TRANSACTIONAL_ID_AUTHORIZATION_FAILED" : decoded;
        if (typeof batch !== "string") sound.push({ partition, topicId, batch });
        else if (acks === 0) throw new MalformedError(`a batch for ${partition} was refused with ${batch}`);
        else
          refused.push({
            partition,
            topicId,
            error: batch,
            baseOffset: NO_OFFSET,
            logStartOffset: NO_OFFSET,
            currentLeader: undefined,
          });
      }
    }
    const request = { api: "Produce", transactionalId, acks, timeoutMs, partitions: sound } as const;
    if (acks === 0) return { requests: [request], answer: undefined };
    return ask(request, ({ partitions }) => {
      const results = [...partitions.map((each, index) => ({ ...each, topicId: sound[index]?.topicId })), ...refused];
      const topics = byIdentifiedTopic(results, clusterInfo, (index, each) => ({
        index,
        errorCode: logErrorCode(each.error, "Produce", version),
        baseOffset: each.baseOffset,
        logAppendTimeMs: dateOf(each.logAppendTimeMs, clusterInfo.epochMs),
        logStartOffset: each.logStartOffset,
        currentLeader: each.currentLeader,
      }));
      return {
        responses: topics.map(({ name, topicId, partitions: partitionResponses }) => ({
          name,
          topicId,
          partitionResponses,
        })),
        nodeEndpoints: endpointsOf(partitions, clusterInfo),
      };
    });
  },
});

const Fetch = api({
  name: "Fetch",
  translate({ topics, forgottenTopicsData, isolationLevel, rackId, ...header }, { version, clusterInfo }) {
    // A broker with message.downconversion.enable=false answers so too.
    if (version < FIRST_FETCH_WITH_BATCHES) {
      clusterInfo.unsupported(`version ${version} of Fetch is not supported, since it needs an older message format`);
      const refusal = { errorCode: codeOf("UNSUPPORTED_VERSION"), highWatermark: NO_OFFSET, records: NO_RECORDS };
      return answerAtOnce({
        responses: topics.map(({ topic, partitions }) => ({
          topic,
          partitions: partitions.map(({ partition }) => ({ partitionIndex: partition, ...refusal })),
        })),
      });
    }
    const readCommitted = isolationLevel === READ_COMMITTED;
    const maxBytes = Math.min(header.maxBytes, MAX_FETCH_BYTES);
    const request: FetchRequest = {
      api: "Fetch",
      replicaId: NO_BROKER,
      replicaEpoch: NO_EPOCH,
      readCommitted,
      rackId: rackId || null,
      maxWaitMs: header.maxWaitMs,
      minBytes: Math.min(header.minBytes, maxBytes),
      maxBytes,
      sessionId: header.sessionId,
      sessionEpoch: header.sessionEpoch,
      partitions: topics.flatMap(({ topic, topicId, partitions }) => {
        const identify = partitionsOf(topic, topicId, clusterInfo);
        return partitions.map(
          ({ partition, fetchOffset, partitionMaxBytes, currentLeaderEpoch, lastFetchedEpoch }) => ({
            ...identify(partition),
            fetchOffset,
            partitionMaxBytes,
            // Any negative epoch stands for none.
            currentLeaderEpoch: Math.max(NO_EPOCH, currentLeaderEpoch),
            lastFetchedEpoch: Math.max(NO_EPOCH, lastFetchedEpoch),
          }),
        );
      }),
      forgottenPartitions: forgottenTopicsData.flatMap(({ topic, topicId, partitions }) =>
        partitions.map(partitionsOf(topic, topicId, clusterInfo)).map(({ partition }) => partition),
      ),
    };
    return ask(request, ({ sessionError = "NONE", sessionId, partitions }) => ({
      errorCode: codeOf(sessionError),
      sessionId,
      responses: byIdentifiedTopic(partitions, clusterInfo, (partitionIndex, each) => ({
        partitionIndex,
        errorCode: logErrorCode(each.error, "Fetch", version),
        highWatermark: each.highWatermark,
        lastStableOffset: each.lastStableOffset,
        logStartOffset: each.logStartOffset,
        divergingEpoch: each.divergingEpoch && {
          epoch: each.divergingEpoch.leaderEpoch,
          endOffset: each.divergingEpoch.endOffset,
        },
        currentLeader: each.currentLeader,
        abortedTransactions: each.abortedTransactions ?? (readCommitted ? [] : null),
        preferredReadReplica: each.preferredReadReplica,
        records: encodeBatches(each.batches, clusterInfo.epochMs),
      })).map(({ name, topicId, partitions: own }) => ({ topic: name, topicId, partitions: own })),
      nodeEndpoints: endpointsOf(partitions, clusterInfo),
    }));
  },
});

type Lookup = ListOffsetsPartition["timestamp"];

const NOTHING: Lookup = { sinceMs: Number.MAX_SAFE_INTEGER };

/** What each negative timestamp asks for, from which version. With no tiered storage, the whole log is local. */
const LOOKUPS: ReadonlyMap<number, readonly [firstVersion: number, lookup: Lookup]> = new Map([
  [LATEST_TIMESTAMP, [0, LATEST_TIMESTAMP]],
  [EARLIEST_TIMESTAMP, [0, EARLIEST_TIMESTAMP]],
  [MAX_TIMESTAMP, [7, MAX_TIMESTAMP]],
  // The earliest local offset, the latest tiered one, and the earliest that waits to be uploaded.
  [-4, [8, EARLIEST_TIMESTAMP]],
  [-5, [9, NOTHING]],
  [-6, [11, NOTHING]],
]);

/** Undefined for a question that the version cannot ask. */
function lookupOf(timestamp: number, version: number, epochMs: number): Lookup | undefined {
  if (timestamp >= 0) return { sinceMs: timestamp - epochMs };
  const [firstVersion, lookup] = LOOKUPS.get(timestamp) ?? [0, undefined];
  return version >= firstVersion ? lookup : undefined;
}

const ListOffsets = api({
  name: "ListOffsets",
  translate({ isolationLevel, topics }, { version, clusterInfo: { epochMs } }) {
    const wanted = topics.flatMap(({ name, partitions }) =>
      partitions.map(({ partitionIndex, currentLeaderEpoch, timestamp }) => ({
        partition: partitionName(name, partitionIndex),
        currentLeaderEpoch,
        timestamp: lookupOf(timestamp, version, epochMs),
      })),
    );
    const [seen, repeated] = [new Set<string>(), new Set<string>()];
    for (const { partition } of version > 0 ? wanted : []) (seen.has(partition) ? repeated : seen).add(partition);
    const partitions = wanted.flatMap(({ timestamp, ...rest }) =>
      timestamp === undefined || repeated.has(rest.partition) ? [] : { ...rest, timestamp },
    );
    const refused = wanted
      .filter(({ partition, timestamp }) => timestamp === undefined || repeated.has(partition))
      .map(
        ({ partition }) =>
          ({
            partition,
            error: repeated.has(partition) ? "INVALID_REQUEST" : "UNSUPPORTED_VERSION",
            offset: NO_OFFSET,
            leaderEpoch: NO_EPOCH,
            timestampMs: undefined,
          }) as const,
      );
    const readCommitted = isolationLevel === READ_COMMITTED;
    return ask({ api: "ListOffsets", replicaId: NO_BROKER, readCommitted, partitions }, (response) => ({
      topics: byTopic(
        [...response.partitions, ...refused],
        (partitionIndex, { error, offset, leaderEpoch, timestampMs }) => ({
          partitionIndex,
          errorCode: codeOf(error === "OFFSET_NOT_AVAILABLE" && version < 5 ? "LEADER_NOT_AVAILABLE" : error),
          oldStyleOffsets: offset === NO_OFFSET ? [] : [offset],
          timestamp: dateOf(timestampMs, epochMs),
          offset,
          leaderEpoch,
        }),
      ),
    }));
  },
});

const OffsetForLeaderEpoch = api({
  name: "OffsetForLeaderEpoch",
  needs: "truncateByLeaderEpoch",
  translate({ topics }) {
    const wanted = topics.flatMap(({ topic, partitions }) =>
      partitions.map((each) => ({ ...each, partition: partitionName(topic, each.partition) })),
    );
    return ask({ api: "OffsetForLeaderEpoch", replicaId: NO_BROKER, partitions: wanted }, (response) => ({
      topics: byTopic(response.partitions, (partition, { error, leaderEpoch, endOffset }) => ({
        errorCode: codeOf(error),
        partition,
        leaderEpoch,
        endOffset,
      })).map(({ name, partitions }) => ({ topic: name, partitions })),
    }));
  },
});

export const LOG_APIS: readonly Api[] = [Produce, Fetch, ListOffsets, OffsetForLeaderEpoch];
