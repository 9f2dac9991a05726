import { expect, test } from "vitest";
import { formatReport, runScenario } from "../../cli/core.ts";
import { cluster, observe } from "../support/observe.ts";

const reader = (rest = {}) => ({ c: { topic: "t", config: { "auto.offset.reset": "earliest" }, ...rest } });

test("rates and latencies are those of the trace", () => {
  const run = observe(cluster("2.8", { consumers: reader(), network: { latency: "5ms", jitter: "4ms" } }));
  const sentAt = new Map(run.on("send").map(({ sendId, at }) => [sendId, at]));
  const latenciesMs = run.results.map(({ sendId, at }) => 1000 * (at - sentAt.get(sendId))).sort((a, b) => a - b);
  expect(run.metrics["send-latency-p50-ms"]).toBeCloseTo(latenciesMs[latenciesMs.length / 2 - 1], 2);
  expect(run.metrics["send-latency-max-ms"]).toBeCloseTo(latenciesMs.at(-1), 2);
  for (const name of ["records-acked-rate", "record-send-rate", "records-consumed-rate", "MessagesInPerSec"])
    expect(run.metrics[name]).toBeCloseTo(10, 0);
  expect(run.metrics).toMatchObject({ "record-error-total": 0, "under-replicated-ms": 0, "offline-ms": 0 });
});

test("a slow reader falls behind by the difference in rates", () => {
  const { metrics } = runScenario(cluster("2.8", { consumers: reader({ processingTime: "200ms" }) }));
  expect(metrics["records-consumed-rate"]).toBeCloseTo(5, 0);
  expect(metrics["records-lag"]).toBeCloseTo(150, -1);
  expect(metrics["records-lag-max"]).toBeGreaterThanOrEqual(metrics["records-lag"]);
});

test("a dead leader stops writes for a session, and is missed until it is back", () => {
  const run = observe(
    cluster("2.3", {
      producer: { config: { retries: 1000 } },
      faults: [{ at: "5s", do: "kill", target: "broker-1", for: "15s" }],
    }),
  );
  const [, shrunk, whole] = run.states("t-0");
  expect(run.metrics["under-replicated-ms"]).toBeCloseTo(1000 * (whole.at - shrunk.at), 1);
  const resumed = run.results.find(({ at }) => at > shrunk.at);
  expect(run.metrics["write-outage-ms"]).toBeCloseTo(1000 * (resumed.at - 5), -2);
  expect(run.metrics).toMatchObject({ UnderReplicatedPartitions: 1, OfflinePartitionsCount: 0 });
});

test("each retry is counted, and is a send", () => {
  const run = observe(
    cluster("2.8", {
      topic: { config: { "min.insync.replicas": 3 } },
      producer: { records: 60, config: { retries: 1000 } },
      faults: [{ at: "5s", do: "stop", target: "broker-3", for: "2s" }],
    }),
  );
  const retries = run.on("retry").reduce((sum, { records }) => sum + records.length, 0);
  expect(retries).toBeGreaterThan(20);
  expect(run.metrics["record-retry-total"]).toBe(retries);
  expect(run.metrics["record-send-rate"]).toBeCloseTo((60 + retries) / 30, 2);
  expect(run.metrics["under-min-isr-ms"]).toBeCloseTo(2000, -3);
});

test("the report labels them as the model's", () => {
  expect(formatReport(runScenario(cluster("4.1")))).toMatch(/Metrics \(the model's, and no forecast.*\n +Throughput /);
});
