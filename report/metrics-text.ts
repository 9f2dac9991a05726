// The main metrics, a few to a line. The JSON has them all.

import type { Scenario } from "../scenarios/schema/scenario.ts";
import type { MetricName, Metrics } from "./metrics/metrics.ts";
import { columns, figure } from "./words/phrases.ts";

/** To go wherever metrics are shown. */
export function metricsCaveat({ capacity }: Pick<Scenario, "capacity">): string {
  return `the model's, and no forecast for any hardware${capacity ? "" : '; without "capacity: on", handling a request takes no time'}`;
}

export function metricLines(metrics: Metrics): string[] {
  const named = (...names: MetricName[]): string[] =>
    names.flatMap((name) => (metrics[name] === undefined ? [] : `${name} ${figure(metrics[name])}`));
  const latency = (name: "send-latency" | "end-to-end-latency"): string[] =>
    (["p50", "p95", "p99", "max"] as const).flatMap((label) => {
      const value = metrics[`${name}-${label}-ms`];
      return value === undefined ? [] : `${label} ${figure(value)} ms`;
    });
  const lines = Object.entries({
    Throughput: named("records-acked-rate", "records-consumed-rate", "BytesInPerSec"),
    "Send latency": latency("send-latency"),
    "End to end": latency("end-to-end-latency"),
    Lag: named("records-lag-max", "records-lag"),
    Replication: named("UnderReplicatedPartitions", "under-replicated-ms", "offline-ms"),
    Outage: named("write-outage-ms", "read-outage-ms"),
    Threads: named("RequestHandlerAvgIdlePercent", "NetworkProcessorAvgIdlePercent", "RequestQueueSize"),
    Batches:
      metrics.RequestsPerSec === undefined ? [] : named("RequestsPerSec", "batch-size-avg", "compression-rate-avg"),
    Reads: named("page-cache-hit-ratio", "copies-per-fetched-byte"),
  });
  return columns(lines.flatMap(([label, parts]) => (parts.length > 0 ? [[label, parts.join(", ")]] : [])));
}
