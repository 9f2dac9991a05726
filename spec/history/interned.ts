const NONE: never[] = [];

/** Gives each distinct value a small number. Many hold one value or none, and those need no map. */
export class Interned<T> {
  private list: T[] = NONE;
  private numbers: Map<T, number> | undefined = undefined;

  get values(): readonly T[] {
    return this.list;
  }

  numberOf(value: T): number {
    if (this.list === NONE) this.list = [value];
    if (this.list[0] === value) return 0;
    this.numbers ??= new Map();
    let number = this.numbers.get(value);
    if (number === undefined) {
      number = this.list.push(value) - 1;
      this.numbers.set(value, number);
    }
    return number;
  }
}
