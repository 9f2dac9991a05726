// The kinds of config value, and how each is read from text.

import type { Release } from "./releases.ts";

/** Stands for Java's largest long, which Kafka uses to mean "never" or "no limit". */
export const MAX_LONG = Number.MAX_SAFE_INTEGER;
export const MAX_INT = 2_147_483_647;

/** The default in the oldest release, and each release that changed it. */
export type Defaults<T> = readonly [T, ...(readonly [Release, T])[]];

export interface Setting<T> {
  readonly defaults: Defaults<T>;
  /** Describes the valid values, to complete "must be …". */
  readonly expected: string;
  /** Returns undefined for text that is not a valid value. */
  readonly parse: (text: string) => T | undefined;
  /** The key's older name, which wins in the releases that still have it. */
  readonly formerly?: string;
}

export type ValuesOf<Table> = { readonly [Key in keyof Table]: Table[Key] extends Setting<infer T> ? T : never };

function wholeNumber(min: number, max: number): Pick<Setting<number>, "expected" | "parse"> {
  return {
    expected: max === MAX_LONG ? `a whole number, ${min} or more` : `a whole number from ${min} to ${max}`,
    parse: (text: string): number | undefined => {
      const value = /^[+-]?\d+$/.test(text) ? Math.min(Number(text), MAX_LONG) : Number.NaN;
      return value >= min && value <= max ? value : undefined;
    },
  };
}

export function int(min: number, ...defaults: Defaults<number>): Setting<number> {
  return { ...wholeNumber(min, MAX_INT), defaults };
}

export function long(min: number, ...defaults: Defaults<number>): Setting<number> {
  return { ...wholeNumber(min, MAX_LONG), defaults };
}

/** A number that has no default of its own: null until it is set. */
export function optionalLong(min: number, ...changes: (readonly [Release, number])[]): Setting<number | null> {
  return { ...wholeNumber(min, MAX_LONG), defaults: [null, ...changes] };
}

/** One of a few words, in any letter case. `spellings` maps each accepted word to its meaning. */
export function choice<const T>(spellings: Readonly<Record<string, T>>, ...defaults: Defaults<NoInfer<T>>): Setting<T> {
  const meanings = new Map(Object.entries(spellings).map(([word, meaning]) => [word.toLowerCase(), meaning]));
  return {
    defaults,
    expected: `one of ${Object.keys(spellings).join(", ")}`,
    parse: (text: string): T | undefined => meanings.get(text.toLowerCase()),
  };
}

export function bool(...defaults: Defaults<boolean>): Setting<boolean> {
  return choice<boolean>({ true: true, false: false }, ...defaults);
}

export function ratio<T extends number | null>(initial: T): Setting<number | T> {
  return {
    defaults: [initial],
    expected: "a number from 0 to 1",
    parse: (value: string): number | undefined =>
      /^\d*\.?\d+$/.test(value) && Number(value) <= 1 ? Number(value) : undefined,
  };
}

export type CleanupPolicy = "delete" | "compact" | "compact,delete";

export function cleanupPolicy<T extends CleanupPolicy | null>(initial: T): Setting<CleanupPolicy | T> {
  return {
    defaults: [initial],
    expected: "delete, compact, or both",
    parse: (value: string): CleanupPolicy | undefined => {
      const policy = [
        ...new Set(
          value
            .toLowerCase()
            .split(/[\s,;]+/)
            .filter(Boolean),
        ),
      ]
        .sort()
        .join();
      return (["delete", "compact", "compact,delete"] as const).find((known) => known === policy);
    },
  };
}

export function text(): Setting<string | null> {
  return { defaults: [null], expected: "some text", parse: (value: string): string | undefined => value || undefined };
}

/** Java classes, separated by commas. Each is known by its simple name, so its package may be left out. */
export function classNames(...defaults: Defaults<readonly string[]>): Setting<readonly string[]> {
  return {
    defaults,
    expected: "a list of class names",
    parse: (value: string): string[] =>
      value
        .split(/[\s,;]+/)
        .filter(Boolean)
        .map(simpleName),
  };
}

export function className(defaultName: string): Setting<string> {
  return {
    defaults: [defaultName],
    expected: "a class name",
    parse: (value: string): string | undefined => simpleName(value) || undefined,
  };
}

export function optionalClassName(...defaults: Defaults<string | null>): Setting<string | null> {
  return { ...className(""), defaults };
}

export function formerly<T>(oldKey: string, setting: Setting<T>): Setting<T> {
  return { ...setting, formerly: oldKey };
}

function simpleName(qualifiedName: string): string {
  return qualifiedName.slice(qualifiedName.lastIndexOf(".") + 1);
}
