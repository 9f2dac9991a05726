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
  /** Only for one that lacks committed records: it has all that the leader knows to be committed. */
  SeemsCaughtUp: 128,
  /** It takes itself for a follower; and for one of the broker that does lead. */
  Follows: 256,
  FollowsLeader: 512,
} as const;

const TRAIT_COMBINATIONS = 1024;

/** Traits that, in one replica, are a step towards losing a committed record or towards lasting divergence. */
const DANGERS = [
  Trait.InSync | Trait.LacksCommitted,
  Trait.Strays,
  Trait.Strays | Trait.StaleRole | Trait.Follows,
  Trait.Strays | Trait.StaleRole | Trait.FollowsLeader,
  Trait.StaleWatermark,
  Trait.SeemsCaughtUp,
];

export interface Outline {
  /** The same for the same traits, whichever brokers have them. */
  readonly code: number;
  /** The dangers that are present. */
  readonly dangers: readonly number[];
}

export function outlineOf(partition: PartitionHistory): Outline {
  const leader = partition.replicas.get(brokerHost(partition.state?.leader ?? -1));
  const traits = partition.assignment.map((id) => traitsOf(id, partition, leader)).sort((left, right) => left - right);
  return {
    code: traits.reduce((code, each) => (Math.imul(code, TRAIT_COMBINATIONS + 1) + each) | 0, 1),
    dangers: DANGERS.filter((danger) => traits.some((each) => (each & danger) === danger)),
  };
}

function traitsOf(brokerId: number, partition: PartitionHistory, leader: ReplicaHistory | undefined): number {
  const { state, committedEndOffset } = partition;
  const replica = partition.replicas.get(brokerHost(brokerId));
  if (replica === undefined || state === undefined) return 0;
  const { role, sendIds, highWatermark } = replica;
  const last = sendIds.length - 1;
  const believedLeader = partition.states.findLast(({ event }) => event.state.leaderEpoch === role?.leaderEpoch)?.event
    .state.leader;
  return (
    (replica === leader ? Trait.Leads : 0) |
    (state.isr.includes(brokerId) ? Trait.InSync : 0) |
    (role === undefined ? 0 : Trait.HasRole) |
    (role?.isLeader === false ? Trait.Follows : 0) |
    (role?.isLeader === false && believedLeader === state.leader ? Trait.FollowsLeader : 0) |
    (role !== undefined && role.leaderEpoch < state.leaderEpoch ? Trait.StaleRole : 0) |
    (sendIds.length < committedEndOffset ? Trait.LacksCommitted : 0) |
    (leader !== undefined && sendIds.length < committedEndOffset && sendIds.length >= leader.highWatermark
      ? Trait.SeemsCaughtUp
      : 0) |
    (leader !== undefined && last >= leader.logStartOffset && replica.at(last) !== leader.at(last) ? Trait.Strays : 0) |
    (replica === leader && highWatermark < committedEndOffset ? Trait.StaleWatermark : 0)
  );
}
