// All that happened to one partition in one life of its topic, as far as its events show.

import type { LeaderAndIsr } from "../../model/protocol/control-messages.ts";
import type {
  AppendEvent,
  AssignmentEvent,
  EndOffsetEvent,
  LoadedLog,
  LogStartEvent,
  PartitionStateEvent,
  RoleEvent,
  TruncateEvent,
} from "../../model/protocol/events.ts";
import { brokerHost, isInternal, type TopicPartition } from "../../model/protocol/names.ts";
import { type KafkaRecord, offsetOf, type RecordBatch } from "../../model/protocol/records.ts";
import { appended, getOrCreate, remove } from "../../sim/collections.ts";
import { LazyMap, LazySet } from "../../sim/lazy-collections.ts";
import type {
  EntryAppendedEvent,
  FinalLogEvent,
  Observation,
  RecordsMissingEvent,
  Stamp,
  StartsOutOfSyncEvent,
} from "./events.ts";
import { Interned } from "./interned.ts";
import { ReaderHistory } from "./reader-history.ts";
import { ReplicaComparer } from "./replica-comparer.ts";
import { markerCode, NO_RECORD, ReplicaHistory } from "./replica-history.ts";
import type { SendTable } from "./send.ts";

/** One leader's writing of a record or a marker. */
export interface LogEntry extends Stamp, Omit<EntryAppendedEvent, "kind" | "partition"> {
  readonly node: string;
  readonly partition: PartitionHistory;
  /** As in its copies. A record with a send id needs none. */
  readonly timestampMs?: number;
}

/** A marker, or a record of a coordinator's topic. */
export interface ControlEntry extends LogEntry {
  readonly producerId: number | undefined;
  readonly record: KafkaRecord;
}

export function appendOf({ id, timeUs, node, partition, offset, leaderEpoch, code }: LogEntry): Observation {
  return { id, timeUs, node, event: { kind: "entry-appended", partition: partition.name, offset, leaderEpoch, code } };
}

/** Records that left a replica's log, other than by retention. */
export interface Removal extends Observation<TruncateEvent | RecordsMissingEvent> {
  readonly sendIds: readonly number[];
}

/** One broker's time as leader in one epoch, from when it took up the role. */
export interface Leadership extends Observation<RoleEvent> {
  /** The event with which it lost the role, or Infinity. */
  endId: number;
  highWatermark: number;
}

export interface FinalLog extends Stamp {
  readonly node: string;
  readonly logStartOffset: number;
  readonly highWatermark: number;
  readonly lastStableOffset: number | undefined;
  /** The send id or the marker at each offset, with NO_RECORD where there is neither. */
  readonly sendIds: Int32Array;
  /** Kept only if the partition has been compacted. Undefined for a log that was not read. */
  readonly batches: readonly RecordBatch[] | undefined;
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
  /** Each assignment that it has had, with the event that made it. */
  assignments: { readonly observation: Observation; readonly replicas: readonly number[] }[] = [];
  /** The fewest replicas that it has been assigned. It has more during a reassignment. */
  replicationFactor = Number.POSITIVE_INFINITY;
  /** Its topic's own settings, as they are now. */
  config: AssignmentEvent["config"] = {};
  creation: Observation<AssignmentEvent> | undefined = undefined;
  /** The last time that an operator asked for its topic's deletion. On ZooKeeper that waits for every replica's broker, perhaps for good. */
  deletionRequest: Observation | undefined = undefined;
  /** The deletion of its topic, and the partition that had its name before an earlier one. */
  deletion: Observation | undefined = undefined;
  predecessor: PartitionHistory | undefined = undefined;
  states: Observation<PartitionStateEvent>[] = [];
  /** The event that says which replicas were out of sync from the start; and until when each could copy nothing, or Infinity. */
  startingLag: Observation<StartsOutOfSyncEvent> | undefined = undefined;
  readonly startingLaggards = new LazyMap<number, number>();
  /** Elections of a leader from outside the last ISR that had any member, and not eligible. */
  readonly uncleanElections: Observation<PartitionStateEvent>[] = [];
  /** In the order of their epochs. One that ended with nothing written, before its broker had finished restarting, is left out. */
  leaderships: Leadership[] = [];
  readonly replicas = new Map<string, ReplicaHistory>();
  readonly readers = new Map<string, ReaderHistory>();
  /** The end offsets that each client was told. Of a run of equal answers, only the first and the last are kept. */
  readonly endOffsets = new LazyMap<string, Observation<EndOffsetEvent>[]>();
  readonly removals: Removal[] = [];
  /** The records that the cleaner has removed from some replica, by send id. */
  readonly compacted = new LazyMap<number, KafkaRecord>();
  /** The markers that it has removed from some replica, by offset. */
  readonly compactedMarkers = new LazyMap<number, number>();
  /** The furthest that retention or DeleteRecords has moved the start of any replica's log. */
  expiredEndOffset = 0;
  /** The events in which a follower moved its log's start further than that, and the records that it dropped by doing so. */
  readonly unfoundedStartIds = new LazySet<number>();
  readonly discardedIds = new LazySet<number>();
  /** The ids of the transactional producers that have written here. */
  readonly producerIds = new Interned<number>();
  readonly markers: ControlEntry[] = [];
  /** In a coordinator's topic, what leaders have written under each key. */
  readonly stateRecords = new LazyMap<string | null, ControlEntry[]>();
  /** When each further copy of a record was committed, by offset. */
  readonly repeatCommitsUs = new LazyMap<number, number>();
  readonly comparer = new ReplicaComparer(this);
  /** What the final read got. */
  finalLog: FinalLog | undefined = undefined;
  /** What it is judged by: that or, if it was deleted or could not be read, what its last leader had committed. */
  lastLog: FinalLog | undefined = undefined;
  /** The highest high watermark that a leader has had. */
  committedEndOffset = 0;
  /** The leader on record, once it has taken up that role. */
  actingLeader: ReplicaHistory | undefined = undefined;
  /** The ISR on record. */
  inSync: readonly ReplicaHistory[] = [];
  private lastElectable: readonly number[] | undefined = undefined;
  private readonly openLeaderships = new Map<string, Leadership>();

  constructor(
    readonly name: TopicPartition,
    private readonly sends: SendTable,
    private readonly restartingBrokers: ReadonlySet<string>,
  ) {}

  /** The state on record. */
  get state(): LeaderAndIsr | undefined {
    return this.states.at(-1)?.event.state;
  }

  /** The times at which a replica turned out to have lost records from its disk. */
  get diskLosses(): Removal[] {
    return this.removals.filter(({ event }) => event.kind === "records-missing");
  }

  /** Before it was created, the first that it had. */
  assignmentAt(timeUs: number): readonly number[] {
    const { assignments } = this;
    return (assignments.findLast(({ observation }) => observation.timeUs <= timeUs) ?? assignments[0])?.replicas ?? [];
  }

  replica(node: string): ReplicaHistory {
    return this.replicas.get(node) ?? getOrCreate(this.replicas, node, newReplica);
  }

  reader(name: string): ReaderHistory {
    return this.readers.get(name) ?? getOrCreate(this.readers, name, () => new ReaderHistory(name, this.name));
  }

  recordState(observation: Observation<PartitionStateEvent>): void {
    const { state, previous } = observation.event;
    const isElection = state.leader >= 0 && state.leader !== previous?.leader;
    // On KRaft, one change adds a reassignment's last replica to the ISR and hands it the leadership of one that is leaving.
    const isHandover = previous !== undefined && previous.leader >= 0 && !this.assignment.includes(previous.leader);
    if (isElection && !isHandover && this.lastElectable?.includes(state.leader) === false)
      this.uncleanElections.push(observation);
    if (state.isr.length > 0 || state.elr !== undefined) this.lastElectable = electable(state);
    this.endStartingLag(state.leader, observation.timeUs);
    this.states = appended(this.states, observation);
    this.inSync = Array.from(state.isr, (brokerId) => this.replica(brokerHost(brokerId))).slice();
    this.findActingLeader(observation);
  }

  recordStartingLag(observation: Observation<StartsOutOfSyncEvent>): void {
    this.startingLag = observation;
    for (const brokerId of observation.event.brokerIds) this.startingLaggards.set(brokerId, Number.POSITIVE_INFINITY);
  }

  endStartingLag(brokerId: number, timeUs: number): void {
    if ((this.startingLaggards.get(brokerId) ?? 0) > timeUs) this.startingLaggards.set(brokerId, timeUs);
  }

  recordRole(observation: Observation<RoleEvent>): void {
    const { id, timeUs, node, event } = observation;
    const { kind, leaderEpoch, highWatermark = 0 } = event;
    const replica = this.replica(node);
    this.endRole(replica, id);
    replica.role = { isLeader: kind === "become-leader", leaderEpoch };
    replica.hasLog = true;
    if (kind === "become-leader") {
      const leadership = { id, timeUs, node, event, endId: Number.POSITIVE_INFINITY, highWatermark };
      const before = this.leaderships.findLastIndex((other) => other.event.leaderEpoch <= leaderEpoch);
      this.leaderships = this.leaderships.toSpliced(before + 1, 0, leadership);
      this.openLeaderships.set(node, leadership);
    }
    this.findActingLeader(observation);
  }

  recordProcessDown(observation: Observation): void {
    this.endRole(this.replica(observation.node), observation.id);
    this.findActingLeader(observation);
  }

  recordAppend(node: string, { asLeader, batches }: AppendEvent, id: number, timeUs: number): void {
    const replica = this.replica(node);
    replica.lastAppendUs = timeUs;
    for (const batch of batches) {
      const { leaderEpoch, producer, records } = batch;
      for (let index = 0; index < records.length; index++) {
        const offset = offsetOf(batch, index);
        const code = this.codeOf(batch, index);
        replica.put(offset, code, records[index]?.timestampMs ?? 0, id);
        if (!asLeader) continue;
        const entry = { id, timeUs, node, partition: this, offset, leaderEpoch, code };
        if (code < 0) {
          this.recordControl(entry, producer?.producerId, records[index] as KafkaRecord);
          continue;
        }
        this.sends.recordAppend(entry);
        const transaction = producer?.isTransactional ? this.sends.get(code)?.transaction : undefined;
        if (transaction !== undefined && producer !== undefined) transaction.producerId = producer.producerId;
      }
      replica.extendTo(batch.lastOffset + 1, id);
    }
  }

  recordEndOffset(answer: Observation<EndOffsetEvent>): void {
    const answers = getOrCreate(this.endOffsets, answer.node, (): Observation<EndOffsetEvent>[] => []);
    if (answers.length > 1 && answers.slice(-2).every(({ event }) => event.offset === answer.event.offset))
      answers.pop();
    answers.push(answer);
  }

  /** The cleaner goes on after the final read, which is what the verdict is about. */
  recordCompaction(records: readonly KafkaRecord[]): void {
    if (this.finalLog !== undefined) return;
    for (const record of records) if (record.sendId >= 0) this.compacted.set(record.sendId, record);
  }

  recordRemovedMarkers(node: string, offsets: readonly number[]): void {
    for (const offset of offsets) this.compactedMarkers.set(offset, this.replica(node).at(offset));
  }

  /** Whether the cleaner has removed this record, or this marker at this offset, from some replica. */
  wasCompacted(code: number, offset: number): boolean {
    return this.compacted.has(code) || this.compactedMarkers.get(offset) === code;
  }

  recordHighWatermark(node: string, offset: number, id: number, timeUs: number): void {
    const replica = this.replica(node);
    const previous = replica.highWatermark;
    replica.highWatermark = offset;
    const leadership = this.openLeaderships.get(node);
    if (leadership === undefined) return;
    leadership.highWatermark = Math.max(leadership.highWatermark, offset);
    for (let each = previous; each < offset; each++) {
      const isRepeat = replica.at(each) >= 0 && !this.sends.recordCommit(replica.at(each), timeUs);
      if (isRepeat && each >= this.committedEndOffset) this.repeatCommitsUs.set(each, timeUs);
    }
    this.committedEndOffset = Math.max(this.committedEndOffset, offset);
    if (replica === this.actingLeader) this.comparer.compare(replica, id, timeUs);
  }

  recordTruncation(truncation: Observation<TruncateEvent>): void {
    const replica = this.replica(truncation.node);
    const { offset, logStartOffset, logEndOffset } = truncation.event;
    this.removals.push({ ...truncation, sendIds: replica.cut(offset, logEndOffset, truncation) });
    replica.logStartOffset = logStartOffset;
  }

  /** A follower applies retention to what it has. A start that it copies, or that is past its end, is only as good as its source. */
  recordLogStart({ id, node, event: { offset, isCopied } }: Observation<LogStartEvent>): void {
    const replica = this.replica(node);
    if (!isCopied && (replica.role?.isLeader || offset <= replica.sendIds.length))
      this.expiredEndOffset = Math.max(this.expiredEndOffset, offset);
    if (offset > this.expiredEndOffset) this.unfoundedStartIds.add(id);
    const leader = this.replica(this.leaderships.at(-1)?.node ?? node);
    for (let each = replica.logStartOffset; each < Math.min(offset, replica.sendIds.length); each++) {
      // A follower that has yet to truncate may have a record that the log has lost, which retention does not make good.
      const isReplaced = ![NO_RECORD, replica.at(each)].includes(leader.at(each));
      // A tail that ends just where the leader's log begins is never cut. Nothing reads it now, so the leader's stands for it.
      if (isReplaced && each < leader.logStartOffset)
        replica.superseded.set(each, leader.superseded.get(each) ?? leader.at(each));
      const send = isReplaced ? undefined : this.sends.get(replica.at(each));
      if (send === undefined) continue;
      if (each < this.expiredEndOffset) {
        this.sends.recordExpiry(send.id, each);
        this.discardedIds.delete(send.id);
      } else if (send.expiredOffset < 0) {
        this.discardedIds.add(send.id);
      }
    }
    replica.logStartOffset = offset;
  }

  /** A restarted broker has found this much of the log on its disk, or none of it. */
  recordLoad(load: Observation, loaded: LoadedLog | undefined): void {
    const replica = this.replica(load.node);
    const { logStartOffset = 0, logEndOffset = 0, highWatermark = 0 } = loaded ?? {};
    const previousEndOffset = replica.sendIds.length;
    const event = {
      kind: "records-missing",
      partition: this.name,
      logEndOffset,
      previousEndOffset,
      isDestroyed: load.event.kind === "server-removed",
    } as const;
    const missing = { ...load, event };
    const sendIds = replica.cut(logEndOffset, logEndOffset, missing);
    replica.hasLog = loaded !== undefined;
    replica.logStartOffset = logStartOffset;
    replica.highWatermark = highWatermark;
    if (logEndOffset < previousEndOffset) this.removals.push({ ...missing, sendIds });
  }

  recordReplicaDeletion(deletion: Observation): void {
    const replica = this.replica(deletion.node);
    replica.cut(0, 0, deletion);
    replica.hasLog = false;
    replica.logStartOffset = 0;
    replica.highWatermark = 0;
    this.recordProcessDown(deletion);
  }

  recordFinalLog({ id, timeUs, event }: Observation<FinalLogEvent>): void {
    const { brokerId, logStartOffset, highWatermark, lastStableOffset, batches } = event;
    const sendIds = new Int32Array(Math.max(highWatermark, (batches.at(-1)?.lastOffset ?? -1) + 1)).fill(NO_RECORD);
    for (const batch of batches) {
      for (let index = 0; index < batch.records.length; index++)
        sendIds[offsetOf(batch, index)] = this.codeOf(batch, index);
    }
    const [node, kept] = [brokerHost(brokerId), this.compacted.size > 0 ? batches : []];
    this.finalLog = { id, timeUs, node, logStartOffset, highWatermark, lastStableOffset, sendIds, batches: kept };
  }

  recordEnd(end: Stamp): void {
    if (this.actingLeader !== undefined) this.comparer.compare(this.actingLeader, end.id, end.timeUs);
    const leadership = this.leaderships.at(-1);
    this.lastLog = this.finalLog;
    if (this.finalLog !== undefined || leadership === undefined || isInternal(this.name)) return;
    const { lastLog, logStartOffset, node } = this.replica(leadership.node);
    const sendIds = lastLog.slice(0, this.committedEndOffset);
    const { id, timeUs } = this.deletion ?? end;
    const ends = { logStartOffset, highWatermark: sendIds.length, lastStableOffset: undefined };
    this.lastLog = { id, timeUs, node, ...ends, sendIds, batches: undefined };
  }

  private recordControl(entry: LogEntry, producerId: number | undefined, record: KafkaRecord): void {
    const { id, timeUs, node, offset, leaderEpoch, code } = entry;
    const entries = code === NO_RECORD ? getOrCreate(this.stateRecords, record.key, () => []) : this.markers;
    const timestampMs = record.timestampMs | 0;
    entries.push({ id, timeUs, node, partition: this, offset, leaderEpoch, code, timestampMs, producerId, record });
  }

  private codeOf({ producer, records }: RecordBatch, index: number): number {
    if (producer?.marker === undefined) return (records[index] as KafkaRecord).sendId;
    return markerCode(this.producerIds.numberOf(producer.producerId), producer.marker.isCommit);
  }

  private endRole(replica: ReplicaHistory, id: number): void {
    const leadership = this.openLeaderships.get(replica.node);
    if (leadership !== undefined) leadership.endId = id;
    // On KRaft a restarting broker takes up its old role from the metadata log, but serves nobody until it is unfenced.
    if (
      leadership !== undefined &&
      this.restartingBrokers.has(replica.node) &&
      replica.lastAppendUs < leadership.timeUs
    )
      remove(this.leaderships, leadership);
    this.openLeaderships.delete(replica.node);
    replica.role = undefined;
  }

  private findActingLeader({ id, timeUs }: Stamp): void {
    const { state } = this;
    const replica = state && this.replicas.get(brokerHost(state.leader));
    const isActing = replica?.role?.isLeader && replica.role.leaderEpoch === state?.leaderEpoch;
    this.actingLeader = isActing ? replica : undefined;
    if (this.actingLeader !== undefined) this.comparer.compare(this.actingLeader, id, timeUs);
  }
}
