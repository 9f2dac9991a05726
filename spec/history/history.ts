// The always-on tier of tracing: an index of a run's events, built as they happen. It is all that
// the checkers see, and it knows nothing of the model but the events that the model reports.

import type { SendError } from "../../model/producer/records.ts";
import type { AssignmentEvent, LogsLoadedEvent, OffsetsExpiredEvent } from "../../model/protocol/events.ts";
import {
  brokerHost,
  indexOf,
  isInternal,
  nodeHost,
  type TopicPartition,
  topicOf,
  topicPartition,
} from "../../model/protocol/names.ts";
import { NO_SEND, type RecordBatch } from "../../model/protocol/records.ts";
import { assert, present } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { young } from "../../sim/young.ts";
import type { ConsumerFailedEvent, Entry, RunEvent, SendEvent, SendResultEvent, TransactionEvent } from "./events.ts";
import { PartitionHistory } from "./partition-history.ts";
import { ReaderHistory, readerName } from "./reader-history.ts";
import { type Send, type Sender, SendTable } from "./send.ts";

function newSender(name: string): Sender {
  return { name, pendingCount: 0, endedUs: -1, transaction: undefined };
}

function newReader(name: string): ReaderHistory {
  return new ReaderHistory(name);
}

export class History {
  readonly sends = new SendTable();
  /** The partitions of the topics that are judged; and those with the internal and the deleted topics' as well. */
  readonly partitions = new Map<TopicPartition, PartitionHistory>();
  readonly allPartitions = new Map<TopicPartition, PartitionHistory>();
  readonly topics = new Map<string, PartitionHistory[]>();
  /** Nothing about these is judged, even after one has been created again. */
  readonly deletedTopics = new Set<string>();
  /** What leaders have appended to the scenario's topics before healing. */
  readonly intake = { records: 0, bytes: 0 };
  /** Every event but those that come with each record or each timer. */
  readonly milestones: Entry[] = [];
  /** The producers whose processes are running. */
  readonly senders = new Map<string, Sender>();
  /** The errors with which each producer's sends have failed. */
  readonly sendErrors = new Map<string, Set<SendError>>();
  /** The exception that has stopped each running consumer, if any. */
  readonly consumerFailures = new Map<string, Entry<ConsumerFailedEvent>>();
  /** The brokers whose running process has finished starting, and those that ZooKeeper lists or KRaft has unfenced. */
  readonly startedBrokers = new Set<string>();
  readonly registeredBrokers = new Set<string>();
  /** The most that have been registered at once. */
  brokerCount = 0;
  /** The winner of the latest controller election. */
  controller: string | undefined = undefined;
  /** The voters that last said that they neither lead nor follow. */
  readonly votersAstray = new Set<string>();
  /** The time of the latest milestone. At the end of a run, that is the end. */
  endUs = 0;
  /** When the faults were ended, or -1. */
  healedUs = -1;
  private readonly expiries: Entry<OffsetsExpiredEvent>[] = [];
  private readonly readerNames = new Map<string, string>();

  /** Builds a history from a list of events, such as a trace's. */
  static of(entries: Iterable<Entry>): History {
    const history = new History();
    for (const { event, node, timeUs } of entries) history.add(event, node, timeUs);
    return history;
  }

  partition(name: TopicPartition): PartitionHistory {
    return this.allPartitions.get(name) ?? getOrCreate(this.allPartitions, name, this.newPartition);
  }

  /** A topic that was never created has none. */
  partitionsOf(...topics: readonly string[]): PartitionHistory[] {
    return topics.flatMap((topic) => this.topics.get(topic) ?? []);
  }

  /** Those on record now, judged or not. */
  currentPartitionsOf(topic: string): PartitionHistory[] {
    return [...this.allPartitions.values()]
      .filter(({ name, assignment }) => assignment.length > 0 && topicOf(name) === topic)
      .sort((left, right) => indexOf(left.name) - indexOf(right.name));
  }

  /** The reader that a consumer is, or is a member of. */
  readerOf(consumer: string): string {
    return this.readerNames.get(consumer) ?? consumer;
  }

  add(event: RunEvent, node: string, timeUs: number): void {
    switch (event.kind) {
      case "append":
        this.partition(event.partition).recordAppend(node, event, timeUs);
        if (event.asLeader && this.healedUs < 0) this.addIntake(event.batches);
        return;
      case "high-watermark":
        this.partition(event.partition).recordHighWatermark(node, event.offset, timeUs);
        return;
      case "send":
        this.addSend(event, node, timeUs);
        return;
      case "send-result":
        this.addSendResult(event, timeUs);
        return;
      case "read":
        this.reader(node, event.partition).recordRead(node, event.offset, event.sendId, timeUs);
        return;
      case "pass":
        this.reader(node, event.partition).recordPass(event.offset);
        return;
      case "store":
        this.reader(event.consumer, event.partition).stores.add(event.consumer, event.offset, event.sendId, timeUs);
        return;
      case "offset-commit":
        getOrCreate(this.partition(event.partition).readers, readerName(node, event.group), newReader).recordCommit(
          event.offset,
          timeUs,
        );
        return;
      case "transaction":
        this.addTransactionStep(event, node, timeUs);
        return;
      case "transaction-state":
        if (event.fence !== undefined) this.addMilestone(event, node, timeUs);
        return;
      case "retry":
        for (const { sendId } of event.records) {
          if (!this.sends.healthCheckIds.has(sendId)) this.sends.retryCount++;
          if (!this.sends.firstRetries.has(sendId)) this.sends.firstRetries.set(sendId, { timeUs, node, event });
        }
        return;
      case "end-offset":
        this.partition(event.partition).recordEndOffset({ timeUs, node, event });
        return;
      case "compact":
        this.partition(event.partition).recordCompaction(event.records);
        return;
      case "final-log":
        this.partition(event.partition).recordFinalLog(event, timeUs);
        return;
      case "metadata-applied":
      case "hw-checkpoint":
      case "segment-roll":
        return;
      default:
        this.addMilestone(event, node, timeUs);
    }
  }

  /** The times at which a coordinator dropped offsets of this reader. */
  offsetExpiries(reader: string): Entry<OffsetsExpiredEvent>[] {
    return this.expiries.filter(({ event, node }) => readerName(node, event.group) === reader);
  }

  send(sendId: number): Send {
    return present(this.sends.get(sendId), "a record's send");
  }

  private readonly newPartition = young((name: TopicPartition): PartitionHistory => {
    const partition = new PartitionHistory(name, this.sends);
    if (this.isJudged(topicOf(name))) this.partitions.set(name, partition);
    return partition;
  });

  private addSend(event: SendEvent, node: string, timeUs: number): void {
    assert(event.sendId === this.sends.count, "send ids must count up from 0");
    const sender = this.senderOf(node, event.producer);
    sender.pendingCount++;
    this.sends.add(sender, event, timeUs);
  }

  private senderOf(node: string, producer: number | undefined): Sender {
    if (producer === undefined) return getOrCreate(this.senders, node, newSender);
    return getOrCreate(this.senders, `${node} ${producer}`, () => newSender(node));
  }

  private addTransactionStep({ step, producer }: TransactionEvent, node: string, timeUs: number): void {
    const sender = this.senderOf(node, producer);
    if (step === "begin") {
      sender.transaction = {
        sender,
        sendIds: [],
        intent: undefined,
        intentUs: -1,
        wasCommitAsked: false,
        outcome: undefined,
        producerId: -1,
      };
      this.sends.transactions.push(sender.transaction);
    }
    const transaction = present(sender.transaction, "the transaction");
    if (step === "commit" || step === "abort") {
      transaction.intent = step;
      transaction.intentUs = timeUs;
      transaction.wasCommitAsked ||= step === "commit";
    } else if (step === "committed" || step === "aborted") {
      transaction.outcome = step;
      sender.transaction = undefined;
    }
  }

  private addSendResult({ sendId, error, partition, offset }: SendResultEvent, timeUs: number): void {
    const send = this.send(sendId);
    assert(send.result === undefined, "a send's callback ran twice");
    this.sends.recordResult(sendId, error, partition, offset, timeUs);
    send.sender.pendingCount--;
    if (error !== "NONE") getOrCreate(this.sendErrors, send.sender.name, () => new Set<SendError>()).add(error);
  }

  private addMilestone(event: RunEvent, node: string, timeUs: number): void {
    this.milestones.push({ timeUs, node, event });
    this.endUs = timeUs;
    switch (event.kind) {
      case "assignment":
        this.addAssignment(event);
        return;
      case "topic-deleted":
        this.addDeletion(event.topic);
        return;
      case "partition-state":
        this.partition(event.partition).recordState({ timeUs, node, event });
        return;
      case "become-leader":
      case "become-follower":
        this.partition(event.partition).recordRole(
          node,
          { isLeader: event.kind === "become-leader", leaderEpoch: event.leaderEpoch },
          timeUs,
        );
        return;
      case "truncate":
        this.partition(event.partition).recordTruncation(node, event, timeUs);
        return;
      case "log-start":
        this.partition(event.partition).recordLogStart(node, event.offset);
        return;
      case "replica-deleted":
        this.partition(event.partition).recordDeletion(node, timeUs);
        return;
      case "logs-loaded":
        this.addLoadedLogs(event, node, timeUs);
        return;
      case "subscribe":
        this.readerNames.set(node, readerName(node, event.group));
        return;
      case "offsets-expired":
        this.expiries.push({ timeUs, node, event });
        return;
      case "phase":
        if (event.phase === "heal") this.healedUs = timeUs;
        return;
      case "position":
        this.reader(node, event.partition).recordMove({ timeUs, node, event });
        return;
      case "consumer-failed":
        this.consumerFailures.set(node, { timeUs, node, event });
        return;
      case "controller-elected":
        this.controller = nodeHost(event.brokerId);
        return;
      case "quorum-role":
        if (event.role === "leader" || event.role === "follower") this.votersAstray.delete(node);
        else this.votersAstray.add(node);
        return;
      case "broker-started":
        this.startedBrokers.add(node);
        return;
      case "broker-registered":
        this.brokerCount = Math.max(this.brokerCount, this.registeredBrokers.add(brokerHost(event.brokerId)).size);
        return;
      case "broker-unregistered":
        this.registeredBrokers.delete(brokerHost(event.brokerId));
        return;
      case "process-down":
        this.addProcessDown(node, timeUs);
        return;
      default:
        return;
    }
  }

  private addAssignment({ topic, replicas, config }: AssignmentEvent): void {
    const partitions = replicas.map((assignment, index) =>
      Object.assign(this.partition(topicPartition(topic, index)), { assignment, config }),
    );
    for (const each of partitions) each.replicationFactor = Math.min(each.replicationFactor, each.assignment.length);
    if (this.isJudged(topic)) this.topics.set(topic, partitions);
  }

  private addDeletion(topic: string): void {
    this.deletedTopics.add(topic);
    this.topics.delete(topic);
    for (const name of this.allPartitions.keys()) {
      if (topicOf(name) !== topic) continue;
      this.partitions.delete(name);
      this.allPartitions.delete(name);
    }
  }

  private isJudged(topic: string): boolean {
    return !isInternal(topic) && !this.deletedTopics.has(topic);
  }

  private addIntake(batches: readonly RecordBatch[]): void {
    const { intake } = this;
    for (const { records, sizeBytes } of batches) {
      if (records[0]?.sendId === NO_SEND) continue;
      intake.records += records.length;
      intake.bytes += sizeBytes;
    }
  }

  private addLoadedLogs({ logs }: LogsLoadedEvent, node: string, timeUs: number): void {
    const loaded = new Map(logs.map((log) => [log.partition, log]));
    for (const partition of this.allPartitions.values()) {
      if (!partition.replicas.has(node)) continue;
      partition.recordLoad(
        node,
        loaded.get(partition.name) ?? { logStartOffset: 0, logEndOffset: 0, highWatermark: 0 },
        timeUs,
      );
    }
  }

  private addProcessDown(node: string, timeUs: number): void {
    for (const [key, sender] of this.senders) {
      if (sender.name !== node) continue;
      sender.endedUs = timeUs;
      this.senders.delete(key);
    }
    this.consumerFailures.delete(node);
    this.startedBrokers.delete(node);
    for (const partition of this.allPartitions.values()) {
      if (partition.replicas.has(node)) partition.recordRole(node, undefined, timeUs);
    }
  }

  private reader(consumer: string, name: TopicPartition): ReaderHistory {
    return getOrCreate(this.partition(name).readers, this.readerOf(consumer), newReader);
  }
}
