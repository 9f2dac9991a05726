// What a scenario can be compared with, and what to call each of the two.

import { MODE_NAMES } from "../../model/config/releases.ts";
import type { Config, Scenario } from "../../scenarios/schema/scenario.ts";
import { withOverridesInText } from "./edits.ts";
import { fixNeedsKRaft, modeOf, withFix } from "./releases.ts";

export interface Comparison {
  readonly label: string;
  readonly texts: () => readonly [string, string];
}

function configText(config: Config): string {
  return Object.entries(config)
    .map(([key, value]) => `${key}=${value}`)
    .join(", ");
}

/** `earlier` is the text before the last change that a control made. */
export function comparisonsFor(
  text: string,
  scenario: Scenario | undefined,
  earlier: string | undefined,
): Comparison[] {
  const { fixedIn, fixedBy, safeConfig, release } = scenario ?? {};
  const changed = (label: string, overrides: Parameters<typeof withOverridesInText>[1]): Comparison => ({
    label,
    texts: () => [text, withOverridesInText(text, overrides)],
  });
  const fixed = scenario && fixedIn && { ...scenario, ...withFix(scenario, fixedIn) };
  const isOtherMode = fixed && modeOf(fixed) !== modeOf(scenario);
  const where = isOtherMode ? ` on ${MODE_NAMES[modeOf(fixed)]}` : "";
  const isFixPossible = scenario?.mode !== "zookeeper" || !fixNeedsKRaft(scenario);
  const comparisons: (Comparison | false | undefined)[] = [
    earlier !== undefined && { label: "the run before the last change", texts: () => [earlier, text] },
    fixed &&
      (fixed.release !== release || isOtherMode) &&
      changed(`release ${fixed.release}${where}, which has the fix`, { release: fixed.release, mode: fixed.mode }),
    fixedBy && isFixPossible && changed(`the fix alone, ${fixedBy}`, { switches: { [fixedBy]: true } }),
    safeConfig && changed(configText(safeConfig), { settings: safeConfig }),
    { label: "a copy, to change", texts: () => [text, text] },
  ];
  return comparisons.filter((each) => !!each);
}

/** `A` and `B`, each with the first few things in which it differs from the other. */
export function namesOf(scenarios: readonly (Scenario | undefined)[]): string[] {
  const facts = scenarios.map((scenario) => (scenario === undefined ? [] : factsOf(scenario)));
  return facts.map((own, side) => {
    const differences = [...new Set(own.filter((fact) => !facts[1 - side]?.includes(fact)))];
    const shown = differences.length > 3 ? [...differences.slice(0, 3), "…"] : differences;
    return ["AB"[side], shown.join(", ")].filter(Boolean).join(": ");
  });
}

/** What only describes a scenario is left out. */
function factsOf({
  faults = [],
  title,
  description,
  source,
  expect,
  safeConfig,
  fixedIn,
  fixedBy,
  maskedBy,
  recorded,
  ...rest
}: Scenario): string[] {
  const leaves = (value: unknown, key: string): string[] =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.entries(value).flatMap(([name, each]) => (each === undefined ? [] : leaves(each, name)))
      : [`${key}=${typeof value === "object" ? JSON.stringify(value) : value}`];
  const faultFacts = faults.map(({ do: kind, target, at, for: length, ...fields }) =>
    [kind, target, at && `at ${at}`, length && `for ${length}`, ...leaves(fields, "")].filter(Boolean).join(" "),
  );
  return [...leaves({ ...rest, seed: rest.seed ?? 1 }, ""), ...faultFacts];
}
