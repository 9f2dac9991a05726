// The fields of an operator's action, without its timing.

import fc, { type Arbitrary } from "fast-check";
import type { Config, FaultSpec } from "../scenarios/schema/scenario.ts";
import type { GeneratedKind } from "./budget.ts";
import { fields, oneOf, sometimes, weighted } from "./choices.ts";
import type { FaultContext, TargetPartition } from "./fault-context.ts";

type Part = Arbitrary<Partial<FaultSpec>>;

const DURABILITY: readonly Config[] = [
  { "min.insync.replicas": 1 },
  { "min.insync.replicas": 2 },
  { "min.insync.replicas": 2 },
  { "min.insync.replicas": 3 },
  { "unclean.leader.election.enable": true },
  { "unclean.leader.election.enable": false },
];

/** Whether the cluster's release has this kind of action, and enough brokers for it. */
export function isPossible(kind: GeneratedKind, context: FaultContext): boolean {
  const { partitions, brokerIds } = context;
  if (kind === "decommission") return partitions.every(({ replicationFactor }) => replicationFactor < brokerIds.length);
  if (kind === "set-feature") return context.featureChanges.length > 0;
  if (kind === "upgrade") return context.upgradeReleases.length > 0;
  return kind !== "elect-unclean" || context.canElectUnclean;
}

export function actionFields(
  kind: GeneratedKind,
  context: FaultContext,
  partition: Arbitrary<TargetPartition>,
  broker: Arbitrary<string>,
): Part {
  const throttle = sometimes(context.canThrottle ? 25 : 0, oneOf("100B/s", "10kB/s"));
  switch (kind) {
    case "add-partitions":
      return partition.map(({ topic, partitionCount }) => ({ topic, partitions: partitionCount + 1 }));
    case "reassign":
      return partition.chain(({ name, topic, replicas, replicationFactor }) => {
        const drawnFrom = (brokerIds: readonly number[]): Arbitrary<number[]> =>
          fc.shuffledSubarray([...brokerIds], { minLength: replicationFactor, maxLength: replicationFactor });
        const ids = fc.oneof(drawnFrom(replicas ?? context.brokerIds), drawnFrom(context.brokerIds));
        return weighted<Partial<FaultSpec>>(
          [6, fields({ partition: oneOf(name), replicas: ids, throttle })],
          [1, fields({ topic: oneOf(topic), replicas: ids, throttle })],
        );
      });
    case "decommission":
      return fields({ target: broker, throttle });
    case "set-config": {
      const config = oneOf(...DURABILITY);
      return weighted<Partial<FaultSpec>>(
        [4, fields({ topic: partition.map(({ topic }) => topic), config })],
        [context.hasDynamicBrokerConfig ? 2 : 0, fields({ target: sometimes(30, broker), config })],
      );
    }
    case "set-feature":
      return oneOf(...context.featureChanges);
    default:
      return oneOf({});
  }
}
