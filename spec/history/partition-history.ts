// All that happened to one partition, as far as its events show.

import type { TopicOverrides } from "../../model/config/log-config.ts";
import type { LeaderAndIsr } from "../../model/protocol/control-messages.ts";
import type { AppendEvent, EndOffsetEvent, PartitionStateEvent, TruncateEvent } from "../../model/protocol/events.ts";
import { brokerHost, type TopicPartition } from "../../model/protocol/names.ts";
import { type KafkaRecord, offsetOf, type RecordBatch } from "../../model/protocol/records.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { ReplicaComparer } from "../checkers/diverged-replicas.ts";
import type { Entry, FinalLogEvent } from "./events.ts";
import type { ReaderHistory } from "./reader-history.ts";
import { markerCode, NO_RECORD, ReplicaHistory } from "./replica-history.ts";
import { Interned, type SendTable } from "./send.ts";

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
  readonly lastStableOffset: number | undefined;
  /** The send id or the marker at each offset, with NO_RECORD where there is neither. */
  readonly sendIds: Int32Array;
  /** Kept only if the partition has been compacted. */
  readonly batches: readonly RecordBatch[];
}

/** The replicas that are known to hold every committed record: the ISR, and KIP-966's eligible leader replicas. */
export function electable({ isr, elr }: LeaderAndIsr): readonly number[] {
  return elr === undefined ? isr : [...isr, ...elr];
}

function newReplica(node: string): ReplicaHistory {
  return new ReplicaHistory(node);
}

export class PartitionHistory {
  assignment: readonly number[] = [];
  /** The fewest replicas that it has been assigned. It has more during a reassignment. */
  replicationFactor = Number.POSITIVE_INFINITY;
  config: TopicOverrides = {};
  readonly states: Entry<PartitionStateEvent>[] = [];
  /** Elections of a leader from outside the last ISR that had any member, and not eligible. */
  readonly uncleanElections: Entry<PartitionStateEvent>[] = [];
  readonly replicas = new Map<string, ReplicaHistory>();
  readonly readers = new Map<string, ReaderHistory>();
  /** The end offsets that each client was told. Of a run of equal answers, only the first and the last are kept. */
  readonly endOffsets = new Map<string, Entry<EndOffsetEvent>[]>();
  readonly removals: Removal[] = [];
  /** The records that the cleaner has removed from some replica, by send id. */
  readonly compacted = new Map<number, KafkaRecord>();
  /** The ids of the transactional producers that have written here. */
  readonly producerIds = new Interned<number>();
  /** When a leader last wrote a marker at each offset. */
  readonly markerTimesUs = new Map<number, number>();
  /** When each further copy of a record was committed, by offset. */
  readonly repeatCommitsUs = new Map<number, number>();
  readonly comparer = new ReplicaComparer(this);
  finalLog: FinalLog | undefined = undefined;
  /** The highest high watermark that a leader has had. */
  committedEndOffset = 0;
  /** The leader on record, once it has taken up that role. */
  actingLeader: ReplicaHistory | undefined = undefined;
  /** The ISR on record. */
  inSync: readonly ReplicaHistory[] = [];
  private lastElectable: readonly number[] | undefined = undefined;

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
    return this.replicas.get(node) ?? getOrCreate(this.replicas, node, newReplica);
  }

  recordState(entry: Entry<PartitionStateEvent>): void {
    const { state, previous } = entry.event;
    const isElection = state.leader >= 0 && state.leader !== previous?.leader;
    if (isElection && this.lastElectable?.includes(state.leader) === false) this.uncleanElections.push(entry);
    if (state.isr.length > 0 || state.elr !== undefined) this.lastElectable = electable(state);
    this.states.push(entry);
    this.inSync = Array.from(state.isr, (brokerId) => this.replica(brokerHost(brokerId)));
    this.findActingLeader(entry.timeUs);
  }

  recordRole(node: string, role: ReplicaHistory["role"], timeUs: number): void {
    this.replica(node).role = role;
    this.findActingLeader(timeUs);
  }

  recordAppend(node: string, { asLeader, batches }: AppendEvent, timeUs: number): void {
    const replica = this.replica(node);
    for (const batch of batches) {
      const { leaderEpoch, producer } = batch;
      for (let index = 0; index < batch.records.length; index++) {
        const offset = offsetOf(batch, index);
        const sendId = this.entryOf(batch, index);
        replica.put(offset, sendId);
        if (!asLeader || sendId < 0) continue;
        this.sends.recordAppend(sendId, this.name, { timeUs, node, offset, leaderEpoch });
        const transaction = producer?.isTransactional ? this.sends.get(sendId)?.transaction : undefined;
        if (transaction !== undefined && producer !== undefined) transaction.producerId = producer.producerId;
      }
      if (asLeader && producer?.marker !== undefined) this.markerTimesUs.set(batch.baseOffset, timeUs);
      replica.extendTo(batch.lastOffset + 1);
    }
  }

  recordEndOffset(entry: Entry<EndOffsetEvent>): void {
    const answers = getOrCreate(this.endOffsets, entry.node, (): Entry<EndOffsetEvent>[] => []);
    if (answers.length > 1 && answers.slice(-2).every(({ event }) => event.offset === entry.event.offset))
      answers.pop();
    answers.push(entry);
  }

  /** The cleaner goes on after the final read, which is what the verdict is about. */
  recordCompaction(records: readonly KafkaRecord[]): void {
    if (this.finalLog !== undefined) return;
    for (const record of records) if (record.sendId >= 0) this.compacted.set(record.sendId, record);
  }

  recordHighWatermark(node: string, offset: number, timeUs: number): void {
    const replica = this.replica(node);
    const previous = replica.highWatermark;
    replica.highWatermark = offset;
    if (!replica.role?.isLeader) return;
    for (let each = previous; each < offset; each++) {
      const isRepeat = replica.at(each) >= 0 && !this.sends.recordCommit(replica.at(each), timeUs);
      if (isRepeat && each >= this.committedEndOffset) this.repeatCommitsUs.set(each, timeUs);
    }
    this.committedEndOffset = Math.max(this.committedEndOffset, offset);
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
    if (logEndOffset < previousEndOffset)
      this.removals.push({ timeUs, node, sendIds, previousEndOffset, logEndOffset, truncation: undefined });
  }

  recordDeletion(node: string, timeUs: number): void {
    const replica = this.replica(node);
    replica.cut(0, 0);
    replica.logStartOffset = 0;
    replica.highWatermark = 0;
    this.recordRole(node, undefined, timeUs);
  }

  recordFinalLog(
    { brokerId, logStartOffset, highWatermark, lastStableOffset, batches }: FinalLogEvent,
    timeUs: number,
  ): void {
    const sendIds = new Int32Array(Math.max(highWatermark, (batches.at(-1)?.lastOffset ?? -1) + 1)).fill(NO_RECORD);
    for (const batch of batches) {
      for (let index = 0; index < batch.records.length; index++)
        sendIds[offsetOf(batch, index)] = this.entryOf(batch, index);
    }
    const kept = this.compacted.size > 0 ? batches : [];
    this.finalLog = {
      timeUs,
      node: brokerHost(brokerId),
      logStartOffset,
      highWatermark,
      lastStableOffset,
      sendIds,
      batches: kept,
    };
  }

  private entryOf({ producer, records }: RecordBatch, index: number): number {
    if (producer?.marker === undefined) return (records[index] as KafkaRecord).sendId;
    return markerCode(this.producerIds.numberOf(producer.producerId), producer.marker.isCommit);
  }

  private findActingLeader(timeUs: number): void {
    const { state } = this;
    const replica = state && this.replicas.get(brokerHost(state.leader));
    const isActing = replica?.role?.isLeader && replica.role.leaderEpoch === state?.leaderEpoch;
    this.actingLeader = isActing ? replica : undefined;
    if (this.actingLeader !== undefined) this.comparer.compare(this.actingLeader, timeUs);
  }
}
