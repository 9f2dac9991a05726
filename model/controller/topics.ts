// The controller's reactions to new topics and partitions, and to requests to delete a topic.

import { getOrCreate } from "../../sim/collections.ts";
import type { Task } from "../../sim/task.ts";
import type { ConfigResource } from "../config/dynamic-config.ts";
import { logConfig, type TopicOverrides } from "../config/log-config.ts";
import { topicPartition } from "../protocol/names.ts";
import type { Watcher } from "../zookeeper/client.ts";
import { DELETE_TOPICS, TOPICS, type TopicZnode, topicConfigPath, topicPath } from "../zookeeper/paths.ts";
import type { PartitionView } from "./cluster-view.ts";
import type { Term } from "./term.ts";
import type { TopicDeletion } from "./topic-deletion.ts";

export class Topics {
  private readonly watcher: Watcher;

  constructor(
    private readonly term: Term,
    private readonly deletion: TopicDeletion,
  ) {
    this.watcher = this.afterChange(() => this.load());
    term.environment.dynamicConfig.onChange((resource) => term.handler(() => this.reconfigure(resource))());
  }

  /** Reads the topics that the controller does not know yet. Their partitions start out as new. */
  *load(): Task {
    const [topics = [], marked = []] = yield* this.term.zk.childrenOfEach([TOPICS, DELETE_TOPICS], this.watcher);
    for (const topic of topics) {
      if (!this.term.view.topics.has(topic)) yield* this.loadPartitions(topic);
    }
    yield* this.deletion.serve(marked);
  }

  /** A partition that waits for its ISR gets a leader once unclean election is allowed. */
  private *reconfigure({ type, name }: ConfigResource): Task {
    const { view, zk, environment, changes } = this.term;
    const topics = [...view.topics].filter(([topic]) => type === "broker" || topic === name);
    const nodes = yield* zk.getAll<TopicOverrides>(topics.map(([topic]) => topicConfigPath(topic)));
    let isNewlyUnclean = false;
    for (const [index, [, partitions]] of topics.entries()) {
      const config = logConfig(environment.config, nodes[index]?.data ?? {});
      // A topic that only falls back to its brokers' setting starts no election.
      const isTurnedOn =
        type === "broker"
          ? config.uncleanLeaderElectionEnable
          : nodes[index]?.data["unclean.leader.election.enable"] === true;
      for (const partition of partitions) {
        isNewlyUnclean ||= isTurnedOn && !partition.config.uncleanLeaderElectionEnable;
        partition.config = config;
      }
    }
    if (isNewlyUnclean && (type === "broker" || environment.switches.uncleanTopicElectsAtOnce))
      yield* changes.electForLeaderless();
  }

  private *loadPartitions(topic: string): Task {
    const { view, zk, environment } = this.term;
    const assignment = yield* zk.get<TopicZnode>(
      topicPath(topic),
      this.afterChange(() => this.loadPartitions(topic)),
    );
    if (assignment === undefined || view.deleting.has(topic)) return;
    const topicId = assignment.czxid;
    const overrides = yield* zk.get<TopicOverrides>(topicConfigPath(topic));
    const config = logConfig(environment.config, overrides?.data ?? {});
    const known = getOrCreate(view.topics, topic, (): PartitionView[] => []);
    for (const replicas of assignment.data.replicas.slice(known.length)) {
      const addingReplicas = assignment.data.addingReplicas?.[known.length] ?? [];
      const name = topicPartition(topic, known.length);
      const partition: PartitionView = {
        name,
        topic,
        topicId,
        config,
        replicas,
        addingReplicas,
        status: "new",
        leadership: undefined,
      };
      this.term.invariants.stored(partition, replicas);
      known.push(partition);
      view.add(partition);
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
