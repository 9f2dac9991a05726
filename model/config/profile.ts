// What one process can do, fixed when it starts: its release, its switches and the versions of each request that it has.

import { getOrCreate, uniform } from "../../sim/collections.ts";
import { advertisedRangesOf, apiRangesOf, type VersionRange } from "./api-versions.ts";
import { type ClusterLevels, isProtocolAtLeast, type SupportedLevels } from "./cluster-levels.ts";
import { supportedLevelsOf } from "./feature-levels.ts";
import { API_GATES, type ApiGate, FEATURE_GATES } from "./gates.ts";
import { type Mode, RELEASES, type Release } from "./releases.ts";
import { resolveSwitches, type Switches, type SwitchName } from "./switches.ts";

/** By Kafka's name for the API. */
export type ApiRanges = Readonly<Record<string, VersionRange>>;

export interface ProfileOptions {
  readonly release: Release;
  readonly mode?: Mode | undefined;
  readonly switches?: Partial<Switches> | undefined;
  /** A ZooKeeper broker's inter.broker.protocol.version. By default it is that of its release. */
  readonly protocolVersion?: string | undefined;
}

export interface Profile extends Pick<ProfileOptions, "release" | "protocolVersion"> {
  /** On KRaft, those of a new cluster of its release. */
  readonly switches: Switches;
  /** The versions that it can send or serve, and those that it says that it can serve. */
  readonly apiRanges: ApiRanges;
  readonly advertisedRanges: ApiRanges;
  /** A ZooKeeper broker asks no other which versions it has, and sends the newest of these. */
  readonly interBrokerRanges: ApiRanges | undefined;
  readonly supportedLevels: SupportedLevels;
  switchesAt(levels: ClusterLevels): Switches;
}

/** A search asks for the same few in every run. */
const PROFILES = new Map<string, Profile>();
const MAX_PROFILES = 256;

export function profileOf({ release, mode, switches: overrides, protocolVersion }: ProfileOptions): Profile {
  if (PROFILES.size >= MAX_PROFILES) PROFILES.clear();
  return getOrCreate(PROFILES, JSON.stringify([release, mode, overrides, protocolVersion]), (): Profile => {
    const switches = resolveSwitches(release, overrides, mode, { protocolVersion });
    const spoken = RELEASES.findLast((each) => isProtocolAtLeast(protocolVersion ?? release, each)) ?? release;
    return {
      release,
      protocolVersion,
      switches,
      apiRanges: withSwitches(apiRangesOf(release), switches),
      advertisedRanges: withSwitches(advertisedRangesOf(release), switches),
      interBrokerRanges: switches.kraft ? undefined : Object.fromEntries(apiRangesOf(spoken)),
      supportedLevels: Object.fromEntries(supportedLevelsOf(release)),
      switchesAt: (levels) => resolveSwitches(release, overrides, mode, { protocolVersion, levels }),
    };
  });
}

/** A switch that is turned on in a release that lacks it brings its version of the request along. */
function withSwitches(own: ReadonlyMap<string, VersionRange>, switches: Switches): ApiRanges {
  const ranges = Object.fromEntries(own);
  for (const [name, versions] of Object.entries(API_GATES)) {
    for (const [api, version] of switches[name as ApiGate] ? Object.entries(versions) : []) {
      const [oldest, newest] = ranges[api] ?? [0, 0];
      ranges[api] = [oldest, Math.max(newest, version)];
    }
  }
  return ranges;
}

/** A server's view of the cluster's feature levels, and the switches that they put in force. */
export class Features {
  /** It is changed in place, so that every part of the server sees a new level at once. */
  readonly switches: Switches;
  levels: ClusterLevels;
  /** Rises with each change in the metadata log, so that a client can tell which of two brokers is behind. */
  epoch = 0;
  private told: ClusterLevels | undefined = undefined;

  constructor(
    private readonly profile: Profile,
    readonly formattedLevels: ClusterLevels,
  ) {
    this.levels = formattedLevels;
    this.switches = profile.switches.kraft ? uniform(profile.switchesAt(formattedLevels)) : profile.switches;
  }

  /** The levels that it tells clients of. A switch that is turned on or off in spite of its level brings the level along. */
  get finalized(): ClusterLevels {
    this.told ??= this.levelsOfSwitches();
    return this.told;
  }

  private levelsOfSwitches(): ClusterLevels {
    const levels = { ...this.levels };
    for (const [name, [feature, level]] of Object.entries(FEATURE_GATES)) {
      if (this.switches[name as SwitchName]) levels[feature] = Math.max(levels[feature] ?? 0, level);
      else if ((levels[feature] ?? 0) >= level) levels[feature] = level - 1;
    }
    return levels;
  }

  adopt(levels: ClusterLevels): void {
    this.epoch++;
    this.levels = levels;
    this.told = undefined;
    Object.assign(this.switches, this.profile.switchesAt(levels));
  }
}
