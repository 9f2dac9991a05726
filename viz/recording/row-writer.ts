import { number } from "../../report/words/phrases.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { Interned } from "../../spec/history/interned.ts";
import { blankRows, COLUMNS, type Kind, mapColumns, NONE, type Rows } from "./rows.ts";

/** The table alone then takes 324 MB, which a browser's tab can hold. */
export const MAX_ROWS = 6_000_000;

export function tooLargeToDraw(): ScenarioError {
  const message = `the run is too large to draw: a timeline holds ${number(MAX_ROWS)} messages and events. Lower the rate or the duration`;
  return new ScenarioError([{ path: [], message }]);
}

export interface Cells {
  readonly peer?: string | undefined;
  readonly partition?: string | undefined;
  readonly name?: string | undefined;
  readonly error?: string | undefined;
  readonly offset?: number | undefined;
  readonly value?: number | undefined;
  readonly epoch?: number | undefined;
  readonly spanUs?: number | undefined;
  readonly version?: number | undefined;
}

export interface Place {
  readonly timeUs: number;
  readonly node: string;
}

export class RowWriter {
  count = 0;
  readonly words = new Interned<string>();
  private rows = blankRows(1024);

  /** Returns the new row's number. */
  add(kind: Kind, { timeUs, node }: Place, cause: number, cells: Cells): number {
    if (this.count === this.rows.kind.length) this.grow();
    const { rows } = this;
    const row = this.count++;
    rows.kind[row] = kind;
    rows.timeUs[row] = timeUs;
    rows.cause[row] = cause;
    rows.node[row] = this.word(node);
    rows.peer[row] = this.word(cells.peer);
    rows.partition[row] = this.word(cells.partition);
    rows.name[row] = this.word(cells.name);
    rows.error[row] = this.word(cells.error === "NONE" ? undefined : cells.error);
    rows.offset[row] = cells.offset ?? NONE;
    rows.value[row] = cells.value ?? NONE;
    rows.epoch[row] = cells.epoch ?? NONE;
    rows.spanUs[row] = cells.spanUs ?? 0;
    rows.version[row] = cells.version ?? NONE;
    return row;
  }

  finish(): Rows {
    return mapColumns((column) => this.rows[column].slice(0, this.count));
  }

  private word(text: string | undefined): number {
    return text === undefined ? NONE : this.words.numberOf(text);
  }

  private grow(): void {
    if (this.count >= MAX_ROWS) throw tooLargeToDraw();
    const larger = blankRows(Math.min(2 * this.count, MAX_ROWS));
    for (const column of COLUMNS) larger[column].set(this.rows[column]);
    this.rows = larger;
  }
}
