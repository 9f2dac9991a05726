const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** While the work goes on, Ctrl-C aborts its signal instead of ending the process. npm passes on a second one, which must not either. */
export async function untilSignalled<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  for (const name of SIGNALS) process.on(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    if (!controller.signal.aborted) for (const name of SIGNALS) process.off(name, abort);
  }
}
