// The version that a request carries, and what follows from it.

import { API_GATES } from "../config/gates.ts";
import type { ApiRanges } from "../config/profile.ts";

export interface Versioned {
  /** Set as it is sent. Servers that ask each other which versions they have always find one, and their requests name none. */
  readonly version?: number | undefined;
}

/** Stands for no version that both ends have. */
export const NO_VERSION = -1;

/** The newest version that both ends have, or the sender's own newest if it has not asked. */
export function chooseVersion(api: string, own: ApiRanges, other: ApiRanges | undefined): number | undefined {
  const range = own[api];
  if (range === undefined || other === undefined) return range?.[1];
  const others = other[api];
  if (others === undefined) return NO_VERSION;
  const version = Math.min(range[1], others[1]);
  return version >= range[0] && version >= others[0] ? version : NO_VERSION;
}

export function isServed({ api, version }: Versioned & { readonly api: string }, ranges: ApiRanges): boolean {
  if (version === undefined) return true;
  const range = ranges[api];
  return range !== undefined && version >= range[0] && version <= range[1];
}

/** Whether a version of a request is new enough for what the switch brings. */
export function carries(version: number | undefined, name: keyof typeof API_GATES): boolean {
  return version === undefined || version >= API_GATES[name][1];
}
