// Turns one frame from a client into the model's requests, and their responses into the frame that answers it.

import { isAtLeast } from "../model/config/releases.ts";
import { type Api, api, ask, type Exchange, type Site } from "./api.ts";
import { ADMIN_APIS } from "./apis/admin-apis.ts";
import { DISCOVERY_APIS } from "./apis/discovery-apis.ts";
import { GROUP_APIS } from "./apis/group-apis.ts";
import { LOG_APIS } from "./apis/log-apis.ts";
import { TRANSACTION_APIS } from "./apis/transaction-apis.ts";
import { Input, lengthOf, MalformedError, Output } from "./bytes.ts";
// biome-ignore format: one line reads better than twelve
import { array, type Dialect, error, fixed, int16, noThrottle, nullableString, since, skipTaggedFields, string, struct } from "./schema.ts";

export interface VersionRange {
  readonly key: number;
  readonly oldest: number;
  readonly newest: number;
}

const ApiVersions = api({
  key: 18,
  versions: [0, 2],
  laterVersion: 3,
  firstFlexibleVersion: 3,
  request: struct({ software: since(3, fixed(string, "")), softwareVersion: since(3, fixed(string, "")) }),
  response: struct({
    error,
    apis: array(struct({ key: int16, oldest: int16, newest: int16 })),
    throttleMs: since(1, noThrottle),
  }),
  translate: (_, { site }) => ask({ api: "ApiVersions" }, () => ({ error: "NONE", apis: offeredBy(site) })),
});

export const APIS: Readonly<Record<string, Api>> = {
  ApiVersions,
  ...DISCOVERY_APIS,
  ...LOG_APIS,
  ...GROUP_APIS,
  ...TRANSACTION_APIS,
  ...ADMIN_APIS,
};

const BY_KEY = new Map(Object.values(APIS).map((row) => [row.key, row]));
const MAX_OTHER_BYTES = 8 * 1024 * 1024;
const PLAIN: Dialect = { version: 0, isFlexible: false };

function rangeOf({ key, versions, laterVersion, needs }: Api, { release, switches }: Site): VersionRange | undefined {
  const newest = isAtLeast(release, "2.8") ? (laterVersion ?? versions[1]) : versions[1];
  return needs === undefined || switches[needs] ? { key, oldest: versions[0], newest } : undefined;
}

export function offeredBy(site: Site): VersionRange[] {
  return [...BY_KEY.values()].flatMap((row) => rangeOf(row, site) ?? []).sort((left, right) => left.key - right.key);
}

export interface DecodedFrame extends Exchange<Buffer> {
  readonly clientId: string;
}

/** Takes a frame without its length, and answers with one that has it. Both steps may throw MalformedError. */
export function decodeFrame(frame: Buffer, site: Site): DecodedFrame {
  const input = new Input(frame);
  const [key, version, correlationId] = [input.int(2), input.int(2), input.int(4)];
  const clientId = nullableString.read(input, PLAIN) ?? "";
  const row = BY_KEY.get(key);
  const range = row && rangeOf(row, site);
  if (row === ApiVersions && version > (range?.newest ?? 0)) {
    // A client opens with the newest version that it knows, and falls back on being told which there are.
    const refusal = { error: "UNSUPPORTED_VERSION", apis: [range] };
    return { clientId, ...ask({ api: "ApiVersions" }, () => encodeFrame(row, correlationId, refusal, PLAIN)) };
  }
  if (row === undefined || range === undefined || version < range.oldest || version > range.newest)
    throw new MalformedError(`version ${version} of request ${key} is not offered`);

  if (row !== APIS.Produce && frame.length > MAX_OTHER_BYTES)
    throw new MalformedError(`a request with no records cannot have more than ${MAX_OTHER_BYTES} bytes`);
  const dialect = { version, isFlexible: version >= (row.firstFlexibleVersion ?? Number.POSITIVE_INFINITY) };
  if (dialect.isFlexible) skipTaggedFields(input);
  const { requests, answer } = row.translate(row.request.read(input, dialect), { version, clientId, site });
  return {
    clientId,
    requests,
    answer: answer && ((responses): Buffer => encodeFrame(row, correlationId, answer(responses), dialect)),
  };
}

function encodeFrame(row: Api, correlationId: number, answer: unknown, dialect: Dialect): Buffer {
  const output = new Output();
  output.prefixed(lengthOf, () => {
    output.int(4, correlationId);
    // A client must be able to read the error of an ApiVersions response before it knows the version.
    if (dialect.isFlexible && row !== ApiVersions) output.unsignedVarint(0);
    row.response.write(output, answer, dialect);
  });
  return output.written;
}
