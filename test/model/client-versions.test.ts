// A client and a broker of different releases use the newest version of each request that both have.

import { describe, expect, test } from "vitest";
import { observe } from "../support/observe.ts";

const member = (release, config = {}, rest = {}) => ({
  topic: "t",
  release,
  ...rest,
  config: { "group.id": "g", "auto.offset.reset": "earliest", ...config },
});
const worker = (release, output = {}) =>
  member(release, {}, { output: { topic: "u", config: { "transactional.id": "x" }, ...output } });

const run = (release, fields) =>
  observe({
    release,
    duration: "8s",
    settle: "60s",
    topics: { t: { replicas: [[1, 2, 3]] }, u: { replicas: [[1, 2, 3]] } },
    producers: { p: { topic: "t", rate: 2 } },
    ...fields,
  });
const versions = (result, api, from) => [...new Set(result.requests(api, { from }).map(({ version }) => version))];
const failures = (result) => result.on("consumer-failed").map(({ exception }) => exception);
const errors = (result) => [...new Set(result.results.map(({ error }) => error))];

test.each([
  ["2.1", "4.4", 7],
  ["4.4", "2.1", 7],
  ["3.6", "3.9", 9],
  ["4.4", "4.4", 13],
])("a %s producer writes to %s brokers with Produce v%i", (client, broker, version) => {
  const result = run(broker, { producers: { p: { topic: "t", rate: 2, release: client } } });
  expect(versions(result, "Produce", "p")).toEqual([version]);
  expect(errors(result)).toEqual(["NONE"]);
});

describe("KIP-896", () => {
  const old = (release) =>
    run(release, {
      producers: { p: { topic: "t", rate: 2, release: "0.10.2" } },
      consumers: { c: member("0.10.2") },
    });

  test("3.9 serves clients of 0.10.2", () => {
    expect(old("3.9").kinds).toEqual([]);
  });

  test("4.0 closes the connection of such a producer, and such a consumer throws", () => {
    const result = old("4.0");
    expect(result.on("unsupported-version", { api: "Produce" })[0].node).toMatch(/^broker-/);
    expect(errors(result)).toEqual(["NETWORK_EXCEPTION"]);
    expect(failures(result)).toEqual(["UnsupportedVersionException"]);
    expect(result.causes).toEqual(["no-progress: unsupported-version"]);
    expect(result.failedSends.map(({ cause }) => cause)).toEqual(["unsupported-version"]);
  });
});

describe("a newer client on older brokers", () => {
  test.each([
    ["static membership", "2.2", "2.3", { "group.instance.id": "c" }],
    ["group.protocol=consumer", "3.6", "4.0", { "group.protocol": "consumer" }],
    ["group.protocol=consumer", "3.9", "4.0", { "group.protocol": "consumer" }],
  ])("%s throws on %s and works on %s", (_, lacking, having, config) => {
    const consumers = { c: member("4.4", config) };
    expect(failures(run(lacking, { consumers }))).toEqual(["UnsupportedVersionException"]);
    expect(run(having, { consumers }).delivery.processing.seen).toBe("exactly-once");
  });

  test("static membership needs inter.broker.protocol.version 2.3 too", () => {
    const consumers = { c: member("2.8", { "group.instance.id": "c" }) };
    const result = run("2.8", { config: { "inter.broker.protocol.version": "2.2" }, consumers });
    expect(failures(result)).toEqual(["UnsupportedVersionException"]);
  });

  test("group.protocol=consumer needs group.version 1 too", () => {
    const consumers = { c: member("4.4", { "group.protocol": "consumer" }) };
    expect(failures(run("4.4", { features: { "group.version": 0 }, consumers }))).toEqual([
      "UnsupportedVersionException",
    ]);
  });

  test("the default of idempotence does not fall back", () => {
    const producers = (config) => ({ p: { topic: "t", rate: 2, release: "3.6", config } });
    expect(errors(run("0.10.2", { producers: producers({}) }))).toEqual(["UNSUPPORTED_VERSION"]);
    expect(errors(run("0.10.2", { producers: producers({ "enable.idempotence": false }) }))).toEqual(["NONE"]);
  });

  test("offsets that name their member cannot be committed in a transaction before 2.5", () => {
    const result = run("2.4", { consumers: { w: worker("3.9") } });
    expect(result.on("transaction-error")[0]).toMatchObject({ error: "UNSUPPORTED_VERSION", severity: "fatal" });
    expect(run("2.5", { consumers: { w: worker("3.9") } }).on("transaction-error")).toEqual([]);
  });

  test.each([
    ["2.3", false],
    ["2.4", true],
  ])("a 4.4 consumer checks its position with a new leader of %s: %s", (release, checks) => {
    const faults = [{ at: "5s", do: "stop", target: "broker-1" }];
    const result = run(release, { consumers: { c: member("4.4") }, faults });
    expect(result.requests("OffsetForLeaderEpoch", { from: "c" }).length > 0).toBe(checks);
    expect(result.kinds).toEqual([]);
  });

  test("a reader that cannot start keeps the run from being called exactly once", () => {
    const consumers = { c: member("4.4", { "group.instance.id": "c" }), d: member("4.4", { "group.id": "h" }) };
    expect(run("2.2", { consumers }).delivery.processing.unreached).toBe(16);
  });
});

describe("zstd", () => {
  const producers = { p: { topic: "t", rate: 2, release: "4.4", config: { "compression.type": "zstd" } } };

  test("brokers before 2.1 refuse it", () => {
    expect(errors(run("2.0", { producers }))).toEqual(["UNSUPPORTED_COMPRESSION_TYPE"]);
  });

  test("consumers before 2.1 cannot read it", () => {
    const read = (release) => failures(run("4.4", { producers, consumers: { c: member(release) } }));
    expect(read("2.0")).toEqual(["UnsupportedCompressionTypeException"]);
    expect(read("2.1")).toEqual([]);
  });
});

test.each([
  ["2.1", []],
  ["2.2", ["MEMBER_ID_REQUIRED"]],
])("a 4.4 coordinator's refusals of a %s consumer's first join are %j", (release, expected) => {
  const answers = run("4.4", { consumers: { c: member(release) } }).responses("JoinGroup");
  expect(answers.map(({ error }) => error).filter((error) => error === "MEMBER_ID_REQUIRED")).toEqual(expected);
});

describe("transactions V2", () => {
  const epochs = (result) => new Set(result.requests("EndTxn").map(({ producerEpoch }) => producerEpoch)).size;

  test.each([
    ["4.4", "4.4", {}, 5],
    ["3.9", "4.4", {}, 4],
    ["4.4", "3.9", undefined, 4],
    ["4.4", "4.4", { "transaction.version": 0 }, 4],
  ])("a %s producer on %s with features %j ends them with EndTxn v%i", (client, broker, features, version) => {
    const result = run(broker, { features, consumers: { w: worker(client) } });
    expect(versions(result, "EndTxn", "w")).toEqual([version]);
    expect(result.requests("AddPartitionsToTxn", { from: "w" }).length > 0).toBe(version === 4);
    expect(epochs(result) > 1).toBe(version === 5);
    expect(result.kinds).toEqual([]);
  });

  const raised = (...faults) =>
    run("4.4", {
      duration: "12s",
      features: { "transaction.version": 0 },
      consumers: { w: worker("4.4") },
      faults: [{ at: "5s", do: "set-feature", feature: "transaction.version", level: "2" }, ...faults],
    });

  test("a running producer stays on V1 while its connections last", () => {
    expect(versions(raised(), "EndTxn", "w")).toEqual([4]);
  });

  test("after it reconnects, it ends one more transaction on V1, gets a new epoch, and goes on with V2", () => {
    const result = raised({ at: "8s", do: "disconnect", target: "w" });
    const calls = ["EndTxn", "InitProducerId"]
      .flatMap((api) => result.requests(api, { from: "w" }))
      .filter(({ at }) => at > 8)
      .sort((left, right) => left.at - right.at)
      .map(({ api, version }) => (api === "EndTxn" ? version : api));
    expect([...new Set(calls)]).toEqual([4, "InitProducerId", 5]);
    expect(result.delivery.processing.seen).toBe("exactly-once");
  });
});
