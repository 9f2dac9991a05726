import { Presets, SingleBar } from "cli-progress";
import type { OnRunProgress, RunProgress } from "../../report/progress.ts";
import { printable } from "../../report/words/printable.ts";

const LOG_EVERY_MS = 10_000;
const PHASE_TEXTS: Readonly<Record<RunProgress["phase"], string>> = {
  "start-up": "starting the cluster",
  faults: "running the scenario",
  heal: "waiting for the cluster to settle",
  "final-read": "reading the logs",
  end: "judging",
};

/** It goes to standard error. Where that is no terminal, it is a line every ten seconds. */
export function progressBar(label: string): SingleBar {
  const format = `{bar} {percentage}%  ${label}`;
  return new SingleBar(
    { format, clearOnComplete: true, noTTYOutput: true, notTTYSchedule: LOG_EVERY_MS, linewrap: true },
    Presets.shades_classic,
  );
}

/** Shows a bar for as long as the work goes on, but only on a terminal. */
export async function withProgress<T>(
  unit: string,
  work: (onProgress: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  const bar = progressBar(`{value} of {total} ${unit}`);
  try {
    return await work((done, total) => {
      if (bar.isActive) bar.update(done);
      else if (process.stderr.isTTY) bar.start(total, done);
    });
  } finally {
    bar.stop();
  }
}

/** The same for runs on this thread. A short one shows none. `label` takes the place of the phase. */
export function withRunProgress<T>(work: (onProgress: OnRunProgress | undefined) => T, label?: string): T {
  if (!process.stderr.isTTY) return work(undefined);
  const bar = progressBar("{step}");
  try {
    return work(({ phase, fraction }) => {
      const payload = { step: label ?? PHASE_TEXTS[phase] };
      if (bar.isActive) bar.update(fraction, payload);
      else bar.start(1, fraction, payload);
    });
  } finally {
    bar.stop();
  }
}

/** A line on standard error for each step of a long job, and under it how far the step has got. */
export class StepProgress {
  private step = "";
  private readonly bar = new SingleBar({
    format: "  {status}",
    clearOnComplete: true,
    noTTYOutput: true,
    notTTYSchedule: LOG_EVERY_MS,
    linewrap: true,
  });

  show(step: string, status?: string): void {
    if (step !== this.step) this.say(step);
    if (status === undefined) return;
    if (this.bar.isActive) this.bar.update({ status });
    else this.bar.start(1, 0, { status });
  }

  say(line: string): void {
    this.stop();
    this.step = line;
    console.error(printable(line));
  }

  stop(): void {
    this.bar.stop();
  }
}
