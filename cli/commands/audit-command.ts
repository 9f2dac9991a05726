import { existsSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { quote } from "shlex";
import type { AuditOptions, RecordedAudit } from "../../audit/driver/audit.ts";
import { REASSIGNMENT_FILE } from "../../audit/fix/steps.ts";
import { hasFailed, undecidedOf } from "../../audit/report/answer.ts";
import type { AuditResult } from "../../audit/report/result.ts";
import { sarifOf } from "../../audit/report/sarif.ts";
import { formatSettings } from "../../audit/report/settings-text.ts";
import { formatAudit } from "../../audit/report/text.ts";
import { printable } from "../../report/words/printable.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { gatherSettings, recordAudit } from "../api/audit.ts";
import { FindingsFolder } from "../files/findings-folder.ts";
import { refuseToOverwrite, writeOutput } from "../files/output-files.ts";
import { dataPage, timelinePage } from "../files/pages.ts";
import { type DeploymentFlags, deploymentOptionsOf } from "./deployment-options.ts";
import { type Outcome, statusOf } from "./outcome.ts";
import { progressBar } from "./progress.ts";
import { untilSignalled } from "./signals.ts";

export interface AuditFlags
  extends DeploymentFlags,
    Pick<AuditOptions, "time" | "runs" | "seed" | "workers" | "failOn"> {
  readonly settingsOnly?: boolean;
  readonly out: string;
  readonly html?: string;
  readonly sarif?: string;
}

export async function auditCommand(paths: readonly string[], flags: AuditFlags): Promise<Outcome> {
  const { html, sarif, commandConfig } = flags;
  const options = deploymentOptionsOf(flags);
  const outputs = Object.entries({ "--html": html, "--sarif": sarif }).flatMap(([flag, file]) =>
    file === undefined ? [] : { flag, file },
  );
  if (flags.settingsOnly) {
    if (outputs[0] !== undefined)
      throw new ScenarioError([
        { path: [outputs[0].flag], message: "needs verdicts, so it cannot go with --settings-only" },
      ]);
    const summary = await gatherSettings(paths, options);
    const { status, error } = statusOf(false, summary.unread);
    return { status, json: { ...summary, findings: [], fix: [], error }, text: printable(formatSettings(summary)) };
  }
  if (html !== undefined && sarif !== undefined) refuseToOverwrite("--sarif", sarif, html, "the page of --html");
  const folder = new FindingsFolder(flags.out);
  const bar = progressBar("{runs} runs");
  const recorded = await untilSignalled((signal) =>
    recordAudit(paths, {
      ...options,
      signal,
      onUnderstood: ({ files }) => {
        for (const input of [...files, commandConfig ?? []].flat())
          for (const { flag, file } of outputs) refuseToOverwrite(flag, file, input, "one of the files to audit");
        if (process.stderr.isTTY) bar.start(1, 0, { runs: 0 });
      },
      onProgress: (runs, fraction) => bar.update(fraction, { runs }),
    }),
  ).finally(() => bar.stop());

  const result = saved(recorded, folder);
  if (html !== undefined) writeOutput(html, dataPage("audit", { result, recordings: recorded.recordings }));
  if (sarif !== undefined) writeOutput(sarif, JSON.stringify(sarifOf(result, uriOf), undefined, 2));
  const { status, error } = statusOf(hasFailed(result), undecidedOf(result));
  return {
    status,
    json: { ...result, findings: result.findings.map(({ scenario, ...rest }) => rest), error },
    text: printable(
      formatAudit(result) + (html === undefined ? "" : `\n\nReport (open it in a browser):\n  ${resolve(html)}`),
    ),
  };
}

function saved({ result, recordings }: RecordedAudit, folder: FindingsFolder): AuditResult {
  const findings = result.findings.map((finding, index) => {
    const file = folder.save(`${finding.kind}-${finding.hazard}`, finding.scenario);
    const timeline = file.replace(/yaml$/, "html");
    if (!existsSync(timeline)) writeOutput(timeline, timelinePage(recordings[index] as string));
    return { ...finding, file, timeline };
  });
  const { fixDetails } = result;
  if (fixDetails?.reassignment === undefined) return { ...result, findings };
  const reassignmentFile = folder.saveText(
    "reassignment",
    "json",
    `${JSON.stringify(fixDetails.reassignment).replace(/\{"topic"/g, "\n  $&")}\n`,
  );
  const steps = fixDetails.steps.map((step) =>
    step.replace(` ${REASSIGNMENT_FILE} `, () => ` ${quote(reassignmentFile)} `),
  );
  return { ...result, findings, fixDetails: { ...fixDetails, steps, reassignmentFile } };
}

/** From the working folder, which in CI is the root of the repository. */
function uriOf(file: string): string {
  return relative(".", file).split(sep).map(encodeURIComponent).join("/");
}
