// Picks out of a plan what the judge may know.

import type { Switches, SwitchName } from "../../model/config/switches.ts";
import { nodeHost, OFFSETS_TOPIC } from "../../model/protocol/names.ts";
import { groupBy } from "../../sim/collections.ts";
import { msToUs } from "../../sim/time.ts";
import type { FlawId } from "../../spec/flaws/known-flaws.ts";
import { readerName } from "../../spec/history/reader-history.ts";
import type { ProducerTerms, ReaderTerms, Terms } from "../../spec/judge/terms.ts";
import type { ConsumerPlan } from "../plan/consumer-plan.ts";
import { coordinatedKeys, partitionOfKey, type Writer, writersOf } from "../plan/coordinator-plan.ts";
import type { Plan } from "../plan/plan.ts";
import { defaultSettleUs, groupRecoveryUs, recoveryUs, serverRecoveryUs, transactionLifetimeUs } from "./timing.ts";

/** Where its switches are on throughout, a flaw accounts for nothing. */
const CURES: Readonly<Partial<Record<FlawId, readonly SwitchName[]>>> = {
  "kip-966-last-replica-standing": ["eligibleLeaderReplicas"],
  "kip-903-rebooted-replica-joins-isr": ["brokerEpochInIsrChange"],
  "restart-unseen-by-new-controller": ["heartbeatTracker"],
  "reassignment-commits-without-old-replicas": ["kraft"],
  "retried-isr-write-freezes-isr": ["kraft"],
  "retried-create-leaves-partition-new": ["kraft"],
  "late-isr-change-hits-recreated-topic": ["isrChangeNamesTopicId"],
  "reassignment-ends-on-dead-broker": ["isrEligibilityCheck", "isrViaController"],
};

/** In these the application names the offsets to commit, and the consumer adds no leader epoch. */
const BARE_OFFSET_MODES: readonly ConsumerPlan["commit"][] = [
  "transaction",
  "per-record",
  "finished",
  "background",
  "background-stored",
];

export function termsOf(plan: Plan): Terms {
  const { brokers, controllers, consumers, installations } = plan;
  const rows = rowsOf(plan);
  const strictCount = rows.filter(({ strictMinIsrHw }) => strictMinIsrHw).length;
  const readers = groupBy(consumers, ({ name, config }) => readerName(name, config["group.id"]));
  return {
    producers: new Map(writersOf(plan).map((writer) => [writer.name, producerTerms(writer, plan)])),
    readers: new Map(Array.from(readers, ([name, members]) => [name, readerTerms(members, plan)])),
    rivals: rivalsIn(plan),
    offsetsReplicationFactor: plan.topics.some(({ name }) => name === OFFSETS_TOPIC)
      ? 0
      : Math.min(...brokers.map(({ config }) => config["offsets.topic.replication.factor"])),
    transactionLifetimeUs: transactionLifetimeUs(plan),
    servers: new Map([...brokers, ...controllers].map(({ name, config }) => [name, config])),
    offsetsCommitAcks: Math.max(
      ...installations.map(({ config, profile }) =>
        profile.switches.coordinatorRuntime ? -1 : config["offsets.commit.required.acks"],
      ),
    ),
    replicaFetchBytes: hardLimit(
      brokers.map(({ config }) => config["replica.fetch.max.bytes"]),
      plan,
    ),
    isReplicationHeld: isReplicationHeld(plan),
    shortSessions: shortSessionsIn(plan),
    strictMinIsr: strictCount === rows.length ? "all" : strictCount > 0 ? "some" : "none",
    voters: plan.voterIds.map(nodeHost),
    maxOutageUs: plan.maxOutageUs,
    recoveryUs: recoveryUs(plan),
    groupRecoveryUs: groupRecoveryUs(plan),
    serverRecoveryUs: serverRecoveryUs(plan),
    curedFlaws: Object.entries(CURES).flatMap(([flaw, cure]) =>
      rows.every((row) => cure.every((name) => row[name])) ? flaw : [],
    ),
    isSettleShort: plan.settleUs !== undefined && plan.settleUs < defaultSettleUs(plan),
  };
}

/** Every row of switches that a server may have in force at some time in the run. */
function rowsOf({ installations, levels, faults }: Plan): Switches[] {
  const profiles = [...new Set(installations.map(({ profile }) => profile))];
  const changes = [{}, ...faults.flatMap((fault) => (fault.levels === undefined ? [] : [fault.levels]))];
  return profiles.flatMap((profile) =>
    profile.switches.kraft ? changes.map((change) => profile.switchesAt({ ...levels, ...change })) : profile.switches,
  );
}

function rivalsIn(plan: Plan): string[] {
  const byId = [
    groupBy(writersOf(plan), ({ config }) => config["transactional.id"]),
    groupBy(
      plan.consumers,
      ({ config }) => config["group.instance.id"] && `${config["group.id"]} ${config["group.instance.id"]}`,
    ),
  ];
  return byId.flatMap((holders) =>
    [...holders].flatMap(([id, own]) => (id !== null && own.length > 1 ? own.map(({ name }) => name) : [])),
  );
}

function roundTripUs({ network }: Plan): number {
  return 2 * (network.latencyUs + network.jitterUs);
}

function replicaFetchWaitUs({ installations }: Plan): number {
  const waitsMs = installations.map(({ config }) =>
    config["replica.fetch.min.bytes"] > 1 ? config["replica.fetch.wait.max.ms"] : 0,
  );
  return msToUs(Math.max(...waitsMs));
}

/** A transaction is five writes in turn: its partitions, its records, its decision, its markers and its completion. */
function isReplicationHeld(plan: Plan): boolean {
  const timeoutsMs = [
    ...writersOf(plan).map(({ config }) => config["request.timeout.ms"]),
    ...plan.installations.map(({ config }) => config["offsets.commit.timeout.ms"]),
  ];
  return 5 * replicaFetchWaitUs(plan) > msToUs(Math.min(...timeoutsMs));
}

/** The session is the controller's setting, and the interval the broker's. */
function shortSessionsIn(plan: Plan): string[] {
  const { brokers, installations, switches } = plan;
  const sessionUs = msToUs(Math.min(...installations.map(({ config }) => config["broker.session.timeout.ms"])));
  return brokers.flatMap(({ name, config }) =>
    switches.kraft && msToUs(config["broker.heartbeat.interval.ms"]) + roundTripUs(plan) >= sessionUs ? name : [],
  );
}

function producerTerms({ name, topics, config }: Writer, plan: Plan): ProducerTerms {
  const application = plan.producers.find((producer) => producer.name === name);
  const transactionalId = config["transactional.id"];
  // With acks=all the followers fetch the record, and then fetch again to say so.
  const writeUs = config.acks === -1 ? 3 * roundTripUs(plan) + replicaFetchWaitUs(plan) : roundTripUs(plan);
  return {
    topic: topics,
    partition: application?.partition,
    isWorker: application === undefined,
    sendsHealthChecks: application !== undefined,
    lingerUs: msToUs(config["linger.ms"]),
    valueBytes: application?.valueBytes ?? Math.max(0, ...plan.producers.map(({ valueBytes }) => valueBytes)),
    acks: config.acks,
    retries: config.retries,
    maxInFlight: config["max.in.flight.requests.per.connection"],
    isIdempotent: config["enable.idempotence"],
    transactionalId: transactionalId ?? undefined,
    coordinatorPartition:
      transactionalId === null ? undefined : partitionOfKey("transaction", transactionalId, plan.brokers),
    isTimeoutTooShort: msToUs(config["request.timeout.ms"]) <= writeUs,
  };
}

function readerTerms(members: readonly ConsumerPlan[], plan: Plan): ReaderTerms {
  const [first] = members as [ConsumerPlan];
  const [group] = coordinatedKeys("group", { producers: [], consumers: members });
  const [commits = "never", ...others] = new Set(members.map((member) => commitTiming(member)));
  return {
    members: members.map(({ name }) => name),
    subscriptions: new Map(members.map(({ name, topics }) => [name, topics])),
    topics: [...new Set(members.flatMap(({ topics }) => topics))],
    maxFetchBytes: hardLimit(
      members.map(({ config }) => config["max.partition.fetch.bytes"]),
      plan,
    ),
    fetchWaitUs: msToUs(
      Math.max(...members.map(({ config }) => (config["fetch.min.bytes"] > 1 ? config["fetch.max.wait.ms"] : 0))),
    ),
    metadataAgeUs: msToUs(Math.max(...members.map(({ config }) => config["metadata.max.age.ms"]))),
    processingUs: Math.max(...members.map((member) => processingUsOf(member, plan))),
    readsCommitted: members.every(({ config }) => config["isolation.level"] === "read_committed"),
    destination: first.output === undefined ? first.sink : "topic",
    commits: others.length > 0 ? "mixed" : commits,
    isUnfenced: !first.profile.switches.brokerGroupCoordinator,
    omitsEpochs: members.some(({ commit, sink }) => BARE_OFFSET_MODES.includes(commit) || sink === "with-offsets"),
    sendsGroupIdOnly: members.some(({ output }) => output?.sendsGroupIdOnly),
    coordinatorPartition: group === undefined ? undefined : partitionOfKey("group", group, plan.brokers),
    isTimeoutTooShort: members.some(
      ({ config }) => msToUs(config["request.timeout.ms"] - config["fetch.max.wait.ms"]) <= roundTripUs(plan),
    ),
  };
}

/** Kafka documents a fetch size as a hard limit only before KIP-74. */
function hardLimit(sizesBytes: readonly number[], { switches }: Plan): number {
  return switches.fetchAtLeastOneBatch ? Number.POSITIVE_INFINITY : Math.min(...sizesBytes);
}

/** Waiting for the database, for an output's acknowledgement, or for a commit takes time too. */
function processingUsOf({ processingUs, delayUs, sink, output, commit }: ConsumerPlan, plan: Plan): number {
  const roundTrips =
    Number(sink !== undefined) + 3 * Number(output !== undefined) + 3 * Number(commit === "per-record");
  return processingUs + delayUs + roundTrips * roundTripUs(plan) + msToUs(output?.config["linger.ms"] ?? 0);
}

/** The 0.8.2 consumer's auto commit has a thread of its own, so it can come before or after. That is its design, and no bug. The same goes for librdkafka's, and for a pool's threads. */
function commitTiming({ commit, pool, profile: { switches } }: ConsumerPlan): ReaderTerms["commits"] {
  if (commit === "none") return "never";
  if (commit === "transaction") return "in-transaction";
  if (commit === "background" || (commit === "auto" && !switches.brokerGroupCoordinator)) return "mixed";
  if (pool !== undefined && commit !== "finished") return "mixed";
  return commit === "before" ? "before" : "after";
}
