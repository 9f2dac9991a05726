import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { AuditOptions } from "../../audit/driver/audit.ts";
import { formatSettings, formatVerdicts, undecidedOf } from "../../audit/report.ts";
import { printable } from "../../report/text.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { validated } from "../../scenarios/schema/schema.ts";
import { word, words } from "../../scenarios/schema/values.ts";
import { ANOMALY_KINDS } from "../../spec/detect/instances.ts";
import { readSettings, recordAudit } from "../api/audit.ts";
import { FindingsFolder } from "../files/findings-folder.ts";
import { refuseToOverwrite, writeOutput } from "../files/output-files.ts";
import { dataPage, timelinePage } from "../files/pages.ts";
import { pairs } from "./flags.ts";
import { type Outcome, statusOf } from "./outcome.ts";
import { progressBar } from "./progress.ts";

/** The numbers are still text. `audit` checks them, and takes either form. */
export interface AuditFlags extends Omit<AuditOptions, "env" | "profiles"> {
  readonly env?: readonly string[];
  readonly profile?: readonly string[];
  readonly failOn?: string;
  readonly settingsOnly?: boolean;
  readonly out: string;
  readonly html?: string;
  readonly json?: boolean;
}

/** A write that is repeated after a crash is the application's business, and no setting prevents it. */
const FAILING_KINDS = ANOMALY_KINDS.filter((kind) => kind !== "duplicate-processing");

export async function auditCommand(files: readonly string[], { env, profile, ...flags }: AuditFlags): Promise<Outcome> {
  const { html } = flags;
  const options = {
    ...flags,
    env: pairs("--env", env, { mayBeSecret: true }),
    profiles: profile?.flatMap((list) => list.split(",")),
  };
  const named = validated(
    words(word("anomaly", [...ANOMALY_KINDS, "any", "none"])).optional(),
    flags.failOn,
    "--fail-on",
  );
  const failing =
    named === undefined ? FAILING_KINDS : ANOMALY_KINDS.filter((kind) => named.includes(kind) || named.includes("any"));
  if (flags.settingsOnly) {
    if (html !== undefined)
      throw new ScenarioError([{ path: ["--html"], message: "needs verdicts, so it cannot go with --settings-only" }]);
    const summary = readSettings(files, options);
    return {
      status: 0,
      json: { ...summary, findings: [], fix: [] },
      text: printable(formatSettings(summary)),
    };
  }
  if (html !== undefined)
    for (const file of files) refuseToOverwrite("--html", html, file, "one of the files to audit");
  const folder = new FindingsFolder(flags.out);
  const bar = progressBar("{runs} runs");
  const { result: unsaved, recordings } = await recordAudit(files, {
    ...options,
    onUnderstood: (summary) => {
      if (!flags.json) console.log(`${printable(formatSettings(summary))}\n`);
      if (process.stderr.isTTY) bar.start(1, 0, { runs: 0 });
    },
    onProgress: (runs, fraction) => bar.update(fraction, { runs }),
  }).finally(() => bar.stop());

  const findings = unsaved.findings.map((finding, index) => {
    const file = folder.save(`${finding.kind}-${finding.hazard}`, finding.scenario);
    const timeline = file.replace(/yaml$/, "html");
    if (!existsSync(timeline)) writeOutput(timeline, timelinePage(recordings[index] as string));
    return { ...finding, file, timeline };
  });
  const result = { ...unsaved, findings };
  if (html !== undefined) writeOutput(html, dataPage("audit", { result, recordings }));
  const { status, error } = statusOf(
    findings.some(({ kind }) => failing.includes(kind)),
    undecidedOf(result),
  );
  return {
    status,
    json: { ...result, findings: findings.map(({ scenario, ...rest }) => rest), error },
    text: printable(
      formatVerdicts(result) + (html === undefined ? "" : `\n\nReport (open it in a browser):\n  ${resolve(html)}`),
    ),
  };
}
