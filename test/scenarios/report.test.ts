import { expect, test } from "vitest";
import { findRemedies, formatReport, loadScenario, runScenario } from "../../cli/library.ts";

const remediesFor = (id) => findRemedies(runScenario(loadScenario(id)))?.found.map(({ overrides }) => overrides);

test("a bug is prevented by the first release without it, and by its fix", () => {
  expect(remediesFor("kafka-7128-isr-join-on-stale-hw")).toEqual([
    { release: "2.0" },
    { switches: { isrJoinNeedsCurrentEpoch: true } },
  ]);
});

test("a failure by design is prevented by a setting, and by no release", () => {
  expect(remediesFor("unclean-election")).toEqual([{ settings: { "unclean.leader.election.enable": false } }]);
});

test("a healthy run needs no remedy", () => {
  expect(remediesFor("healthy-cluster")).toBeUndefined();
});

test("where nothing tried helps, the report says so", () => {
  const result = runScenario({
    release: "2.8",
    duration: "5s",
    topics: { t: { replicas: 3 } },
    producers: { p: { topic: "t", config: { acks: "all" } } },
    faults: [{ at: "2s", do: "wipe", target: "brokers" }],
  });
  expect(formatReport(result, { remedies: findRemedies(result) })).toContain(
    "None of the settings, releases and fixes tried.",
  );
});

test("KIP-360 is named for a transactional producer that a recreated topic does not know", () => {
  const producer = (more, config) => ({
    topic: "t",
    rate: 1,
    ...more,
    config: { "metadata.max.age.ms": 3000, ...config },
  });
  const result = runScenario({
    release: "2.3",
    duration: "2s",
    topics: { t: { replicas: 1 } },
    producers: { p: producer({ records: 1 }, { "transactional.id": "p" }), q: producer({ start: "800ms" }) },
    faults: [{ at: "1s", do: "delete-topic", topic: "t" }],
  });
  expect(formatReport(result, { remedies: findRemedies(result) })).toContain("--switch unknownProducerAnySequence=on");
});

test("a title cannot drive the terminal", () => {
  const result = runScenario({ release: "2.8", duration: "1s", title: "\u001b[2Jgone", topics: { t: {} } });
  expect(formatReport(result)).toMatch(/^\ufffd\[2Jgone\n/);
});
