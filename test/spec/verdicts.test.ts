// Whole runs on which a judge could reassure without evidence, or name the wrong cause.

import { describe, expect, test } from "vitest";
import { findRemedies, formatReport, loadScenario, runScenario } from "../../cli/library.ts";
import { ROOT } from "../support/command.ts";
import { cluster, observe } from "../support/observe.ts";

const load = (name) => loadScenario(`${ROOT}test/fixtures/verdicts/${name}.yaml`);
const run = (name, options) => runScenario(load(name), options);
const anomalyOf = ({ anomalies }, kind) => anomalies.find((each) => each.kind === kind);
const told = ({ story }) => story.map(({ text }) => text).join("\n");
const rulings = ({ anomalies }) => anomalies.map(({ kind, promised, excuses }) => ({ kind, promised, excuses }));
const cures = (result) => findRemedies(result).found.map(({ description }) => description);

describe("a wipe that did not touch the record excuses nothing", () => {
  test.each([
    ["later-wipe-excuses-lost-write", ["lost-write"]],
    ["later-wipe-excuses-torn-transaction", ["aborted-read", "torn-transaction"]],
    ["early-wipe-excuses-skip", ["skipped-record"]],
  ])("%s", (name, kinds) => {
    const scenario = load(name);
    const result = runScenario(scenario);
    for (const kind of kinds) expect(anomalyOf(result, kind)).toMatchObject({ promised: true, excuses: [] });
    const faults = scenario.faults.filter((fault) => fault.do !== "wipe");
    expect(rulings(runScenario({ ...scenario, faults }))).toEqual(rulings(result));
  });

  test("and a read of what was never to be committed is counted against the reader's delivery", () => {
    expect(run("later-wipe-excuses-torn-transaction").delivery.processing.aborted).toBe(1);
  });
});

describe("nothing is called safe unexamined", () => {
  test("a group that a crash kept from reading has skipped what was written meanwhile", () => {
    const result = run("reads-nothing");
    expect(anomalyOf(result, "skipped-record")).toMatchObject({ count: 180, excuses: ["offset-reset"] });
    expect(result.delivery.processing.seen).toBe("at-most-once");
  });

  test("a run in which every send fails is undecided", () => {
    const { undecided, failedSends } = run("every-send-fails");
    expect(undecided).toEqual([{ what: "the writes of shop", why: expect.stringContaining("nothing was tested") }]);
    expect(failedSends).toMatchObject([{ error: "RecordTooLargeException", count: 100, cause: "rejected-records" }]);
  });

  test("so is one whose fault could not fire, and the report does not say that the cluster recovered", () => {
    const result = run("fault-after-the-end");
    expect(result.undecided.map(({ what }) => what)).toEqual(["fault 1 (partition)"]);
    expect(formatReport(result)).not.toContain("recovered");
  });

  test("both lives of a topic that is created again are judged", () => {
    const scenario = load("topic-recreated-under-group");
    const result = runScenario(scenario);
    expect(result.records.read).toBeGreaterThan(1100);
    expect(formatReport(result)).toContain("Nothing acknowledged was lost, except with its topic");
    for (const at of ["10s", "40s"]) {
      const faults = [...scenario.faults, { at, do: "seek", target: "indexer", to: "beginning" }];
      expect(rulings(runScenario({ ...scenario, faults }))).toEqual([
        { kind: "duplicate-processing", promised: false, excuses: ["seek"] },
      ]);
    }
  });

  test("a sink that keeps the deleted topic's offset skips the start of the new one", () => {
    const scenario = load("topic-recreated-under-group");
    expect(rulings(runScenario(scenario, { sink: "with-offsets" }))).toEqual([
      { kind: "skipped-record", promised: false, excuses: ["topic-deleted"] },
    ]);
  });

  test.each(["0.11.0", "2.8", "3.9", "4.1"])("one broker cannot hold the default offsets topic on %s", (release) => {
    const { controllers, ...rest } = load("one-broker-default-offsets-topic");
    const scenario = { ...rest, release, ...(Number.parseFloat(release) > 3 && { controllers }) };
    const result = runScenario(scenario);
    expect(rulings(result)).toEqual([{ kind: "no-progress", promised: false, excuses: ["too-few-brokers"] }]);
    expect(cures(result)).toEqual(["offsets.topic.replication.factor=1"]);
    expect(runScenario(scenario, { settings: { "offsets.topic.replication.factor": 3 } }).digest).toBe(result.digest);
  });
});

describe("the verdict's own lines", () => {
  test("state an outage that no maxOutage makes an anomaly", () => {
    const result = run("silent-outage");
    expect(result.anomalies).toEqual([]);
    expect(formatReport(result)).toMatch(/Verdict: .*\n {2}Longest outage: writes .* 61\.1 s, because of too few/);
  });

  test("state failed sends with their cause, and a cure is offered", () => {
    const result = run("idle-transactional-id-expires");
    expect(result.failedSends).toMatchObject([{ count: 2, cause: "transactional-id-expired" }]);
    expect(formatReport(result)).toMatch(/Failed sends: 2 .*INVALID_PRODUCER_ID_MAPPING/);
    expect(cures(result)).toEqual(["transactional.id.expiration.ms=604800000"]);
  });

  test("give an outage one length", () => {
    const result = run("two-outage-lengths");
    expect(result.longestOutage.durationMs).toBe(result.metrics["write-outage-ms"]);
    expect(anomalyOf(result, "outage").summary).toContain(`${result.longestOutage.durationMs / 1000} s`);
  });

  test("give an outage that never ends no length, and no cause that has ended", () => {
    const report = formatReport(runScenario(loadScenario("reassignment-ends-on-dead-broker")));
    expect(report).toMatch(/Longest outage: writes .* and never resumed, for no cause in the faults or the config/);
  });

  test("count no health check", () => {
    const { records, delivery, metrics, on } = observe(
      cluster("2.8", { producer: { records: 50 }, consumers: { c: { topic: "t", sink: "plain" } } }),
    );
    expect(on("send").length).toBeGreaterThan(50);
    expect(records).toEqual({ sent: 50, acked: 50, failed: 0, read: 50 });
    expect(delivery.processing).toEqual({ seen: "exactly-once", missing: 0, repeated: 0, unreached: 0, aborted: 0 });
    expect(metrics["records-lag"]).toBe(0);
  });
});

describe("the cause that is named is the one that the events show", () => {
  test("a transaction log with one replica", () => {
    const result = run("transaction-log-one-replica");
    expect(anomalyOf(result, "outage").excuses).toEqual(["transaction-log-replicas"]);
    expect(cures(result)[0]).toContain("transaction.state.log.replication.factor=3");
  });

  test("a controller quorum without its majority", () => {
    expect(rulings(run("quorum-lost"))).toEqual([{ kind: "outage", promised: false, excuses: ["quorum-lost"] }]);
  });

  test("a transaction that hangs, which is no wait that a reader must put up with", () => {
    expect(rulings(run("reader-behind-hanging-transaction"))).toEqual([
      { kind: "hanging-transaction", promised: true, excuses: [] },
      { kind: "no-progress", promised: true, excuses: [] },
    ]);
  });

  test("a slow disk", () => {
    const result = run("slow-disk");
    expect(anomalyOf(result, "outage").excuses).toEqual(["slow-disk"]);
    expect(told(result)).toMatch(/slows down.*waits \d+ s for the disk.*has had no writes/s);
  });

  test("an ISR that shrank to one broker", () => {
    const story = told(run("patching-incident"));
    expect(story).toMatch(/the ISR of orders-0 shrinks to \{1\}.*from outside the ISR/s);
    expect(story).not.toContain("__consumer_offsets");
  });

  test("the election that ends a reassignment is clean", () => {
    const result = run("reassignment-called-unclean");
    expect(told(result)).toContain("broker-4 is elected leader of t-0, in epoch 1");
    expect(result.unfiredFaults).toMatchObject([{ index: 1 }]);
  });

  const group = ({ consumer = {}, ...rest }) =>
    cluster("3.9", {
      controller: undefined,
      duration: "120s",
      consumers: {
        c: {
          topic: "t",
          commit: "sync",
          sink: "plain",
          ...consumer,
          config: { "group.id": "g", "auto.offset.reset": "earliest", ...consumer.config },
        },
      },
      ...rest,
    });

  test.each([
    [
      "offsets that expired",
      "duplicate-processing",
      "offsets-expired",
      "offsets.retention.minutes=525600",
      group({
        config: { "offsets.retention.minutes": 1, "offsets.retention.check.interval.ms": 5000 },
        faults: [{ at: "20s", do: "stop", target: "c", for: "90s" }],
      }),
    ],
    [
      "offsets that were lost with their only replica",
      "duplicate-processing",
      "disk-loss",
      "offsets.topic.replication.factor=3",
      group({
        config: { "offsets.topic.replication.factor": 1, "unclean.leader.election.enable": true },
        topic: { config: { "unclean.leader.election.enable": false } },
        faults: [
          { at: "20s", do: "stop", target: "c", for: "60s" },
          { at: "25s", do: "wipe", target: "coordinator(g)", for: "20s" },
        ],
      }),
    ],
    [
      "a commit that comes before the processing",
      "skipped-record",
      "commit-before-processing",
      "commit: ",
      group({
        consumer: { commit: "before", processingTime: "50ms" },
        faults: [{ at: "20s", when: "offset-commit", after: "10ms", do: "kill", target: "c", for: "1s" }],
      }),
    ],
    [
      "a poll that takes too long",
      "duplicate-processing",
      "max-poll-interval",
      "max.poll.interval.ms=3600000",
      group({
        producer: { records: 5 },
        consumer: { processingTime: "12s", config: { "max.poll.interval.ms": 10_000 } },
      }),
    ],
  ])("%s", (_, kind, excuse, cure, scenario) => {
    const result = runScenario(scenario);
    expect(result.anomalies.filter(({ promised }) => promised)).toEqual([]);
    expect(anomalyOf(result, kind).excuses).toEqual([excuse]);
    expect(cures(runScenario({ ...scenario, expect: result.unexpected.filter((each) => each !== kind) }))).toEqual(
      expect.arrayContaining([expect.stringContaining(cure)]),
    );
  });
});

describe("other inputs of these kinds", () => {
  const base = {
    release: "3.9",
    topics: { t: { replicas: [[1, 2, 3]], config: { "min.insync.replicas": 2 } } },
    producers: { p: { topic: "t" } },
  };
  const reader = (reset, fields = {}) => ({
    consumers: { c: { topic: "t", sink: "plain", ...fields, config: { "group.id": "g", "auto.offset.reset": reset } } },
  });
  const cutOff = (time) => [{ at: "1s", do: "partition", target: "brokers", from: "c", for: time }];
  const writer = (config, fields = {}) => ({ topic: "t", ...fields, config: { "transactional.id": "x", ...config } });
  const kill = (target, time) => ({ at: "10s", do: "kill", target, for: time });

  test("a consumer that commits before it processes is waited for", () => {
    const slow = reader("earliest", { commit: "before", processingTime: "500ms" });
    expect(runScenario({ ...base, duration: "20s", ...slow }).records.read).toBe(200);
  });

  test("with too short a wait it is undecided, and its delivery unfinished", () => {
    const slow = reader("earliest", { commit: "per-record", processingTime: "2s" });
    const result = runScenario({ ...base, settle: "20s", ...slow });
    expect(result.anomalies).toMatchObject([{ kind: "no-progress", excuses: [], promised: false, undecidedCount: 1 }]);
    expect(formatReport(result)).toContain("processing, unfinished");
  });

  test.each([
    [
      "a cut that names the consumer second",
      "skipped-record",
      "offset-reset",
      { ...reader("latest"), faults: cutOff("40s") },
    ],
    [
      "a coordinator's crash before the first position",
      "skipped-record",
      "offset-reset",
      { ...reader("latest"), faults: [{ at: "2s", do: "kill", target: "coordinator(g)", for: "40s" }] },
    ],
    [
      "retention before the first position",
      "skipped-record",
      "retention",
      {
        duration: "90s",
        config: { "log.retention.ms": 10_000, "log.segment.bytes": 2000, "log.retention.check.interval.ms": 1000 },
        ...reader("earliest"),
        faults: cutOff("70s"),
      },
    ],
    [
      "a late first position",
      "outage",
      "faults-in-force",
      { maxOutage: "5s", ...reader("earliest"), faults: cutOff("50s") },
    ],
    [
      "a new partition that a group has yet to hear of",
      "outage",
      "metadata-age",
      {
        duration: "400s",
        maxOutage: "10s",
        producers: { p: { topic: "t", rate: 1, keys: 9, config: { "metadata.max.age.ms": 1000 } } },
        ...reader("earliest"),
        faults: [{ at: "10s", do: "add-partitions", topic: "t", partitions: 2 }],
      },
    ],
    [
      "a wait in initTransactions",
      "outage",
      "transaction-log-replicas",
      {
        maxOutage: "10s",
        producers: { p: writer() },
        faults: [kill("p", "1s"), kill(["broker-2", "broker-3"], "45s")],
      },
    ],
    [
      "a partition that does not exist yet",
      "outage",
      "not-yet-created",
      {
        duration: "200s",
        maxOutage: "5s",
        producers: { p: { topic: "t", partition: 3 } },
        faults: [{ at: "190s", do: "add-partitions", topic: "t", partitions: 4 }],
      },
    ],
    [
      "a worker whose output topic is deleted",
      "no-progress",
      "topic-deleted",
      {
        config: { "auto.create.topics.enable": false },
        topics: { ...base.topics, o: { replicas: 3 } },
        ...reader("earliest", { sink: undefined, output: { topic: "o" } }),
        faults: [{ at: "20s", do: "delete-topic", topic: "o" }],
      },
    ],
    [
      "a consumer's crash while the quorum is lost",
      "outage",
      "faults-in-force",
      {
        maxOutage: "5s",
        ...reader("earliest"),
        faults: [kill(["controller-1", "controller-2"], "45s"), kill("c", "1s")],
      },
    ],
    [
      "a transaction that its producer leaves open too long",
      "outage",
      "transaction-timeout",
      {
        maxOutage: "5s",
        producers: { p: writer({ "transaction.timeout.ms": 5000 }, { rate: 1, transaction: { records: 30 } }) },
      },
    ],
  ])("%s", (_, kind, excuse, fields) => {
    expect(anomalyOf(runScenario({ ...base, ...fields }), kind)).toMatchObject({ promised: false, excuses: [excuse] });
  });

  test("sends that fail because two producers share an id", () => {
    const { failedSends } = runScenario({ ...base, producers: { p: writer(), q: writer() } });
    expect(new Set(failedSends.map(({ cause }) => cause))).toEqual(new Set(["shared-id"]));
  });

  test("an acks=0 loss is put down to the crash, and not to an earlier fault", () => {
    const faults = [{ at: "1s", do: "slow-disk", target: "broker-1", by: "1ms" }, kill("broker-1", "20s")];
    const result = runScenario({ ...base, release: "2.8", faults }, { settings: { acks: 0 } });
    expect(anomalyOf(result, "lost-write").evidence.map(({ text }) => text)).toContain("broker-1 crashes");
  });

  test.each([
    { do: "seek", target: "c", to: "end" },
    { do: "pause-reading", target: "c", for: "5s" },
    { do: "pause", target: "c", for: "5s" },
    { do: "delay", target: "broker-1", requests: ["EndTxn"], for: "5s" },
  ])("a $do with nothing to act on is undecided", (fault) => {
    const late = reader("earliest", { start: "15s" });
    const { undecided } = runScenario({ ...base, duration: "25s", ...late, faults: [{ at: "5s", ...fault }] });
    expect(undecided).toEqual([{ what: `fault 1 (${fault.do})`, why: expect.stringContaining("had no effect") }]);
  });
});
