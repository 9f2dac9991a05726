// The version that a request carries, and what follows from it.

import { API_GATES, type ApiGate } from "../config/gates.ts";
import type { ApiRanges } from "../config/profile.ts";
import { UNKNOWN_MEMBER } from "./group-messages.ts";
import type { Request } from "./messages.ts";

export interface Versioned {
  readonly api: string;
  /** Set as it is sent. Servers that ask each other which versions they have always find one, and their requests name none. */
  readonly version?: number | undefined;
  /** Set by a sender that must not use its newest version. */
  readonly newestAllowedVersion?: number | undefined;
}

/** Stands for no version that both ends have. */
export const NO_VERSION = -1;

/** The newest version that both ends have, or the sender's own newest if it has not asked. */
export function commonVersion(api: string, own: ApiRanges, other: ApiRanges | undefined): number | undefined {
  const range = own[api];
  if (range === undefined || other === undefined) return range?.[1];
  const others = other[api];
  if (others === undefined) return NO_VERSION;
  const version = Math.min(range[1], others[1]);
  return version >= range[0] && version >= others[0] ? version : NO_VERSION;
}

/** The version to send, given the common one. There is none if that has no room for something that cannot be left out. */
export function chooseVersion(request: Request, common: number | undefined): number | undefined {
  if (common === undefined) return undefined;
  const needed = neededBy(request);
  if (needed !== undefined && common < firstVersion(request.api, needed)) return NO_VERSION;
  return Math.min(common, request.newestAllowedVersion ?? common);
}

function neededBy(request: Request): ApiGate | undefined {
  if (request.api === "JoinGroup" && request.groupInstanceId !== null) return "staticMembership";
  if (request.api === "TxnOffsetCommit" && request.memberId !== UNKNOWN_MEMBER) return "txnCommitChecksGeneration";
  return undefined;
}

/** A client whose ApiVersions is too new is told so and asks again in an older version. That counts as one exchange here. */
export function isServed({ api, version }: Versioned, ranges: ApiRanges): boolean {
  if (version === undefined) return true;
  const range = ranges[api];
  if (api === "ApiVersions") return range !== undefined;
  return range !== undefined && version >= range[0] && version <= range[1];
}

/** The first version of a request that has what the switch brings. */
export function firstVersion(api: string, name: ApiGate): number {
  const versions: Readonly<Record<string, number>> = API_GATES[name];
  return versions[api] ?? 0;
}

export function carries(request: Versioned, name: ApiGate): boolean {
  const { api, version = request.newestAllowedVersion } = request;
  return version === undefined || version >= firstVersion(api, name);
}
