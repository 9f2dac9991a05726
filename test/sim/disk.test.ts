import { expect, test } from "vitest";
import { MS, SECOND, world } from "../support/world.ts";

function written(seed = 1) {
  const { start, runFor } = world({ seed });
  const host = start("a");
  const file = host.disk.directory("d").open("f");
  for (let item = 0; item < 10; item++) file.append(item);
  return { host, file, runFor };
}

test("a kill keeps the page cache, and a wipe keeps nothing", () => {
  const { host, file } = written();
  host.kill();
  expect(file.items).toHaveLength(10);
  host.disk.wipe();
  expect(host.disk.directory("d").open("f").items).toEqual([]);
});

test("a power cut drops a seeded tail of the unflushed part only", () => {
  const kept = Array.from({ length: 60 }, (_, seed) => {
    const { host, file, runFor } = written(seed);
    file.sync();
    runFor(SECOND);
    for (const item of [10, 11, 12]) file.append(item);
    host.powerOff("some");
    expect(file.torn).toBe(file.items.length < 13);
    return file.items.length;
  });
  expect([...new Set(kept)].sort()).toEqual([10, 11, 12, 13]);
});

test("an fsync protects nothing until it has finished", () => {
  const { host, file, runFor } = written();
  file.sync();
  runFor(1 * MS);
  host.powerOff("all");
  expect(file.items).toEqual([]);
});

test("background writeback makes a file durable once it has been dirty for long enough", () => {
  const { file, runFor } = written();
  runFor(29 * SECOND);
  expect(file.durableCount).toBe(0);
  runFor(6 * SECOND);
  file.append(10);
  expect(file.durableCount).toBe(10);
});

test("what is written in place of a truncated part is not durable", () => {
  const { host, file, runFor } = written();
  file.sync();
  file.truncate(4);
  file.append("new");
  runFor(SECOND);
  host.powerOff("all");
  expect(file.items).toEqual([0, 1, 2, 3]);
});
