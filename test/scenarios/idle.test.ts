// A run that skips its idle stretches must come out as one that does not. Heartbeats resume in another phase,
// so the faults here strike while nothing is being sent, and times are compared only where a calendar fixes them.

import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { anyScenario, runScenario } from "../../cli/library.ts";
import { isInternal } from "../../model/protocol/names.ts";
import { resultOf } from "../../report/result.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { simulate } from "../../scenarios/run/simulate.ts";
import { isLasting } from "../../scenarios/schema/fault-schema.ts";
import { canonicalScenario } from "../../scenarios/schema/schema.ts";
import { durationUs } from "../../scenarios/schema/units.ts";
import { Scheduler } from "../../sim/scheduler.ts";
import { judgeRun } from "../../spec/judgement.ts";

const BY_CALENDAR = ["log-start", "compact", "offsets-expired", "producer-id-expired", "transactional-id-expired"];
const COUNTED = ["preferred-election", "session-expired", "poll-timeout", "member-removed", "controller-elected"];

/** Offsets and the times of chores are noted up to `untilSecond`. */
function run(input, untilSecond = Number.POSITIVE_INFINITY) {
  const scenario = canonicalScenario(input);
  const [timed, counted, offsets] = [[], [], {}];
  const observe = (event, node, { simulation }) => {
    const { kind, partition = "" } = event;
    const second = Math.floor(simulation.scheduler.nowUs / 1e6);
    if (COUNTED.includes(kind)) counted.push(kind);
    if (second >= untilSecond) return;
    // The leader's: a run may end before a follower's fetch has brought it the last one.
    if (kind === "high-watermark" && !isInternal(partition))
      offsets[partition] = Math.max(offsets[partition] ?? 0, event.offset);
    if (BY_CALENDAR.includes(kind)) timed.push(`${kind} ${node} ${partition} ${event.offset ?? ""} at ${second} s`);
    if (kind === "offset-commit") offsets[`${event.group} ${partition}`] = event.offset;
  };
  const { cluster, terms } = simulate(planOf(scenario, {}), { watcher: { observe } });
  const result = resultOf(scenario, cluster, terms, judgeRun(cluster.history, terms), []);
  const outcome = {
    anomalies: result.anomalies.map(({ kind, excuse, count }) => ({ kind, excuse, count })),
    undecided: result.undecided.map(({ what }) => what),
    unfiredFaults: result.unfiredFaults,
    records: result.records,
    delivery: result.delivery,
    partitions: [...cluster.history.allPartitions.values()]
      .map(({ name, state }) => ({ name, leader: state?.leader, isr: state?.isr.toSorted() }))
      .sort((left, right) => left.name.localeCompare(right.name)),
    offsets,
    timed: timed.sort(),
    counted: counted.sort(),
  };
  return { outcome, result, skippedSeconds: cluster.simulation.scheduler.skippedUs / 1e6 };
}

const member = (more = {}, config = { "session.timeout.ms": 10_000 }) => ({
  topic: "orders",
  ...more,
  config: { "group.id": "billing", "auto.offset.reset": "earliest", ...config },
});
const burst = (start, more = {}) => ({ topic: "orders", start, records: 50, config: { acks: "all" }, ...more });

/** Its timeouts are short, so that a stretch can begin some two minutes after an upset. */
function quiet(release, { config, topic, consumers = { billing: member() }, ...rest } = {}) {
  return {
    release,
    duration: "20m",
    controllers: release === "4.4" && rest.faults === undefined ? 1 : undefined,
    config: {
      "replica.fetch.wait.max.ms": 2000,
      "replica.lag.time.max.ms": 10_000,
      "offsets.topic.num.partitions": 3,
      ...config,
    },
    topics: { orders: { partitions: 3, replicas: 3, config: topic } },
    producers: { early: burst("0s"), late: burst("19m") },
    consumers,
    ...rest,
  };
}

/** Each with something that must show in its outcome. */
const CASES = {
  retention: ["log-start", { topic: { "retention.ms": 400_000 } }],
  compaction: [
    "compact",
    {
      topic: { "cleanup.policy": "compact", "segment.bytes": 1_048_576, "min.compaction.lag.ms": 400_000 },
      producers: { early: burst("0s", { keys: 3, valueBytes: 100_000 }) },
    },
  ],
  "offsets that expire": [
    "offsets-expired",
    {
      config: { "offsets.retention.minutes": 5 },
      consumers: { billing: member({ commit: "sync", sink: "plain" }) },
      faults: [{ at: "10s", do: "stop", target: "billing", for: "700s" }],
    },
  ],
  "offsets that auto commit keeps fresh": [
    "member-removed",
    {
      config: { "offsets.retention.minutes": 1, "offsets.retention.check.interval.ms": 30_000 },
      faults: [{ at: "15m", do: "kill", target: "billing", for: "20s" }],
    },
  ],
  "a transactional id that expires": [
    "transactional-id-expired",
    {
      config: {
        "transactional.id.expiration.ms": 500_000,
        "transaction.remove.expired.transaction.cleanup.interval.ms": 60_000,
      },
      producers: { early: burst("0s", { config: { "transactional.id": "shop", "transaction.timeout.ms": 10_000 } }) },
    },
  ],
  "a producer id that expires": [
    "producer-id-expired",
    {
      config: { "transactional.id.expiration.ms": 300_000, "producer.id.expiration.ms": 300_000 },
      producers: { early: burst("0s", { config: { "enable.idempotence": true } }) },
    },
  ],
  "a preferred election": [
    "preferred-election",
    { faults: [{ at: "10s", do: "stop", target: "broker-2", for: "10s" }] },
  ],
  "a poll that comes too late": [
    "poll-timeout",
    {
      producers: { early: burst("0s", { records: 1 }) },
      consumers: { billing: member({ processingTime: "10m", commit: "before" }) },
    },
  ],
  "a record every 100 s": ['"read":12', { producers: { slow: { topic: "orders", rate: 0.01 } } }],
  "fetches that wait for more bytes": [
    '"read":12',
    {
      producers: { slow: { topic: "orders", rate: 0.01 } },
      consumers: { billing: member({}, { "fetch.min.bytes": 1_000_000, "fetch.max.wait.ms": 5000 }) },
    },
  ],
  "a broker's death just after a gap": [
    "session-expired",
    { faults: [{ at: "12m", do: "kill", target: "broker-2", for: "60s" }] },
  ],
  "a pause shorter than any session just after a gap": [
    '"read":100',
    { faults: [{ at: "12m", do: "pause", target: "broker-2", for: "1s" }] },
  ],
  "a power cut everywhere just after a gap": [
    '"anomalies":[]',
    { faults: [{ at: "9m", do: "power-loss", target: "brokers", for: "30s" }] },
  ],
  "a fault that waits for a checkpoint": [
    "session-expired",
    { faults: [{ at: "8m", when: { event: "hw-checkpoint", nth: 100 }, do: "kill", target: "broker-2", for: "60s" }] },
  ],
};

function expectSameOutcome(scenario, untilSecond) {
  const [skipping, whole] = [run(scenario, untilSecond), run({ ...scenario, skipIdle: false }, untilSecond)];
  expect(whole.skippedSeconds).toBe(0);
  expect(skipping.outcome).toEqual(whole.outcome);
  return skipping;
}

afterEach(() => vi.restoreAllMocks());

describe.each(["2.8", "4.4"])("on %s, skipping changes nothing about", (release) => {
  test.each(Object.entries(CASES))("%s", (_name, [shows, parts]) => {
    const { outcome, skippedSeconds } = expectSameOutcome(quiet(release, parts));
    expect(skippedSeconds).toBeGreaterThan(100);
    expect(JSON.stringify(outcome)).toContain(shows);
  });
});

test("a live group still loses its offsets before KIP-211, and reads everything again", () => {
  const { outcome, skippedSeconds } = expectSameOutcome(
    quiet("0.11.0", {
      config: { "offsets.retention.minutes": 5 },
      consumers: { billing: member({ commit: "sync", sink: "plain" }) },
      faults: [{ at: "18m", do: "stop", target: "billing", for: "10s" }],
    }),
  );
  expect(skippedSeconds).toBeGreaterThan(100);
  expect(outcome.anomalies).toMatchObject([{ kind: "duplicate-processing" }]);
});

test("a member under KIP-848 keeps its place across a gap, and loses it when it dies just after one", () => {
  const { outcome, skippedSeconds } = expectSameOutcome(
    quiet("4.4", {
      consumers: { billing: member({}, { "group.protocol": "consumer" }) },
      faults: [{ at: "15m", do: "kill", target: "billing", for: "60s" }],
    }),
  );
  expect(skippedSeconds).toBeGreaterThan(100);
  expect(outcome.counted.filter((kind) => kind === "member-removed")).toHaveLength(1);
});

test("the comparison fails if a skip puts off the chores that lie further ahead", () => {
  const { skipTo } = Scheduler.prototype;
  vi.spyOn(Scheduler.prototype, "skipTo").mockImplementation(function (timeUs) {
    for (const timer of this.timers)
      if (timer.role === "chore" && timer.dueUs > timeUs + 60e6) timer.dueUs += timeUs - this.nowUs;
    skipTo.call(this, timeUs);
  });
  expect(() => expectSameOutcome(quiet("2.8", CASES.retention[1]))).toThrow(/to deeply equal/);
});

/** Its load, and those of its faults that fire, each for a limited time; then a gap, and more load. */
function withGap({ buggify, ...generated }) {
  const { producers, faults = [], duration } = generated;
  const unfired = runScenario(generated).unfiredFaults.map(({ index }) => index);
  const seconds = durationUs(duration) / 1e6;
  const brief = Object.entries(producers).map(([name, spec]) => [
    name,
    { records: Math.ceil(seconds * (spec.rate ?? 100)), ...spec },
  ]);
  const late = { topic: brief[0][1].topic, start: `${5 * seconds + 290}s`, records: 20, config: { acks: "all" } };
  return {
    ...generated,
    duration: `${5 * seconds + 300}s`,
    producers: { ...Object.fromEntries(brief), late },
    faults: faults
      .filter((_, index) => !unfired.includes(index))
      .map(({ until, ...fault }) => (isLasting(fault.do) ? { for: duration, ...fault } : fault)),
  };
}

test.each(["0.11.0", "2.8", "3.6", "4.4"])("generated scenarios on %s come out the same across a gap", (release) => {
  const runs = fc
    .sample(anyScenario({ release }), { seed: 19, numRuns: 5 })
    .map(withGap)
    // Under load, jitter decides how many transactions the records fall into, and so their offsets.
    .map((scenario) => expectSameOutcome(scenario, durationUs(scenario.producers.late.start) / 1e6));
  expect(runs.filter(({ skippedSeconds }) => skippedSeconds > 0).length).toBeGreaterThan(0);
});

test.each([
  ["a short run", { duration: "3m" }],
  ["a fault in force", { faults: [{ at: "10s", do: "kill", target: "broker-2" }] }],
  ["a fault that waits", { faults: [{ at: "10s", when: "isr-shrink", do: "kill", target: "broker-2" }] }],
  ["unusual choices", { buggify: ["late-timer"] }],
  ["a timeout that jitter may trip", { config: { "replica.socket.timeout.ms": 2002 } }],
])("nothing is skipped with %s", (_name, parts) => {
  const scenario = quiet("2.8", { duration: "10m", producers: { early: burst("0s") }, ...parts });
  expect(run(scenario).result.digest).toBe(run({ ...scenario, skipIdle: false }).result.digest);
});

test("tracing leaves the digest of a run with stretches alone", () => {
  const scenario = quiet("4.4");
  const { result, skippedSeconds } = run(scenario);
  expect(skippedSeconds).toBeGreaterThan(500);
  expect(runScenario(scenario, { tracer: () => undefined }).digest).toBe(result.digest);
});

test("idle hours on KRaft take under a million events a day", () => {
  expect(run(quiet("4.4", { duration: "6h" })).result.events).toBeLessThan(250_000);
});
