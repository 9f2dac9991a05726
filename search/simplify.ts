// The scenarios that are one step simpler than a given one, the largest steps first. Every step drops
// something or makes a number smaller or rounder, so shrinking always ends.

import { brokerHost } from "../model/protocol/names.ts";
import type { Config, FaultSpec, Scenario } from "../scenarios/schema/scenario.ts";
import { durationText, durationUs } from "../scenarios/schema/units.ts";
import { SECOND } from "../sim/time.ts";
import { internalTopicSettings, withInternalTopicSettings } from "./internal-topics.ts";
import { simplerFaults, without } from "./simplify-fault.ts";

/** A race that a dropped fault happened to set up may come about without it on another seed. */
const OTHER_SEEDS = [1, 2];

/** Some of them may not be valid. With `keepsSetUp`, the topics, the clients and every setting stay as they are. */
export function simplerScenarios(scenario: Scenario, keepsSetUp: boolean): Scenario[] {
  const { faults = [], seed = 1 } = scenario;
  const withFaults = (changed: readonly FaultSpec[]): Scenario => ({ ...scenario, faults: changed });
  const fewerFaults = faults.map((_, index) => withFaults(faults.toSpliced(index, 1))).reverse();
  // Without its internal topics a run makes no progress, which would be another failure than the one in hand.
  const hasRoom = (step: Scenario): boolean => Object.keys(internalTopicSettings(step)).length === 0;
  const isAsRoomy = (step: Scenario): boolean => hasRoom(step) || !hasRoom(scenario);
  return [
    ...fewerFaults,
    ...(keepsSetUp ? [] : fewerUnusualChoices(scenario)),
    ...shorterRuns(scenario),
    ...(keepsSetUp ? [] : fewerParts(scenario)),
    ...fewerBrokers(scenario)
      .map((step) => (keepsSetUp || !hasRoom(scenario) ? step : withInternalTopicSettings(step)))
      .filter(isAsRoomy),
    ...fewerRecords(scenario),
    ...faults.flatMap((fault, index) => simplerFaults(fault).map((simpler) => withFaults(faults.with(index, simpler)))),
    ...(keepsSetUp ? [] : fewerSettings(scenario).filter(isAsRoomy)),
    ...OTHER_SEEDS.filter((other) => other !== seed).flatMap((other) =>
      fewerFaults.map((each) => ({ ...each, seed: other })),
    ),
  ].filter((step) => reachesAll(step) || !reachesAll(scenario));
}

/** Whether each producer that takes topics or partitions in turn has a record for each. If not, the run is undecided. */
function reachesAll({ producers = {}, topics, duration = "60s" }: Scenario): boolean {
  return Object.values(producers).every(({ topic, partition, rate = 10, records, start = "0" }) => {
    if (partition !== "all" && typeof topic === "string") return true;
    const counts = [topic].flat().map((name) => {
      const { replicas, partitions = 1 } = (partition === "all" && topics[name]) || {};
      return typeof replicas === "object" ? replicas.length : partitions;
    });
    const slots = Math.ceil((rate * (durationUs(duration) - durationUs(start))) / SECOND);
    return Math.min(slots, records ?? slots) >= counts.reduce((sum, count) => sum + count, 0);
  });
}

function fewerUnusualChoices(scenario: Scenario): Scenario[] {
  const { buggify = [] } = scenario;
  const fewer =
    buggify.length > 1 ? buggify.map((_, index) => ({ ...scenario, buggify: buggify.toSpliced(index, 1) })) : [];
  return buggify.length === 0 ? [] : [without(scenario, "buggify"), ...fewer];
}

/** None of them ends before a client has started. */
function shorterRuns(scenario: Scenario): Scenario[] {
  const { faults = [], duration = "60s" } = scenario;
  const loadUs = durationUs(duration);
  const startsUs = faults.map(({ at = "0" }) => durationUs(at));
  const clients = [...Object.values(scenario.producers ?? {}), ...Object.values(scenario.consumers ?? {})];
  const lastClientUs = Math.max(
    0,
    ...clients.map(({ start = "0" }) => durationUs(start)).filter((startUs) => startUs <= loadUs),
  );
  const wholeSeconds = (timeUs: number): number => SECOND * Math.floor(timeUs / SECOND);
  const lastUs = wholeSeconds(Math.max(0, ...startsUs)) + SECOND;
  const ends = [lastUs, wholeSeconds((lastUs + loadUs) / 2), wholeSeconds(loadUs - 1)];
  const firstUs = faults.length === 0 ? 0 : Math.min(loadUs, ...startsUs);
  const shifts = [wholeSeconds(firstUs - SECOND), wholeSeconds(firstUs / 2)];
  return [
    ...[...new Set(ends)]
      .filter((endUs) => endUs > lastClientUs && endUs < loadUs)
      .map((endUs) => ({ ...scenario, duration: durationText(endUs) })),
    ...[...new Set(shifts)]
      .filter((shiftUs) => shiftUs > 0 && loadUs - shiftUs > lastClientUs)
      .map((shiftUs) => ({
        ...scenario,
        duration: durationText(loadUs - shiftUs),
        faults: faults.map((fault, index) => ({ ...fault, at: durationText((startsUs[index] as number) - shiftUs) })),
      })),
  ];
}

/** Each way of changing one of a map's values. */
function eachChanged<T>(
  map: Readonly<Record<string, T>> = {},
  changes: (value: T) => readonly T[],
): Record<string, T>[] {
  return Object.entries(map).flatMap(([name, value]) => changes(value).map((changed) => ({ ...map, [name]: changed })));
}

function fewerParts(scenario: Scenario): Scenario[] {
  const dropping = (field: "consumers" | "producers" | "topics"): Scenario[] => {
    const names = Object.keys(scenario[field] ?? {});
    return names.map((name) =>
      names.length > 1 || field === "topics"
        ? { ...scenario, [field]: without(scenario[field] ?? {}, name) }
        : without(scenario, field),
    );
  };
  const smallerTopics = eachChanged(scenario.topics, (topic) => {
    const { replicas } = topic;
    if (typeof replicas !== "object") return [];
    const fewer = replicas.length > 1 ? [replicas.slice(0, -1)] : [];
    const thinner = (replicas[0] ?? []).map((_, slot) => replicas.map((ids) => ids.toSpliced(slot, 1)));
    return [...fewer, ...thinner].map((changed) => ({ ...topic, replicas: changed }));
  });
  return [
    ...dropping("consumers"),
    ...dropping("producers"),
    ...dropping("topics"),
    ...smallerTopics.map((topics) => ({ ...scenario, topics })),
  ];
}

/** Drops a broker that nothing names. Where brokers are only counted, the last one takes over its number. */
function fewerBrokers(scenario: Scenario): Scenario[] {
  const { brokers = 3 } = scenario;
  if (typeof brokers === "object")
    return brokers.map((_, index) => ({ ...scenario, brokers: brokers.toSpliced(index, 1) }));
  const assigned = Object.values(scenario.topics).flatMap(({ replicas }) =>
    typeof replicas === "object" ? replicas.flat() : [],
  );
  if (typeof scenario.controllers === "object")
    assigned.push(...scenario.controllers.filter((each) => typeof each === "number"));
  const spare = Array.from({ length: brokers }, (_, index) => brokers - index).find((id) => !assigned.includes(id));
  if (spare === undefined || brokers === 1) return [];
  const renumber = (value: unknown, isId: boolean): unknown => {
    if (Array.isArray(value)) return value.map((item) => renumber(item, isId));
    if (typeof value === "object" && value !== null)
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [
          key,
          renumber(item, ["replicas", "controllers"].includes(key) && Array.isArray(item)),
        ]),
      );
    return isId && value === brokers ? spare : value === brokerHost(brokers) ? brokerHost(spare) : value;
  };
  const rest = scenario.controller === brokerHost(spare) ? without(scenario, "controller") : scenario;
  return [{ ...((spare === brokers ? rest : renumber(rest, false)) as Scenario), brokers: brokers - 1 }];
}

function fewerRecords(scenario: Scenario): Scenario[] {
  const loadSeconds = durationUs(scenario.duration ?? "60s") / SECOND;
  return eachChanged(scenario.producers, (producer) => {
    const { rate = 10, records = Math.ceil(rate * loadSeconds) } = producer;
    const rates = [1, Math.floor(rate / 10), Math.floor(rate / 2)].filter((lower) => lower >= 1 && lower < rate);
    const counts = [1, Math.floor(records / 2), Math.floor((3 * records) / 4)].filter(
      (fewer) => fewer >= 1 && fewer < records,
    );
    return [
      ...[...new Set(rates)].map((lower) => ({ ...producer, rate: lower })),
      ...[...new Set(counts)].map((fewer) => ({ ...producer, records: fewer })),
    ];
  }).map((producers) => ({ ...scenario, producers }));
}

/**
 * Drops each of a holder's optional fields, then all of its config, then each key of it. Short timeouts
 * are seldom all dispensable, and the other keys often are, so those also go as one.
 */
function plainer<T extends { readonly config?: Config }>(holder: T, optional: readonly (keyof T & string)[]): T[] {
  const keys = Object.keys(holder.config ?? {});
  const withoutKeys = (dropped: readonly string[]): T => ({
    ...holder,
    config: without(holder.config ?? {}, ...dropped),
  });
  const untimed = keys.filter((key) => !key.endsWith(".ms"));
  return [
    ...[...optional, "config" as const]
      .filter((field) => holder[field] !== undefined)
      .map((field) => without(holder, field)),
    ...(untimed.length > 1 && untimed.length < keys.length ? [withoutKeys(untimed)] : []),
    ...(keys.length > 1 ? keys.map((key) => withoutKeys([key])) : []),
  ];
}

/** A list of brokers becomes a count, or one of them loses a field. */
function plainerBrokers(scenario: Scenario): Scenario[] {
  const { brokers } = scenario;
  if (typeof brokers !== "object") return [];
  const counted = brokers.every(({ id }, index) => id === index + 1) ? [brokers.length] : [];
  const lists = brokers.flatMap((broker, index) =>
    plainer(broker, ["release", "disk", "rack", "down"]).map((each) => brokers.with(index, each)),
  );
  return [...counted, ...lists].map((changed) => ({ ...scenario, brokers: changed }));
}

function fewerSettings(scenario: Scenario): Scenario[] {
  const { topics, producers, consumers, buggify = [] } = scenario;
  const plainerProducers = eachChanged(producers, (each) =>
    plainer(each, [
      "release",
      "instances",
      "partition",
      "keys",
      "valueBytes",
      "tombstoneEvery",
      "resend",
      "transaction",
    ]),
  );
  const plainerConsumers = eachChanged(consumers, (each) => [
    ...plainer(each, [
      "release",
      "instances",
      "start",
      "seek",
      "processingTime",
      "delay",
      "pool",
      "endOffsetsEvery",
      "sink",
      "commit",
    ]),
    ...(each.output === undefined ? [] : plainer(each.output, ["sendOffsets"]).map((output) => ({ ...each, output }))),
  ]);
  return [
    ...eachChanged(topics, (each) => plainer(each, ["isr"])).map((changed) => ({ ...scenario, topics: changed })),
    ...plainerProducers.map((changed) => ({ ...scenario, producers: changed })),
    ...plainerConsumers.map((changed) => ({ ...scenario, consumers: changed })),
    ...plainerBrokers(scenario),
    ...(buggify.length > 1 ? buggify.map((_, index) => ({ ...scenario, buggify: buggify.toSpliced(index, 1) })) : []),
    ...plainer(scenario, [
      "buggify",
      "capacity",
      "features",
      "network",
      "disk",
      "maxOutage",
      "controller",
      "controllers",
      "seed",
      "zookeeper",
    ]),
  ];
}
