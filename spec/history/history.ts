// The one stream of observations, indexed as it comes. It is all that the judge sees. The model, real
// services and real Kafka feed it the same events, and it takes nothing from them but those.

import { TOO_LARGE_ERRORS } from "../../model/protocol/errors.ts";
import type { AssignmentEvent, LogStartEvent, LogsLoadedEvent } from "../../model/protocol/events.ts";
import {
  brokerHost,
  isInternal,
  nodeHost,
  type TopicPartition,
  topicOf,
  topicPartition,
} from "../../model/protocol/names.ts";
import { type KafkaRecord, NO_SEND, type RecordBatch } from "../../model/protocol/records.ts";
import { assert, present } from "../../sim/assert.ts";
import { appended, getOrCreate, groupBy, listHas, sameItems } from "../../sim/collections.ts";
import { young } from "../../sim/young.ts";
import type {
  ConsumerFailedEvent,
  EventOf,
  Observation,
  ReadEvent,
  RecordEvent,
  RunEvent,
  SendEvent,
  SendResultEvent,
  Stamp,
  TransactionEvent,
} from "./events.ts";
import { type FaultSpan, spansOf } from "./fault-spans.ts";
import { PartitionHistory } from "./partition-history.ts";
import { type ReaderHistory, readerName } from "./reader-history.ts";
import { type Send, type Sender, SendTable, senderKey } from "./send.ts";

export class History {
  readonly sends = new SendTable();
  /** The partitions of the scenario's topics as they are now; and those with the internal topics' as well. */
  readonly partitions = new Map<TopicPartition, PartitionHistory>();
  readonly allPartitions = new Map<TopicPartition, PartitionHistory>();
  readonly topics = new Map<string, PartitionHistory[]>();
  /** The partitions that the scenario's topics have or had. A topic that is deleted and created again has two sets. */
  readonly lives: PartitionHistory[] = [];
  /** What leaders have appended to the scenario's topics before healing. */
  readonly intake = { records: 0, bytes: 0 };
  /** Every event but those that come with each record, each commit or each timer. */
  readonly milestones: Observation<RunEvent>[] = [];
  /** The producers whose processes are running. */
  readonly senders = new Map<string, Sender>();
  /** The exception that has stopped each running consumer, if any. */
  readonly consumerFailures = new Map<string, Observation<ConsumerFailedEvent>>();
  /** The brokers whose running process has finished starting, and those that ZooKeeper lists or KRaft has unfenced. */
  readonly startedBrokers = new Set<string>();
  readonly registeredBrokers = new Set<string>();
  /** The servers that will never start again. */
  readonly removedServers = new Set<string>();
  /** By consumer. */
  readonly firstSubscribedUs = new Map<string, number>();
  /** The most that have been registered at once. */
  brokerCount = 0;
  /** The winner of the latest controller election. */
  controller: string | undefined = undefined;
  /** The voters that last said that they neither lead nor follow. */
  readonly votersAstray = new Set<string>();
  /** The latest milestone. At the end of a run, that is the end. */
  end: Stamp = { id: -1, timeUs: 0 };
  /** When the faults were ended, or -1. */
  healedUs = -1;
  /** How many events there have been, and so the id of the next. */
  eventCount = 0;
  private readonly internalTopics = new Map<string, PartitionHistory[]>();
  private readonly restartingBrokers = new Set<string>();
  /** The hosts that have lost a producer with their process. */
  private readonly writers = new Set<string>();
  private readonly mismatches = new Set<string>();
  private readonly readerNames = new Map<string, string>();
  /** When each group last had a new generation or lost a member. */
  private readonly groupChangesUs = new Map<string, number>();
  /** The partitions of deleted topics. On KRaft their replicas go on until they hear of that. */
  private readonly deleted = new Map<TopicPartition, PartitionHistory>();
  /** The first `indexedCount` milestones, by kind. */
  private readonly byKind = new Map<string, Observation[]>();
  private indexedCount = 0;
  private logStarts:
    | { readonly endId: number; readonly byPartition: Map<TopicPartition | undefined, Observation<LogStartEvent>[]> }
    | undefined = undefined;
  private spans: { readonly endId: number; readonly spans: readonly FaultSpan[] } | undefined = undefined;

  /** Builds a history from a list of events, such as a trace's. */
  static of(observations: Iterable<Omit<Observation<RunEvent>, "id">>): History {
    const history = new History();
    for (const { event, node, timeUs } of observations) history.add(event, node, timeUs);
    return history;
  }

  get endUs(): number {
    return this.end.timeUs;
  }

  /** The `lives`, and the partitions of the internal topics. */
  get logs(): PartitionHistory[] {
    return this.lives.concat(...this.internalTopics.values());
  }

  partition(name: TopicPartition): PartitionHistory {
    return this.allPartitions.get(name) ?? getOrCreate(this.allPartitions, name, this.newPartition);
  }

  /** A topic that does not exist now has none. It may be an internal one. */
  partitionsOf(...topics: readonly string[]): PartitionHistory[] {
    const partitions: PartitionHistory[] = [];
    for (const topic of topics)
      for (const partition of this.topics.get(topic) ?? this.internalTopics.get(topic) ?? [])
        partitions.push(partition);
    return partitions;
  }

  livesOf(...topics: readonly string[]): PartitionHistory[] {
    return this.deleted.size === 0
      ? this.partitionsOf(...topics)
      : this.lives.filter(({ name }) => listHas(topics, topicOf(name)));
  }

  /** Each life of one partition, oldest first. */
  livesNamed(name: TopicPartition): PartitionHistory[] {
    const lives: PartitionHistory[] = [];
    for (let life = this.allPartitions.get(name) ?? this.deleted.get(name); life; life = life.predecessor)
      if (life.creation !== undefined) lives.unshift(life);
    return lives;
  }

  /** The partition that a send was appended to or, failing that, meant for. */
  partitionOf(send: Send): PartitionHistory | undefined {
    let partition = send.log ?? this.allPartitions.get(send.partition ?? "") ?? this.deleted.get(send.partition ?? "");
    while (send.log === undefined && partition?.predecessor && (partition.creation?.timeUs ?? this.endUs) > send.sentUs)
      partition = partition.predecessor;
    return partition;
  }

  /** The reader that a consumer is, or is a member of. */
  readerOf(consumer: string): string {
    return this.readerNames.get(consumer) ?? consumer;
  }

  /** The milestones of one kind, in order. */
  all<Kind extends RunEvent["kind"]>(kind: Kind): readonly Observation<EventOf<Kind, RunEvent>>[] {
    for (; this.indexedCount < this.milestones.length; this.indexedCount++) {
      const milestone = this.milestones[this.indexedCount] as Observation;
      getOrCreate(this.byKind, milestone.event.kind, (): Observation[] => []).push(milestone);
    }
    return (this.byKind.get(kind) ?? []) as Observation<EventOf<Kind, RunEvent>>[];
  }

  /** The offset below which clients had had the partition's records deleted, by the event with this id. */
  requestedLogStart(name: TopicPartition, untilId = this.eventCount): number {
    const topic = topicOf(name);
    const sinceId =
      this.all("topic-deleted").findLast(({ id, event }) => id < untilId && event.topic === topic)?.id ?? 0;
    const last = this.all("log-start").findLast(
      ({ id, event }) => event.isRequested && event.partition === name && id > sinceId && id <= untilId,
    );
    return last?.event.offset ?? 0;
  }

  /** The rises of the partition's log start that retention or DeleteRecords accounts for. */
  expiries(name: TopicPartition | undefined): Observation<LogStartEvent>[] {
    const all = this.all("log-start");
    if (this.logStarts?.endId !== this.end.id)
      this.logStarts = { endId: this.end.id, byPartition: groupBy(all, ({ event }) => event.partition) };
    const lives = name === undefined || isInternal(name) ? [] : this.livesNamed(name);
    const own = this.logStarts.byPartition.get(name) ?? [];
    return own.filter(({ id }) => !lives.some((life) => life.unfoundedStartIds.has(id)));
  }

  /** When each fault was in force. */
  get faultSpans(): readonly FaultSpan[] {
    if (this.spans?.endId !== this.end.id)
      this.spans = { endId: this.end.id, spans: spansOf(this.all("fault-start"), this.all("fault-end"), this.endUs) };
    return this.spans.spans;
  }

  /** Whether the host had a process just before this event. */
  isRunning(host: string, id: number): boolean {
    const last = (kind: "process-start" | "process-down"): number =>
      this.all(kind).findLast((each) => each.node === host && each.id < id)?.id ?? -1;
    return last("process-start") >= last("process-down");
  }

  /** Whether a controller found, between these events, that the broker had not stopped cleanly. */
  hadUncleanShutdown(brokerId: number, sinceId: number, untilId: number): boolean {
    return this.all("unclean-shutdown").some(
      ({ id, event }) => event.brokerId === brokerId && id > sinceId && id < untilId,
    );
  }

  send(sendId: number): Send {
    return present(this.sends.get(sendId), "a record's send");
  }

  add(event: RunEvent, node: string, timeUs: number): void {
    const id = this.eventCount++;
    switch (event.kind) {
      case "append":
        this.logOn(node, event.partition).recordAppend(node, event, id, timeUs);
        if (event.asLeader && this.healedUs < 0) this.addIntake(event.batches);
        return;
      case "high-watermark":
        this.logOn(node, event.partition).recordHighWatermark(node, event.offset, id, timeUs);
        return;
      case "send":
        this.addSend(event, node, id, timeUs);
        return;
      case "send-result":
        this.addSendResult(event, id, timeUs);
        return;
      case "read":
        this.readerAt(node, event.partition, event).recordRead(node, event, id, timeUs);
        return;
      case "pass":
        this.readerAt(node, event.partition).recordPass(event.offset);
        return;
      case "store": {
        const { consumer, partition, offset, sendId } = event;
        const { stores } = this.readerAt(consumer, partition, event);
        stores.reader = event.reader;
        stores.add(consumer, offset, sendId, id, timeUs);
        return;
      }
      case "offset-commit":
        this.groupAt(event.group, event.partition).recordCommit({ id, timeUs, node, event });
        return;
      case "commit-answered": {
        const [answer, changedUs] = [{ id, timeUs, node, event }, this.groupChangesUs.get(event.group) ?? -1];
        for (const { partition, offset } of event.offsets)
          this.groupAt(event.group, partition).recordAnswer(answer, offset, changedUs);
        return;
      }
      case "offsets-fetched":
        for (const { partition, offset } of event.offsets) {
          const served = { kind: "offset-served", group: event.group, partition, offset } as const;
          const reader = this.groupAt(event.group, partition);
          reader.servedOffsets = appended(reader.servedOffsets, { id, timeUs, node, event: served });
        }
        return;
      case "transaction":
        this.addTransactionStep({ id, timeUs, node, event });
        return;
      case "transaction-state":
        if (event.fence !== undefined) this.addMilestone({ id, timeUs, node, event });
        return;
      case "retry":
        this.addBatchEvent("record-retried", { id, timeUs, node }, event);
        return;
      case "produce-refused":
        this.addBatchEvent("record-refused", { id, timeUs, node }, event);
        // A coordinator's record has no send to keep this with.
        if (isInternal(event.partition) && TOO_LARGE_ERRORS.includes(event.error))
          this.addMilestone({ id, timeUs, node, event });
        return;
      case "sequence-misused":
        this.addBatchEvent("record-misnumbered", { id, timeUs, node }, { ...event, error: "NONE" });
        return;
      case "end-offset":
        this.answeredFrom(event).recordEndOffset({ id, timeUs, node, event });
        return;
      case "compact":
        this.logOn(node, event.partition).recordCompaction(event.records);
        this.logOn(node, event.partition).recordRemovedMarkers(node, event.markerOffsets ?? []);
        return;
      case "final-log":
        this.partition(event.partition).recordFinalLog({ id, timeUs, node, event });
        return;
      case "query":
      case "metadata-applied":
      case "hw-checkpoint":
      case "segment-roll":
        return;
      case "unsupported-version": {
        // The sender tries again for as long as it runs, and one of these says it all until some server is changed.
        const key = `${event.sender} ${event.receiver} ${event.api}`;
        if (!this.mismatches.has(key)) this.addMilestone({ id, timeUs, node, event });
        this.mismatches.add(key);
        return;
      }
      default:
        this.addMilestone({ id, timeUs, node, event });
    }
  }

  /** To be called when milestones have been taken out. */
  protected reindex(): void {
    this.byKind.clear();
    this.logStarts = undefined;
    this.indexedCount = 0;
  }

  private readonly newPartition = young((name: TopicPartition): PartitionHistory => {
    const partition = new PartitionHistory(name, this.sends, this.restartingBrokers);
    partition.predecessor = this.deleted.get(name);
    return partition;
  });

  /** The latest life of the partition in which the broker could have given this answer, which may have been on its way since. */
  private answeredFrom({ brokerId, partition, offset }: Extract<RunEvent, { kind: "end-offset" }>): PartitionHistory {
    const host = brokerHost(brokerId);
    const current = this.logOn(host, partition);
    for (let life: PartitionHistory | undefined = current; life; life = life.predecessor)
      if (life.leaderships.some(({ node, highWatermark }) => node === host && highWatermark >= offset)) return life;
    return current;
  }

  /** The life of the partition to which this broker's log belongs. */
  private logOn(node: string, name: TopicPartition): PartitionHistory {
    for (let old = this.deleted.size === 0 ? undefined : this.deleted.get(name); old; old = old.predecessor)
      if (old.replicas.get(node)?.hasLog) return old;
    return this.partition(name);
  }

  /** A retry can put one record in two lives of a topic, so its offset says which was read. A deposed leader's copy may share it, uncommitted. */
  private readerAt(
    consumer: string,
    name: TopicPartition,
    event?: Partial<Pick<ReadEvent, "sendId" | "offset" | "reader">>,
  ): ReaderHistory {
    const send = this.deleted.size > 0 && this.deleted.has(name) ? this.sends.get(event?.sendId) : undefined;
    const copies = send?.appends.filter(({ offset }) => offset === event?.offset);
    const committed = copies?.findLast(({ offset, partition }) => offset < partition.committedEndOffset);
    const log = (committed ?? copies?.at(-1))?.partition;
    return (log ?? this.partition(name)).reader(event?.reader ?? this.readerOf(consumer));
  }

  private groupAt(group: string, name: TopicPartition): ReaderHistory {
    return this.partition(name).reader(readerName("", group));
  }

  private addSend(event: SendEvent, node: string, id: number, timeUs: number): void {
    assert(event.sendId === this.sends.count, "send ids must count up from 0");
    const sender = this.senderOf(node, event.producer);
    sender.pendingCount++;
    this.sends.add(sender, event, id, timeUs);
  }

  private senderOf(node: string, producer: number | undefined): Sender {
    const key = senderKey(node, producer);
    return (
      this.senders.get(key) ??
      getOrCreate(this.senders, key, () => ({
        name: node,
        key,
        pendingCount: 0,
        end: undefined,
        transaction: undefined,
      }))
    );
  }

  private addTransactionStep(observation: Observation<TransactionEvent>): void {
    const { step, producer } = observation.event;
    const sender = this.senderOf(observation.node, producer);
    if (step === "begin") {
      sender.transaction = {
        sender,
        begin: observation,
        sendIds: [],
        firstCall: undefined,
        lastCall: undefined,
        wasCommitAsked: false,
        outcome: undefined,
        outcomeUs: -1,
        producerId: -1,
      };
      this.sends.transactions.push(sender.transaction);
    }
    const transaction = present(sender.transaction, "the transaction");
    if (step === "commit" || step === "abort") {
      transaction.firstCall ??= observation;
      transaction.lastCall = observation;
      transaction.wasCommitAsked ||= step === "commit";
    } else if (step === "committed" || step === "aborted") {
      transaction.outcome = step;
      transaction.outcomeUs = observation.timeUs;
      sender.transaction = undefined;
    }
  }

  private addSendResult(event: SendResultEvent, id: number, timeUs: number): void {
    const send = this.send(event.sendId);
    assert(send.result === undefined, "a send's callback ran twice");
    this.sends.recordResult(event, id, timeUs);
    send.sender.pendingCount--;
  }

  private addBatchEvent(
    kind: RecordEvent["kind"],
    { id, timeUs, node }: Omit<Observation, "event">,
    batch: Pick<RecordEvent, "partition" | "error" | "lastKnownOffset"> & {
      readonly records: readonly Pick<KafkaRecord, "sendId">[];
    },
  ): void {
    const { partition, error, lastKnownOffset, records } = batch;
    for (const { sendId } of records)
      if (sendId >= 0)
        this.sends.recordBatchEvent({ id, timeUs, node, event: { kind, partition, sendId, error, lastKnownOffset } });
  }

  private addMilestone(observation: Observation<RunEvent>): void {
    const { node, event, timeUs } = observation;
    const withEvent = <Event extends RunEvent>(_event: Event): Observation<Event> => observation as Observation<Event>;
    this.milestones.push(observation);
    this.end = observation;
    switch (event.kind) {
      case "assignment":
        this.addAssignment(withEvent(event));
        return;
      case "fault-start":
        for (const partition of event.spec.do === "delete-topic" ? this.partitionsOf(event.spec.topic ?? "") : [])
          partition.deletionRequest = observation;
        return;
      case "topic-deleted":
        this.addDeletion(event.topic, observation);
        return;
      case "config-changed":
        for (const partition of event.resource.type === "topic" ? this.partitionsOf(event.resource.name) : [])
          partition.config = event.config;
        return;
      case "reinstalled":
        this.mismatches.clear();
        return;
      case "server-removed":
        this.removedServers.add(node);
        for (const partition of event.isDestroyed ? this.logsOn(node) : [])
          partition.recordLoad(observation, undefined);
        return;
      case "partition-state":
        this.partition(event.partition).recordState(withEvent(event));
        return;
      case "starts-out-of-sync":
        this.partition(event.partition).recordStartingLag(withEvent(event));
        return;
      case "become-leader":
      case "become-follower":
        this.logOn(node, event.partition).recordRole(withEvent(event));
        return;
      case "truncate":
        this.logOn(node, event.partition).recordTruncation(withEvent(event));
        return;
      case "log-start":
        this.logOn(node, event.partition).recordLogStart(withEvent(event));
        return;
      case "replica-deleted":
        this.logOn(node, event.partition).recordReplicaDeletion(observation);
        return;
      case "logs-loaded":
        this.addLoadedLogs(withEvent(event));
        return;
      case "subscribe":
        this.readerNames.set(node, readerName(node, event.group));
        if (!this.firstSubscribedUs.has(node)) this.firstSubscribedUs.set(node, timeUs);
        return;
      case "group-stable":
      case "member-removed":
        this.groupChangesUs.set(event.group, timeUs);
        return;
      case "phase":
        if (event.phase === "heal") this.addHealing(timeUs);
        if (event.phase === "end") for (const partition of this.logs) partition.recordEnd(observation);
        return;
      case "position":
        this.readerAt(node, event.partition, event).recordMove(withEvent(event));
        return;
      case "consumer-failed":
        this.consumerFailures.set(node, withEvent(event));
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
        this.restartingBrokers.delete(node);
        return;
      case "broker-registered":
        this.brokerCount = Math.max(this.brokerCount, this.registeredBrokers.add(brokerHost(event.brokerId)).size);
        return;
      case "broker-unregistered":
        this.registeredBrokers.delete(brokerHost(event.brokerId));
        return;
      case "process-down":
        this.addProcessDown(observation);
        return;
      default:
        return;
    }
  }

  private addHealing(timeUs: number): void {
    this.healedUs = timeUs;
    for (const partition of this.allPartitions.values())
      for (const brokerId of partition.startingLaggards.keys()) partition.endStartingLag(brokerId, timeUs);
  }

  private addAssignment(observation: Observation<AssignmentEvent>): void {
    const { topic, replicas, config } = observation.event;
    const partitions = replicas.map((assignment, index) =>
      Object.assign(this.partition(topicPartition(topic, index)), { assignment, config }),
    );
    for (const partition of partitions) {
      const { assignment: replicas, assignments } = partition;
      if (!sameItems(replicas, assignments.at(-1)?.replicas ?? []))
        partition.assignments = appended(assignments, { observation, replicas });
      partition.replicationFactor = Math.min(partition.replicationFactor, partition.assignment.length);
      if (partition.creation !== undefined) continue;
      partition.creation = observation;
      if (isInternal(topic)) continue;
      this.partitions.set(partition.name, partition);
      this.lives.push(partition);
    }
    (isInternal(topic) ? this.internalTopics : this.topics).set(topic, partitions);
  }

  private addDeletion(topic: string, deletion: Observation): void {
    for (const partition of this.partitionsOf(topic)) {
      partition.deletion = deletion;
      this.deleted.set(partition.name, partition);
      this.partitions.delete(partition.name);
      this.allPartitions.delete(partition.name);
    }
    this.topics.delete(topic);
  }

  private addIntake(batches: readonly RecordBatch[]): void {
    const { intake } = this;
    for (const { records, sizeBytes } of batches) {
      if (records[0]?.sendId === NO_SEND) continue;
      intake.records += records.length;
      intake.bytes += sizeBytes;
    }
  }

  private logsOn(node: string): PartitionHistory[] {
    const names = new Set([...this.allPartitions.keys(), ...this.deleted.keys()]);
    return Array.from(names, (name) => this.logOn(node, name)).filter(({ replicas }) => replicas.has(node));
  }

  private addLoadedLogs(load: Observation<LogsLoadedEvent>): void {
    const loaded = new Map(load.event.logs.map((log) => [log.partition, log]));
    for (const partition of this.logsOn(load.node)) partition.recordLoad(load, loaded.get(partition.name));
  }

  private addProcessDown(observation: Observation): void {
    const { node } = observation;
    for (const [key, sender] of this.senders) {
      if (sender.name !== node) continue;
      sender.end = observation;
      this.writers.add(node);
      this.senders.delete(key);
    }
    this.consumerFailures.delete(node);
    const isClient = this.readerNames.has(node) || this.writers.has(node);
    for (const partition of isClient ? [] : this.logsOn(node)) partition.recordProcessDown(observation);
    if (this.startedBrokers.delete(node)) this.restartingBrokers.add(node);
  }
}
