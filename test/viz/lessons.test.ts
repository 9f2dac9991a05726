import { describe, expect, test } from "vitest";

import { filled, rowsOfStops, scenarioTexts, tourOf } from "../../viz/lessons/course.ts";
import { CATALOGUE, course, record, translations } from "./support.ts";

const kinds = ({ result }) => result.anomalies.map(({ kind }) => kind);
const faultSpan = ({ on }) => [on("fault-start")[0].timeUs, on("fault-end")[0]?.timeUs];
const during = (events, [fromUs, toUs]) => events.filter(({ timeUs }) => timeUs > fromUs && timeUs < toUs);
const acks = ({ on }) => on("send-result").filter(({ error }) => error === "NONE");
const finalIds = ({ on }) => on("final-log")[0].batches.flatMap(({ records }) => records.map(({ sendId }) => sendId));
const leaderless = ({ on }) =>
  on("partition-state").findLast(({ timeUs }) => timeUs < on("fault-end").at(-1).timeUs - 1e6).state.leader < 0;
const durability = (run) => {
  const kept = new Set(finalIds(run));
  return acks(run).some(({ sendId }) => !kept.has(sendId)) ? "lost" : leaderless(run) ? "offline" : "kept";
};

/** For each lesson: how to tell from a raw trace which choice came true, and what its text says of the contrasting run. */
const OUTCOMES = {
  watermark: [
    (run) => {
      const [reads, acked] = [run.on("read"), acks(run)].map((events) => during(events, faultSpan(run)).length);
      return reads > 0 ? "all" : acked > 0 ? "nothing" : "the producer waits too";
    },
    "the producer waits too",
  ],
  isr: [
    (run) => {
      const [first] = during(acks(run), faultSpan(run));
      return first === undefined ? "blocked" : first.timeUs - faultSpan(run)[0] > 5e6 ? "stall" : "unaffected";
    },
    "blocked",
  ],
  acks: [
    (run) => (durability(run) === "lost" ? "lost" : run.result.records.failed > 0 ? "refused" : "kept"),
    "refused",
  ],
  truncation: [durability, "kept"],
  unclean: [durability, "offline"],
  standing: [
    (run) => (durability(run) === "lost" ? "lost" : run.on("final-log").length > 0 ? "kept" : "offline"),
    "kept",
  ],
  controller: [
    (run) => {
      const woke = run.on("fault-end").find(({ spec }) => spec.do === "pause").timeUs;
      const hasWritten = run.on("partition-state").some(({ writer, timeUs }) => writer === "broker-4" && timeUs > woke);
      if (!hasWritten) return kinds(run).length === 0 ? "fenced" : "fenced, but broken";
      return run.on("control-refused").some(({ api }) => api === "LeaderAndIsr") ? "split" : "obeyed";
    },
    "fenced",
  ],
  commits: [
    (run) => {
      const offsets = run.on("store").map(({ offset }) => offset);
      if (new Set(offsets).size < offsets.length) return "twice";
      return offsets.length <= Math.max(...offsets) ? "some are skipped" : "once";
    },
    "some are skipped",
  ],
  idempotence: [
    (run) => {
      const [{ sendId }] = run.on("retry")[0].records;
      if (!acks(run).some((each) => each.sendId === sendId)) return "failed";
      return ["lost", "once", "twice"][finalIds(run).filter((each) => each === sendId).length];
    },
    "twice",
  ],
  transactions: [
    (run) => {
      const [crashUs, abortUs] = [
        faultSpan(run)[0],
        run.on("transaction-state").find(({ fence }) => fence === "timeout").timeUs,
      ];
      const doomed = run.on("send").findLast(({ node, timeUs }) => node === "shop" && timeUs < crashUs).sendId;
      const readsAborted = run.on("read").some(({ sendId }) => sendId === doomed);
      if (during(run.on("read"), [crashUs + 1e5, abortUs]).length > 0)
        return readsAborted ? "reads it all at once" : "skips";
      return readsAborted ? "everything" : "waits";
    },
    "reads it all at once",
  ],
};

describe.each(course.map((lesson) => [lesson.id, lesson]))("the lesson on %s", (id, lesson) => {
  const [main, contrast] = scenarioTexts(lesson, CATALOGUE).map((text) => record(text));
  const [outcomeOf, contrastOutcome] = OUTCOMES[id];

  test("has the answer that its run gives, and another outcome with one thing changed", () => {
    expect([outcomeOf(main), outcomeOf(contrast)]).toEqual([lesson.answer, contrastOutcome]);
    expect([main.result.unfiredFaults, main.result.unexpected]).toEqual([[], []]);
  });

  test.each(Object.keys(translations))("has all its words in %s, with every blank filled from the run", (language) => {
    const text = translations[language].lessons[id];
    const rows = rowsOfStops(main.run, lesson);
    expect([...rows.keys()]).toEqual(Object.keys(lesson.stops));
    expect(Object.keys(text.stops)).toEqual(Object.keys(lesson.stops));
    expect(Object.keys(text.choices)).toContain(lesson.answer);
    const sentences = [
      ...tourOf(main.run, rows, text).map((pin) => pin.text),
      ...[text.question, text.explanation].map((each) => filled(each, main.run, rows.get("ask"))),
    ];
    expect(sentences.filter((each) => /\{[a-z]|-1\b(?<!broker-1|billing-1)|undefined|^controller/.test(each))).toEqual(
      [],
    );
  });
});

test("the languages have the same keys and the same blanks", () => {
  const shape = (value) =>
    typeof value === "string"
      ? (value.match(/\{[a-z]+\}/g) ?? []).sort()
      : Object.entries(value).map(([key, each]) => [key, shape(each)]);
  expect(shape(translations["zh-Hans"])).toEqual(shape(translations.en));
});
