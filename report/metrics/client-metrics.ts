// Throughput, latency and lag, as the applications saw them. Health checks are left out.

import type { ProducerUsage } from "../../model/capacity/usage.ts";
import { MS } from "../../sim/time.ts";
import type { History } from "../../spec/history/history.ts";
import { NumberList } from "../../spec/history/number-list.ts";
import type { PartitionHistory } from "../../spec/history/partition-history.ts";
import type { ReaderHistory } from "../../spec/history/reader-history.ts";
import type { Terms } from "../../spec/judge/terms.ts";
import type { Metrics } from "./metrics.ts";

export function sendMetrics(history: History, produced: ProducerUsage, loadSeconds: number): Metrics {
  const { sends, healedUs } = history;
  if (sends.count === sends.healthCheckIds.size) return {};
  const latenciesUs = new NumberList(Float64Array);
  let [ackedUnderLoad, failed] = [0, 0];
  for (let id = 0; id < sends.count; id++) {
    const { isHealthCheck, result, sentUs, resultUs } = history.send(id);
    if (isHealthCheck || result === undefined) continue;
    if (result !== "NONE") failed++;
    else latenciesUs.push(resultUs - sentUs);
    if (result === "NONE" && resultUs <= healedUs) ackedUnderLoad++;
  }
  return {
    "records-acked-rate": ackedUnderLoad / loadSeconds,
    "record-send-rate": produced.records / loadSeconds,
    "batch-size-avg": produced.bytes / produced.batches,
    "compression-rate-avg": produced.bytes / produced.rawBytes,
    "record-error-total": failed,
    "record-retry-total": sends.retryCount,
    ...percentiles("send-latency", latenciesUs.values),
  };
}

export function readMetrics(history: History, terms: Terms, loadSeconds: number): Metrics {
  if (terms.readers.size === 0) return {};
  const latenciesUs = new NumberList(Float64Array);
  const walks = history.lives.flatMap((partition) =>
    Array.from(partition.readers.values(), (reader) => walk(partition, reader, history, latenciesUs)),
  );
  const sum = (field: keyof Walk): number => walks.reduce((total, each) => total + each[field], 0);
  const most = (field: keyof Walk): number => walks.reduce((greatest, each) => Math.max(greatest, each[field]), 0);
  return {
    "records-consumed-rate": sum("readsUnderLoad") / loadSeconds,
    "records-lag-max": most("greatestLag"),
    "records-lag": sum("lagAtHealing"),
    ...percentiles("end-to-end-latency", latenciesUs.values),
  };
}

type Walk = Record<"readsUnderLoad" | "greatestLag" | "lagAtHealing", number>;

/** Follows one reader through one partition. The high watermark at each moment is that of the log that the run ended with. */
function walk(
  { lastLog, replicas }: PartitionHistory,
  { reads, moves, position: finalPosition }: ReaderHistory,
  history: History,
  latenciesUs: NumberList<Float64Array>,
): Walk {
  const { sends, healedUs, endUs } = history;
  const log = replicas.get(lastLog?.node ?? "")?.lastLog ?? new Int32Array();
  let [scanned, highWatermark] = [0, 0];
  const highWatermarkAt = (timeUs: number): number => {
    for (; scanned < log.length; scanned++) {
      const send = sends.get(log[scanned]);
      if (send === undefined || send.isHealthCheck) continue;
      if (send.committedUs < 0 || send.committedUs > timeUs) break;
      highWatermark = scanned + 1;
    }
    return highWatermark;
  };
  const totals = { readsUnderLoad: 0, greatestLag: 0, lagAtHealing: -1 };
  let position = moves[0]?.event.offset ?? 0;
  const lagAt = (timeUs: number): number => {
    const lag = Math.max(0, highWatermarkAt(timeUs) - position);
    totals.greatestLag = Math.max(totals.greatestLag, lag);
    return lag;
  };
  for (let index = 0; index < reads.length; index++) {
    const send = history.send(reads.sendIds.at(index) as number);
    const readUs = reads.timesUs.at(index) as number;
    if (send.isHealthCheck) continue;
    if (readUs <= healedUs) totals.readsUnderLoad++;
    else if (totals.lagAtHealing < 0) totals.lagAtHealing = lagAt(healedUs);
    position = (reads.offsets.at(index) as number) + 1;
    lagAt(readUs);
    latenciesUs.push(readUs - history.send(sends.originOf(send.id)).sentUs);
  }
  if (totals.lagAtHealing < 0) totals.lagAtHealing = lagAt(healedUs);
  position = Math.max(position, finalPosition);
  lagAt(endUs);
  return totals;
}

/** By nearest rank. It sorts the samples in place. */
function percentiles(name: "send-latency" | "end-to-end-latency", samplesUs: Float64Array): Metrics {
  samplesUs.sort();
  const ranks = Object.entries({ p50: 0.5, p95: 0.95, p99: 0.99, max: 1 });
  return Object.fromEntries(
    ranks.map(([label, share]) => [
      `${name}-${label}-ms`,
      (samplesUs[Math.ceil(share * samplesUs.length) - 1] ?? Number.NaN) / MS,
    ]),
  );
}
