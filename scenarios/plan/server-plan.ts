// The brokers and controllers of a scenario: which release each runs, with which file, and what they have agreed to use.

import {
  type ClusterLevels,
  defaultLevels,
  isProtocolAtLeast,
  metadataVersionLevel,
  PROTOCOL_KEY,
} from "../../model/config/cluster-levels.ts";
import { brokerConfig } from "../../model/config/configs.ts";
import { type Profile, profileOf } from "../../model/config/profile.ts";
import { isAtLeast, type Mode, modesOf, RELEASES, type Release } from "../../model/config/releases.ts";
import { isDynamicOnly, type RawConfig } from "../../model/config/resolve.ts";
import type { BrokerConfig } from "../../model/config/settings.ts";
import {
  MAX_BROKER_ID,
  nodeHost,
  OFFSETS_TOPIC,
  TRANSACTION_TOPIC,
  ZOOKEEPER_HOST,
} from "../../model/protocol/names.ts";
import type { Path } from "../schema/errors.ts";
import type { BrokerSpec, Config, ControllerSpec, Scenario } from "../schema/scenario.ts";
import { findWord, quoted, unknownWord } from "../schema/spelling.ts";
import { sizeBytes } from "../schema/units.ts";
import { checkReplicaList } from "./cluster-plan.ts";
import { planLevels } from "./feature-plan.ts";
import type { Layer, Review } from "./review.ts";
import { NO_MIGRATION } from "./unsupported.ts";

const DEFAULT_BROKER_COUNT = 3;
const DEFAULT_VOTER_COUNT = 3;
const MIN_ISR_KEY = "min.insync.replicas";
/** Before this, brokers store another message format, and converting between the two is not simulated. */
export const OLDEST_MIXABLE: Release = "0.11.0";

/** What a server's process starts from. */
export interface Installation {
  readonly profile: Profile;
  readonly config: BrokerConfig;
  /** Its file as it was written, the last layer on top. */
  readonly layers: readonly Layer[];
  /** The same as one list of keys. */
  readonly properties: RawConfig;
}

export interface ServerPlan extends Installation {
  readonly id: number;
  readonly name: string;
  readonly rack: string | null;
  readonly diskBytes: number;
  /** Its disk does not outlive its process. */
  readonly isEphemeral: boolean;
  /** It is not running at time 0. */
  readonly isDown: boolean;
}

export interface Servers {
  /** In the order in which they start. The first becomes the controller. */
  readonly brokers: readonly ServerPlan[];
  /** KRaft's voters that are not brokers. */
  readonly controllers: readonly ServerPlan[];
  /** The node ids of KRaft's voters, the first leader first. A ZooKeeper cluster has none. */
  readonly voterIds: readonly number[];
  /** Those with which a KRaft cluster is formatted. */
  readonly levels: ClusterLevels;
  /** What a server would start from with another release, or with more in its file. */
  reinstall(current: Installation, release: Release | undefined, layer: Layer, review: Review): Installation;
}

export function planServers(scenario: Scenario, review: Review): Servers {
  const mode: Mode = review.switches.kraft ? "kraft" : "zookeeper";
  const [brokerSpecs, controllerSpecs] = [listBrokers(scenario), listControllers(scenario, mode)];
  const releases = [...brokerSpecs, ...controllerSpecs].map(({ release = scenario.release }) => release);
  const oldest = RELEASES.find((each) => releases.includes(each)) ?? scenario.release;
  const isMixed =
    releases.some((each) => each !== oldest) || scenario.faults?.some(({ do: kind }) => kind === "upgrade");
  // Kafka's upgrade procedure has the operator pin this before any broker runs a newer release.
  const pinned: Config = mode === "zookeeper" && isMixed ? { [PROTOCOL_KEY]: oldest } : {};
  const shared: Layer[] = [
    [["config"], pinned],
    [["config"], scenario.config],
    [["uncheckedConfig"], scenario.uncheckedConfig],
  ];

  const install = (release: Release, layers: readonly Layer[], reviewer: Review): Installation => {
    const protocolVersion = mode === "zookeeper" ? protocolVersionIn(layers, release, reviewer) : undefined;
    const profile = profileOf({ release, mode, switches: scenario.switches, protocolVersion });
    const source = reviewer.of(profile).configSource(...layers);
    for (const key of source.raw.keys())
      if (isDynamicOnly(release, key))
        source.reporter.sideEffect(key, "is ignored in a broker's file, as by Kafka; use set-config");
    const config = { ...brokerConfig(source), ...coordinatorPartitionCounts(scenario) };
    const ownLayers = layers.slice(shared.length);
    if (profile.switches.eligibleLeaderReplicas && ownLayers.some(([, each]) => each?.[MIN_ISR_KEY] !== undefined))
      source.reporter.sideEffect(
        MIN_ISR_KEY,
        "in one server's file is outranked by the cluster's while eligible leader replicas are on; use set-config",
      );
    const written = mode === "kraft" ? config[PROTOCOL_KEY] : null;
    if (written && !isProtocolAtLeast(release, written))
      source.reporter.refuse(PROTOCOL_KEY, `cannot be above the broker's release, ${release}`);
    const counts = Object.entries(coordinatorPartitionCounts(scenario)).map(
      ([key, count]) => [key, String(count)] as const,
    );
    return { profile, layers, config, properties: new Map([...source.raw, ...counts]) };
  };
  let common: Installation | undefined;
  const planServer = (
    { id, rack, release, config, disk, down: isDown = false }: BrokerSpec,
    path: Path,
  ): ServerPlan => {
    if (release !== undefined) checkRelease(release, [...path, "release"], scenario, review);
    const isCommon = config === undefined && release === undefined;
    if (isCommon) common ??= install(scenario.release, shared, review);
    const own =
      (isCommon && common) || install(release ?? scenario.release, [...shared, [[...path, "config"], config]], review);
    const size = disk?.size ?? scenario.disk?.size;
    const diskBytes = size === undefined ? Number.POSITIVE_INFINITY : sizeBytes(size);
    const isEphemeral = id <= MAX_BROKER_ID && (disk?.ephemeral ?? scenario.disk?.ephemeral ?? false);
    const server = {
      profile: own.profile,
      config: own.config,
      layers: own.layers,
      properties: own.properties,
      id,
      name: nodeHost(id),
      rack: rack ?? own.config["broker.rack"],
      diskBytes,
      isEphemeral,
      isDown,
    };
    if (rack === undefined) return server;
    const layers = [...own.layers, [path, { "broker.rack": rack }] as const];
    const properties = new Map(own.properties).set("broker.rack", rack);
    return { ...server, layers, properties, config: { ...own.config, "broker.rack": rack } };
  };

  if (brokerSpecs.length === 0) review.refuse(["brokers"], "there must be at least one broker");
  else if (brokerSpecs.every(({ down }) => down))
    review.refuse(["brokers"], "every broker is down, so there is nothing to run");
  for (const [index, { id }] of brokerSpecs.entries())
    if (brokerSpecs.findIndex((other) => other.id === id) < index)
      review.refuse(["brokers", index, "id"], `two brokers have the id ${id}`);
  const listed = brokerSpecs.map((spec, index) => planServer(spec, ["brokers", index]));
  const brokers = inStartingOrder(listed, scenario.controller, review);
  const controllers = controllerSpecs.map((spec, index) =>
    planServer({ ...spec, id: MAX_BROKER_ID + index + 1 }, [
      "controllers",
      typeof scenario.controllers === "object" ? scenario.controllers.indexOf(spec) : index,
    ]),
  );
  const voterIds = mode === "kraft" ? planVoters(scenario, brokers, controllers, review) : [];
  if (mode === "zookeeper") checkZooKeeperCluster(scenario, brokers, pinned, review);
  // kafka-storage takes this key for the metadata.version to format with.
  const written = mode === "kraft" ? brokers[0]?.config[PROTOCOL_KEY] : null;
  if (written && metadataVersionLevel(written) === undefined)
    review.refuse(["config", PROTOCOL_KEY], `must be a version of KRaft, such as ${oldest}, not ${quoted(written)}`);
  const formatted = defaultLevels(oldest, written ? metadataVersionLevel(written) : undefined);
  return {
    brokers,
    controllers,
    voterIds,
    levels: mode === "kraft" ? planLevels(scenario, formatted, oldest, [...brokers, ...controllers], review) : {},
    reinstall: ({ profile, layers }, release, layer, reviewer) =>
      install(release ?? profile.release, [...layers, layer], reviewer),
  };
}

/** Once a coordinator's topic exists, a broker goes by the partitions that it has, whatever its own file says. */
function coordinatorPartitionCounts({ topics }: Scenario): Partial<BrokerConfig> {
  const keys = [
    [OFFSETS_TOPIC, "offsets.topic.num.partitions"],
    [TRANSACTION_TOPIC, "transaction.state.log.num.partitions"],
  ] as const;
  return Object.fromEntries(
    keys.flatMap(([topic, key]) => {
      const { partitions, replicas } = topics[topic] ?? {};
      const count = typeof replicas === "object" ? replicas.length : partitions;
      return count ? [[key, count]] : [];
    }),
  );
}

export function newestOf(installations: readonly Installation[]): Profile {
  return installations
    .map(({ profile }) => profile)
    .reduce((best, each) => (isAtLeast(best.release, each.release) ? best : each));
}

/** Whether a server of this release can be in the scenario's cluster. */
export function checkRelease(release: Release, path: Path, scenario: Scenario, review: Review): void {
  if (release === scenario.release) return;
  if (!isAtLeast(release, OLDEST_MIXABLE) || !isAtLeast(scenario.release, OLDEST_MIXABLE))
    review.refuse(
      path,
      `brokers of different releases are simulated only from ${OLDEST_MIXABLE}, with one message format`,
    );
  else if (review.switches.kraft && !modesOf(release).includes("kraft"))
    review.refuse(path, `Kafka ${release} cannot join a KRaft cluster; give the scenario "mode: zookeeper"`);
  else if (!review.switches.kraft && !modesOf(release).includes("zookeeper"))
    review.refuse(path, `Kafka ${release} does not run on ZooKeeper, and ${NO_MIGRATION}`);
}

function listBrokers({ brokers = DEFAULT_BROKER_COUNT }: Scenario): readonly BrokerSpec[] {
  return typeof brokers === "number" ? Array.from({ length: brokers }, (_, index) => ({ id: index + 1 })) : brokers;
}

function listControllers({ controllers = DEFAULT_VOTER_COUNT }: Scenario, mode: Mode): readonly ControllerSpec[] {
  if (mode === "zookeeper") return [];
  if (typeof controllers === "number") return Array.from({ length: controllers }, () => ({}));
  return controllers.flatMap((each) => (typeof each === "number" ? [] : each));
}

/** One above the broker's own release is left for the broker to refuse, as it does when it starts. */
function protocolVersionIn(layers: readonly Layer[], release: Release, review: Review): string | undefined {
  const [path = [], config] = layers.findLast(([, each]) => each?.[PROTOCOL_KEY] !== undefined) ?? [];
  const version = String(config?.[PROTOCOL_KEY] ?? release).trim();
  const [, line, step = ""] = /^(0\.\d+\.\d|[1-3]\.\d)(?:\.\d+)?(-IV\d)?$/i.exec(version) ?? [];
  if (config === undefined || version === release || release === "0.8.2") return undefined;
  if (line === undefined)
    review.refuse(
      [...path, PROTOCOL_KEY],
      `must be a version from before 4.0, such as 2.8 or 2.8-IV1, not ${quoted(version)}`,
    );
  else if (line !== release && !isAtLeast(line, OLDEST_MIXABLE))
    review.refuse([...path, PROTOCOL_KEY], `is simulated only from ${OLDEST_MIXABLE}, with one message format`);
  return line && line + step.toUpperCase();
}

function checkZooKeeperCluster(
  scenario: Scenario,
  brokers: readonly ServerPlan[],
  pinned: Config,
  review: Review,
): void {
  if (scenario.controllers !== undefined)
    review.notes.add('The cluster runs on ZooKeeper, so "controllers" is ignored.');
  if (scenario.features !== undefined)
    review.refuse(["features"], `are KRaft's; on ZooKeeper, set ${PROTOCOL_KEY} in "config"`);
  for (const { profile, layers } of brokers) {
    const [path = [], config] = layers.findLast(([, each]) => each?.[PROTOCOL_KEY] !== undefined) ?? [];
    if (config === pinned)
      review.notes.add(
        `${PROTOCOL_KEY} is held at ${pinned[PROTOCOL_KEY]}, as Kafka's upgrade procedure has it, until a restart's "config" raises it.`,
      );
    if (!isProtocolAtLeast(profile.release, profile.protocolVersion ?? profile.release))
      review.refuse([...path, PROTOCOL_KEY], `cannot be above the broker's release, ${profile.release}`);
  }
}

function inStartingOrder(
  brokers: readonly ServerPlan[],
  controller: string | undefined,
  review: Review,
): readonly ServerPlan[] {
  if (controller === undefined) return brokers;
  const names = brokers.map(({ name }) => name);
  const first = findWord(/^\d+$/.test(controller) ? `broker-${controller}` : controller, names);
  if (first === undefined) review.refuse(["controller"], unknownWord("broker", controller, names));
  return [...brokers.filter(({ name }) => name === first), ...brokers.filter(({ name }) => name !== first)];
}

function planVoters(
  { controllers: listed, controller }: Scenario,
  brokers: readonly ServerPlan[],
  dedicated: readonly ServerPlan[],
  review: Review,
): number[] {
  const ids = typeof listed === "object" ? listed.filter((each) => typeof each === "number") : [];
  const dedicatedIds = dedicated.map(({ id }) => id);
  if (ids.length === 0 && dedicated.length > 0) return dedicatedIds;
  if (ids.length === 0) review.refuse(["controllers"], "there must be at least one controller");
  else checkReplicaList(ids, ["controllers"], brokers, review);
  if (controller !== undefined && !ids.includes(brokers[0]?.id ?? -1))
    review.refuse(["controller"], 'must be one of "controllers"');
  return [...brokers.map(({ id }) => id).filter((id) => ids.includes(id)), ...dedicatedIds];
}

/** The keys by which a server's file says which node it is. */
export function identityOf({ id, profile }: ServerPlan, { voterIds }: Pick<Servers, "voterIds">): RawConfig {
  const roles = [...(id <= MAX_BROKER_ID ? ["broker"] : []), ...(voterIds.includes(id) ? ["controller"] : [])];
  const own: Readonly<Record<string, string>> = profile.switches.kraft
    ? { "node.id": String(id), "process.roles": roles.join() }
    : { "zookeeper.connect": ZOOKEEPER_HOST };
  return new Map(Object.entries({ "broker.id": String(id), ...own }));
}
