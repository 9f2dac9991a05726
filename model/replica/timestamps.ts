// What a leader makes of a batch's timestamps. Follows LogValidator.

import type { LogConfig } from "../config/log-config.ts";
import { MAX_LONG } from "../config/setting.ts";
import { copyOfBatch, NO_TIMESTAMP, type RecordBatch } from "../protocol/records.ts";

export function hasInvalidTimestamp(batch: RecordBatch, config: LogConfig, nowMs: number): boolean {
  if (config.usesLogAppendTime) return batch.isLogAppendTime;
  if (config.timestampAfterMaxMs < MAX_LONG && batch.maxTimestampMs - nowMs > config.timestampAfterMaxMs) return true;
  return (
    config.timestampBeforeMaxMs < MAX_LONG &&
    batch.records.some(
      ({ timestampMs }) => timestampMs !== NO_TIMESTAMP && nowMs - timestampMs > config.timestampBeforeMaxMs,
    )
  );
}

/** The records keep their own timestamps, which a reader then ignores. */
export function withTimestampType(batch: RecordBatch, { usesLogAppendTime }: LogConfig, nowMs: number): RecordBatch {
  if (!usesLogAppendTime && !batch.isLogAppendTime) return batch;
  const copy = copyOfBatch(batch);
  copy.isLogAppendTime = usesLogAppendTime;
  if (usesLogAppendTime) copy.maxTimestampMs = nowMs;
  return copy;
}
