// Turns config as written into the values that one release would run with.

import { assert } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { valueIn } from "./by-release.ts";
import { DYNAMIC_ONLY_KEYS, KAFKA_KEYS, type Scope, UPDATE_MODES } from "./kafka-keys.ts";
import { RELEASES, type Release } from "./releases.ts";
import type { Setting, ValuesOf } from "./setting.ts";

export type RawConfig = ReadonlyMap<string, string>;

/** Hears of each key that is refused or has no effect. */
export interface ConfigReporter {
  refuse(key: string, reason: string): void;
  /** The key is Kafka's, but not this release's. */
  absent(key: string): void;
  /** The release has the key, but the model does not act on it. */
  unmodelled(key: string): void;
  /** Kafka would fail with this value, and the model runs with another. */
  replaced(key: string, advice: string): void;
  /** The value changes something else, and Kafka only logs that. */
  sideEffect(key: string, effect: string): void;
}

/** Every key that some release of Kafka has in this scope. */
export function kafkaKeys(scope: Scope): string[] {
  return Object.keys(KAFKA_KEYS[scope]);
}

/** The key's default as Kafka would print it: empty if it has none, and undefined if the release lacks the key. */
export function defaultTextOf(release: Release, scope: Scope, key: string): string | undefined {
  return valueIn(release, KAFKA_KEYS[scope][key]);
}

export function releaseHasKey(release: Release, scope: Scope, key: string): boolean {
  return defaultTextOf(release, scope, key) !== undefined;
}

/** Whether a broker's key can be changed while it runs, and if so whether also as a default for the whole cluster. */
export function updateModeOf(release: Release, key: string): "read-only" | "per-broker" | "cluster-wide" {
  return valueIn(release, UPDATE_MODES[key]) ?? "read-only";
}

/** Whether a broker takes the key only while it runs, and ignores it in its file. */
export function isDynamicOnly(release: Release, key: string): boolean {
  return valueIn(release, DYNAMIC_ONLY_KEYS[key]) ?? false;
}

export function defaultOf<T>(setting: Setting<T>, release: Release): T {
  const { scope, key, formerly = key } = setting;
  if (setting.isOverride) return null as T;
  const textIn = (each: Release): string | undefined =>
    defaultTextOf(each, scope, key) ?? defaultTextOf(each, scope, formerly);
  if (textIn(release) === undefined && setting.ifAbsent !== undefined) return setting.ifAbsent;
  const hasKey = (each: Release): boolean => textIn(each) !== undefined;
  const nearest = RELEASES.slice(0, RELEASES.indexOf(release) + 1).findLast(hasKey) ?? RELEASES.find(hasKey);
  const text = nearest && textIn(nearest);
  const value = text ? setting.parse(text) : setting.ifUnset;
  assert(value !== undefined, `the default of ${key} in Kafka ${release} cannot be read`);
  return value;
}

export interface Resolved<Values> {
  readonly values: Values;
  /** The key under which each explicit value was written. */
  readonly written: ReadonlyMap<keyof Values, string>;
}

export function resolveSettings<Table extends Record<string, Setting<unknown>>>(
  table: Table,
  scope: Scope,
  release: Release,
  raw: RawConfig,
  reporter: ConfigReporter,
): Resolved<ValuesOf<Table>> {
  const { defaults, names } = layoutOf(table, scope, release);
  const values = { ...defaults };
  const written = new Map<keyof Table, string>();
  for (const [key, text] of raw) {
    const name = names.get(key);
    const setting = name === undefined ? undefined : table[name];
    const isOverruled =
      setting?.formerly !== undefined &&
      setting.formerly !== key &&
      raw.has(setting.formerly) &&
      names.has(setting.formerly);
    if (name === undefined || setting === undefined || isOverruled) {
      if (!releaseHasKey(release, scope, key)) reporter.absent(key);
      else if (isOverruled) reporter.sideEffect(key, `is overruled by ${setting?.formerly}`);
      else reporter.unmodelled(key);
      continue;
    }
    written.set(name, key);
    const value = setting.parse(text.trim());
    if (value === undefined) reporter.refuse(key, `must be ${setting.expected}, not "${text}"`);
    values[name] = value ?? defaults[name];
  }
  return { values: values as ValuesOf<Table>, written };
}

/** One release's view of a scope's settings. */
interface Layout {
  readonly defaults: Readonly<Record<string, unknown>>;
  /** The setting that each of the release's keys stands for. */
  readonly names: ReadonlyMap<string, string>;
}

const LAYOUTS = new Map<string, Layout>();

function layoutOf(table: Record<string, Setting<unknown>>, scope: Scope, release: Release): Layout {
  return getOrCreate(LAYOUTS, `${scope} ${release}`, () => {
    const settings = Object.entries(table);
    const keys = settings.flatMap(([name, { formerly = name }]) => [[name, name] as const, [formerly, name] as const]);
    return {
      defaults: Object.fromEntries(settings.map(([name, setting]) => [name, defaultOf(setting, release)])),
      names: new Map(keys.filter(([key]) => releaseHasKey(release, scope, key))),
    };
  });
}
