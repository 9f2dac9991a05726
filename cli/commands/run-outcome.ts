import { resolve } from "node:path";
import type { RunResult } from "../../report/result.ts";
import { formatReport, type ReportOptions } from "../../report/text.ts";
import { printable } from "../../report/words/printable.ts";
import { type Outcome, statusOf } from "./outcome.ts";

export interface RunDetails extends ReportOptions {
  readonly wallMs: number;
  /** The file that its timeline was written to. */
  readonly html?: string | undefined;
  /** It has failed, whatever the judge found. */
  readonly hasFailed?: boolean;
}

/** A judged run as `run` gives it, whether its clients were simulated or real. */
export function runOutcome(
  result: RunResult,
  { wallMs, remedies, replay, html, hasFailed = false }: RunDetails,
): Outcome & { readonly json: object } {
  const { status, error } = statusOf(hasFailed || result.unexpected.length > 0, result.undecided);
  return {
    status,
    json: { ...result, scenario: undefined, title: result.scenario.title, wallMs, remedies, replay, error },
    text:
      formatReport(result, { remedies, replay }) +
      (html === undefined ? "" : printable(`\n\nTimeline (open it in a browser):\n  ${resolve(html)}`)),
  };
}
