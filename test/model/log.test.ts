import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { logConfig } from "../../model/config/log-config.ts";
import { resolveSettings } from "../../model/config/resolve.ts";
import { BROKER_SETTINGS } from "../../model/config/settings.ts";
import { resolveSwitches } from "../../model/config/switches.ts";
import { compactIfDue } from "../../model/log/cleaner.ts";
import { Log } from "../../model/log/log.ts";
import { applyRetention } from "../../model/log/retention.ts";
import { chooseCut } from "../../model/log/truncation.ts";
import { unstampedBatch } from "../../model/protocol/records.ts";
import { SECOND, world } from "../support/world.ts";

const PRODUCER_EXPIRATION_MS = 60_000;

function setUp(release, overrides = {}) {
  const { start, runFor } = world();
  const host = start("broker");
  const switches = resolveSwitches(release);
  const config = logConfig(resolveSettings(BROKER_SETTINGS, "broker", release, new Map(), {}).values, overrides);
  const open = (highWatermark = 0) =>
    new Log(
      host.process,
      "t-0",
      config,
      switches,
      {
        recoveryPoint: 0,
        logStartOffset: 0,
        highWatermark,
        firstDirtyOffset: 0,
      },
      {
        producerExpirationMs: () => PRODUCER_EXPIRATION_MS,
        onOffsetsMoved() {},
        onTruncated() {},
        onRolled() {},
        onSegmentsDeleted() {},
      },
    );
  const log = open();
  /** Appends batches of 100 bytes, with these numbers of records. */
  const append = (counts, epoch = 0) => {
    for (const count of counts) {
      const record = { sendId: 0, key: null, value: "", timestampMs: host.process.nowUs / 1000 };
      log.appendAsLeader([unstampedBatch(Array(count).fill(record), 100)], epoch);
    }
  };
  return { host, log, open, append, runFor, retain: () => applyRetention(log, switches, host.process.nowUs) };
}

const bases = (items) => items.map(({ baseOffset }) => baseOffset);
const ones = (count) => Array(count).fill(1);

describe("segments", () => {
  test("roll when the next batch would not fit, and are named by their first offset", () => {
    const { log, append, host } = setUp("2.8", { "segment.bytes": 250 });
    append([2, 2, 2, 2, 2]);
    expect(bases(log.segments)).toEqual([0, 4, 8]);
    expect([...host.disk.directory("t-0").files.keys()].at(-1)).toBe("00000000000000000008.log");
    expect(log.recoveryPoint).toBe(8);
  });

  test("roll by age, but only on an append", () => {
    const { log, append, runFor } = setUp("2.8", { "segment.ms": 1000 });
    append([1]);
    runFor(5 * SECOND);
    expect(log.segments).toHaveLength(1);
    append([1]);
    expect(bases(log.segments)).toEqual([0, 1]);
  });

  test.each([
    ["0.11.0", [6, 12]],
    ["2.8", [7, 13]],
  ])("on %s get an index entry once more than the interval has been written", (release, offsets) => {
    const { log, append } = setUp(release, { "index.interval.bytes": 200 });
    append(Array(8).fill(2));
    expect(log.segments[0].index.entries).toMatchObject(
      offsets.map((offset, nth) => ({ offset, positionBytes: 300 * (nth + 1) })),
    );
  });
});

describe("a read", () => {
  test("starts at the batch that holds the offset, wherever that is", () => {
    fc.assert(
      fc.property(
        fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 60, size: "max" }),
        fc.constantFrom("0.11.0", "2.8"),
        (counts, release) => {
          const { log, append } = setUp(release, { "segment.bytes": 2000, "index.interval.bytes": 250 });
          append(counts);
          for (let offset = 0; offset < log.logEndOffset; offset++) {
            const [batch] = log.read(offset, log.logEndOffset, 100, false);
            expect(batch.baseOffset <= offset && offset <= batch.lastOffset).toBe(true);
          }
        },
      ),
      { seed: 1, numRuns: 40 },
    );
  });

  test("stops at the byte limit, the end offset and the end of a segment", () => {
    const { log, append } = setUp("2.8", { "segment.bytes": 400 });
    append(ones(6));
    expect(bases(log.read(0, 6, 250, false))).toEqual([0, 1]);
    expect(bases(log.read(0, 3, 9999, false))).toEqual([0, 1, 2]);
    expect(bases(log.read(2, 6, 9999, false))).toEqual([2, 3]);
    expect(bases(log.read(0, 6, 50, false))).toEqual([]);
    expect(bases(log.read(0, 6, 50, true))).toEqual([0]);
  });
});

test("a cut removes whole batches, later segments and their epochs, and may go below the high watermark", () => {
  const { log, append } = setUp("2.8", { "segment.bytes": 250 });
  append([2, 2], 0);
  append([2, 2], 3);
  log.setHighWatermark(8);
  log.truncateTo(3, "leader-epoch");
  expect(log.segments.map(({ batches }) => bases(batches))).toEqual([[0]]);
  expect(log).toMatchObject({ logEndOffset: 3, highWatermark: 3, recoveryPoint: 3 });
  expect(log.epochs.entries).toEqual([{ epoch: 0, startOffset: 0 }]);
});

describe("the epoch cache", () => {
  test.each([
    ["2.8", 5, [5, 6]],
    ["2.8", 4, [2, 3]],
    ["2.8", 6, [-1, -1]],
    ["2.8", 1, [1, 0]],
    ["0.11.0", 1, [-1, -1]],
    ["0.10.2", 5, [-1, -1]],
  ])("on %s, asked about epoch %i of epochs 2 and 5, answers %j", (release, epoch, [leaderEpoch, endOffset]) => {
    const { log, append } = setUp(release);
    append([3], 2);
    append([3], 5);
    expect(log.epochs.endOffsetFor(epoch, log.logEndOffset)).toEqual({ leaderEpoch, endOffset });
  });

  test.each([
    ["no answer", [-1, -1], { offset: 1, isFinal: true }],
    ["an offset alone", [-1, 5], { offset: 5, isFinal: true }],
    ["a shared epoch", [2, 5], { offset: 3, isFinal: true }],
    ["an epoch that it lacks", [4, 5], { offset: 3, isFinal: false }],
  ])("tells a follower where to cut, given %s", (_, [leaderEpoch, endOffset], cut) => {
    const { log, append } = setUp("2.8");
    append([3], 2);
    append([3], 5);
    log.setHighWatermark(1);
    expect(chooseCut(log, { leaderEpoch, endOffset })).toMatchObject(cut);
  });
});

describe("after a power cut", () => {
  test("the log ends at its first bad batch, and the high watermark and epochs follow", () => {
    const { host, open, append, runFor } = setUp("2.8", { "flush.messages": 3 });
    append(ones(3), 0);
    runFor(SECOND);
    append(ones(2), 1);
    host.disk.losePower("all");
    const recovered = open(5);
    expect(recovered).toMatchObject({ logEndOffset: 3, highWatermark: 3 });
    expect(recovered.epochs.latestEpoch).toBe(0);
  });

  test("segments after a torn one are deleted", () => {
    const { host, open, append } = setUp("2.8", { "segment.bytes": 200 });
    append(ones(5));
    host.disk.losePower("all");
    expect(bases(open().segments)).toEqual([0]);
  });
});

describe("retention", () => {
  test("by size removes a segment only if enough would remain", () => {
    const { log, append, retain } = setUp("2.8", { "segment.bytes": 200, "retention.bytes": 350 });
    append(ones(7));
    log.setHighWatermark(7);
    retain();
    expect(log.logStartOffset).toBe(2);
  });

  test("by time can take the active segment, leaving an empty one", () => {
    const { log, append, retain, runFor } = setUp("2.8", { "retention.ms": 1000 });
    append(ones(3));
    log.setHighWatermark(3);
    retain();
    expect(log.logStartOffset).toBe(0);
    runFor(2 * SECOND);
    retain();
    expect(log).toMatchObject({ logStartOffset: 3, logEndOffset: 3, sizeBytes: 0 });
  });

  test.each([
    ["0.10.2", 4],
    ["0.11.0", 2],
  ])("on %s, with the high watermark at 3, deletes up to %i", (release, logStartOffset) => {
    const { log, append, retain } = setUp(release, { "segment.bytes": 200, "retention.bytes": 100 });
    append(ones(5));
    log.setHighWatermark(3);
    retain();
    expect(log.logStartOffset).toBe(logStartOffset);
  });
});

test("a verification that no batch follows is forgotten as an idle producer is", () => {
  const { log, runFor } = setUp("4.4");
  log.producers.verifications.begin({ producerId: 7, producerEpoch: 0 }, 0, true);
  const isKnownAfter = (durationMs) => {
    runFor(durationMs * 1000);
    log.producers.expire();
    return log.producers.verifications.has(7);
  };
  expect([isKnownAfter(PRODUCER_EXPIRATION_MS - 1), isKnownAfter(1)]).toEqual([true, false]);
});

test.each([
  [false, [2]],
  [true, [1, 2]],
])("the cleaner keeps an empty batch only at the end of all that it may clean (partial: %s)", (isPartial, expected) => {
  const { log, append, host } = setUp("4.4", { "segment.bytes": 100, "cleanup.policy": "compact" });
  append(ones(4));
  log.setHighWatermark(4);
  const context = { nowUs: host.process.nowUs, emit: () => undefined, buggify: () => isPartial };
  expect(compactIfDue(log, context, resolveSwitches("4.4"))).toBe("compacted");
  expect(bases([...log.batchesFrom(0)])).toEqual([...expected, 3]);
});
