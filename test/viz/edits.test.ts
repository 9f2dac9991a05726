import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parseScenario } from "../../scenarios/parse.ts";
import { comparisonsFor } from "../../viz/playground/comparisons.ts";
import { withFaultAt, withOverridesInText } from "../../viz/playground/edits.ts";
import { fragmentOf, textsOf } from "../../viz/playground/link.ts";
import { modeOf, onRelease } from "../../viz/playground/releases.ts";
import { sentenceOf } from "../../viz/run/sentences.ts";
import { CATALOGUE, record } from "./support.ts";

test.each(Object.keys(CATALOGUE))("overrides written into %s mean what the flags do, and keep its comments", (id) => {
  const text = CATALOGUE[id];
  const overrides = {
    ...onRelease(parseScenario(text), "4.3"),
    seed: 9,
    settings: { "min.insync.replicas": 1, "linger.ms": "3" },
  };
  const changed = withOverridesInText(text, overrides);
  const flagged = parseScenario(text, overrides);
  expect({ consumers: {}, producers: {}, ...parseScenario(changed) }).toEqual(flagged);
  expect(changed.match(/# .*/g)).toEqual(text.match(/# .*/g));
});

test.each(["late-isr-change-hits-recreated-topic", "kafka-14808-replaced-move-deletes-leader"])(
  "picking a release that has no ZooKeeper runs %s on KRaft",
  (id) => {
    const scenario = parseScenario(CATALOGUE[id]);
    const changed = withOverridesInText(CATALOGUE[id], onRelease(scenario, "4.3"));
    expect([scenario, parseScenario(changed)].map(modeOf)).toEqual(["zookeeper", "kraft"]);
    expect(record(changed).run.recording.failure).toBeUndefined();
  },
);

test("a change that would have to go through an alias is refused, and not made wrongly", () => {
  const text = "release: 2.8\ntopics: { t: {} }\nproducers:\n  a: &same { topic: t }\n  b: *same\nconsumers: {}";
  expect(() => withOverridesInText(text, { settings: { acks: "all" } })).toThrow("Make it in the editor");
});

test.each([
  ["release: 2.8, fixedIn: 3.6", "release 3.6 on KRaft", { release: "3.6" }],
  ["release: 2.8, mode: zookeeper, fixedIn: 3.6", "release 3.6", { release: "3.6", mode: "zookeeper" }],
  ["release: 3.6, mode: zookeeper, fixedIn: 4.1", "release 4.1 on KRaft", { release: "4.1", mode: "kraft" }],
  ["release: 3.6, mode: kraft, fixedIn: 2.8", "release 3.3", { release: "3.3", mode: "kraft" }],
  [
    "release: 3.4, mode: zookeeper, fixedIn: 3.5, fixedBy: brokerEpochInIsrChange",
    "release 3.5 on KRaft",
    { release: "3.5", mode: "kraft" },
  ],
])("{ %s } is compared with %s, and every comparison on offer can run", (fields, label, fixed) => {
  const text = `{ ${fields}, topics: { t: {} } }`;
  const comparisons = comparisonsFor(text, parseScenario(text), undefined);
  expect(comparisons[0].label).toBe(`${label}, which has the fix`);
  expect(comparisons.map(({ texts }) => parseScenario(texts()[1]))[0]).toMatchObject(fixed);
});

describe("a fault at the cursor", () => {
  const slowStart =
    "release: 2.8\nduration: 20s\nnetwork: { latency: 80ms }\ntopics: { t: {} }\nproducers: { p: { topic: t } }";
  test.each([
    ["YAML", CATALOGUE["retry-duplicates-batch"]],
    ["JSON", JSON.stringify(parseScenario(CATALOGUE["retry-duplicates-batch"]))],
    ["a scenario whose clock starts late", slowStart],
  ])("leaves the past as it was, in %s", (_, text) => {
    const { run } = record(text);
    const row = run.rowAt(12e6);
    const changed = record(withFaultAt(text, run, run.timeOf(row), { do: "kill", target: "broker-2", for: "1s" }));
    const past = (each) => Array.from({ length: row + 1 }, (_, at) => `${each.timeOf(at)} ${sentenceOf(each, at)}`);
    expect(past(changed.run)).toEqual(past(run));
    expect(changed.on("fault-start").at(-1)).toMatchObject({ timeUs: run.timeOf(row) + 1, targets: ["broker-2"] });
  });

  test("is refused once faults can no longer fire", () => {
    const text = CATALOGUE["retry-duplicates-batch"];
    const { run } = record(text);
    expect(() => withFaultAt(text, run, run.endUs, { do: "kill", target: "broker-2" })).toThrow("raise the duration");
  });
});

describe("a link", () => {
  const packed = (text) => `#scenario=${gzipSync(text).toString("base64url")}`;

  test("holds its texts exactly", async () => {
    const texts = [CATALOGUE["healthy-cluster"], "title: 高水位 & #1\r\n"];
    expect(await textsOf(await fragmentOf(texts))).toEqual(texts);
  });

  test.each([
    ["cut short", packed('["a"]').slice(0, -6), "damaged"],
    ["not Base64", "#scenario=%%%", "damaged"],
    ["of something else", packed('{"a":1}'), "damaged"],
    ["a compression bomb", packed(Buffer.alloc(50e6)), "too large"],
  ])("that is %s is refused", async (_, fragment, message) => {
    await expect(textsOf(fragment)).rejects.toThrow(message);
  });
});
