import { Presets, SingleBar } from "cli-progress";

const LOG_EVERY_MS = 10_000;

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
