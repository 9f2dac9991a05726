// What the servers of one cluster have agreed to use, whatever their binaries could do: inter.broker.protocol.version
// on ZooKeeper, and the finalized level of each feature on KRaft.

import type { VersionRange } from "./by-release.ts";
import { FEATURE_LEVELS, featureLevelsOf, METADATA_VERSIONS, supportedLevelsOf } from "./feature-levels.ts";
import { isAtLeast, type Release } from "./releases.ts";

export const PROTOCOL_KEY = "inter.broker.protocol.version";
export const METADATA_VERSION = "metadata.version";
export const ELR_FEATURE = "eligible.leader.replicas.version";
/** The quorum has a fixed set of voters, so kraft.version stays at 0. */
const OTHER_FEATURES = Object.keys(FEATURE_LEVELS).filter((feature) => feature !== "kraft.version");
export const FEATURE_NAMES: readonly string[] = [METADATA_VERSION, ...OTHER_FEATURES];

/** By feature. One that is left out is at level 0. A ZooKeeper cluster has none. */
export type ClusterLevels = Readonly<Record<string, number>>;

export type SupportedLevels = Readonly<Record<string, VersionRange>>;

/** Orders two versions such as `2.7` and `2.7-IV1`. One with no `-IV` stands for the last of its release. */
export function isProtocolAtLeast(have: string, need: string): boolean {
  const [[haveRelease = "", haveStep = "Infinity"], [needRelease = "", needStep = "0"]] = [
    have.split(/-IV/i),
    need.split(/-IV/i),
  ];
  const isSameRelease = isAtLeast(haveRelease, needRelease) && isAtLeast(needRelease, haveRelease);
  return isSameRelease ? Number(haveStep) >= Number(needStep) : isAtLeast(haveRelease, needRelease);
}

export function metadataVersionName(level: number | undefined): string | undefined {
  return METADATA_VERSIONS.find((each) => each.level === level)?.name;
}

/** The level of `3.7-IV2`, or the last of a release such as `3.7`. */
export function metadataVersionLevel(version: string): number | undefined {
  const name = version.toUpperCase().replace(/^(\d+\.\d+)\.\d+/, "$1");
  return METADATA_VERSIONS.findLast((each) => each.name === name || each.name.startsWith(`${name}-`))?.level;
}

/** What the release's tools choose for each feature at a metadata.version, by default its newest. */
export function defaultLevels(
  release: Release,
  metadataVersion: number | undefined = supportedLevelsOf(release).get(METADATA_VERSION)?.[1],
): ClusterLevels {
  if (metadataVersion === undefined) return {};
  const others = OTHER_FEATURES.flatMap((feature) => {
    const [level] =
      [...featureLevelsOf(release, feature)].findLast(([, each]) => each.defaultFrom <= metadataVersion) ?? [];
    return level === undefined ? [] : [[feature, level] as const];
  });
  return { [METADATA_VERSION]: metadataVersion, ...Object.fromEntries(others) };
}

export function supports(supported: SupportedLevels, levels: ClusterLevels): boolean {
  for (const feature in levels) if (!supportsLevel(supported, feature, levels[feature] as number)) return false;
  return true;
}

export function supportsLevel(supported: SupportedLevels, feature: string, level: number): boolean {
  const range = supported[feature];
  return range === undefined ? level === 0 : level >= range[0] && level <= range[1];
}

/** Whether metadata.version is as high as each other level needs. */
export function isConsistent(levels: ClusterLevels, release: Release): boolean {
  return Object.entries(levels).every(
    ([feature, level]) => (featureLevelsOf(release, feature).get(level)?.needs ?? 0) <= (levels[METADATA_VERSION] ?? 0),
  );
}

/** metadata.version may go down only past versions that changed no record. */
export function isLegalChange(before: ClusterLevels, after: ClusterLevels, release: Release): boolean {
  const [from = 0, to = 0] = [before[METADATA_VERSION], after[METADATA_VERSION]];
  const losesMetadata = METADATA_VERSIONS.some(
    ({ level, changesMetadata }) => changesMetadata && level > to && level <= from,
  );
  return !losesMetadata && isConsistent(after, release);
}
