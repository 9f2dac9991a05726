// What gets a verdict: one distinct topic config with a producer and a consumer, as a scenario with no faults yet.

import type { Scope } from "../model/config/kafka-keys.ts";
import { modesOf } from "../model/config/releases.ts";
import { isDynamicOnly, releaseHasKey } from "../model/config/resolve.ts";
import { MAX_INT } from "../model/config/setting.ts";
import { CAPACITY_KEYS, modelsKey } from "../model/config/settings.ts";
import { listed } from "../report/words/phrases.ts";
import { type Plan, planOf } from "../scenarios/plan/plan.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { Config, ConsumerSpec, Scenario } from "../scenarios/schema/scenario.ts";
import { canonicalScenario } from "../scenarios/schema/schema.ts";
import { groupBy } from "../sim/collections.ts";
import { controllersEntries, isBroker, MAX_SIMULATED_BROKERS } from "./config/cluster.ts";
import { LIBRDKAFKA_DEFAULTS } from "./config/librdkafka.ts";
import { REPLICATION_FACTOR, refusalAt } from "./config/reading.ts";
import { numberOf, OPEN_ENDED, SAFETY_KEYS, textOf, valuesOf } from "./config/values.ts";
import { isUnsimulatedVersion } from "./config/versions.ts";
import { ASSUMED } from "./inputs.ts";
import type { ResolvedSection, SetUp } from "./set-up.ts";

/** Names of the scenario's own, so that nothing from a user's file but numbers and fixed words is in it. */
export const [TOPIC, PRODUCER, CONSUMER, GROUP, TRANSACTIONAL_ID] = ["topic", "producer", "consumer", "app", "writer"];

const RECORDS_PER_SECOND = 4;
const PROCESSING_TIME = "150ms";
/** A longer retention than this deletes nothing during a run. */
const SHORT_RETENTION_MS = 600_000;

const TOPIC_KEYS = [
  "min.insync.replicas",
  "unclean.leader.election.enable",
  "flush.messages",
  "flush.ms",
  "cleanup.policy",
];
const INTERNAL_FACTORS = ["offsets.topic.replication.factor", "transaction.state.log.replication.factor"];
const LEFT_OUT =
  /\.rack$|\.id$|num\.partitions$|^default\.replication\.factor$|^enable\.auto\.commit$|^batch\.size$|^partitioner\./;
const ASSIGNORS = /(range|round-?robin|cooperative-?sticky|sticky)(?=(assignor)?\s*(,|$))/gi;

/** Indexes into a set-up's lists, which a change of settings leaves in the same order. */
export interface DataPath {
  readonly name: string;
  readonly topics: readonly number[];
  readonly producer: number;
  readonly consumer: number | undefined;
}

/** With several clients, each is tried at least once on each topic config. */
export function dataPathsOf(setUp: SetUp): DataPath[] {
  const { topics, producers, consumers } = setUp;
  const configOf = (index: number): string =>
    JSON.stringify([
      textOf((topics[index] as ResolvedSection).values, REPLICATION_FACTOR),
      topicConfig(topics[index] as ResolvedSection, true),
    ]);
  const pairs = Math.max(producers.length, consumers.length);
  return [...groupBy([...topics.keys()], configOf).values()].flatMap((members) =>
    Array.from({ length: pairs }, (_, pair) => {
      const [producer, consumer] = [
        pair % producers.length,
        consumers.length === 0 ? undefined : pair % consumers.length,
      ];
      const clients = new Set(
        [producers[producer], consumers[consumer ?? -1]].flatMap((each) => each?.section.name ?? []),
      );
      const names = listed(members.map((index) => topics[index]?.section.name ?? ""));
      return {
        name: pairs > 1 ? `${names}, with ${listed([...clients])}` : names,
        topics: members,
        producer,
        consumer,
      };
    }),
  );
}

export interface Parts {
  readonly broker: ResolvedSection;
  readonly topic: ResolvedSection;
  readonly producer: ResolvedSection;
  readonly consumer: SetUp["consumers"][number] | undefined;
}

export function partsOf({ nodes, topics, producers, consumers }: SetUp, dataPath: DataPath): Parts {
  return {
    broker: nodes[0] as ResolvedSection,
    topic: topics[dataPath.topics[0] ?? 0] as ResolvedSection,
    producer: producers[dataPath.producer] as ResolvedSection,
    consumer: consumers[dataPath.consumer ?? -1],
  };
}

/** Throws ScenarioError, with the user's own file and line, if Kafka would refuse the settings. */
export function plannedScenarioOf(
  setUp: SetUp,
  dataPath: DataPath,
): { readonly scenario: Scenario; readonly plan: Plan } {
  const parts = partsOf(setUp, dataPath);
  const { topic, producer, consumer } = parts;
  const replicas = numberOf(topic.values, REPLICATION_FACTOR);
  try {
    const scenario = canonicalScenario({
      release: setUp.release,
      ...(modesOf(setUp.release).length > 1 && { mode: setUp.mode }),
      ...clusterOf(setUp, replicas),
      topics: { [TOPIC]: { replicas, partitions: 1, config: topicConfig(topic, false) } },
      producers: {
        [PRODUCER]: { topic: TOPIC, rate: RECORDS_PER_SECOND, keys: 1000, config: producerConfig(producer, setUp) },
      },
      ...(consumer && { consumers: { [CONSUMER]: consumerSpec(consumer, setUp) } }),
    });
    return { scenario, plan: planOf(scenario, {}) };
  } catch (error) {
    const problem = error instanceof ScenarioError ? error.problems[0] : undefined;
    if (problem === undefined) throw error;
    const key = String(problem.path.at(-1));
    const sections =
      { topics: [topic], producers: [producer], consumers: [consumer] }[String(problem.path[0])] ?? setUp.nodes;
    const place = sections.map((each) => each?.values.get(key)?.place).find(Boolean) ?? sections[0]?.section.place;
    throw refusalAt(place, `on Kafka ${setUp.release}, ${key} ${problem.message}`);
  }
}

/** What it only inherits is left to the brokers, who may disagree. */
function topicConfig({ section, values }: ResolvedSection, withInherited: boolean): Config {
  const isShort = (key: string): boolean =>
    key === "retention.ms" && numberOf(values, key) >= 0 && numberOf(values, key) < SHORT_RETENTION_MS;
  const entries = [...values.values()].filter(
    (entry) => withInherited || entry.origin === ASSUMED || section.entries.includes(entry),
  );
  return Object.fromEntries(
    entries
      .filter(({ key }) => TOPIC_KEYS.includes(key) || isShort(key))
      .map(({ key, value }) => [key, value])
      .sort(),
  );
}

function simulated({ section, values }: ResolvedSection, scope: Scope, setUp: SetUp): Record<string, string> {
  const { release } = setUp;
  const isTaken = (key: string): boolean =>
    modelsKey(scope, key) &&
    releaseHasKey(release, scope, key) &&
    !isDynamicOnly(release, key) &&
    !(OPEN_ENDED.test(key) || LEFT_OUT.test(key) || CAPACITY_KEYS.includes(key)) &&
    (section.client !== "librdkafka" || key in LIBRDKAFKA_DEFAULTS[scope as "producer"]);
  return Object.fromEntries(
    [...values.values()]
      .filter((entry) => isTaken(entry.key) && !isUnsimulatedVersion(entry, setUp))
      .map(({ key, value }) => [key, value]),
  );
}

function clusterOf(setUp: SetUp, replicas: number): Partial<Scenario> {
  const { release, mode, racks, combinedNodes } = setUp;
  const nodes = setUp.nodes.filter(({ section }) => isBroker(section));
  const configs = nodes.map((node) =>
    simulated(
      { ...node, values: valuesOf([...node.values.values()], controllersEntries(setUp.nodes)) },
      "broker",
      setUp,
    ),
  );
  // A large cluster is cut down, but not so far that an internal topic that fits in it would no longer fit.
  const factors = configs.flatMap((config) => INTERNAL_FACTORS.map((key) => Number(config[key] ?? 0)));
  const count = Math.max(Math.min(setUp.brokers, Math.max(MAX_SIMULATED_BROKERS, ...factors)), replicas);
  const distinct = [...new Map(configs.map((config) => [JSON.stringify(config), config])).values()];
  const pool = nodes.length > count ? distinct : configs;
  const isCommon = ([key, value]: [string, string]): boolean =>
    SAFETY_KEYS.broker.includes(key) || configs.every((config) => config[key] === value);
  const common = Object.fromEntries(Object.entries(configs[0] ?? {}).filter(isCommon));
  const thrifty = Object.entries({
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "metadata.max.idle.interval.ms": 0,
  });
  const isRackAware = racks.length > 0 && nodes.every(({ values }) => values.has("broker.rack"));
  const brokers = Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    ...(isRackAware && { rack: racks[index % racks.length] as string }),
    ...(distinct.length > 1 && {
      config: Object.fromEntries(
        Object.entries(pool[index % pool.length] ?? {}).filter(([key, value]) => common[key] !== value),
      ),
    }),
  }));
  return {
    brokers: isRackAware || distinct.length > 1 ? brokers : count,
    // No fault is aimed at a dedicated controller, so one does for all.
    ...(mode === "kraft" && {
      controllers: combinedNodes > 0 ? brokers.slice(0, combinedNodes).map(({ id }) => id) : 1,
    }),
    config: { ...common, ...Object.fromEntries(thrifty.filter(([key]) => releaseHasKey(release, "broker", key))) },
  };
}

function producerConfig(producer: ResolvedSection, setUp: SetUp): Config {
  const { section, values } = producer;
  const config = simulated(producer, "producer", setUp);
  // The simulated client is Java's, which wants more room between these than librdkafka does, and raises its own default.
  const deliveryMs = numberOf(values, "delivery.timeout.ms") || MAX_INT;
  const roomMs = deliveryMs - numberOf(values, "linger.ms");
  const isTight = "delivery.timeout.ms" in config && roomMs < numberOf(values, "request.timeout.ms");
  if ("delivery.timeout.ms" in config) config["delivery.timeout.ms"] = String(deliveryMs);
  if (isTight && section.client === "librdkafka") config["request.timeout.ms"] = String(Math.max(1, roomMs));
  else if (isTight && values.get("delivery.timeout.ms")?.place === undefined) delete config["delivery.timeout.ms"];
  if (!values.has("enable.idempotence") && releaseHasKey(setUp.release, "producer", "enable.idempotence"))
    config["enable.idempotence"] = "false";
  return values.has("transactional.id") ? { ...config, "transactional.id": TRANSACTIONAL_ID } : config;
}

function consumerSpec(consumer: SetUp["consumers"][number], setUp: SetUp): ConsumerSpec {
  const { values, commit } = consumer;
  const assignors = textOf(values, "partition.assignment.strategy")?.match(ASSIGNORS);
  return {
    topic: TOPIC,
    commit,
    sink: setUp.inputs.options.sink ?? "plain",
    processingTime: PROCESSING_TIME,
    config: {
      ...simulated(consumer, "consumer", setUp),
      ...(assignors && { "partition.assignment.strategy": assignors.join() }),
      ...(values.has("group.instance.id") && { "group.instance.id": CONSUMER }),
      "group.id": GROUP,
    },
  };
}
