// A KRaft cluster's feature levels: those that it starts with, and those that `set-feature` asks for.

import {
  type ClusterLevels,
  defaultLevels,
  isConsistent,
  METADATA_VERSION,
  metadataVersionLevel,
  metadataVersionName,
  supportsLevel,
} from "../../model/config/cluster-levels.ts";
import type { Profile } from "../../model/config/profile.ts";
import { modesOf, NEWEST_RELEASE, type Release } from "../../model/config/releases.ts";
import type { Path } from "../schema/errors.ts";
import type { FaultSpec, Scenario } from "../schema/scenario.ts";
import { quoted } from "../schema/spelling.ts";
import type { Review } from "./review.ts";

/** The oldest metadata.version for production. KRaft was a preview at those before it. */
const OLDEST_METADATA_VERSION = "3.3-IV3";

/** A `metadata.version` of the scenario's own brings the other levels that a cluster formatted with it would have. */
export function planLevels(
  { features = {} }: Scenario,
  formatted: ClusterLevels,
  oldest: Release,
  servers: readonly { readonly profile: Profile }[],
  review: Review,
): ClusterLevels {
  const own = Object.fromEntries(
    Object.entries(features).map(([feature, text]) => [feature, levelOf(feature, text, ["features", feature], review)]),
  );
  const metadataVersion = own[METADATA_VERSION];
  const levels = { ...(metadataVersion === undefined ? formatted : defaultLevels(oldest, metadataVersion)), ...own };
  for (const [feature, level] of Object.entries(levels)) {
    const { release } =
      servers.find(({ profile }) => !supportsLevel(profile.supportedLevels, feature, level))?.profile ?? {};
    const shown = feature === METADATA_VERSION ? metadataVersionName(level) : level;
    if (release !== undefined)
      review.refuse(["features", feature], `Kafka ${release} does not support ${feature} ${shown}`);
    else if (!isConsistent({ [METADATA_VERSION]: levels[METADATA_VERSION] ?? 0, [feature]: level }, oldest))
      review.refuse(["features", feature], `level ${level} needs a later ${METADATA_VERSION}`);
  }
  return levels;
}

/** With a `release`, they are what `kafka-features upgrade --release-version` asks for. */
export function planFeatureChange({ feature, level, release }: FaultSpec, path: Path, review: Review): ClusterLevels {
  if (!review.switches.kraft)
    review.refuse(
      [...path, "do"],
      'only KRaft has feature levels; on ZooKeeper, give a rolling-restart an inter.broker.protocol.version in its "config"',
    );
  if (feature !== undefined && level !== undefined && release === undefined)
    return { [feature]: levelOf(feature, level, [...path, "level"], review) };
  if (release === undefined || feature !== undefined || level !== undefined)
    review.refuse(path, 'set-feature needs either "feature" and "level", or "release"');
  else if (!modesOf(release).includes("kraft"))
    review.refuse([...path, "release"], `Kafka ${release} has no feature levels`);
  return release === undefined ? {} : defaultLevels(release);
}

function levelOf(feature: string, written: string | number, path: Path, review: Review): number {
  const text = String(written);
  if (feature !== METADATA_VERSION) {
    if (!/^\d{1,4}$/.test(text)) review.refuse(path, `must be a level, such as 0 or 1, not ${quoted(text)}`);
    return Number(text) || 0;
  }
  const [level, least = 0] = [text, OLDEST_METADATA_VERSION].map(metadataVersionLevel);
  if (level === undefined || level < least)
    review.refuse(
      path,
      `must be a version from ${OLDEST_METADATA_VERSION} to ${NEWEST_RELEASE}, such as 3.9 or 3.9-IV0, not ${quoted(text)}`,
    );
  return Math.max(level ?? 0, least);
}
