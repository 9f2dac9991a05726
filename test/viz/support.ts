import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "yaml";
import { parseScenario } from "../../scenarios/parse.ts";
import { recordScenario } from "../../viz/recording/record.ts";
import { Run } from "../../viz/run/run.ts";

function yamlFiles(folder) {
  const url = new URL(`../../${folder}/`, import.meta.url);
  const names = readdirSync(url).filter((name) => name.endsWith(".yaml"));
  return Object.fromEntries(names.map((name) => [basename(name, ".yaml"), readFileSync(new URL(name, url), "utf8")]));
}

export const CATALOGUE = yamlFiles("scenarios/catalogue");

export const { course, ...translations } = Object.fromEntries(
  Object.entries(yamlFiles("viz/lessons")).map(([name, text]) => [name, parse(text)]),
);

/** Runs a catalogue entry or a scenario's text, and gives the indexed run with the raw trace to check it against. */
export function record(source, overrides = {}) {
  const scenario = parseScenario(CATALOGUE[source] ?? source, overrides);
  const entries = [];
  const { recording, outcome: result } = recordScenario(scenario, (entry) => entries.push(entry));
  const run = new Run(recording);
  const on = (kind) =>
    entries.filter(({ event }) => event?.kind === kind).map(({ event, node, timeUs }) => ({ ...event, node, timeUs }));
  const rowsOf = (kind) => recording.milestones.filter(({ event }) => event.kind === kind);
  return { scenario, entries, recording, result, run, on, rowsOf };
}
