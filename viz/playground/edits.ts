// The playground's controls change the scenario's text, so that the text is always the whole scenario.

import { type Document, isMap, isSeq } from "yaml";
import { documentsOf, parseScenario } from "../../scenarios/parse.ts";
import { type Path, ScenarioError } from "../../scenarios/schema/errors.ts";
import type { Overrides } from "../../scenarios/schema/overrides.ts";
import type { FaultSpec } from "../../scenarios/schema/scenario.ts";
import { durationUs } from "../../scenarios/schema/units.ts";
import { present } from "../../sim/assert.ts";
import { SECOND } from "../../sim/time.ts";
import type { Run } from "../run/run.ts";

/** The text with these overrides written into it, comments kept. Throws ScenarioError if either is bad. */
export function withOverridesInText(text: string, overrides: Overrides): string {
  return rewritten(text, parseScenario(text, overrides));
}

/** The text with one more fault, just after that time in the run. Throws ScenarioError if it could not fire then. */
export function withFaultAt(text: string, run: Run, timeUs: number, fault: FaultSpec): string {
  const scenario = parseScenario(text);
  const start = run.recording.milestones.find(({ event }) => event.kind === "phase");
  const startUs = run.timeOf(start?.row ?? run.count - 1);
  const originUs = startUs > SECOND ? Math.ceil(startUs / SECOND) * SECOND : 0;
  const { duration = "60s" } = scenario;
  const atUs = Math.max(timeUs, startUs, originUs) - originUs + 1;
  if (atUs >= durationUs(duration) - 1) {
    const message = `the cursor is past the ${duration} in which faults can fire. Move it back, or raise the duration`;
    throw new ScenarioError([{ path: [], message }]);
  }
  const faults = [...(scenario.faults ?? []), { at: `${(atUs / SECOND).toFixed(6)}s`, ...fault }];
  return rewritten(text, parseScenario(JSON.stringify({ ...scenario, faults })));
}

function rewritten(text: string, wanted: unknown): string {
  const document = present(documentsOf(text)[0], "the scenario's document");
  let result = text;
  try {
    for (const [path, value] of changes(parseScenario(text), wanted, [])) write(document, path, value);
    result = document.toString({ lineWidth: 120 });
    if (changes(parseScenario(result), wanted, []).length === 0) return result;
  } catch {
    // The same refusal serves for a path that leads through an alias, and for a key that is spelt another way.
  }
  throw new ScenarioError([{ path: [], message: "this change cannot be made for you here. Make it in the editor" }]);
}

function changes(before: unknown, after: unknown, path: Path): [Path, unknown][] {
  if (typeof after !== "object" || after === null)
    return before === after || after === undefined ? [] : [[path, after]];
  if (typeof before !== "object" || before === null) return Object.keys(after).length === 0 ? [] : [[path, after]];
  return Object.entries(after).flatMap(([key, value]) =>
    changes((before as Record<string, unknown>)[key], value, [...path, Array.isArray(after) ? Number(key) : key]),
  );
}

function write(document: Document, path: Path, value: unknown): void {
  if (typeof value !== "object") {
    document.setIn(
      path,
      path.at(-2) === "config" && /^(true|false|-?\d{1,15})$/.test(String(value)) ? JSON.parse(String(value)) : value,
    );
    return;
  }
  const node = document.createNode(value);
  for (const each of isSeq(node) ? node.items : [node]) if (isMap(each)) each.flow = true;
  document.setIn(path, node);
}
