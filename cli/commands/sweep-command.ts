import { stringify } from "csv-stringify/sync";
import { parseAxes } from "../../experiments/sweep/grid.ts";
import { footnotesOf, measured, NOT_FINISHED, type SweepResult, tableOf } from "../../experiments/sweep/summary.ts";
import { METRIC_NAMES, type MetricName } from "../../report/metrics/metrics.ts";
import { undecidedText } from "../../report/undecided.ts";
import { columns, counted, joinSections } from "../../report/words/phrases.ts";
import { printable } from "../../report/words/printable.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { validated } from "../../scenarios/schema/schema.ts";
import { word, words } from "../../scenarios/schema/values.ts";
import { ANOMALY_KINDS } from "../../spec/detect/instances.ts";
import { type SweepOptions, sweep } from "../api/sweep.ts";
import { loadScenario, scenarioPath } from "../files/load.ts";
import { refuseIfUnwritable, refuseToOverwrite, writeOutput } from "../files/output-files.ts";
import { dataPage } from "../files/pages.ts";
import { type OverrideFlags, overridesOf } from "./flags.ts";
import { type Outcome, statusOf } from "./outcome.ts";
import { withProgress } from "./progress.ts";
import { untilSignalled } from "./signals.ts";

const STANDARD_OUTPUT = "-";

const DEFAULT_METRICS: readonly MetricName[] = [
  "records-acked-rate",
  "send-latency-p50-ms",
  "send-latency-p99-ms",
  "end-to-end-latency-p99-ms",
  "records-lag-max",
  "write-outage-ms",
];

/** The numbers are still text. `sweep` checks them, and takes either form. */
export interface SweepFlags extends OverrideFlags, Pick<SweepOptions, "seeds" | "workers"> {
  readonly vary?: readonly string[];
  readonly metrics?: string;
  readonly csv?: string;
  readonly html?: string;
  readonly json?: boolean;
}

export async function sweepCommand(idOrFile: string, flags: SweepFlags): Promise<Outcome> {
  const { seeds, workers, csv, html } = flags;
  const chosen = validated(words(word("metric", METRIC_NAMES)).optional(), flags.metrics, "--metrics");
  const csvFile = csv === STANDARD_OUTPUT ? undefined : csv;
  if (csv === STANDARD_OUTPUT && flags.json)
    throw new ScenarioError([{ path: ["--csv"], message: "needs a file, since --json has standard output" }]);
  if (csvFile !== undefined) refuseToOverwrite("--csv", csvFile, scenarioPath(idOrFile), "the scenario itself");
  if (html !== undefined) refuseToOverwrite("--html", html, scenarioPath(idOrFile), "the scenario itself");
  if (html !== undefined && csvFile !== undefined) refuseToOverwrite("--html", html, csvFile, "the CSV file");
  const vary = parseAxes(flags.vary ?? []);
  const scenario = loadScenario(idOrFile, overridesOf(flags));
  for (const file of [csvFile, html]) if (file !== undefined) refuseIfUnwritable(file);

  const result = await untilSignalled((signal) =>
    withProgress("runs", (onProgress) => sweep({ scenario, vary, seeds, workers, onProgress, signal })),
  );
  const { interruption } = result;
  const names = chosen ?? measured(result, DEFAULT_METRICS);
  const runs = result.points.flatMap((point) => point.runs).filter(({ error }) => error !== NOT_FINISHED);
  const hasNothing = interruption !== undefined && runs.length === 0;
  const files = hasNothing
    ? []
    : [
        ...(csvFile === undefined
          ? []
          : [writeOutput(csvFile, csvOf(result, chosen ?? measured(result, METRIC_NAMES)))]),
        ...(html === undefined ? [] : [writeOutput(html, dataPage("sweep", { result, metrics: names }))]),
      ];
  const failures = [
    ...runs.flatMap(({ seed, error }) => (error === undefined ? [] : { what: `seed ${seed}`, why: error })),
    ...(interruption === undefined ? [] : [{ what: "the rest of the sweep", why: "it was interrupted" }]),
  ];
  const { status, error } = statusOf(failures.length === 0 && runs.some(({ unexpected }) => unexpected.length > 0), [
    ...failures,
    ...runs.flatMap(({ undecided }) => undecided),
  ]);
  const text =
    csv === STANDARD_OUTPUT
      ? csvOf(result, chosen ?? measured(result, METRIC_NAMES)).trimEnd()
      : report(result, names, files);
  return { status, json: { ...result, error }, text: printable(text) };
}

function report(result: SweepResult, names: readonly MetricName[], files: readonly string[]): string {
  const { title, seeds, caveat } = result;
  const sections = [
    [
      ...(title === undefined ? [] : [title]),
      `Medians of ${counted(seeds.length, "seed")}. The figures are ${caveat}.`,
    ],
    columns(tableOf(result, names)),
    footnotesOf(result),
    files.map((file) => `Wrote ${file}`),
  ];
  return joinSections(sections);
}

/** One row for each run, and one for each combination that was refused. */
function csvOf({ fields, points }: SweepResult, names: readonly MetricName[]): string {
  // A value such as -1 stays a number, where text that starts with a sign would be defused as a formula.
  const cell = (text: string): string | number => (/^-\d+$/.test(text) ? Number(text) : text);
  const rows = points.flatMap(({ values, refusal, runs }) =>
    (refusal === undefined ? runs : [undefined]).map((run) => [
      ...Object.values(values).map(cell),
      run?.seed,
      ...names.map((name) => run?.metrics[name]),
      ...ANOMALY_KINDS.map((kind) => (run?.digest === undefined ? undefined : (run.anomalies[kind] ?? 0))),
      run?.digest,
      refusal ?? run?.error,
      run?.undecided.map(undecidedText).join("; "),
    ]),
  );
  return stringify([[...fields, "seed", ...names, ...ANOMALY_KINDS, "digest", "error", "undecided"], ...rows], {
    escape_formulas: true,
  });
}
