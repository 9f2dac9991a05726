// Settings that are valid, and do not do what their author will expect.

import { isDynamicOnly, releaseHasKey } from "../model/config/resolve.ts";
import { counted, listed } from "../report/words/phrases.ts";
import { groupBy } from "../sim/collections.ts";
import { CONTROLLER_KEYS, isBroker } from "./config/cluster.ts";
import { type Entry, REPLICATION_FACTOR, type Trap, trapAt } from "./config/reading.ts";
import { isSecretKey } from "./config/secrets.ts";
import { numberOf, SAFETY_KEYS, textOf } from "./config/values.ts";
import { isUnsimulatedVersion } from "./config/versions.ts";
import type { ResolvedSection, SetUp } from "./set-up.ts";

/** Each key is idle when one that is later in its list is set. */
const RIVALS = [
  ["log.retention.hours", "log.retention.minutes", "log.retention.ms"],
  ["log.roll.hours", "log.roll.ms"],
];

/** Each is given once, though several brokers may share its line. */
export function trapsOf(setUp: SetUp): Trap[] {
  const { nodes, topics, producers, consumers } = setUp;
  const all = [
    ...setUp.traps,
    ...[...nodes, ...producers, ...consumers].flatMap((resolved) => lineTraps(resolved, setUp)),
    ...disagreements(nodes),
    ...nodes.filter(({ section }) => isBroker(section)).flatMap((node) => internalTopicTraps(node, setUp)),
    ...topicTraps(topics, producers),
    ...topics.flatMap(staleFileTraps),
  ];
  return [...new Map(all.map((trap) => [trap.source + trap.message, trap])).values()];
}

/** A line has one trap at the most. */
function lineTraps(resolved: ResolvedSection, setUp: SetUp): Trap[] {
  return resolved.section.entries.flatMap(
    (entry) =>
      commentInValue(entry) ??
      oldProtocol(entry, setUp) ??
      thinTransactionLog(entry, resolved) ??
      idleKey(entry, resolved, setUp) ??
      [],
  );
}

function commentInValue({ key, value, place }: Entry): Trap | undefined {
  const message = `What follows # is part of the value of ${key}. A comment must have a line of its own.`;
  return /\s#/.test(value) && !isSecretKey(key) ? trapAt(place, "misspelt", message) : undefined;
}

function oldProtocol(entry: Entry, setUp: SetUp): Trap | undefined {
  const { key, place } = entry;
  const message = `${key} is not simulated. If it is below the brokers' version, they lack some later fixes.`;
  return place && isUnsimulatedVersion(entry, setUp) ? trapAt(place, "not-read", message) : undefined;
}

function thinTransactionLog({ key, place }: Entry, { values }: ResolvedSection): Trap | undefined {
  const minIsr = "transaction.state.log.min.isr";
  const message = `${key} is below ${minIsr}. Before Kafka 3.7 no transaction works.`;
  const isThin = key === "transaction.state.log.replication.factor" && numberOf(values, key) < numberOf(values, minIsr);
  return isThin ? trapAt(place, "weak", message) : undefined;
}

function idleKey({ key, place }: Entry, { section, values }: ResolvedSection, setUp: SetUp): Trap | undefined {
  const idle = (reason: string): Trap | undefined =>
    place && trapAt(place, "no-effect", `${key} has no effect, since ${reason}.`);
  const winner = RIVALS.find((keys) => keys.includes(key))?.findLast((each) => values.has(each));
  if (winner !== undefined && winner !== key) return idle(`${winner} is set`);
  if (key === "auto.commit.interval.ms" && textOf(values, "enable.auto.commit") === "false")
    return idle("auto commit is off");
  if (key === "auto.commit.enable") return idle("a group goes by enable.auto.commit");
  if (key === "transaction.timeout.ms" && !values.has("transactional.id")) return idle("there is no transactional.id");
  const { scope, client } = section;
  if (scope === "broker" && !section.isLive && isDynamicOnly(setUp.release, key))
    return idle("a broker takes it only as dynamic config");
  const version = scope === "broker" ? setUp.release : setUp.clientRelease;
  const isJudged = client !== "librdkafka" && (setUp.isExact || SAFETY_KEYS[scope].includes(key));
  return isJudged && !releaseHasKey(version, scope, key) ? idle(`Kafka ${version} has no such key`) : undefined;
}

function disagreements(nodes: readonly ResolvedSection[]): Trap[] {
  return SAFETY_KEYS.broker.flatMap((key) => {
    const concerned = nodes.filter(({ section }) => isBroker(section) || CONTROLLER_KEYS.includes(key));
    const camps = [...groupBy(concerned, ({ values }) => textOf(values, key))];
    if (camps.length < 2) return [];
    const text = camps
      .map(([value, members]) => `${value} on ${listed(members.map(({ section }) => section.name))}`)
      .join("; ");
    const place = concerned.map(({ values }) => values.get(key)?.place).findLast(Boolean);
    return trapAt(place, "disagreement", `The brokers disagree on ${key}: ${text}.`);
  });
}

function internalTopicTraps({ section, values }: ResolvedSection, { brokers, producers }: SetUp): Trap[] {
  const hasTransactions = producers.some((producer) => producer.values.has("transactional.id"));
  const topics = [
    ["offsets.topic.replication.factor", "The offsets topic", "groups"],
    ...(hasTransactions
      ? [["transaction.state.log.replication.factor", "The transaction log", "transactions"] as const]
      : []),
  ] as const;
  return topics.flatMap(([key, topic, users]) => {
    const [factor, place] = [numberOf(values, key), values.get(key)?.place];
    if (factor > brokers && section.place !== undefined)
      return trapAt(
        place,
        "weak",
        `${key} is ${factor}, with ${counted(brokers, "broker")}. ${topic} cannot be created, so ${users} do not work.`,
      );
    return factor === 1
      ? trapAt(
          place,
          "weak",
          `${topic} has one replica (${key}), so ${users} stop with one broker, and lose their state with its disk.`,
        )
      : [];
  });
}

function topicTraps(topics: readonly ResolvedSection[], producers: readonly ResolvedSection[]): Trap[] {
  const key = "min.insync.replicas";
  const acks = new Set(producers.map(({ values }) => textOf(values, "acks")));
  const complaintOf = ({ values }: ResolvedSection): string | undefined => {
    const [minIsr, factor] = [numberOf(values, key), numberOf(values, REPLICATION_FACTOR)];
    if (minIsr > factor)
      return `is above the ${counted(factor, "replica")}. Before Kafka 3.7 that refuses every acks=all write, and from 3.7 it counts as ${factor}`;
    if (minIsr === 1)
      return factor > 1 && acks.has("all")
        ? "lets acks=all mean one copy once the followers fall behind, so two faults in a row can lose records"
        : undefined;
    if (!acks.has("all")) return `does not guard writes with acks=${[...acks].join(" or ")}`;
    return minIsr === factor
      ? "equals the number of replicas, so acks=all writes stop whenever one is down"
      : undefined;
  };
  const groups = groupBy(topics.filter(complaintOf), (topic) => `${textOf(topic.values, key)} ${complaintOf(topic)}`);
  return Array.from(groups.values(), (members) => {
    const [first] = members as [ResolvedSection];
    const names = listed(members.map(({ section }) => section.name));
    return trapAt(
      first.values.get(key)?.place,
      "weak",
      `For ${names}, ${key}=${textOf(first.values, key)} ${complaintOf(first)}.`,
    );
  });
}

/** A running topic that lacks what a broker's file would give it shows that the brokers do not run with that file. */
function staleFileTraps({ section, values }: ResolvedSection): Trap[] {
  return Object.entries({ "min.insync.replicas": "1", "unclean.leader.election.enable": "false" }).flatMap(
    ([key, usual]) => {
      const entry = values.get(key);
      const isStale = section.listsInherited && entry?.rewrite !== undefined && entry.value !== usual;
      return isStale
        ? trapAt(
            entry.place,
            "disagreement",
            `${key} is ${entry.value} here, but the running topics do not list it, so they may still have ${usual}.`,
          )
        : [];
    },
  );
}
