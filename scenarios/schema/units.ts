import { memoized } from "../../sim/memoized.ts";
import { MS, SECOND } from "../../sim/time.ts";

const MINUTE = 60 * SECOND;
export const DAY = 24 * 60 * MINUTE;

function table(rows: readonly (readonly [spellings: string, size: number])[]): Map<string, number> {
  return new Map(
    rows.flatMap(([spellings, size]) => spellings.split(" ").map((spelling) => [spelling, size] as const)),
  );
}

const TIME_UNITS = table([
  ["us µs μs", 1],
  ["ms millisecond milliseconds", MS],
  ["s sec secs second seconds", SECOND],
  ["m min mins minute minutes", MINUTE],
  ["h hr hrs hour hours", 60 * MINUTE],
  ["d day days", DAY],
]);

const FINE_TIME_UNITS = new Map([["ns", 1], ...Array.from(TIME_UNITS, ([unit, us]) => [unit, 1000 * us] as const)]);

const SIZE_UNITS = table([
  ["b", 1],
  ["kb", 1e3],
  ["mb", 1e6],
  ["gb", 1e9],
  ["tb", 1e12],
  ["kib", 2 ** 10],
  ["mib", 2 ** 20],
  ["gib", 2 ** 30],
  ["tib", 2 ** 40],
]);

// Letter case is all that tells megabits from megabytes, so these must be written exactly.
const RATE_UNITS = table([
  ["B/s", 1],
  ["kB/s KB/s", 1e3],
  ["MB/s", 1e6],
  ["GB/s", 1e9],
  ["kbit/s kbps Kbps", 125],
  ["Mbit/s Mbps", 125e3],
  ["Gbit/s Gbps", 125e6],
]);

const AMOUNT = /(\d+(?:\.\d+)?|\.\d+)\s*([^\s\d.]+)\s*/gy;

/** Reads `1.5s`, `2 min` or `1m30s`. Returns NaN for anything else: a bare number has no safe reading, unless it is 0. */
export const durationUs: (text: string) => number = memoized((text) =>
  text.trim() === "0" ? 0 : sum(text.toLowerCase(), TIME_UNITS),
);

export function durationNs(text: string): number {
  return text.trim() === "0" ? 0 : sum(text.toLowerCase(), FINE_TIME_UNITS);
}

export function sizeBytes(text: string): number {
  return sum(text.toLowerCase(), SIZE_UNITS);
}

/** The shortest way to write a time, as `durationUs` reads it. */
export function durationText(timeUs: number): string {
  return timeUs >= SECOND || timeUs === 0 ? `${timeUs / SECOND}s` : `${timeUs / MS}ms`;
}

export const bytesPerSecond: (text: string) => number = memoized((text) => sum(text, RATE_UNITS));

function sum(text: string, units: ReadonlyMap<string, number>): number {
  const trimmed = text.trim();
  const parts = [...trimmed.matchAll(AMOUNT)];
  if (parts.length === 0 || parts.map(([whole]) => whole).join("") !== trimmed) return Number.NaN;
  return Math.round(
    parts.reduce((total, [, amount, unit]) => total + Number(amount) * (units.get(unit ?? "") ?? Number.NaN), 0),
  );
}
