// Records and batches, and their sizes in each message format. Nothing here is ever changed once
// built, so every replica's log can share the same objects.

import type { Switches } from "../config/switches.ts";

/** A byte array, held as a string with one character (0 to 255) for each byte, which makes it immutable. */
export type Bytes = string;

export interface KafkaRecord {
  /** Which `send` call made the record. It is there for the history: it has no size, and no rule reads it. */
  readonly sendId: number;
  readonly key: Bytes | null;
  readonly value: Bytes | null;
  readonly timestampMs: number;
  /** Only a real client's record has any. */
  readonly headers?: readonly (readonly [key: Bytes, value: Bytes | null])[] | undefined;
}

/** The `sendId` of a record that a broker writes. */
export const NO_SEND = -1;

/** Kafka's -1. A record from before the simulation began has a negative timestamp too, and is older than any that follow. */
export const NO_TIMESTAMP: number = Number.NEGATIVE_INFINITY;

export interface ProducerIdAndEpoch {
  readonly producerId: number;
  readonly producerEpoch: number;
}

/** The end of a transaction on one partition. */
export interface Marker {
  readonly isCommit: boolean;
  readonly coordinatorEpoch: number;
  /** The transaction did not use KIP-890 part 2, so the marker has the transaction's own epoch. */
  readonly isVersion1?: boolean | undefined;
}

export interface ProducerStamp extends ProducerIdAndEpoch {
  /** The number of the batch's first record, or -1 on a batch that a coordinator writes. */
  readonly baseSequence: number;
  readonly isTransactional: boolean;
  /** Set on a control batch, which takes one offset and is never handed to an application. */
  readonly marker: Marker | undefined;
}

/** In the order of their numbers on the wire, from 1. */
export const CODECS = ["gzip", "snappy", "lz4", "zstd"] as const;
export type Codec = (typeof CODECS)[number];

/** The model compresses no bytes: a codec only makes a batch smaller. */
export interface Packing {
  readonly codec: Codec;
  readonly ratio: number;
}

export interface Compression extends Packing {
  /** The size that the batch would have without it. */
  readonly rawBytes: number;
}

/** A real client's batch as bytes, which are kept outside the model. */
export interface Payload {
  readonly sizeBytes: number;
  /** Made when asked for. Whoever keeps one of them keeps the bytes. */
  readonly records: readonly KafkaRecord[];
  copyTo(target: Uint8Array): void;
  /** Gives a batch that was made from this one, with other records or another codec, its own payload and true size. */
  rewrite(batch: RecordBatch): RecordBatch;
}

export interface RecordBatch {
  /** 0 until a leader assigns offsets. The records take consecutive offsets from here. */
  readonly baseOffset: number;
  readonly lastOffset: number;
  readonly leaderEpoch: number;
  readonly maxTimestampMs: number;
  /** The leader has set `maxTimestampMs`, which counts for every record. */
  readonly isLogAppendTime: boolean;
  readonly sizeBytes: number;
  readonly records: readonly KafkaRecord[];
  /** Each record's offset, once compaction has left gaps between them. */
  readonly offsets: readonly number[] | undefined;
  /** KIP-534: from when its tombstones may go. The first cleaner to keep one sets it, and it is copied with the batch. */
  readonly deleteHorizonMs?: number | undefined;
  /** Undefined unless the producer is idempotent. */
  readonly producer: ProducerStamp | undefined;
  readonly compression: Compression | undefined;
  readonly payload: Payload | undefined;
  /** The real disk had no room for its payload, so no broker may accept it. */
  readonly lacksSpace?: boolean;
}

const RECORDS_OF_PAYLOAD: PropertyDescriptor = {
  enumerable: true,
  get(this: { readonly payload: Payload }): readonly KafkaRecord[] {
    return this.payload.records;
  },
};

/** A copy of the batch that holds no records of its own, at this place in a log. */
export function withPayload(
  batch: RecordBatch,
  payload: Payload,
  baseOffset: number,
  leaderEpoch: number,
): RecordBatch {
  const header: Omit<RecordBatch, "records"> = {
    baseOffset,
    lastOffset: baseOffset + batch.lastOffset - batch.baseOffset,
    leaderEpoch,
    maxTimestampMs: batch.maxTimestampMs,
    isLogAppendTime: batch.isLogAppendTime,
    sizeBytes: payload.sizeBytes,
    offsets: batch.offsets,
    deleteHorizonMs: batch.deleteHorizonMs,
    producer: batch.producer,
    compression: batch.compression,
    payload,
  };
  return Object.defineProperty(header, "records", RECORDS_OF_PAYLOAD) as RecordBatch;
}

/** A record as a consumer sees it. */
export function recordAt(batch: RecordBatch, index: number): KafkaRecord {
  const record = batch.records[index] as KafkaRecord;
  if (!batch.isLogAppendTime) return record;
  const { sendId, key, value, headers } = record;
  return { sendId, key, value, headers, timestampMs: batch.maxTimestampMs };
}

function maxTimestampOf(records: readonly KafkaRecord[]): number {
  let maxTimestampMs = records[0]?.timestampMs ?? NO_TIMESTAMP;
  for (const { timestampMs } of records) if (timestampMs > maxTimestampMs) maxTimestampMs = timestampMs;
  return maxTimestampMs;
}

export function offsetOf(batch: RecordBatch, index: number): number {
  return batch.offsets === undefined ? batch.baseOffset + index : (batch.offsets[index] as number);
}

/** The message format. Before 2, each record is an entry of its own in the log, unless it is compressed with others. */
export type Magic = 0 | 1 | 2;

export function magicOf(switches: Switches): Magic {
  if (switches.recordBatches) return 2;
  return switches.timestampRetention ? 1 : 0;
}

export function batchHeaderBytes(magic: Magic): number {
  return magic === 2 ? 61 : 0;
}

function oldRecordHeaderBytes(magic: Magic): number {
  return magic === 0 ? 26 : 34;
}

/** What a record adds to a batch that already holds the given records. */
export function recordBytes(magic: Magic, record: KafkaRecord, earlier: readonly KafkaRecord[]): number {
  const payloadBytes = (record.key?.length ?? 0) + (record.value?.length ?? 0);
  if (magic < 2) return oldRecordHeaderBytes(magic) + payloadBytes;
  const timestampDeltaMs = record.timestampMs - (earlier[0] ?? record).timestampMs;
  const attributesAndHeaderCount = 2;
  const bodyBytes =
    attributesAndHeaderCount +
    varintBytes(timestampDeltaMs) +
    varintBytes(earlier.length) +
    varintBytes(record.key?.length ?? -1) +
    varintBytes(record.value?.length ?? -1) +
    payloadBytes;
  return varintBytes(bodyBytes) + bodyBytes;
}

/** The size of a zigzag varint. */
function varintBytes(value: number): number {
  let bytes = 1;
  for (let rest = value < 0 ? -2 * value - 1 : 2 * value; rest >= 128; rest = Math.floor(rest / 128)) bytes++;
  return bytes;
}

/** A batch as a producer sends it: with no offsets or leader epoch yet. */
export function unstampedBatch(
  records: readonly KafkaRecord[],
  sizeBytes: number,
  producer?: ProducerStamp,
): RecordBatch {
  return {
    baseOffset: 0,
    lastOffset: records.length - 1,
    leaderEpoch: -1,
    maxTimestampMs: maxTimestampOf(records),
    isLogAppendTime: false,
    sizeBytes,
    records,
    offsets: undefined,
    deleteHorizonMs: undefined,
    producer,
    compression: undefined,
    payload: undefined,
  };
}

/** A codec finds nothing to shorten until it has seen this much, so a small batch gains little. */
const INCOMPRESSIBLE_BYTES = 256;

/** Before format 2, compressed records travel inside one more record. */
export function packedBytes(magic: Magic, rawBytes: number, ratio: number): number {
  const plainBytes = Math.min(rawBytes, batchHeaderBytes(magic) + INCOMPRESSIBLE_BYTES);
  return (magic === 2 ? 0 : oldRecordHeaderBytes(magic)) + plainBytes + Math.ceil((rawBytes - plainBytes) * ratio);
}

/** Takes a batch with its uncompressed size. */
export function packed(batch: RecordBatch, magic: Magic, { codec, ratio }: Packing): RecordBatch {
  const rawBytes = batch.sizeBytes;
  return resized(batch, packedBytes(magic, rawBytes, ratio), { codec, ratio, rawBytes });
}

/** The same batch in another codec, or in none. */
export function resized(batch: RecordBatch, sizeBytes: number, compression: Compression | undefined): RecordBatch {
  const copy = copyOfBatch(batch);
  copy.sizeBytes = sizeBytes;
  copy.compression = compression;
  return copy;
}

/** Written out, not spread, so that all batches have one hidden class: see `uniform`. */
export function copyOfBatch(batch: RecordBatch): { -readonly [Field in keyof RecordBatch]: RecordBatch[Field] } {
  return {
    baseOffset: batch.baseOffset,
    lastOffset: batch.lastOffset,
    leaderEpoch: batch.leaderEpoch,
    maxTimestampMs: batch.maxTimestampMs,
    isLogAppendTime: batch.isLogAppendTime,
    sizeBytes: batch.sizeBytes,
    records: batch.records,
    offsets: batch.offsets,
    deleteHorizonMs: batch.deleteHorizonMs,
    producer: batch.producer,
    compression: batch.compression,
    payload: batch.payload,
  };
}

export function sizeOfBatch(magic: Magic, records: readonly KafkaRecord[]): number {
  const earlier: KafkaRecord[] = [];
  let sizeBytes = batchHeaderBytes(magic);
  for (const record of records) {
    sizeBytes += recordBytes(magic, record, earlier);
    earlier.push(record);
  }
  return sizeBytes;
}

export function stampBatch(batch: RecordBatch, baseOffset: number, leaderEpoch: number): RecordBatch {
  if (batch.payload !== undefined) return withPayload(batch, batch.payload, baseOffset, leaderEpoch);
  return {
    baseOffset,
    lastOffset: baseOffset + batch.records.length - 1,
    leaderEpoch,
    maxTimestampMs: batch.maxTimestampMs,
    isLogAppendTime: batch.isLogAppendTime,
    sizeBytes: batch.sizeBytes,
    records: batch.records,
    offsets: undefined,
    deleteHorizonMs: undefined,
    producer: batch.producer,
    compression: batch.compression,
    payload: undefined,
  };
}

/** The entries that a produced batch becomes in the log. */
export function logEntriesOf(magic: Magic, batch: RecordBatch): RecordBatch[] {
  if (magic === 2 || batch.records.length === 1 || batch.compression !== undefined) return [batch];
  return batch.records.map((record) => unstampedBatch([record], recordBytes(magic, record, [])));
}

export function totalBytes(batches: readonly RecordBatch[]): number {
  let total = 0;
  for (const batch of batches) total += batch.sizeBytes;
  return total;
}

export const NO_BATCHES: readonly RecordBatch[] = [];

/** A record of a coordinator's topic. It is stored as JSON, not in Kafka's binary schemas. A null value is a tombstone. */
export type StateRecord = readonly [key: unknown, value: unknown];

export function decodeStateRecord({ key, value }: KafkaRecord): StateRecord {
  return [JSON.parse(key ?? "null"), JSON.parse(value ?? "null")];
}
