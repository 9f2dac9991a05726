// The audit, with its files on disk and its runs on threads.

import { type AuditOptions, type Platform, type RecordedAudit, readSetUp, runAudit } from "../../audit/driver/audit.ts";
import type { Workers } from "../../audit/driver/runner.ts";
import type { SetUpOptions } from "../../audit/options.ts";
import type { AuditResult } from "../../audit/result.ts";
import { type SettingsSummary, settingsSummaryOf } from "../../audit/settings-summary.ts";
import { readText } from "../files/load.ts";
import { Pool, workerCount } from "../workers/pool.ts";

const NODE: Platform = { readText, startWorkers };

/** Reads config files, and says what is in force. Throws ScenarioError for bad input. */
export function readSettings(paths: readonly string[], options: SetUpOptions = {}): SettingsSummary {
  return settingsSummaryOf(readSetUp(paths, options, NODE).setUp);
}

/** Throws ScenarioError for bad input. It writes no file. */
export async function audit(paths: readonly string[], options: AuditOptions = {}): Promise<AuditResult> {
  return (await recordAudit(paths, options)).result;
}

export function recordAudit(paths: readonly string[], options: AuditOptions): Promise<RecordedAudit> {
  return runAudit(paths, options, NODE);
}

function startWorkers(requested: number | undefined): Workers {
  const count = workerCount(requested);
  const pool = new Pool(count);
  return {
    count,
    nowMs: () => performance.now(),
    summarizeRun: (scenario) => pool.call("summarizeRun", scenario),
    metricsOf: async (scenario) => (await pool.call("sample", scenario)).metrics,
    shrink: (job) => pool.call("shrinkAndRecord", job),
    close: () => pool.close(),
  };
}
