// Written from each release's jars by test/conformance/definitions/derive.mjs. Do not edit.

import type { ByRelease, VersionRange } from "./by-release.ts";

export interface MetadataVersion {
  readonly name: string;
  readonly level: number;
  /** Whether it changed the metadata's records, so that a downgrade from it could lose some. */
  readonly changesMetadata: boolean;
}

/** Both are levels of metadata.version. */
export interface FeatureLevel {
  /** A cluster that is formatted with this one or a later one gets the feature's level by default. */
  readonly defaultFrom: number;
  /** The least that the feature's level declares that it depends on, if it declares one. */
  readonly needs: number | null;
}

/** Every level of metadata.version that some release has in production, oldest first, under its latest name. */
// biome-ignore format: a table
export const METADATA_VERSIONS: readonly MetadataVersion[] = [
  { name: "3.0-IV1", level: 1, changesMetadata: true },
  { name: "3.1-IV0", level: 2, changesMetadata: false },
  { name: "3.2-IV0", level: 3, changesMetadata: true },
  { name: "3.3-IV0", level: 4, changesMetadata: false },
  { name: "3.3-IV1", level: 5, changesMetadata: true },
  { name: "3.3-IV2", level: 6, changesMetadata: true },
  { name: "3.3-IV3", level: 7, changesMetadata: true },
  { name: "3.4-IV0", level: 8, changesMetadata: true },
  { name: "3.5-IV0", level: 9, changesMetadata: false },
  { name: "3.5-IV1", level: 10, changesMetadata: false },
  { name: "3.5-IV2", level: 11, changesMetadata: true },
  { name: "3.6-IV0", level: 12, changesMetadata: false },
  { name: "3.6-IV1", level: 13, changesMetadata: true },
  { name: "3.6-IV2", level: 14, changesMetadata: true },
  { name: "3.7-IV0", level: 15, changesMetadata: true },
  { name: "3.7-IV1", level: 16, changesMetadata: false },
  { name: "3.7-IV2", level: 17, changesMetadata: true },
  { name: "3.7-IV3", level: 18, changesMetadata: false },
  { name: "3.7-IV4", level: 19, changesMetadata: false },
  { name: "3.8-IV0", level: 20, changesMetadata: false },
  { name: "3.9-IV0", level: 21, changesMetadata: false },
  { name: "4.0-IV0", level: 22, changesMetadata: false },
  { name: "4.0-IV1", level: 23, changesMetadata: true },
  { name: "4.0-IV2", level: 24, changesMetadata: false },
  { name: "4.0-IV3", level: 25, changesMetadata: false },
  { name: "4.1-IV0", level: 26, changesMetadata: false },
  { name: "4.1-IV1", level: 27, changesMetadata: false },
  { name: "4.2-IV0", level: 28, changesMetadata: false },
  { name: "4.2-IV1", level: 29, changesMetadata: false },
  { name: "4.3-IV0", level: 30, changesMetadata: true },
  { name: "4.4-IV0", level: 31, changesMetadata: false },
  { name: "4.4-IV1", level: 32, changesMetadata: true },
  { name: "4.4-IV2", level: 33, changesMetadata: true },
];

/** The production levels of each feature that a server supports. */
// biome-ignore format: a table
export const SUPPORTED_LEVELS: Readonly<Record<string, ByRelease<VersionRange>>> = {
  "eligible.leader.replicas.version": { "4.0": [0, 1] },
  "group.version": { "4.0": [0, 1] },
  "kraft.version": { "3.9": [0, 1] },
  "metadata.version": { "3.3": [1, 7], "3.4": [1, 8], "3.5": [1, 11], "3.6": [1, 14], "3.7": [1, 19], "3.8": [1, 20],
    "3.9": [1, 21], "4.0": [7, 25], "4.1": [7, 27], "4.2": [7, 29], "4.3": [7, 30], "4.4": [7, 33] },
  "share.version": { "4.1": [0, 1], "4.4": [0, 2] },
  "streams.version": { "4.2": [0, 1] },
  "transaction.version": { "4.0": [0, 2] },
};

/** Each production level above 0 of the features other than metadata.version. */
// biome-ignore format: a table
export const FEATURE_LEVELS: Readonly<Record<string, Readonly<Record<number, ByRelease<FeatureLevel>>>>> = {
  "eligible.leader.replicas.version": {
    1: { "4.0": { defaultFrom: 26, needs: 23 } },
  },
  "group.version": {
    1: { "4.0": { defaultFrom: 22, needs: null } },
  },
  "kraft.version": {
    1: { "3.9": { defaultFrom: 21, needs: null } },
  },
  "share.version": {
    1: { "4.1": { defaultFrom: 28, needs: null } },
    2: { "4.4": { defaultFrom: 31, needs: null } },
  },
  "streams.version": {
    1: { "4.2": { defaultFrom: 29, needs: null } },
  },
  "transaction.version": {
    1: { "4.0": { defaultFrom: 24, needs: null } },
    2: { "4.0": { defaultFrom: 24, needs: null } },
  },
};
