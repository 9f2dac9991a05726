// All the files as one set-up: every value in force with its source, and what had to be assumed.

import type { Scope } from "../model/config/kafka-keys.ts";
import type { Release } from "../model/config/releases.ts";
import type { CommitMode } from "../scenarios/schema/scenario.ts";
import { commitModeOf, consumerValues, producerValues } from "./clients.ts";
import { type ClusterShape, controllersEntries, isBroker, shapeOf } from "./config/cluster.ts";
import {
  type Assumption,
  type Entry,
  REPLICATION_FACTOR,
  type Section,
  sourceOf,
  type Trap,
} from "./config/reading.ts";
import { defaultsOf, type Values, valuesOf } from "./config/values.ts";
import { chooseReleases, type Releases } from "./config/versions.ts";
import { ANY_TOPIC, ASSUMED, type Inputs } from "./inputs.ts";
import type { SetUpOptions } from "./options.ts";

export interface ResolvedSection {
  readonly section: Section;
  readonly values: Values;
}

export interface SetUp extends Releases, ClusterShape {
  readonly inputs: Inputs;
  /** Brokers first, and then any dedicated controllers. */
  readonly nodes: readonly ResolvedSection[];
  readonly topics: readonly ResolvedSection[];
  readonly producers: readonly ResolvedSection[];
  readonly consumers: readonly (ResolvedSection & { readonly commit: CommitMode })[];
  readonly traps: readonly Trap[];
  readonly assumptions: readonly Assumption[];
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
  const clusterValues = valuesOf([...(nodes[0] as ResolvedSection).values.values()], controllersEntries(nodes));
  const topics = of("topic").map((section) => ({ section, values: topicValues(section, clusterValues, options) }));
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
    values: producerValues(section, releases, traps),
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
function topicValues(section: Section, values: Values, { replicas, minIsr }: SetUpOptions): Values {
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
