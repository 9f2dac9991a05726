import { runScenario } from "../../report/result.ts";
import { printable } from "../../report/words/printable.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type { InspectionSpec, Scenario } from "../../scenarios/schema/scenario.ts";
import { loadScenario } from "../files/load.ts";
import { type OverrideFlags, overridesOf } from "./flags.ts";
import type { Outcome } from "./outcome.ts";
import { withRunProgress } from "./progress.ts";

/** The numbers are still text. The scenario's schema checks them. */
export interface InspectFlags extends OverrideFlags, Omit<InspectionSpec, "at"> {
  readonly at?: readonly string[];
}

export function inspectCommand(idOrFile: string, flags: InspectFlags): Outcome {
  const scenario = loadScenario(idOrFile, overridesOf(flags));
  const specs = specsOf(flags, scenario);
  const inspect = (flags.at ?? [undefined]).flatMap((at) => specs.map((spec) => ({ ...spec, at })));
  try {
    const { inspections } = withRunProgress((onProgress) => runScenario({ ...scenario, inspect }, { onProgress }));
    return {
      status: 0,
      json: inspections,
      text: printable(inspections.map(({ title, text }) => `${title}:\n${text}`).join("\n\n")),
    };
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    const problems = error.problems.map(({ path, message }) => ({ path: [`--${path[2]}`], message }));
    throw new ScenarioError([...new Map(problems.map((problem) => [problem.message, problem])).values()]);
  }
}

/** With none named, every topic and every group. */
function specsOf(
  { topic, group, partition, broker, offset }: InspectFlags,
  { topics, consumers = {} }: Scenario,
): InspectionSpec[] {
  if (partition === undefined && (broker ?? offset) !== undefined)
    throw new ScenarioError([{ path: [broker === undefined ? "--offset" : "--broker"], message: "needs --partition" }]);
  const named = [{ topic }, { group }, { partition, broker, offset }].filter(
    (each) => Object.values(each)[0] !== undefined,
  );
  const groups = new Set(Object.values(consumers).flatMap(({ config }) => config?.["group.id"] ?? []));
  return named.length > 0
    ? named
    : [
        ...Object.keys(topics).map((each) => ({ topic: each })),
        ...Array.from(groups, (each) => ({ group: String(each) })),
      ];
}
