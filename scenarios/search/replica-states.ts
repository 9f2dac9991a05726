// A partition's state, boiled down to what matters for replication: who leads, who is in sync, who knows
// it, and who lacks what. Two moments with the same outline are, for a search, the same place.

import { brokerHost } from "../../model/protocol/names.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { ReplicaHistory } from "../history/replica-history.ts";

const Trait = {
  Leads: 1,
  InSync: 2,
  HasRole: 4,
  /** It has not heard of the epoch on record. */
  StaleRole: 8,
  LacksCommitted: 16,
  /** It holds a record that the leader on record does not. */
  Strays: 32,
  /** Only for the leader: its high watermark is below one that a leader has had. */
  StaleWatermark: 64,
} as const;

const TRAIT_BITS = 7;

export interface Outline {
  /** The same for the same traits, whichever brokers have them. */
  readonly code: number;
  /** How near the partition is to losing a committed record or to lasting divergence. 0 is no nearer than usual. */
  readonly peril: number;
}

export function outlineOf(partition: PartitionHistory): Outline {
  const leader = partition.replicas.get(brokerHost(partition.state?.leader ?? -1));
  const traits = partition.assignment.map((id) => traitsOf(id, partition, leader)).sort((left, right) => left - right);
  const any = (wanted: number): boolean => traits.some((each) => (each & wanted) === wanted);
  const { InSync, LacksCommitted, Strays, StaleRole, StaleWatermark } = Trait;
  // After these Kafka vouches for little, so the danger is no news.
  const isDamaged = partition.uncleanElections.length > 0 || partition.diskLosses.length > 0;
  const peril = isDamaged
    ? 0
    : 3 * Number(any(InSync | LacksCommitted)) +
      Number(any(Strays)) +
      Number(any(Strays | StaleRole)) +
      Number(any(StaleWatermark)) +
      Number(any(StaleWatermark) && any(LacksCommitted));
  return {
    code: traits.reduce((code, each) => (Math.imul(code, 1 << TRAIT_BITS) + code + each) | 0, Number(isDamaged) + 1),
    peril,
  };
}

function traitsOf(brokerId: number, partition: PartitionHistory, leader: ReplicaHistory | undefined): number {
  const { state, committedEndOffset } = partition;
  const replica = partition.replicas.get(brokerHost(brokerId));
  if (replica === undefined || state === undefined) return 0;
  const { role, sendIds, highWatermark } = replica;
  const last = sendIds.length - 1;
  return (
    (replica === leader ? Trait.Leads : 0) |
    (state.isr.includes(brokerId) ? Trait.InSync : 0) |
    (role === undefined ? 0 : Trait.HasRole) |
    (role !== undefined && role.leaderEpoch < state.leaderEpoch ? Trait.StaleRole : 0) |
    (sendIds.length < committedEndOffset ? Trait.LacksCommitted : 0) |
    (leader !== undefined && last >= leader.logStartOffset && replica.at(last) !== leader.at(last) ? Trait.Strays : 0) |
    (replica === leader && highWatermark < committedEndOffset ? Trait.StaleWatermark : 0)
  );
}
