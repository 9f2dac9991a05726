import type { z } from "zod";
import { SECOND } from "../../sim/time.ts";
import { LIMITS } from "./limits.ts";
import type { CapacitySpec } from "./scenario.ts";
import { durationNs } from "./units.ts";
import { bandwidth, byShape, duration, fields, onOrOff, scalar, size, wholeNumber } from "./values.ts";

const cost = scalar("a time of at most 1s with its unit, such as 100ns or 20us", (value) =>
  durationNs(value) <= 1000 * SECOND ? value : undefined,
).optional();

const ratio = scalar("the compressed size as a share of the original, above 0 and at most 1", (value) =>
  /^\d*\.?\d+$/.test(value) && Number(value) > 0 && Number(value) <= 1 ? Number(value) : undefined,
);

const codec = fields({
  ratio: ratio.optional(),
  compress: bandwidth.optional(),
  decompress: bandwidth.optional(),
}).optional();

const parameters = fields({
  cores: wholeNumber(1, LIMITS.threads).optional(),
  perMessage: cost,
  perRequest: cost,
  perPartition: cost,
  perRecord: cost,
  copy: bandwidth.optional(),
  tls: bandwidth.optional(),
  seek: duration(0).optional(),
  transfer: bandwidth.optional(),
  pageCache: size.optional(),
  codecs: fields({ gzip: codec, snappy: codec, lz4: codec, zstd: codec }).optional(),
});

export const capacitySchema: z.ZodType<boolean | CapacitySpec> = byShape<boolean | CapacitySpec>((value) =>
  typeof value === "object" ? parameters : onOrOff,
);
