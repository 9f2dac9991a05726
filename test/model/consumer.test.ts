import { describe, expect, test } from "vitest";
import { loadScenario } from "../../cli/library.ts";
import { RELEASES } from "../../model/config/releases.ts";
import { cluster, observe } from "../support/observe.ts";

const reading = (release, consumer, fields = {}) =>
  observe(cluster(release, { duration: "10s", consumers: { c: { topic: "t", ...consumer } }, ...fields }));
const earliest = { "auto.offset.reset": "earliest" };

test.each(RELEASES)("on %s a consumer reads every partition once and in order, through a failover", (release) => {
  const faults = [{ at: "3.05s", do: "stop", target: "leader(t-0)", for: "3s" }];
  const run = reading(
    release,
    { config: earliest },
    { topic: { partitions: 3, replicas: 3 }, producer: { keys: 30 }, faults },
  );
  for (const { partition, highWatermark } of run.on("final-log")) {
    expect(run.on("read", { partition }).map(({ offset }) => offset)).toEqual([...Array(highWatermark).keys()]);
  }
});

describe("with no position", () => {
  test.each([
    ["earliest", 0],
    ["smallest", 0],
    ["latest", 51],
  ])("%s starts at offset %i", (policy, offset) => {
    expect(reading("2.8", { start: "5.05s", config: { "auto.offset.reset": policy } }).on("read")[0].offset).toBe(
      offset,
    );
  });

  test("none throws, unless the application seeks", () => {
    const config = { "auto.offset.reset": "none" };
    expect(reading("2.8", { config }).on("consumer-failed")).toMatchObject([
      { exception: "NoOffsetForPartitionException" },
    ]);
    expect(reading("2.8", { config, seek: "beginning" }).records.read).toBe(100);
  });
});

describe("having fallen behind retention", () => {
  const behind = (policy) =>
    reading(
      "2.8",
      { seek: "beginning", config: { "auto.offset.reset": policy } },
      {
        duration: "50s",
        topic: { config: { "segment.bytes": 2000, "retention.bytes": 4000 } },
        faults: [{ at: "2s", do: "pause", target: "c", for: "40s" }],
      },
    );

  test("earliest skips what was deleted, and latest skips everything up to the end", () => {
    const [fromStart, fromEnd] = ["earliest", "latest"].map((policy) => behind(policy).anomalies);
    expect(fromStart).toMatchObject([{ kind: "skipped-record", promised: false, excuses: ["retention"] }]);
    expect(fromEnd).toMatchObject([
      { kind: "skipped-record", promised: false, excuses: ["retention", "offset-reset"] },
    ]);
    expect(fromEnd[0].count).toBeGreaterThan(fromStart[0].count + 100);
  });

  test("none throws", () => {
    expect(behind("none").on("consumer-failed")).toMatchObject([{ exception: "OffsetOutOfRangeException" }]);
  });
});

describe("after an unclean election", () => {
  const scenario = loadScenario("kip-320-consumer-misses-truncation", { release: "2.8" });

  test("it rewinds to where its epoch ended, even with auto.offset.reset=latest", () => {
    const run = observe(scenario, { settings: { "auto.offset.reset": "latest" } });
    const [move] = run.on("position", { reason: "truncation" });
    expect(move.offset).toBe(run.on("become-leader", { node: "broker-2" })[0].logEndOffset);
    expect(move.previousOffset).toBeGreaterThan(move.offset);
  });

  test("with no reset policy it throws", () => {
    const run = observe({
      ...scenario,
      consumers: { billing: { topic: "orders", seek: "beginning", config: { "auto.offset.reset": "none" } } },
    });
    expect(run.on("consumer-failed")).toMatchObject([{ exception: "LogTruncationException" }]);
  });
});

test.each(["2.8", "4.3"])("on %s a committed offset is not checked with a leader older than its epoch", (release) => {
  const member = { topic: "t", commit: "sync", config: { ...earliest, "group.id": "g" } };
  const run = observe(
    cluster(release, {
      duration: "70s",
      topics: { t: { replicas: [[1, 2, 3]] }, __consumer_offsets: { replicas: [[4]] } },
      config: { "offsets.topic.num.partitions": 1 },
      producer: { config: { "request.timeout.ms": 2000 } },
      consumers: { a: { ...member, config: { ...member.config, "request.timeout.ms": 11_000 } }, b: member },
      faults: [
        // Only b, which is idle, can still reach broker 1, and neither hears that it was deposed.
        ...["metadata", "broker-2", "broker-3", "broker-4", "a", "p"].map((from) => ({
          at: "10s",
          do: "partition",
          target: "broker-1",
          from,
        })),
        { at: "55s", do: "stop", target: "a" },
      ],
    }),
  );
  const last = run.on("read", { node: "a" }).findLast(({ at }) => at < 56);
  expect(last.at).toBeGreaterThan(54);
  expect(run.on("position", { node: "b" })).toMatchObject([{ reason: "committed" }]);
  expect(run.on("read", { node: "b" })[0].offset).toBe(last.offset + 1);
});

test("a fetch is parked until fetch.min.bytes have come or fetch.max.wait.ms has passed", () => {
  const fetchesWith = (config) =>
    reading("2.8", { config })
      .responses("Fetch", { node: "c" })
      .filter(({ at }) => at > 1 && at < 9).length;
  expect(fetchesWith({})).toBe(80);
  expect(fetchesWith({ "fetch.min.bytes": 800 })).toBe(16);
  expect(fetchesWith({ "fetch.min.bytes": 100_000, "fetch.max.wait.ms": 2000 })).toBe(4);
});

test("a record larger than the fetch size stops a 0.8.2 consumer, and no later one", () => {
  const config = { ...earliest, "fetch.message.max.bytes": 500, "max.partition.fetch.bytes": 500 };
  const run = (release) => reading(release, { config }, { producer: { valueBytes: 1000 } });
  expect(run("0.8.2").anomalies).toMatchObject([{ kind: "no-progress", promised: false }]);
  expect(run("0.10.2").records.read).toBe(100);
});

test("on 2.8 a consumer is sent to the replica in its rack", () => {
  const fields = {
    brokers: [1, 2, 3, 4].map((id) => ({ id, rack: `rack-${id}` })),
    config: { "replica.selector.class": "RackAwareReplicaSelector" },
  };
  const sources = (release) => {
    const run = reading(release, { config: { ...earliest, "client.rack": "rack-3" } }, fields);
    expect(run.records.read).toBe(100);
    return new Set(
      run
        .requests("Fetch", { from: "c" })
        .filter(({ at }) => at > 2)
        .map(({ node }) => node),
    );
  };
  expect([sources("2.3"), sources("2.8")]).toEqual([new Set(["broker-1"]), new Set(["broker-3"])]);
});

test("a slow application is given time to finish its backlog", () => {
  const run = reading("2.8", { config: earliest, processingTime: "10s" });
  expect(run.records.read).toBe(100);
  expect(run.kinds).toEqual([]);
});

describe("with consumerKnowsEpochStarts, when the leader lacks the position's epoch", () => {
  const switches = { consumerKnowsEpochStarts: true };
  const scenario = loadScenario("consumer-misses-divergence-in-older-epoch");

  test("a consumer goes back to where it began to read that epoch", () => {
    const run = observe(scenario, { switches });
    const [election] = run.on("append", { node: "broker-2", partition: "orders-0", asLeader: true });
    expect(run.on("position", { reason: "truncation" })).toMatchObject([{ offset: election.batches[0].baseOffset }]);
  });

  test("one that has the epoch from a committed offset cannot tell where it began, and applies its reset policy", () => {
    const { billing } = scenario.consumers;
    const run = observe(
      {
        ...scenario,
        topics: { ...scenario.topics, __consumer_offsets: { replicas: [[3]] } },
        consumers: { billing: { ...billing, commit: "sync", config: { ...billing.config, "group.id": "g" } } },
        faults: [...scenario.faults, { at: "30s", do: "stop", target: "billing", for: "1s" }],
      },
      { switches },
    );
    expect(run.on("position", { node: "billing" }).map(({ reason }) => reason)).toEqual([
      "start",
      "committed",
      "out-of-range",
    ]);
    expect(run.kinds).not.toContain("skipped-record");
  });
});
