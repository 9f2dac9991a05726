import type { Timer } from "../../sim/scheduler.ts";
import type { GroupProtocol, JoinGroupResponse, SyncGroupResponse } from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { Bytes } from "../protocol/records.ts";

/** What the offsets topic holds of a member. */
export interface StoredMember {
  readonly memberId: string;
  readonly groupInstanceId: string | null;
  readonly clientId: string;
  readonly sessionTimeoutMs: number;
  readonly rebalanceTimeoutMs: number;
  readonly protocols: readonly GroupProtocol[];
  readonly assignment: readonly TopicPartition[];
  readonly assignmentBytes?: Bytes | undefined;
}

/** What the offsets topic holds of a group: its last completed rebalance. */
export interface StoredGroup {
  readonly generationId: number;
  readonly protocolName: string;
  readonly leaderId: string;
  readonly stateChangedMs: number;
  readonly members: readonly StoredMember[];
}

export type Member = { -readonly [Key in keyof StoredMember]: StoredMember[Key] } & {
  /** Set while its JoinGroup or SyncGroup is being held. Its session cannot expire meanwhile. */
  awaitingJoin: ((response: JoinGroupResponse) => void) | undefined;
  awaitingSync: ((response: SyncGroupResponse) => void) | undefined;
  /** Its first JoinGroup is still held. That alone does not keep it in the group. */
  isNew: boolean;
  /** Whether it has sent a SyncGroup in this generation. */
  hasSynced: boolean;
  readonly session: Timer;
};

/** The assignors that every one of these members has. */
export function commonProtocols(members: readonly Pick<StoredMember, "protocols">[]): string[] {
  const names = members[0]?.protocols.map(({ name }) => name) ?? [];
  return names.filter((name) => members.every(({ protocols }) => protocols.some((protocol) => protocol.name === name)));
}

/** Each member votes for its first choice among those that all have. */
export function electProtocol(members: readonly Member[]): string {
  const candidates = commonProtocols(members);
  const votes = members.map(({ protocols }) => protocols.find(({ name }) => candidates.includes(name))?.name);
  const tally = (name: string): number => votes.filter((vote) => vote === name).length;
  return candidates.toSorted((left, right) => tally(right) - tally(left))[0] ?? "";
}
