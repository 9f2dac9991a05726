import { describe, expect, test } from "vitest";
import { runScenario } from "../../cli/core.ts";
import { varied } from "../../scenarios/schema/variation.ts";
import { observe } from "../support/observe.ts";

const BASE = {
  release: "2.8",
  duration: "2s",
  capacity: {},
  topics: { t: { replicas: [[1, 2, 3]] } },
  producers: { p: { topic: "t", rate: 1000, valueBytes: 1000, config: { acks: 1 } } },
};
const READER = { "consumers.c": { topic: "t", config: { "auto.offset.reset": "earliest" } } };
/** The metrics of one run for each value of the field. */
const across = (field, values, rest = {}) =>
  values.map((value) => runScenario(varied(varied(BASE, rest), { [field]: value })).metrics);
const column = (metrics, name) => metrics.map((each) => each[name]);
const rates = (...args) => column(across(...args), "records-acked-rate");

describe("limits on throughput", () => {
  test("a link carries no more than its bandwidth, which the followers share", () => {
    const slow = { "network.bandwidth": "500kB/s", "producers.p.config.acks": "all" };
    const [alone, replicated] = column(across("topics.t.replicas", [[[1]], [[1, 2, 3]]], slow), "BytesInPerSec");
    expect(alone).toBeGreaterThan(450_000);
    expect(alone).toBeLessThanOrEqual(500_000);
    expect(replicated).toBeLessThan(0.55 * alone);
  });

  const busy = {
    "topics.t.replicas": [[1]],
    "producers.p": { topic: "t", instances: 4, rate: 200, config: { acks: 1, "batch.size": 0 } },
  };

  test("requests queue for I/O threads, and threads for cores", () => {
    const slow = { ...busy, "capacity.perRequest": "10ms" };
    const [one, four] = across("num.io.threads", [1, 4], slow);
    expect(one["records-acked-rate"]).toBeCloseTo(100, -1);
    expect(one.RequestHandlerAvgIdlePercent).toBeLessThan(0.05);
    expect(one.RequestQueueSize).toBeGreaterThanOrEqual(3);
    expect(four["records-acked-rate"]).toBeGreaterThan(3 * one["records-acked-rate"]);
    expect(rates("capacity.cores", [1], slow)[0]).toBeLessThan(105);
    expect(across("queued.max.requests", [1], { ...slow, "num.io.threads": 1 })[0].RequestQueueSize).toBe(1);
  });

  test("a network thread serves its connections one at a time", () => {
    const [one, four] = rates("num.network.threads", [1, 8], { ...busy, "capacity.perMessage": "2ms" });
    expect(one).toBeLessThanOrEqual(250);
    expect(four).toBeGreaterThan(1.8 * one);
  });

  test("more fetchers replicate more at once over a long link", () => {
    const far = {
      "topics.t.replicas": Array(4).fill([1, 2]),
      "network.latency": "20ms",
      "config.replica.fetch.response.max.bytes": 5000,
      "producers.p.keys": 100,
      "producers.p.config": { acks: "all", "batch.size": 4000 },
    };
    const [one, four] = rates("num.replica.fetchers", [1, 4], far);
    expect(four).toBeGreaterThan(2 * one);
  });

  test("with one request in flight, a larger batch carries more, and a small buffer caps it", () => {
    const far = { "network.latency": "20ms", "max.in.flight.requests.per.connection": 1 };
    const [small, large] = rates("batch.size", [5000, 100_000], far);
    expect(large).toBeGreaterThan(5 * small);
    expect(rates("buffer.memory", [100_000], { ...far, "batch.size": 100_000 })[0]).toBeLessThanOrEqual(large);
    const [tight, roomy] = rates("buffer.memory", [5000, 1_000_000], { "network.latency": "20ms", "batch.size": 5000 });
    expect(roomy).toBeGreaterThan(3 * tight);
  });

  test("lingering costs latency, and buys larger batches and fewer requests", () => {
    const [eager, patient] = across("linger.ms", [0, 10]);
    expect(patient["send-latency-p50-ms"]).toBeGreaterThan(eager["send-latency-p50-ms"] + 3);
    expect(patient["batch-size-avg"]).toBeGreaterThan(5 * eager["batch-size-avg"]);
    expect(patient.RequestsPerSec).toBeLessThan(eager.RequestsPerSec / 4);
  });

  test("fetch.min.bytes delays records until there are enough", () => {
    const [eager, patient] = column(across("fetch.min.bytes", [1, 200_000], READER), "end-to-end-latency-p50-ms");
    expect(eager).toBeLessThan(10);
    expect(patient).toBeGreaterThan(70);
  });
});

describe("reads", () => {
  test("a late reader misses a small page cache, and waits for the disk", () => {
    const late = { ...READER, "consumers.c.start": "1.5s", "capacity.transfer": "5MB/s" };
    const [large, small] = across("capacity.pageCache", ["1GB", "200kB"], late);
    expect(large["page-cache-hit-ratio"]).toBe(1);
    expect(small["page-cache-hit-ratio"]).toBeLessThan(0.9);
    expect(small["end-to-end-latency-p50-ms"]).toBeGreaterThan(large["end-to-end-latency-p50-ms"] + 100);
  });

  test("TLS gives up zero-copy", () => {
    const [plain, tls] = across("security.protocol", ["PLAINTEXT", "SSL"], { ...READER, "topics.t.replicas": [[1]] });
    expect(column([plain, tls], "copies-per-fetched-byte")).toEqual([0, 2]);
  });
});

describe("compression", () => {
  const gzip = { "producers.p.config.compression.type": "gzip", "linger.ms": 20 };

  test("it shrinks a batch, but hardly a lone small record", () => {
    const [batched] = across("capacity.codecs.gzip.ratio", [0.2], gzip);
    expect(batched["compression-rate-avg"]).toBeCloseTo(0.2, 1);
    expect(batched.BytesInPerSec).toBeLessThan(250_000);
    const [lone] = across("batch.size", [0], { ...gzip, "producers.p.valueBytes": 100 });
    expect(lone["compression-rate-avg"]).toBeGreaterThan(0.95);
  });

  test("a leader compresses again on 0.8.2, or for a topic with another codec", () => {
    const [old, recent] = column(across("release", ["0.8.2", "0.10.2"], gzip), "recompressed-batches");
    expect([old > 0, recent]).toEqual([true, 0]);
    const [same, other] = column(
      across("topics.t.config.compression.type", ["gzip", "lz4"], gzip),
      "recompressed-batches",
    );
    expect([same, other > 0]).toEqual([0, true]);
  });

  test("a record must fit its batch uncompressed", () => {
    const run = observe(varied(BASE, { ...gzip, "producers.p.valueBytes": 10_000 }));
    const counts = run.requests("Produce").map(({ partitions }) => partitions[0].batch.records.length);
    // Five would fit once compressed, but the fourth comes to 3 x 3 kB + 10 kB.
    expect(Math.max(...counts)).toBe(3);
  });

  test("zstd is refused before 2.1", () => {
    expect(() => across("release", ["0.11.0"], { "compression.type": "zstd" })).toThrow(
      "cannot be zstd before Kafka 2.1",
    );
  });
});

test("without the model, a key that needs it is noted and changes nothing", () => {
  const [plain, tuned] = [{}, { "config.num.io.threads": 1 }].map((change) =>
    runScenario(varied(BASE, { capacity: null, ...change })),
  );
  expect(tuned.digest).toBe(plain.digest);
  expect(tuned.notes.join()).toMatch(/num\.io\.threads.*capacity/);
  expect(tuned.metrics.RequestsPerSec).toBeUndefined();
});
