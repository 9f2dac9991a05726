// The levels of metadata.version, and of KRaft's other features, that a release has in production.

import { memoized } from "../../sim/memoized.ts";
import { rowsIn, type VersionRange } from "./by-release.ts";
import { FEATURE_LEVELS, type FeatureLevel, SUPPORTED_LEVELS } from "./kafka-features.ts";
import type { Release } from "./releases.ts";

export { FEATURE_LEVELS, METADATA_VERSIONS } from "./kafka-features.ts";

/** By feature, metadata.version included. A feature that has only level 0 is left out. */
export const supportedLevelsOf: (release: Release) => ReadonlyMap<string, VersionRange> = memoized((release) =>
  rowsIn(release, SUPPORTED_LEVELS),
);

const levelsByFeature = memoized((release: Release) =>
  memoized((feature: string) => {
    const levels = rowsIn(release, FEATURE_LEVELS[feature] ?? {});
    return new Map(Array.from(levels, ([level, facts]) => [Number(level), facts]));
  }),
);

/** The release's levels above 0 of a feature other than metadata.version, lowest first. */
export function featureLevelsOf(release: Release, feature: string): ReadonlyMap<number, FeatureLevel> {
  return levelsByFeature(release)(feature);
}
