// Deletes the topics that operators have marked. A topic's znodes go only when every replica has been
// deleted, so a broker that is down holds the deletion up. Follows TopicDeletionManager.

import type { Task } from "../../sim/task.ts";
import { SECOND } from "../../sim/time.ts";
import { ANY_VERSION } from "../zookeeper/messages.ts";
import { deleteTopicPath, statePath, topicConfigPath, topicPath } from "../zookeeper/paths.ts";
import type { PartitionView } from "./cluster-view.ts";
import type { Term } from "./term.ts";

const RECHECK_US = 1 * SECOND;

export class TopicDeletion {
  /** The brokers that have yet to delete their replicas of each topic. */
  private readonly holders = new Map<string, Set<number>>();

  constructor(
    private readonly term: Term,
    private readonly isReassigning: (partition: PartitionView) => boolean,
  ) {}

  *serve(topics: readonly string[]): Task {
    const { view, environment } = this.term;
    for (const topic of topics.filter((each) => !view.deleting.has(each))) {
      const partitions = view.topics.get(topic);
      if (partitions === undefined || !environment.config["delete.topic.enable"]) {
        yield* this.deleteZnodes([deleteTopicPath(topic)]);
      } else if (partitions.some(this.isReassigning)) {
        environment.context.after(
          RECHECK_US,
          this.term.handler(() => this.serveIfMarked(topic)),
        );
      } else {
        this.start(topic, partitions);
      }
    }
  }

  resumeFor(brokerIds: readonly number[]): void {
    for (const [topic, holders] of this.holders)
      for (const brokerId of brokerIds) if (holders.has(brokerId)) this.ask(brokerId, topic);
  }

  private *serveIfMarked(topic: string): Task {
    if (yield* this.term.zk.get(deleteTopicPath(topic))) yield* this.serve([topic]);
  }

  /** From here on the topic has no elections, and brokers tell clients that it does not exist. */
  private start(topic: string, partitions: readonly PartitionView[]): void {
    const { view, messenger } = this.term;
    const holders = new Set(partitions.flatMap(({ replicas }) => replicas));
    view.deleting.add(topic);
    for (const { name } of partitions) view.partitions.delete(name);
    this.holders.set(topic, holders);
    messenger.sendMetadata([]);
    for (const brokerId of holders) this.ask(brokerId, topic);
  }

  private ask(brokerId: number, topic: string): void {
    const { view, messenger } = this.term;
    const holders = this.holders.get(topic);
    const own = (view.topics.get(topic) ?? []).filter(({ replicas }) => replicas.includes(brokerId));
    messenger.deleteReplicas(
      brokerId,
      own,
      this.term.handler(() => this.noteDeleted(topic, holders, brokerId)),
    );
  }

  private *noteDeleted(topic: string, holders: Set<number> | undefined, brokerId: number): Task {
    if (!holders?.delete(brokerId) || holders.size > 0) return;
    const { view } = this.term;
    const states = (view.topics.get(topic) ?? []).map(({ name }) => statePath(name));
    yield* this.deleteZnodes([...states, topicConfigPath(topic), topicPath(topic), deleteTopicPath(topic)]);
    this.holders.delete(topic);
    view.topics.delete(topic);
    view.deleting.delete(topic);
  }

  private *deleteZnodes(paths: readonly string[]): Task {
    yield* this.term.store.write(paths.map((path) => ({ op: "delete", path, version: ANY_VERSION })));
  }
}
