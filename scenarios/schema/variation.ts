// Changes any field of a scenario by its path, or sets a Kafka key wherever it applies.

import { kafkaKeys } from "../../model/config/resolve.ts";
import { SCOPES } from "./config-schema.ts";
import { ScenarioError } from "./errors.ts";
import { canonicalOverrides, withOverrides } from "./overrides.ts";
import type { Scenario } from "./scenario.ts";
import { canonicalScenario, SCENARIO_FIELDS } from "./schema.ts";
import { findWord, unknownWord } from "./spelling.ts";
import { isMap } from "./values.ts";

/** Keys are paths such as `producers.shop.rate` or `faults[0].for`, or Kafka keys. A null removes the field. */
export type Variation = Readonly<Record<string, unknown>>;

const KAFKA_KEYS = [...new Set(SCOPES.flatMap(kafkaKeys))];
const NAMED_MAPS: readonly string[] = ["topics", "producers", "consumers"];

/** Returns the scenario in canonical form. Paths are changed first, in order, and Kafka keys after them. */
export function varied(scenario: Scenario, variation: Variation): Scenario {
  const settings: Record<string, unknown> = {};
  let data: unknown = scenario;
  for (const [field, value] of Object.entries(variation)) {
    const steps = field.replace(/\[(\d+)\]/g, ".$1").split(".");
    const refuse = (message: string): ScenarioError => new ScenarioError([{ path: [field], message }]);
    const key = findWord(field, KAFKA_KEYS);
    if (key !== undefined) settings[key] = value;
    else if (findWord(steps[0] ?? "", SCENARIO_FIELDS)) data = put(data, "", steps, value, refuse);
    else throw refuse(unknownWord("field or Kafka key", field, [...SCENARIO_FIELDS, ...KAFKA_KEYS]));
  }
  const hasSettings = Object.keys(settings).length > 0;
  return withOverrides(canonicalScenario(data), canonicalOverrides(hasSettings ? { settings } : {}));
}

function put(
  node: unknown,
  name: string,
  steps: readonly string[],
  value: unknown,
  refuse: (message: string) => ScenarioError,
): unknown {
  const [step] = steps;
  if (step === undefined) return value;
  if (Array.isArray(node)) {
    if (!/^\d+$/.test(step) || Number(step) >= node.length)
      throw refuse(`${name} is a list of ${node.length}, numbered from 0, and has no item ${step}`);
    return node.with(Number(step), put(node[Number(step)], step, steps.slice(1), value, refuse));
  }
  const entries = new Map(Object.entries(isMap(node) ? node : {}));
  const keyOf = (count: number): string | undefined => findWord(steps.slice(0, count).join("."), [...entries.keys()]);
  // Kafka keys and the names of topics have dots of their own.
  const count = /config$/i.test(name)
    ? steps.length
    : Math.max(1, 1 + steps.findLastIndex((_, index) => keyOf(index + 1)));
  const key = keyOf(count) ?? steps.slice(0, count).join(".");
  if (NAMED_MAPS.includes(name) && !entries.has(key) && count < steps.length)
    throw refuse(unknownWord(name.slice(0, -1), step, [...entries.keys()]));
  const changed = put(entries.get(key), findWord(key, NAMED_MAPS) ?? key, steps.slice(count), value, refuse);
  if (changed === null) entries.delete(key);
  else entries.set(key, changed);
  return Object.fromEntries(entries);
}
