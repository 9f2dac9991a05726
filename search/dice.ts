// Random choices, made one after another, so that a generator reads as a table of odds and its later parts can depend
// on its earlier ones. They take their numbers from fast-check in a property, and from a seed in a search.

import { durationText } from "../scenarios/schema/units.ts";
import { Random } from "../sim/random.ts";
import { MS } from "../sim/time.ts";

export class Dice {
  constructor(private readonly random: { nextInt(min: number, max: number): number }) {}

  static seeded(seed: number): Dice {
    const random = new Random(seed, "search", "dice");
    return new Dice({ nextInt: (min, max) => min + random.below(max - min + 1) });
  }

  /** Both ends are included. */
  integer(min: number, max: number): number {
    return this.random.nextInt(min, max);
  }

  /** A whole number of milliseconds between two times, in microseconds. */
  timeUs(minUs: number, maxUs: number): number {
    const min = Math.ceil(minUs / MS);
    return MS * this.integer(min, Math.max(min, Math.floor(maxUs / MS)));
  }

  /** The same, as a scenario writes a time. */
  time(minUs: number, maxUs: number): string {
    return durationText(this.timeUs(minUs, maxUs));
  }

  chance(percent: number): boolean {
    return this.integer(0, 999) < 10 * percent;
  }

  /** Each value is as likely as any other, so one that is listed twice is twice as likely. */
  oneOf<const T>(...values: readonly T[]): T {
    return values[this.integer(0, values.length - 1)] as T;
  }

  /** One of the values, or else nothing. */
  sometimes<const T>(percent: number, ...values: readonly T[]): T | undefined {
    return this.chance(percent) ? this.oneOf(...values) : undefined;
  }

  /** The weights are whole numbers. */
  weighted<const T>(...choices: readonly (readonly [weight: number, value: T])[]): T {
    let left = this.integer(
      1,
      choices.reduce((sum, [weight]) => sum + weight, 0),
    );
    for (const [weight, value] of choices) {
      left -= weight;
      if (left <= 0) return value;
    }
    throw new RangeError("no choice has any weight");
  }

  /** So many of the values, in any order. */
  some<T>(count: number, values: readonly T[]): T[] {
    const left = [...values];
    return Array.from({ length: count }).flatMap(() => left.splice(this.integer(0, left.length - 1), 1));
  }
}

/** The record without the fields that came out undefined. */
export function defined<T extends object>(record: T): T {
  const kept: Partial<T> = {};
  for (const key in record) if (record[key] !== undefined) kept[key] = record[key];
  return kept as T;
}
