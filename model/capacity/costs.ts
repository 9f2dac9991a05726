// What work costs on the simulated machines. These are the model's parameters, and describe no real hardware.

import { SECOND } from "../../sim/time.ts";
import type { Codec } from "../protocol/records.ts";

export interface CodecCosts {
  /** The compressed size, as a share of the original. */
  readonly ratio: number;
  /** Both count uncompressed bytes. */
  readonly compressBytesPerSecond: number;
  readonly decompressBytesPerSecond: number;
}

export type Codecs = Readonly<Record<Codec, CodecCosts>>;

export interface Costs {
  readonly cores: number;
  /** A network thread's time for each message, read or written. */
  readonly messageNs: number;
  /** An I/O thread's time for each request, for each partition in it, and for each record that it validates. */
  readonly requestNs: number;
  readonly partitionNs: number;
  readonly recordNs: number;
  /** Between the kernel and a process. */
  readonly copyBytesPerSecond: number;
  readonly tlsBytesPerSecond: number;
}

export function bytesNs(sizeBytes: number, bytesPerSecond: number): number {
  return (sizeBytes * SECOND * 1000) / bytesPerSecond;
}

export function nsToUs(durationNs: number): number {
  return Math.ceil(durationNs / 1000);
}
