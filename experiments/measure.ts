// One number about a run: a statistic over the rows of one table of facts that match a filter.

import { z } from "zod";
import { COMPARISONS } from "./conditions.ts";

export type Row = Readonly<Record<string, unknown>>;

type Statistic = (values: readonly unknown[]) => number | undefined;

const numbers = (values: readonly unknown[]): number[] => values.map(Number).filter(Number.isFinite);
const over =
  (combine: (left: number, right: number) => number): Statistic =>
  (values) =>
    numbers(values).reduce<number | undefined>(
      (total, value) => (total === undefined ? value : combine(total, value)),
      undefined,
    );

const STATISTICS = {
  count: (values) => values.length,
  distinct: (values) => new Set(values.map(String)).size,
  first: (values) => numbers(values)[0],
  last: (values) => numbers(values).at(-1),
  min: over(Math.min),
  max: over(Math.max),
  median: (values) => numbers(values).sort((left, right) => left - right)[numbers(values).length >> 1],
} satisfies Record<string, Statistic>;

export interface Measure {
  readonly says: string;
  readonly statistic: keyof typeof STATISTICS;
  readonly table: string;
  /** Paths into a row. Several make one value together. */
  readonly fields: readonly string[];
  readonly where: Readonly<Record<string, string>>;
}

const NAMES = Object.keys(STATISTICS) as (keyof typeof STATISTICS)[];

/** It is written as `{ says, max: table.field, where }`, or `{ says, count: table, where }`. */
export const measureSchema: z.ZodType<Measure> = z
  .object({ says: z.string(), where: z.record(z.string(), z.coerce.string()).default({}) })
  .catchall(z.string())
  .transform(({ says, where, ...rest }, context) => {
    const statistic = NAMES.find((name) => name in rest);
    if (statistic === undefined || Object.keys(rest).length > 1) {
      context.addIssue({ code: "custom", message: `needs exactly one of ${NAMES.join(", ")}` });
      return z.NEVER;
    }
    const [table = "", ...path] = String(rest[statistic]).split(".");
    return { says, statistic, table, fields: path.join(".").split("+"), where };
  });

/** Gathers a measure's values as the rows go by. */
export class Tally {
  private readonly values: unknown[] = [];

  constructor(readonly measure: Measure) {}

  /** Null if no row had a value. */
  get result(): number | null {
    return STATISTICS[this.measure.statistic](this.values) ?? null;
  }

  /** A row counts only if it comes before healing, unless the filter names a phase. */
  add(row: Row): void {
    const { fields, where } = this.measure;
    if (where.phase === undefined && row.phase !== undefined && row.phase !== "faults") return;
    if (!Object.entries(where).every(([path, test]) => passes(valueAt(row, path), test))) return;
    this.values.push(
      fields.length === 1 ? valueAt(row, fields[0] as string) : fields.map((path) => valueAt(row, path)),
    );
  }
}

function valueAt(row: Row, path: string): unknown {
  return path.split(".").reduce<unknown>((value, step) => (value as Row | undefined)?.[step], row);
}

/** A test is a value, `any`, or `not`, `has`, `lacks` or a comparison, and a value. */
function passes(value: unknown, test: string): boolean {
  const [, operator = "", operand = test] = /^(not|has|lacks|<=?|>=?) (.*)$/.exec(test) ?? [];
  if (operator === "has" || operator === "lacks")
    return Array.isArray(value) && value.map(String).includes(operand) === (operator === "has");
  if (operator === "not") return String(value) !== operand;
  return COMPARISONS[operator]?.(Number(value), Number(operand)) ?? (test === "any" || String(value) === test);
}
