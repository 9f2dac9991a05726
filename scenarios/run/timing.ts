// How long a scenario's own timeouts entitle Kafka to take.

import { negotiatedTimeoutUs } from "../../model/zookeeper/server.ts";
import { msToUs, SECOND } from "../../sim/time.ts";
import type { Terms } from "../checkers/terms.ts";
import type { Plan } from "../plan/plan.ts";
import { DAY } from "../schema/units.ts";

/** Covers backoffs, restarts and the controller's work. */
const SLACK_US = 10 * SECOND;

function longestUs(durationsMs: readonly number[]): number {
  return Math.min(msToUs(Math.max(0, ...durationsMs)), DAY);
}

/** A session expires, a restart waits out another, the ISR shrinks, and a stuck request times out. */
export function recoveryUs({ brokers, producers, consumers, zookeeperTickUs }: Plan): number {
  const requestedUs = longestUs(brokers.map(({ config }) => config["zookeeper.session.timeout.ms"]));
  const sessionUs = negotiatedTimeoutUs(requestedUs, zookeeperTickUs) + zookeeperTickUs;
  const lagUs = longestUs(brokers.map(({ config }) => config["replica.lag.time.max.ms"]));
  const requestUs = longestUs([
    ...brokers.flatMap(({ config }) => [config["replica.socket.timeout.ms"], config["controller.socket.timeout.ms"]]),
    ...[...producers, ...consumers].map(({ config }) => config["request.timeout.ms"]),
  ]);
  return 2 * sessionUs + 2 * lagUs + requestUs + SLACK_US;
}

/** A client can also sit on stale metadata until that expires. */
export function defaultSettleUs(plan: Plan): number {
  const metadataUs = longestUs(
    [...plan.producers, ...plan.consumers].map(({ config }) => config["metadata.max.age.ms"]),
  );
  return recoveryUs(plan) + metadataUs;
}

export function termsOf(plan: Plan): Terms {
  return {
    producers: new Map(
      plan.producers.map(({ name, topic, partition, valueBytes, config }) => {
        const { acks, retries, "max.in.flight.requests.per.connection": maxInFlight } = config;
        return [name, { topic, partition, valueBytes, acks, retries, maxInFlight }];
      }),
    ),
    consumers: new Map(
      plan.consumers.map(({ name, topic, processingUs, config }) => [
        name,
        { topic, processingUs, maxFetchBytes: config["max.partition.fetch.bytes"] },
      ]),
    ),
    minInsyncReplicas: Math.min(...plan.brokers.map(({ config }) => config["min.insync.replicas"])),
    uncleanLeaderElectionEnable: plan.brokers.some(({ config }) => config["unclean.leader.election.enable"]),
    maxOutageUs: plan.maxOutageUs,
    recoveryUs: recoveryUs(plan),
    isSettleShort: plan.settleUs !== undefined && plan.settleUs < defaultSettleUs(plan),
  };
}
