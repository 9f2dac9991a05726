// Where the replicas of brokers that are leaving go. Kafka has no tool that chooses, so this does what a careful operator would.

import type { Reassignments } from "../../model/protocol/admin-messages.ts";
import type { PartitionHistory } from "../../spec/history/partition-history.ts";
import type { ServerPlan } from "../plan/server-plan.ts";

/**
 * Each goes to a rack that the partition's other replicas are not in, if there is one, and there to the broker with the
 * fewest replicas. Returns undefined if some partition has more replicas than there are brokers left.
 */
export function evacuation(
  partitions: readonly Pick<PartitionHistory, "name" | "assignment">[],
  leavingIds: readonly number[],
  staying: readonly Pick<ServerPlan, "id" | "rack">[],
): Reassignments | undefined {
  const load = new Map(
    staying.map(({ id }) => [id, partitions.filter(({ assignment }) => assignment.includes(id)).length]),
  );
  const targets: Record<string, readonly number[]> = {};
  for (const { name, assignment } of partitions) {
    const replicas = [...assignment];
    for (const [index, leavingId] of assignment.entries()) {
      if (!leavingIds.includes(leavingId)) continue;
      const peersIn = (rack: string | null): number =>
        staying.filter((each) => each.rack === rack && rack !== null && replicas.includes(each.id)).length;
      const [best] = staying
        .filter(({ id }) => !replicas.includes(id))
        .sort(
          (left, right) =>
            peersIn(left.rack) - peersIn(right.rack) || (load.get(left.id) ?? 0) - (load.get(right.id) ?? 0),
        );
      if (best === undefined) return undefined;
      replicas[index] = best.id;
      load.set(best.id, (load.get(best.id) ?? 0) + 1);
      targets[name] = replicas;
    }
  }
  return targets;
}
