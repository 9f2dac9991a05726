import { expect, test } from "vitest";
import { runScenario } from "../../cli/core.ts";
import { cluster } from "../support/observe.ts";

const looking = (scenario, ...inspect) => runScenario({ ...scenario, inspect }).inspections;
const GROUP = { "group.id": "g", "auto.offset.reset": "earliest" };

test("a topic is described as it stands at each instant", () => {
  const scenario = cluster("4.1", {
    topic: { config: { "min.insync.replicas": 2 } },
    faults: [1, 2].map((id) => ({ at: `${4 * id}s`, do: "stop", target: `broker-${id}` })),
  });
  const [before, after] = looking(scenario, { at: "3s", topic: "t" }, { at: "15s", topic: "t" });
  expect(before.text.split("\n")).toEqual([
    "Topic: t\tPartitionCount: 1\tReplicationFactor: 3\tConfigs: min.insync.replicas=2",
    "\tTopic: t\tPartition: 0\tLeader: 1\tReplicas: 1,2,3\tIsr: 1,2,3\tElr: \tLastKnownElr: ",
  ]);
  expect(after.partitions).toMatchObject([{ leader: 3, isr: [3], elr: [2] }]);
});

test.each(["0.8.2", "2.8", "4.1"])("on %s a group's lag grows once its member has gone", (release) => {
  const scenario = cluster(release, {
    producer: { records: 200 },
    consumers: { c: { topic: "t", commit: "sync", config: GROUP } },
    faults: [{ at: "10.05s", do: "stop", target: "c" }],
  });
  const [live, gone] = looking(scenario, { at: "10.04s", group: "g" }, { at: "25s", group: "g" });
  expect(live.text).toMatch(/GROUP +TOPIC +PARTITION +CURRENT-OFFSET +LOG-END-OFFSET +LAG +CONSUMER-ID/);
  expect(live.text).toMatch(/g +t +0 +101 +101 +0 +\S*c/);
  expect(gone.text).toMatch(/no active members[\s\S]*g +t +0 +101 +200 +99 +-/);
});

test("every offset is found in the segment named for it, from the nearest index entry", () => {
  const scenario = cluster("2.8", {
    topic: { config: { "segment.bytes": 5000, "index.interval.bytes": 1000 } },
    producer: { records: 100 },
  });
  const offsets = [0, 1, 28, 29, 57, 99];
  const looks = looking(scenario, ...offsets.map((offset) => ({ partition: "t-0", offset })));
  for (const [index, { segments, text }] of looks.entries()) {
    const offset = offsets[index];
    expect(segments.length).toBeGreaterThan(2);
    const home = segments.findLast(({ firstOffset }) => firstOffset <= offset);
    expect(home.file).toBe(`${String(home.firstOffset).padStart(20, "0")}.log`);
    expect(text).toContain(`not above it is ${home.file}`);
    expect(text).toMatch(new RegExp(`scan passes over [0-7] batch.*with offsets? ${offset}\\b`));
  }
});

test("looking changes nothing", () => {
  const scenario = cluster("4.1", { capacity: true, consumers: { c: { topic: "t", config: GROUP } } });
  const inspect = ["0", "1.0001s", "7s"].flatMap((at) => [
    { at, topic: "t" },
    { at, group: "g" },
    { at, partition: "t-0", offset: 3 },
  ]);
  expect(runScenario({ ...scenario, inspect }).digest).toBe(runScenario(scenario).digest);
});

test.each([
  [{ topic: "tt" }, /"tt".*"t"/],
  [{ partition: "t-9" }, /t-9/],
  [{ partition: "t-0", broker: 9 }, /9/],
  [{ topic: "t", group: "g" }, /one of/],
])("%j is refused", (inspection, message) => {
  expect(() => looking(cluster("2.8"), inspection)).toThrow(message);
});
