// The changes of settings that might remove a finding. The finding only suggests them: runs decide which are kept.

import { releaseHasKey } from "../model/config/resolve.ts";
import { MAX_INT } from "../model/config/setting.ts";
import type { Signature } from "../search/run-summary.ts";
import type { Excuse } from "../spec/judge/guarantees.ts";
import { isBroker } from "./config/cluster.ts";
import { type Entry, REPLICATION_FACTOR, type Section } from "./config/reading.ts";
import { numberOf, textOf } from "./config/values.ts";
import { type DataPath, type Parts, partsOf } from "./data-path.ts";
import { ANY_TOPIC, ASSUMED } from "./inputs.ts";
import { type ResolvedSection, type SetUp, setUpOf } from "./set-up.ts";

const SAFE_REPLICAS = 3;
const IN_FLIGHT = "max.in.flight.requests.per.connection";
export const EACH_BROKERS_RACK = "RACK_OF_THIS_BROKER";

export type AnomalySignature = Exclude<Signature, { kind: "no-verdict" }>;

/** One value for one key, in one place or in several that are alike. */
export interface Change {
  readonly key: string;
  readonly value: string;
  readonly sections: readonly Section[];
}

interface Candidate {
  readonly part: keyof Parts;
  readonly key: string;
  readonly value: string | ((setUp: SetUp) => string);
  /** The excuses that it bears on, or `promised` for a broken promise. */
  readonly cures: readonly (Excuse | "promised")[];
  /** By default, whenever the value is another. */
  readonly applies?: (current: number, parts: Parts, setUp: SetUp) => boolean;
}

const ACKS = ["acks-0", "acks-1"] as const;
const REPLICA_LOSS = ["disk-loss", "faults-in-force", "too-few-replicas", "min-isr-above-replicas"] as const;
const DAMAGE = [
  ...REPLICA_LOSS,
  "offsets-topic-replicas",
  "transaction-log-replicas",
  "offset-reset",
  "promised",
] as const;
const RETRIES = ["retries", "retries-in-flight", "duplicate-input", "unconfirmed-send"] as const;
const isAboveBrokers = (now: number, _: Parts, { brokers }: SetUp): boolean => now > brokers;
const onePerBroker = ({ brokers }: SetUp): string => String(brokers);
const hasTransactions = ({ producer }: Parts): boolean => producer.values.has("transactional.id");
const hasIdempotence = ({ release, clientRelease }: SetUp): boolean =>
  [release, clientRelease].every((each) => releaseHasKey(each, "producer", "enable.idempotence"));
const lacksRack = ({ section, values }: ResolvedSection): boolean => isBroker(section) && !values.has("broker.rack");

/** The dearest first, since that is the order in which they are dropped if they turn out not to be needed. */
// biome-ignore format: a table
const CANDIDATES: readonly Candidate[] = [
  { part: "topic", key: REPLICATION_FACTOR, value: "3", cures: [...ACKS, ...REPLICA_LOSS, "offset-reset"], applies: (now) => now < SAFE_REPLICAS },
  { part: "topic", key: "min.insync.replicas", value: "2", cures: [...REPLICA_LOSS, "unclean-election"] },
  { part: "broker", key: "broker.rack", value: EACH_BROKERS_RACK, cures: DAMAGE, applies: (_, __, { racks, nodes }) => racks.length > 1 && nodes.some(lacksRack) },
  { part: "broker", key: "transaction.state.log.min.isr", value: "2", cures: DAMAGE, applies: (now, parts) => now !== 2 && hasTransactions(parts) },
  { part: "broker", key: "transaction.state.log.replication.factor", value: "3", cures: DAMAGE, applies: (now, parts) => now < SAFE_REPLICAS && hasTransactions(parts) },
  { part: "consumer", key: "auto.offset.reset", value: "earliest", cures: ["offset-reset", "no-reset-policy"] },
  { part: "broker", key: "offsets.topic.replication.factor", value: "3", cures: DAMAGE, applies: (now, { consumer }) => now < SAFE_REPLICAS && consumer !== undefined },
  { part: "topic", key: "unclean.leader.election.enable", value: "false", cures: ["unclean-election"] },
  { part: "producer", key: IN_FLIGHT, value: "1", cures: RETRIES, applies: (now, _, setUp) => now > 1 && !hasIdempotence(setUp) },
  { part: "producer", key: "enable.idempotence", value: "true", cures: RETRIES },
  { part: "producer", key: IN_FLIGHT, value: "5", cures: RETRIES, applies: (now, { producer }) => now > 5 && producer.values.get(IN_FLIGHT)?.place !== undefined },
  { part: "producer", key: "retries", value: String(MAX_INT), cures: RETRIES, applies: (now) => now === 0 },
  { part: "producer", key: "acks", value: "all", cures: [...ACKS, ...RETRIES] },
  { part: "consumer", key: "isolation.level", value: "read_committed", cures: ["duplicate-input"], applies: (_, parts) => hasTransactions(parts) },
  { part: "consumer", key: "enable.auto.offset.store", value: "false", cures: ["commit-before-processing"] },
  { part: "consumer", key: "max.poll.records", value: "10", cures: ["max-poll-interval"], applies: () => true },
  { part: "broker", key: "offsets.commit.required.acks", value: "-1", cures: ["commit-acks"] },
  { part: "broker", key: "offsets.retention.minutes", value: "10080", cures: ["offsets-expired"] },
  { part: "broker", key: "transactional.id.expiration.ms", value: "604800000", cures: ["transactional-id-expired"] },
  { part: "producer", key: "transaction.timeout.ms", value: "60000", cures: ["transaction-timeout"] },
  { part: "producer", key: "request.timeout.ms", value: "30000", cures: ["short-timeout"], applies: (now) => now < 30_000 },
  { part: "consumer", key: "request.timeout.ms", value: "30000", cures: ["short-timeout"], applies: (now) => now < 30_000 },
  { part: "broker", key: "transaction.state.log.min.isr", value: "1", cures: ["too-few-brokers"], applies: (now, parts, setUp) => isAboveBrokers(now, parts, setUp) && hasTransactions(parts) },
  { part: "broker", key: "transaction.state.log.replication.factor", value: onePerBroker, cures: ["too-few-brokers"], applies: (now, parts, setUp) => isAboveBrokers(now, parts, setUp) && hasTransactions(parts) },
  { part: "broker", key: "offsets.topic.replication.factor", value: onePerBroker, cures: ["too-few-brokers"], applies: isAboveBrokers },
];

/** The candidates that bear on the signature, each with the setting as it now stands. */
export function changesFor(
  setUp: SetUp,
  dataPath: DataPath,
  { excuse, doubt }: AnomalySignature,
): { change: Change; rank: number; resolved: ResolvedSection; entry: Entry }[] {
  if (doubt !== undefined) return [];
  const parts = partsOf(setUp, dataPath);
  return CANDIDATES.flatMap(({ part, key, value: wanted, cures, applies }, rank) => {
    const value = typeof wanted === "string" ? wanted : wanted(setUp);
    const resolved = parts[part];
    if (resolved === undefined || !cures.includes(excuse ?? "promised")) return [];
    // Of brokers that disagree, any may be the one that is wrong.
    const peers =
      part === "broker" || (part === "topic" && !isOwn(resolved, key))
        ? setUp.nodes.filter(({ section }) => isBroker(section))
        : [];
    const wrong = [resolved, ...peers.filter(({ values }) => values.has(key))].find(({ values }) =>
      textOf(values, key) === value ? false : (applies?.(numberOf(values, key), parts, setUp) ?? values.has(key)),
    );
    if (wrong === undefined) return [];
    const entry = wrong.values.get(key) ?? { key, value: "unset" };
    return { change: changeOf(setUp, dataPath, part, key, value), rank, resolved: wrong, entry };
  });
}

function isOwn({ section, values }: ResolvedSection, key: string): boolean {
  return section.entries.some((entry) => entry.key === key) || values.get(key)?.origin === ASSUMED;
}

/** A value is changed where it is written. One that is written nowhere is set on the topics, if they are known. */
function changeOf(setUp: SetUp, dataPath: DataPath, part: keyof Parts, key: string, value: string): Change {
  const resolved = partsOf(setUp, dataPath)[part] as ResolvedSection;
  const onBrokers = (brokerKey: string): Change => ({
    key: brokerKey,
    value,
    sections: setUp.nodes.filter((node) => key !== "broker.rack" || lacksRack(node)).map(({ section }) => section),
  });
  if (part === "broker") return onBrokers(key);
  if (part !== "topic") return { key, value, sections: [resolved.section] };
  const topics = dataPath.topics.map((index) => setUp.topics[index] as ResolvedSection);
  const isInherited = topics.every(
    (topic) => !isOwn(topic, key) && (topic.section.name === ANY_TOPIC || topic.values.get(key)?.place !== undefined),
  );
  if (isInherited) return onBrokers(key === REPLICATION_FACTOR ? "default.replication.factor" : key);
  return { key, value, sections: topics.map(({ section }) => section) };
}

export function isSameChange(one: Change, other: Change): boolean {
  return one.key === other.key && one.value === other.value && one.sections[0] === other.sections[0];
}

/** More replicas than there are brokers bring more brokers with them. Throws ScenarioError if Kafka refuses the result. */
export function withChanges({ inputs, brokers, racks }: SetUp, changes: readonly Change[]): SetUp {
  const sections = inputs.sections.map((section) => {
    const added = changes
      .filter((change) => change.sections.includes(section))
      .map(({ key, value }) => ({ key, value, place: section.place }));
    return { ...section, entries: [...section.entries, ...added] };
  });
  const factors = changes.filter(({ key }) => key.endsWith(REPLICATION_FACTOR)).map(({ value }) => Number(value));
  const isRacked = changes.some(({ value }) => value === EACH_BROKERS_RACK);
  return setUpOf({
    ...inputs,
    sections,
    options: {
      ...inputs.options,
      brokers: Math.max(brokers, ...factors),
      racks: isRacked ? new Set(racks).size : inputs.options.racks,
    },
  });
}

/** The producers' defaults that are not what they were, as `key=value`. */
export function impliedBy(before: SetUp, after: SetUp): string[] {
  const moved = after.producers.flatMap(({ values }, index) =>
    [...values.values()].filter(
      ({ key, value, origin }) => origin !== undefined && value !== before.producers[index]?.values.get(key)?.value,
    ),
  );
  return [...new Set(moved.map(({ key, value }) => `${key}=${value}`))];
}
