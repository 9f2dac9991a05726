import { getOrCreate } from "../../sim/collections.ts";
import { young } from "../../sim/young.ts";

/** Gives each distinct value a small number. */
export class Interned<T> {
  readonly values: T[] = [];
  private readonly numbers = new Map<T, number>();

  numberOf(value: T): number {
    return getOrCreate(this.numbers, value, this.append);
  }

  private readonly append = young((value: T): number => this.values.push(value) - 1);
}
