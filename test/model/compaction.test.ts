import { expect, test } from "vitest";
import { RELEASES } from "../../model/config/releases.ts";
import { cluster, observe } from "../support/observe.ts";

/** 300 records over five keys go to a compacted topic. `late` reads it afterwards. */
function compacting(release, { topic = {}, producer = {}, ...fields } = {}) {
  const run = observe(
    cluster(release, {
      duration: "40s",
      config: { "log.cleaner.enable": true, "log.cleaner.backoff.ms": 1000 },
      topic: {
        config: { "cleanup.policy": "compact", "segment.bytes": 2000, "min.cleanable.dirty.ratio": 0.01, ...topic },
      },
      producer: { keys: 5, records: 300, ...producer },
      consumers: {
        late: {
          topic: "t",
          start: "35s",
          config: { "auto.offset.reset": "earliest", "isolation.level": "read_committed" },
        },
      },
      ...fields,
    }),
  );
  return {
    ...run,
    read: run
      .on("read")
      .filter(({ at }) => at < 40)
      .map(({ sendId }) => sendId),
  };
}

test.each(RELEASES)("on %s the last record of each key stays, at its own offset", (release) => {
  const run = compacting(release);
  expect(run.read.length).toBeLessThan(30);
  expect(run.read).toEqual(expect.arrayContaining([295, 296, 297, 298, 299]));
  expect(run.on("read").filter(({ offset, sendId }) => offset !== sendId)).toEqual([]);
  expect(run.kinds).toEqual([]);
});

test("a follower that copies a compacted log can lead, and nothing is lost", () => {
  const faults = [
    { at: "2s", do: "stop", target: "broker-2", for: "20s" },
    { at: "25.05s", do: "stop", target: ["broker-1", "broker-3"] },
  ];
  const run = compacting("2.8", { faults, producer: { config: { retries: 100, "enable.idempotence": true } } });
  expect(run.on("append", { node: "broker-2" }).flatMap(({ batches }) => batches).length).toBeLessThan(200);
  expect(run.read).toEqual(expect.arrayContaining([295, 299]));
  expect(run.kinds).toEqual([]);
});

test.each(["2.8", "4.4"])(
  "on %s a tombstone removes its key's records, and goes after delete.retention.ms",
  (release) => {
    // Record 0 is a value for the key "gone", and record 1 its tombstone. The other keys differ, so segments stay apart and age.
    const producers = {
      once: { topic: "t", keys: ["gone"], records: 2, start: "10ms", rate: 100, tombstoneEvery: 2 },
      p: { topic: "t", keys: 300, records: 300, start: "1s" },
    };
    const survivors = (retentionMs) =>
      compacting(release, { producers, topic: { "delete.retention.ms": retentionMs } }).read.filter(
        (sendId) => sendId < 2,
      );
    expect([survivors(100_000), survivors(5000)]).toEqual([[1], []]);
  },
);

test("min.compaction.lag.ms keeps young records, and max.compaction.lag.ms rolls a slow segment", () => {
  expect(compacting("2.8", { topic: { "min.compaction.lag.ms": 15_000 } }).read).toEqual(
    expect.arrayContaining([210, 211, 212]),
  );
  const large = { "segment.bytes": 1_000_000 };
  expect(compacting("2.8", { topic: large }).read).toHaveLength(300);
  expect(compacting("2.8", { topic: { ...large, "max.compaction.lag.ms": 3000 } }).read.length).toBeLessThan(100);
});

test("an aborted record does not replace a committed one", () => {
  const producers = {
    kept: { topic: "t", keys: ["k"], records: 1, config: { "transactional.id": "kept" } },
    undone: {
      topic: "t",
      keys: ["k"],
      start: "1s",
      records: 200,
      transaction: { records: 5, abortEvery: 1 },
      config: { "transactional.id": "undone" },
    },
  };
  const run = compacting("2.8", { producers });
  expect(run.on("compact", { partition: "t-0" }).length).toBeGreaterThan(0);
  expect([run.read, run.kinds]).toEqual([[0], []]);
});

test("a record with no key is refused; 0.8.2 takes it, and its cleaner dies", () => {
  const keyless = (release) => compacting(release, { producer: { keys: undefined }, settle: "2s" });
  expect(["2.3", "2.8"].map((release) => keyless(release).results[0].error)).toEqual([
    "CORRUPT_MESSAGE",
    "INVALID_RECORD",
  ]);
  expect(keyless("0.8.2").read).toHaveLength(300);
});

test.each(["2.8", "4.4"])("on %s a marker goes delete.retention.ms after its transaction's records", (release) => {
  const transacting = (name, rest) => ({ topic: "t", config: { "transactional.id": name }, ...rest });
  const producers = {
    // Its one record is never replaced, so its marker stays.
    kept: transacting("kept", { keys: ["k"], records: 1 }),
    busy: transacting("busy", { start: "1s", keys: 3, records: 100, transaction: { records: 5, abortEvery: 3 } }),
    // These keys differ, so segments stay apart and age.
    plain: { topic: "t", keys: 300, records: 300, start: "1s" },
  };
  const removedOffsets = (retentionMs) => {
    const run = compacting(release, { producers, topic: { "delete.retention.ms": retentionMs } });
    const [{ baseOffset }] = run
      .on("append", { node: "broker-1", partition: "t-0" })
      .flatMap(({ batches }) => batches.filter(({ producer }) => producer?.marker));
    const removed = run.on("compact", { node: "broker-1" }).flatMap(({ markerOffsets = [] }) => markerOffsets);
    expect([run.kinds, run.read[0], removed.includes(baseOffset)]).toEqual([[], 0, false]);
    return removed;
  };
  expect(removedOffsets(100_000)).toEqual([]);
  expect(removedOffsets(3000).length).toBeGreaterThan(10);
});
