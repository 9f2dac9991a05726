import { describe, expect, test } from "vitest";
import { loadScenario } from "../../cli/library.ts";
import { cluster, observe } from "../support/observe.ts";

const RELEASES = ["0.11.0", "2.3", "2.8"];
const reader = (level) => ({ topic: "t", config: { "auto.offset.reset": "earliest", "isolation.level": level } });

/** p commits five records at a time to two partitions, under the id x. `strict` reads committed records, and `loose` all. */
function transacting(release, { producer = {}, config = {}, ...fields } = {}, options = {}) {
  const run = observe(
    cluster(release, {
      duration: "20s",
      topic: { partitions: 2, replicas: 3 },
      config: {
        "transaction.state.log.num.partitions": 2,
        "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
        ...config,
      },
      producer: {
        keys: ["a", "d"],
        transaction: { records: 5 },
        ...producer,
        config: { "transactional.id": "x", retries: 1000, ...producer.config },
      },
      consumers: { strict: reader("read_committed"), loose: reader("read_uncommitted") },
      ...fields,
    }),
    options,
  );
  const healthChecks = new Set(
    run
      .on("send")
      .filter(({ probeOf }) => probeOf)
      .map(({ sendId }) => sendId),
  );
  return { ...run, reads: (node) => run.on("read", { node }).filter(({ sendId }) => !healthChecks.has(sendId)) };
}

describe.each(RELEASES)("on %s", (release) => {
  test("read_committed gets only committed records, and none before its commit", () => {
    const run = transacting(release, { producer: { transaction: { records: 5, abortEvery: 4 } } });
    expect([run.reads("strict").length, run.reads("loose").length]).toEqual([150, 200]);
    const firstCommit = run.on("transaction", { step: "commit" })[0].at;
    expect(run.reads("strict")[0].at).toBeGreaterThan(firstCommit);
    expect(run.reads("loose")[0].at).toBeLessThan(firstCommit);
    expect(run.kinds).toEqual([]);
  });

  test("a transaction goes through Kafka's states, and leaves one marker in each partition", () => {
    const run = transacting(release, { producer: { records: 5 } });
    expect([...new Set(run.on("transaction-state").map(({ state }) => state))]).toEqual([
      "Empty",
      "Ongoing",
      "PrepareCommit",
      "CompleteCommit",
    ]);
    const markers = run
      .on("append", { asLeader: true })
      .filter(({ at, batches }) => at < 10 && batches[0].producer?.marker?.isCommit);
    expect(markers.map(({ partition }) => partition).sort()).toEqual(["t-0", "t-1"]);
  });

  test("a restart aborts the transaction that the crash left open", () => {
    const run = transacting(release, { faults: [{ at: "10.25s", do: "kill", target: "p", for: "1s" }] });
    expect(run.on("transaction-state", { state: "PrepareAbort" })).toMatchObject([
      { fence: "new-producer", at: expect.closeTo(11.25, 1) },
    ]);
    expect(run.reads("loose").length - run.reads("strict").length).toBe(3);
  });

  test("an open transaction holds back other producers' records until it times out, and its producer cannot then commit", () => {
    const p = {
      topic: "t",
      transaction: { records: 5 },
      partition: 0,
      config: { "transactional.id": "x", "transaction.timeout.ms": 5000 },
    };
    const run = transacting(release, {
      producers: { p, q: { topic: "t", partition: 0 } },
      faults: [{ at: "5.25s", do: "pause", target: "p", for: "10s" }],
    });
    const [abort] = run.on("transaction-state", { fence: "timeout" });
    expect(abort.at).toBeGreaterThan(10);
    expect(run.reads("strict").filter(({ at }) => at > 5.3 && at < abort.at)).toEqual([]);
    expect(run.reads("strict").filter(({ at }) => at > abort.at && at < 15).length).toBeGreaterThan(50);
    expect(run.on("exit", { node: "p" })[0].reason).toMatch(/PRODUCER/);
    expect(run.kinds).toEqual([]);
  });

  test("a second producer with the id fences the first", () => {
    const producer = (start, records) => ({ topic: "t", start, records, config: { "transactional.id": "x" } });
    const run = transacting(release, {
      producers: { old: producer("0s", 100), young: producer("5.25s", 1) },
      settle: "5s",
    });
    expect(run.on("exit")[0]).toMatchObject({ node: "old", reason: expect.stringMatching(/PRODUCER/) });
    expect(run.kinds.filter((kind) => kind !== "no-progress")).toEqual([]);
  });

  test("a new coordinator finishes a commit that the old one had only prepared", () => {
    const faults = [
      { at: "10.1s", do: "delay", target: "coordinator(x)", requests: ["WriteTxnMarkers"], for: "1s" },
      { at: "10.1s", when: "txn-prepared", after: "10ms", do: "power-loss", target: "subject" },
    ];
    const run = transacting(release, { faults, duration: "60s", config: { "unclean.leader.election.enable": false } });
    const [loaded] = run.on("coordinator-loaded");
    expect(run.on("transaction-state", { node: loaded.node })[0].state).toBe("CompleteCommit");
    expect(run.kinds).toEqual([]);
  });

  test("aborted records stay hidden after every broker has restarted", () => {
    const faults = [{ at: "12s", do: "kill", target: "brokers", for: "1s" }];
    const late = { ...reader("read_committed"), start: "50s" };
    const run = transacting(release, {
      duration: "55s",
      faults,
      producer: { records: 100, transaction: { records: 5, abortEvery: 2 } },
      consumers: { late },
    });
    expect([run.reads("late").length, run.kinds]).toEqual([50, []]);
  });
});

test("a timeout above transaction.max.timeout.ms is refused", () => {
  const run = transacting("2.8", { producer: { config: { "transaction.timeout.ms": 900_001 } }, settle: "3s" });
  expect(run.on("exit")[0].reason).toContain("INVALID_TRANSACTION_TIMEOUT");
  expect(run.anomalies).toMatchObject([{ kind: "no-progress", excuses: ["refused-by-coordinator"] }]);
});

test("before KAFKA-9279 a transaction commits without a record that was too large to queue", () => {
  const tooLarge = (switches) =>
    transacting(
      "2.8",
      { producer: { tombstoneEvery: 5, valueBytes: 2000, config: { "max.request.size": 1000 } } },
      { switches },
    ).kinds;
  expect(tooLarge({})).toEqual(["torn-transaction"]);
  expect(tooLarge({ anyFailedSendAbortsTxn: true })).toEqual([]);
});

describe("KIP-447", () => {
  const zombie = loadScenario("kip-447-zombie-commits-after-rebalance");
  const { worker } = zombie.consumers;

  test("does not help a worker that passes only its group's id", () => {
    const consumers = { worker: { ...worker, output: { ...worker.output, sendOffsets: "group-id" } } };
    expect(observe({ ...zombie, consumers }, { release: "2.8" }).anomalies).toMatchObject([
      { kind: "duplicate-processing", promised: false, excuses: ["group-id-only"] },
    ]);
  });

  test("has the new owner wait for offsets that the zombie has already sent", () => {
    const faults = [{ ...zombie.faults[0], when: "txn-offsets-sent" }];
    const paused = (stableOffsetFetch) =>
      observe({ ...zombie, faults }, { release: "2.8", switches: { stableOffsetFetch } });
    expect(paused(false).kinds).toEqual(["duplicate-processing"]);
    expect(paused(true).kinds).toEqual([]);
    expect(
      paused(true)
        .responses("OffsetFetch")
        .map(({ error }) => error),
    ).toContain("UNSTABLE_OFFSET_COMMIT");
  });
});

test("a delayed abort tears the next transaction, and loses a record that was committed", () => {
  const scenario = loadScenario("kafka-17754-delayed-endtxn");
  const faults = [{ ...scenario.faults[0], at: "2.5s" }];
  expect(observe({ ...scenario, faults }).anomalies).toMatchObject([
    { kind: "lost-write", promised: true },
    { kind: "torn-transaction", promised: true },
  ]);
});

test("from 2.5, a producer that an old leader has forgotten starts that partition again, in the same epoch", () => {
  const sequencesAfterLoss = (release) => {
    const run = transacting("2.3", {
      duration: "25s",
      topics: { t: { replicas: [[1], [2]] }, __transaction_state: { replicas: [[2, 3, 4]] } },
      producer: { release, config: { "transaction.timeout.ms": 60_000 } },
      consumers: {},
      faults: [{ at: "3s", do: "wipe", target: "broker-1", for: "8s" }],
    });
    const [refusal] = run.on("produce-refused", { error: "UNKNOWN_PRODUCER_ID" });
    return ["t-0", "t-1"].map((partition) => {
      const stamp = run
        .on("append", { partition })
        .filter(({ at }) => at > refusal.at + 0.5 && at < 25)
        .flatMap(({ batches }) => batches.map(({ producer }) => producer))
        .find((producer) => producer.marker === undefined);
      return stamp && { epoch: stamp.producerEpoch, isRestarted: stamp.baseSequence < 10 };
    });
  };
  expect(sequencesAfterLoss("2.4")[0]).toBeUndefined();
  expect(sequencesAfterLoss("2.5")).toEqual([
    { epoch: 0, isRestarted: true },
    { epoch: 0, isRestarted: false },
  ]);
});

test("a coordinator whose disk fails under a write says that it is not the coordinator", () => {
  const run = transacting("2.8", {
    duration: "6s",
    topics: { t: { replicas: [[1]] }, __transaction_state: { replicas: [[2, 3, 4]] } },
    config: { "transaction.state.log.num.partitions": 1 },
    faults: [{ at: "3s", do: "disk-failure", target: "broker-2" }],
  });
  const [failure] = run.on("log-directory-failed");
  const answers = [...run.responses("AddPartitionsToTxn"), ...run.responses("EndTxn")];
  expect(answers.find(({ at, from }) => from === "broker-2" && at >= failure.at).error).toBe("NOT_COORDINATOR");
});

test("from 4.0 a marker for the offsets topic waits until its coordinator has loaded", () => {
  const appendsWhileLoading = (release) => {
    const worker = {
      topic: "t",
      config: { "group.id": "g", "auto.offset.reset": "earliest" },
      output: { topic: "u", config: { "transactional.id": "w" } },
    };
    const run = observe(
      cluster(release, {
        duration: "14s",
        controller: undefined,
        // The seed decides whether the load is slow.
        seed: 2,
        buggify: ["slow-coordinator-load"],
        config: { "offsets.topic.num.partitions": 1, "transaction.state.log.num.partitions": 1 },
        topics: {
          t: { replicas: [[1]] },
          u: { replicas: [[1]] },
          __transaction_state: { replicas: [[1, 4]] },
          __consumer_offsets: { replicas: [[2, 3, 4]] },
        },
        consumers: { w: worker },
        faults: [
          { at: "7s", do: "delay", target: "broker-1", from: "broker-2", requests: ["WriteTxnMarkers"], for: "2.53s" },
          { at: "9s", do: "stop", target: "broker-2" },
        ],
      }),
    );
    const [loaded] = run.on("coordinator-loaded", { node: "broker-3" });
    const appends = run.on("append", { node: "broker-3", partition: "__consumer_offsets-0", asLeader: true });
    return appends.filter(({ at }) => at < loaded.at).length;
  };
  expect(["3.9", "4.0"].map(appendsWhileLoading)).toEqual([1, 0]);
});

test("a coordinator that is flushing its logs to stop aborts no transaction meanwhile", () => {
  const run = transacting("2.8", {
    duration: "12s",
    disk: { fsync: "4s" },
    topics: { t: { replicas: [[1]] }, __transaction_state: { replicas: [[2]], config: { "min.insync.replicas": 1 } } },
    config: { "transaction.state.log.num.partitions": 1, "controlled.shutdown.enable": false },
    producer: { config: { "transaction.timeout.ms": 1000 } },
    faults: [{ at: "3.25s", do: "stop", target: "broker-2" }],
  });
  const [exit] = run.on("exit", { node: "broker-2" });
  const stopAt = run.on("send")[0].at + 3.25;
  expect(exit.at - stopAt).toBeGreaterThan(3);
  expect(run.on("append", { node: "broker-2" }).filter(({ at }) => at > stopAt + 0.01 && at < exit.at)).toEqual([]);
});
