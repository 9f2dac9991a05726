// Chooses brokers for new partitions, as AdminUtils does. Existing load plays no part.

import { groupBy } from "../../sim/collections.ts";
import type { BrokerInfo } from "../protocol/messages.ts";

export interface Placement {
  /** In order of id. Racks count only if every broker has one. */
  readonly brokers: readonly BrokerInfo[];
  readonly firstPartition: number;
  readonly partitionCount: number;
  readonly replicationFactor: number;
  /** Where in the list of brokers partition 0 is led. */
  readonly startIndex: number;
  /** How far the first follower is from the leader. It grows each time round the list. */
  readonly shift: number;
}

export function placeReplicas(placement: Placement): number[][] {
  const { firstPartition, partitionCount, replicationFactor, startIndex } = placement;
  const hasRacks = placement.brokers.every(({ rack }) => rack !== null);
  const brokers = hasRacks ? alternateRacks(placement.brokers) : placement.brokers;
  const rackCount = hasRacks ? new Set(brokers.map(({ rack }) => rack)).size : 1;
  const at = (index: number): BrokerInfo => brokers[index % brokers.length] as BrokerInfo;

  let { shift } = placement;
  return Array.from({ length: partitionCount }, (_, nth) => {
    const partition = firstPartition + nth;
    if (partition > 0 && partition % brokers.length === 0) shift++;
    const leaderIndex = partition + startIndex;
    const chosen = [at(leaderIndex)];
    for (let attempt = 0; chosen.length < replicationFactor; attempt++) {
      const candidate = at(leaderIndex + 1 + ((shift * rackCount + attempt) % (brokers.length - 1)));
      const usedRacks = new Set(chosen.map(({ rack }) => rack));
      const rackMustWait = hasRacks && usedRacks.has(candidate.rack) && usedRacks.size < rackCount;
      if (!rackMustWait && !chosen.includes(candidate)) chosen.push(candidate);
    }
    return Array.from(chosen, ({ nodeId }) => nodeId);
  });
}

/** One broker from each rack in turn, with racks in order of name. */
function alternateRacks(brokers: readonly BrokerInfo[]): BrokerInfo[] {
  const byRack = groupBy(brokers, ({ rack }) => rack);
  const racks = [...byRack.keys()].sort().map((rack) => byRack.get(rack) ?? []);
  return brokers.flatMap((_, round) => racks.flatMap((members) => members.slice(round, round + 1)));
}
