// diverged-replicas: in-sync replicas held different records at an offset below the high watermark.
// stuck-replica: a running replica is still out of sync when settling ends.
// Both are looked for in every topic, the coordinators' included.

import type { AssignmentEvent } from "../../model/protocol/events.ts";
import { brokerHost, indexOf, topicOf } from "../../model/protocol/names.ts";
import { groupBy } from "../../sim/collections.ts";
import type { Observation } from "../history/events.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { Divergence, StuckReplica } from "./instances.ts";
import type { Workload } from "./workload.ts";

export function divergedReplicas(history: History): Divergence[] {
  return history.logs.flatMap((partition) =>
    Array.from(
      partition.comparer.found.values(),
      (each) => ({ kind: "diverged-replicas", partition, ...each }) as const,
    ),
  );
}

/** The assigned replicas that are not in the ISR on record, but for those on brokers that have gone for good. */
export function outOfSync({ assignment, state }: PartitionHistory, { removedServers }: History): number[] {
  return assignment.filter(
    (brokerId) => state?.isr.includes(brokerId) === false && !removedServers.has(brokerHost(brokerId)),
  );
}

/** One that was in sync after healing and has only just dropped out is not stuck. */
export function stuckReplicas(history: History, { recoveryUs }: Workload): StuckReplica[] {
  const { endUs: timeUs, healedUs } = history;
  const settledUs = history.all("phase").findLast(({ event }) => event.phase === "final-read")?.timeUs ?? timeUs;
  const assignments = groupBy(history.all("assignment"), ({ event }) => event.topic);
  return [...history.allPartitions.values()].flatMap((partition) =>
    outOfSync(partition, history).flatMap((brokerId): StuckReplica[] => {
      const since = outOfSyncSince(partition, brokerId, assignments);
      const isRecent = since.timeUs > healedUs && settledUs - since.timeUs <= recoveryUs;
      return isRecent ? [] : [{ kind: "stuck-replica", partition, timeUs, node: brokerHost(brokerId), since }];
    }),
  );
}

function outOfSyncSince(
  { name, states }: PartitionHistory,
  brokerId: number,
  byTopic: ReadonlyMap<string, readonly Observation<AssignmentEvent>[]>,
): Observation {
  const left = states[states.findLastIndex(({ event }) => event.state.isr.includes(brokerId)) + 1] as Observation;
  const assignments = byTopic.get(topicOf(name)) ?? [];
  const added =
    assignments[assignments.findLastIndex(({ event }) => !event.replicas[indexOf(name)]?.includes(brokerId)) + 1];
  return added !== undefined && added.id > left.id ? added : left;
}
