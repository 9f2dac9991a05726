// The wait after healing: until the cluster is whole and every client has got through, or for as long as that can rightly take.

import { brokerHost } from "../../model/protocol/names.ts";
import { groupBy } from "../../sim/collections.ts";
import { MS, SECOND } from "../../sim/time.ts";
import { Fate, fatesByOffset } from "../../spec/detect/fates.ts";
import { isThrough, readersBehind, unwrittenPartitions } from "../../spec/detect/no-progress.ts";
import { outOfSync } from "../../spec/detect/replicas.ts";
import type { History } from "../../spec/history/history.ts";
import type { PartitionHistory } from "../../spec/history/partition-history.ts";
import type { ReaderHistory } from "../../spec/history/reader-history.ts";
import { NO_RECORD, type ReplicaHistory } from "../../spec/history/replica-history.ts";
import type { Terms } from "../../spec/judge/terms.ts";
import { Backlog } from "./backlog.ts";
import type { DrivenCluster } from "./driven-cluster.ts";
import type { Steps } from "./steps.ts";
import { defaultSettleUs } from "./timing.ts";

const STEP_US = 100 * MS;
const HEALTH_CHECK_EVERY_US = 1 * SECOND;

/** How a run waits for its clients. Real programs have hooks and waits that the simulated applications do not need. */
export interface ClientControl {
  /** Those of real programs are observed, so they change as the run goes on. */
  terms(): Terms;
  /** The time between two looks at the cluster. */
  readonly stepUs?: number;
  /** All must be settled at two looks, this far apart. */
  readonly secondLookUs?: number;
  /** How much longer than the model's clients they may rightly take. */
  readonly extraSettleUs?: number;
  /** Whether they have no work in hand that the history cannot show. */
  isIdle?(): boolean;
  afterHealing?(): void;
  beforeFinalRead?(): void;
}

export function* settle(cluster: DrivenCluster, clients: ClientControl): Steps {
  const { plan, history } = cluster;
  const { scheduler } = cluster.simulation;
  // With acks=0 a send has succeeded while its record is still on the way, so that takes a second look.
  const hasAcks0 = [...clients.terms().producers.values()].some(({ acks }) => acks === 0);
  const { stepUs = STEP_US, secondLookUs = hasAcks0 ? stepUs : 0, extraSettleUs = 0 } = clients;
  const hasOpenTransaction = openTransactionFinder(history);
  // A pool can work on long after its consumer has read and committed everything.
  const pooledCount = (): number => [...cluster.consumers.values()].reduce((sum, each) => sum + each.pooledCount, 0);
  // A real program may hold an empty transaction open for good. One with records in it shows in the logs.
  const isExternal = (host: string): boolean => plan.externalClients.some(({ name }) => name === host);
  let nextHealthCheckUs = scheduler.nowUs + STEP_US;
  // One partition that still takes no writes saves a look at all the others.
  let isStillUnwritten = (): boolean => false;
  /** The partition that last kept the run from settling, which is likely to do so again. */
  let laggard: PartitionHistory | undefined;
  const lags = (partition: PartitionHistory, terms: Terms): boolean =>
    outOfSync(partition, history).length > 0 ||
    (history.partitions.has(partition.name) &&
      !(isReplicated(partition, history) && isConsumed(partition, history, terms) && !hasOpenTransaction(partition)));
  const findLaggard = (terms: Terms): PartitionHistory | undefined => {
    laggard = [...history.allPartitions.values()].find((partition) => lags(partition, terms));
    return laggard;
  };
  const isSettled = (): boolean => {
    if (clients.isIdle?.() === false) return false;
    if (scheduler.nowUs < nextHealthCheckUs && isStillUnwritten()) return false;
    const terms = clients.terms();
    if (scheduler.nowUs < nextHealthCheckUs && laggard && !laggard.deletion && lags(laggard, terms)) return false;
    const unwritten = unwrittenPartitions(history, terms);
    const [[first], sendCount] = [unwritten, history.sends.count];
    isStillUnwritten = (): boolean =>
      first !== undefined &&
      first.partition.deletion === undefined &&
      history.sends.count === sendCount &&
      !first.healthChecks.some(isThrough);
    if (scheduler.nowUs >= nextHealthCheckUs) {
      nextHealthCheckUs = scheduler.nowUs + HEALTH_CHECK_EVERY_US;
      // A transactional health check's marker would sweep up a transaction that hangs, and hide it.
      const due = unwritten.filter(
        ({ producer, partition, isChecking }) =>
          !isChecking && !(terms.producers.get(producer)?.coordinatorPartition && hasOpenTransaction(partition)),
      );
      for (const [producer, own] of groupBy(due, ({ producer }) => producer))
        cluster.producers.get(producer)?.healthCheck(own.map(({ partition }) => partition.name));
    }
    return (
      unwritten.length === 0 &&
      pooledCount() === 0 &&
      cluster.injector.unfinishedActions.size === 0 &&
      areBrokersUp(cluster) &&
      [...history.senders.values()].every(
        ({ name, pendingCount, transaction }) => pendingCount === 0 && (transaction === undefined || isExternal(name)),
      ) &&
      findLaggard(terms) === undefined
    );
  };
  const isSlow = plan.consumers.some(
    ({ processingUs, delayUs, sink, commit }) =>
      processingUs + delayUs > 0 || sink !== undefined || commit === "per-record",
  );
  const backlog = new Backlog(history, clients.terms());
  const wasThrottled = (): boolean => history.all("replica-throttled").length > 0;
  let wasSettled = false;
  let pooledBefore: number;
  let uncopiedBefore: number;
  do {
    pooledBefore = pooledCount();
    uncopiedBefore = uncopiedCount(history);
    const deadlineUs = scheduler.nowUs + (plan.settleUs ?? defaultSettleUs(plan) + extraSettleUs);
    for (;;) {
      const isConfirmed = wasSettled || secondLookUs === 0;
      wasSettled = isSettled();
      if (wasSettled && isConfirmed) return;
      if (scheduler.nowUs >= deadlineUs) break;
      yield Math.min(scheduler.nowUs + (wasSettled ? secondLookUs : stepUs), deadlineUs);
    }
  } while (
    plan.settleUs === undefined &&
    (((isSlow || plan.costs !== undefined) && backlog.hasShrunk()) ||
      pooledCount() < pooledBefore ||
      (wasThrottled() && uncopiedCount(history) < uncopiedBefore))
  );
}

/** The records that replicas out of sync have yet to copy. */
function uncopiedCount(history: History): number {
  let count = 0;
  for (const partition of history.allPartitions.values())
    for (const brokerId of outOfSync(partition, history))
      count += partition.committedEndOffset - (partition.replicas.get(brokerHost(brokerId))?.sendIds.length ?? 0);
  return count;
}

export function areBrokersUp({ plan, history }: DrivenCluster): boolean {
  return plan.brokers.every(({ name }) =>
    history.removedServers.has(name)
      ? !history.registeredBrokers.has(name)
      : history.startedBrokers.has(name) && history.registeredBrokers.has(name),
  );
}

/** Every assigned replica on a broker that has not gone for good is in the ISR, has taken up its role, and has all that the leader has. */
export function isReplicated(partition: PartitionHistory, { removedServers }: History): boolean {
  const { actingLeader: leader, state, assignment, replicas } = partition;
  if (leader === undefined || state === undefined || leader.highWatermark < leader.sendIds.length) return false;
  return assignment.every((brokerId) => {
    const replica = replicas.get(brokerHost(brokerId));
    if (removedServers.has(brokerHost(brokerId))) return !state.isr.includes(brokerId);
    return (
      state.isr.includes(brokerId) &&
      replica?.role?.leaderEpoch === state.leaderEpoch &&
      replica.sendIds.length === leader.sendIds.length
    );
  });
}

function isConsumed(partition: PartitionHistory, history: History, terms: Terms): boolean {
  const behind = readersBehind(partition, partition.actingLeader?.highWatermark ?? 0, terms).map(
    ({ reader }) => reader,
  );
  const astray = [...partition.readers.values()]
    .filter((reader) => isAstray(reader, partition))
    .map(({ name }) => name);
  return [...behind, ...astray].every((reader) =>
    terms.readers.get(reader)?.members.every((member) => history.consumerFailures.has(member)),
  );
}

/** The record that it read last has been cut off or replaced. It may yet notice, and go back. */
function isAstray({ reads, lastReadOffset }: ReaderHistory, { actingLeader }: PartitionHistory): boolean {
  const isLatest = lastReadOffset >= 0 && reads.offsets.at(reads.length - 1) === lastReadOffset;
  const held = actingLeader?.at(lastReadOffset) ?? NO_RECORD;
  const isGone = held !== NO_RECORD || lastReadOffset >= (actingLeader?.sendIds.length ?? 0);
  return isLatest && isGone && held !== reads.sendIds.at(reads.length - 1);
}

/** It reads a leader's log again only when that has changed. */
function openTransactionFinder({ sends }: History): (partition: PartitionHistory) => boolean {
  const known = new Map<ReplicaHistory, { readonly version: string; readonly isOpen: boolean }>();
  return (partition) => {
    const { actingLeader: leader, removals } = partition;
    if (sends.transactions.length === 0) return false;
    if (leader === undefined) return true;
    const version = `${leader.logStartOffset} ${leader.sendIds.length} ${removals.length}`;
    if (known.get(leader)?.version !== version)
      known.set(leader, {
        version,
        isOpen: fatesByOffset(leader.sendIds.values, partition, sends).includes(Fate.Open, leader.logStartOffset),
      });
    return known.get(leader)?.isOpen ?? false;
  };
}
