import { brokerHost } from "../../model/protocol/names.ts";
import type { SystemUnderTest } from "./system-under-test.ts";

/** The broker is running and registered, and each of its replicas is in the ISR, has its role, and holds all that is committed. */
export function hasRecovered(brokerId: number, cluster: SystemUnderTest): boolean {
  const name = brokerHost(brokerId);
  const { startedBrokers, registeredBrokers, allPartitions } = cluster.history;
  if (cluster.node(name).isStopping || !startedBrokers.has(name) || !registeredBrokers.has(name)) return false;
  return [...allPartitions.values()].every(({ assignment, state, replicas, actingLeader }) => {
    const replica = replicas.get(name);
    return (
      !assignment.includes(brokerId) ||
      (state?.isr.includes(brokerId) &&
        replica?.role?.leaderEpoch === state.leaderEpoch &&
        actingLeader !== undefined &&
        replica.sendIds.length >= actingLeader.highWatermark)
    );
  });
}
