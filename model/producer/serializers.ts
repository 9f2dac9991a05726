import type { Bytes } from "../protocol/records.ts";

/** Turns a key or value into bytes. It throws if it cannot. */
export type Serializer = (data: string, topic: string) => Bytes;

const ENCODER = new TextEncoder();

export function bytesOf(array: Uint8Array): Bytes {
  return Array.from(array, (byte) => String.fromCharCode(byte)).join("");
}

export function utf8(text: string): Bytes {
  return /[\u0080-\uffff]/.test(text) ? bytesOf(ENCODER.encode(text)) : text;
}

function bigEndian(sizeBytes: number): Serializer {
  return (data) => {
    const value = BigInt(data);
    if (BigInt.asIntN(8 * sizeBytes, value) !== value)
      throw new RangeError(`${data} does not fit in ${sizeBytes} bytes`);
    const view = new DataView(new ArrayBuffer(8));
    view.setBigInt64(0, value);
    return bytesOf(new Uint8Array(view.buffer, 8 - sizeBytes));
  };
}

export const SERIALIZERS: Readonly<Record<string, Serializer>> = {
  StringSerializer: utf8,
  ByteArraySerializer: utf8,
  IntegerSerializer: bigEndian(4),
  LongSerializer: bigEndian(8),
};
