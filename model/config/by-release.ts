// The form of the tables that are derived from Kafka's jars.

import { RELEASES, type Release } from "./releases.ts";

/** Each release that changed something, oldest first, with its value from then on. Null means that it is gone. */
export type ByRelease<T> = { readonly [Each in Release]?: T | null };

export type VersionRange = readonly [oldest: number, newest: number];

/** Undefined if the release lacks it. */
export function valueIn<T>(release: Release, changes: ByRelease<T> | undefined): T | undefined {
  for (let index = RELEASES.indexOf(release); changes !== undefined && index >= 0; index--) {
    const value = changes[RELEASES[index] as Release];
    if (value !== undefined) return value ?? undefined;
  }
  return undefined;
}

/** The rows of a table that the release has. */
export function rowsIn<T>(release: Release, table: Readonly<Record<string, ByRelease<T>>>): Map<string, T> {
  return new Map(
    Object.entries(table).flatMap(([name, changes]) => {
      const value = valueIn(release, changes);
      return value === undefined ? [] : [[name, value] as const];
    }),
  );
}
