// Each transaction twice over: as its application saw it, and as its coordinator recorded it.

import { naturally, type Run } from "../run/run.ts";
import type { Appearance, Band, Lane } from "./lane.ts";

const COMMITTED: Appearance = { look: "good", labels: ["committed", "✓"] };
const ABORTED: Appearance = { look: "failed", labels: ["aborted", "✕"] };
const OPEN: Appearance = { look: "fault", labels: ["never ended", "open"] };
const FENCES: Readonly<Record<string, Appearance>> = {
  timeout: { look: "failed", labels: ["timed out, aborted", "aborted", "✕"] },
  "new-producer": { look: "failed", labels: ["fenced by a new producer, aborted", "aborted", "✕"] },
};

export function transactionLanes(run: Run): Lane[] {
  const lanes = (rowsByName: ReadonlyMap<string, readonly number[]>, detail: string): Lane[] =>
    [...rowsByName]
      .sort(([left], [right]) => naturally(left, right))
      .map(([name, rows]) => {
        const life = detail === "application" ? (run.isUp.get(name)?.rows ?? []) : [];
        const steps = [...rows, ...life].sort((left, right) => left - right);
        return { name, details: [detail], tracks: [{ isThin: false, bands: transactionBands(run, steps) }] };
      });
  return [...lanes(run.transactionRows, "application"), ...lanes(run.transactionStateRows, "coordinator")];
}

function transactionBands(run: Run, rows: readonly number[]): Band[] {
  const bands: Band[] = [];
  let startRow: number | undefined;
  let fence: Appearance | undefined;
  const end = (endUs: number, appearance: Appearance): void => {
    if (startRow !== undefined) bands.push({ ...appearance, row: startRow, startUs: run.timeOf(startRow), endUs });
    startRow = undefined;
    fence = undefined;
  };
  for (const row of rows) {
    const step = run.milestoneAt(row)?.event.kind ?? run.text("name", row);
    fence ??= FENCES[run.text("error", row)];
    if (step === "begin" || step === "Ongoing") startRow ??= row;
    else if (step === "committed" || step === "CompleteCommit") end(run.timeOf(row), COMMITTED);
    else if (step === "aborted" || step === "CompleteAbort") end(run.timeOf(row), fence ?? ABORTED);
    else if (step === "process-down") end(run.timeOf(row), { look: "down", labels: ["cut short by a crash", "crash"] });
  }
  end(run.endUs, run.recording.verdict === undefined ? { ...OPEN, labels: ["open"] } : OPEN);
  return bands;
}
