// What a run will cost, in events and in heap, from its plan. The constants are fitted to measured runs.
// What faults add is left out, so that a run that would fit is not refused.

import type { NewTopic } from "../../model/protocol/admin-messages.ts";
import { groupBy } from "../../sim/collections.ts";
import { MS, SECOND } from "../../sim/time.ts";
import { isOneOf, PROCESS_FAULTS } from "../../spec/history/faults.ts";
import { replicationFactorOf } from "./cluster-plan.ts";
import { COMMIT_TRAITS } from "./commit-modes.ts";
import type { ConsumerPlan } from "./consumer-plan.ts";
import type { Plan } from "./plan.ts";
import type { ProducerPlan } from "./producer-plan.ts";

export interface Cost {
  readonly events: number;
  readonly heapBytes: number;
}

/** What a cost grows with. */
export type Cause = "replicas" | "brokers" | "producers" | "records" | "readers" | "commits" | "duration";

const BYTES = {
  partition: 3000,
  replica: 3500,
  /** In the metadata that each broker has of all. */
  knownPartition: 8,
  knownTopic: 150,
  connection: 5500,
  writtenPartition: 1200,
  writtenReplica: 400,
  readPartition: 2700,
  record: 60,
  batch: 280,
  commit: 500,
  committedOffset: 340,
  metadataBatch: 130,
};
const EVENTS = { exchange: 3, append: 3, commit: 12, metadataBatch: 7 };
/** A larger commit is past the default `message.max.bytes`, and nothing of it is kept. */
const MOST_OFFSETS_IN_A_COMMIT = 12_000;
const SHORTEST_SKIP_S = 60;
const AWAKE_FOR_A_RECORD_S = 3;
/** Checkpoints and the like, which go on in a stretch that is skipped. */
const CHORES_PER_SECOND = 0.5;

type Tally = (cause: Cause, events: number, heapBytes: number) => void;

export function costsOf(plan: Plan): Map<Cause, Cost> {
  const costs = new Map<Cause, Cost>();
  const tally: Tally = (cause, events, heapBytes) => {
    const sum = costs.get(cause) ?? { events: 0, heapBytes: 0 };
    costs.set(cause, { events: sum.events + events, heapBytes: sum.heapBytes + heapBytes });
  };
  const topics = new Map(plan.topics.map((topic) => [topic.name, topic]));
  const named = (names: readonly string[]): NewTopic[] => names.flatMap((name) => topics.get(name) ?? []);
  const awakeS = awakeSeconds(plan);
  tallyServers(plan, awakeS, tally);
  for (const instances of groupBy(plan.producers, ({ application }) => application).values()) {
    const written = named(instances[0]?.topics ?? []);
    for (const producer of instances) tallyProducer(producer, written, plan, tally);
  }
  for (const members of groupBy(plan.consumers, ({ name, config }) => config["group.id"] ?? ` ${name}`).values()) {
    const partitionCount = partitionsIn(named([...new Set(members.flatMap((member) => member.topics))]));
    for (const member of members) tallyConsumer(member, partitionCount / members.length, plan, awakeS, tally);
  }
  return costs;
}

export function totalOf(costs: ReadonlyMap<Cause, Cost>, field: keyof Cost): number {
  return [...costs.values()].reduce((sum, cost) => sum + cost[field], 0);
}

/** Under `buggify` one round is not like the next, and the capacity model measures what idle requests cost. */
export function maySkipIdle({ skipsIdle, buggify, costs }: Plan): boolean {
  return skipsIdle && buggify.length === 0 && costs === undefined;
}

/** For how long heartbeats and empty fetches are simulated. This alone knows that idle stretches are skipped. */
function awakeSeconds(plan: Plan): number {
  const { loadUs, producers } = plan;
  if (!maySkipIdle(plan)) return loadUs / SECOND;
  const busyS = producers.map(({ recordCount, recordsPerSecond }) =>
    recordsPerSecond * SHORTEST_SKIP_S < 1 ? recordCount * AWAKE_FOR_A_RECORD_S : recordCount / recordsPerSecond,
  );
  return Math.min(loadUs / SECOND, Math.max(2 * SHORTEST_SKIP_S, ...busyS));
}

/** The share of the duration for which no fault may have the host down or cut off. */
function shareAlive(host: string, role: "brokers" | "clients", { faults, loadUs }: Plan): number {
  let downUs = 0;
  for (const { spec, atUs, forUs = loadUs, targets } of faults) {
    const isAimed = targets.some((target) => (target.role === "node" ? target.name === host : target.role === role));
    if (isAimed && (spec.do === "partition" || isOneOf(spec.do, PROCESS_FAULTS)))
      downUs += Math.max(0, Math.min(forUs, loadUs - atUs));
  }
  return Math.max(0, 1 - downUs / Math.max(1, loadUs));
}

function partitionsIn(topics: readonly NewTopic[]): number {
  return topics.reduce((sum, { partitions }) => sum + partitions, 0);
}

function replicasIn(topics: readonly NewTopic[]): number {
  return topics.reduce((sum, { partitions, replicas }) => sum + partitions * replicationFactorOf(replicas), 0);
}

/** How many of the places are taken when things fall on them at random. */
function placesTaken(places: number, things: number): number {
  // A rational fit to 1 - e^-x, since every engine must give the same answer.
  const x = things / Math.max(1, places);
  return places * (1 - 1 / (1 + x + (x * x) / 2));
}

/** How often something happens that waits this long, and then for a round trip. */
function perSecond(waitMs: number, { network }: Plan): number {
  return SECOND / Math.max(1, waitMs * MS + 2 * network.latencyUs + network.jitterUs);
}

function tallyServers(plan: Plan, awakeS: number, tally: Tally): void {
  const { brokers, controllers, topics, switches } = plan;
  const [partitionCount, replicaCount] = [partitionsIn(topics), replicasIn(topics)];
  const fetcherCount = placesTaken(brokers.length * (brokers.length - 1), replicaCount - partitionCount);
  tally("replicas", EVENTS.exchange * partitionCount, BYTES.partition * partitionCount + BYTES.replica * replicaCount);
  for (const { name, config } of brokers) {
    const [fetchers, seconds] = [fetcherCount / brokers.length, awakeS * shareAlive(name, "brokers", plan)];
    const metadataBytes = BYTES.knownPartition * partitionCount + BYTES.knownTopic * topics.length;
    tally("brokers", 0, metadataBytes + BYTES.connection * fetchers);
    tally("duration", (CHORES_PER_SECOND * plan.loadUs) / SECOND, 0);
    tally("duration", EVENTS.exchange * fetchers * seconds * perSecond(config["replica.fetch.wait.max.ms"], plan), 0);
  }
  const idleMs = (controllers[0] ?? brokers[0])?.config["metadata.max.idle.interval.ms"] ?? 0;
  const batchCount = switches.kraft && idleMs > 0 ? awakeS * perSecond(idleMs, plan) : 0;
  const nodeCount = brokers.length + controllers.length;
  tally("duration", EVENTS.metadataBatch * batchCount * nodeCount, batchCount * (BYTES.metadataBatch + 8 * nodeCount));
}

function tallyProducer(producer: ProducerPlan, topics: readonly NewTopic[], plan: Plan, tally: Tally): void {
  const { name, recordsPerSecond, partition, keys, destinations, config } = producer;
  const partitionCount = partition === undefined ? partitionsIn(topics) : topics.length;
  const replicasEach = replicasIn(topics) / Math.max(1, partitionsIn(topics));
  const leaderCount = placesTaken(plan.brokers.length, partitionCount);
  const partitionBytes = BYTES.writtenPartition + BYTES.writtenReplica * replicasEach;
  tally("producers", 0, partitionCount * partitionBytes + BYTES.connection * leaderCount);

  const recordCount = producer.recordCount * shareAlive(name, "clients", plan);
  const keyCount = typeof keys === "object" ? keys.length : (keys ?? 1);
  const openBatches = Math.min(partitionCount, Math.max(keyCount, destinations.length));
  const countOver = (lanes: number): number =>
    recordCount * Math.min(1, (lanes * perSecond(config["linger.ms"] + 1, plan)) / recordsPerSecond);
  tally(
    "records",
    recordCount + EVENTS.append * replicasEach * countOver(Math.min(openBatches, leaderCount)),
    (BYTES.record + 8 * replicasEach) * recordCount + BYTES.batch * countOver(openBatches),
  );
}

function tallyConsumer(consumer: ConsumerPlan, partitionCount: number, plan: Plan, awakeS: number, tally: Tally): void {
  const { name, config, commit, startUs } = consumer;
  const share = Math.max(0, shareAlive(name, "clients", plan) - startUs / Math.max(1, plan.loadUs));
  const sourceCount = placesTaken(plan.brokers.length, partitionCount);
  tally("readers", 0, BYTES.readPartition * partitionCount + BYTES.connection * sourceCount);
  tally("duration", EVENTS.exchange * sourceCount * share * awakeS * perSecond(config["fetch.max.wait.ms"], plan), 0);

  const isTimed = COMMIT_TRAITS[commit].auto === "in-poll" && config["group.id"] !== null;
  if (!isTimed || !consumer.profile.switches.brokerGroupCoordinator || partitionCount > MOST_OFFSETS_IN_A_COMMIT)
    return;
  // A consumer commits only between polls.
  const intervalMs = Math.max(config["auto.commit.interval.ms"], consumer.processingUs / MS);
  const commitCount = Math.min(1, partitionCount) * share * (plan.loadUs / SECOND) * perSecond(intervalMs, plan);
  tally("commits", EVENTS.commit * commitCount, commitCount * (BYTES.commit + BYTES.committedOffset * partitionCount));
}
