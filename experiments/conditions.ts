// Comparisons of measured values, such as `slow.latency > 10 * healthy.latency or lost > 0`.
// A measure with no run before it stands for each run in turn. Any comparison with a missing value fails.

import { present } from "../sim/assert.ts";

/** Each run's value of each measure. */
export type Values = Readonly<Record<string, Readonly<Record<string, number | null>>>>;

export const COMPARISONS: Readonly<Record<string, (left: number, right: number) => boolean>> = {
  "==": (left, right) => left === right,
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
};

export function measuresIn(condition: string): string[] {
  const names = condition.split(" ").filter((word) => /^[a-z]/i.test(word) && word !== "or");
  return names.map((name) => name.slice(name.indexOf(".") + 1));
}

export function isMet(condition: string, values: Values): boolean {
  return Object.keys(values).every((defaultRun) => {
    const operand = (word: string): number => {
      if (/^\d/.test(word)) return Number(word);
      const [measure = "", run = defaultRun] = word.split(".").reverse();
      return present(values[run]?.[measure], word) ?? Number.NaN;
    };
    const product = (text: string): number => text.split(" * ").reduce((total, word) => total * operand(word), 1);
    const difference = (text: string): number =>
      text
        .split(" - ")
        .map(product)
        .reduce((total, term) => total - term);
    return condition.split(" or ").some((comparison) => {
      const [left = "", operator = "", right = ""] = comparison.split(/ (==|<=?|>=?) /);
      return present(COMPARISONS[operator], `the operator of "${comparison}"`)(difference(left), difference(right));
    });
  });
}
