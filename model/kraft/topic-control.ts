// What the active controller does for an operator: new and deleted topics, new partitions, reassignments and elections.

import { placeStriped } from "../admin/striped-placement.ts";
import {
  type ElectLeadersRequest,
  type NewTopic,
  type TopicAssignment,
  uncleanElectionError,
  withDefaultSizes,
} from "../protocol/admin-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { AdminRequest } from "../protocol/kraft-messages.ts";
import { NO_BROKER, type TopicPartition, topicPartition } from "../protocol/names.ts";
import type { ReplicationControl } from "./replication-control.ts";
import type { ControllerTerm } from "./term.ts";

type TopicRequest = Exclude<AdminRequest, { api: "IncrementalAlterConfigs" | "UpdateFeatures" | "UnregisterBroker" }>;

export class TopicControl {
  constructor(
    private readonly term: ControllerTerm,
    private readonly replication: ReplicationControl,
  ) {}

  handle(request: TopicRequest): ErrorName {
    switch (request.api) {
      case "CreateTopics":
        return this.createTopic(request.topic);
      case "DeleteTopics":
        return this.deleteTopic(request.topic);
      case "CreatePartitions":
        return this.addPartitions(request.topic, request.count);
      case "AlterPartitionReassignments":
        return (
          Object.entries(request.targets)
            .map(([name, target]) => this.reassign(name, target))
            .find((error) => error !== "NONE") ?? "NONE"
        );
      case "ElectLeaders":
        return this.electLeaders(request);
    }
  }

  private electLeaders({ electionType, partitions: names }: ElectLeadersRequest): ErrorName {
    const partitions = names.flatMap((name) => this.term.image.partitions.get(name) ?? []);
    if (electionType === "preferred") {
      this.replication.electPreferred(partitions);
      return "NONE";
    }
    const leaderless = partitions.filter(({ leader }) => leader === NO_BROKER);
    const elected = leaderless.map((partition) => this.replication.change(partition, { election: "unclean" }));
    return uncleanElectionError(leaderless.length, elected.filter(({ leader }) => leader === NO_BROKER).length);
  }

  private createTopic(topic: NewTopic): ErrorName {
    const { term } = this;
    const { name, partitions, replicas, config } = withDefaultSizes(topic, term.environment.config);
    if (term.image.topics.has(name)) return "TOPIC_ALREADY_EXISTS";
    const assignment = typeof replicas === "number" ? this.place(name, partitions, replicas) : replicas;
    if (assignment === undefined) return "INVALID_REPLICATION_FACTOR";
    if (!this.canLead(assignment)) return "INVALID_REPLICA_ASSIGNMENT";
    term.write({ type: "Topic", name, topicId: term.image.lastTopicId + 1, config });
    this.writePartitions(name, 0, assignment);
    return "NONE";
  }

  /** It waits for no replica. A broker that is down deletes its own when it next reads the log. */
  private deleteTopic(name: string): ErrorName {
    const { term } = this;
    const topicId = term.image.topics.get(name)?.topicId;
    if (!term.environment.config["delete.topic.enable"]) return "TOPIC_DELETION_DISABLED";
    if (topicId === undefined) return "UNKNOWN_TOPIC_OR_PARTITION";
    term.write({ type: "RemoveTopic", name, topicId });
    return "NONE";
  }

  private addPartitions(topic: string, total: number): ErrorName {
    const { partitions = [] } = this.term.image.topics.get(topic) ?? {};
    if (partitions[0] === undefined) return "UNKNOWN_TOPIC_OR_PARTITION";
    if (total <= partitions.length) return "INVALID_PARTITIONS";
    const assignment = this.place(topic, total - partitions.length, partitions[0].replicas.length);
    if (assignment === undefined) return "INVALID_REPLICATION_FACTOR";
    this.writePartitions(topic, partitions.length, assignment);
    return "NONE";
  }

  /** A move replaces one that is under way. As in Kafka, it keeps that one's lists where its own would be empty. */
  private reassign(name: TopicPartition, target: readonly number[]): ErrorName {
    const partition = this.term.image.partitions.get(name);
    if (partition === undefined) return "UNKNOWN_TOPIC_OR_PARTITION";
    if (!target.every((id) => this.term.image.brokers.has(id))) return "INVALID_REPLICA_ASSIGNMENT";
    const lacking = (ids: readonly number[], other: readonly number[]): number[] =>
      ids.filter((id) => !other.includes(id)).sort((left, right) => left - right);
    const [removingReplicas, addingReplicas] = [
      lacking(partition.replicas, target),
      lacking(target, partition.replicas),
    ];
    this.replication.change(partition, {
      election: "online",
      replicas: [...target, ...removingReplicas],
      directories: this.replication.directoriesOf(addingReplicas, partition.directories),
      ...(removingReplicas.length > 0 && { removingReplicas }),
      ...(addingReplicas.length > 0 && { addingReplicas }),
    });
    return "NONE";
  }

  /** Fenced brokers count, though they lead nothing. Those that are stopping do not. */
  private place(topic: string, partitionCount: number, replicationFactor: number): TopicAssignment | undefined {
    const { image, environment } = this.term;
    const usable = [...image.brokers.values()].filter(
      ({ fenced, inControlledShutdown }) => fenced || !inControlledShutdown,
    );
    if (replicationFactor > usable.length || usable.every(({ fenced }) => fenced)) return undefined;
    return placeStriped(usable, partitionCount, replicationFactor, environment.context.random(`placement of ${topic}`));
  }

  private canLead(assignment: TopicAssignment): boolean {
    return assignment.every((replicas) => replicas.some((id) => this.term.image.isActive(id)));
  }

  private writePartitions(topic: string, firstIndex: number, assignment: TopicAssignment): void {
    const { term } = this;
    const { topicId } = term.image.topicOf(topicPartition(topic, 0));
    for (const [index, replicas] of assignment.entries()) {
      const isr = replicas.filter((id) => term.image.isActive(id));
      term.write({
        type: "Partition",
        partition: topicPartition(topic, firstIndex + index),
        topicId,
        replicas,
        removingReplicas: [],
        addingReplicas: [],
        leader: isr[0] as number,
        isr,
        elr: term.environment.switches.eligibleLeaderReplicas ? [] : undefined,
        lastKnownLeader: NO_BROKER,
        directories: this.replication.directoriesOf(replicas, {}),
        leaderEpoch: 0,
        partitionEpoch: 0,
        controllerEpoch: term.leader.epoch,
      });
    }
  }
}
