// The shape of the cluster: its brokers, controllers and racks, from the files where they tell and by assumption where not.

import { counted } from "../../report/words/phrases.ts";
import {
  type Assumption,
  type Entry,
  entryOf,
  type Facts,
  REPLICATION_FACTOR,
  refusalAt,
  type Section,
  sourceOf,
} from "./reading.ts";
import { numberOf, textOf, type Values } from "./values.ts";

const USUAL_RACKS = 3;
/** More brokers than this hold no replica of the one partition, and would only slow each run. */
export const MAX_SIMULATED_BROKERS = 6;

export interface ClusterShape {
  readonly brokers: number;
  /** How many of the brokers are KRaft's controllers too. */
  readonly combinedNodes: number;
  /** Broker `i` is in rack `racks[i % racks.length]`. Empty if each broker is in a rack of its own. */
  readonly racks: readonly string[];
}

export function isBroker(section: Section): boolean {
  return /broker/i.test(entryOf(section, "process.roles")?.value || "broker");
}

/** On KRaft a dedicated controller decides these, whatever the brokers say. */
export const CONTROLLER_KEYS = ["unclean.leader.election.enable", "default.replication.factor"];

/** A replication factor that the controller's file does not give is left to the brokers' files. */
export function controllersEntries(nodes: readonly { readonly section: Section; readonly values: Values }[]): Entry[] {
  const { values } = nodes.find(({ section }) => !isBroker(section)) ?? {};
  return CONTROLLER_KEYS.flatMap((key) => values?.get(key) ?? []).filter(
    ({ key, place }) => place !== undefined || key !== "default.replication.factor",
  );
}

/** One section for each node. What a running cluster reports is laid over its files. */
export function mergeNodes(sections: readonly Section[]): Section[] {
  const idOf = (section: Section): string | undefined =>
    (entryOf(section, "node.id") ?? entryOf(section, "broker.id"))?.value;
  const files = sections.filter(({ isLive }) => !isLive);
  const [wide, single] = [true, false].map((isWide) =>
    sections.filter((each) => each.isLive && each.isClusterWide === isWide),
  ) as [Section[], Section[]];
  const unmatched = single.filter(({ name }) => !files.some((file) => idOf(file) === name));
  const nodes = [...files, ...unmatched.map((live) => ({ ...live, entries: files.find(isBroker)?.entries ?? [] }))];
  return (nodes.length > 0 ? nodes : wide.slice(0, 1)).map((node) => {
    const own = single.filter(({ name }) => name === (node.isLive ? node.name : idOf(node)));
    return { ...node, entries: [node, ...wide, ...own].flatMap(({ entries }) => entries) };
  });
}

export function shapeOf(
  brokers: readonly Values[],
  topics: readonly Values[],
  facts: Facts,
  flags: { readonly brokers?: number | undefined; readonly racks?: number | undefined },
  assumptions: Assumption[],
): ClusterShape {
  const isCombined = (values: Values): boolean => /controller/i.test(textOf(values, "process.roles") ?? "");
  const voters = brokers
    .filter(isCombined)
    .map(
      (values) =>
        (textOf(values, "controller.quorum.voters") || textOf(values, "controller.quorum.bootstrap.servers"))?.split(
          ",",
        ).length ?? 1,
    );
  const combinedNodes = facts.combinedNodes?.value ?? Math.max(voters.length, ...voters);
  const factors = [
    ...topics.map((values) => values.get(REPLICATION_FACTOR)),
    ...brokers.map((values) => values.get("offsets.topic.replication.factor")),
  ];
  const fewest = factors.reduce(
    (most, entry) => Math.max(most, Number(entry?.value ?? 1)),
    Math.max(brokers.length, combinedNodes, facts.brokersSeen?.value ?? 1),
  );
  const count = flags.brokers ?? facts.brokers?.value ?? fewest;
  const widest = topics.find((values) => numberOf(values, REPLICATION_FACTOR) > count)?.get(REPLICATION_FACTOR);
  if (widest !== undefined)
    throw refusalAt(
      widest.place,
      `a topic with ${widest.value} replicas cannot be created on ${counted(count, "broker")}; see --brokers and --replicas`,
    );
  const basis = flags.brokers
    ? ""
    : facts.brokers
      ? ` (${sourceOf(facts.brokers.place)})`
      : ", the fewest that these settings need";
  assumptions.push({ message: `The cluster has ${counted(count, "broker")}${basis}.`, flag: "--brokers" });
  return {
    brokers: count,
    combinedNodes: Math.min(combinedNodes, count),
    racks: racksOf(brokers, count, flags.racks, assumptions),
  };
}

function racksOf(
  brokers: readonly Values[],
  count: number,
  flag: number | undefined,
  assumptions: Assumption[],
): string[] {
  const written = brokers.flatMap((values) => textOf(values, "broker.rack") ?? []);
  const names = [...new Set(written)];
  if (flag === undefined && written.length === count)
    return (count > MAX_SIMULATED_BROKERS ? names : written).map((name) => `rack-${names.indexOf(name) + 1}`);
  const length = Math.min(count, flag ?? (written.length > 0 ? Math.max(USUAL_RACKS, names.length) : 0));
  const message =
    length === 0 ? "No two brokers share a rack." : `The brokers are spread evenly over ${counted(length, "rack")}.`;
  if (count > 1) assumptions.push({ message, flag: "--racks" });
  return Array.from({ length }, (_, index) => `rack-${index + 1}`);
}
