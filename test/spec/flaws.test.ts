// A known flaw accounts for the instances that it brought about, and for no other in the same run.
// The catalogue's test checks each flaw's own scenario at each end of its ranges of releases.

import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatReport, listCatalogue, loadScenario, runScenario } from "../../cli/library.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { simulate } from "../../scenarios/run/simulate.ts";
import { canonicalScenario } from "../../scenarios/schema/schema.ts";
import { KNOWN_FLAWS } from "../../spec/flaws/known-flaws.ts";
import { isBroken } from "../../spec/judge/ruling.ts";
import { judgeRun } from "../../spec/judgement.ts";
import { ROOT } from "../support/command.ts";

const ENTRIES = listCatalogue();

test.each(Object.entries(KNOWN_FLAWS))("run and list agree on what sort of flaw %s is", (id, { category }) => {
  const entry = ENTRIES.find((each) => each.id === id);
  expect(entry.category).toBe(category);
  expect(formatReport(runScenario(loadScenario(id)))).toContain(`The cause is ${id}, ${entry.categoryText}: `);
});

/** Other ways in which a flaw shows, as the soak found them, in a folder for each flaw. */
const VARIANTS = join(ROOT, "test/fixtures/flaws");

test.each(readdirSync(VARIANTS, { recursive: true }).filter((path) => path.endsWith(".yaml")))(
  "%s is attributed",
  (path) => {
    const broken = runScenario(loadScenario(join(VARIANTS, path))).anomalies.filter(({ promised }) => promised);
    expect(broken).not.toEqual([]);
    for (const anomaly of broken) expect(anomaly).toMatchObject({ knownFlaws: [dirname(path)], unattributedCount: 0 });
  },
);

test.each([
  ["forgotten-eligible-leaders-strand-partition/isr-empties-afterwards", "emptyIsrKeepsElr"],
  ["removed-replica-stays-eligible-leader/removed-while-down", "elrDropsRemovedReplicas"],
])("%s is cured by %s", (path, fix) => {
  const { anomalies } = runScenario(loadScenario(join(VARIANTS, `${path}.yaml`)), { switches: { [fix]: true } });
  expect(anomalies.filter(({ promised }) => promised)).toEqual([]);
});

test("records are lost if their leader is moved away just after the replica that stays has lost its disk", () => {
  const path = join(VARIANTS, "new-disk-waits-for-an-election/moved-to-wiped-replica.yaml");
  const { anomalies } = runScenario(loadScenario(path));
  for (const kind of ["lost-write", "vanished-read"])
    expect(anomalies.find((each) => each.kind === kind)).toMatchObject({ promised: false, excuses: ["disk-loss"] });
});

/** The broken promises of one kind, each as its partition and its flaw, in order of time and without repeats. */
function causes(scenario, kind) {
  const { cluster, terms } = simulate(planOf(canonicalScenario(scenario), {}), {});
  const { instances } = judgeRun(cluster.history, terms).anomalies.find((group) => group.kind === kind);
  const broken = instances.filter(isBroken).sort((left, right) => left.instance.timeUs - right.instance.timeUs);
  return [...new Set(broken.map(({ instance, flaw }) => `${instance.partition.name} ${flaw ?? "unattributed"}`))];
}

const config = { acks: "all", retries: 0, "metadata.max.age.ms": 1000 };

test("the last replica standing does not account for a loss on another partition without KIP-101", () => {
  const base = loadScenario("kip-101-restart-truncation-loss");
  const scenario = {
    ...base,
    release: "0.11.0",
    switches: { truncateByLeaderEpoch: false },
    duration: "110s",
    brokers: 4,
    topics: { ...base.topics, payments: { replicas: [[3, 4]], config: { "min.insync.replicas": 2 } } },
    producers: { ...base.producers, till: { topic: "payments", start: "50s", config } },
    faults: [
      ...base.faults,
      { at: "60s", do: "stop", target: "broker-4", for: "40s" },
      { at: "65s", do: "power-loss", target: "broker-3", loses: "all", for: "20s" },
    ],
  };
  expect(causes(scenario, "lost-write")).toEqual(["orders-0 unattributed", "payments-0 kip-966-last-replica-standing"]);
  const result = runScenario(scenario);
  const { knownFlaws, unattributedCount, promisedCount, topics } = result.anomalies.find(
    ({ kind }) => kind === "lost-write",
  );
  expect(knownFlaws).toEqual(["kip-966-last-replica-standing"]);
  expect(unattributedCount).toBeGreaterThan(0);
  expect(unattributedCount).toBeLessThan(promisedCount);
  expect(formatReport(result)).toContain(`${unattributedCount} instances match no known flaw`);
  expect(topics).toEqual(["orders"]);
});

describe("a frozen ISR does not account for a stall without KIP-380", () => {
  const base = loadScenario("retried-isr-write-freezes-isr");
  const missedBounce = (broker) => [
    { at: "40s", do: "pause", target: "controller", for: "2s" },
    { at: "40.5s", do: "stop", target: broker, for: "1s" },
  ];
  const scenario = {
    ...base,
    switches: { brokerEpochs: false },
    duration: "50s",
    brokers: 4,
    config: { "controlled.shutdown.enable": false },
  };

  test("on another partition", () => {
    const topics = { ...base.topics, payments: { replicas: [[4]] } };
    const producers = { ...base.producers, till: { topic: "payments", rate: 1, config } };
    const faults = [...base.faults, ...missedBounce("broker-4")];
    expect(causes({ ...scenario, topics, producers, faults }, "no-progress").sort()).toEqual([
      "orders-0 retried-isr-write-freezes-isr",
      "payments-0 unattributed",
    ]);
  });

  test("on the same partition, once a new epoch has freed its ISR", () => {
    const frozen = { ...scenario, maxOutage: "10s", duration: "600s" };
    const faults = [
      ...base.faults,
      { at: "200s", do: "stop", target: "broker-2", for: "5s" },
      ...missedBounce("broker-1").map((fault) => ({ ...fault, at: fault.at.replace("40", "340") })),
    ];
    expect(causes({ ...frozen, faults }, "outage")).toEqual([
      "orders-0 retried-isr-write-freezes-isr",
      "orders-0 unattributed",
    ]);
    expect(causes({ ...frozen, faults }, "no-progress")).toEqual(["orders-0 unattributed"]);
  });
});

test("a leader that forgot a producer's batches does not account for another's duplicates without KAFKA-14884", () => {
  const base = loadScenario("restarted-leader-knows-one-batch");
  const { producers, faults } = loadScenario("kafka-14884-expired-batch-fails-twice");
  const scenario = {
    ...base,
    duration: "60s",
    producers: { ...base.producers, till: { ...producers.shop, start: "30s" } },
    faults: [...base.faults, { ...faults[0], at: "34s", target: "till" }],
  };
  expect(causes(scenario, "duplicate-write")).toEqual([
    "orders-0 restarted-leader-knows-one-batch",
    "orders-0 unattributed",
  ]);
  expect(causes({ ...scenario, switches: { expiredBatchFailsOnce: true } }, "duplicate-write")).toEqual([
    "orders-0 restarted-leader-knows-one-batch",
  ]);
});

test("a flaw accounts for nothing on a cluster that has its cure", () => {
  const scenario = loadScenario("kip-966-last-replica-standing");
  const { cluster, terms } = simulate(planOf(scenario, {}), {});
  const { curedFlaws } = simulate(planOf({ ...scenario, release: "4.1" }, {}), {}).terms;
  const flaws = (given) => new Set(judgeRun(cluster.history, given).anomalies[0].instances.map(({ flaw }) => flaw));
  expect(flaws(terms)).toEqual(new Set(["kip-966-last-replica-standing"]));
  expect(flaws({ ...terms, curedFlaws })).toEqual(new Set([undefined]));
});

test("a replica that is still copying under replica.fetch.min.bytes is neither blamed on a flaw nor excused", () => {
  const { anomalies } = runScenario(loadScenario(join(ROOT, "test/fixtures/held-replication.yaml")));
  const stuck = anomalies.find(({ kind }) => kind === "stuck-replica");
  expect(stuck).toMatchObject({ promised: false, undecidedCount: stuck.count });
});
