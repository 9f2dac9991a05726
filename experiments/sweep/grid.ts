// The runs of a sweep: one scenario with every combination of some fields' values.

import { parse } from "yaml";
import { planOf } from "../../scenarios/plan/plan.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { LIMITS } from "../../scenarios/schema/limits.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { findWord, quoted } from "../../scenarios/schema/spelling.ts";
import { varied } from "../../scenarios/schema/variation.ts";

/** The values of each field, which is a path in the scenario or a Kafka key. */
export type Axes = Readonly<Record<string, readonly unknown[]>>;

export interface GridPoint {
  /** Each field's value, as text. */
  readonly values: Readonly<Record<string, string>>;
  /** The error, where Kafka or highwater refuses this combination. */
  readonly scenario: Scenario | ScenarioError;
}

function refusal(message: string): ScenarioError {
  return new ScenarioError([{ path: ["--vary"], message }]);
}

/** Reads `field=a,b,c`. The values are the items of a YAML list, so one may itself be a list or a map. */
export function parseAxes(texts: readonly string[]): Axes {
  const axes = new Map<string, unknown[]>();
  for (const text of texts) {
    const [, field, list] = /^\s*([^=]+?)\s*=(.*)$/s.exec(text) ?? [];
    if (field === undefined) throw refusal(`must be field=value,value, not ${quoted(text)}`);
    if (findWord(field, [...axes.keys()])) throw refusal(`${field} is given twice; list all its values at once`);
    try {
      // Everything stays text, or the release 3.10 would be read as 3.1.
      axes.set(field, parse(`[${list?.replaceAll(";", ",")}]`, { schema: "failsafe", logLevel: "error" }));
    } catch {
      throw refusal(`the values of ${field} must have one comma between them, and balanced brackets and quotes`);
    }
  }
  return Object.fromEntries(axes);
}

/** Throws ScenarioError if some value is refused in every combination, since that is a mistake and not a result. */
export function gridOf(base: Scenario, axes: Axes, seedCount: number): GridPoint[] {
  const entries = Object.entries(axes);
  const runCount = entries.reduce((count, [, values]) => count * values.length, seedCount);
  if (runCount > LIMITS.sweepRuns) throw refusal(`${runCount} runs is past the limit of ${LIMITS.sweepRuns}`);
  for (const [field, values] of entries) {
    if (findWord(field, ["seed"])) throw refusal("use --seed and --seeds to choose the seeds");
    if (values.length === 0) throw refusal(`${field} has no values`);
    const repeat = values.map(textOf).find((text, index, all) => all.indexOf(text) < index);
    if (repeat !== undefined) throw refusal(`${field} has the value ${quoted(repeat)} twice. A number takes no commas`);
  }
  const combinations = entries.reduce<(readonly [string, unknown])[][]>(
    (partial, [field, values]) =>
      partial.flatMap((chosen) => values.map((value) => [...chosen, [field, value] as const])),
    [[]],
  );
  const grid = combinations.map((chosen) => ({
    values: Object.fromEntries(chosen.map(([field, value]) => [field, textOf(value)])),
    scenario: variedOrRefused(base, Object.fromEntries(chosen)),
  }));
  for (const [field, values] of entries) {
    for (const text of values.map(textOf)) {
      const own = grid.filter((point) => point.values[field] === text).map(({ scenario }) => scenario);
      if (own.every((each) => each instanceof ScenarioError))
        throw refusal(
          `with ${labelOf(grid.find((point) => point.scenario === own[0])?.values ?? {})}: ${own[0]?.message}`,
        );
    }
  }
  return grid;
}

function labelOf(values: GridPoint["values"]): string {
  return Object.entries(values)
    .map(([field, value]) => `${field}=${value}`)
    .join(", ");
}

function textOf(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value).replaceAll('"', "") : String(value);
}

function variedOrRefused(base: Scenario, variation: Readonly<Record<string, unknown>>): Scenario | ScenarioError {
  try {
    const scenario = varied(base, variation);
    planOf(scenario, {});
    return scenario;
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    return new ScenarioError(
      error.problems
        .slice(0, 1)
        .map((problem) => ({ ...problem, path: problem.path.filter((step) => step !== "--set") })),
    );
  }
}
