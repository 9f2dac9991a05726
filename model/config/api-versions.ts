// The versions of each API that a release has, by Kafka's present name for the API.

import { getOrCreate } from "../../sim/collections.ts";
import { rowsIn, type VersionRange } from "./by-release.ts";
import { ADVERTISED_RANGES, API_RANGES } from "./kafka-apis.ts";
import type { Release } from "./releases.ts";

export type { VersionRange };

type Ranges = ReadonlyMap<string, VersionRange>;

const ACCEPTED = new Map<Release, Ranges>();
const ADVERTISED = new Map<Release, Ranges>();

/** The stable versions that the release's servers accept and its Java clients can send. An API with none is left out. */
export function apiRangesOf(release: Release): Ranges {
  return getOrCreate(ACCEPTED, release, () => rowsIn(release, API_RANGES));
}

/** The same APIs, with the versions that a broker claims to have. From 4.0 it claims Produce versions that it refuses. */
export function advertisedRangesOf(release: Release): Ranges {
  return getOrCreate(
    ADVERTISED,
    release,
    () => new Map([...apiRangesOf(release), ...rowsIn(release, ADVERTISED_RANGES)]),
  );
}
