// Which simulated release stands for the user's version of Kafka, and for that of their clients.

import { isAtLeast, RELEASES, type Release } from "../../model/config/releases.ts";
import { type Assumption, type Entry, type Facts, sourceOf } from "./reading.ts";

const NEWEST = RELEASES.at(-1) as Release;
const NEWEST_ON_ZOOKEEPER: Release = "2.8";
export const VERSION_PATTERN = /^\d\.\d+(\.\d+){0,2}/;

export interface Releases {
  readonly release: Release;
  readonly clientRelease: Release;
  /** Its producer is meant to be idempotent by default, and is not (KAFKA-13598). */
  readonly hasIdempotenceBug: boolean;
  /** Whether the files or a flag name the version, so that a key which it lacks can be called idle. */
  readonly isExact: boolean;
}

function releaseFor(version: string): Release {
  return RELEASES.findLast((release) => isAtLeast(version, release)) ?? RELEASES[0];
}

export function chooseReleases(
  facts: Facts,
  brokerEntries: readonly Entry[],
  flags: { readonly release?: string | undefined; readonly clientRelease?: string | undefined },
  assumptions: Assumption[],
): Releases {
  const written = (key: string): Entry | undefined =>
    brokerEntries.find((entry) => entry.key === key && entry.value !== "");
  const named = facts.version;
  const version = flags.release ?? VERSION_PATTERN.exec(named?.value ?? "")?.[0];
  const zookeeper = written("process.roles") ? undefined : (facts.usesZooKeeper ?? written("zookeeper.connect"));
  const nearest = version === undefined ? NEWEST : releaseFor(version);
  const isHeldBack = zookeeper !== undefined && flags.release !== nearest && isAtLeast(nearest, "3.0");
  const release = isHeldBack ? NEWEST_ON_ZOOKEEPER : nearest;
  const isExact = version !== undefined && `${version}.`.startsWith(`${release}.`);
  const basis =
    version === undefined
      ? "No file names a version of Kafka"
      : `The cluster is Kafka ${version}${flags.release ? "" : ` (${sourceOf(named?.place)})`}`;
  const choice = isHeldBack
    ? `It runs on ZooKeeper (${sourceOf(zookeeper.place)}), so ${release} is simulated, the newest model that does`
    : `${release} is simulated, the ${version === undefined ? "newest" : "nearest"} model`;
  assumptions.push({ message: isExact ? `${basis}.` : `${basis}. ${choice}.`, flag: "--release" });
  const clientVersion = flags.clientRelease ?? version;
  const clientRelease =
    clientVersion === undefined ? release : isAtLeast(clientVersion, "4.0") ? NEWEST : releaseFor(clientVersion);
  return { release, clientRelease, hasIdempotenceBug: /^3\.[01]\.0$/.test(clientVersion ?? ""), isExact };
}
