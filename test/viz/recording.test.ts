import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseScenario, parseTrace, runScenario, TraceWriter } from "../../cli/core.ts";
import { decodeRecording, encodeRecording } from "../../viz/recording/codec.ts";
import { recordScenario, recordTrace } from "../../viz/recording/record.ts";
import { blankRows, KIND_COUNT } from "../../viz/recording/rows.ts";
import { Run } from "../../viz/run/run.ts";
import { record } from "./support.ts";

const OLD_TRACE = readFileSync(new URL("../fixtures/format-1/trace.json", import.meta.url), "utf8");
const plainRows = ({ rows }) => Object.values(rows).map((column) => column.join());

test("recording a run does not change it", () => {
  const { scenario, result } = record("kip-101-power-loss-divergence");
  expect(result).toEqual(runScenario(scenario));
});

test("flushes keep the trace in order of time and of step", () => {
  const { entries } = record("kip-101-power-loss-divergence");
  expect(entries.filter(({ type }) => type === "flush").length).toBeGreaterThan(100);
  expect(
    entries.filter(
      (entry, at) => at > 0 && (entry.timeUs < entries[at - 1].timeUs || entry.step < entries[at - 1].step),
    ),
  ).toEqual([]);
});

test.each(["kip-101-power-loss-divergence", "kafka-17754-delayed-endtxn"])(
  "the trace file of %s draws as the run does",
  (id) => {
    const { scenario, entries, result, recording } = record(id);
    let text = "";
    const writer = new TraceWriter(scenario, (part) => {
      text += part;
    });
    entries.forEach(writer.add);
    writer.finish(result);
    const saved = recordTrace(parseTrace(text), "trace.json");
    expect(plainRows(saved)).toEqual(plainRows(recording));
    expect([saved.verdict, saved.hasFlushes]).toEqual([recording.verdict, true]);
  },
);

test("a format 1 trace, which has no flushes, opens with every message", () => {
  const trace = parseTrace(OLD_TRACE);
  const run = new Run(recordTrace(trace, "trace.json"));
  expect(run.recording).toMatchObject({ hasFlushes: false, verdict: { digest: trace.result.digest } });
  expect([...run.flows.values()].flatMap(({ rows }) => rows)).toHaveLength(
    trace.entries.filter(({ type }) => type === "message").length,
  );
  expect(
    run
      .partition("t-0")
      .replica("broker-1")
      .offsetsAt(run.count - 1).logEndOffset,
  ).toBe(2);
});

test.each([
  ["an append with no batches", (line) => line.replace('"batches"', '"nothing"')],
  ["time that runs backwards", (line) => line.replace(/"timeUs":\d+/, '"timeUs":0')],
])("a trace with %s is refused by line", (_, damage) => {
  const lines = OLD_TRACE.split("\n");
  const index = lines.findIndex((line) => line.includes('"kind":"append"'));
  const text = lines.with(index, damage(lines[index])).join("\n");
  expect(() => recordTrace(parseTrace(text), "trace.json")).toThrow(`trace.json:${index + 1}: `);
});

test("a run with too many records to draw is refused before it starts", () => {
  const scenario = parseScenario(
    "release: 2.8\nduration: 200s\ntopics: {t: {replicas: 3}}\nproducers: {p: {topic: t, rate: 10000}}",
  );
  let entryCount = 0;
  expect(() => recordScenario(scenario, () => entryCount++)).toThrow("too large to draw");
  expect(entryCount).toBe(0);
});

test("any table comes back from a page's text as it went in", async () => {
  const row = fc.tuple(
    fc.nat(KIND_COUNT - 1),
    fc.maxSafeNat().map((value) => Math.floor(value / 4)),
    fc.integer(),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(row), fc.string({ unit: "grapheme" }), async (values, title) => {
      const rows = blankRows(values.length);
      for (const [at, [kind, timeUs, offset]] of values.entries())
        [rows.kind[at], rows.timeUs[at], rows.offset[at]] = [kind, timeUs, offset];
      const text = await encodeRecording({ title, rows });
      expect(text).toMatch(/^[\w+/= ]+$/);
      expect(await decodeRecording(text)).toEqual({ title, rows });
    }),
    { numRuns: 30 },
  );
});
