// Reports each change in the metadata log as an event, once, when it is first committed. The controller
// that wrote it may have gone by then, and the one that commits it cannot know what has been reported.

import { present } from "../../sim/assert.ts";
import { sameItems } from "../../sim/collections.ts";
import type { LeaderAndIsr } from "../protocol/control-messages.ts";
import type { ModelContext } from "../protocol/events.ts";
import type { MetadataBatch, PartitionRecord } from "../protocol/metadata-records.ts";
import { topicOf } from "../protocol/names.ts";
import { MetadataImage } from "./image.ts";

export class Announcer {
  private readonly image = new MetadataImage();

  private readonly untold: (readonly [controllerEpoch: number, batch: MetadataBatch])[] = [];

  /** A node may exit as it applies what it has just committed. The next to commit anything then tells of it. */
  announce(context: ModelContext, controllerEpoch: number, batch: MetadataBatch): void {
    this.untold.push([controllerEpoch, batch]);
    if (context.alive) for (const [epoch, each] of this.untold.splice(0)) this.tell(context, epoch, each);
  }

  private tell(context: ModelContext, controllerEpoch: number, { records }: MetadataBatch): void {
    const { image } = this;
    const reassigned = new Set<string>();
    const events: Parameters<ModelContext["emit"]>[0][] = [];
    const flush = (): void => {
      const topics = [...reassigned].map((topic) => ({ topic, ...present(image.topics.get(topic), "a topic") }));
      for (const { topic, config, partitions } of topics.sort((left, right) => left.topicId - right.topicId))
        context.emit({ kind: "assignment", topic, replicas: partitions.map(({ replicas }) => replicas), config });
      for (const event of events.splice(0)) context.emit(event);
      reassigned.clear();
    };
    for (const record of records) {
      if (record.type === "Broker" && record.fenced !== (image.brokers.get(record.brokerId)?.fenced ?? true))
        events.push({ kind: record.fenced ? "broker-unregistered" : "broker-registered", brokerId: record.brokerId });
      if (record.type === "UnregisterBroker" && image.brokers.get(record.brokerId)?.fenced === false)
        events.push({ kind: "broker-unregistered", brokerId: record.brokerId });
      if (record.type === "Config" && record.resource.type !== "group")
        events.push({ kind: "config-changed", resource: record.resource, config: record.config });
      if (record.type === "FeatureLevel") events.push({ kind: "features-changed", levels: record.levels });
      if (record.type === "RemoveTopic") {
        // What the batch did to the topic before this belongs to the life that ends here.
        flush();
        context.emit({ kind: "topic-deleted", topic: record.name });
      }
      if (record.type === "Partition") {
        const { partition, partitionEpoch } = record;
        const before = image.partitions.get(partition);
        if (!sameItems(record.replicas, before?.replicas ?? [])) reassigned.add(topicOf(partition));
        const [state, previous] = [stateOf(record, controllerEpoch), before && stateOf(before, before.controllerEpoch)];
        events.push({ kind: "partition-state", partition, state, previous, partitionEpoch, writer: context.name });
      }
      image.replay(record);
    }
    flush();
  }
}

function stateOf(
  { leader, leaderEpoch, isr, elr, lastKnownLeader }: PartitionRecord,
  controllerEpoch: number,
): LeaderAndIsr {
  return { leader, leaderEpoch, isr, controllerEpoch, elr, lastKnownLeader };
}
