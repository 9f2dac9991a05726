import { describe, expect, test } from "vitest";
import { cluster, observe } from "../support/observe.ts";

describe.each(["2.8", "4.4"])("a disk of 1 MB on %s", (release) => {
  const fill = (fields) =>
    observe(
      cluster(release, {
        duration: "40s",
        settle: "60s",
        producer: { rate: 5, valueBytes: 10_000 },
        ...fields,
      }),
    );

  test("fills up, and its broker exits and cannot start again", () => {
    const run = fill({ disk: { size: "1MB" } });
    const [full] = run.on("log-directory-failed", { isFull: true });
    expect(full.at).toBeCloseTo(20, -0.5);
    expect(run.on("exit", { node: full.node }).length).toBeGreaterThan(1);
    expect(run.causes).toContain("no-progress: disk-full");
    expect([...new Set(run.failedSends.map(({ cause }) => cause))]).toEqual(["disk-full"]);
  });

  test("on one follower costs only that replica", () => {
    const run = fill({ brokers: [{ id: 1 }, { id: 2 }, { id: 3, disk: { size: "1MB" } }, { id: 4 }], duration: "60s" });
    expect(run.causes).toEqual(["stuck-replica: disk-full"]);
  });

  test("fills with deleted segments, which a restart clears", () => {
    const run = fill({
      disk: { size: "2500KB" },
      duration: "70s",
      config: { "log.retention.check.interval.ms": 1000 },
      topic: { config: { "retention.bytes": 200_000, "segment.ms": 2000 } },
    });
    const [full] = run.on("log-directory-failed", { isFull: true });
    expect(run.on("log-start")[0].at).toBeLessThan(full.at);
    expect(run.on("logs-loaded", { node: full.node }).at(-1).at).toBeGreaterThan(full.at);
    expect(run.anomalies.filter(({ promised }) => promised)).toEqual([]);
  });

  test("is enough with retention.bytes, small segments, an early check and prompt deletion", () => {
    const early = release === "2.8" ? {} : { "log.initial.task.delay.ms": 1000 };
    const run = fill({
      disk: { size: release === "2.8" ? "2MB" : "1MB" },
      duration: "90s",
      config: { "log.retention.check.interval.ms": 1000, "log.segment.delete.delay.ms": 1000, ...early },
      topic: { config: { "retention.bytes": 200_000, "segment.ms": 2000 } },
    });
    expect([run.kinds, run.on("log-directory-failed")]).toEqual([[], []]);
  });
});

test.each(["2.8", "4.4"])(
  "a broker of %s whose disk fails exits at its next write, and copies all again",
  (release) => {
    const faults = [{ at: "5s", do: "disk-failure", target: "broker-1", for: "20s" }];
    const run = observe(cluster(release, { producer: { rate: 1, config: { retries: 1000 } }, faults }));
    expect(run.on("log-directory-failed")[0]).toMatchObject({
      node: "broker-1",
      isFull: false,
      at: expect.closeTo(5.5, -0.3),
    });
    expect(run.states("t-0").at(-1).text.split("/")[2].split(",").sort()).toEqual(["1", "2", "3"]);
    expect(run.kinds).toEqual([]);
  },
);

describe("the last replica in the ISR comes back with an empty disk", () => {
  const wiped = (release, fields) =>
    observe(
      cluster(release, {
        producer: { rate: 1, records: 2 },
        faults: [
          { at: "3s", do: "stop", target: ["broker-2", "broker-3"], for: "20s" },
          { at: "6s", do: "wipe", target: "broker-1", for: "12s" },
        ],
        ...fields,
      }),
    );

  test.each([
    ["3.6", {}, false],
    ["3.7", {}, true],
    ["3.9", { features: { "metadata.version": "3.6" } }, false],
    ["3.9", { mode: "zookeeper" }, false],
  ])("on %s with %j, it reports its new directory: %s", (release, fields, isReported) => {
    expect(wiped(release, fields).requests("AssignReplicasToDirs", { from: "broker-1" }).length > 0).toBe(isReported);
  });
});

test("raising metadata.version puts no directory on record", () => {
  const faults = [
    { at: "2s", do: "set-feature", feature: "metadata.version", level: "3.9" },
    { at: "5s", do: "stop", target: "broker-3" },
  ];
  const run = observe(cluster("4.1", { duration: "8s", features: { "metadata.version": "3.6" }, faults }));
  expect([...new Set(run.requests("AssignReplicasToDirs").map(({ from }) => from))]).toEqual(["broker-3"]);
});

test.each([
  [["controller-1"], []],
  [["controller-1", "controller-2"], ["the loss of the metadata log on controller-1 and controller-2"]],
])("the loss of the disks of %j leaves undecided: %j", (target, undecided) => {
  const run = observe(
    cluster("4.4", { duration: "8s", faults: [{ at: "2s", do: "disk-failure", target, for: "2s" }] }),
  );
  expect(run.undecided.map(({ what }) => what)).toEqual(undecided);
});
