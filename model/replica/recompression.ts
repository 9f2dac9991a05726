// Whether a leader stores a batch as it came, or packs it anew. Follows LogValidator.

import type { Codecs } from "../capacity/costs.ts";
import type { LogConfig } from "../config/log-config.ts";
import type { Switches } from "../config/switches.ts";
import { type Codec, magicOf, packed, type RecordBatch, resized } from "../protocol/records.ts";

export function storedCodec(
  { compression }: RecordBatch,
  { compressionType }: LogConfig,
  switches: Switches,
): Codec | "uncompressed" | "as-sent" {
  const sent = compression?.codec ?? "uncompressed";
  const wanted = compressionType === "producer" ? sent : compressionType;
  return wanted === sent && (compression === undefined || switches.relativeOffsets) ? "as-sent" : wanted;
}

export function asStored(batch: RecordBatch, config: LogConfig, switches: Switches, codecs: Codecs): RecordBatch {
  const codec = storedCodec(batch, config, switches);
  if (codec === "as-sent") return batch;
  const rawBytes = batch.compression?.rawBytes ?? batch.sizeBytes;
  const plain = resized(batch, rawBytes, undefined);
  const stored =
    codec === "uncompressed" ? plain : packed(plain, magicOf(switches), { codec, ratio: codecs[codec].ratio });
  return batch.payload?.rewrite(stored) ?? stored;
}
