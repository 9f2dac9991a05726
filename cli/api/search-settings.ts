// A search's own options, checked as they are typed on the command line or written in code.

import { seedSchema, validated } from "../../scenarios/schema/schema.ts";
import { durationUs } from "../../scenarios/schema/units.ts";
import { duration, scalar, wholeNumber } from "../../scenarios/schema/values.ts";
import { MS } from "../../sim/time.ts";
import { workerCount } from "../workers/pool.ts";

const DEFAULT_TIME = "60s";
const MAX_SHARDS = 10_000;

export interface Settings {
  readonly seed: number;
  /** This shard's share. Infinity if only the clock ends the search. */
  readonly runs: number;
  readonly timeMs: number | undefined;
  readonly shard: string;
  readonly workers: number;
}

const shardSchema = scalar(`i/n, such as 1/4, with i from 1 to n and n at most ${MAX_SHARDS}`, (text) => {
  const [index = 0, count = 0] = /^(\d+)\s*\/\s*(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  return index >= 1 && index <= count && count <= MAX_SHARDS ? { index, count } : undefined;
});

export function settingsOf(
  raw: { readonly [Key in "seed" | "runs" | "time" | "shard" | "workers"]?: unknown },
): Settings {
  const runs = validated(wholeNumber(1, Number.MAX_SAFE_INTEGER).optional(), raw.runs, "--runs");
  const time = validated(duration(1).optional(), raw.time, "--time") ?? (runs === undefined ? DEFAULT_TIME : undefined);
  const { index, count } = validated(shardSchema, raw.shard ?? "1/1", "--shard");
  return {
    seed: validated(seedSchema, raw.seed ?? 1, "--seed"),
    runs: runs === undefined ? Number.POSITIVE_INFINITY : Math.ceil((runs - index + 1) / count),
    timeMs: time === undefined ? undefined : durationUs(time) / MS,
    shard: `${index}/${count}`,
    workers: workerCount(raw.workers),
  };
}
