// Turns what a real broker logs into the history's events. The log says when a replica changed; its files say what it holds.

import { existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import type { LoadedLog, TruncationRule } from "../../model/protocol/events.ts";
import {
  isCoordinatorTopic,
  METADATA_PARTITION,
  NO_BROKER,
  NO_EPOCH,
  type TopicPartition,
  topicOf,
} from "../../model/protocol/names.ts";
import { type KafkaRecord, NO_SEND, offsetOf, type RecordBatch } from "../../model/protocol/records.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { DiskOptions, PowerLossDamage } from "../../sim/disk.ts";
import type { RunEvent } from "../../spec/history/events.ts";
import type { History } from "../../spec/history/history.ts";
import { stateRecordsOf } from "../applications/state-records.ts";
import { readLog } from "./segments.ts";

const PARTITION =
  /partition=([^,]+),|^\w+ \w+ - \[?Partition \[?([\w.-]+[-,]\d+)|(?:\blog|Truncating partition) '?([\w.-]+-\d+)|partition \[?([\w.-]+[-,]\d+)\]?$|(?:Leader|Follower) ([\w.-]+-\d+) /;

export interface BrokerSurroundings {
  readonly history: History;
  /** Takes an event of this broker's. */
  emit(event: RunEvent): void;
  sendIdOf(record: KafkaRecord): number | undefined;
  nowUs(): number;
  /** The broker has copied some of this partition, which the cleaner of another may have left with gaps just now. */
  beforeCopy(partition: TopicPartition): void;
}

interface Replica {
  readonly name: TopicPartition;
  /** What it holds, as far as has been reported. */
  held: { readonly batch: RecordBatch; readonly appendedUs: number }[];
  /** The offsets of those records that the cleaner has removed. */
  readonly compacted: Set<number>;
  startOffset: number;
  endOffset: number;
  flushedOffset: number;
  highWatermark: number;
  isBeingCleaned: boolean;
  role?: { readonly isLeader: boolean; readonly leaderEpoch: number } | undefined;
  /** The epoch in the latest LeaderAndIsr request. */
  toldEpoch?: number;
  /** The rule that its fetcher last named. */
  rule?: TruncationRule;
}

type Reader = (replica: Replica, ...words: string[]) => unknown;

export class BrokerMonitor {
  /** Whether its latest process found the mark of a clean shutdown. */
  wasShutDownCleanly = false;
  private readonly replicas = new Map<TopicPartition, Replica>();

  constructor(
    private readonly folder: string,
    private readonly run: BrokerSurroundings,
  ) {}

  /** Each pattern covers the wordings of every release. Up to 2.3 a role is told in two lines: the state, then the change. */
  private readonly readers: readonly (readonly [RegExp, Reader])[] = [
    [/Appended message set.* next offset: (\d+)/, (replica, end) => this.catchUp(replica, Number(end))],
    [/High watermark .*updated (?:from .* )?to \D*(\d+)/, (replica, offset) => this.raise(replica, Number(offset))],
    [
      /Truncating partition .*(high watermark|leader epoch and offset)/,
      (replica, rule) =>
        Object.assign(replica, { rule: rule === "high watermark" ? "high-watermark" : "leader-epoch" }),
    ],
    [/^INFO \w*Log - .*Truncating (?:log \S+ )?to offset (\d+)/, (replica, to) => this.truncate(replica, Number(to))],
    [
      /^DEBUG \w*Log - .*Truncate and start (?:at offset|log \S+ to) (\d+)/,
      (replica, at) => this.restart(replica, Number(at)),
    ],
    [/Increment\w+ log start offset (?:of .* )?to (\d+)/, (replica, at) => this.moveStart(replica, Number(at))],
    [/Flushing log.* up to offset (\d+)/, (replica, end) => Object.assign(replica, { flushedOffset: Number(end) })],
    [/Rolled new log segment/, ({ name }) => this.run.emit({ kind: "segment-roll", partition: name })],
    [/Beginning cleaning of log/, (replica) => Object.assign(replica, { isBeingCleaned: true })],
    [/Log cleaner thread \d+ cleaned log/, (replica) => this.endCleaning(replica)],
    [
      /(Leader|Follower) \S+ .*starts at leader epoch (\d+) .*high watermark (\d+)/,
      (replica, role, epoch, highWatermark) => this.takeRole(replica, role, Number(epoch), Number(highWatermark)),
    ],
    [
      /eceived LeaderAndIsr request .*leaderEpoch=(\d+)/,
      (replica, epoch) => Object.assign(replica, { toldEpoch: Number(epoch) }),
    ],
    [
      /starting the become-(leader|follower) transition/,
      (replica, role) => replica.toldEpoch !== undefined && this.takeRole(replica, role, replica.toldEpoch, undefined),
    ],
  ];

  hear(text: string): void {
    if (/\[Kafka ?(Raft)?Server.*\],? (Kafka Server )?started/.test(text)) this.noteStarted();
    for (const [pattern, read] of this.readers) {
      const match = pattern.exec(text);
      const name = match && PARTITION.exec(text)?.slice(1).find(Boolean)?.replace(",", "-");
      if (name && name !== METADATA_PARTITION) read(this.replica(name), ...match.slice(1));
    }
    const [, deleted = ""] = /Log for partition (\S+) is renamed to .*-(?:delete|stray)/.exec(text) ?? [];
    if (this.replicas.delete(deleted)) this.run.emit({ kind: "replica-deleted", partition: deleted });
  }

  /** A process that was killed may have written a batch, or replaced a segment, and not said so. */
  noteDown(): void {
    for (const replica of this.replicas.values()) {
      this.noteCompaction(replica.name);
      this.catchUp(replica, Number.POSITIVE_INFINITY);
      replica.role = undefined;
    }
  }

  /** Reports what a starting process will find on the disk. */
  noteStart(): void {
    const logs = [...this.replicas.values()].flatMap((replica): LoadedLog[] => {
      const { name: partition } = replica;
      const log = readLog(join(this.folder, partition));
      if (log === undefined) {
        this.replicas.delete(partition);
        return [];
      }
      replica.startOffset = Math.max(replica.startOffset, log.baseOffset);
      replica.endOffset = Math.max(replica.startOffset, log.endOffset);
      replica.highWatermark = 0;
      this.forgetFrom(replica, replica.endOffset);
      return [{ partition, logStartOffset: replica.startOffset, logEndOffset: replica.endOffset, highWatermark: 0 }];
    });
    this.wasShutDownCleanly = existsSync(join(this.folder, ".kafka_cleanshutdown"));
    this.run.emit({ kind: "logs-loaded", cleanShutdown: this.wasShutDownCleanly, logs });
  }

  /** Reports what the cleaner has removed so far, if it is at work on this partition. */
  noteCompaction(partition: TopicPartition): void {
    const replica = this.replicas.get(partition);
    if (!replica?.isBeingCleaned) return;
    const event = this.newlyCompacted(replica);
    if (event.records.length > 0 || event.markerOffsets !== undefined) this.run.emit(event);
  }

  /** Cuts from each log all or some of what neither the broker nor the scenario's writeback would have flushed. */
  losePageCache(damage: PowerLossDamage, { writebackAfterUs, writebackEveryUs }: DiskOptions): void {
    for (const { name, held, flushedOffset } of this.replicas.values()) {
      let [writtenUs, dueUs] = [-1, -1];
      for (const { appendedUs } of held) {
        if (appendedUs > dueUs)
          dueUs = Math.ceil((appendedUs + writebackAfterUs) / writebackEveryUs) * writebackEveryUs;
        if (dueUs <= this.run.nowUs()) writtenUs = dueUs;
      }
      const unflushed = held.filter(
        ({ batch, appendedUs }) => batch.lastOffset >= flushedOffset && appendedUs > writtenUs,
      );
      const first = unflushed[damage === "all" ? 0 : Math.floor(Math.random() * (unflushed.length + 1))];
      const lost = (first && readLog(join(this.folder, name), first.batch.baseOffset)?.batches) ?? [];
      for (const { file, position } of lost.toReversed()) truncateSync(file, position);
    }
  }

  /** What its files hold now, as the history takes it: a record is known by its send. */
  read(
    partition: TopicPartition,
    fromOffset: number,
  ): { readonly baseOffset: number; readonly batches: RecordBatch[] } {
    const { baseOffset = 0, batches = [] } = readLog(join(this.folder, partition), fromOffset) ?? {};
    const named = (record: KafkaRecord): KafkaRecord => ({
      sendId: this.run.sendIdOf(record) ?? NO_SEND,
      key: record.key,
      // All that is asked of a value is whether there is one.
      value: record.value === null ? null : "",
      timestampMs: record.timestampMs,
    });
    const recordsIn = (batch: RecordBatch): KafkaRecord[] =>
      isCoordinatorTopic(topicOf(partition)) ? stateRecordsOf(partition, batch) : batch.records.map(named);
    return { baseOffset, batches: batches.map(({ batch }) => ({ ...batch, records: recordsIn(batch) })) };
  }

  private replica(name: TopicPartition): Replica {
    return getOrCreate(this.replicas, name, () => ({
      name,
      held: [],
      compacted: new Set(),
      startOffset: 0,
      endOffset: 0,
      flushedOffset: 0,
      highWatermark: 0,
      isBeingCleaned: false,
    }));
  }

  /** A starting broker finishes any swap of segments that its last process had begun. */
  private noteStarted(): void {
    for (const { name } of this.replicas.values()) this.noteCompaction(name);
    this.run.emit({ kind: "broker-started" });
  }

  private endCleaning(replica: Replica): void {
    replica.isBeingCleaned = false;
    this.run.emit(this.newlyCompacted(replica));
  }

  /** The records and markers that it was seen to append, and that are missing from between the ends of its files. */
  private newlyCompacted({ name, held, compacted }: Replica): Extract<RunEvent, { kind: "compact" }> {
    const log = readLog(join(this.folder, name));
    const stored = new Set(
      log?.batches.flatMap(({ batch }) => batch.records.map((_, index) => offsetOf(batch, index))),
    );
    const [records, markerOffsets]: [KafkaRecord[], number[]] = [[], []];
    for (const { batch } of held)
      for (const [index, record] of batch.records.entries()) {
        const offset = offsetOf(batch, index);
        const isGone = log !== undefined && offset >= log.baseOffset && offset < log.endOffset && !stored.has(offset);
        if (!isGone || compacted.has(offset)) continue;
        compacted.add(offset);
        if (batch.producer?.marker === undefined) records.push(record);
        else markerOffsets.push(offset);
      }
    return { kind: "compact", partition: name, records, ...(markerOffsets.length > 0 && { markerOffsets }) };
  }

  private catchUp(replica: Replica, endOffset: number): void {
    if (endOffset <= replica.endOffset) return;
    const { name, role } = replica;
    const batches = this.read(name, replica.endOffset)
      .batches.filter(({ lastOffset }) => lastOffset < endOffset)
      .map((batch) =>
        batch.leaderEpoch === NO_EPOCH ? { ...batch, leaderEpoch: role?.leaderEpoch ?? NO_EPOCH } : batch,
      );
    if (batches.length === 0) return;
    for (const batch of batches) {
      replica.held.push({ batch, appendedUs: this.run.nowUs() });
      replica.endOffset = batch.lastOffset + 1;
    }
    if (!role?.isLeader) this.run.beforeCopy(name);
    this.run.emit({ kind: "append", partition: name, asLeader: role?.isLeader ?? false, batches });
  }

  private raise(replica: Replica, offset: number): void {
    this.catchUp(replica, offset);
    replica.highWatermark = offset;
    this.run.emit({ kind: "high-watermark", partition: replica.name, offset });
  }

  /** A cut inside a batch takes the whole batch. One in a gap that compaction left takes nothing before it. */
  private truncate(replica: Replica, offset: number): void {
    const first = replica.held.find(({ batch }) => batch.lastOffset >= offset)?.batch;
    if (first === undefined) return;
    const endOffset = Math.min(offset, first.baseOffset);
    // A fetcher that names no rule is from before KIP-101, or has been told where it diverges in a fetch's answer.
    const rule = replica.rule ?? (first.offsets === undefined ? "high-watermark" : "leader-epoch");
    this.cut(replica, rule, endOffset, endOffset);
  }

  private restart(replica: Replica, offset: number): void {
    const cutOffset = Math.min(offset, replica.endOffset);
    replica.startOffset = offset;
    replica.held = [];
    this.cut(replica, "out-of-range", cutOffset, offset);
  }

  private cut(replica: Replica, rule: TruncationRule, offset: number, logEndOffset: number): void {
    const { name: partition, endOffset: previousEndOffset, startOffset: logStartOffset } = replica;
    this.forgetFrom(replica, offset);
    replica.endOffset = logEndOffset;
    this.run.emit({ kind: "truncate", partition, rule, offset, previousEndOffset, logStartOffset, logEndOffset });
  }

  private forgetFrom(replica: Replica, offset: number): void {
    replica.held = replica.held.filter(({ batch }) => batch.lastOffset < offset);
    replica.flushedOffset = Math.min(replica.flushedOffset, offset);
    for (const each of replica.compacted) if (each >= offset) replica.compacted.delete(each);
  }

  private moveStart(replica: Replica, offset: number): void {
    replica.startOffset = offset;
    this.run.emit({ kind: "log-start", partition: replica.name, offset });
  }

  private takeRole(replica: Replica, role: string, leaderEpoch: number, told: number | undefined): void {
    const { name: partition, endOffset: logEndOffset } = replica;
    const { emit, history } = this.run;
    const isLeader = role.toLowerCase() === "leader";
    const highWatermark = told ?? Math.min(replica.highWatermark, logEndOffset);
    if (told !== undefined) emit({ kind: "high-watermark", partition, offset: told });
    if (replica.role?.isLeader === isLeader && replica.role.leaderEpoch === leaderEpoch) return;
    replica.role = { isLeader, leaderEpoch };
    const onRecord = history.allPartitions
      .get(partition)
      ?.states.findLast(({ event }) => event.state.leaderEpoch <= leaderEpoch);
    const leader = onRecord?.event.state.leader ?? NO_BROKER;
    const kind = isLeader ? "become-leader" : "become-follower";
    emit({ kind, partition, leader, leaderEpoch, logEndOffset, highWatermark });
  }
}
