// What the audit has understood, as plain data with no secret in it.

import type { Scope } from "../model/config/kafka-keys.ts";
import type { Mode, Release } from "../model/config/releases.ts";
import { type Assumption, type Entry, type Section, sourceOf, type Trap } from "./config/reading.ts";
import { shownValue } from "./config/secrets.ts";
import { ANY_TOPIC, ASSUMED } from "./inputs.ts";
import type { SetUp } from "./set-up.ts";
import { trapsOf } from "./traps.ts";

export interface AuditSetting {
  readonly scope: Scope;
  /** The topic; or the broker or client, by its file or service. */
  readonly name: string;
  /** The Java client's name for it. */
  readonly key: string;
  readonly value: string;
  /** `file:line`, or `default`. */
  readonly source: string;
  /** Whose default it is. */
  readonly origin?: string | undefined;
}

export interface SettingsSummary {
  readonly release: Release;
  readonly mode: Mode;
  readonly brokers: number;
  readonly settings: readonly AuditSetting[];
  readonly assumptions: readonly Assumption[];
  readonly traps: readonly Trap[];
}

export function settingOf({ scope, name }: Section, { key, value, place, origin }: Entry): AuditSetting {
  return { scope, name, key, value: shownValue(key, value), source: sourceOf(place), origin };
}

/** A line that several brokers share is listed once. What was only assumed is among the assumptions. */
export function settingsSummaryOf(setUp: SetUp): SettingsSummary {
  const { release, mode, brokers, nodes, topics, producers, consumers, assumptions } = setUp;
  const sections = [
    ...nodes,
    ...topics.filter(({ section }) => section.name !== ANY_TOPIC),
    ...producers,
    ...consumers,
  ];
  const rows = sections.flatMap(({ section, values }) =>
    [...values.values()]
      .filter(({ origin, place }) => origin !== ASSUMED && (section.scope !== "broker" || (place ?? section.place)))
      .map((entry) => settingOf(section, entry)),
  );
  const settings = new Map<string, AuditSetting>();
  for (const row of rows) {
    const identity = JSON.stringify(row.scope === "broker" ? [row.key, row.value, row.source] : row);
    if (!settings.has(identity)) settings.set(identity, row);
  }
  const distinct = new Map(assumptions.map((each) => [each.message, each]));
  return {
    release,
    mode,
    brokers,
    settings: [...settings.values()],
    assumptions: [...distinct.values()],
    traps: trapsOf(setUp),
  };
}
