import { memoized } from "../../sim/memoized.ts";

/** The release lines that can be simulated, oldest first. Each stands for its last patch. */
// biome-ignore format: a line for each major version
export const RELEASES = [
  "0.8.2", "0.10.2", "0.11.0",
  "2.0", "2.1", "2.2", "2.3", "2.4", "2.5", "2.6", "2.7", "2.8",
  "3.0", "3.1", "3.2", "3.3", "3.4", "3.5", "3.6", "3.7", "3.8", "3.9",
  "4.0", "4.1", "4.2", "4.3", "4.4",
] as const;

export type Release = (typeof RELEASES)[number];

export const NEWEST_RELEASE: Release = RELEASES.at(-1) as Release;

export const RELEASES_TEXT: string = `0.8.2, 0.10.2, 0.11.0, or any from 2.0 to ${NEWEST_RELEASE}`;

/** Where a cluster keeps its metadata. */
export const MODES = ["zookeeper", "kraft"] as const;

export type Mode = (typeof MODES)[number];

/** The modes that a release can run in production, its default last. */
export function modesOf(release: Release): readonly Mode[] {
  return MODES.filter((mode) => (mode === "kraft" ? isAtLeast(release, "3.3") : !isAtLeast(release, "4.0")));
}

const numbersOf = memoized((version: string): readonly number[] => version.split(".").map(Number));

/** Orders two dotted versions. The shorter one stands for the last patch of its line. */
export function isAtLeast(release: string, version: string): boolean {
  const have = numbersOf(release);
  const need = numbersOf(version);
  for (let index = 0; index < have.length; index++) {
    const part = have[index] as number;
    const needed = need[index] ?? 0;
    if (part !== needed) return part > needed;
  }
  return true;
}

export const MODE_NAMES: Readonly<Record<Mode, string>> = { zookeeper: "ZooKeeper", kraft: "KRaft" };
