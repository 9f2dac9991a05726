import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { importCluster, runScenario } from "../../cli/library.ts";
import { parseScenario } from "../../scenarios/parse.ts";
import { costsOf, totalOf } from "../../scenarios/plan/cost.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { DIMENSIONS } from "../bench/dimensions.mjs";
import { MAIN, workspace } from "../support/command.ts";

const { cwd } = workspace();
const planned = (scenario) => planOf(parseScenario(JSON.stringify(scenario)), {});

function runInHeap(heapMb, scenario) {
  const file = join(cwd, "scenario.json");
  writeFileSync(file, JSON.stringify(scenario));
  const args = [`--max-old-space-size=${heapMb}`, MAIN, "run", file, "--json"];
  const { status, stdout } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, ...JSON.parse(stdout).error };
}

test("at four times the size, no code that runs often runs more than eight times as often", () => {
  const sizes = {
    "partitions of one topic": 50,
    "partitions that stall": 80,
    "partitions that are cut and deleted": 40,
    "partitions of a KIP-848 group": 50,
    "topics on KRaft": 40,
    "topics on ZooKeeper": 40,
    groups: 8,
    "commits that queue up": 250,
  };
  const args = Object.entries(sizes).flatMap(([name, size]) => [name, String(size), String(4 * size)]);
  const script = fileURLToPath(new URL("../bench/count-work.mjs", import.meta.url));
  const fastest = JSON.parse(execFileSync(process.execPath, [script, ...args], { encoding: "utf8" }));
  // ZooKeeper tells the controller of a new topic only by listing them all.
  const isKafkas = (place) => place.startsWith("model/controller/topics.js load ");
  const excesses = Object.entries(fastest).flatMap(([name, places]) =>
    places
      .filter(({ place, small, large }) => small > 0 && large > 3000 && !isKafkas(place))
      .map((each) => ({ name, ...each })),
  );
  expect(Object.keys(fastest)).toEqual(Object.keys(sizes));
  expect(excesses).toEqual([]);
});

describe("the estimate", () => {
  test.each([
    ["partitions of one topic", 200],
    ["brokers", 20],
    ["records", 3000],
    ["duration", 100],
  ])("of events is near the truth with many %s", (name, size) => {
    const scenario = DIMENSIONS[name].scenarioOf(size);
    const share = totalOf(costsOf(planned(scenario)), "events") / runScenario(scenario).events;
    expect(share).toBeGreaterThan(0.4);
    expect(share).toBeLessThan(1.3);
  });

  const { groups, duration } = DIMENSIONS;
  const wide = { t: { partitions: 10_000, replicas: 3 } };
  const month = { ...duration.scenarioOf(30 * 86_400), producers: { p: { topic: "t", rate: 0.01 } } };

  test.each([
    [
      /topics: the run would keep about \d+ MB.* replicas, so lower "partitions"/,
      { ...groups.scenarioOf(1), brokers: 200, topics: { t: { partitions: 20_000, replicas: 200 } } },
    ],
    [
      /consumers: the run would keep .* each group's state/,
      { ...groups.scenarioOf(199), topics: { t: { partitions: 40_000 } } },
    ],
    [/consumers: the run would keep .* offset commits/, { ...month, topics: wide }],
    [
      /duration: the run would take about \d+ million events.* empty fetches.*"maxEvents"/,
      { ...month, skipIdle: false },
    ],
  ])("refuses with %s", (message, scenario) => {
    expect(() => planned(scenario)).toThrow(message);
  });

  test.each([
    ["a month that is mostly skipped", month],
    ["a month with the events that it needs", { ...month, skipIdle: false, maxEvents: 1e9 }],
    ["a wide group that is soon gone", { ...month, topics: wide, faults: [{ at: "1m", do: "kill", target: "c" }] }],
  ])("lets through %s", (_name, scenario) => {
    expect(() => planned(scenario)).not.toThrow();
  });

  test("goes by the heap that Node was given", () => {
    const refusal = runInHeap(128, DIMENSIONS["partitions of one topic"].scenarioOf(10_000));
    expect(refusal).toMatchObject({ status: 2, message: expect.stringContaining("--max-old-space-size=1024") });
  });
});

test("a run that outgrows the heap all the same ends with no verdict", () => {
  const scenario = DIMENSIONS["partitions of one topic"].scenarioOf(200);
  const consumers = { c: { ...scenario.consumers.c, commit: "sync" } };
  const failure = runInHeap(64, { ...scenario, duration: "1h", consumers });
  expect(failure).toMatchObject({ status: 3, kind: "memory", message: expect.stringContaining("has outgrown") });
});

test("a key that comes twice is refused at its line", () => {
  expect(() => parseScenario("release: 4.1\ntopics:\n  t: {}\n  t: {}\n", { file: "f" })).toThrow(
    /f:4: .*keys must be unique/,
  );
});

test("a cluster of more than 10,000 partitions is imported with a thinner load, and read by several groups", async () => {
  const lines = ["a", "b", "c"].flatMap((topic) => [
    `Topic: ${topic}\tPartitionCount: 4000\tReplicationFactor: 3\tConfigs: min.insync.replicas=2`,
    ...Array.from(
      { length: 4000 },
      (_, index) => `\tTopic: ${topic}\tPartition: ${index}\tLeader: 1\tReplicas: 1,2,3\tIsr: 1,2,3`,
    ),
  ]);
  writeFileSync(join(cwd, "topics.txt"), lines.join("\n"));
  writeFileSync(join(cwd, "consumer.properties"), "group.id=billing\nauto.offset.reset=earliest\n");
  const { scenario } = await importCluster([join(cwd, "topics.txt"), join(cwd, "consumer.properties")], {
    release: "4.1",
  });
  expect(scenario.title).toContain("every 5s");
  expect(scenario.producers.producer.rate).toBe(2400);
  const groups = Object.values(scenario.consumers).map(({ topic, config }) => [config["group.id"], [topic].flat()]);
  expect(groups).toEqual([
    ["consumer-part1", ["a"]],
    ["consumer-part2", ["b"]],
    ["consumer-part3", ["c"]],
  ]);
});
