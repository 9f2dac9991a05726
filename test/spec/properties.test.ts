// What must hold of the judge's rulings on any run. Generated scenarios bring the excuses, and the catalogue the broken promises.

import fc from "fast-check";
import { expect, test } from "vitest";
import { anyScenario, listCatalogue, loadScenario, RELEASES } from "../../cli/library.ts";
import { isInternal } from "../../model/protocol/names.ts";
import { curesFor } from "../../report/cures.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { simulate } from "../../scenarios/run/simulate.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { withOverrides } from "../../scenarios/schema/overrides.ts";
import { canonicalScenario } from "../../scenarios/schema/schema.ts";
import { sendIdOf } from "../../spec/detect/instances.ts";
import { judgeRun } from "../../spec/judgement.ts";

const SEED = 14;

function judge(scenario) {
  const { cluster, terms } = simulate(planOf(canonicalScenario(scenario), {}), {});
  const judged = judgeRun(cluster.history, terms).anomalies.flatMap(({ instances }) => instances);
  return { scenario, cluster, judged };
}

const failing = [
  ...RELEASES.flatMap((release, index) => fc.sample(anyScenario({ release }), { seed: SEED + index, numRuns: 60 })),
  ...listCatalogue().map(({ id }) => loadScenario(id)),
  loadScenario("vanlightly-leader-killed", { settings: { acks: 0 } }),
  {
    release: "4.4",
    duration: "10s",
    topics: { orders: { replicas: 3 } },
    producers: { shop: { topic: "orders" } },
    consumers: {
      billing: {
        topic: "orders",
        commit: "before",
        sink: "plain",
        processingTime: "10ms",
        config: { "group.id": "billing", "auto.offset.reset": "earliest" },
      },
    },
    faults: [{ at: "5s", when: "offset-commit", do: "kill", target: "billing", for: "1s" }],
  },
]
  .map(judge)
  .filter(({ judged }) => judged.length > 0);

const nameOf = ({ instance }) => [instance.kind, instance.partition.name, sendIdOf(instance), instance.timeUs].join();
const verdictOn = ({ excuse, doubt }) => excuse ?? doubt ?? "broken promise";
const withFaults = (scenario, faults) => ({
  ...scenario,
  maxFaultyBrokers: undefined,
  faults: [...(scenario.faults ?? []), ...faults],
});

/** Compares the instances that both runs have, and counts their verdicts. */
function expectSameVerdicts(before, after, counts) {
  const verdicts = new Map(after.map((each) => [nameOf(each), verdictOn(each)]));
  for (const each of before.filter((judged) => verdicts.has(nameOf(judged)))) {
    expect(verdicts.get(nameOf(each)), nameOf(each)).toBe(verdictOn(each));
    counts[verdictOn(each)] = (counts[verdictOn(each)] ?? 0) + 1;
  }
}

const anyDisaster = fc.record({ kind: fc.constantFrom("wipe", "power-loss", "kill"), delayMs: fc.nat(5000) });

test("a fault after an anomaly changes no verdict on it", () => {
  const counts = {};
  const disasters = fc.sample(anyDisaster, { seed: SEED, numRuns: failing.length });
  for (const [index, { scenario, cluster, judged }] of failing.entries()) {
    const { kind, delayMs } = disasters[index];
    const firstUs = Math.min(...judged.map(({ instance }) => instance.timeUs));
    const atMs = Math.ceil((firstUs - cluster.originUs) / 1000) + 1 + delayMs;
    const fault = { at: `${atMs}ms`, do: kind, target: index % 2 === 0 ? "brokers" : "broker-1", for: "2s" };
    const earlier = judged.filter(({ instance }) => instance.timeUs < cluster.originUs + atMs * 1000);
    const after = judge(withFaults(scenario, [fault]));
    if (after.cluster.injector.unfiredFaults.every((each) => each.index < after.scenario.faults.length - 1))
      expectSameVerdicts(earlier, after.judged, counts);
  }
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(["broken promise", "unclean-election", "retries"]));
});

/** The same partitions in the same places, and one more on two brokers of its own. */
function withBystander({ scenario, cluster: { history } }) {
  const ids = [history.brokerCount + 1, history.brokerCount + 2];
  const topics = Object.entries(scenario.topics).map(([name, topic]) => {
    const created = history.lives.filter((each) => each.name.replace(/-\d+$/, "") === name && !each.predecessor);
    return [name, isInternal(name) ? topic : { ...topic, replicas: created[0].creation.event.replicas }];
  });
  const bystander = { replicas: [ids], config: { "unclean.leader.election.enable": true, "min.insync.replicas": 1 } };
  return {
    hosts: ids.map((id) => `broker-${id}`),
    scenario: { ...scenario, brokers: ids[1], topics: { ...Object.fromEntries(topics), bystander } },
  };
}

test("a fault on another partition changes no verdict", () => {
  const counts = {};
  // A coordinator may be on any broker, and a stall has many causes, so this is about what one partition's log shows.
  const aboutOneLog = ({ instance: { kind } }) => /-write$|^vanished|^watermark|^diverged/.test(kind);
  const isPlain = ({ scenario, cluster, judged }) =>
    judged.some(aboutOneLog) &&
    typeof (scenario.brokers ?? 3) === "number" &&
    cluster.history.sends.transactions.length === 0;
  for (const [index, run] of failing.filter(isPlain).entries()) {
    const { scenario, hosts } = withBystander(run);
    const faults = [
      { at: "1s", do: "stop", target: hosts[1], for: "3s" },
      { at: "2s", do: index % 2 === 0 ? "wipe" : "power-loss", target: hosts[0], for: "30s" },
    ];
    const [before, after] = [scenario, withFaults(scenario, faults)].map((each) =>
      judge(each).judged.filter(aboutOneLog),
    );
    // The fault shifts the run's timing, and a bystander may be the controller. So a record is the same case in both
    // only if its send ended in the same way, and its partition had the same leaders.
    const courseOf = ({ send, partition }) => [send?.result, ...partition.leaderships.map(({ node }) => node)];
    const atAnyTime = (each) => ({ ...each, instance: { ...each.instance, timeUs: courseOf(each.instance) } });
    expectSameVerdicts(before.map(atAnyTime), after.map(atAnyTime), counts);
    for (const { instance, excuse, evidence } of after.filter((each) => each.instance.partition.name !== "bystander-0"))
      for (const { event } of excuse === undefined ? [] : evidence)
        expect(event.partition ?? instance.partition.name).toBe(instance.partition.name);
  }
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(["broken promise", "unclean-election", "retries"]));
});

const isKind = (kind) => (event) => event.kind === kind;
const isUnclean = ({ kind, state, previous }) => kind === "partition-state" && !previous?.isr.includes(state.leader);

/** An event without which the excuse cannot be true. */
const NEEDED = {
  "acks-0": isKind("send-result"),
  "acks-1": isKind("send-result"),
  "unclean-election": isUnclean,
  "disk-loss": isKind("records-missing"),
  retries: isKind("record-retried"),
  "retries-in-flight": isKind("record-retried"),
  "duplicate-input": isKind("entry-appended"),
  "offset-reset": isKind("position"),
  "commit-before-processing": isKind("offset-commit"),
  "max-poll-interval": isKind("poll-timeout"),
  "faults-in-force": isKind("fault-start"),
};

test("every excuse has evidence that precedes its anomaly", () => {
  const excused = failing.flatMap(({ judged }) => judged.filter(({ excuse }) => excuse !== undefined));
  const unfounded = excused.filter(
    ({ instance, excuse, evidence }) =>
      evidence.some(({ timeUs }) => timeUs > instance.timeUs) ||
      !evidence.some(({ event }) => NEEDED[excuse]?.(event) ?? true),
  );
  expect(unfounded.map((each) => `${nameOf(each)}: ${each.excuse}`)).toEqual([]);
  expect(new Set(excused.map(({ excuse }) => excuse)).size).toBeGreaterThan(10);
});

/** The causes that a setting takes away outright. The other cures only make their cause less likely. */
const CURABLE = ["acks-0", "acks-1", "unclean-election", "retries", "retries-in-flight", "commit-before-processing"];

function cured(scenario, excuse) {
  const candidates = curesFor(excuse, [], scenario)[0].flatMap((overrides) => {
    try {
      // Without KAFKA-3197, one request in flight does not keep the order, which is a broken promise of its own.
      const switches = { mutePartitionWhenOneInFlight: true };
      // No setting stops an operator from forcing an election.
      const faults = scenario.faults?.filter((fault) => excuse !== "unclean-election" || fault.do !== "elect-unclean");
      const changed = withOverrides(canonicalScenario({ ...scenario, faults }), { ...overrides, switches });
      const { notes } = planOf(changed, {});
      return notes.length > planOf(canonicalScenario(scenario), {}).notes.length ? [] : [changed];
    } catch (error) {
      if (error instanceof ScenarioError) return [];
      throw error;
    }
  });
  return candidates[0];
}

test("the cure for a stated cause removes that instance", () => {
  const tried = new Set();
  const left = [];
  for (const { scenario, judged } of failing) {
    for (const excuse of CURABLE.filter((cause) => judged.some((each) => each.excuse === cause))) {
      const changed = cured(scenario, excuse);
      if (changed === undefined) continue;
      tried.add(excuse);
      const recordOf = ({ instance }) => [instance.kind, instance.partition.name, sendIdOf(instance)].join();
      const before = new Set(judged.filter((each) => each.excuse === excuse).map(recordOf));
      // A second cause, such as a lost disk or a known flaw, may strike the same record once the first is gone.
      const remains = (each) =>
        each.excuse === excuse ||
        (before.has(recordOf(each)) && verdictOn(each) === "broken promise" && each.flaw === undefined);
      left.push(
        ...judge(changed)
          .judged.filter(remains)
          .slice(0, 1)
          .map((each) => `${scenario.release} ${nameOf(each)}: ${excuse} ${verdictOn(each)}`),
      );
    }
  }
  expect(left).toEqual([]);
  expect([...tried].sort()).toEqual([...CURABLE].sort());
});
