// What the checkers may know of real services. A scenario states it for its own clients; for these it is observed.

import { partitionOfKey } from "../scenarios/plan/coordinator-plan.ts";
import type { Cluster } from "../scenarios/run/cluster.ts";
import { termsOf } from "../scenarios/run/terms-of-plan.ts";
import type { Judgement } from "../spec/checkers/check.ts";
import type { ProducerTerms, ReaderTerms, Terms } from "../spec/checkers/terms.ts";
import type { AnomalyKind, Violation } from "../spec/checkers/violation.ts";
import { readerName } from "../spec/history/reader-history.ts";
import type { Monitor } from "./system/monitor.ts";

/** kafkajs's default. */
const TRANSACTION_TIMEOUT_US = 60_000_000;

export function observedTerms({ plan, history }: Cluster, { writers, groups }: Monitor): Terms {
  const planned = termsOf(plan);
  const producers = new Map<string, ProducerTerms>();
  // A health check would reach the services' handlers, so no producer sends any.
  for (const [name, own] of planned.producers) producers.set(name, { ...own, isWorker: true });
  for (const [name, facts] of writers) {
    const { transactionalId: id } = facts;
    producers.set(name, {
      ...facts,
      coordinatorPartition: id === undefined ? undefined : partitionOfKey("transaction", id, plan.brokers),
      partition: undefined,
      isWorker: true,
      retries: Number.POSITIVE_INFINITY,
      maxInFlight: Number.POSITIVE_INFINITY,
      valueBytes: 0,
      isTimeoutTooShort: false,
      isBatchTooLarge: false,
    });
  }
  const readers = new Map<string, ReaderTerms>(planned.readers);
  for (const [group, facts] of groups) {
    const { members, topics, readsCommitted, commitsInTransactions, ignoredIds, deadLetters } = facts;
    const givenUp = deadLetters.filter(([, sendId]) => history.send(sendId).isConfirmed).map(([inputId]) => inputId);
    const destination = facts.destination ?? (facts.owesEffects ? "plain" : undefined);
    readers.set(readerName("", group), {
      members: [...members],
      topics: [...topics],
      readsCommitted,
      destination,
      unowedIds: [...ignoredIds, ...givenUp],
      commits: commitsInTransactions ? "in-transaction" : "mixed",
      coordinatorPartition: partitionOfKey("group", group, plan.brokers),
      maxFetchBytes: Number.POSITIVE_INFINITY,
      processingUs: 0,
      sendsGroupIdOnly: true,
      isUnfenced: false,
      isTimeoutTooShort: false,
      isExternal: true,
    });
  }
  const hasTransactions = [...writers.values()].some(({ transactionalId }) => transactionalId !== undefined);
  const lifetimeUs = hasTransactions ? TRANSACTION_TIMEOUT_US + planned.recoveryUs : 0;
  return { ...planned, producers, readers, transactionLifetimeUs: Math.max(planned.transactionLifetimeUs, lifetimeUs) };
}

/** A client's own code can bring these about, however well Kafka keeps its promises. */
const READERS_DOING: readonly AnomalyKind[] = ["skipped-record", "duplicate-processing", "no-progress", "outage"];
const WRITERS_DOING: readonly AnomalyKind[] = ["duplicate-write", "reordered-write", "torn-transaction", "lost-write"];

/** The checkers blame Kafka for whatever they cannot excuse, which is fair only to clients whose code is known. */
export function withServicesBlamed({ anomalies, delivery }: Judgement, { writers, groups }: Monitor): Judgement {
  const kinds = [...(groups.size > 0 ? READERS_DOING : []), ...(writers.size > 0 ? WRITERS_DOING : [])];
  const blamed = (violation: Violation): Violation =>
    kinds.includes(violation.kind)
      ? { ...violation, excuse: (violation.excuse ?? "settings") === "settings" ? "guest-code" : violation.excuse }
      : violation;
  return {
    delivery,
    anomalies: anomalies.map(({ kind, violations, example }) => ({
      kind,
      violations: violations.map(blamed),
      example: blamed(example),
    })),
  };
}
