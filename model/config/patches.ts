// The patch releases of each line.

import type { Release } from "./releases.ts";

// biome-ignore format: a line for each major version
const LAST_PATCH_NUMBERS: Readonly<Record<Release, number>> = {
  "0.8.2": 2, "0.10.2": 2, "0.11.0": 3,
  "2.0": 1, "2.1": 1, "2.2": 2, "2.3": 1, "2.4": 1, "2.5": 1, "2.6": 3, "2.7": 2, "2.8": 2,
  "3.0": 2, "3.1": 2, "3.2": 3, "3.3": 2, "3.4": 1, "3.5": 2, "3.6": 2, "3.7": 2, "3.8": 1, "3.9": 2,
  "4.0": 2, "4.1": 2, "4.2": 2, "4.3": 2, "4.4": 0,
};

/** Oldest first. */
export function patchesOf(release: Release): string[] {
  return Array.from({ length: LAST_PATCH_NUMBERS[release] + 1 }, (_, patch) => `${release}.${patch}`);
}

/** The patch that the model follows and is compared with: the line's last, except on 0.11.0. */
export function simulatedPatchOf(release: Release): string {
  return release === "0.11.0" ? "0.11.0.2" : `${release}.${LAST_PATCH_NUMBERS[release]}`;
}
