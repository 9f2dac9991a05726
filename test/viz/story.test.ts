// The timeline and the terminal tell of the same events, in the same words.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatReport, parseTrace } from "../../cli/core.ts";
import { activityTracks } from "../../viz/lanes/activity.ts";
import { recordTrace } from "../../viz/recording/record.ts";
import { Run } from "../../viz/run/run.ts";
import { sentenceOf } from "../../viz/run/sentences.ts";
import { stepsOf } from "../../viz/run/steps.ts";
import { pinsOf } from "../../viz/run/story.ts";
import { CATALOGUE, record } from "./support.ts";

test.each(Object.keys(CATALOGUE))("each step of %s is pinned on its event's row", (id) => {
  const { run, result, entries } = record(id);
  const events = entries.filter(({ type }) => type === "event");
  const { findings, story } = run.recording.verdict;
  for (const [index, { eventId }] of result.story.entries()) {
    const { row } = (findings[0]?.story ?? story)[index];
    const { timeUs, node } = events[eventId];
    expect([run.timeOf(row), run.text("node", row)]).toEqual([timeUs, node]);
  }
  for (const finding of findings.length > 0 ? findings : [undefined]) {
    const steps = finding?.story ?? story;
    for (const [index, pin] of pinsOf(run, steps, finding).entries()) {
      const { row, text, summary, missing } = steps[index];
      expect([...run.isUp.keys(), "controller", "metadata", "zookeeper", "operator"]).toContain(pin.node);
      if (missing) expect(["logs-loaded", "server-removed"]).toContain(run.milestoneAt(pin.row).event.kind);
      else if (!summary) expect([pin.row, sentenceOf(run, pin.row)]).toEqual([row, text]);
    }
  }
});

test("stepping passes over timeouts and slow writes, unless a story tells of one", () => {
  const { run, rowsOf } = record(`
release: "4.1"
duration: 20s
topics: { orders: { replicas: [[1, 2, 3]] } }
producers: { shop: { topic: orders, config: { request.timeout.ms: 1000 } } }
faults: [{ at: 2s, do: slow-disk, target: broker-1, by: 3s, for: 10s }]`);
  const steps = stepsOf(run, { grain: "record", partition: "orders-0", traffic: [], hiddenNodes: [] }, [], undefined);
  for (const kind of ["request-timeout", "slow-write"]) {
    expect(rowsOf(kind).length).toBeGreaterThan(0);
    expect(rowsOf(kind).filter(({ row }) => steps.includes(row))).toEqual([]);
  }
});

test("a lane counts the records that the report does, and no health check", () => {
  const { run, result } = record("{ release: 2.8, duration: 5s, topics: { t: {} }, producers: { p: { topic: t } } }");
  const [{ bands }] = activityTracks(run, run.partition("t-0")).get("p");
  expect(bands.map(({ labels }) => labels[0])).toEqual([`${result.records.acked} records acknowledged`]);
});

test("a trace that 0.2.0 saved opens whole, and says whose verdict it has", () => {
  const text = readFileSync(new URL("../fixtures/format-1/trace-with-group.json", import.meta.url), "utf8");
  const [saved, trace] = [JSON.parse(text), parseTrace(text)];
  expect(trace).toMatchObject({ entries: saved.entries, result: saved.result });
  expect(formatReport({ ...trace.result, scenario: trace.scenario })).toContain("an older version, 0.2.0");

  const run = new Run(recordTrace(trace, "trace.json"));
  const { findings, undecided, notes } = run.recording.verdict;
  expect(findings).toMatchObject([{ kind: "duplicate-processing", partition: "orders-0", sendIds: [1] }]);
  expect(
    pinsOf(run, findings[0].story, findings[0]).map((pin) => ({ timeMs: pin.timeUs / 1000, text: pin.text })),
  ).toEqual(saved.result.story);
  expect(undecided).toEqual(
    ["an older version, 0.2.0", "fault 2: it never fired"].map((words) => expect.stringContaining(words)),
  );
  expect(notes).toEqual(saved.result.notes);
  expect(run.groupOf.get("billing")).toBe("billing");
});
