// The phases of a run: start-up, load and faults, healing, settling, and the final read.

import { brokerHost, ZOOKEEPER_HOST } from "../../model/protocol/names.ts";
import type { Task } from "../../sim/task.ts";
import { MS, SECOND } from "../../sim/time.ts";
import { consumersBehind, unwrittenPartitions } from "../checkers/no-progress.ts";
import type { Terms } from "../checkers/terms.ts";
import type { PhaseEvent } from "../history/events.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { OPERATOR_HOST } from "../plan/plan.ts";
import type { Cluster } from "./cluster.ts";
import { readFinalLogs } from "./final-read.ts";
import { defaultSettleUs } from "./timing.ts";

const START_UP_LIMIT_US = 600 * SECOND;
const SETTLE_STEP_US = 100 * MS;
const PROBE_EVERY_US = 1 * SECOND;

/** The cluster did not come up, so the run shows nothing. */
export class StartUpError extends Error {}

export function runPhases(cluster: Cluster, terms: Terms): void {
  const { plan, simulation, injector } = cluster;
  const { scheduler } = simulation;
  const enter = (phase: PhaseEvent["phase"]): void => simulation.emit({ kind: "phase", phase }, OPERATOR_HOST);

  startUp(cluster);
  enter("faults");
  for (const { name, startUs } of [...plan.consumers, ...plan.producers]) {
    scheduler.timer(() => cluster.node(name).launch()).setAt(Math.min(startUs, plan.loadUs));
  }
  injector.arm(plan.faults);
  scheduler.runUntil(Math.max(plan.loadUs - 1, scheduler.nowUs));

  enter("heal");
  injector.heal();
  settle(cluster, terms);

  enter("final-read");
  readFinalLogs(cluster);
  enter("end");
}

function startUp(cluster: Cluster): void {
  const { plan, history } = cluster;
  const waitFor = (what: string, condition: () => boolean): void => {
    if (cluster.runUntil(condition, 2 * MS, START_UP_LIMIT_US)) return;
    throw new StartUpError(
      `the cluster did not start: after ${START_UP_LIMIT_US / SECOND} s it was still waiting for ${what}`,
    );
  };
  cluster.node(ZOOKEEPER_HOST).launch();
  for (const [index, { name }] of plan.brokers.entries()) {
    cluster.node(name).launch();
    if (index === 0) waitFor("a controller", () => history.controller !== undefined);
  }
  waitFor("its brokers", () => history.startedBrokers.size === plan.brokers.length);
  cluster.administer(function* (admin): Task {
    for (const topic of plan.topics) yield* admin.createTopic(topic);
  });
  waitFor(
    "its topics",
    () => history.topics.size === plan.topics.length && [...history.partitions.values()].every(isReplicated),
  );
}

/** Waits until the cluster is whole and every client has got through, or for as long as that can rightly take. */
function settle(cluster: Cluster, terms: Terms): void {
  const { plan, history, simulation } = cluster;
  const { scheduler } = simulation;
  let nextProbeUs = scheduler.nowUs + SETTLE_STEP_US;
  const isSettled = (): boolean => {
    const unwritten = unwrittenPartitions(history, terms);
    if (scheduler.nowUs >= nextProbeUs) {
      nextProbeUs = scheduler.nowUs + PROBE_EVERY_US;
      for (const { producer, partition, isProbing } of unwritten)
        if (!isProbing) cluster.producers.get(producer)?.probe(partition.name);
    }
    return (
      unwritten.length === 0 &&
      plan.brokers.every(({ name }) => history.startedBrokers.has(name) && history.registeredBrokers.has(name)) &&
      [...history.senders.values()].every(({ pendingCount }) => pendingCount === 0) &&
      [...history.partitions.values()].every(
        (partition) => isReplicated(partition) && isConsumed(partition, cluster, terms),
      )
    );
  };
  const readCount = (): number =>
    [...history.partitions.values()]
      .flatMap(({ readers }) => [...readers.values()])
      .reduce((sum, { offsets }) => sum + offsets.length, 0);
  // A consumer that is still working through its backlog at the deadline gets more time.
  for (let before = -1; before < readCount(); ) {
    before = readCount();
    const deadlineUs = scheduler.nowUs + (plan.settleUs ?? defaultSettleUs(plan));
    if (cluster.runUntil(isSettled, SETTLE_STEP_US, deadlineUs) || plan.settleUs !== undefined) return;
    if (plan.consumers.every(({ processingUs }) => processingUs === 0)) return;
  }
}

/** Every assigned replica is in the ISR, has taken up its role, and has all that the leader has. */
function isReplicated(partition: PartitionHistory): boolean {
  const { actingLeader: leader, state, assignment, replicas } = partition;
  if (leader === undefined || state === undefined || leader.highWatermark < leader.sendIds.length) return false;
  return assignment.every((brokerId) => {
    const replica = replicas.get(brokerHost(brokerId));
    return (
      state.isr.includes(brokerId) &&
      replica?.role?.leaderEpoch === state.leaderEpoch &&
      replica.sendIds.length === leader.sendIds.length
    );
  });
}

function isConsumed(partition: PartitionHistory, { history }: Cluster, terms: Terms): boolean {
  return consumersBehind(partition, partition.actingLeader?.highWatermark ?? 0, terms).every((name) =>
    history.consumerFailures.has(name),
  );
}
