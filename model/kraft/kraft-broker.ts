// A broker on KRaft. Nobody tells it its roles: it reads them from the metadata log, at its own pace, and keeps
// the last that it read for as long as it can read no more. Follows BrokerServer and BrokerMetadataPublisher.

import { assert } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task, wait, within } from "../../sim/task.ts";
import { MS, msToUs, SECOND } from "../../sim/time.ts";
import { Broker } from "../broker/broker.ts";
import { unusualDelayUs } from "../buggify/controller-choices.ts";
import { CLUSTER_DEFAULT } from "../config/dynamic-config.ts";
import type { ClusterAdminRequest, ClusterAdminResponse, NewTopic } from "../protocol/admin-messages.ts";
import { ControllerLink } from "../protocol/controller-link.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { BrokerRecord, PartitionRecord, RemoveTopicRecord } from "../protocol/metadata-records.ts";
import { CONTROLLER_PORT, NO_BROKER, NO_EPOCH, NO_OFFSET, type TopicPartition } from "../protocol/names.ts";
import { AlterIsrWriter } from "../replica/alter-isr-writer.ts";
import { BrokerInvariants } from "./broker-invariants.ts";
import { DirectoryReporter } from "./directory-reporter.ts";
import type { NodeEnvironment } from "./environment.ts";
import { applySettings } from "./image.ts";
import { Lifecycle, type LifecycleHost } from "./lifecycle.ts";
import type { RaftClient } from "./raft-client.ts";

const SHUTDOWN_TIMEOUT_US = 300 * SECOND;
const PROPAGATION_US = 5 * MS;
const FORWARDING_TIMEOUT_US = 60 * SECOND;

export class KRaftBroker implements LifecycleHost {
  appliedOffset = NO_OFFSET;
  private readonly lifecycle: Lifecycle;
  private readonly loader: Timer;
  private readonly brokers = new Map<number, BrokerRecord>();
  private readonly invariants: BrokerInvariants;
  private readonly directoryReporter: DirectoryReporter;
  /** The topics that it has asked the controller to create, and has yet to hear about. */
  private readonly creating = new Set<string>();
  /** It loads its logs with the first metadata, which can be before it has registered. It serves nobody until it is unfenced. */
  broker: Broker | undefined = undefined;
  private isRunning = false;
  /** Whether it acts on what it reads, and how far it has. */
  private isPublishing: boolean;
  private publishedOffset = NO_OFFSET;

  constructor(
    private readonly environment: NodeEnvironment,
    private readonly raft: RaftClient,
  ) {
    this.isPublishing = environment.switches.publishBeforeRegistration && !environment.switches.rolesAwaitRegistration;
    this.invariants = new BrokerInvariants(environment, raft.log);
    this.lifecycle = new Lifecycle(environment, this);
    this.directoryReporter = new DirectoryReporter(environment, this.lifecycle, () => this.findController());
    this.loader = environment.context.timer(() => this.load(), "relay");
  }

  get epochOnRecord(): number {
    return this.brokers.get(this.environment.brokerId)?.brokerEpoch ?? NO_EPOCH;
  }

  findController(): number {
    return this.raft.state.leaderId;
  }

  onCaughtUp(): void {
    assert(
      this.appliedOffset >= this.lifecycle.brokerEpoch,
      "a broker counts as caught up before it has read its registration",
    );
    if (this.isPublishing) return;
    this.isPublishing = true;
    this.load();
    if (!this.environment.switches.publishBeforeRegistration) this.broker?.listen(undefined, false);
  }

  onRunning(): void {
    assert(this.broker !== undefined, "a broker was unfenced before it had loaded its logs");
    this.invariants.running(this.lifecycle.brokerEpoch);
    this.isRunning = true;
    if (this.environment.switches.publishBeforeRegistration) this.broker?.listen(undefined, false);
    this.environment.context.emit({ kind: "broker-started" });
  }

  noticeCommit(): void {
    if (!this.loader.armed) this.loader.setIn(unusualDelayUs(this.environment.context, "late-metadata"));
  }

  /** Of several changes to a partition that come together, it acts only on the last. */
  private load(): void {
    const { log } = this.raft;
    this.appliedOffset = log.highWatermark - 1;
    if (!this.isPublishing) return;
    let changed: Map<TopicPartition, PartitionRecord> | undefined;
    const removals: RemoveTopicRecord[] = [];
    let haveBrokersChanged = false;
    let nextOffset = this.publishedOffset + 1;
    for (const { baseOffset, records } of log.read(this.publishedOffset + 1, log.highWatermark)) {
      assert(baseOffset === nextOffset, "a broker skipped metadata, or applied it twice");
      nextOffset += records.length;
      for (const record of records) {
        if (record.type === "NoOp" && this.broker !== undefined) continue;
        changed ??= new Map();
        if (record.type === "Broker") this.brokers.set(record.brokerId, record);
        if (record.type === "UnregisterBroker") this.brokers.delete(record.brokerId);
        haveBrokersChanged ||= record.type === "Broker" || record.type === "UnregisterBroker";
        applySettings(record, this.environment);
        if (record.type === "Partition") this.noteChange(changed, record);
        if (record.type !== "RemoveTopic") continue;
        removals.push(record);
        for (const [name, { topicId }] of changed) if (topicId === record.topicId) changed.delete(name);
      }
    }
    assert(nextOffset === log.highWatermark, "a broker applied other metadata than is committed");
    assert(nextOffset === this.appliedOffset + 1, "a broker reports another offset than it has applied");
    this.publishedOffset = this.appliedOffset;
    if (changed !== undefined) this.publish([...changed.values()], removals, haveBrokersChanged);
    if (this.broker !== undefined) this.invariants.applied(this.broker);
  }

  /** A broker that has not finished starting just ends, and leaves no mark of a clean shutdown. */
  *shutDown(): Task {
    const { context, config } = this.environment;
    if (!this.isRunning) context.probe("shutdown-before-running");
    if (!this.isRunning || this.broker === undefined) return;
    if (config["controlled.shutdown.enable"])
      yield* within(context, context.nowUs + SHUTDOWN_TIMEOUT_US, this.lifecycle.controlledShutdown());
    this.lifecycle.stop();
    yield* this.broker.shutDown();
  }

  private noteChange(changed: Map<TopicPartition, PartitionRecord>, record: PartitionRecord): void {
    const { context } = this.environment;
    const { partition } = record;
    const unapplied = changed.get(partition);
    if (unapplied !== undefined && this.isRunning)
      context.probe(
        unapplied.leaderEpoch === record.leaderEpoch ? "partition-changes-merged" : "leader-epoch-skipped",
        partition,
      );
    changed.set(partition, record);
  }

  private publish(
    states: readonly PartitionRecord[],
    removals: readonly RemoveTopicRecord[],
    haveBrokersChanged: boolean,
  ): void {
    const { environment, lifecycle } = this;
    this.broker ??= new Broker(environment, {
      createTopic: (topic) => this.forwardCreation(topic),
      administer: (request) => this.administer(request),
      overridesOf: (topic) => wait((resume) => resume(environment.dynamicConfig.topics.get(topic))),
      brokerEpoch: () => lifecycle.brokerEpoch,
      idBlock: () => lifecycle.brokerEpoch,
      isrWriter: (hosted) => new AlterIsrWriter(hosted, () => this.findController()),
    });
    const { hosted, replicas } = this.broker;
    for (const { name, topicId } of removals) {
      this.broker.forgetTopic(name);
      replicas.deleteTopic(name, topicId);
    }
    const { metadata } = hosted;
    let { brokers: liveBrokers, knownBrokerIds } = metadata;
    if (haveBrokersChanged) {
      const unfenced = [...this.brokers.values()]
        .filter(({ fenced }) => !fenced)
        .sort((left, right) => left.brokerId - right.brokerId);
      metadata.unfenced = new Map(unfenced.map((each) => [each.brokerId, each]));
      liveBrokers = unfenced.map(({ brokerId: nodeId, rack }) => ({ nodeId, rack }));
      knownBrokerIds = [...this.brokers.keys()];
    }
    metadata.update({ controllerId: NO_BROKER, liveBrokers, partitionStates: states }, knownBrokerIds);
    if (states.length === 0) return;
    environment.context.emit({ kind: "metadata-applied", offset: this.appliedOffset, states });
    for (const { partition, leader } of this.isRunning ? [] : states)
      if (leader === environment.brokerId) environment.context.probe("starting-broker-reads-leadership", partition);
    const isReversed = states.length > 1 && environment.context.buggify("reversed-metadata");
    replicas.applyDelta(isReversed ? states.toReversed() : states, lifecycle.isStopping);
    for (const state of states) this.directoryReporter.notice(state);
  }

  /** The client is answered at once, and finds the topic when it next asks. */
  private forwardCreation(topic: NewTopic): Task<ErrorName> {
    if (!this.creating.has(topic.name)) {
      this.creating.add(topic.name);
      spawn(this.forward({ api: "CreateTopics", topic }), () => this.creating.delete(topic.name));
    }
    return wait((resume) => resume("UNKNOWN_TOPIC_OR_PARTITION"));
  }

  /**
   * Brokers hear that a change is committed at once or, in older releases, with the next record. An idle cluster may have none,
   * so this has one written. It holds the answer back for a moment, in which every broker that is in touch applies the change.
   */
  private *administer(request: ClusterAdminRequest): Task<ClusterAdminResponse | undefined> {
    const { context, switches } = this.environment;
    const response = yield* this.forward(request);
    if (response?.error !== "NONE" || request.api === "DescribeQuorum" || request.api === "ListPartitionReassignments")
      return response;
    if (!switches.raftAnnouncesCommits)
      yield* this.forward({ api: "IncrementalAlterConfigs", resource: CLUSTER_DEFAULT, changes: {} });
    yield* context.sleep(PROPAGATION_US);
    return response;
  }

  private *forward(change: ClusterAdminRequest): Task<ClusterAdminResponse | undefined> {
    const { context, config } = this.environment;
    const options = { requestTimeoutUs: msToUs(config["controller.socket.timeout.ms"]), port: CONTROLLER_PORT };
    const link = new ControllerLink(context, () => this.findController(), options);
    const response = yield* link.call(change, context.nowUs + FORWARDING_TIMEOUT_US);
    link.close();
    return response;
  }
}
