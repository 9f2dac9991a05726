// Each server runs its own release, and uses only what its cluster has agreed to.

import { describe, expect, test } from "vitest";
import { observe } from "../support/observe.ts";

const run = (release, fields) =>
  observe({
    release,
    duration: "50s",
    config: { "min.insync.replicas": 2 },
    topics: { t: { replicas: [[1, 2, 3]] } },
    producers: { p: { topic: "t", rate: 2, config: { acks: "all", "enable.idempotence": true } } },
    consumers: { c: { topic: "t", config: { "group.id": "g", "auto.offset.reset": "earliest" } } },
    ...fields,
  });
const refusals = (result) => result.on("action-failed").map(({ error }) => error);

describe("a rolling upgrade", () => {
  test.each([
    ["0.11.0", "2.8", "zookeeper"],
    ["2.4", "3.9", "zookeeper"],
    ["3.4", "3.9", "kraft"],
    ["3.9", "4.4", "kraft"],
  ])("from %s to %s on %s takes one server at a time, and loses nothing", (from, to, mode) => {
    const result = run(from, { mode, duration: "70s", faults: [{ at: "5s", do: "upgrade", release: to }] });
    const controllers = mode === "kraft" ? ["controller-1", "controller-2", "controller-3"] : [];
    const upgraded = result.on("reinstalled");
    expect(upgraded.map(({ node }) => node)).toEqual([...controllers, "broker-1", "broker-2", "broker-3"]);
    expect(Math.min(...result.states("t-0").map(({ text }) => text.split(",").length))).toBe(2);
    expect(result.kinds).toEqual([]);
    expect(result.undecided).toEqual([]);
    expect(result.delivery.log.seen).toBe("exactly-once");
  });

  test("on ZooKeeper, leaders write the ISR themselves until a second roll raises the protocol version", () => {
    const second = { at: "70s", do: "rolling-restart", config: { "inter.broker.protocol.version": "2.8" } };
    const result = run("2.4", { duration: "130s", faults: [{ at: "5s", do: "upgrade", release: "2.8" }, second] });
    const timesOfAlterIsr = result.requests("AlterIsr").map(({ at }) => at);
    expect(Math.min(...timesOfAlterIsr)).toBeGreaterThan(70);
    expect(timesOfAlterIsr).not.toEqual([]);
    expect(result.kinds).toEqual([]);
  });

  test("on ZooKeeper, going back is undecided once the cluster has run at the newer protocol version", () => {
    const back = { at: "5s", do: "upgrade", release: "2.2", config: { "inter.broker.protocol.version": "2.2" } };
    const undecided = (version) =>
      run("2.8", { duration: "70s", config: { "inter.broker.protocol.version": version }, faults: [back] }).undecided;
    expect(undecided("2.8").map(({ what }) => what)).toContain("the downgrade to 2.2");
    expect(undecided("2.2")).toEqual([]);
  });

  test("a broker with no replica that cannot start is not passed over", () => {
    const faults = [{ at: "2s", do: "upgrade", target: "broker-4", release: "3.9" }];
    const result = run("4.1", { duration: "8s", settle: "10s", brokers: 4, consumers: {}, faults });
    expect(result.undecided.map(({ what }) => what)).toEqual(["the recovery of broker-4"]);
  });

  test("lowering the protocol version alone is undecided too", () => {
    const faults = [{ at: "1s", do: "rolling-restart", config: { "inter.broker.protocol.version": "2.4" } }];
    expect(run("2.8", { faults }).undecided.map(({ what }) => what)).toContain("the downgrade to 2.4");
  });

  test("a rollback after finalizing stops at the first controller", () => {
    const result = run("4.1", { duration: "10s", faults: [{ at: "2s", do: "upgrade", release: "3.9" }] });
    expect(result.on("reinstalled").map(({ node }) => node)).toEqual(["controller-1"]);
    expect(result.undecided).toEqual([
      { what: "fault 1 (upgrade)", why: expect.stringMatching(/^it did not finish.*waiting for controller-1$/) },
      { what: "the recovery of controller-1", why: expect.stringContaining("too old") },
    ]);
  });

  test("a broker of 4.0 cannot go back to 3.9 once metadata.version has been raised", () => {
    const back = { at: "20s", do: "upgrade", target: "broker-3", release: "3.9" };
    const at = (level) => run("4.0", { features: { "metadata.version": level }, settle: "20s", faults: [back] });
    expect(at("3.9").kinds).toEqual([]);
    expect(at("4.0").on("level-unsupported")[0].node).toBe("broker-3");
    expect(at("4.0").causes).toEqual(["stuck-replica: unsupported-version"]);
  });
});

describe("eligible leader replicas", () => {
  // Two followers stop in turn. The second leaves an ISR that is below min ISR, and so becomes eligible if the feature is on.
  const stops = [
    { at: "50s", do: "stop", target: "broker-2", for: "6s" },
    { at: "52s", do: "stop", target: "broker-3", for: "4s" },
  ];
  const hasEligible = (release, ...faults) =>
    run(release, { duration: "60s", faults: [...faults, ...stops] })
      .on("partition-state", { partition: "t-0" })
      .some(({ state }) => state.elr?.length > 0);
  const upgrade = { at: "1s", do: "upgrade", release: "4.1" };

  test("a new cluster has them from 4.1", () => {
    expect([hasEligible("4.0"), hasEligible("4.1")]).toEqual([false, true]);
  });

  test("an upgraded one has none until someone turns them on", () => {
    expect(hasEligible("3.9", upgrade)).toBe(false);
    expect(hasEligible("3.9", upgrade, { at: "45s", do: "set-feature", release: "4.1" })).toBe(true);
  });
});

describe("set-feature", () => {
  const set = (feature, level, at = "5s") => ({ at, do: "set-feature", feature, level });

  test("is refused while a broker's release does not have the level", () => {
    const brokers = [{ id: 1 }, { id: 2 }, { id: 3, release: "3.9" }];
    const result = run("4.1", { duration: "8s", brokers, faults: [set("metadata.version", "4.1")] });
    expect(refusals(result)).toEqual(["INVALID_UPDATE_VERSION"]);
    expect(result.undecided.map(({ what }) => what)).toEqual(["fault 1 (set-feature)"]);
  });

  test("is refused for a feature that needs a later metadata.version", () => {
    const faults = [set("eligible.leader.replicas.version", "1")];
    const result = run("4.1", { duration: "8s", features: { "metadata.version": "3.9" }, faults });
    expect(refusals(result)).toEqual(["INVALID_UPDATE_VERSION"]);
  });

  test("below metadata.version 3.7 it passes over an old controller, which then cannot run", () => {
    const controllers = [{}, {}, { release: "3.6" }];
    const result = run("3.9", { duration: "8s", controllers, faults: [set("metadata.version", "3.9")] });
    expect(refusals(result)).toEqual([]);
    expect(result.undecided.map(({ what }) => what)).toEqual(["the recovery of controller-3"]);
  });

  test("cannot lower metadata.version past a change of its records", () => {
    expect(refusals(run("4.1", { duration: "8s", faults: [set("metadata.version", "3.5")] }))).toEqual([
      "INVALID_UPDATE_VERSION",
    ]);
  });
});
