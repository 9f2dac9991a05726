// The two requests that ask a leader about offsets, without reading records.

import {
  EARLIEST_TIMESTAMP,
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
    const failure = { partition, offset: NO_OFFSET, leaderEpoch: NO_EPOCH };
    if (typeof led === "string") return { ...failure, error: led };
    const { log, leaderEpoch } = led;
    const success = { partition, error: "NONE" } as const;
    if (timestamp === EARLIEST_TIMESTAMP) {
      return { ...success, offset: log.logStartOffset, leaderEpoch: log.epochs.epochAt(log.logStartOffset) };
    }
    if (request.replicaId !== NO_BROKER) return { ...success, offset: log.logEndOffset, leaderEpoch };
    // A new leader's high watermark can be below one that the old leader has shown.
    if (hosted.environment.switches.monotonicListOffsets && log.highWatermark < led.epochStartOffset) {
      return { ...failure, error: "OFFSET_NOT_AVAILABLE" } as const;
    }
    return { ...success, offset: request.readCommitted ? log.lastStableOffset : log.highWatermark, leaderEpoch };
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
