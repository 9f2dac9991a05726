// KIP-794: what a producer does when `partitioner.class` is not set. Records without a key stay on a partition
// for `batch.size` bytes, and then move to a random one, more likely one with a short queue. Follows BuiltInPartitioner.

import type { Random } from "../../sim/random.ts";
import type { PartitionInfo, TopicInfo } from "../client/cluster-metadata.ts";
import type { ProducerConfig } from "../config/settings.ts";
import type { KafkaRecord } from "../protocol/records.ts";
import type { Accumulator } from "./accumulator.ts";
import { partitionForKey } from "./partitioners.ts";
import type { ProducerBatch } from "./producer-batch.ts";

export class BuiltInPartitioner {
  private readonly stints = new Map<string, { index: number; producedBytes: number }>();

  constructor(
    private readonly config: ProducerConfig,
    private readonly accumulator: Accumulator,
    private readonly random: Random,
  ) {}

  partition(name: string, topic: TopicInfo, record: KafkaRecord): number {
    if (record.key !== null && !this.config["partitioner.ignore.keys"])
      return partitionForKey(record.key, topic.partitions.length);
    const hasOpenBatch = (index: number): boolean => this.queued(topic, index).at(-1)?.isFull === false;
    let stint = this.stints.get(name);
    // It fills the open batch first, unless that would take twice the bytes.
    if (stint === undefined || stint.producedBytes >= this.config["batch.size"] * (hasOpenBatch(stint.index) ? 2 : 1)) {
      stint = { index: this.next(topic), producedBytes: 0 };
      this.stints.set(name, stint);
    }
    stint.producedBytes +=
      this.accumulator.sizeAlone(record) - (hasOpenBatch(stint.index) ? this.accumulator.headerBytes : 0);
    return stint.index;
  }

  private next(topic: TopicInfo): number {
    const { available, partitions } = topic;
    const isAdaptive = this.config["partitioner.adaptive.partitioning.enable"];
    const lengths = available.map((index) => (isAdaptive ? this.queued(topic, index).length : 0));
    const longest = Math.max(...lengths);
    const lots: number[] = [];
    for (const [at, index] of available.entries())
      for (let length = lengths[at] as number; length <= longest; length++) lots.push(index);
    return this.random.pick(lots) ?? this.random.below(partitions.length);
  }

  private queued({ partitions }: TopicInfo, index: number): readonly ProducerBatch[] {
    return this.accumulator.queues.get(partitions[index] as PartitionInfo)?.batches ?? [];
  }
}
