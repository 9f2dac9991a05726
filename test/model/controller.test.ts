import { describe, expect, test } from "vitest";
import { RELEASES } from "../../model/config/releases.ts";
import { resolveSwitches } from "../../model/config/switches.ts";
import { cluster, observe } from "../support/observe.ts";

const history = (release, fields, partition = "t-0") =>
  observe(cluster(release, { duration: "60s", ...fields }))
    .states(partition)
    .map(({ text }) => text);

describe("elections", () => {
  test("pick the first live ISR member in assignment order, when the leader's session expires", () => {
    const run = observe(
      cluster("2.3", { topic: { replicas: [[1, 3, 2]] }, faults: [{ at: "5s", do: "kill", target: "leader(t-0)" }] }),
    );
    const [, election] = run.states("t-0");
    expect(election.text).toBe("3/1/3,2");
    expect(election.at).toBeGreaterThan(9);
    expect(election.at).toBeLessThan(13.1);
  });

  test("raise the epoch when a follower dies, though the leader stays", () => {
    expect(history("2.3", { faults: [{ at: "5s", do: "kill", target: "follower(t-0)" }] })).toEqual([
      "1/0/1,2,3",
      "1/1/1,3",
      "1/1/1,3,2",
    ]);
  });

  const oneByOne = (unclean) => ({
    topic: { replicas: [[1, 2]], config: { "unclean.leader.election.enable": unclean } },
    faults: [
      { at: "5s", do: "stop", target: "broker-2", for: "25s" },
      { at: "10s", do: "kill", target: "broker-1", for: "40s" },
    ],
  });

  test("wait for the last ISR member", () => {
    expect(history("2.3", oneByOne(false))).toEqual(["1/0/1,2", "1/1/1", "-1/2/1", "1/3/1", "1/3/1,2"]);
  });

  test("take whoever returns first if they may be unclean; before 1.1 the ISR is emptied meanwhile", () => {
    expect(history("2.3", oneByOne(true)).slice(2, 4)).toEqual(["-1/2/1", "2/3/2"]);
    expect(history("0.11.0", oneByOne(true)).slice(2, 4)).toEqual(["-1/2/", "2/3/2"]);
  });

  test("give leadership back to the preferred replica, on request or at the next check", () => {
    const bounce = { at: "10s", do: "stop", target: "broker-1", for: "5s" };
    const lastOf = (fields) => observe(cluster("2.8", fields)).states("t-0").at(-1);
    expect(lastOf({ faults: [bounce] }).text).toBe("2/1/2,3,1");
    expect(lastOf({ faults: [bounce, { at: "20s", do: "elect-preferred" }] }).text).toBe("1/2/2,3,1");
    const automatic = lastOf({ faults: [bounce], duration: "310s", producers: {} });
    expect([automatic.text, Math.round(automatic.at)]).toEqual(["1/2/2,3,1", 305]);
  });
});

describe("controlled shutdown", () => {
  test.each(RELEASES)("on %s moves leadership before the broker goes", (release) => {
    const run = observe(cluster(release, { faults: [{ at: "5s", do: "stop", target: "broker-1" }] }));
    expect(run.states("t-0")[1].text).toBe("2/1/2,3");
    expect(run.states("t-0")[1].at).toBeLessThan(run.on("exit")[0].at);
    expect(run.on("session-expired")).toEqual([]);
  });

  test("gives up after three tries if nobody can take over", () => {
    const faults = [
      { at: "2s", do: "stop", target: ["broker-2", "broker-3"] },
      { at: "5s", do: "stop", target: "broker-1" },
    ];
    const run = observe(cluster("2.8", { faults }));
    expect(run.requests("ControlledShutdown", { from: "broker-1" })).toHaveLength(3);
    expect(Math.round(run.on("exit", { node: "broker-1" })[0].at)).toBe(20);
  });
});

describe("the controller", () => {
  test.each(RELEASES.filter((release) => !resolveSwitches(release).kraft))(
    "on %s is replaced under the next epoch after a long pause, then resigns and registers again",
    (release) => {
      const run = observe(
        cluster(release, { duration: "40s", faults: [{ at: "6s", do: "pause", target: "controller", for: "25s" }] }),
      );
      expect(run.on("controller-elected").map(({ controllerEpoch }) => controllerEpoch)).toEqual([1, 2]);
      expect(run.on("controller-resigned")).toMatchObject([{ node: "broker-4" }]);
      expect(run.on("controller-resigned")[0].at).toBeGreaterThan(31);
      expect(run.on("broker-registered", { brokerId: 4 })).toHaveLength(2);
      expect(run.kinds).toEqual([]);
    },
  );

  test("keeps its session through a short pause, and through a restart of ZooKeeper", () => {
    const faults = [
      { at: "5s", do: "pause", target: "controller", for: "3s" },
      { at: "10s", do: "kill", target: "metadata", for: "15s" },
    ];
    const run = observe(cluster("2.3", { duration: "40s", faults }));
    expect(run.on("session-expired")).toEqual([]);
    expect(run.records.failed).toBe(0);
  });

  test("hears of a change that it missed while it was disconnected", () => {
    const faults = [
      { at: "5s", do: "stop", target: "broker-3" },
      { when: "exit", do: "disconnect", target: "controller", from: "metadata" },
    ];
    const run = observe(cluster("2.8", { config: { "controlled.shutdown.enable": false }, faults }));
    expect(run.on("broker-failure")).toMatchObject([{ brokerIds: [3] }]);
  });

  test.each([
    ["0.11.0", "1/0/1,2,3"],
    ["2.3", "1/1/1,2"],
  ])("on %s, taking over from a dead one that was a follower, leaves the state at %s", (release, text) => {
    const fields = {
      controller: "broker-3",
      producers: {},
      config: { "replica.lag.time.max.ms": 100_000 },
      faults: [{ at: "5s", do: "kill", target: "controller" }],
    };
    expect(
      observe(cluster(release, fields))
        .states("t-0")
        .findLast(({ at }) => at < 30).text,
    ).toBe(text);
  });
});

describe("topics", () => {
  test("are spread over racks from 0.10", () => {
    const brokers = [1, 2, 3, 4].map((id) => ({ id, rack: id <= 2 ? "east" : "west" }));
    const spansRacks = (release) =>
      observe({ release, duration: "1s", brokers, topics: { t: { partitions: 12, replicas: 2 } } })
        .on("assignment")[0]
        .replicas.every(([first, second]) => first <= 2 !== second <= 2);
    expect([spansRacks("0.8.2"), spansRacks("0.10.2")]).toEqual([false, true]);
  });

  test("gain partitions, which clients find at their next metadata refresh", () => {
    const config = { "metadata.max.age.ms": 10_000 };
    const run = observe(
      cluster("2.3", {
        producer: { config },
        consumers: { c: { topic: "t", config: { ...config, "auto.offset.reset": "earliest" } } },
        faults: [{ at: "5s", do: "add-partitions", topic: "t", partitions: 3 }],
      }),
    );
    expect(Math.round(run.results.find(({ partition }) => partition === "t-2").at)).toBe(10);
    expect(run.records).toEqual({ sent: 300, acked: 300, failed: 0, read: 300 });
  });

  test("are created with the broker's defaults if a client asks before the operator does", () => {
    const late = { topics: {}, faults: [{ at: "5s", do: "create-topic", topic: "t", replicas: 3 }] };
    const automatic = observe(cluster("2.8", late));
    expect(automatic.on("assignment")[0].replicas[0]).toHaveLength(1);
    expect(automatic.undecided[0].why).toContain("TOPIC_ALREADY_EXISTS");
    const manual = observe(cluster("2.8", { ...late, config: { "auto.create.topics.enable": false } }));
    expect(manual.on("assignment")[0].replicas[0]).toHaveLength(3);
    expect(manual.results[0].at).toBeGreaterThan(5);
  });

  test.each(RELEASES)(
    "on %s move to other brokers with nothing lost, even if the controller dies on the way",
    (release) => {
      const faults = [
        { at: "4s", do: "slow-network", target: "broker-3", from: "broker-1", bandwidth: "2kB/s", for: "8s" },
        { at: "6s", do: "reassign", partition: "t-0", replicas: [3, 2] },
        { at: "7s", do: "stop", target: "controller", for: "3s" },
      ];
      const run = observe(cluster(release, { topic: { replicas: [[1, 2]] }, duration: "60s", faults }));
      expect([...new Set(run.on("assignment").map(({ replicas }) => replicas[0].join()))]).toEqual([
        "1,2",
        "3,2,1",
        "3,2",
      ]);
      expect(run.states("t-0").at(-1).text).toMatch(/^3\/\d\/2,3$/);
      expect(run.on("replica-deleted")).toMatchObject([{ node: "broker-1" }]);
      expect(run.kinds).not.toContain("lost-write");
    },
  );
});

test("on ZooKeeper, a move that replaces another deletes at once the replica that only the first was adding", () => {
  const result = observe(
    cluster("3.9", {
      mode: "zookeeper",
      brokers: 5,
      topic: { replicas: [[1, 2]] },
      faults: [
        { at: "2s", do: "partition", target: ["broker-3", "broker-5"], from: "broker-1", for: "20s" },
        { at: "3s", do: "reassign", partition: "t-0", replicas: [1, 3] },
        { at: "6s", do: "reassign", partition: "t-0", replicas: [1, 5] },
      ],
    }),
  );
  const assignments = result.on("assignment", { topic: "t" }).map(({ replicas }) => replicas[0].join());
  expect(assignments).toEqual(["1,2", "1,3,2", "1,5,2", "1,5"]);
  expect(result.on("replica-deleted", { node: "broker-3" })[0].at).toBeLessThan(7);
  expect(result.kinds).toEqual([]);
});
