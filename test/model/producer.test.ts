import { describe, expect, test } from "vitest";
import { partitionForKey } from "../../model/producer/partitioners.ts";
import { SERIALIZERS, utf8 } from "../../model/producer/serializers.ts";
import { murmur2 } from "../../model/protocol/hashes.ts";
import { cluster, observe } from "../support/observe.ts";

const spread = { topic: { partitions: 3, replicas: 3 }, duration: "3s" };
const partitionsOf = (run) =>
  run.results.toSorted((left, right) => left.sendId - right.sendId).map(({ partition }) => Number(partition.slice(2)));
const batchesOf = (run) => run.requests("Produce").flatMap(({ partitions }) => partitions.map(({ batch }) => batch));
const errorsOf = (run) => new Set(run.results.map(({ error }) => error));
const freezeBrokers = { at: "1s", do: "pause", target: "brokers" };

describe("partitioning", () => {
  test.each([
    ["", 275646681],
    ["a", -1563381124],
    ["21", -973932308],
    ["key", -1079937367],
    ["order-1", 1221710326],
    ["订单", 476285782],
  ])("murmur2 of %j is %i", (key, hash) => {
    expect(murmur2(utf8(key))).toBe(hash);
  });

  test("a key goes by its hash with the sign bit cleared", () => {
    expect(partitionForKey("foobar", 50)).toBe(16);
    expect(
      partitionsOf(
        observe(cluster("2.8", { ...spread, producer: { keys: ["foobar", "a-little-bit-long-string"], records: 4 } })),
      ),
    ).toEqual([0, 2, 0, 2]);
  });

  test("without a key, 2.3 takes each partition in turn and 2.8 stays for a whole batch", () => {
    const changes = (release) => {
      const chosen = partitionsOf(
        observe(cluster(release, { ...spread, producer: { rate: 100, config: { "linger.ms": 500 } } })),
      );
      return chosen.filter((partition, index) => index > 0 && partition !== chosen[index - 1]).length;
    };
    expect(changes("2.3")).toBe(299);
    expect(changes("2.8")).toBe(5);
  });

  test("a user's partitioner, interceptor and serializer are applied, in Kafka's order", () => {
    const seen = [];
    const plugins = {
      interceptors: {
        Rekey: () => ({
          onSend: (record) => ({ ...record, key: "xx" }),
          onAcknowledgement: ({ offset }) => seen.push(offset),
        }),
        Broken: () => ({
          onSend: () => {
            throw new Error("ignored");
          },
        }),
      },
      serializers: { Length: (data) => Uint8Array.of(data.length) },
      partitioners: { FirstByte: () => ({ partition: (_record, keyBytes) => keyBytes.charCodeAt(0) }) },
    };
    const config = {
      "interceptor.classes": "com.acme.Rekey, Broken",
      "key.serializer": "Length",
      "partitioner.class": "com.acme.FirstByte",
    };
    const run = observe(cluster("2.8", { ...spread, producer: { records: 3, config } }), { plugins });
    expect(partitionsOf(run)).toEqual([2, 2, 2]);
    expect(seen.slice(0, 3)).toEqual([0, 1, 2]);
  });

  test("a key that its serializer refuses fails the send", () => {
    expect(SERIALIZERS.IntegerSerializer("258")).toBe("\0\0\x01\x02");
    const run = observe(
      cluster("2.8", {
        ...spread,
        producer: { records: 2, keys: ["7", "seven"], config: { "key.serializer": "IntegerSerializer" } },
      }),
    );
    expect(errorsOf(run)).toEqual(new Set(["NONE", "SerializationException"]));
  });
});

describe("batching", () => {
  test("a lone record in format 2 takes a 61-byte header, and in format 0 takes 26 bytes", () => {
    const sizeOn = (release) =>
      batchesOf(observe(cluster(release, { duration: "1s", producer: { records: 1, valueBytes: 10 } })))[0].sizeBytes;
    expect(["0.8.2", "0.10.2", "2.8"].map(sizeOn)).toEqual([36, 44, 78]);
  });

  test("a batch goes when it has lingered or is full", () => {
    const sizes = (config) =>
      batchesOf(observe(cluster("2.8", { duration: "3s", producer: { rate: 100, start: "1s", config } })))
        .slice(1, 4)
        .map(({ records }) => records.length);
    expect(sizes({ "linger.ms": 195 })).toEqual([20, 20, 20]);
    expect(sizes({ "linger.ms": 195, "batch.size": 650 })).toEqual([5, 5, 5]);
  });

  test("no more requests are outstanding than the in-flight limit, and batches grow behind them", () => {
    const faults = [{ at: "1s", do: "delay", target: "p", responses: ["Produce"], for: "1s" }];
    const run = observe(
      cluster("2.8", {
        duration: "3s",
        faults,
        producer: { rate: 100, config: { "max.in.flight.requests.per.connection": 3 } },
      }),
    );
    expect(run.requests("Produce").filter(({ at }) => at > 1 && at < 2)).toHaveLength(3);
    expect(Math.max(...batchesOf(run).map(({ records }) => records.length))).toBeGreaterThan(90);
  });

  test("a record over max.request.size never leaves the producer", () => {
    const run = observe(
      cluster("2.8", { duration: "1s", producer: { valueBytes: 2000, config: { "max.request.size": 1000 } } }),
    );
    expect(errorsOf(run)).toEqual(new Set(["RecordTooLargeException"]));
  });
});

describe("memory", () => {
  const tight = { "buffer.memory": 2000, "batch.size": 1000 };

  test("when it runs out, send blocks for max.block.ms and then fails", () => {
    const run = observe(
      cluster("2.8", {
        duration: "8s",
        faults: [freezeBrokers],
        producer: { config: { ...tight, "max.block.ms": 2000 } },
      }),
    );
    expect(run.results.filter(({ error }) => error === "TimeoutException").map(({ at }) => Math.round(at))).toEqual([
      3, 5, 7,
    ]);
  });

  test("0.8.2 blocks for ever, or throws at once if told not to block", () => {
    const errors = (config) =>
      errorsOf(
        observe(
          cluster("0.8.2", { duration: "3s", faults: [freezeBrokers], producer: { config: { ...tight, ...config } } }),
        ),
      );
    expect(errors({ "metadata.fetch.timeout.ms": 500 })).toEqual(new Set(["NONE"]));
    expect(errors({ "block.on.buffer.full": false })).toContain("BufferExhaustedException");
  });

  test("running out makes lingering batches go, even with acks=0", () => {
    const run = observe(
      cluster("2.3", { ...spread, producer: { rate: 100, config: { ...tight, acks: 0, "linger.ms": 1000 } } }),
    );
    expect(run.records).toMatchObject({ sent: 300, acked: 300 });
  });
});

describe("failure", () => {
  const killLeader = { at: "5s", do: "kill", target: "broker-1" };

  test("with retries, a failover fails no send", () => {
    const run = observe(cluster("2.3", { faults: [killLeader], producer: { config: { retries: 1000 } } }));
    expect(run.records).toMatchObject({ acked: 300, failed: 0 });
    expect(run.on("final-log")[0].brokerId).toBe(2);
  });

  test("a batch is sent retries + 1 times, a backoff apart", () => {
    const run = observe(
      cluster("2.8", {
        topic: { config: { "min.insync.replicas": 4 } },
        settle: "1ms",
        duration: "3s",
        producer: { records: 1, config: { retries: 3, "retry.backoff.ms": 200 } },
      }),
    );
    const times = run.requests("Produce").map(({ at }) => at);
    expect(times).toHaveLength(4);
    expect(times[3] - times[0]).toBeCloseTo(0.6, 1);
    expect(errorsOf(run)).toEqual(new Set(["NOT_ENOUGH_REPLICAS"]));
  });

  test.each([
    ["0.8.2", undefined],
    ["0.11.0", 35],
    ["2.3", 125],
  ])("on %s, with no leader and endless retries, the first batch expires at %s s", (release, expiresAt) => {
    const run = observe(
      cluster(release, {
        topic: { replicas: [[1]] },
        duration: "140s",
        faults: [{ ...killLeader, at: "4.95s" }],
        producer: { rate: 1, config: { retries: 1_000_000 } },
      }),
    );
    const first = run.results.find(({ error }) => error === "TimeoutException");
    expect(first && Math.round(first.at)).toBe(expiresAt);
  });

  test.each([
    ["0.8.2", undefined],
    ["0.10.2", 36],
  ])("on %s, a request to a silent broker fails at %s s", (release, failsAt) => {
    const run = observe(
      cluster(release, { duration: "50s", faults: [{ at: "5s", do: "partition", target: "p", from: "broker-1" }] }),
    );
    const first = run.results.find(({ error }) => error === "NETWORK_EXCEPTION");
    expect(first && Math.round(first.at)).toBe(failsAt);
  });

  test("acks=0 reports success into a dead connection only until the socket's buffer is full", () => {
    const run = observe(
      cluster("2.8", {
        duration: "20s",
        faults: [{ at: "5s", do: "partition", target: "p" }],
        producer: { valueBytes: 10_000, config: { acks: 0 } },
      }),
    );
    expect(run.results.filter(({ at }) => at >= 5 && at < 20)).toHaveLength(12);
  });

  test("a producer that is stopped sends what was lingering; one that is killed does not", () => {
    const unfinished = (fault) => {
      const { sent, acked } = observe(
        cluster("2.8", {
          duration: "5s",
          faults: [{ at: "1.95s", do: fault, target: "p" }],
          producer: { config: { "linger.ms": 10_000 } },
        }),
      ).records;
      return sent - acked;
    };
    expect([unfinished("stop"), unfinished("kill")]).toEqual([0, 20]);
  });
});

describe("a request that gets no answer", () => {
  const errorsAfter = (release, fault) => {
    const producer = { config: { "enable.idempotence": false, "request.timeout.ms": 1000 } };
    const run = observe(cluster(release, { duration: "4s", producer, faults: [{ at: "1s", target: "p", ...fault }] }));
    return [...errorsOf(run)].filter((error) => error !== "NONE");
  };

  test.each([
    ["2.8", "NETWORK_EXCEPTION"],
    ["3.9", "REQUEST_TIMED_OUT"],
  ])("on %s fails with %s when the producer gives up on it", (release, error) => {
    expect(errorsAfter(release, { do: "delay", responses: ["Produce"], count: 1 })).toEqual([error]);
  });

  test.each([
    ["sleeps on", 16_384, 2.5],
    ["is woken by each new batch", 0, 2],
  ])("is given up when the sender next wakes, if it %s", (_, batch, seconds) => {
    // Five requests go out from 1 s on, and the batch that is opened at 1.5 s waits for them.
    const config = { "enable.idempotence": false, "request.timeout.ms": 1000, "batch.size": batch, "linger.ms": 0 };
    const faults = [{ at: "950ms", do: "pause", target: "broker-1" }];
    const run = observe(cluster("4.1", { duration: "4s", producer: { config }, faults }));
    expect(run.results.find(({ error }) => error !== "NONE").at).toBeCloseTo(seconds, 1);
  });

  test("fails with NETWORK_EXCEPTION when its connection breaks, on 3.9 too", () => {
    expect(errorsAfter("3.9", { do: "disconnect", when: "append" })).toEqual(["NETWORK_EXCEPTION"]);
  });
});
