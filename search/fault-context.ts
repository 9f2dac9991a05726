// What a scenario offers a fault to aim at, and the timeouts against which a fault is short or long.
// It depends on whether the cluster is KRaft, and on no fix, so the faults that are generated cannot know which is missing.

import { supportedLevelsOf } from "../model/config/feature-levels.ts";
import { FEATURE_GATES } from "../model/config/gates.ts";
import { logConfig } from "../model/config/log-config.ts";
import { isAtLeast, modesOf, RELEASES, type Release } from "../model/config/releases.ts";
import { releaseHasKey, updateModeOf } from "../model/config/resolve.ts";
import type { Plugins } from "../model/producer/plugins.ts";
import type { NewTopic } from "../model/protocol/admin-messages.ts";
import type { ApiName } from "../model/protocol/messages.ts";
import { isInternal, nodeHost, type TopicPartition, topicPartition } from "../model/protocol/names.ts";
import { needsDatabase } from "../scenarios/plan/consumer-plan.ts";
import { coordinatedKeys, writersOf } from "../scenarios/plan/coordinator-plan.ts";
import { canElectUnclean } from "../scenarios/plan/fault-plan.ts";
import { type Plan, planOf } from "../scenarios/plan/plan.ts";
import { newestOf, OLDEST_MIXABLE } from "../scenarios/plan/server-plan.ts";
import { groupSessionMs, recoveryUs } from "../scenarios/run/timing.ts";
import type { FaultSpec, Scenario } from "../scenarios/schema/scenario.ts";
import type { TriggerName } from "../scenarios/schema/triggers.ts";
import { MS, msToUs } from "../sim/time.ts";

export interface TargetPartition {
  readonly name: TopicPartition;
  readonly topic: string;
  readonly partitionCount: number;
  readonly replicationFactor: number;
  /** If the scenario lists them. */
  readonly replicas: readonly number[] | undefined;
}

/** Plain data, so that it can go to a worker with its scenario. */
export interface FaultContext {
  readonly brokerIds: readonly number[];
  /** The hosts of KRaft's voters. On ZooKeeper there are none. */
  readonly voters: readonly string[];
  /** Those that can be named in `rack(…)`. */
  readonly racks: readonly string[];
  /** The releases that an upgrade can go to. */
  readonly upgradeReleases: readonly Release[];
  /** What `set-feature` can ask for. */
  readonly featureChanges: readonly Pick<FaultSpec, "release" | "feature" | "level">[];
  /** Some of its servers, or what they have agreed to use, are older than its release. */
  readonly isBehind: boolean;
  readonly canThrottle: boolean;
  readonly canElectUnclean: boolean;
  readonly hasDynamicBrokerConfig: boolean;
  readonly partitions: readonly TargetPartition[];
  /** Those of the internal topics that the scenario lists. Only an operator aims at them by name. */
  readonly internalPartitions: readonly TargetPartition[];
  readonly writers: readonly string[];
  readonly consumers: readonly string[];
  /** The groups and transactional ids that can be named in `coordinator(…)`. */
  readonly coordinated: readonly string[];
  readonly hasDatabase: boolean;
  /** Real programs are then what is being tested, more than Kafka. */
  readonly hasServices: boolean;
  /** The real services that have a database, each with the events between which it can be interrupted. */
  readonly serviceSteps: readonly (readonly [service: string, event: TriggerName])[];
  /** Faults may then touch the clients' connections, but not their processes. */
  readonly sparesClients?: boolean;
  readonly loadUs: number;
  /** How long Kafka may rightly take to get over one fault. */
  readonly recoveryUs: number;
  /** How long it takes to notice that a broker has gone, or that a client has. */
  readonly brokerTimeoutsUs: readonly number[];
  readonly clientTimeoutsUs: readonly number[];
  /** The events that come with ordinary traffic, and those that follow from a fault. */
  readonly routineEvents: readonly TriggerName[];
  readonly rareEvents: readonly TriggerName[];
  /** Those which show that a client has gone on to its next piece of work. */
  readonly progressEvents: readonly TriggerName[];
  /** Those that few runs have, so that a fault which waits for one is mostly wasted. */
  readonly seldomEvents: readonly TriggerName[];
  /** The requests that each of its clients sends. */
  readonly clientApis: readonly (readonly [client: string, apis: readonly ApiName[]])[];
  readonly hasTransactions: boolean;
}

/** kafkajs's default for both a request and a session. */
const KAFKAJS_TIMEOUT_MS = 30_000;

function provided<const T>(condition: boolean, ...items: T[]): T[] {
  return condition ? items : [];
}

function isWithin(limitMs: number, loadUs: number): boolean {
  return limitMs >= 0 && limitMs < loadUs / MS;
}

/** A list of targets is split at commas, and a role's argument ends at a bracket. */
function isPlainName(name: string): boolean {
  return !/[,;()]/.test(name);
}

/** Every feature at once, or one that changes a rule, up or down. */
function featureChangesOn(release: Release): FaultContext["featureChanges"] {
  const own = Object.values(FEATURE_GATES).filter(([feature]) => supportedLevelsOf(release).has(feature));
  return [{ release }, ...own.flatMap(([feature, level]) => [level, 0].map((each) => ({ feature, level: each })))];
}

function partitionsOf({ name: topic, partitions: partitionCount, replicas }: NewTopic): TargetPartition[] {
  return Array.from({ length: partitionCount }, (_, index) => ({
    name: topicPartition(topic, index),
    topic,
    partitionCount,
    replicationFactor: typeof replicas === "number" ? replicas : (replicas[0]?.length ?? 1),
    replicas: typeof replicas === "number" ? undefined : replicas[index],
  }));
}

export function faultContextOf(scenario: Scenario, plugins: Plugins = {}): FaultContext {
  const plan = planOf({ ...scenario, faults: undefined }, plugins);
  const { brokers, consumers, externalClients, loadUs } = plan;
  const newest = newestOf(plan.installations);
  const { release } = newest;
  const writers = writersOf(plan);
  const groups = [
    ...consumers.flatMap(({ config }) => config["group.id"] ?? []),
    ...externalClients.flatMap((each) => each.groups),
  ];
  const transactionalIds = coordinatedKeys("transaction", plan);
  const [hasGroup, hasTransactions] = [groups.length > 0, transactionalIds.length > 0];
  const sendsOffsets =
    consumers.some(({ commit }) => commit === "transaction") ||
    externalClients.some(({ transactionalIds }) => transactionalIds.length > 0);
  // One that starts when the load ends is never there to be hit.
  const running = consumers.filter(({ startUs }) => startUs < loadUs);
  const readers = [...running, ...externalClients.filter((client) => client.groups.length > 0 || !client.writes)];
  const isKRaft = plan.voterIds.length > 0;
  const hasDatabase = needsDatabase(plan);
  const logs = plan.topics.flatMap(({ name, config }) =>
    isInternal(name) ? [] : brokers.slice(0, 1).map((broker) => logConfig(broker.config, config)),
  );
  const compacts = logs.some((log) => log.compacts);
  const deletes = logs.some((log) => log.deletes && (log.retentionBytes >= 0 || isWithin(log.retentionMs, loadUs)));
  const timeoutsUs = (timeoutsMs: readonly number[]): number[] =>
    timeoutsMs.map((timeoutMs) => Math.min(msToUs(timeoutMs), loadUs));
  return {
    brokerIds: brokers.map(({ id }) => id).sort((left, right) => left - right),
    voters: plan.voterIds.map(nodeHost),
    racks: [...new Set(brokers.flatMap(({ rack }) => rack ?? []))].filter(isPlainName),
    upgradeReleases: isAtLeast(release, OLDEST_MIXABLE)
      ? RELEASES.slice(RELEASES.indexOf(release)).filter((each) =>
          modesOf(each).includes(isKRaft ? "kraft" : "zookeeper"),
        )
      : [],
    featureChanges: isKRaft && modesOf(release).includes("kraft") ? featureChangesOn(release) : [],
    isBehind: scenario.features !== undefined || plan.installations.some(({ profile }) => profile.release !== release),
    canThrottle: releaseHasKey(release, "broker", "leader.replication.throttled.rate"),
    canElectUnclean: canElectUnclean(newest),
    hasDynamicBrokerConfig: updateModeOf(release, "unclean.leader.election.enable") !== "read-only",
    partitions: plan.topics.filter(({ name }) => !isInternal(name)).flatMap(partitionsOf),
    internalPartitions: plan.topics
      .filter(({ name }) => isInternal(name) && name in scenario.topics)
      .flatMap(partitionsOf),
    writers: [...writers, ...externalClients.filter(({ writes }) => writes)].map(({ name }) => name),
    consumers: readers.map(({ name }) => name),
    coordinated: [...new Set([...groups, ...transactionalIds])].filter(isPlainName),
    hasDatabase,
    hasServices: externalClients.length > 0,
    serviceSteps: externalClients.flatMap(({ application, usesDatabase, writes, groups }) =>
      usesDatabase
        ? (
            ["query", "query", ...provided(writes, "send", "send"), ...provided(groups.length > 0, "store")] as const
          ).map((event) => [application, event] as const)
        : [],
    ),
    hasTransactions,
    loadUs,
    recoveryUs: recoveryUs(plan),
    brokerTimeoutsUs: timeoutsUs(
      brokers
        .slice(0, 1)
        .flatMap(({ config }) => [
          config[isKRaft ? "broker.session.timeout.ms" : "zookeeper.session.timeout.ms"],
          config["replica.lag.time.max.ms"],
        ]),
    ),
    clientTimeoutsUs: timeoutsUs([
      ...externalClients.map(() => KAFKAJS_TIMEOUT_MS),
      ...writers.map(({ config }) => config["request.timeout.ms"]),
      ...consumers.map(({ config }) =>
        config["group.id"] === null ? config["request.timeout.ms"] : groupSessionMs(config, plan),
      ),
    ]),
    routineEvents: [
      "send",
      "append",
      "replicate",
      "commit",
      "ack",
      "ack",
      ...provided(readers.length > 0, "read"),
      ...provided(hasGroup, "offset-commit"),
      ...provided(hasDatabase, "store"),
      ...provided(hasTransactions, "txn-begin", "txn-commit", "txn-prepared", "txn-committed", "txn-completed"),
      ...provided(compacts, "compaction"),
      ...provided(compacts || deletes, "segment-roll"),
      ...provided(deletes, "retention"),
      ...provided(sendsOffsets, "txn-offsets-sent"),
    ],
    progressEvents: [
      "ack",
      "ack",
      "append",
      ...provided(hasGroup, "offset-commit"),
      ...provided(hasTransactions, "ack", "txn-completed"),
    ],
    rareEvents: [
      "leader-elected",
      "become-leader",
      "become-follower",
      "become-follower",
      "truncate",
      "isr-shrink",
      "isr-expand",
      "broker-failure",
      "broker-startup",
      "broker-registered",
      "controller-elected",
      "session-expired",
      "retry",
      ...provided(isKRaft, "quorum-election", "metadata-applied"),
      ...provided(hasGroup, "rebalance-start", "group-stable", "member-removed"),
      ...provided(hasGroup || hasTransactions, "coordinator-loaded"),
      ...provided(hasTransactions, "txn-abort", "txn-aborted"),
    ],
    seldomEvents: [
      "send-failed",
      "hw-checkpoint",
      "isr-update-failed",
      "unclean-election",
      "preferred-election",
      "exit",
      ...provided(isKRaft, "unclean-shutdown"),
      ...provided(hasGroup, "poll-timeout", "offsets-expired"),
      ...provided(
        consumers.some(({ endOffsetsEveryUs }) => endOffsetsEveryUs !== undefined),
        "end-offset",
      ),
    ],
    clientApis: [...clientApisOf(plan)],
  };
}

/** A request that is listed twice is held twice as often. */
function clientApisOf(plan: Plan): Map<string, ApiName[]> {
  const writing = (isTransactional: boolean, sendsOffsets: boolean): ApiName[] => [
    ...provided(true, "Produce", "Produce", "Produce", "Produce", "Metadata"),
    ...provided(isTransactional, "InitProducerId", "AddPartitionsToTxn", "EndTxn", "EndTxn", "EndTxn"),
    ...provided(sendsOffsets, "AddOffsetsToTxn", "TxnOffsetCommit", "TxnOffsetCommit"),
  ];
  const reading = (protocol: string | undefined): ApiName[] => [
    ...provided(true, "Fetch", "Metadata", "ListOffsets", "OffsetForLeaderEpoch"),
    ...provided(protocol !== undefined, "FindCoordinator", "OffsetCommit", "OffsetCommit", "OffsetFetch"),
    ...provided(protocol === "classic", "JoinGroup", "SyncGroup", "Heartbeat", "LeaveGroup"),
    ...provided(protocol === "consumer", "ConsumerGroupHeartbeat", "ConsumerGroupHeartbeat"),
  ];
  const apis = new Map<string, ApiName[]>();
  for (const { name, config } of plan.producers) apis.set(name, writing(config["transactional.id"] !== null, false));
  for (const { name, config, output, commit } of plan.consumers)
    apis.set(name, [
      ...reading(config["group.id"] === null ? undefined : config["group.protocol"]),
      ...(output === undefined ? [] : writing(commit === "transaction", commit === "transaction")),
    ]);
  for (const { name, writes, groups, transactionalIds } of plan.externalClients) {
    const own = writes ? writing(transactionalIds.length > 0, transactionalIds.length > 0) : [];
    const isMember = groups.length > 0;
    apis.set(name, [...own, ...(isMember || !writes ? reading(isMember ? "classic" : undefined) : [])]);
  }
  return apis;
}
