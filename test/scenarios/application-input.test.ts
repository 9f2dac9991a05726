import { expect, test } from "vitest";
import { parseScenario, runScenario } from "../../cli/core.ts";

const file = (consumer, rest = "") => `release: "2.8"
duration: 8s
topics: { t: {}, u: {} }
producers: { p: { topic: t } }
consumers:
  c: { topic: t, ${consumer} }
${rest}`;
const GROUP = "config: { group.id: g }";

test.each([
  ["a commit mode with no group", file("commit: sync"), "6: consumers.c.commit: needs a group.id"],
  ["a worker with no group", file("output: { topic: u }"), "6: consumers.c.output: needs a group.id"],
  ["a misspelt mode", file(`commit: synk, ${GROUP}`), 'did you mean "sync"'],
  ["two ways to commit", file("commit: sync, config: { group.id: g, enable.auto.commit: true }"), "must be false"],
  [
    "a mode in a transaction",
    file(`commit: sync, ${GROUP}, output: { topic: u, config: { transactional.id: x } }`),
    "commits its offsets in its transactions",
  ],
  ["a sink and an output", file(`sink: plain, output: { topic: u }, ${GROUP}`), "not both"],
  [
    "a loop",
    file(`output: { topic: u }, ${GROUP}`, "  d: { topic: u, output: { topic: t }, config: { group.id: h } }"),
    "go round for ever",
  ],
  [
    "a group that differs",
    file(`sink: plain, ${GROUP}`, `  d: { topic: t, ${GROUP} }`),
    "7: consumers.d: shares its group with c",
  ],
  ["an unknown output", file(`output: { topic: v }, ${GROUP}`), 'unknown topic "v"'],
  [
    "an unknown assignor",
    file("config: { group.id: g, partition.assignment.strategy: StikyAssignor }"),
    'did you mean "StickyAssignor"',
  ],
  ["an instance's name", file("instances: 2", "  c-2: { topic: t }"), "this name is taken"],
  ["too many instances", file("instances: 200"), "201 clients is past the limit"],
  [
    "an unknown coordinator",
    file(GROUP, "faults: [{ at: 1s, do: kill, target: coordinator(h) }]"),
    'unknown group or transactional id "h"',
  ],
  ["a seek by a producer", file(GROUP, "faults: [{ at: 1s, do: seek, target: p, to: end }]"), "seek needs a consumer"],
  ["a wiped database", file("sink: plain", "faults: [{ at: 1s, do: wipe, target: database }]"), "cannot be wiped"],
  [
    "a transaction with no id",
    file("").replace("topic: t }", "topic: t, transaction: { records: 2 } }"),
    "needs a transactional.id",
  ],
  ["an unclosed quote", file("").replace("8s", '"8s'), "2: not valid YAML"],
  ["a fault by another name", file("", "faults: [{ at: 1s, do: crash, target: p }]"), 'did you mean "kill"'],
])("%s is refused", (_, text, message) => {
  expect(() => parseScenario(text, { file: "s.yaml" })).toThrow(message);
});

test("a bad setting from outside the file is blamed on --set", () => {
  expect(() => parseScenario(file(""), { settings: { acks: 2 } })).toThrow(/^--set.acks/);
});

test.each([
  "commit: Async_Sync_On_Close, sink: Unique Key, config: { group.id: g, partition.assignment.strategy: roundrobinassignor }",
  "commit: async sync on close, sink: unique_key, config: { Group.Id: g, partition.assignment.strategy: [org.apache.kafka.clients.consumer.RoundRobinAssignor] }",
])("%s is read as the clean form", (written) => {
  const clean =
    "commit: async-sync-on-close, sink: unique-key, config: { group.id: g, partition.assignment.strategy: RoundRobinAssignor }";
  expect(runScenario(parseScenario(file(written))).digest).toBe(runScenario(parseScenario(file(clean))).digest);
});
