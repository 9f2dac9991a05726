import { bisectRight } from "d3";

/** A value that changes at given rows. */
export class Series<T> {
  readonly rows: number[] = [];
  readonly values: T[] = [];

  get latest(): T | undefined {
    return this.values[this.values.length - 1];
  }

  /** Rows must not descend. */
  set(row: number, value: T): void {
    if (value === this.latest) return;
    this.rows.push(row);
    this.values.push(value);
  }

  /** Its value once that row has happened. */
  at(row: number): T | undefined {
    return this.values[bisectRight(this.rows, row) - 1];
  }
}
