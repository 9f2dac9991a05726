// The controller's reactions to new topics and new partitions.

import { getOrCreate } from "../../sim/collections.ts";
import type { Task } from "../../sim/task.ts";
import { logConfig, type TopicOverrides } from "../config/log-config.ts";
import { topicPartition } from "../protocol/names.ts";
import { TOPICS, type TopicAssignment, topicConfigPath, topicPath } from "../zookeeper/paths.ts";
import type { PartitionView } from "./cluster-view.ts";
import type { Term } from "./term.ts";

export class Topics {
  constructor(private readonly term: Term) {}

  /** Reads the topics that the controller does not know yet. Their partitions start out as new. */
  *load(): Task {
    const topics = yield* this.term.zk.children(
      TOPICS,
      this.afterChange(() => this.load()),
    );
    for (const topic of topics) {
      if (!this.term.view.topics.has(topic)) yield* this.loadPartitions(topic);
    }
  }

  private *loadPartitions(topic: string): Task {
    const { view, zk, environment } = this.term;
    const assignment = yield* zk.get<TopicAssignment>(
      topicPath(topic),
      this.afterChange(() => this.loadPartitions(topic)),
    );
    const overrides = yield* zk.get<TopicOverrides>(topicConfigPath(topic));
    const config = logConfig(environment.config, overrides?.data ?? {});
    const known = getOrCreate(view.topics, topic, (): PartitionView[] => []);
    for (const replicas of assignment?.data.slice(known.length) ?? []) {
      const name = topicPartition(topic, known.length);
      const partition: PartitionView = { name, topic, config, replicas, status: "new", leadership: undefined };
      known.push(partition);
      view.partitions.set(name, partition);
    }
  }

  private afterChange(reload: () => Task): () => void {
    return this.term.handler(() => this.catchUp(reload));
  }

  private *catchUp(reload: () => Task): Task {
    yield* reload();
    yield* this.term.changes.initializeNew();
  }
}
