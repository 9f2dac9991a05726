// Checks and applies the controller's requests, one at a time.

import { assert } from "../../sim/assert.ts";
import type { Task } from "../../sim/task.ts";
import { TaskQueue } from "../../sim/task-queue.ts";
import type { TopicOverrides } from "../config/log-config.ts";
import type {
  ControlRequest,
  ControlResponse,
  PartitionState,
  UpdateMetadataRequest,
} from "../protocol/control-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import { topicOf } from "../protocol/names.ts";
import { unlessExpired, type ZkClient } from "../zookeeper/client.ts";
import { topicConfigPath } from "../zookeeper/paths.ts";
import type { Broker } from "./broker.ts";

function* readTopicOverrides(zk: ZkClient, topics: readonly string[]): Task<[string, TopicOverrides][]> {
  const nodes = yield* zk.getAll<TopicOverrides>(topics.map(topicConfigPath));
  return topics.map((topic, index) => [topic, nodes[index]?.data ?? {}]);
}

export class ControlPlane {
  /** The highest controller epoch seen by this process. */
  private controllerEpoch = 0;
  private readonly queue = new TaskQueue();

  constructor(
    private readonly broker: Broker,
    private readonly zk: ZkClient,
  ) {}

  handle(request: ControlRequest, respond: (response: ControlResponse) => void): void {
    this.queue.put(() => this.process(request, respond));
  }

  private *process(request: ControlRequest, respond: (response: ControlResponse) => void): Task {
    const { api, controllerId, controllerEpoch } = request;
    const error = this.refusal(request);
    if (error === "NONE") {
      const { hosted } = this.broker;
      assert(controllerEpoch >= this.controllerEpoch, "a broker obeyed a deposed controller");
      assert(
        request.brokerEpoch >= hosted.brokerEpoch() || !hosted.environment.switches.brokerEpochs,
        "a broker obeyed a request for its earlier registration",
      );
      this.controllerEpoch = controllerEpoch;
      yield* this.apply(request);
      assert(
        this.refusal({ ...request, controllerEpoch: controllerEpoch - 1 }) !== "NONE",
        "a broker would still obey an earlier controller",
      );
    } else {
      this.broker.hosted.environment.context.emit({
        kind: "control-refused",
        api,
        controllerId,
        controllerEpoch,
        error,
      });
    }
    respond({ api, error });
  }

  private refusal({ brokerEpoch, controllerEpoch }: ControlRequest): ErrorName {
    if (this.broker.hosted.environment.switches.brokerEpochs && brokerEpoch < this.broker.hosted.brokerEpoch())
      return "STALE_BROKER_EPOCH";
    return controllerEpoch < this.controllerEpoch ? "STALE_CONTROLLER_EPOCH" : "NONE";
  }

  private *apply(request: ControlRequest): Task {
    if (request.api === "UpdateMetadata") {
      this.reportRegressions(request);
      this.broker.hosted.metadata.update(request);
      for (const topic of request.deletedTopics) {
        this.broker.forgetTopic(topic);
        this.broker.hosted.environment.dynamicConfig.topics.delete(topic);
      }
      return;
    }
    const names = new Set(request.partitionStates.map(({ partition }) => partition));
    if (request.api === "LeaderAndIsr") yield* this.learnTopics(request.partitionStates);
    for (;;) {
      const locked = [...this.broker.hosted.locked].find(({ name }) => names.has(name));
      if (locked === undefined) break;
      yield* locked.untilUnlocked();
    }
    if (request.api === "LeaderAndIsr") this.broker.replicas.applyStates(request.partitionStates);
    else this.broker.replicas.stopReplicas(request.partitionStates);
  }

  /** Kafka checks only the controller's epoch and the broker's own, so a late request undoes a newer one. */
  private reportRegressions({ partitionStates: states, liveBrokers }: UpdateMetadataRequest): void {
    const { metadata, environment } = this.broker.hosted;
    for (const { partition, topicId, leader, leaderEpoch } of states) {
      const known = metadata.state(partition);
      if (known === undefined || known.topicId !== topicId || known.leaderEpoch <= leaderEpoch) continue;
      const previousEpoch = known.leaderEpoch;
      const droppedBrokerIds = metadata.brokers.flatMap(({ nodeId }) =>
        liveBrokers.some((each) => each.nodeId === nodeId) ? [] : nodeId,
      );
      const facts = { leader, leaderEpoch, previousEpoch, droppedBrokerIds };
      environment.context.emit({ kind: "metadata-regressed", partition, ...facts });
    }
  }

  /** A log cannot be created without its topic's config, which only ZooKeeper has. */
  private *learnTopics(states: readonly PartitionState[]): Task {
    const known = this.broker.hosted.environment.dynamicConfig.topics;
    for (const { partition, topicId } of states) {
      const isRecreated = topicId !== (this.broker.hosted.metadata.state(partition)?.topicId ?? topicId);
      if (isRecreated) known.delete(topicOf(partition));
    }
    const missing = [...new Set(states.map(({ partition }) => topicOf(partition)))].filter(
      (topic) => !known.has(topic),
    );
    for (;;) {
      const overrides = yield* unlessExpired(readTopicOverrides(this.zk, missing));
      for (const [topic, config] of overrides ?? []) if (!known.has(topic)) known.set(topic, config);
      if (overrides !== undefined) return;
      yield* this.zk.untilConnected();
    }
  }
}
