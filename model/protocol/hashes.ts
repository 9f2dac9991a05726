import type { Bytes } from "./records.ts";

const MURMUR_SEED = 0x9747b28c;
const MURMUR_MULTIPLIER = 0x5bd1e995;

/** 32-bit MurmurHash2 with Kafka's seed, as a signed integer. */
export function murmur2(data: Bytes): number {
  const littleEndian = (start: number, end: number): number => {
    let word = 0;
    for (let index = end - 1; index >= start; index--) word = (word << 8) | data.charCodeAt(index);
    return word;
  };
  const tailStart = data.length & ~3;
  let hash = MURMUR_SEED ^ data.length;
  for (let start = 0; start < tailStart; start += 4) {
    const word = Math.imul(littleEndian(start, start + 4), MURMUR_MULTIPLIER);
    hash = Math.imul(hash, MURMUR_MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MURMUR_MULTIPLIER);
  }
  if (tailStart < data.length) hash = Math.imul(hash ^ littleEndian(tailStart, data.length), MURMUR_MULTIPLIER);
  hash = Math.imul(hash ^ (hash >>> 13), MURMUR_MULTIPLIER);
  return hash ^ (hash >>> 15);
}

/** Java's `String.hashCode`. */
export function javaHashCode(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

/** The absolute value of a 32-bit integer, with 0 for the one that has none. */
export function absInt32(value: number): number {
  return value === -2_147_483_648 ? 0 : Math.abs(value);
}

/**
 * The order in which Java's `HashMap` lists keys that were put into it in the given order.
 * Its table has at least 16 buckets, and enough for `capacity` keys to fill at most three quarters.
 */
export function javaHashOrder<T>(keys: readonly T[], hashOf: (key: T) => number, capacity = keys.length): T[] {
  let buckets = 16;
  while (4 * capacity > 3 * buckets) buckets *= 2;
  const bucketOf = (key: T): number => (hashOf(key) ^ (hashOf(key) >>> 16)) & (buckets - 1);
  return keys.toSorted((left, right) => bucketOf(left) - bucketOf(right));
}
