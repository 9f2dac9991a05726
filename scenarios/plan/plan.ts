// Turns a scenario into all that a run needs, with every default filled in and every name checked.

import type { Codecs, Costs } from "../../model/capacity/costs.ts";
import { type Profile, profileOf } from "../../model/config/profile.ts";
import { isAtLeast, modesOf, type Release } from "../../model/config/releases.ts";
import { isProposed, resolveSwitches, SWITCH_NAMES, type Switches } from "../../model/config/switches.ts";
import type { Plugins } from "../../model/producer/plugins.ts";
import type { NewTopic } from "../../model/protocol/admin-messages.ts";
import { isInternal, type TopicPartition, ZOOKEEPER_HOST } from "../../model/protocol/names.ts";
import { groupBy } from "../../sim/collections.ts";
import type { DiskOptions } from "../../sim/disk.ts";
import type { NetworkOptions } from "../../sim/link.ts";
import { DATABASE_HOST } from "../../spec/history/faults.ts";
import { ScenarioError } from "../schema/errors.ts";
import { LIMITS } from "../schema/limits.ts";
import type { Scenario, TopicSpec } from "../schema/scenario.ts";
import { bytesPerSecond, durationUs } from "../schema/units.ts";
import { isLegalName, NAME_RULE } from "../schema/values.ts";
import { planCapacity } from "./capacity-plan.ts";
import { planIsrs, planTopic } from "./cluster-plan.ts";
import { type ConsumerPlan, checkPipelines, needsDatabase, planConsumers } from "./consumer-plan.ts";
import { type Clients, checkInternalTopics, earlierInternalTopics } from "./coordinator-plan.ts";
import { type ExternalClientPlan, type ExternalScenario, planExternalClients } from "./external-client-plan.ts";
import { type FaultPlan, planFault } from "./fault-plan.ts";
import { type InspectionPlan, planInspection } from "./inspection-plan.ts";
import { type Names, namesOf } from "./names.ts";
import { type ProducerPlan, planProducers } from "./producer-plan.ts";
import { Review, type Undecided } from "./review.ts";
import { type Installation, planServers, type ServerPlan, type Servers } from "./server-plan.ts";
import { checkCost, checkSize } from "./size.ts";
import { ROLES } from "./targets.ts";

/** The host from which topics are created and operator actions are taken. No fault touches it. */
export const OPERATOR_HOST = "operator";

const DEFAULT_MAX_EVENTS = 200_000_000;

export interface Plan extends Omit<Servers, "reinstall"> {
  /** What it was made from. Without it, the cause of a failed start-up is not looked for. */
  readonly scenario: ExternalScenario | undefined;
  /** The scenario's own. Each server and client has a profile, which may differ. */
  readonly release: Release;
  readonly switches: Switches;
  /** All that its servers start from, at first or after a restart that changes it. */
  readonly installations: readonly Installation[];
  readonly seed: number;
  /** How long load and faults go on. */
  readonly loadUs: number;
  /** The longest wait for the cluster to recover afterwards, if the scenario sets it. */
  readonly settleUs: number | undefined;
  readonly maxOutageUs: number | undefined;
  readonly skipsIdle: boolean;
  readonly maxEvents: number;
  readonly buggify: readonly string[];
  readonly network: NetworkOptions;
  readonly disk: DiskOptions;
  readonly codecs: Codecs;
  /** Undefined without the capacity model. */
  readonly costs: Costs | undefined;
  readonly zookeeperTickUs: number;
  /** Those that exist from the start. */
  readonly topics: readonly NewTopic[];
  /** The ISR at time 0 of each partition that the scenario gives one. */
  readonly isrs: ReadonlyMap<TopicPartition, readonly number[]>;
  readonly producers: readonly ProducerPlan[];
  readonly consumers: readonly ConsumerPlan[];
  readonly externalClients: readonly ExternalClientPlan[];
  readonly faults: readonly FaultPlan[];
  readonly inspections: readonly InspectionPlan[];
  readonly maxFaultyBrokers: number | undefined;
  readonly plugins: Plugins;
  readonly notes: readonly string[];
  readonly undecided: readonly Undecided[];
}

/** Takes a scenario in canonical form. Throws ScenarioError if it cannot run. */
export function planOf(scenario: ExternalScenario, plugins: Plugins): Plan {
  const { release, network, disk } = scenario;
  const switches = resolveSwitches(release, scenario.switches, scenario.mode);
  const capacity = planCapacity(scenario.capacity);
  const review = new Review({ release, switches }, capacity.costs !== undefined);
  reviewMode(scenario, review);
  reviewSwitches(scenario, review);
  const loadUs = durationUs(scenario.duration ?? "60s");

  const cluster = planServers(scenario, review);
  const { brokers, controllers, voterIds, levels } = cluster;
  if (brokers.length === 0) throw new ScenarioError([...review.problems.values()]);
  const servers = [...brokers, ...controllers];
  const clientProfile = (own: Release | undefined): Profile =>
    profileOf({ release: own ?? release, switches: scenario.switches });
  const topics = Object.entries(scenario.topics).map(([name, spec]) =>
    planTopic(name, spec, ["topics", name], brokers, review),
  );
  const isrs = planIsrs(scenario.topics, review);
  const newTopics = planNewTopics(scenario, brokers, review);
  const allTopics = [...topics, ...newTopics.values()];
  const externalClients = planExternalClients(scenario);
  if (allTopics.every(({ name }) => isInternal(name)) && externalClients.length === 0)
    review.refuse(["topics"], "there must be at least one topic");
  const partitionCounts = finalPartitionCounts(scenario, allTopics, review);
  const firstPartitionCounts = new Map(allTopics.toReversed().map(({ name, partitions }) => [name, partitions]));

  const producers = Object.entries(scenario.producers ?? {}).flatMap(([name, spec]) =>
    planProducers(name, spec, clientProfile(spec.release), loadUs, firstPartitionCounts, plugins, review),
  );
  const consumers = Object.entries(scenario.consumers ?? {}).flatMap(([name, spec]) =>
    planConsumers(name, spec, clientProfile(spec.release), plugins, review),
  );
  const clients = { producers, consumers, externalClients };
  checkSize({ topics: allTopics, partitionCounts, ...clients }, review);
  if (producers.length + consumers.length > LIMITS.clients) throw new ScenarioError([...review.problems.values()]);
  checkPipelines(consumers, review);
  for (const { application, startUs } of consumers)
    if (startUs > loadUs)
      review.leaveUndecided(
        `the start of ${application}`,
        'it is after the scenario ends, so start it sooner or raise "duration"',
      );
  checkInternalTopics(brokers, clients, topics, review);
  const names = namesOf(brokers, servers, clients, partitionCounts, review);
  checkClients(
    clients,
    servers.map(({ name }) => name),
    names,
    review,
  );
  const installations: Installation[] = [...servers];
  const faults = (scenario.faults ?? []).map((spec, index) =>
    planFault(spec, index, { scenario, review, names, cluster, installations, topics: allTopics, newTopics }),
  );
  const inspections = (scenario.inspect ?? []).map((spec, index) =>
    planInspection(spec, ["inspect", index], { review, names, brokers, consumers }),
  );

  if (review.problems.size > 0) throw new ScenarioError([...review.problems.values()]);
  const plan: Plan = {
    scenario,
    release,
    switches,
    seed: scenario.seed ?? 1,
    buggify: scenario.buggify ?? [],
    loadUs,
    settleUs: scenario.settle === undefined ? undefined : durationUs(scenario.settle),
    maxOutageUs: scenario.maxOutage === undefined ? undefined : durationUs(scenario.maxOutage),
    skipsIdle: scenario.skipIdle ?? true,
    maxEvents: scenario.maxEvents ?? DEFAULT_MAX_EVENTS,
    network: {
      latencyUs: durationUs(network?.latency ?? "250us"),
      jitterUs: durationUs(network?.jitter ?? "500us"),
      bytesPerSecond: bytesPerSecond(network?.bandwidth ?? "1Gbit/s"),
      isShared: capacity.costs !== undefined,
    },
    disk: {
      fsyncUs: durationUs(disk?.fsync ?? "1ms"),
      writebackAfterUs: durationUs(disk?.writebackAfter ?? "30s"),
      writebackEveryUs: durationUs(disk?.writebackEvery ?? "5s"),
      drive: capacity.drive,
    },
    codecs: capacity.codecs,
    costs: capacity.costs,
    zookeeperTickUs: durationUs(scenario.zookeeper?.tickTime ?? "2s"),
    brokers,
    voterIds,
    controllers,
    levels,
    installations,
    topics: [...topics, ...earlierInternalTopics(brokers, clients, topics, review)],
    isrs,
    producers,
    consumers,
    externalClients,
    faults,
    inspections,
    maxFaultyBrokers: scenario.maxFaultyBrokers,
    plugins,
    notes: [...review.notes],
    undecided: [...review.undecided.values()],
  };
  // A lower limit is one at which the run is meant to stop.
  checkCost(plan, Math.max(plan.maxEvents, DEFAULT_MAX_EVENTS), review);
  if (review.problems.size > 0) throw new ScenarioError([...review.problems.values()]);
  return plan;
}

function checkClients(clients: Clients, servers: readonly string[], names: Names, review: Review): void {
  const { producers, consumers, externalClients = [] } = clients;
  const taken = [...servers, ...ROLES, ZOOKEEPER_HOST, OPERATOR_HOST];
  if (needsDatabase(clients)) taken.push(DATABASE_HOST);
  for (const [path, instances] of groupBy([...producers, ...consumers, ...externalClients], ({ path }) => path)) {
    for (const name of new Set(instances.flatMap(({ application, name }) => [application, name]))) {
      if (taken.includes(name)) review.refuse(path, "this name is taken by another client, a broker or a role");
      taken.push(name);
    }
  }
  for (const { path, topics, partition } of producers) {
    for (const topic of topics) {
      names.topic(topic, [...path, "topic"]);
      if (partition !== undefined && names.partitionCounts.has(topic))
        names.partition(`${topic}-${partition}`, [...path, "partition"]);
    }
  }
  for (const { path, topics, output } of consumers) {
    for (const topic of topics) names.topic(topic, [...path, "topic"]);
    if (output !== undefined) names.topic(output.topic, [...path, "output", "topic"]);
  }
}

function reviewMode({ release, mode, switches }: Scenario, review: Review): void {
  if (mode === undefined) return;
  if (switches?.kraft !== undefined && switches.kraft !== (mode === "kraft"))
    review.refuse(["mode"], "contradicts the switch kraft");
  if (modesOf(release).includes(mode)) return;
  const preview = `was a preview in Kafka ${release}, and is simulated from 3.3`;
  const kraft = `KRaft ${isAtLeast(release, "2.8") ? preview : `is not in Kafka ${release}: it came for production in 3.3`}`;
  review.refuse(["mode"], mode === "kraft" ? kraft : `Kafka ${release} does not run on ZooKeeper: 3.9 was the last to`);
}

function reviewSwitches({ release, mode, switches: overrides }: Scenario, review: Review): void {
  if (overrides === undefined) return;
  const usual = resolveSwitches(release, {}, mode);
  for (const name of SWITCH_NAMES) {
    const isOn = review.switches[name];
    if (overrides[name] === undefined && isOn !== usual[name]) {
      review.notes.add(
        isOn
          ? `${name} is on too: another switch builds on it.`
          : `${name} is off too: it builds on a switch that is off.`,
      );
    }
    if (isOn && isProposed(name)) review.notes.add(`${name} is a proposed fix, which no release of Kafka has.`);
    if (overrides[name] && !isOn)
      review.refuse(["switches", name], "cannot be on, because it builds on a switch that is turned off");
  }
}

function planNewTopics(
  { faults = [], topics }: Scenario,
  brokers: readonly ServerPlan[],
  review: Review,
): Map<number, NewTopic> {
  const newTopics = new Map<number, NewTopic>();
  for (const [index, { do: kind, topic = "", partitions, replicas, config }] of faults.entries()) {
    if (kind !== "create-topic") continue;
    const path = ["faults", index];
    const isDeleted = faults.some((other) => other.do === "delete-topic" && other.topic === topic);
    if (Object.hasOwn(topics, topic) && !isDeleted)
      review.refuse([...path, "topic"], 'is already under "topics", so it exists from the start');
    if (!isLegalName(topic)) review.refuse([...path, "topic"], NAME_RULE);
    const isOneList = typeof replicas === "object" && typeof replicas[0] !== "object";
    const assignment = (
      isOneList ? Array.from({ length: partitions ?? 1 }, () => replicas) : replicas
    ) as TopicSpec["replicas"];
    newTopics.set(index, planTopic(topic, { partitions, replicas: assignment, config }, path, brokers, review));
  }
  return newTopics;
}

function finalPartitionCounts(
  { faults = [] }: Scenario,
  topics: readonly NewTopic[],
  review: Review,
): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { name, partitions } of topics) counts.set(name, Math.max(partitions, counts.get(name) ?? 0));
  for (const [index, { do: kind, topic = "", partitions = 0 }] of faults.entries()) {
    const initial = topics.find(({ name }) => name === topic)?.partitions;
    if (kind !== "add-partitions" || initial === undefined) continue;
    if (partitions <= initial)
      review.refuse(["faults", index, "partitions"], `is the new total, so it must be more than ${initial}`);
    counts.set(topic, Math.max(partitions, counts.get(topic) ?? 0));
  }
  return counts;
}
