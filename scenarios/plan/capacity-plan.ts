// The capacity model's parameters, with their defaults.

import type { CodecCosts, Codecs, Costs } from "../../model/capacity/costs.ts";
import { CODECS, type Codec } from "../../model/protocol/records.ts";
import type { DriveOptions } from "../../sim/drive.ts";
import type { CapacitySpec, CodecSpec } from "../schema/scenario.ts";
import { bytesPerSecond, durationNs, durationUs, sizeBytes } from "../schema/units.ts";

export const DEFAULT_CAPACITY: Required<Omit<CapacitySpec, "codecs">> = {
  cores: 8,
  perMessage: "10us",
  perRequest: "20us",
  perPartition: "2us",
  perRecord: "100ns",
  copy: "2GB/s",
  tls: "1GB/s",
  seek: "100us",
  transfer: "500MB/s",
  pageCache: "8GB",
};

const DEFAULT_CODECS: Readonly<Record<Codec, Required<CodecSpec>>> = {
  gzip: { ratio: 0.3, compress: "40MB/s", decompress: "250MB/s" },
  snappy: { ratio: 0.5, compress: "400MB/s", decompress: "1GB/s" },
  lz4: { ratio: 0.5, compress: "500MB/s", decompress: "2GB/s" },
  zstd: { ratio: 0.3, compress: "250MB/s", decompress: "800MB/s" },
};

export interface CapacityPlan {
  /** A codec's ratio applies with or without the capacity model. The other two are undefined without it. */
  readonly codecs: Codecs;
  readonly costs: Costs | undefined;
  readonly drive: DriveOptions | undefined;
}

const UNTIMED: CapacityPlan = { codecs: planCodecs({}), costs: undefined, drive: undefined };

export function planCapacity(spec: boolean | CapacitySpec = false): CapacityPlan {
  if (spec === false) return UNTIMED;
  const { codecs = {}, ...values } = { ...DEFAULT_CAPACITY, ...(spec === true ? {} : spec) };
  return {
    codecs: planCodecs(codecs),
    costs: {
      cores: values.cores,
      messageNs: durationNs(values.perMessage),
      requestNs: durationNs(values.perRequest),
      partitionNs: durationNs(values.perPartition),
      recordNs: durationNs(values.perRecord),
      copyBytesPerSecond: bytesPerSecond(values.copy),
      tlsBytesPerSecond: bytesPerSecond(values.tls),
    },
    drive: {
      seekUs: durationUs(values.seek),
      bytesPerSecond: bytesPerSecond(values.transfer),
      cacheBytes: sizeBytes(values.pageCache),
    },
  };
}

function planCodecs(specs: NonNullable<CapacitySpec["codecs"]>): Codecs {
  const costsOf = (codec: Codec): CodecCosts => {
    const { ratio, compress, decompress } = { ...DEFAULT_CODECS[codec], ...specs[codec] };
    return {
      ratio,
      compressBytesPerSecond: bytesPerSecond(compress),
      decompressBytesPerSecond: bytesPerSecond(decompress),
    };
  };
  return Object.fromEntries(CODECS.map((codec) => [codec, costsOf(codec)])) as Codecs;
}
