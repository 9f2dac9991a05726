// Throughput, latency, lag and outage, as the applications saw them. Health checks are left out.

import type { ProducerUsage } from "../../model/capacity/usage.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { MS } from "../../sim/time.ts";
import type { Terms } from "../../spec/checkers/terms.ts";
import type { History } from "../../spec/history/history.ts";
import { NumberList } from "../../spec/history/number-list.ts";
import type { PartitionHistory } from "../../spec/history/partition-history.ts";
import type { ReaderHistory } from "../../spec/history/reader-history.ts";
import type { Metrics } from "./metrics.ts";

export function sendMetrics(history: History, produced: ProducerUsage, loadSeconds: number): Metrics {
  const { sends, healedUs, endUs } = history;
  if (sends.count === sends.healthCheckIds.size) return {};
  const latenciesUs = new NumberList(Float64Array);
  /** For each partition: when its last success came, and since when its sends have been failing, or -1. */
  const stalls = new Map<string | undefined, { succeededUs: number; failingSinceUs: number }>();
  let [ackedUnderLoad, failed, outageUs] = [0, 0, 0];
  for (let id = 0; id < sends.count; id++) {
    const { isHealthCheck, partition, result, sentUs, resultUs, sender } = history.send(id);
    if (isHealthCheck) continue;
    const stall = getOrCreate(stalls, partition, newStall);
    const sinceUs = stall.failingSinceUs >= 0 ? stall.failingSinceUs : Math.max(sentUs, stall.succeededUs);
    const finishedUs = resultUs >= 0 ? resultUs : sender.endedUs >= 0 ? sender.endedUs : endUs;
    outageUs = Math.max(outageUs, finishedUs - sinceUs);
    if (result === "NONE") {
      stall.succeededUs = Math.max(stall.succeededUs, resultUs);
      stall.failingSinceUs = -1;
      latenciesUs.push(resultUs - sentUs);
      if (resultUs <= healedUs) ackedUnderLoad++;
    } else if (result !== undefined) {
      // A send that failed before it had a partition has no later success to end its stall.
      if (partition !== undefined) stall.failingSinceUs = sinceUs;
      failed++;
    }
  }
  return {
    "records-acked-rate": ackedUnderLoad / loadSeconds,
    "record-send-rate": produced.records / loadSeconds,
    "batch-size-avg": produced.bytes / produced.batches,
    "compression-rate-avg": produced.bytes / produced.rawBytes,
    "record-error-total": failed,
    "record-retry-total": sends.retryCount,
    ...percentiles("send-latency", latenciesUs.values),
    "write-outage-ms": outageUs / MS,
  };
}

function newStall(): { succeededUs: number; failingSinceUs: number } {
  return { succeededUs: 0, failingSinceUs: -1 };
}

export function readMetrics(history: History, terms: Terms, loadSeconds: number): Metrics {
  if (terms.readers.size === 0) return {};
  const latenciesUs = new NumberList(Float64Array);
  const walks = [...history.partitions.values()].flatMap((partition) =>
    Array.from(partition.readers.values(), (reader) => walk(partition, reader, history, latenciesUs)),
  );
  const sum = (field: keyof Walk): number => walks.reduce((total, each) => total + each[field], 0);
  const most = (field: keyof Walk): number => walks.reduce((greatest, each) => Math.max(greatest, each[field]), 0);
  return {
    "records-consumed-rate": sum("readsUnderLoad") / loadSeconds,
    "records-lag-max": most("greatestLag"),
    "records-lag": sum("lagAtHealing"),
    ...percentiles("end-to-end-latency", latenciesUs.values),
    "read-outage-ms": most("outageUs") / MS,
  };
}

type Walk = Record<"readsUnderLoad" | "greatestLag" | "lagAtHealing" | "outageUs", number>;

/** Follows one reader through one partition. The high watermark at each moment is that of the log that the run ended with. */
function walk(
  { finalLog, replicas }: PartitionHistory,
  { reads, moves, position: finalPosition }: ReaderHistory,
  history: History,
  latenciesUs: NumberList<Float64Array>,
): Walk {
  const { sends, healedUs, endUs } = history;
  const log = replicas.get(finalLog?.node ?? "")?.sendIds.values ?? new Int32Array();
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
  const totals = { readsUnderLoad: 0, greatestLag: 0, lagAtHealing: -1, outageUs: 0 };
  let position = moves[0]?.event.offset ?? 0;
  let lastUs = moves[0]?.timeUs ?? 0;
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
    const readableUs = Math.max(lastUs, send.committedUs, send.transaction?.intentUs ?? 0);
    totals.outageUs = Math.max(totals.outageUs, readUs - readableUs);
    lastUs = readUs;
  }
  if (totals.lagAtHealing < 0) totals.lagAtHealing = lagAt(healedUs);
  // A reader that is stuck for good has been waiting ever since its next record was committed.
  const next = sends.get(log[finalPosition]);
  position = Math.max(position, finalPosition);
  if (lagAt(endUs) > 0 && next !== undefined)
    totals.outageUs = Math.max(totals.outageUs, endUs - Math.max(lastUs, next.committedUs));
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
