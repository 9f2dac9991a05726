import seedrandom from "seedrandom";

/**
 * One stream of random numbers, keyed by seed, entity and purpose. A draw from one stream never
 * shifts another, so removing a fault does not reshuffle the rest of a run.
 */
export class Random {
  private readonly fraction: () => number;

  constructor(seed: number, entity: string, purpose: string) {
    this.fraction = seedrandom.alea(`${seed}/${entity}/${purpose}`);
  }

  /** A whole number from 0 up to, but not including, the bound; 0 if the bound is 0. */
  below(bound: number): number {
    return Math.floor(this.fraction() * bound);
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }
}
