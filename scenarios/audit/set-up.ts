// All the files as one set-up: every value in force with its source, and what had to be assumed.

import type { Scope } from "../../model/config/kafka-keys.ts";
import type { Release } from "../../model/config/releases.ts";
import { groupBy } from "../../sim/collections.ts";
import type { CommitMode } from "../schema/scenario.ts";
import { commitModeOf, consumerValues, producerValues } from "./clients.ts";
import { isBroker, mergeNodes, type Shape, shapeOf } from "./cluster.ts";
import { vetKeys } from "./keys.ts";
import type { SetUpOptions } from "./options.ts";
import { readFiles } from "./read-files.ts";
import {
  type Assumption,
  type ConfigFile,
  type Entry,
  entryOf,
  type Facts,
  REPLICATION_FACTOR,
  type Section,
  sourceOf,
  type Trap,
} from "./reading.ts";
import { canonical, defaultsOf, type Values, valuesOf } from "./values.ts";
import { chooseReleases, type Releases } from "./versions.ts";

export const ASSUMED = "assumed";
export const ANY_TOPIC = "a topic with the defaults";

/** A running cluster's internal topics tell what these keys were when they were created. */
const INTERNAL_TOPICS: Readonly<Record<string, string>> = {
  __consumer_offsets: "offsets.topic.replication.factor",
  __transaction_state: "transaction.state.log.replication.factor",
};

export interface Holder {
  readonly section: Section;
  readonly values: Values;
}

/** What has been read, with a stand-in for each part that no file describes. */
export interface Inputs {
  readonly sections: readonly Section[];
  readonly facts: Facts;
  readonly options: SetUpOptions;
  readonly traps: readonly Trap[];
  readonly assumptions: readonly Assumption[];
}

export interface SetUp extends Releases, Shape {
  readonly inputs: Inputs;
  /** Brokers first, and then any dedicated controllers. */
  readonly nodes: readonly Holder[];
  readonly topics: readonly Holder[];
  readonly producers: readonly Holder[];
  readonly consumers: readonly (Holder & { readonly commit: CommitMode })[];
  readonly traps: readonly Trap[];
  readonly assumptions: readonly Assumption[];
}

/** Throws ScenarioError for bad input. */
export function inputsOf(files: readonly ConfigFile[], options: SetUpOptions): Inputs {
  const readings = readFiles(files, options);
  const traps = readings.flatMap((reading) => reading.traps ?? []);
  const assumptions = readings.flatMap((reading) => reading.assumptions ?? []);
  const read = readings.flatMap(({ sections }) => sections).map((section) => canonical(vetKeys(section, traps)));
  const of = (scope: Scope): Section[] => read.filter((section) => section.scope === scope);
  const described = Array.from(groupBy(of("topic"), ({ name }) => name).values(), (parts): Section => {
    const ordered = parts.toSorted((left, right) => Number(left.isLive ?? false) - Number(right.isLive ?? false));
    return { ...(ordered[0] as Section), entries: ordered.flatMap(({ entries }) => entries) };
  });
  const topics = described.filter(({ name }) => !name.startsWith("__"));
  const internal = described.flatMap((topic) => {
    const [key, factor] = [
      INTERNAL_TOPICS[topic.name.startsWith("__") ? topic.name : ""],
      entryOf(topic, REPLICATION_FACTOR),
    ];
    return typeof key === "string" && factor ? { key, value: factor.value, place: factor.place } : [];
  });
  const nodes = mergeNodes(of("broker"));
  const brokers = nodes.some(isBroker) ? nodes.filter(isBroker) : [assumedBroker(topics, options, assumptions)];
  if (of("producer").length === 0)
    assumptions.push({ message: "No file describes a producer, so it has its client's defaults.", flag: "--client" });
  if (of("consumer").length === 0) assumptions.push({ message: "No file describes a consumer, so none is tried." });
  const sections: Section[] = [
    ...brokers.map((broker) => ({ ...broker, entries: [...broker.entries, ...internal] })),
    ...nodes.filter((node) => !isBroker(node)),
    ...(topics.length > 0 ? topics : [{ scope: "topic", name: ANY_TOPIC, entries: [] } as const]),
    ...(of("producer").length > 0
      ? of("producer")
      : [
          {
            scope: "producer",
            name: "a producer with the defaults",
            entries: [],
            client: options.client ?? "java",
          } as const,
        ]),
    ...of("consumer"),
  ];
  const facts = Object.fromEntries(
    readings.toReversed().flatMap((reading) => Object.entries(reading.facts ?? {}).filter(([, fact]) => fact)),
  );
  return { sections, facts, options, traps, assumptions };
}

/** With nothing known of the cluster it is taken to be sound, so that what is found is the clients' doing. */
function assumedBroker(topics: readonly Section[], options: SetUpOptions, assumptions: Assumption[]): Section {
  const replicas = Math.min(options.replicas ?? 3, options.brokers ?? Number.POSITIVE_INFINITY);
  const minIsr = options.minIsr ?? (topics.length > 0 ? undefined : Math.min(2, replicas));
  const isNeeded = topics.length === 0 || topics.some((topic) => !entryOf(topic, REPLICATION_FACTOR));
  const values = Object.entries({
    "default.replication.factor": isNeeded ? replicas : undefined,
    "min.insync.replicas": minIsr,
  });
  const entries = values.flatMap(([key, value]) =>
    value === undefined ? [] : { key, value: String(value), origin: ASSUMED },
  );
  const stated = entries.map(({ key, value }) => `${key}=${value}`).join(" and ");
  assumptions.push({
    message: `No file describes the brokers, so they have ${stated && `${stated}, and otherwise `}Kafka's defaults.`,
    flag: "--replicas, --min-isr",
  });
  return { scope: "broker", name: "the brokers", entries };
}

/** Throws ScenarioError for settings that cannot go together. */
export function setUpOf(inputs: Inputs): SetUp {
  const { sections, facts, options } = inputs;
  const [traps, assumptions] = [[...inputs.traps], [] as Assumption[]];
  const of = (scope: Scope): Section[] => sections.filter((section) => section.scope === scope);
  const releases = chooseReleases(
    facts,
    of("broker").flatMap(({ entries }) => entries),
    options,
    assumptions,
  );
  const { release, clientRelease } = releases;
  const nodes = of("broker").map((section) => ({
    section,
    values: valuesOf(defaultsOf("broker", release, `Kafka ${release}`), section.entries),
  }));
  const topics = of("topic").map((section) => ({ section, values: topicValues(section, nodes[0] as Holder, options) }));
  const brokers = nodes.filter(({ section }) => isBroker(section));
  const shape = shapeOf(
    brokers.map(({ values }) => values),
    topics.map(({ values }) => values),
    facts,
    options,
    assumptions,
  );
  const producers = of("producer").map((section) => ({
    section,
    values: producerValues(section, clientRelease, traps),
  }));
  const consumers = of("consumer").map((section) => {
    const values = consumerValues(section, clientRelease);
    return { section, values, commit: commitModeOf(section, values, options.commit) };
  });
  if (topics[0]?.section.name === ANY_TOPIC && nodes[0]?.section.place !== undefined)
    assumptions.push({
      message: "No file describes a topic, so one is tried with the brokers' defaults.",
      flag: "--replicas, --min-isr",
    });
  assumptions.push(...inputs.assumptions, ...clientAssumptions(sections, consumers, clientRelease, options));
  return { inputs, ...releases, ...shape, nodes, topics, producers, consumers, traps, assumptions };
}

/** A topic takes from the broker what it does not set. */
function topicValues(section: Section, { values }: Holder, { replicas, minIsr }: SetUpOptions): Values {
  const inherited = Object.entries({
    [REPLICATION_FACTOR]: "default.replication.factor",
    "min.insync.replicas": "min.insync.replicas",
    "unclean.leader.election.enable": "unclean.leader.election.enable",
  }).map(([key, brokerKey]) => ({ ...(values.get(brokerKey) as Entry), key }));
  const flags = Object.entries({ [REPLICATION_FACTOR]: replicas, "min.insync.replicas": minIsr }).flatMap(
    ([key, value]) => (value === undefined ? [] : { key, value: String(value), origin: ASSUMED }),
  );
  return valuesOf(inherited, flags, section.entries);
}

const COMMIT_TEXT: Readonly<Partial<Record<CommitMode, string>>> = {
  auto: "finishes each poll's records before it polls again, so auto commit covers only what is done",
  background: "has its offsets committed in the background, which covers a record as soon as it is handed over",
  "background-stored": "stores each offset after it has processed the record",
  "per-record": "commits after each record",
  before: "commits before it processes the records of a poll",
  none: "never commits",
};

function clientAssumptions(
  sections: readonly Section[],
  consumers: SetUp["consumers"],
  clientRelease: Release,
  { sink }: SetUpOptions,
): Assumption[] {
  const commits = consumers.map(({ section, values, commit }) => {
    const isByHand = values.get("enable.auto.commit")?.value === "false";
    const basis = isByHand && section.commit?.value === commit ? ` (${sourceOf(section.commit.place)})` : "";
    const message = `The consumer in ${section.name} ${COMMIT_TEXT[commit] ?? "commits after it has processed the records of a poll"}${basis}.`;
    return { message, flag: isByHand ? "--commit" : undefined };
  });
  const writes =
    sink === undefined || sink === "plain"
      ? "inserts a row in a database for each record"
      : `writes each record to a ${sink} database`;
  return [
    ...(sections.some(({ client }) => client === "java")
      ? [{ message: `Java clients have the defaults of ${clientRelease}.`, flag: "--client-release" }]
      : []),
    ...commits,
    ...(consumers.length > 0 ? [{ message: `A consumer is in a group, and ${writes}.`, flag: "--sink" }] : []),
  ];
}
