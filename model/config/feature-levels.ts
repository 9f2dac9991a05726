// The levels of metadata.version, and of KRaft's other features, that a release has in production.

import { getOrCreate } from "../../sim/collections.ts";
import { rowsIn, type VersionRange } from "./by-release.ts";
import { FEATURE_LEVELS, type FeatureLevel, SUPPORTED_LEVELS } from "./kafka-features.ts";
import type { Release } from "./releases.ts";

export { FEATURE_LEVELS, METADATA_VERSIONS } from "./kafka-features.ts";

const SUPPORTED = new Map<Release, ReadonlyMap<string, VersionRange>>();

/** By feature, metadata.version included. A feature that has only level 0 is left out. */
export function supportedLevelsOf(release: Release): ReadonlyMap<string, VersionRange> {
  return getOrCreate(SUPPORTED, release, () => rowsIn(release, SUPPORTED_LEVELS));
}

/** The release's levels above 0 of a feature other than metadata.version, lowest first. */
export function featureLevelsOf(release: Release, feature: string): ReadonlyMap<number, FeatureLevel> {
  const levels = rowsIn(release, FEATURE_LEVELS[feature] ?? {});
  return new Map(Array.from(levels, ([level, facts]) => [Number(level), facts]));
}
