// A partition's state, boiled down to what matters for replication: who leads, who is in sync, who knows
// it, and who lacks what. Two moments with the same abstract state are, for a search, the same feature.

import { brokerHost } from "../model/protocol/names.ts";
import type { PartitionHistory } from "../spec/history/partition-history.ts";
import type { ReplicaHistory } from "../spec/history/replica-history.ts";

const Trait = {
  Leads: 1,
  InSync: 2,
  /** It has the role that is on record; or it is still following as it was told to in an earlier epoch; or still leading. */
  FollowsNow: 4,
  LeadsNow: 8,
  FollowsStill: 16,
  LeadsStill: 32,
  /** The broker that it is still following leads again. */
  FollowsSameLeader: 64,
  LacksCommitted: 128,
  /** It holds a record that the leader on record does not. */
  Strays: 256,
  /** It leads, with a high watermark below one that a leader has had. */
  StaleWatermark: 512,
  /** It lacks committed records, but none that the leader knows to be committed. */
  SeemsCaughtUp: 1024,
} as const;

const TRAIT_COMBINATIONS = 2048;

/** Steps towards losing a committed record or towards lasting divergence, the nearest first: the traits of one replica, and their priority. */
// biome-ignore format: a table
const DANGERS = [
  ["in sync without committed records", Trait.InSync | Trait.LacksCommitted, 4],
  ["following, and seeming to have caught up", Trait.FollowsNow | Trait.SeemsCaughtUp, 4],
  ["following the leader in an old epoch, with stray records", Trait.FollowsSameLeader | Trait.Strays, 3],
  ["following in an old epoch, with stray records", Trait.FollowsStill | Trait.Strays, 2],
  ["seeming to have caught up", Trait.SeemsCaughtUp, 3],
  ["in sync with stray records", Trait.InSync | Trait.Strays, 3],
  ["following from behind", Trait.FollowsNow | Trait.LacksCommitted, 3],
  ["with stray records", Trait.Strays, 2],
  ["leading with a stale high watermark", Trait.StaleWatermark, 2],
] as const;

export interface AbstractState {
  /** The same for the same traits, whichever brokers have them. */
  readonly code: number;
  /** The nearest danger that some replica is in. */
  readonly danger: string;
  readonly priority: number;
}

export function abstractStateOf(partition: PartitionHistory): AbstractState {
  const leader = partition.replicas.get(brokerHost(partition.state?.leader ?? -1));
  const traits = partition.assignment.map((id) => traitsOf(id, partition, leader)).sort((left, right) => left - right);
  const [danger, , priority] = DANGERS.find(([, marks]) => traits.some((each) => (each & marks) === marks)) ?? [
    "in no danger",
    0,
    2,
  ];
  return {
    code: traits.reduce((code, each) => (Math.imul(code, TRAIT_COMBINATIONS + 1) + each) | 0, 1),
    danger,
    priority,
  };
}

function traitsOf(brokerId: number, partition: PartitionHistory, leader: ReplicaHistory | undefined): number {
  const { state, committedEndOffset, actingLeader } = partition;
  const replica = partition.replicas.get(brokerHost(brokerId));
  if (replica === undefined || state === undefined) return 0;
  const { length } = replica.sendIds;
  const isBehind = length < committedEndOffset;
  return (
    roleTraits(replica, partition) |
    (replica === leader ? Trait.Leads : 0) |
    (state.isr.includes(brokerId) ? Trait.InSync : 0) |
    (isBehind ? Trait.LacksCommitted : 0) |
    (isBehind && actingLeader !== undefined && length >= actingLeader.highWatermark ? Trait.SeemsCaughtUp : 0) |
    (leader !== undefined && length > leader.logStartOffset && replica.at(length - 1) !== leader.at(length - 1)
      ? Trait.Strays
      : 0) |
    (replica === actingLeader && replica.highWatermark < committedEndOffset ? Trait.StaleWatermark : 0)
  );
}

function roleTraits({ role }: ReplicaHistory, { state, states }: PartitionHistory): number {
  if (role === undefined) return 0;
  if (role.leaderEpoch === state?.leaderEpoch) return role.isLeader ? Trait.LeadsNow : Trait.FollowsNow;
  if (role.isLeader) return Trait.LeadsStill;
  const followed = states.findLast(({ event }) => event.state.leaderEpoch === role.leaderEpoch)?.event.state.leader;
  return Trait.FollowsStill | (followed === state?.leader ? Trait.FollowsSameLeader : 0);
}
