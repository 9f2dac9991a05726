// How long a scenario's own timeouts entitle Kafka to take.

import type { ConsumerConfig } from "../../model/config/settings.ts";
import { OS_CONNECT_TIMEOUT_US } from "../../model/protocol/connection.ts";
import { negotiatedTimeoutUs } from "../../model/zookeeper/server.ts";
import { msToUs, SECOND } from "../../sim/time.ts";
import { needsDatabase } from "../plan/consumer-plan.ts";
import { writersOf } from "../plan/coordinator-plan.ts";
import type { Plan } from "../plan/plan.ts";
import { DAY } from "../schema/units.ts";
import { DATABASE_TIMEOUT_US } from "../workloads/database-sink.ts";

/** Covers backoffs, restarts and the controller's work. */
const SLACK_US = 10 * SECOND;
/** The most by which a client stretches a timeout that grows. */
const MAX_JITTER = 1.2;

/** The longest value that any of these has for any of the keys. */
function longestUs<Key extends string>(
  holders: readonly { readonly config: Readonly<Record<Key, number>> }[],
  ...keys: Key[]
): number {
  let longestMs = 0;
  for (const { config } of holders) for (const key of keys) longestMs = Math.max(longestMs, config[key]);
  return Math.min(msToUs(longestMs), DAY);
}

/** A transaction times out, and its coordinator's scan finds it. */
export function transactionLifetimeUs(plan: Plan): number {
  const writers = writersOf(plan).filter(({ config }) => config["transactional.id"] !== null);
  if (writers.length === 0) return 0;
  const scanUs = longestUs(plan.installations, "transaction.abort.timed.out.transaction.cleanup.interval.ms");
  return longestUs(writers, "transaction.timeout.ms") + scanUs + brokerRecoveryUs(plan);
}

/** A session expires, a restart waits out another, the ISR shrinks, and a stuck request times out. */
function brokerRecoveryUs(plan: Plan): number {
  const { installations: brokers, zookeeperTickUs, switches } = plan;
  const sessionUs = switches.kraft
    ? kraftSessionUs(plan)
    : negotiatedTimeoutUs(longestUs(brokers, "zookeeper.session.timeout.ms"), zookeeperTickUs) + zookeeperTickUs;
  return 2 * sessionUs + 2 * longestUs(brokers, "replica.lag.time.max.ms") + SLACK_US;
}

/** The quorum finds its leader gone and elects another, after a split vote, and that one gives every broker a full session. */
function kraftSessionUs({ installations: nodes }: Plan): number {
  const electionUs =
    2 * longestUs(nodes, "controller.quorum.fetch.timeout.ms", "controller.quorum.request.timeout.ms") +
    4 * longestUs(nodes, "controller.quorum.election.timeout.ms", "controller.quorum.election.backoff.max.ms");
  return (
    electionUs + longestUs(nodes, "broker.session.timeout.ms") + 2 * longestUs(nodes, "broker.heartbeat.interval.ms")
  );
}

/** Under KIP-848 it is the brokers' setting. */
export function groupSessionMs(consumer: ConsumerConfig, { brokers }: Plan): number {
  if (consumer["group.protocol"] === "classic") return consumer["session.timeout.ms"];
  return Math.max(...brokers.map(({ config }) => config["group.consumer.session.timeout.ms"]));
}

/** The part of recovery in which no client's timeout has a say. */
export function serverRecoveryUs(plan: Plan): number {
  const requestUs = longestUs(plan.installations, "replica.socket.timeout.ms", "controller.socket.timeout.ms");
  return brokerRecoveryUs(plan) + requestUs + vainConnectsUs(plan);
}

/** After the brokers, a stuck request times out, and a group drops a dead member and rebalances. */
export function recoveryUs(plan: Plan): number {
  const { installations: brokers, consumers } = plan;
  const members = consumers.filter(({ config }) => config["group.id"] !== null);
  const requestUs = Math.max(
    longestUs(brokers, "replica.socket.timeout.ms", "controller.socket.timeout.ms"),
    longestUs([...writersOf(plan), ...consumers], "request.timeout.ms"),
    transactionLifetimeUs(plan) > 0 ? longestUs(brokers, "request.timeout.ms") : 0,
    needsDatabase(plan) ? DATABASE_TIMEOUT_US : 0,
  );
  const sessionUs = Math.min(msToUs(Math.max(0, ...members.map(({ config }) => groupSessionMs(config, plan)))), DAY);
  const rebalanceUs = members.length === 0 ? 0 : 2 * sessionUs + longestUs(brokers, "group.initial.rebalance.delay.ms");
  return Math.max(brokerRecoveryUs(plan), transactionLifetimeUs(plan)) + requestUs + rebalanceUs + vainConnectsUs(plan);
}

/** What is left of recovery when no server has anything to get over. */
export function groupRecoveryUs(plan: Plan): number {
  return recoveryUs(plan) - brokerRecoveryUs(plan) + SLACK_US;
}

/** A client may try to connect to each server that is gone for good. Before KIP-601, only the operating system gives up. */
function vainConnectsUs(plan: Plan): number {
  const goneCount = plan.faults.reduce(
    (sum, { spec, targets }) => sum + (spec.do === "destroy" ? targets.length : 0),
    0,
  );
  const timeoutsUs = [...writersOf(plan), ...plan.consumers].map(({ config }) =>
    config["socket.connection.setup.timeout.ms"] === null
      ? OS_CONNECT_TIMEOUT_US
      : Math.min(OS_CONNECT_TIMEOUT_US, msToUs(MAX_JITTER * config["socket.connection.setup.timeout.max.ms"])),
  );
  return Math.min(goneCount, plan.brokers.length) * Math.max(0, ...timeoutsUs);
}

/** A client can also sit on stale metadata, linger, wait out a slow member's rebalance, wait for its next auto commit, and hold records back. */
export function defaultSettleUs(plan: Plan): number {
  const writers = writersOf(plan);
  const members = plan.consumers.filter(({ config }) => config["group.id"] !== null);
  return (
    recoveryUs(plan) +
    longestUs([...writers, ...plan.consumers], "metadata.max.age.ms") +
    2 * longestUs(writers, "linger.ms") +
    longestUs(members, "max.poll.interval.ms") +
    longestUs(members, "auto.commit.interval.ms") +
    [...new Set(plan.consumers.map(({ delayUs }) => delayUs))].reduce((sum, delayUs) => sum + delayUs, 0)
  );
}
