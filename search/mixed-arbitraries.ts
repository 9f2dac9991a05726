// What sets some generated clusters apart: parts of an older release, racks, and machines that differ.

import { METADATA_VERSION, PROTOCOL_KEY } from "../model/config/cluster-levels.ts";
import { supportedLevelsOf } from "../model/config/feature-levels.ts";
import { FEATURE_GATES } from "../model/config/gates.ts";
import { isAtLeast, modesOf, RELEASES, type Release } from "../model/config/releases.ts";
import { releaseHasKey } from "../model/config/resolve.ts";
import type { BrokerSpec, ConsumerSpec, ControllerSpec, Scenario } from "../scenarios/schema/scenario.ts";
import { type Dice, defined } from "./dice.ts";
import { ms, type Setting } from "./setting.ts";

const RELEASES_BACK = 6;
const RACKS = ["a", "b", "c"];
/** The last release with none of the features that change a rule. */
const BEFORE_FEATURES: Release = "3.9";

/** The part of a scenario that is behind its release: some servers, some clients, or what the cluster has agreed to use. */
export interface Age {
  readonly part: "nothing" | "servers" | "clients" | "agreement" | "feature";
  readonly oldest: Release;
}

export function agesOf(release: Release, isKRaft: boolean): (dice: Dice) => Age {
  const older = RELEASES.filter((each) => isAtLeast(each, "2.0") && !isAtLeast(each, release)).slice(-RELEASES_BACK);
  const servers = older.filter((each) => modesOf(each).includes(isKRaft ? "kraft" : "zookeeper"));
  const choices = (
    [
      [86, ["nothing", [release]]],
      [4, ["servers", servers]],
      [4, ["clients", older]],
      [3, ["agreement", servers]],
      [3, ["feature", isKRaft && isAtLeast(release, "4.0") ? [BEFORE_FEATURES] : []]],
    ] as const
  ).filter(([, [, releases]]) => releases.length > 0);
  return (dice) => {
    const [part, releases] = dice.weighted<readonly [Age["part"], readonly Release[]]>(...choices);
    return { part, oldest: dice.oneOf(...releases) };
  };
}

export function aged(scenario: Scenario, { part, oldest }: Age, setting: Setting): Scenario {
  const { dice, isKRaft, release, brokerIds } = setting;
  if (part === "agreement")
    return isKRaft
      ? { ...scenario, features: { [METADATA_VERSION]: oldest } }
      : { ...scenario, config: { ...scenario.config, [PROTOCOL_KEY]: oldest } };
  if (part === "feature") {
    const gates = Object.values(FEATURE_GATES).filter(([feature]) => supportedLevelsOf(release).has(feature));
    const [feature, level] = dice.oneOf<readonly [string, number]>(...gates);
    return { ...scenario, features: { [feature]: dice.integer(0, level - 1) } };
  }
  if (part !== "servers") return scenario;
  const oldCount = dice.integer(1, brokerIds.length);
  const old = withEachBroker(scenario, (index) => (index < oldCount ? { release: oldest } : {}));
  return dice.chance(40) ? withEachController(old, () => ({ release: oldest })) : old;
}

/** An upgraded cluster keeps the older rules for transactions until an operator raises the level, and its producers recover differently. */
export function sometimesOnOldTransactions(scenario: Scenario, { dice, isKRaft, oldest }: Setting): Scenario {
  if (!isKRaft || !isAtLeast(oldest, "4.0") || !dice.chance(25)) return scenario;
  const [feature, level] = FEATURE_GATES.epochBumpPerTransaction;
  return { ...scenario, features: { ...scenario.features, [feature]: dice.integer(0, level - 1) } };
}

/** Only a simulator has disks of a size, links of a bandwidth and a cost for each request, so those are rare. */
export function onSomeMachines(scenario: Scenario, setting: Setting): Scenario {
  const { dice, brokerIds } = setting;
  const onOne = (own: Partial<BrokerSpec>): Scenario => {
    const chosen = dice.integer(0, brokerIds.length - 1);
    return withEachBroker(scenario, (index) => (index === chosen ? own : {}));
  };
  const size = (): string => dice.oneOf("3kB", "10kB", "30kB");
  return dice.weighted<() => Scenario>(
    [790, () => scenario],
    [140, () => inRacks(scenario, setting)],
    [15, () => onOne({ config: { "replica.lag.time.max.ms": ms(setting, 1000, 3000), "num.replica.fetchers": 2 } })],
    [10, () => withEachController(scenario, () => ({ config: { "broker.session.timeout.ms": ms(setting, 1500) } }))],
    [brokerIds.length > 3 ? 20 : 0, () => withOneDown(scenario, brokerIds)],
    [6, () => onOne({ disk: { ephemeral: true } })],
    [2, () => ({ ...scenario, disk: { ...scenario.disk, ephemeral: true } })],
    [4, () => onOne({ disk: { size: size() } })],
    [2, () => ({ ...scenario, disk: { ...scenario.disk, size: size() } })],
    [5, () => ({ ...scenario, network: { ...scenario.network, bandwidth: "100kB/s" } })],
    [
      8,
      () => ({
        ...scenario,
        capacity: dice.oneOf<Scenario["capacity"]>(true, { cores: 1, perRequest: "2ms", pageCache: "1MB" }),
      }),
    ],
  )();
}

/** From 2.4, a consumer may then read from a follower in its own rack. */
function inRacks(scenario: Scenario, { dice, oldest }: Setting): Scenario {
  const inRack = (index: number): ControllerSpec => ({ rack: RACKS[index % RACKS.length] });
  const racked = withEachController(withEachBroker(scenario, inRack), inRack);
  if (!releaseHasKey(oldest, "broker", "replica.selector.class") || dice.chance(20)) return racked;
  const nearby = (spec: ConsumerSpec): ConsumerSpec => ({
    ...spec,
    config: { ...spec.config, "client.rack": dice.oneOf(...RACKS) },
  });
  return {
    ...racked,
    config: { ...racked.config, "replica.selector.class": "org.apache.kafka.common.replica.RackAwareReplicaSelector" },
    consumers: Object.fromEntries(Object.entries(racked.consumers ?? {}).map(([name, spec]) => [name, nearby(spec)])),
  };
}

/** The last broker is never a voter. */
function withOneDown(scenario: Scenario, brokerIds: readonly number[]): Scenario {
  return withEachBroker(scenario, (index) => (index === brokerIds.length - 1 ? { down: true } : {}));
}

function withEachBroker(scenario: Scenario, own: (index: number) => Partial<BrokerSpec>): Scenario {
  const { brokers = 3 } = scenario;
  const listed = typeof brokers === "number" ? Array.from({ length: brokers }, (_, id) => ({ id: id + 1 })) : brokers;
  return { ...scenario, brokers: listed.map((broker, index) => ({ ...broker, ...own(index) })) };
}

/** Of the dedicated ones, if it has any. */
function withEachController(scenario: Scenario, own: (index: number) => ControllerSpec): Scenario {
  const { controllers } = scenario;
  const listed = typeof controllers === "number" ? Array<ControllerSpec>(controllers).fill({}) : controllers;
  return defined({
    ...scenario,
    controllers: listed?.map((each, index) => (typeof each === "number" ? each : { ...each, ...own(index) })),
  });
}
