import { refusalAt } from "../../audit/config/reading.ts";
import { printable } from "../../report/words/printable.ts";
import { LIMITS } from "../../scenarios/schema/limits.ts";
import { scenarioText } from "../../search/finding.ts";
import { importCluster } from "../api/audit.ts";
import { refuseToOverwrite, writeOutput } from "../files/output-files.ts";
import { type DeploymentFlags, deploymentOptionsOf } from "./deployment-options.ts";
import { replayCommand } from "./flags.ts";
import { type Outcome, statusOf } from "./outcome.ts";

export interface ImportFlags extends DeploymentFlags {
  readonly topic?: readonly string[];
  readonly out?: string;
}

export async function importCommand(paths: readonly string[], flags: ImportFlags): Promise<Outcome> {
  const { out, topic, commandConfig } = flags;
  const topics = topic?.flatMap((list) => list.split(","));
  const { scenario, files, unread, assumptions, nodes } = await importCluster(paths, {
    ...deploymentOptionsOf(flags),
    topics,
  });
  if (scenario === undefined) {
    const { status, error } = statusOf(false, unread);
    return {
      status,
      json: { unread, error },
      text: "Nothing was written, since a run of it would answer for another cluster.",
    };
  }
  const assumed = assumptions.map(({ message }) => printable(message).replaceAll("\n", " "));
  const text = [...assumed.map((line) => `# ${line}`), scenarioText(scenario)].join("\n");
  if (Buffer.byteLength(text) > LIMITS.fileBytes)
    throw refusalAt(
      undefined,
      `the scenario would be past the limit of ${LIMITS.fileBytes} bytes; choose some topics with --topic`,
    );
  if (out === undefined) return { status: 0, json: scenario, text: text.trimEnd() };
  for (const file of [...files, commandConfig ?? []].flat())
    refuseToOverwrite("--out", out, file, "one of the files to read");
  writeOutput(out, text);
  const [{ id, rack } = { id: 1 }] = nodes;
  const example = replayCommand(out, ["--fault", rack === undefined ? `kill broker-${id}` : `kill rack(${rack})`]);
  return {
    status: 0,
    json: scenario,
    text: printable(`Wrote ${out}: ${scenario.title}. Its first lines say what was assumed. Try:\n  ${example}`),
  };
}
