import { describe, expect, test } from "vitest";
import { cluster, observe } from "../support/observe.ts";

const MODES = [
  ["2.8", "zookeeper"],
  ["4.4", "kraft"],
];
const finalReplicas = (run, topic = "t") => run.on("assignment", { topic }).at(-1).replicas;
const doneAt = (run) => run.on("action-done").at(-1).at;
const inRacks = (...racks) => racks.map((rack, index) => ({ id: index + 1, rack }));

describe.each(MODES)("on %s", (release) => {
  test("a forced election ends the outage of a partition whose ISR is gone for good, and loses what only that had", () => {
    const faults = [
      { at: "2s", do: "stop", target: "broker-3", for: "8s" },
      { at: "6s", do: "destroy", target: ["broker-1", "broker-2"] },
    ];
    const run = (...more) =>
      observe(
        cluster(release, { duration: "50s", settle: "400s", producer: { rate: 1 }, faults: [...faults, ...more] }),
      );
    expect(run().causes).toContain("no-progress: too-few-replicas");
    const forced = run({ at: "40s", do: "elect-unclean", topic: "t" });
    expect(forced.states("t-0").at(-1)).toMatchObject({
      at: expect.closeTo(40, 0),
      text: expect.stringMatching(/^3\//),
    });
    expect(forced.causes).toEqual(["lost-write: unclean-election"]);
  });

  test("a forced election of a partition that has a leader changes nothing", () => {
    const run = observe(cluster(release, { duration: "4s", faults: [{ at: "2s", do: "elect-unclean", topic: "t" }] }));
    expect(run.states("t-0").filter(({ at }) => at > 1)).toEqual([]);
    expect(run.on("action-failed").map(({ error }) => error)).toEqual(["ELECTION_NOT_NEEDED"]);
  });

  describe("a reassignment of 2 MB in two partitions", () => {
    const move = (fields, config = {}) =>
      observe(
        cluster(release, {
          duration: "70s",
          config: { "replica.fetch.max.bytes": 20_200, ...config },
          topic: {
            replicas: [
              [1, 2],
              [1, 2],
            ],
          },
          producer: { rate: 100, records: 200, valueBytes: 10_000, keys: 50 },
          faults: [
            {
              at: "5s",
              do: "reassign",
              topic: "t",
              replicas: [
                [1, 3],
                [1, 3],
              ],
              ...fields,
            },
          ],
        }),
      );

    test("takes as long as its throttle allows, which is then lifted", () => {
      const run = move({ throttle: "50KB/s" });
      expect(doneAt(run) - 5).toBeGreaterThan(30);
      expect(doneAt(run) - 5).toBeLessThan(50);
      expect(finalReplicas(run)).toEqual([
        [1, 3],
        [1, 3],
      ]);
      const stored = new Map(
        run.on("config-changed").map(({ resource, config }) => [JSON.stringify(resource), config]),
      );
      expect(JSON.stringify([...stored.values()])).not.toContain("throttled");
      expect(run.kinds).toEqual([]);
    });

    test("gets no head start on its throttle", () => {
      // The 2 MB are less than ten windows' worth.
      expect(doneAt(move({ throttle: "500KB/s" }, { "replica.fetch.max.bytes": 200_000 })) - 5).toBeGreaterThan(2.5);
    });

    test("pays for the part of a batch that each fetch cuts off", () => {
      const tookS = (maxBytes: number): number =>
        doneAt(move({ throttle: "100KB/s" }, { "replica.fetch.max.bytes": maxBytes })) - 5;
      // Either limit lets one batch of 10 KB through.
      expect(tookS(20_000) / tookS(10_000)).toBeGreaterThan(1.7);
    });

    test("is undecided if it finishes only once the load has stopped", () => {
      const whats = move({ at: "60s", throttle: "50KB/s" }).undecided.map(({ what }) => what);
      expect(whats).toEqual(["whether fault 1 (reassign) can finish under load"]);
    });

    test("takes a moment without one", () => {
      expect(doneAt(move({})) - 5).toBeLessThan(3);
    });

    test("is not throttled by a rate in a broker's file, which Kafka does not read", () => {
      const run = observe(
        cluster(release, {
          config: { "follower.replication.throttled.rate": 1000, "replica.fetch.max.bytes": 20_000 },
          topic: { replicas: [[1, 2]], config: { "follower.replication.throttled.replicas": "*" } },
          producer: { rate: 100, records: 200, valueBytes: 10_000 },
          faults: [{ at: "5s", do: "reassign", partition: "t-0", replicas: [1, 3] }],
        }),
      );
      expect(run.on("replica-throttled")).toEqual([]);
      expect(finalReplicas(run)).toEqual([[1, 3]]);
    });
  });

  test("a decommission moves every replica off the broker, keeps them in different racks, and only then stops it", () => {
    const run = observe(
      cluster(release, {
        brokers: inRacks("a", "b", "c", "b", "a"),
        topic: {
          replicas: [
            [1, 2, 3],
            [3, 1, 4],
          ],
        },
        consumers: { c: { topic: "t", config: { "group.id": "g", "auto.offset.reset": "earliest" } } },
        config: { "offsets.topic.num.partitions": 5 },
        faults: [{ at: "5s", do: "decommission", target: "broker-1" }],
      }),
    );
    expect(finalReplicas(run).map((ids) => ids.toSorted())).toEqual([
      [2, 3, 5],
      [3, 4, 5],
    ]);
    expect(finalReplicas(run, "__consumer_offsets").flat()).not.toContain(1);
    const [down] = run.on("process-down", { node: "broker-1" });
    expect(down.at).toBeGreaterThanOrEqual(run.on("assignment").at(-1).at);
    expect(run.on("process-start", { node: "broker-1" }).filter(({ at }) => at > down.at)).toEqual([]);
    expect([run.kinds, run.undecided]).toEqual([[], []]);
  });

  test("a throttled move away from a dead broker goes on, with a note on Kafka's tool", () => {
    const faults = [
      { at: "2s", do: "destroy", target: "broker-3" },
      { at: "25s", do: "reassign", partition: "t-0", replicas: [1, 2, 4], throttle: "1MB/s" },
      { at: "26s", do: "set-config", target: "broker-3", config: { "log.retention.ms": 1000 } },
    ];
    const run = observe(cluster(release, { faults }));
    expect(finalReplicas(run)).toEqual([[1, 2, 4]]);
    expect(run.notes).toContainEqual(expect.stringContaining("broker-3 was down, so it got no throttle"));
    expect(run.on("action-failed").map(({ error }) => error)).toEqual(["REQUEST_TIMED_OUT"]);
  });

  test("a decommission during another move keeps the replication factor", () => {
    const faults = [
      { at: "1s", do: "partition", target: "broker-5", from: "broker-1", for: "8s" },
      { at: "3s", do: "reassign", partition: "t-0", replicas: [1, 2, 5] },
      { at: "5s", do: "decommission", target: "broker-2" },
    ];
    const [replicas] = finalReplicas(observe(cluster(release, { brokers: 5, faults })));
    expect(replicas).toHaveLength(3);
    expect(replicas).not.toContain(2);
  });

  test("a decommission that leaves too few brokers is not carried out, and is reported", () => {
    const run = observe(
      cluster(release, {
        brokers: 3,
        controller: undefined,
        faults: [{ at: "5s", do: "decommission", target: "broker-1" }],
      }),
    );
    expect(run.on("process-down")).toEqual([]);
    expect(run.undecided.map(({ what }) => what)).toEqual(["fault 1 (decommission)"]);
  });
});

test("a rack takes its controllers with it", () => {
  const lose = (...racks) =>
    observe(
      cluster("4.4", {
        duration: "60s",
        maxOutage: "30s",
        brokers: inRacks("a", "b", "c", "c"),
        controllers: racks.map((rack) => ({ rack })),
        controller: undefined,
        producer: { rate: 1 },
        faults: [{ at: "5s", do: "kill", target: "rack(a)", for: "50s" }],
      }),
    );
  expect(
    lose("a", "b", "c")
      .on("process-down")
      .map(({ node }) => node)
      .sort(),
  ).toEqual(["broker-1", "controller-1"]);
  expect(lose("a", "b", "c").causes).toEqual([]);
  expect(lose("a", "a", "b").causes).toEqual(["outage: quorum-lost"]);
});

test("a transaction that cannot end for want of replicas is no broken promise", () => {
  const run = observe(
    cluster("4.4", {
      duration: "10s",
      topic: { config: { "min.insync.replicas": 1 } },
      config: { "transaction.state.log.num.partitions": 1, "transaction.state.log.min.isr": 3 },
      producer: { rate: 5, transaction: { records: 100 }, config: { "transactional.id": "x", retries: 5 } },
      faults: [{ at: "4s", do: "destroy", target: "coordinator(x)" }],
    }),
  );
  expect(run.causes).toContain("hanging-transaction: transaction-log-replicas");
});

test("nor is one whose marker needs more replicas than its partition has", () => {
  const run = observe(
    cluster("2.8", {
      duration: "10s",
      topic: { replicas: [[1, 2]] },
      producer: { rate: 1, transaction: { records: 100 }, config: { "transactional.id": "x", retries: 5 } },
      faults: [{ at: "4s", do: "set-config", target: "broker-1", config: { "min.insync.replicas": 3 } }],
    }),
  );
  expect(run.causes).toContain("hanging-transaction: min-isr-above-replicas");
});

test("a move to a broker that is gone lifts the cap on min ISR, and writes stop for want of replicas", () => {
  const faults = [
    { at: "1s", do: "destroy", target: "broker-3" },
    { at: "2s", do: "reassign", partition: "t-0", replicas: [3, 1], optional: true },
  ];
  const topic = { replicas: [[1, 2]], config: { "min.insync.replicas": 3 } };
  expect(observe(cluster("4.4", { duration: "8s", topic, faults })).causes).toEqual(["no-progress: too-few-replicas"]);
});

test("a cluster that serves on without its quorum is not said to have recovered", () => {
  const faults = [{ at: "2s", do: "destroy", target: ["controller-1", "controller-2"] }];
  const { undecided } = observe(cluster("4.4", { duration: "5s", faults }));
  expect(undecided.map(({ what }) => what)).toEqual(["the recovery of the cluster"]);
});

test("on ZooKeeper, a forced election replaces a leader that is trying to shut down", () => {
  const faults = [
    { at: "1s", do: "partition", target: ["broker-2", "broker-3"], from: "broker-1" },
    { at: "50s", do: "stop", target: "broker-1" },
    { at: "52s", do: "elect-unclean", topic: "t" },
  ];
  const run = observe(cluster("2.8", { duration: "60s", producer: { rate: 1 }, faults }));
  expect(run.states("t-0")[2]).toEqual({ at: expect.closeTo(52, 1), text: "2/1/2" });
});
