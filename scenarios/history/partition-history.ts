// All that happened to one partition, as far as its events show.

import type { TopicOverrides } from "../../model/config/log-config.ts";
import type { AppendEvent, PartitionStateEvent, TruncateEvent } from "../../model/events.ts";
import type { LeaderAndIsr } from "../../model/protocol/control-messages.ts";
import { brokerHost, type TopicPartition } from "../../model/protocol/names.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { ReplicaComparer } from "../checkers/diverged-replicas.ts";
import type { Entry, FinalLogEvent } from "./events.ts";
import type { ReaderHistory } from "./reader-history.ts";
import { NO_RECORD, ReplicaHistory } from "./replica-history.ts";
import type { SendTable } from "./send.ts";

/** Records that left a replica's log, other than by retention. */
export interface Removal {
  readonly timeUs: number;
  readonly node: string;
  readonly sendIds: readonly number[];
  readonly previousEndOffset: number;
  readonly logEndOffset: number;
  /** Undefined if they were found missing from the disk at a restart. */
  readonly truncation: TruncateEvent | undefined;
}

export interface FinalLog {
  readonly timeUs: number;
  readonly node: string;
  readonly logStartOffset: number;
  readonly highWatermark: number;
  /** The send id at each offset, with NO_RECORD where there is none. */
  readonly sendIds: readonly number[];
}

export class PartitionHistory {
  assignment: readonly number[] = [];
  config: TopicOverrides = {};
  readonly states: Entry<PartitionStateEvent>[] = [];
  /** Elections of a leader from outside the last ISR that had any member. */
  readonly uncleanElections: Entry<PartitionStateEvent>[] = [];
  readonly replicas = new Map<string, ReplicaHistory>();
  readonly readers = new Map<string, ReaderHistory>();
  readonly removals: Removal[] = [];
  readonly comparer = new ReplicaComparer(this);
  finalLog: FinalLog | undefined = undefined;
  /** The leader on record, once it has taken up that role. */
  actingLeader: ReplicaHistory | undefined = undefined;
  /** The ISR on record. */
  inSync: readonly ReplicaHistory[] = [];
  private lastNonEmptyIsr: readonly number[] | undefined = undefined;

  constructor(
    readonly name: TopicPartition,
    private readonly sends: SendTable,
  ) {}

  /** The state on record. */
  get state(): LeaderAndIsr | undefined {
    return this.states.at(-1)?.event.state;
  }

  /** The times at which a replica turned out to have lost records from its disk. */
  get diskLosses(): Removal[] {
    return this.removals.filter(({ truncation }) => truncation === undefined);
  }

  replica(node: string): ReplicaHistory {
    return this.replicas.get(node) ?? getOrCreate(this.replicas, node, () => new ReplicaHistory(node));
  }

  recordState(entry: Entry<PartitionStateEvent>): void {
    const { state, previous } = entry.event;
    const isElection = state.leader >= 0 && state.leader !== previous?.leader;
    if (isElection && this.lastNonEmptyIsr?.includes(state.leader) === false) this.uncleanElections.push(entry);
    if (state.isr.length > 0) this.lastNonEmptyIsr = state.isr;
    this.states.push(entry);
    this.inSync = state.isr.map((brokerId) => this.replica(brokerHost(brokerId)));
    this.findActingLeader(entry.timeUs);
  }

  recordRole(node: string, role: ReplicaHistory["role"], timeUs: number): void {
    this.replica(node).role = role;
    this.findActingLeader(timeUs);
  }

  recordAppend(node: string, { asLeader, batches }: AppendEvent, timeUs: number): void {
    const replica = this.replica(node);
    for (const { baseOffset, leaderEpoch, records } of batches) {
      let offset = baseOffset;
      for (const { sendId } of records) {
        replica.put(offset, sendId);
        if (asLeader && sendId >= 0) this.sends.recordAppend(sendId, this.name, { timeUs, node, offset, leaderEpoch });
        offset++;
      }
    }
  }

  recordHighWatermark(node: string, offset: number, timeUs: number): void {
    const replica = this.replica(node);
    const previous = replica.highWatermark;
    replica.highWatermark = offset;
    if (!replica.role?.isLeader) return;
    for (let each = previous; each < offset; each++) {
      if (replica.at(each) >= 0) this.sends.recordCommit(replica.at(each), timeUs);
    }
    if (replica === this.actingLeader) this.comparer.compare(replica, timeUs);
  }

  recordTruncation(node: string, truncation: TruncateEvent, timeUs: number): void {
    const replica = this.replica(node);
    const { offset, previousEndOffset, logStartOffset, logEndOffset } = truncation;
    const sendIds = replica.cut(offset, logEndOffset);
    replica.logStartOffset = logStartOffset;
    this.removals.push({ timeUs, node, sendIds, previousEndOffset, logEndOffset, truncation });
  }

  recordLogStart(node: string, offset: number): void {
    const replica = this.replica(node);
    for (let each = replica.logStartOffset; each < Math.min(offset, replica.sendIds.length); each++) {
      if (replica.at(each) >= 0) this.sends.recordExpiry(replica.at(each), each);
    }
    replica.logStartOffset = offset;
  }

  /** A restarted broker has found this much of the log on its disk. */
  recordLoad(
    node: string,
    loaded: { logStartOffset: number; logEndOffset: number; highWatermark: number },
    timeUs: number,
  ): void {
    const replica = this.replica(node);
    const { logStartOffset, logEndOffset, highWatermark } = loaded;
    const previousEndOffset = replica.sendIds.length;
    const sendIds = replica.cut(logEndOffset, logEndOffset);
    replica.logStartOffset = logStartOffset;
    replica.highWatermark = highWatermark;
    if (sendIds.length > 0)
      this.removals.push({ timeUs, node, sendIds, previousEndOffset, logEndOffset, truncation: undefined });
  }

  recordDeletion(node: string, timeUs: number): void {
    const replica = this.replica(node);
    replica.cut(0, 0);
    replica.logStartOffset = 0;
    replica.highWatermark = 0;
    this.recordRole(node, undefined, timeUs);
  }

  recordFinalLog({ brokerId, logStartOffset, highWatermark, batches }: FinalLogEvent, timeUs: number): void {
    const sendIds: number[] = [];
    for (const { baseOffset, records } of batches) {
      while (sendIds.length < baseOffset) sendIds.push(NO_RECORD);
      for (const { sendId } of records) sendIds.push(sendId);
    }
    this.finalLog = { timeUs, node: brokerHost(brokerId), logStartOffset, highWatermark, sendIds };
  }

  private findActingLeader(timeUs: number): void {
    const { state } = this;
    const replica = state && this.replicas.get(brokerHost(state.leader));
    const isActing = replica?.role?.isLeader && replica.role.leaderEpoch === state?.leaderEpoch;
    this.actingLeader = isActing ? replica : undefined;
    if (this.actingLeader !== undefined) this.comparer.compare(this.actingLeader, timeUs);
  }
}
