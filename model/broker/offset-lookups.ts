// The two requests that ask a leader about offsets, without reading records.

import type { ErrorName } from "../protocol/errors.ts";
import {
  EARLIEST_TIMESTAMP,
  type ListOffsetsPartitionResponse,
  type ListOffsetsRequest,
  type ListOffsetsResponse,
  type OffsetForLeaderEpochRequest,
  type OffsetForLeaderEpochResponse,
} from "../protocol/messages.ts";
import { NO_BROKER, NO_EPOCH, NO_OFFSET } from "../protocol/names.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";

export function listOffsets(hosted: HostedPartitions, request: ListOffsetsRequest): ListOffsetsResponse {
  const partitions = request.partitions.map(({ partition, currentLeaderEpoch, timestamp }) => {
    const led = hosted.led(partition, currentLeaderEpoch);
    const failure = (error: ErrorName): ListOffsetsPartitionResponse => ({
      partition,
      error,
      offset: NO_OFFSET,
      leaderEpoch: NO_EPOCH,
    });
    if (typeof led === "string") return failure(led);
    const { log } = led;
    const success = (offset: number, leaderEpoch = led.leaderEpoch): ListOffsetsPartitionResponse => ({
      partition,
      error: "NONE",
      offset,
      leaderEpoch,
    });
    if (timestamp === EARLIEST_TIMESTAMP) return success(log.logStartOffset, log.epochs.epochAt(log.logStartOffset));
    if (request.replicaId !== NO_BROKER) return success(log.logEndOffset);
    // A new leader's high watermark can be below one that the old leader has shown.
    if (hosted.environment.switches.monotonicListOffsets && log.highWatermark < led.epochStartOffset)
      return failure("OFFSET_NOT_AVAILABLE");
    return success(request.readCommitted ? log.lastStableOffset : log.highWatermark);
  });
  return { api: "ListOffsets", partitions };
}

export function offsetForLeaderEpoch(
  hosted: HostedPartitions,
  request: OffsetForLeaderEpochRequest,
): OffsetForLeaderEpochResponse {
  const partitions = request.partitions.map(({ partition, currentLeaderEpoch, leaderEpoch }) => {
    const led = hosted.led(partition, currentLeaderEpoch);
    if (typeof led === "string") return { partition, error: led, leaderEpoch: NO_EPOCH, endOffset: NO_OFFSET };
    const end = led.log.epochs.endOffsetFor(leaderEpoch, led.log.logEndOffset);
    const namedEpoch = hosted.environment.switches.epochReplyNamesEpoch ? end.leaderEpoch : NO_EPOCH;
    return { partition, error: "NONE", leaderEpoch: namedEpoch, endOffset: end.endOffset } as const;
  });
  return { api: "OffsetForLeaderEpoch", partitions };
}
