// What the brokers took in, how whole their partitions were, and how busy their threads.

import type { Usage } from "../../model/capacity/usage.ts";
import { NO_BROKER, topicPartition } from "../../model/protocol/names.ts";
import type { ServerPlan } from "../../scenarios/plan/server-plan.ts";
import { MS, SECOND } from "../../sim/time.ts";
import type { EventOf } from "../../spec/history/events.ts";
import type { History } from "../../spec/history/history.ts";
import type { PartitionHistory } from "../../spec/history/partition-history.ts";
import { minIsrAt } from "../../spec/judge/settings.ts";
import type { Terms } from "../../spec/judge/terms.ts";
import type { Metrics } from "./metrics.ts";

export function intakeMetrics({ intake }: History, loadSeconds: number): Metrics {
  return {
    MessagesInPerSec: intake.records / loadSeconds,
    BytesInPerSec: intake.bytes / loadSeconds,
  };
}

/** The partitions in some bad state: the most at one time, and how long there was any. */
class Gauge {
  greatest = 0;
  totalUs = 0;
  private readonly members = new Set<string>();
  private sinceUs = 0;

  set(name: string, isMember: boolean, timeUs: number): void {
    this.advanceTo(timeUs);
    if (isMember) this.members.add(name);
    else this.members.delete(name);
    this.greatest = Math.max(this.greatest, this.members.size);
  }

  advanceTo(timeUs: number): void {
    if (this.members.size > 0) this.totalUs += timeUs - this.sinceUs;
    this.sinceUs = timeUs;
  }
}

/** Over the whole run, from the state on record. Internal topics are left out. */
export function partitionMetrics(history: History, terms: Terms): Metrics {
  const gauges = [new Gauge(), new Gauge(), new Gauge()] as const;
  const [underReplicated, underMinIsr, offline] = gauges;
  const replicaCounts = new Map<string, number>();
  const isrSizes = new Map<string, number>();
  const review = (name: string, timeUs: number): void =>
    underReplicated.set(name, (isrSizes.get(name) ?? Number.NaN) < (replicaCounts.get(name) ?? 0), timeUs);
  const reviewMinIsr = (partition: PartitionHistory, timeUs: number): void => {
    const size = isrSizes.get(partition.name);
    if (size !== undefined)
      underMinIsr.set(partition.name, size < minIsrAt(partition, timeUs, { history, terms }).value, timeUs);
  };
  for (const { event, node, timeUs } of history.milestones) {
    if (event.kind === "assignment" && history.topics.has(event.topic)) {
      for (const [index, { length }] of event.replicas.entries()) {
        replicaCounts.set(topicPartition(event.topic, index), length);
        review(topicPartition(event.topic, index), timeUs);
      }
    }
    if (event.kind === "config-changed" || event.kind === "reinstalled")
      for (const partition of touchedBy(event, node, history)) reviewMinIsr(partition, timeUs);
    const partition = event.kind === "partition-state" && history.partitions.get(event.partition);
    if (!partition) continue;
    const { isr, leader } = event.state;
    isrSizes.set(partition.name, isr.length);
    review(partition.name, timeUs);
    reviewMinIsr(partition, timeUs);
    offline.set(partition.name, leader === NO_BROKER, timeUs);
  }
  for (const gauge of gauges) gauge.advanceTo(history.endUs);
  return {
    UnderReplicatedPartitions: underReplicated.greatest,
    "under-replicated-ms": underReplicated.totalUs / MS,
    UnderMinIsrPartitionCount: underMinIsr.greatest,
    "under-min-isr-ms": underMinIsr.totalUs / MS,
    OfflinePartitionsCount: offline.greatest,
    "offline-ms": offline.totalUs / MS,
  };
}

export function threadMetrics(
  usage: ReadonlyMap<string, Usage>,
  brokers: readonly ServerPlan[],
  loadSeconds: number,
): Metrics {
  if (usage.size === 0) return {};
  const all = [...usage.values()];
  const sum = (field: keyof Usage): number => all.reduce((total, each) => total + each[field], 0);
  const leastIdle = (field: keyof Usage, threads: "num.io.threads" | "num.network.threads"): number =>
    Math.min(
      ...brokers.map(
        ({ name, config }) => 1 - (usage.get(name)?.[field] ?? 0) / (config[threads] * loadSeconds * SECOND),
      ),
    );
  return {
    RequestsPerSec: sum("requests") / loadSeconds,
    RequestQueueSize: Math.max(...all.map(({ longestRequestQueue }) => longestRequestQueue)),
    RequestHandlerAvgIdlePercent: leastIdle("ioBusyUs", "num.io.threads"),
    NetworkProcessorAvgIdlePercent: Math.min(
      leastIdle("plaintextBusyUs", "num.network.threads"),
      leastIdle("tlsBusyUs", "num.network.threads"),
    ),
    BytesOutPerSec: (sum("fetchedBytes") - sum("replicatedBytes")) / loadSeconds,
    ReplicationBytesOutPerSec: sum("replicatedBytes") / loadSeconds,
    "page-cache-hit-ratio": 1 - sum("coldBytes") / sum("fetchedBytes"),
    "copies-per-fetched-byte": sum("copiedBytes") / sum("fetchedBytes"),
    "recompressed-batches": sum("recompressedBatches"),
  };
}

/** The partitions whose settings a change may bear on. */
function touchedBy(
  event: EventOf<"config-changed" | "reinstalled">,
  node: string,
  history: History,
): PartitionHistory[] {
  if (event.kind === "config-changed" && event.resource.type === "topic")
    return history.topics.get(event.resource.name) ?? [];
  return [...history.partitions.values()].filter(({ replicas }) => event.kind !== "reinstalled" || replicas.has(node));
}
