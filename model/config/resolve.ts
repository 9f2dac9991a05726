// Turns config as written into the values that one release would run with.

import { getOrCreate } from "../../sim/collections.ts";
import { KAFKA_KEYS, KEY_RELEASES, type Scope } from "./kafka-keys.ts";
import { isAtLeast, RELEASES, type Release } from "./releases.ts";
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

const RELEASES_BY_KEY = Object.fromEntries(
  Object.entries(KAFKA_KEYS).map(([scope, groups]) => {
    const entries = groups.flatMap(([first, last, keys]) => {
      const releases = RELEASES.filter(
        (each) => isAtLeast(each, first) && (last === KEY_RELEASES.at(-1) || isAtLeast(last, each)),
      );
      return keys.split(/\s+/).map((key) => [key, releases] as const);
    });
    return [scope, new Map(entries)];
  }),
) as Record<Scope, Map<string, Release[]>>;

/** Every key that some release of Kafka has in this scope. */
export function kafkaKeys(scope: Scope): string[] {
  return [...RELEASES_BY_KEY[scope].keys()];
}

export function releaseHasKey(release: Release, scope: Scope, key: string): boolean {
  return RELEASES_BY_KEY[scope].get(key)?.includes(release) ?? false;
}

export function defaultOf<T>({ defaults: [oldest, ...changes] }: Setting<T>, release: Release): T {
  const change = changes.findLast(([since]) => isAtLeast(release, since));
  return change === undefined ? oldest : change[1];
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
