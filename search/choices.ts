// Shorthands over fast-check, so that a generator reads as a table of choices and their odds.

import fc, { type Arbitrary } from "fast-check";
import { durationText } from "../scenarios/schema/units.ts";
import { MS } from "../sim/time.ts";

/** One value, without fast-check's bias to extremes, since the odds are already chosen. */
export function draw<T>(arbitrary: Arbitrary<T>, seed: number): T {
  return fc.sample(arbitrary, { seed, numRuns: 1, unbiased: true })[0] as T;
}

/** Each value is as likely as any other, so one that is listed twice is twice as likely. */
export function oneOf<const T>(...values: readonly T[]): Arbitrary<T> {
  return fc.constantFrom<T[]>(...values);
}

/** A choice whose weight is 0 is left out. */
export function weighted<T>(...choices: readonly (readonly [weight: number, arbitrary: Arbitrary<T>])[]): Arbitrary<T> {
  return fc.oneof(...choices.filter(([weight]) => weight > 0).map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

const NOTHING = fc.constant(undefined);

export function sometimes<T>(percent: number, arbitrary: Arbitrary<T>): Arbitrary<T | undefined> {
  return weighted<T | undefined>([100 - percent, NOTHING], [percent, arbitrary]);
}

/** A record that leaves out the fields that come out undefined. */
export function fields<T extends object>(model: { readonly [Key in keyof T]: Arbitrary<T[Key]> }): Arbitrary<T> {
  const keys = Object.keys(model);
  return fc.tuple(...Object.values<Arbitrary<unknown>>(model)).map((values) => {
    const record: Record<string, unknown> = {};
    for (const [index, key] of keys.entries()) if (values[index] !== undefined) record[key] = values[index];
    return record as T;
  });
}

/** The fields of several records as one. */
export function merged<T extends object>(...parts: readonly Arbitrary<Partial<T> | undefined>[]): Arbitrary<T> {
  return fc.tuple(...parts).map((records) => Object.assign({}, ...records));
}

/** A whole number of milliseconds between two times, in microseconds. */
export function between(minUs: number, maxUs: number): Arbitrary<number> {
  const min = Math.ceil(minUs / MS);
  return fc.integer({ min, max: Math.max(min, Math.floor(maxUs / MS)) }).map((timeMs) => timeMs * MS);
}

export function time(minUs: number, maxUs: number): Arbitrary<string> {
  return between(minUs, maxUs).map(durationText);
}
