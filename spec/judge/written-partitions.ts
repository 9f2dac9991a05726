// The partitions on which a producer depends, when trouble with any one holds up its writes to all.

import type { ReplicaThrottledEvent } from "../../model/protocol/events.ts";
import { brokerHost, topicOf } from "../../model/protocol/names.ts";
import { getOrCreate, groupBy } from "../../sim/collections.ts";
import { topicsOf } from "../detect/workload.ts";
import type { Observation } from "../history/events.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { judgeLosses } from "./durability.ts";
import { minIsrAboveReplicas } from "./obstacles.ts";
import type { Run } from "./ruling.ts";
import { allDowntimes, shortages } from "./shortages.ts";
import type { ProducerTerms } from "./terms.ts";

/** Each of a producer's stalls is judged against all that this gives, so past this many it gives only examples. */
const MOST_GIVEN_WHOLE = 200;
const EXAMPLES_OF_A_KIND = 3;

function knownPartitions(): Map<ProducerTerms, readonly PartitionHistory[]> {
  return new Map();
}

/** A partition is left out only if others were in the same trouble, and others again cover its brokers. */
export function partitionsWrittenBy(producer: ProducerTerms, run: Run): readonly PartitionHistory[] {
  return getOrCreate(run.once(knownPartitions), producer, () => {
    const partitions = run.history.partitionsOf(...topicsOf(producer));
    return partitions.length <= MOST_GIVEN_WHOLE ? partitions : examplesOf(partitions, producer.acks === -1, run);
  });
}

/**
 * What the rules for a stall can find in a partition, for Kafka or against it. Leaving one out must change no ruling,
 * so a rule that comes to look at more of a needed partition must have that here too.
 */
function troubleOf(partition: PartitionHistory, needsMinIsr: boolean, run: Run): string {
  const { history } = run;
  const { name, states, actingLeader } = partition;
  const { named, throttles, refusals } = run.once(troublesByName);
  const lacks = [
    ...shortages([{ partition, needsMinIsr }], [], run.once(allDowntimes), history.endUs, run),
    ...(needsMinIsr ? minIsrAboveReplicas(partition, undefined, run) : []),
  ];
  const turnsUs = states.flatMap(({ timeUs, event }, index) =>
    event.state.leader < 0 === (states[index - 1]?.event.state.leader ?? 0) < 0 ? [] : timeUs,
  );
  // Whether an election was overdue depends on the faults of the partition's own brokers.
  const wasLongLeaderless = turnsUs.some(
    (fromUs, index) => index % 2 === 0 && (turnsUs[index + 1] ?? history.endUs) - fromUs > run.terms.serverRecoveryUs,
  );
  return JSON.stringify([
    lacks.map(({ excuse, fromUs, untilUs }) => [excuse, fromUs, untilUs]),
    turnsUs,
    wasLongLeaderless || throttles.has(name) ? courseOf(partition) : undefined,
    judgeLosses(partition, 0, history.endUs, run).map(({ excuse, drop }) => [excuse, drop?.timeUs, !drop?.takeover]),
    actingLeader !== undefined && actingLeader.highWatermark === actingLeader.sendIds.length,
    partition.removals.length > 0,
    throttles.get(name)?.map(({ timeUs, event }) => [timeUs, event.brokerId]),
    refusals.get(name)?.map(({ timeUs }) => timeUs),
    [name, topicOf(name)].filter((each) => named.has(each)),
  ]);
}

/** Which brokers had the partition, and which could lead it, at each time. */
function courseOf({ name, replicas, assignments, states }: PartitionHistory): unknown[] {
  return [
    topicOf(name),
    [...replicas.keys()].sort(),
    assignments.map(({ observation, replicas: own }) => [observation.timeUs, own.toSorted()]),
    states.map(({ timeUs, event: { state } }) => [timeUs, state.leader, state.isr.toSorted(), state.elr?.toSorted()]),
  ];
}

function troublesByName({ history }: Run): {
  readonly named: ReadonlySet<string>;
  readonly throttles: ReadonlyMap<string, readonly Observation<ReplicaThrottledEvent>[]>;
  readonly refusals: ReadonlyMap<string, readonly Observation[]>;
} {
  return {
    named: new Set(
      history.faultSpans.flatMap(({ start }) => start.event.spec.partition ?? start.event.spec.topic ?? []),
    ),
    throttles: groupBy(history.all("replica-throttled"), ({ event }) => event.partition),
    refusals: groupBy(history.all("produce-refused"), ({ event }) => event.partition),
  };
}

function examplesOf(partitions: readonly PartitionHistory[], needsMinIsr: boolean, run: Run): PartitionHistory[] {
  const counts = new Map<string, number>();
  const hosts = new Set<string>();
  return partitions.filter((partition) => {
    const [trouble, hostCount] = [troubleOf(partition, needsMinIsr, run), hosts.size];
    const count = (counts.get(trouble) ?? 0) + 1;
    counts.set(trouble, count);
    for (const host of [...partition.replicas.keys(), ...partition.assignment.map(brokerHost)]) hosts.add(host);
    return count <= EXAMPLES_OF_A_KIND || hosts.size > hostCount;
  });
}
