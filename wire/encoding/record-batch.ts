// Record batches in message format 2. The model's clock starts at 0, so timestamps are shifted by its epoch both ways.

import { gunzipSync, gzipSync } from "node:zlib";
import crc32c from "crc-32/crc32c.js";
import type { ErrorName } from "../../model/protocol/errors.ts";
import {
  type Bytes,
  type KafkaRecord,
  type Marker,
  NO_SEND,
  offsetOf,
  type RecordBatch,
  unstampedBatch,
} from "../../model/protocol/records.ts";
import { Input, lengthOf, MalformedError, Output } from "./bytes.ts";

const MAGIC = 2;
const HEADER_BYTES = 61;
const Attribute = { Codec: 7, Gzip: 1, Transactional: 16, Control: 32 } as const;
const MAX_UNPACKED_BYTES = 200 * 1024 * 1024;
/** About what a record or a header takes in memory, besides its bytes. */
const ITEM_BYTES = 64;

/** The memory that the batches of one request may still take. */
export class MemoryBudget {
  leftBytes = MAX_UNPACKED_BYTES;
}

/** Takes the records of one partition in a produce request, which must be exactly one batch. */
export function decodeBatch(
  bytes: Buffer,
  epochMs: number,
  budget: MemoryBudget = new MemoryBudget(),
): RecordBatch | ErrorName {
  if (budget.leftBytes <= 0) return "MESSAGE_TOO_LARGE";
  try {
    return readBatch(new Input(bytes), epochMs, budget);
  } catch (error) {
    if (error instanceof MalformedError) return "CORRUPT_MESSAGE";
    throw error;
  }
}

function readBatch(input: Input, epochMs: number, budget: MemoryBudget): RecordBatch | ErrorName {
  const sizeBytes = input.remaining;
  input.int64();
  const outer = new Input(input.bytes(input.int(4)));
  outer.int(4);
  if (outer.int(1) !== MAGIC) return "UNSUPPORTED_FOR_MESSAGE_FORMAT";
  if (input.remaining > 0) return "INVALID_RECORD";
  const crc = outer.int(4);
  const checked = outer.bytes(outer.remaining);
  if (crc32c.buf(checked) !== crc) return "CORRUPT_MESSAGE";

  const header = new Input(checked);
  const [attributes, lastOffsetDelta, baseTimestampMs] = [header.int(2), header.int(4), header.int64()];
  header.int64();
  const [producerId, producerEpoch, baseSequence, count] = [
    header.int64(),
    header.int(2),
    header.int(4),
    header.int(4),
  ];
  const isTransactional = (attributes & Attribute.Transactional) !== 0;
  const codec = attributes & Attribute.Codec;
  if (codec > Attribute.Gzip) return "UNSUPPORTED_COMPRESSION_TYPE";
  const isStampSound = producerId < 0 ? !isTransactional : baseSequence >= 0;
  if (count < 1 || lastOffsetDelta !== count - 1 || attributes & Attribute.Control || !isStampSound)
    return "INVALID_RECORD";

  const stored = header.bytes(header.remaining);
  const body = new Input(codec === Attribute.Gzip ? unpacked(stored, budget) : stored);
  const rawBytes = HEADER_BYTES + body.remaining;
  const records = body.list(count, () => readRecord(body, baseTimestampMs - epochMs));
  budget.leftBytes -= rawBytes + ITEM_BYTES * body.itemCount;
  if (body.remaining > 0) return "INVALID_RECORD";
  const producer = { producerId, producerEpoch, baseSequence, isTransactional, marker: undefined };
  const batch = unstampedBatch(records, sizeBytes, producerId < 0 ? undefined : producer);
  return codec === Attribute.Gzip
    ? { ...batch, compression: { codec: "gzip", ratio: sizeBytes / rawBytes, rawBytes } }
    : batch;
}

function unpacked(bytes: Buffer, budget: MemoryBudget): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: budget.leftBytes });
  } catch (cause) {
    // How much it unpacked before it failed is not known.
    budget.leftBytes >>= 1;
    throw new MalformedError("a batch cannot be unpacked", { cause });
  }
}

function readRecord(input: Input, baseTimestampMs: number): KafkaRecord {
  const endRemaining = -input.varint() + input.remaining;
  const field = (): Bytes | null => {
    const length = input.varint();
    return length === -1 ? null : input.text(length, "latin1");
  };
  input.int(1);
  const timestampMs = baseTimestampMs + input.varint();
  input.varint();
  const [key, value] = [field(), field()];
  const headers = input.list(input.varint(), () => [input.text(input.varint(), "latin1"), field()] as const);
  if (input.remaining !== endRemaining) throw new MalformedError("a record is not as long as it says");
  return headers.length === 0
    ? { sendId: NO_SEND, key, value, timestampMs }
    : { sendId: NO_SEND, key, value, timestampMs, headers };
}

/** A batch that the model holds as compressed, by any codec, is written with gzip. */
export function encodeBatches(batches: readonly RecordBatch[], epochMs: number): Buffer {
  const output = new Output();
  for (const batch of batches) {
    output.int64(batch.baseOffset);
    output.prefixed(lengthOf, () => {
      output.int(4, batch.leaderEpoch);
      output.int(1, MAGIC);
      output.prefixed(
        (bytes) => crc32c.buf(bytes),
        () => writeChecked(output, batch, epochMs),
      );
    });
  }
  return output.written;
}

function writeChecked(output: Output, batch: RecordBatch, epochMs: number): void {
  const { producer, compression } = batch;
  const records = producer?.marker ? batch.records.map(asMarker(producer.marker)) : batch.records;
  const baseTimestampMs = records[0]?.timestampMs ?? batch.maxTimestampMs;
  const isPacked = compression !== undefined && records.length > 0;
  output.int(
    2,
    (isPacked ? Attribute.Gzip : 0) |
      (producer?.isTransactional ? Attribute.Transactional : 0) |
      (producer?.marker ? Attribute.Control : 0),
  );
  output.int(4, batch.lastOffset - batch.baseOffset);
  output.int64(epochMs + baseTimestampMs);
  output.int64(epochMs + records.reduce((latest, { timestampMs }) => Math.max(latest, timestampMs), baseTimestampMs));
  output.int64(producer?.producerId ?? -1);
  output.int(2, producer?.producerEpoch ?? -1);
  output.int(4, producer?.baseSequence ?? -1);
  output.int(4, records.length);
  const body = isPacked ? new Output() : output;
  const scratch = new Output();
  for (const [index, record] of records.entries()) {
    scratch.length = 0;
    writeRecord(scratch, record, record.timestampMs - baseTimestampMs, offsetOf(batch, index) - batch.baseOffset);
    body.varint(scratch.length);
    body.bytes(scratch.written);
  }
  if (isPacked) output.bytes(gzipSync(body.written));
}

/** A control record's key is a version and a type, and its value a version and the coordinator's epoch. */
function asMarker({ isCommit, coordinatorEpoch }: Marker): (record: KafkaRecord) => KafkaRecord {
  const value = Buffer.alloc(6);
  value.writeInt32BE(coordinatorEpoch, 2);
  return (record) => ({ ...record, key: isCommit ? "\0\0\0\x01" : "\0\0\0\0", value: value.toString("latin1") });
}

function writeRecord(output: Output, record: KafkaRecord, timestampDeltaMs: number, offsetDelta: number): void {
  const { key, value, headers = [] } = record;
  const field = (bytes: Bytes | null): void => {
    output.varint(bytes?.length ?? -1);
    output.latin1(bytes ?? "");
  };
  output.int(1, 0);
  output.varint(timestampDeltaMs);
  output.varint(offsetDelta);
  field(key);
  field(value);
  output.varint(headers.length);
  for (const header of headers) header.forEach(field);
}
