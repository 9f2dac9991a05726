// A small cluster with its topics and applications, and no faults yet.
//
// A run costs as much as it has events, so the timeouts are short and the records few. The `pace` stretches
// all of them together: a slow run outlasts the limits that Kafka counts in minutes.

import { UNUSUAL_CHOICE_NAMES } from "../model/buggify/choices.ts";
import type { Mode, Release } from "../model/config/releases.ts";
import type { CoordinatorType } from "../model/protocol/group-messages.ts";
import { brokerHost, OFFSETS_TOPIC, TRANSACTION_TOPIC } from "../model/protocol/names.ts";
import type { Scenario, TopicSpec } from "../scenarios/schema/scenario.ts";
import { durationText } from "../scenarios/schema/units.ts";
import { MS, SECOND } from "../sim/time.ts";
import { brokerConfig } from "./broker-arbitraries.ts";
import { type Dice, defined } from "./dice.ts";
import { aged, agesOf, onSomeMachines, sometimesOnOldTransactions } from "./mixed-arbitraries.ts";
import type { Setting } from "./setting.ts";
import { assignment, batchLimit, cleanupOf, logConfig, topicOf } from "./topic-arbitraries.ts";
import { type Applications, applications } from "./workload-arbitraries.ts";

/** Far more than any of these runs needs, so that one that never ends is soon reported. */
const MAX_EVENTS = 2_000_000;
const LAX_PERCENT = 12;

const USUAL = { pace: 1, leastLoadMs: 4000, durationsSeconds: [6, 6, 6, 6, 6, 6, 6, 9] } as const;
/** Quiet for longer than offsets and records are retained. */
const SLOW = { pace: 10, leastLoadMs: 40_000, durationsSeconds: [150, 180] } as const;

export function setUps(release: Release, mode: Mode | undefined, isKRaft: boolean): (dice: Dice) => Scenario {
  const ageOf = agesOf(release, isKRaft);
  return (dice) => {
    // KRaft's nodes fetch twice a second whatever the pace, so there a slow run costs as much as five others.
    const { durationsSeconds, ...timing } = dice.chance(isKRaft ? 5 : 10) ? SLOW : USUAL;
    // What goes wrong between clients and coordinators needs no replicas, and costs a fraction as much without them.
    const brokers = dice.weighted([6, 1], [3, 2], [62, 3], [27, 4], [2, 5]);
    const brokerIds = Array.from({ length: brokers }, (_, index) => index + 1);
    const age = ageOf(dice);
    const { oldest } = age;
    const setting: Setting = { dice, release, oldest, isKRaft, brokerIds, ...timing, isLax: dice.chance(LAX_PERCENT) };
    const cleanup = cleanupOf(setting);
    const logs = logConfig(setting, cleanup);
    const clientRelease = age.part === "clients" ? oldest : undefined;
    const workload = applications({ ...setting, needsKeys: cleanup.includes("compact"), clientRelease });
    const { partitionCounts, ...clients } = workload;
    const coordinators = coordinatorsOf(workload);
    const config = { ...logs.topic, ...batchLimit(setting, Object.values(clients.producers)) };
    const topics = Object.entries(partitionCounts).map(([name, count]) => [name, topicOf(setting, count, config)]);
    const scenario = defined<Scenario>({
      release,
      mode,
      buggify: unusualChoices(setting),
      duration: durationText(dice.oneOf<number>(...durationsSeconds) * SECOND),
      maxEvents: MAX_EVENTS,
      brokers,
      ...metadataServers(setting),
      ...hardware(setting),
      config: { ...brokerConfig(setting, coordinators, Math.max(...Object.values(partitionCounts))), ...logs.broker },
      topics: { ...Object.fromEntries(topics), ...internalTopics(setting, coordinators) },
      ...clients,
    });
    const mixed = aged(scenario, age, setting);
    return onSomeMachines(
      coordinators.includes("transaction") ? sometimesOnOldTransactions(mixed, setting) : mixed,
      setting,
    );
  };
}

/** A few of them or most, since one that is always made could hide what another shows. */
function unusualChoices({ dice }: Setting): Scenario["buggify"] {
  const percent = dice.oneOf(0, 0, 0, 15, 30, 60);
  const names = UNUSUAL_CHOICE_NAMES.filter(() => dice.chance(percent));
  return names.length === 0 ? undefined : names;
}

function metadataServers({ dice, isKRaft, brokerIds, pace }: Setting): Partial<Scenario> {
  if (!isKRaft)
    return { controller: brokerHost(dice.oneOf(...brokerIds)), zookeeper: { tickTime: durationText(500 * pace * MS) } };
  return {
    controllers: dice.weighted<Scenario["controllers"]>(
      [pace > 1 ? 200 : 40, 1],
      [brokerIds.length < 3 ? 300 : 0, [1]],
      [20, 3],
      [24, brokerIds.slice(0, 3)],
      [brokerIds.length > 1 ? 4 : 0, [1, 2, {}]],
      [1, 5],
    ),
  };
}

function hardware({ dice, pace }: Setting): Partial<Scenario> {
  const writeback = { writebackAfter: durationText(pace * SECOND), writebackEvery: durationText(pace * SECOND) };
  return {
    network: dice.sometimes(20, { latency: "2ms", jitter: "10ms" }, { latency: "20ms" }, { jitter: "0" }),
    disk: dice.sometimes<Scenario["disk"]>(30, writeback, writeback, writeback, { fsync: "20ms" }),
  };
}

function coordinatorsOf({ producers, consumers }: Applications): CoordinatorType[] {
  const readers = Object.values(consumers);
  const writers = [...Object.values(producers), ...readers.flatMap(({ output }) => output ?? [])];
  return [
    ...(readers.some(({ config }) => config?.["group.id"] !== undefined) ? (["group"] as const) : []),
    ...(writers.some(({ config }) => config?.["transactional.id"] !== undefined) ? (["transaction"] as const) : []),
  ];
}

/** An operator can move the replicas only of those that the scenario lists. */
function internalTopics(setting: Setting, coordinators: readonly CoordinatorType[]): Record<string, TopicSpec> {
  const { dice, brokerIds } = setting;
  if (!dice.chance(10)) return {};
  return Object.fromEntries(
    coordinators.map((type) => [
      type === "group" ? OFFSETS_TOPIC : TRANSACTION_TOPIC,
      { replicas: assignment(setting, 1, Math.min(3, brokerIds.length)) },
    ]),
  );
}
