// The always-on tier of tracing: an index of a run's events, built as they happen. It is all that
// the checkers see, and it knows nothing of the model but the events that the model reports.

import type { AssignmentEvent, LogsLoadedEvent } from "../../model/events.ts";
import { brokerHost, type TopicPartition, topicPartition } from "../../model/protocol/names.ts";
import { assert, present } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { ConsumerFailedEvent, Entry, RunEvent, SendEvent, SendResultEvent } from "./events.ts";
import { PartitionHistory } from "./partition-history.ts";
import { ReaderHistory } from "./reader-history.ts";
import { type Send, type Sender, SendTable } from "./send.ts";

export class History {
  readonly sends = new SendTable();
  readonly partitions = new Map<TopicPartition, PartitionHistory>();
  readonly topics = new Map<string, PartitionHistory[]>();
  /** Every event but those that come with each record or each timer. */
  readonly milestones: Entry[] = [];
  /** The producers whose processes are running. */
  readonly senders = new Map<string, Sender>();
  /** The exception that has stopped each running consumer, if any. */
  readonly consumerFailures = new Map<string, Entry<ConsumerFailedEvent>>();
  /** The brokers whose running process has finished starting, and those that ZooKeeper lists. */
  readonly startedBrokers = new Set<string>();
  readonly registeredBrokers = new Set<string>();
  /** The winner of the latest controller election. */
  controller: string | undefined = undefined;
  /** The time of the latest milestone. At the end of a run, that is the end. */
  endUs = 0;

  /** Builds a history from a list of events, such as a trace's. */
  static of(entries: Iterable<Entry>): History {
    const history = new History();
    for (const { event, node, timeUs } of entries) history.add(event, node, timeUs);
    return history;
  }

  partition(name: TopicPartition): PartitionHistory {
    return (
      this.partitions.get(name) ?? getOrCreate(this.partitions, name, () => new PartitionHistory(name, this.sends))
    );
  }

  add(event: RunEvent, node: string, timeUs: number): void {
    switch (event.kind) {
      case "append":
        this.partition(event.partition).recordAppend(node, event, timeUs);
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
        this.reader(node, event.partition).recordRead(event.offset, event.sendId, timeUs);
        return;
      case "retry":
        for (const { sendId } of event.records)
          getOrCreate(this.sends.firstRetries, sendId, () => ({ timeUs, node, event }));
        return;
      case "end-offset":
        this.reader(node, event.partition).recordEndOffset({ timeUs, node, event });
        return;
      case "final-log":
        this.partition(event.partition).recordFinalLog(event, timeUs);
        return;
      case "hw-checkpoint":
      case "segment-roll":
        return;
      default:
        this.addMilestone(event, node, timeUs);
    }
  }

  send(sendId: number): Send {
    return present(this.sends.get(sendId), "a record's send");
  }

  private addSend({ sendId, topic, probeOf }: SendEvent, node: string, timeUs: number): void {
    assert(sendId === this.sends.count, "send ids must count up from 0");
    const sender =
      this.senders.get(node) ??
      getOrCreate(this.senders, node, () => ({ name: node, topic, pendingCount: 0, endedUs: -1 }));
    sender.pendingCount++;
    this.sends.add(sender, timeUs, probeOf);
  }

  private addSendResult({ sendId, error, partition, offset }: SendResultEvent, timeUs: number): void {
    const send = this.send(sendId);
    assert(send.result === undefined, "a send's callback ran twice");
    this.sends.recordResult(sendId, error, partition, offset, timeUs);
    send.sender.pendingCount--;
  }

  private addMilestone(event: RunEvent, node: string, timeUs: number): void {
    this.milestones.push({ timeUs, node, event });
    this.endUs = timeUs;
    switch (event.kind) {
      case "assignment":
        this.addAssignment(event);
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
      case "position":
        this.reader(node, event.partition).recordMove({ timeUs, node, event });
        return;
      case "consumer-failed":
        this.consumerFailures.set(node, { timeUs, node, event });
        return;
      case "controller-elected":
        this.controller = brokerHost(event.brokerId);
        return;
      case "broker-started":
        this.startedBrokers.add(node);
        return;
      case "broker-registered":
        this.registeredBrokers.add(brokerHost(event.brokerId));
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
    this.topics.set(topic, partitions);
  }

  private addLoadedLogs({ logs }: LogsLoadedEvent, node: string, timeUs: number): void {
    const loaded = new Map(logs.map((log) => [log.partition, log]));
    for (const partition of this.partitions.values()) {
      if (!partition.replicas.has(node)) continue;
      partition.recordLoad(
        node,
        loaded.get(partition.name) ?? { logStartOffset: 0, logEndOffset: 0, highWatermark: 0 },
        timeUs,
      );
    }
  }

  private addProcessDown(node: string, timeUs: number): void {
    const sender = this.senders.get(node);
    if (sender !== undefined) sender.endedUs = timeUs;
    this.senders.delete(node);
    this.consumerFailures.delete(node);
    this.startedBrokers.delete(node);
    for (const partition of this.partitions.values()) {
      if (partition.replicas.has(node)) partition.recordRole(node, undefined, timeUs);
    }
  }

  private reader(consumer: string, name: TopicPartition): ReaderHistory {
    const { readers } = this.partition(name);
    return readers.get(consumer) ?? getOrCreate(readers, consumer, () => new ReaderHistory(consumer));
  }
}
