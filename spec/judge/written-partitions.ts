// The partitions on which a producer depends, when trouble with any one holds up its writes to all.

import { brokerHost, topicOf } from "../../model/protocol/names.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { topicsOf } from "../detect/workload.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { Run } from "./ruling.ts";
import { minIsrAt } from "./settings.ts";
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

function examplesOf(partitions: readonly PartitionHistory[], needsMinIsr: boolean, run: Run): PartitionHistory[] {
  const { history } = run;
  const named = new Set(
    history.faultSpans.flatMap(({ start }) => start.event.spec.partition ?? start.event.spec.topic ?? []),
  );
  const throttled = new Set(history.all("replica-throttled").map(({ event }) => event.partition));
  const troubleOf = (partition: PartitionHistory): string => {
    const { name, assignment, removals, states } = partition;
    const lacks = shortages([{ partition, needsMinIsr }], [], run.once(allDowntimes), history.endUs, run);
    return JSON.stringify([
      lacks.map(({ excuse, fromUs, untilUs }) => [excuse, fromUs, untilUs]),
      states.flatMap(({ timeUs, event }) =>
        event.state.leader < 0 || (event.previous?.leader ?? 0) < 0 ? timeUs : [],
      ),
      minIsrAt(partition, history.endUs, run).value > assignment.length,
      removals.length > 0,
      throttled.has(name),
      [name, topicOf(name)].filter((each) => named.has(each)),
    ]);
  };
  const counts = new Map<string, number>();
  const hosts = new Set<string>();
  return partitions.filter((partition) => {
    const [trouble, hostCount] = [troubleOf(partition), hosts.size];
    const count = (counts.get(trouble) ?? 0) + 1;
    counts.set(trouble, count);
    for (const host of [...partition.replicas.keys(), ...partition.assignment.map(brokerHost)]) hosts.add(host);
    return count <= EXAMPLES_OF_A_KIND || hosts.size > hostCount;
  });
}
