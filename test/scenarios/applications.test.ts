import { describe, expect, test } from "vitest";
import { formatReport, loadScenario, runScenario } from "../../cli/library.ts";
import { cluster, observe } from "../support/observe.ts";

const member = { "group.id": "g", "auto.offset.reset": "earliest", "isolation.level": "read_committed" };

/** A consumer works through a backlog of 100 records, ten to a poll. */
const backlog = (consumer, faults, fields = {}) =>
  observe(
    cluster("2.8", {
      duration: "30s",
      config: { "offsets.topic.num.partitions": 1, "transaction.state.log.num.partitions": 1 },
      topics: { t: { replicas: 3 }, u: { replicas: 3 } },
      producer: { rate: 100, records: 100 },
      consumers: {
        c: {
          topic: "t",
          start: "2s",
          processingTime: "10ms",
          ...consumer,
          config: { ...member, "max.poll.records": 10 },
        },
      },
      faults,
      ...fields,
    }),
  );
const crashOn = (event, nth, action = "kill") => [
  { when: { event, node: "c", nth }, do: action, target: "c", for: "1s" },
];
const outcome = ({ delivery, anomalies }) => {
  const { seen, missing, repeated } = delivery.processing;
  return [
    seen,
    missing + repeated,
    anomalies.flatMap(({ excuses, promised }) => (promised ? "promised" : excuses)).join(),
  ];
};

describe("a crash just after the 25th record is stored", () => {
  test.each([
    ["auto", "plain", "at-least-once", 25, "commit-after-processing"],
    ["sync", "plain", "at-least-once", 5, "commit-after-processing"],
    ["async", "plain", "at-least-once", 5, "commit-after-processing"],
    ["async-sync-on-close", "plain", "at-least-once", 5, "commit-after-processing"],
    ["per-record", "plain", "at-least-once", 1, "commit-after-processing"],
    ["before", "plain", "at-most-once", 5, "commit-before-processing"],
    ["none", "plain", "at-least-once", 25, "no-commits"],
    ["auto", "unique-key", "exactly-once", 0, ""],
    ["before", "unique-key", "at-most-once", 5, "commit-before-processing"],
    [undefined, "with-offsets", "exactly-once", 0, ""],
  ])("with %s commits and a %s sink is %s", (commit, sink, ...expected) => {
    expect(outcome(backlog({ commit, sink }, crashOn("store", 25)))).toEqual(expected);
  });
});

test("a crash can fall between reading a record and storing it", () => {
  const run = backlog({ commit: "before", sink: "plain" }, crashOn("read", 25));
  expect(outcome(run)).toEqual(["at-most-once", 6, "commit-before-processing"]);
});

test("when the coordinator has just moved, only a sync commit on close saves a stop from repeating work", () => {
  const faults = [
    { when: { event: "store", nth: 15 }, do: "stop", target: "coordinator(g)" },
    ...crashOn("store", 20, "stop"),
  ];
  const stopped = (commit) =>
    backlog({ commit, sink: "plain" }, faults, { topics: { t: { replicas: [[1, 2, 3]] } } }).delivery.processing.seen;
  expect([stopped("async"), stopped("async-sync-on-close")]).toEqual(["at-least-once", "exactly-once"]);
});

test("with no sink, reading twice is stated but is no anomaly", () => {
  expect(outcome(backlog({ commit: "sync" }, crashOn("read", 25)))).toEqual(["at-least-once", 5, ""]);
});

test("a stored offset shuts out a zombie", () => {
  const faults = [{ when: { event: "read", nth: 25 }, do: "pause", target: "subject", for: "20s" }];
  const paused = (sink) => backlog({ sink, instances: 2, commit: "sync" }, faults).delivery.processing.seen;
  expect([paused("plain"), paused("with-offsets")]).toEqual(["at-least-once", "exactly-once"]);
});

test("an application that loses the database starts again from its offsets", () => {
  const run = backlog({ commit: "sync", sink: "unique-key" }, [
    { when: { event: "store", nth: 25 }, do: "kill", target: "database", for: "2s" },
  ]);
  expect(run.on("exit")[0].reason).toBe("it lost its connection to the database");
  expect(outcome(run)).toEqual(["exactly-once", 0, ""]);
});

describe("a worker", () => {
  const output = (config) => ({ output: { topic: "u", config: { acks: "all", ...config } } });

  test("without transactions repeats the output of the poll in which it crashed", () => {
    expect(outcome(backlog(output({}), crashOn("ack", 25)))).toEqual(["at-least-once", 5, "commit-after-processing"]);
  });

  test.each(["read", "send", "ack", "txn-begin", "txn-offsets-sent", "txn-commit", "txn-committed"])(
    "with transactions survives a crash at %s",
    (event) => {
      const run = backlog(output({ "transactional.id": "w" }), crashOn(event, 5));
      expect([run.unfiredFaults, outcome(run)]).toEqual([[], ["exactly-once", 0, ""]]);
    },
  );

  test("skips a record whose acknowledged output is lost", () => {
    const faults = [
      { at: "4s", do: "partition", target: "leader(u-0)", from: "brokers", for: "3s" },
      { when: { event: "ack", node: "c", nth: 100 }, do: "wipe", target: "leader(u-0)" },
    ];
    const run = backlog(output({ acks: 1 }), faults, {
      topics: { t: { replicas: [[4]] }, u: { replicas: [[2, 3]] } },
      config: { "offsets.topic.replication.factor": 1, "offsets.topic.num.partitions": 1 },
      duration: "60s",
    });
    expect(run.anomalies.find(({ kind }) => kind === "skipped-record")).toMatchObject({
      count: 100,
      excuses: ["acks-1"],
    });
  });
});

describe("a producer that crashes with records unsent", () => {
  const crashed = (resend) =>
    observe(
      cluster("2.8", {
        producer: { resend, config: { "linger.ms": 1000 } },
        faults: [{ at: "10.45s", do: "kill", target: "p", for: "1s" }],
      }),
    ).delivery.log;

  test("loses them, unless it resends", () => {
    expect(crashed(false).seen).toBe("at-most-once");
    expect(crashed(true).seen).toBe("exactly-once");
  });
});

test("a unique key absorbs a resend, which a stored offset cannot", () => {
  const scenario = loadScenario("duplicate-across-producer-restart");
  const consumers = {
    keyed: { topic: "orders", seek: "beginning", sink: "unique-key" },
    placed: { topic: "orders", seek: "beginning", sink: "with-offsets" },
  };
  const result = runScenario({ ...scenario, consumers });
  expect(result.anomalies[0]).toMatchObject({ kind: "duplicate-processing", excuses: ["duplicate-input"] });
  expect(formatReport(result)).toContain(
    "Delivery seen: into the log, at least once (1 repeated); processing, at least once (1 repeated).\n  keyed: exactly once\n  placed: at least once (1 repeated)",
  );
});

test("instances get their own hosts and ids, and their application's name means them all", () => {
  const producers = { p: { topic: "t", instances: 3, config: { "transactional.id": "x" } } };
  const run = observe(
    cluster("2.8", { duration: "3s", producers, faults: [{ at: "1s", do: "stop", target: "p", for: "1s" }] }),
  );
  expect(run.on("fault-start")[0].targets).toEqual(["p-1", "p-2", "p-3"]);
  expect(new Set(run.requests("InitProducerId").map(({ transactionalId }) => transactionalId))).toEqual(
    new Set(["x-1", "x-2", "x-3"]),
  );
});

test("a slow pipeline is given the time to finish, and one that is stuck is not", () => {
  expect(backlog({ processingTime: "20s", commit: "sync", sink: "plain" }, []).kinds).toEqual([]);
  const stuck = backlog({ output: { topic: "u", config: { "max.request.size": 100 } } }, []);
  expect(stuck.anomalies).toMatchObject([{ kind: "no-progress", excuses: ["rejected-records"] }]);
});

test("a slow start does not come out of the duration", () => {
  const run = observe(
    cluster("2.8", {
      duration: "5s",
      network: { latency: "200ms" },
      faults: [{ at: "2s", do: "disconnect", target: "p" }],
    }),
  );
  expect(run.records.sent).toBe(50);
  expect(run.notes.join()).toContain(`count from ${run.on("fault-start")[0].at - 2} s`);
});

describe("a pipeline that its own settings keep stuck is not blamed on Kafka, even after a fault", () => {
  const fault = [{ at: "1s", do: "disconnect", target: "p" }];

  test("a poll's work outlasts the transaction", () => {
    const output = { topic: "u", config: { "transactional.id": "w", "transaction.timeout.ms": 5000 } };
    const run = backlog({ processingTime: "3s", output }, fault);
    expect(run.anomalies).toMatchObject([{ kind: "no-progress", excuses: ["transaction-timeout"], promised: false }]);
    expect(run.delivery.processing).toBeUndefined();
  });

  test("two applications share an instance id, but it is their slow polls that keep them stuck", () => {
    const twins = (config) => {
      const twin = {
        topic: "t",
        commit: "sync",
        processingTime: "5s",
        config: { ...member, "group.instance.id": "i", ...config },
      };
      return backlog({}, fault, { consumers: { a: twin, b: twin }, settle: "20m" });
    };
    expect(twins({}).anomalies).toMatchObject([{ kind: "no-progress", excuses: ["max-poll-interval"] }]);
    expect(twins({ "max.poll.interval.ms": 3_000_000 })).toMatchObject({
      anomalies: [],
      longestOutage: { cause: "shared-id" },
    });
  });
});

test("a running group that resets to latest skips the start of a new partition", () => {
  const growing = (policy) =>
    observe(
      cluster("2.8", {
        duration: "60s",
        producer: { start: "5s", keys: 20, config: { "metadata.max.age.ms": 1000 } },
        consumers: {
          c: { topic: "t", config: { "group.id": "g", "auto.offset.reset": policy, "metadata.max.age.ms": 30_000 } },
        },
        faults: [{ at: "10s", do: "add-partitions", topic: "t", partitions: 2 }],
      }),
    ).anomalies;
  expect(growing("latest")).toMatchObject([{ kind: "skipped-record", excuses: ["offset-reset"] }]);
  expect(growing("earliest")).toEqual([]);
});

test("the delivery says when aborted records were read, and claims nothing when nothing was committed", () => {
  const aborting = (abortEvery) =>
    observe(
      cluster("2.8", {
        duration: "4s",
        producer: { transaction: { abortEvery }, config: { "transactional.id": "x", retries: 9 } },
        consumers: { c: { topic: "t", seek: "beginning" } },
      }),
    );
  expect(formatReport(aborting(2))).toContain("processing, exactly once (20 read from aborted transactions)");
  expect(formatReport(aborting(1))).toContain("No record was to be kept, so that is all that was examined");
});
